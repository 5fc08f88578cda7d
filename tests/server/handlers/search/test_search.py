import random
import re

import pytest

NAMES = ["create_artifact", "ShoppingCart", "CartItem", "cart", "Cart", "descartes", "unrelated"]


@pytest.fixture
def shop(project):
    source = "".join(f"def {name}(): ...\n" for name in NAMES)
    return project.write(
        {"shop/models.py": source + "class Order:\n    def total(self): ...\ndef total(): ...\n"}
    )


def found(project, query, **arguments):
    return [hit.name for hit in project.answer("search", query=query, **arguments).hits]


def test_symbols_rank_from_exact_to_subsequence(shop):
    assert found(shop, "Cart") == [
        "Cart",
        "cart",
        "CartItem",
        "ShoppingCart",
        "descartes",
        "create_artifact",
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("*Item", ["CartItem"]),
        ("c*fact", ["create_artifact"]),
        ("Order.tot", ["Order.total"]),
        ("Order::total", ["Order.total"]),
        ("Order.*", ["Order.total"]),
        ("shop.models.CartItem", ["CartItem"]),
        ("shpcrt", ["ShoppingCart"]),
        ("[", []),
    ],
)
def test_patterns_and_qualified_names(shop, query, expected):
    assert found(shop, query, mode="symbol") == expected


def test_kind_and_path_narrow(shop):
    shop.write({"other/x.py": "def total(): ..."})
    assert found(shop, "total", kind="method") == ["Order.total"]
    assert [h.path for h in shop.answer("search", query="total", path="other").hits] == [
        "other/x.py"
    ]
    assert shop.answer("search", query="total", path="*.py").total == 3
    assert "no indexed file matches" in shop.refusal("search", query="total", path="*.go")


def test_auto_falls_back_to_text_in_any_text_file(shop):
    shop.write({"docs/notes.md": "see ZZ_TOP\n"})
    assert shop.ask("search", query="ZZ_TOP") == "1 line in 1 file\ndocs/notes.md:1 see ZZ_TOP"


def test_pages_give_exact_totals_and_lose_nothing(project):
    project.write({f"{n}.txt": "hit hit\nmiss\n" * 30 for n in range(3)})
    assert project.ask("search", query="hit", mode="text").endswith(
        "cut short: 20 of 90; next page: cursor 20/90"
    )
    seen, cursor = [], ""
    while not seen or cursor:
        answer = project.answer("search", query="hit", mode="text", cursor=cursor)
        seen, cursor = seen + [(hit.path, hit.line) for hit in answer.hits], answer.cursor
    assert seen == [(f"{n}.txt", line) for n in range(3) for line in range(1, 61, 2)]
    project.write({"3.txt": "hit"})
    assert "there were 90 results" in project.ask(
        "search", query="hit", mode="text", cursor="20/90"
    )
    assert "bad cursor" in project.refusal("search", query="hit", cursor="x")
    assert "past the last of 91" in project.refusal("search", query="hit", cursor="200")


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"query": "a.b", "mode": "text"}, [1]),
        ({"query": "a.b", "mode": "regex"}, [1, 2]),
        ({"query": "GRÖSSE", "mode": "text", "ignore_case": True}, [4]),
        ({"query": r"^\w+$", "mode": "regex"}, [2, 4, 5]),
        ({"query": r"^[\w.]{3}$", "mode": "regex"}, [1, 2]),
        ({"query": "^$", "mode": "regex"}, [3]),
        ({"query": r"b\sa", "mode": "regex"}, []),
        ({"query": "缓存"}, [5]),
        ({"query": "x*", "mode": "regex"}, [1, 2, 3, 4, 5]),
    ],
)
def test_text_and_regex_go_line_by_line(project, arguments, lines):
    project.write({"a.txt": "a.b\naxb\n\ngrösse\n缓存\n"})
    assert [hit.line for hit in project.answer("search", **arguments).hits] == lines


def test_highlight_and_a_long_line(project):
    project.write({"a.txt": "x" * 9000 + " needle " + "y" * 9000})
    row = project.ask("search", query="needle", mode="text", highlight=True).split("\n")[1]
    assert "x «needle» y" in row and len(row) < 200


def test_no_pattern_can_hang_it(project):
    project.write({"a.py": f"{'a' * 50_000} = 1  # !\n"})
    assert project.ask("search", query="(a+)+$", mode="regex") == "no matches"
    assert project.ask("search", query="*a" * 40 + "b", mode="symbol") == "no symbol matches"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": "(", "mode": "regex"}, "bad regex '('"),
        ({"query": "(?<=a)b", "mode": "regex"}, "no lookaround"),
        ({"query": " "}, "the query is empty"),
        ({"query": "a\nb", "mode": "text"}, "spans lines"),
        ({"query": r"a\nb", "mode": "regex"}, "spans lines"),
        ({"query": "a" * 9999, "mode": "text"}, "over 2000 characters"),
        ({"query": "a" * 20_001}, "over 20000 characters"),
        ({"query": "a", "mode": "text", "kind": "class"}, "`kind` selects symbols"),
    ],
)
def test_bad_queries_name_their_cause(shop, arguments, cause):
    assert cause in shop.refusal("search", **arguments)


def test_random_regexes_agree_with_pythons(project):
    rng = random.Random(1)
    lines = ["".join(rng.choices("ab.( 1", k=rng.randint(1, 6))) for _ in range(200)]
    project.write({"a.txt": "\n".join(lines).encode()})
    atoms = [
        "a",
        "b",
        "ab",
        r"\.",
        r"\(",
        ".",
        "[ab]",
        "[]a]",
        "(ab)",
        "(?:a|b)",
        r"\d",
        r"\x61",
        " ",
    ]
    for _ in range(150):
        pieces = [
            rng.choice(atoms) + rng.choice(["", "", "", "?", "*", "+", "{0,1}", "{2}"])
            for _ in range(3)
        ]
        pattern = rng.choice(["", "^"]) + "".join(pieces) + rng.choice(["", "$"])
        expected = sum(bool(re.search(pattern, line)) for line in lines)
        assert project.answer("search", query=pattern, mode="regex").total == expected, pattern


def test_a_pattern_for_paths_may_hold_a_literal_bracket(project):
    assert (
        project.write({"app/[id]/a.tsx": "hit"})
        .answer("search", query="hit", path="app/[id]/*.tsx")
        .total
        == 1
    )
