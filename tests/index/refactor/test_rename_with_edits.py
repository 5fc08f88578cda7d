"""A rename does not hide what the other edits of its call break, and adds no false alarm."""

import pytest

from tests.support.editing import text

PYTHON = {
    "lib.py": """\
        def total(x):
            return x

        class Base:
            def save(self): ...

        class Cart(Base):
            def add(self, item):
                return item
        """,
    "app.py": """\
        from lib import Cart, total
        total(1)
        Cart().add(1)
        Cart().save()
        """,
}
GO = {
    "go.mod": "module m\n",
    "cart.go": "package m\n\ntype Cart struct{}\n",
    "add.go": "package m\n\nfunc (c Cart) Add(n int) {}\n",
    "use.go": "package m\n\nfunc use(c Cart) { c.Add(1) }\n",
}
JAVA = {
    "Cart.java": "class Cart {\n    Cart(int n) {}\n}\n",
    "Use.java": "class Use {\n    Object cart = new Cart(1);\n}\n",
}


def rename(target, new):
    return {"target": target, "rename": new}


def body(target, code):
    return {"target": target, "body": code}


@pytest.mark.parametrize(
    ("files", "renaming", "edit", "name", "broken"),
    [
        (PYTHON, rename("total", "sum_up"), text("lib.py", "(x)", "(x, y)"), "sum_up", "app.py:2 missing y"),
        (PYTHON, rename("total", "sum_up"), text("lib.py", "def t", "async def t"), "sum_up", "app.py:2 is not awaited, and it is async now"),
        (PYTHON, rename("Cart", "Basket"), body("Cart.add", "def add(self, item, n): ..."), "Basket.add", "app.py:3 missing n"),
        (PYTHON, rename("Cart", "Basket"), text("lib.py", "(Base)", ""), "Basket", "app.py:4 save no longer resolves"),
        (PYTHON, rename("Cart", "Basket"), {"target": "Cart.add", "place": "before", "body": "def __init__(self, n): ..."}, "Basket", "app.py:3 missing n"),
        (GO, rename("Cart", "Basket"), text("add.go", "n int", "n, m int"), "Basket.Add", "use.go:3 missing m"),
        (JAVA, rename("Cart.java:1", "Basket"), text("Cart.java", "int n", "int n, int m"), "Basket.Basket", "Use.java:2 missing m"),
    ],
)  # fmt: skip
def test_what_another_edit_breaks_is_told_under_the_new_name(
    bench, files, renaming, edit, name, broken
):
    (effect,) = bench.write(files).data(renaming, edit)["effects"]
    first = effect["broken"][0]
    assert (effect["name"], effect.get("gone")) == (name, None)
    assert f"{first['path']}:{first['line']} {first['why']}" == broken


@pytest.mark.parametrize(
    ("renaming", "edit"),
    [
        (rename("total", "sum_up"), text("lib.py", "return x", "return -x")),
        (rename("Cart", "Basket"), body("Cart.add", "def add(self, item): ...")),
        (rename("Base", "Stored"), text("lib.py", "return item", "return 0")),
    ],
)
def test_a_renamed_symbol_is_not_said_to_be_gone(bench, renaming, edit):
    effects = bench.write(PYTHON).data(renaming, edit).get("effects", [])
    assert [e for e in effects if e.keys() & {"gone", "broken", "remarks"}] == []


def test_an_import_may_be_written_for_the_place_that_a_renamed_symbol_moves_to(bench):
    move = {"target": "lib.py", "move": "shop.py"}
    bench.write(PYTHON).edit(rename("total", "sum_up"), move, text("app.py", "lib", "shop"))
    assert bench.text("app.py").startswith("from shop import Cart, sum_up\nsum_up(1)\n")


def test_a_use_that_another_edit_cuts_off_is_told(bench):
    answer = bench.write(PYTHON).edit(rename("total", "sum_up"), text("app.py", "lib", ".gone"))
    assert "leads to no file" in answer
