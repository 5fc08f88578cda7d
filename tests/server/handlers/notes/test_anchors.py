import pytest

from tests.memory.conftest import CART
from tests.support.notes import found, opened, rate, save, store_of

METHOD = CART[CART.index("    def total") : CART.index("    def clear")]
WITHOUT = CART.replace(METHOD, "")


def verdict(project, key):
    (anchor,) = opened(project, key).anchors
    return anchor.state, f"{anchor.path}#{anchor.name}"


@pytest.mark.parametrize(
    ("files", "state", "place"),
    [
        ({"shop/cart.py": "import os\n" + CART.replace("= []", "= ()")}, "live", "shop/cart.py#Cart.total"),
        ({"shop/cart.py": CART.replace("rate=0", "rate=1")}, "changed", "shop/cart.py#Cart.total"),
        ({"shop/cart.py": CART.replace("        return round", "            return round")}, "changed", "shop/cart.py#Cart.total"),
        ({"shop/cart.py": CART.replace("def total", "def amount")}, "renamed", "shop/cart.py#Cart.amount"),
        ({"shop/cart.py": CART.replace("class Cart", "class Basket")}, "moved", "shop/cart.py#Basket.total"),
        ({"shop/cart.py": "", "core/basket.py": CART}, "moved", "core/basket.py#Cart.total"),
        ({"shop/cart.py": "", "b.py": CART.replace("def total", "def sum_up")}, "renamed", "b.py#Cart.sum_up"),
        ({"shop/cart.py": WITHOUT}, "gone", "shop/cart.py#Cart.total"),
        ({"shop/cart.py": WITHOUT, "b.py": "class Bill:\n    def total(self): ...\n"}, "gone", "shop/cart.py#Cart.total"),
    ],
)  # fmt: skip
def test_an_anchor_is_judged_by_what_became_of_its_code(shop, files, state, place):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    assert verdict(shop.write(files), key) == (state, place)
    assert opened(shop, key).state == ("stale" if state in ("changed", "gone") else "live")


@pytest.mark.parametrize(
    ("name", "before", "after", "is_same"),
    [
        ("a.py", "def f(a,b):\n  return g('x',a+b)\n", 'def f(\n    a,\n    b,\n):\n    # Why.\n    return (\n        g("x", a + b)\n    )\n', True),
        ("a.py", "def f():\n  '''Doc\n  more'''\n  x = 1 + \\\n 2; y = 3\n", 'def f():\n    """Doc\n    more\n    """\n    x = 1 + 2\n    y = 3\n', True),
        ("a.py", "def f():\n    return 1\n", "def f():\r\n\treturn 1\r\n", True),
        ("a.py", "def f(): return (a + b) * c\n", "def f(): return a + b * c\n", False),
        ("a.py", "def f(): return g\n", "def f(): return g()\n", False),
        ("a.py", "def f(): return (1,)\n", "def f(): return (1)\n", False),
        ("a.py", "def f(): return g(a, b)\n", "def f(): return g((a, b))\n", False),
        ("a.py", "def f(): return 'a b'\n", "def f(): return 'a  b'\n", False),
        ("a.py", "def f(): ...\n", "@cache\ndef f(): ...\n", False),
        ("a.ts", "export const f = x => { return {a: 'b'} }\n", 'export const f = (x) => {\n  return {\n    a: "b",\n  };\n};\n', True),
        ("a.ts", "function f() { return `a${b}` }\n", "function f() { return `a${c}` }\n", False),
        ("a.go", "package p\nfunc f(a int)int{return a+1}\n", "package p\n\n// f adds.\nfunc f(a int) int {\n\treturn a + 1\n}\n", True),
        ("a.rs", "fn f() -> i32 { g(1,2) }\n", "fn f() -> i32 {\n    g(\n        1,\n        2,\n    )\n}\n", True),
        ("A.java", "class A { int f(){return 1;} }\n", "class A {\n  int f()\n  {\n    return 1; // one\n  }\n}\n", True),
        ("a.c", "int f(void){return 1;}\n", "int f(void){return -1;}\n", False),
    ],
)  # fmt: skip
def test_reformatting_is_no_change(project, name, before, after, is_same):
    key = save(project.write({name: before}), "A note", anchors=[f"{name}#f"])
    assert verdict(project.write({name: after.encode()}), key)[0] == (
        "live" if is_same else "changed"
    )


