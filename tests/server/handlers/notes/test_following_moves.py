import pytest

from tests.support.notes import opened, save

GO = {
    "go.mod": "module x\n",
    "a/a.go": "package a\n\nfunc One() int { return Two() }\n\nfunc Two() int { return 2 }\n",
    "a/t.go": "package a\n\nfunc Three() int { return 3 }\n\nfunc Four() int { return Three() }\n",
}
PYTHON = {"p/__init__.py": "", "p/a.py": "from . import b\n\nb.X\n", "p/b.py": "X = 1\n"}
JAVA = {"src/p/A.java": "package p;\n\npublic class A {\n  int f() { return 1; }\n}\n"}


def verdict(project, key):
    (anchor,) = opened(project, key).anchors
    return anchor.state, f"{anchor.path}#{anchor.name}".rstrip("#")


@pytest.mark.parametrize(
    ("files", "anchor", "edit", "expected"),
    [
        (GO, "a/a.go#One", {"target": "One", "move": "b/b.go"}, ("moved", "b/b.go#One")),
        (GO, "a/t.go#Four", {"target": "Three", "move": "b/b.go"}, ("live", "a/t.go#Four")),
        (PYTHON, "p/a.py", {"target": "p/a.py", "move": "p/q/a.py"}, ("moved", "p/q/a.py")),
        (PYTHON, "p/a.py:3", {"target": "p/a.py", "move": "p/q/a.py"}, ("moved", "p/q/a.py")),
        (PYTHON, "p/", {"target": "p/", "move": "r"}, ("moved", "r/")),
        (JAVA, "src/p/A.java", {"target": "src/p", "move": "src/q"}, ("moved", "src/q/A.java")),
        (JAVA, "src/p/A.java#A.f", {"target": "A", "rename": "B"}, ("moved", "src/p/B.java#B.f")),
    ],
)
def test_a_note_follows_a_move_that_mends_its_code_and_an_undo(
    project, files, anchor, edit, expected
):
    key = save(project.write(files), "It matters", anchors=[anchor])
    project.ask("edit", edits=[edit])
    assert verdict(project, key) == expected
    project.ask("maintain", action="undo")
    assert verdict(project, key) == ("live", anchor.partition(":")[0])


def test_a_move_does_not_hide_a_change_that_is_made_with_it(project):
    key = save(project.write(PYTHON), "It is one", anchors=["X"])
    edits = [{"target": "X", "old": "1", "new": "2"}, {"target": "p/b.py", "move": "p/c.py"}]
    project.ask("edit", edits=edits)
    assert verdict(project, key) == ("changed", "p/c.py#X")


ANEW = "class Cart:\n    def total(self):\n        raise SystemExit\n"


@pytest.mark.parametrize(
    ("edit", "place"),
    [
        ({"target": "Cart.total", "rename": "amount"}, "shop/cart.py#Cart.amount"),
        ({"target": "Cart", "rename": "Basket"}, "shop/cart.py#Basket.total"),
        ({"target": "Cart", "move": "b.py"}, "b.py#Cart.total"),
        ({"target": "shop/cart.py", "move": "b.py"}, "b.py#Cart.total"),
    ],
)
def test_a_stale_note_follows_and_stays_stale(shop, edit, place):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    shop.write({"shop/cart.py": ANEW}).ask("edit", edits=[edit])
    assert verdict(shop, key) == ("changed", place)
    assert opened(shop, key).why == f"the body of {place.partition('#')[2]} changed"
    shop.ask("maintain", action="undo")
    assert verdict(shop, key) == ("changed", "shop/cart.py#Cart.total")


def test_members_that_name_their_class_stay_live_when_it_is_renamed(project):
    files = {"go.mod": "module x\n", "a.go": "package a\n\ntype Cart struct{}\n"}
    files["b.go"] = "package a\n\nfunc (c Cart) Copy() Cart { return Cart{} }\n"
    key = save(project.write(files), "Cart.Copy is shallow")
    project.ask("edit", edits=[{"target": "a.go#Cart", "rename": "Basket"}])
    assert verdict(project, key) == ("moved", "b.go#Basket.Copy")


def test_a_callers_note_holds_unless_it_has_the_old_name_or_more_is_changed(project):
    callers = "".join(f"def {name}():\n    return one() + 1\n" for name in "abc")
    project.write({"m.py": f"def one(): ...\n{callers}"})
    texts = {"a": "It adds", "b": "It calls one", "c": "It adds too"}
    keys = [save(project, text, anchors=[f"m.py#{name}"]) for name, text in texts.items()]
    edits = [{"target": "one", "rename": "uno"}, {"target": "m.py#c", "old": "+ 1", "new": "+ 2"}]
    project.ask("edit", edits=edits)
    assert [verdict(project, key)[0] for key in keys] == ["live", "changed", "changed"]


@pytest.mark.parametrize(("old", "state"), [("", "renamed"), ("rate=0", "changed")])
def test_new_code_under_the_old_name_does_not_take_the_note(shop, old, state):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    file = shop.root / "shop/cart.py"
    shop.write({"shop/cart.py": file.read_text().replace(old, old and "rate=1")})
    shop.ask("edit", edits=[{"target": "Cart.total", "rename": "amount"}])
    newcomer = "    def total(self): ...\n    def clear"
    shop.write({"shop/cart.py": file.read_text().replace("    def clear", newcomer)})
    assert verdict(shop, key) == (state, "shop/cart.py#Cart.amount")
