import dataclasses
import random
import re

import pytest

from lodemap_base.errors import Refusal
from lodemap_server.handlers.dispatch import OPERATIONS

FILES = {
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/cart.py": """\
        import functools


        class Base:
            def clear(self): ...


        class Cart(Base):
            def __init__(self):
                self.items = []

            @functools.cache
            def total(
                self,
                tax=0,  # in percent
            ):
                return len(self.items)


        def fetch(): ...
        """,
    "app.py": """\
        from shop import Cart

        def total(thing):
            Cart().total()
            Cart().total(tax=1)
            return thing.total()
        """,
}
TOTAL = "shop/cart.py:13-17 def Cart.total(self, tax=0)"


@pytest.fixture
def shop(project):
    return project.write(FILES)


@pytest.mark.parametrize(
    "target",
    [
        "Cart.total",
        "shop.cart.Cart.total",
        "shop.Cart.total",
        "shop/cart.py#Cart.total",
        "shop/cart.py#total",
        "./shop/../shop/cart.py#Cart.total",
        "shop\\cart.py#Cart.total",
        "{root}/shop/cart.py:13",
        "shop/cart.py:17",
        "shop/cart.py:12",
        "shop/cart.py:13-17",
        "app.py:4:12",
        "app.py#Cart.total",
        "#Cart.total",
        "total@2",
    ],
)
def test_every_form_of_target(shop, target):
    assert shop.ask("definition", target=target.format(root=shop.root)) == TOTAL


def test_an_inherited_member_and_a_module(shop):
    assert shop.ask("definition", target="Cart.clear") == "shop/cart.py:5 def Base.clear(self)"
    assert shop.ask("definition", target="shop.cart") == "shop/cart.py:1-20 module shop.cart"
    assert shop.uses("shop/cart.py") == ["shop/__init__.py:1"]


def test_a_path_wins_over_a_name_unless_it_is_forced(shop):
    shop.write({"fetch": "a file\n"})
    assert shop.ask("read", targets=["fetch"]) == "fetch:1\na file"
    assert shop.ask("read", targets=["#fetch"]) == "shop/cart.py:20\ndef fetch(): ..."


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("Fech", "no symbol 'Fech'; did you mean fetch?"),
        ("cart.py#Cart", "no file 'cart.py'; did you mean shop/cart.py?"),
        ("shop/cart.py#Crat", "no symbol 'Crat' in shop/cart.py; did you mean Cart?"),
        ("app.py:99", "the file has 6 lines"),
        ("app.py:0", "start at 1"),
        ("app.py:5-2", "ends before it starts"),
        ("app.py:x", "is malformed"),
        ("app.py:2", "no symbol is on or around"),
        ("shop", "is a folder"),
        ("", "the target is empty"),
        ("x" * 9999, "over 4096 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_target_names_its_cause(shop, target, cause):
    shop.ask("definition", target="fetch")  # Suggestions wait only a moment for a file's parse.
    assert cause in shop.refusal("definition", target=target)


def test_any_target_gets_an_answer_or_a_refusal(shop):
    rng = random.Random(1)
    pieces = [
        "app.py",
        "shop",
        "Cart",
        "total",
        *"#:.-/@\\,*( \0\n",
        "1",
        "4",
        "0",
        "9" * 12,
        "é",
        "..",
        "٣",
    ]
    refused = 0
    for _ in range(400):
        target = "".join(rng.choices(pieces, k=rng.randint(1, 5)))
        for tool, key in (
            ("references", "target"),
            ("read", "targets"),
            ("outline", "path"),
            ("search", "query"),
        ):
            try:
                assert shop.ask(tool, **{key: target})
            except Refusal:
                refused += 1
    assert 0 < refused < 1600


def test_an_ambiguous_name_gets_candidates(shop):
    candidates = f"app.py:3-6 def total(thing)\n{TOTAL}"
    assert shop.ask("definition", target="total") == f"2 declarations:\n{candidates}"
    for text in shop.ask("references", target="total"), shop.ask("read", targets=["total"]):
        assert "ambiguous: 2 candidates" in text and text.endswith(candidates)


def test_references_name_their_symbols_and_keep_possible_ones_apart(shop):
    assert shop.ask("references", target="Cart.total") == (
        "2 uses\napp.py:4,5 total\n1 possible (receiver unknown):\napp.py:6 total"
    )
    assert shop.ask("references", target="Cart") == (
        "4 uses\napp.py\n 1 import\n 4,5 total\nshop/__init__.py:1 import"
    )
    assert shop.ask("references", target="fetch") == "no uses found in indexed code"
    assert shop.uses("Cart", path="shop") == ["shop/__init__.py:1"]
    assert shop.uses("Cart.__init__") == ["app.py:4", "app.py:5"]


def test_every_printed_location_is_accepted_back(shop):
    texts = [
        shop.ask("references", target="Cart.total"),
        shop.ask("search", query="t"),
        shop.ask("search", query="return "),
    ]
    locations = re.findall(r"(?m)^\S+\.py:\S+", "\n".join(texts))
    assert len(locations) > 3
    for location in locations:
        assert shop.answer("read", targets=[location]).passages[0].text
        assert shop.answer("definition", target=location).definitions


def test_references_page_through_the_certain_and_then_the_possible(shop):
    shop.write(
        {"many.py": "from shop import Cart\ndef f(x):\n" + "    Cart().clear(); x.clear()\n" * 90}
    )
    text = shop.ask("references", target="Base.clear", limit=20)
    assert text.endswith(
        "90 possible (receiver unknown); `possible` lists them\ncut short: 20 of 90; next page: cursor 20/90"
    )
    page = shop.answer("references", target="Base.clear", possible=True, limit=20, cursor="80/180")
    assert (len(page.references), len(page.possible), page.cursor) == (10, 10, "100/180")


def test_unknown_external_and_missing_read_differently(shop):
    shop.write({"x.py": "import db\ndb.connect()\ndef f(a): a.nowhere\nlen, NEVER\n"})
    assert shop.ask("definition", target="x.py:2:4") == "external: from db, which is not installed"
    assert shop.ask("definition", target="x.py:2:1").endswith("installed\nx.py:1 import db")
    assert shop.ask("definition", target="x.py:4:1").startswith("external: python 3.")
    assert shop.ask("definition", target="x.py:4:6") == "external: declared outside the workspace"
    assert shop.ask("definition", target="x.py:3:13").startswith("not resolved: no declaration")
    assert shop.ask("definition", target="app.py:6:18").startswith(
        "not resolved; 2 possible, by name alone"
    )
    assert "ambiguous" not in shop.ask("references", target="app.py:6:18")


def test_an_answer_that_runs_out_of_time_says_so(shop, monkeypatch):
    shop.answer("index")
    for name in "search", "definition":
        monkeypatch.setitem(OPERATIONS, name, dataclasses.replace(OPERATIONS[name], timeout=0))
    assert "partial: 3 files not searched yet" in shop.ask("search", query="total", mode="text")
    assert "partial: 1 files not searched yet" in shop.refusal("definition", target="fetch")


def test_a_files_outline_and_skeleton(shop):
    assert shop.ask("outline", path="shop/cart.py") == (
        "shop/cart.py 20 lines\n4-5 class Base\n 5 clear\n8-17 class Cart\n 9-10 __init__\n 13-17 total\n20 fetch"
    )
    skeleton = shop.ask("outline", path="shop/cart.py", signatures=True)
    assert (
        "8-17 class Cart(Base)\n 9-10 def __init__(self)\n 10 self.items = []\n 13-17 def total(self, tax=0)"
        in skeleton
    )
    assert shop.answer("outline", path="shop/cart.py", depth=1).total == 3


def test_a_folders_outline(shop):
    shop.write({f"docs/{n}.md": "line\n" * n for n in (1, 2, 50)})
    assert shop.ask("outline") == (
        "./ 6 files, 80 lines, 8 symbols\n app.py 6 lines, 1 symbol\n docs/ 3 files, 53 lines\n"
        " shop/ 2 files, 21 lines, 7 symbols\nmost lines: shop/cart.py 20, app.py 6, shop/__init__.py 1"
        "\nmost central:\n shop/cart.py:8 class Cart"
    )


def test_default_answers_stay_small(project):
    project.write(
        {"a.py": "".join(f"def function_{n}({'argument, ' * 9}): ...\n" for n in range(900))}
    )
    texts = [project.ask("outline", path="a.py", signatures=each) for each in (False, True)]
    for text in *texts, project.ask("read", targets=["a.py"]):
        assert len(text) < 10_000 and text.count("\n") < 256
        assert re.search(r"cut short: \d+ of 900", text)


def test_read_several_with_context_and_one_failing(shop):
    text = shop.ask("read", targets=["Base.clear", "app.py:1-1", "Nope"], context=1)
    assert text.startswith(
        "shop/cart.py:4-6\nclass Base:\n    def clear(self): ...\n\napp.py:1-2\nfrom shop import Cart\n\n"
    )
    assert "error: no symbol 'Nope'" in text
    assert shop.ask("read", targets=["Cart.total"]).startswith(
        "shop/cart.py:12-17\n    @functools.cache\n"
    )


def test_a_cut_read_goes_on_where_it_stopped(shop):
    target, pieces = "shop/cart.py", []
    while target:
        text = shop.ask("read", targets=[target], max_chars=60)
        body, _, notice = text.partition("\n")[2].partition("\ncut short: ")
        assert len(body) <= 60
        target = notice.partition("go on with ")[2]
        pieces.append(body)
    assert "\n".join(pieces) + "\n" == (shop.root / "shop/cart.py").read_text()


def test_one_long_line_is_cut_too(project):
    text = project.write({"a.txt": "x" * 50_000}).ask("read", targets=["a.txt"])
    assert text.endswith("cut short: 9000 of 50000 characters of line 1; raise max_chars")


@pytest.mark.parametrize("target", ["Shop\\Cart::total", "\\Shop\\Cart->total", "Shop::Cart#total"])
def test_a_name_may_be_qualified_as_its_language_does(project, target):
    project.write({"a.php": "<?php\nnamespace Shop;\nclass Cart { function total() {} }"})
    assert project.answer("definition", target=target).definitions[0].line == 3


def test_a_prototype_or_a_typedef_makes_no_name_ambiguous(project):
    header = "typedef struct Box { int n; } Box;\nint size(Box *b);\n"
    project.write({"a.h": header, "a.c": '#include "a.h"\nint size(Box *b) { return b->n; }\n'})
    assert [p.path for p in project.answer("read", targets=["size"]).passages] == ["a.c", "a.h"]
    assert project.uses("Box") == ["a.c:2", "a.h:2"]