def test_a_lookalike_is_no_renaming(project):
    key = save(project.write({"a.py": "def a(): ...\ndef b(): ...\n"}), "x", anchors=["#a"])
    assert (
        verdict(project.write({"a.py": "def b(): ...\n", "c.py": "def c(): ...\n"}), key)[0]
        == "gone"
    )


def test_code_that_was_followed_is_still_known_once_it_changes(shop):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    moved = CART.replace("def total", "def amount")
    assert key in shop.write({"shop/cart.py": "", "b.py": moved}).ask("read", targets=["amount"])
    shop.write({"b.py": moved.replace("rate=0", "rate=1")})
    assert verdict(shop, key) == ("changed", "b.py#Cart.amount")


def test_each_worktree_has_its_own_verdict_and_confirming_renews_it(shop, new_project):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    shop.git("worktree", "add", "-q", "../tree")
    tree = new_project("tree").write({"shop/cart.py": CART.replace("round", "int")})
    assert "(stale: the body of Cart.total changed)" in tree.ask("recall")
    assert [found(each, state="stale") for each in (shop, tree)] == [[], [key]]
    rate(tree, key, "confirm")
    assert [found(each, state="stale") for each in (shop, tree)] == [[key], []]


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("Cart.total rounds, and `checkout` calls it", ["shop/cart.py#Cart.total", "shop/cart.py#checkout"]),
        ("Call clear() on a Cart.", ["shop/cart.py#Cart.clear", "shop/cart.py#Cart"]),
        ("The rate is in tax.py.", ["shop/tax.py"]),
        ("See shop/cart.py:4 and shop/", ["shop/cart.py#Cart.total", "shop/"]),
        ("It is clear that the total at checkout is wrong, e.g. on http://a.b/c", []),
        ("`twice` is declared twice", []),
        ("`twice` in shop/b.py", ["shop/b.py#twice"]),
    ],
)  # fmt: skip
def test_anchors_are_found_in_the_text_only_beyond_doubt(shop, text, anchors):
    shop.write({"shop/a.py": "def twice(): ...\n", "shop/b.py": "def twice(): ...\n"})
    assert shop.answer("remember", text=text).items[0].anchors == anchors


def test_an_ambiguous_anchor_gets_its_candidates(shop):
    shop.write({"a.py": "def checkout(): ...\n"})
    refusal = shop.refusal("remember", text="x", anchors=["checkout"])
    assert "a.py#checkout, shop/cart.py#checkout" in refusal


def test_files_and_lines(shop):
    shop.write({"app.ini": "[db]\npool = 5\nname = x\n"})
    line, whole = (save(shop, f"On {each}", anchors=[each]) for each in ("app.ini:2", "app.ini"))
    mention = save(shop, "Settings are in app.ini")
    shop.write({"app.ini": "; top\n[db]\npool = 5\nname = y\n"})
    assert [opened(shop, key).state for key in (line, whole, mention)] == ["live", "stale", "live"]
    assert opened(shop, line).anchors[0].line == 3
    assert opened(shop.write({"app.ini": "[db]\npool = 50\n"}), line).why == "its lines changed"
    (shop.root / "app.ini").unlink()
    assert opened(shop, mention).why == "app.ini is gone"


def test_a_file_that_is_renamed_is_followed(shop):
    key = save(shop, "Rates", anchors=["shop/tax.py"])
    shop.git("mv", "shop/tax.py", "vat.py")
    assert "[vat.py (was shop/tax.py)]" in shop.ask("recall")
    assert key in shop.ask("read", targets=["vat.py"])


def test_a_digest_lists_the_covered_files_that_changed(shop):
    key = save(shop, "Carts and taxes", kind="digest", anchors=["shop"])
    assert f"{key} digest (fresh)" in shop.write({"outside.py": ""}).ask("brief")
    shop.write({"shop/new.py": "", "shop/tax.py": "RATE = 0.3\n"})
    assert opened(shop, key).anchors[0].changed == ["shop/new.py", "shop/tax.py"]
    assert "stale: 2 of its files changed since: shop/new.py, shop/tax.py" in shop.ask("brief")


def test_read_and_context_show_the_notes_on_what_they_return(shop):
    key = save(shop, "It rounds last", kind="gotcha", anchors=["Cart.total"])
    line = f"note {key} gotcha: It rounds last [shop/cart.py#Cart.total]"
    assert shop.ask("read", targets=["Cart.total"]).endswith(line)
    assert line in shop.ask("context", query="cart total")
    assert line in shop.ask("batch", calls=[{"tool": "read", "targets": ["Cart"]}])
    assert key not in shop.ask("read", targets=["Cart.clear"])
    shop.answer("remember", texts=[f"{n} {'word ' * 50}" for n in range(9)], anchors=["total"])
    assert "7 more notes on this code" in shop.ask("read", targets=["Cart.total"])
    for budget in 200, 300, 700, 1500:
        assert len(shop.ask("context", query="cart total", max_chars=budget)) <= budget


def test_code_that_moves_and_changes_at_once_is_stale_where_it_went(shop):
    key = save(shop, "It rounds last", anchors=["Cart.total"])
    shop.write({"shop/cart.py": "", "b.py": CART.replace("rate=0", "rate=1")})
    assert verdict(shop, key) == ("changed", "b.py#Cart.total")
    rate(shop, key, "confirm")
    assert verdict(shop, key) == ("live", "b.py#Cart.total")


@pytest.mark.parametrize("text", ["def run(): ...\n", CART.replace("def checkout", "def run")])
@pytest.mark.parametrize("anchor", ["a.py#run", "a.py"])
def test_a_copy_that_was_always_there_is_no_move(project, text, anchor):
    key = save(project.write({"a.py": text, "copy.py": text}), "A note", anchors=[anchor])
    (project.root / "a.py").rename(project.root / "b.py")
    assert verdict(project, key)[1].startswith("b.py")
    (project.root / "b.py").unlink()
    assert verdict(project, key)[0] == "gone"


@pytest.mark.parametrize(
    ("lines", "before", "after", "state"),
    [
        ("1", "pool = 5\n", "\n  pool=5\r\n", "live"),
        ("1", "pool = 5\n", "# pool = 5\n", "stale"),
        ("1", "pool = 5\n", "max_pool = 5\n", "stale"),
        ("2", "[a]\non = 1\n[b]\non = 1\n", "[a]\non = 0\n[b]\non = 1\n", "stale"),
        ("2", "[a]\non = 1\n[b]\non = 1\n", "[a]\non = 1\n[b]\non = 0\n", "live"),
        ("1-99", "key = value\n" * 98 + "last = 1\n", "key = value\n" * 98 + "last = 2\n", "stale"),
    ],
    ids=range(6),
)  # fmt: skip
def test_lines_count_whole(project, lines, before, after, state):
    key = save(project.write({"a.ini": before}), "A note", anchors=[f"a.ini:{lines}"])
    assert opened(project.write({"a.ini": after.encode()}), key).state == state
    rate(project, key, "confirm")
    assert key in project.ask("read", targets=["a.ini"]) and opened(project, key).state == "live"


def test_lines_follow_their_file_and_their_text_is_not_stored(project, home):
    key = save(project.write({"a.ini": "[db]\nword = xyzzy\n"}), "A note", anchors=["a.ini:2"])
    (project.root / "a.ini").rename(project.root / "b.ini")
    assert "[b.ini:2 (was a.ini)]" in project.ask("read", targets=["b.ini"])
    assert opened(project, key).state == "live" and b"xyzzy" not in store_of(home).read_bytes()
