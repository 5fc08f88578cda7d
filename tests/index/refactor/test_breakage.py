"""What the answer says an edit broke."""

import pytest

LIB = """\
    def send(to, text="", **extra): ...
    class Store:
        def __init__(self, path): ...
        def save(self, item): ...
    class Disk(Store):
        def save(self, item): ...
    """
APP = """\
    from lib import send as post, Store, Disk
    import lib
    def main(unknown, args, store: Store):
        post("a")
        lib.send("a", "b")
        post(to="a", text="b")
        post(*args)
        list(map(post, args))
        post()
        Store("p").save(1)
        Disk("p").save(1)
        unknown.save(1)
    def send(): ...
    send()
    """


def broken(bench, *edits, **edit):
    effects = bench.data(*edits, **edit).get("effects", [])
    rows = [f"{b['path']}:{b['line']} {b['why']}" for e in effects for b in e.get("broken", [])]
    return rows, sum(effect.get("possible_total", 0) for effect in effects)


@pytest.fixture
def shop(bench):
    return bench.write({"lib.py": LIB, "app.py": APP})


@pytest.mark.parametrize(
    ("signature", "expected"),
    [
        ("to, text, cc", ["4 missing text, cc", "5 missing cc", "6 missing cc"]),
        ("to", ["5 2 positional arguments, where it takes 1", "6 no parameter is named text"]),
        ("to, body=''", ["6 no parameter is named text"]),
        ("to, *, text=''", ["5 2 positional arguments, where it takes 1"]),
        ("to, /, text=''", ["6 no parameter is named to"]),
        ("to, text='', cc=None", []),
        ("*args, **extra", []),
    ],
)
def test_calls_that_no_longer_fit(shop, signature, expected):
    rows, possible = broken(shop, target="lib.send", body=f"def send({signature}): ...")
    assert rows == [f"app.py:{row}" for row in expected]
    assert possible >= 2  # The spread call, and the function as a value.


def test_a_new_body_alone_breaks_nothing(shop):
    assert "effects" not in shop.data(target="lib.send", body='def send(to, text="", **extra): 1')


def test_it_says_when_nothing_broke(bench):
    bench.write({"a.py": "def f(): ...\ndef g(): ...\nf()\n"})
    assert bench.edit(target="f", body="def f(a=1): ...").endswith("among 1 checked use of f")
    assert bench.edit(target="g", place="delete").endswith("no uses of g to check")


def test_another_overload_may_or_may_not_take_a_call(bench):
    bench.write({"A.java": "class A {\nvoid f(int a) {}\nvoid f(A a) {}\nvoid g() { f(1); }\n}\n"})
    assert broken(bench, target="A.java:2", place="delete") == ([], 1)


def test_uses_that_no_longer_resolve(shop):
    rows, _ = broken(shop, target="lib.send", place="delete")
    assert rows == [f"app.py:{line} no longer resolves" for line in (1, 4, 5, 6, 7, 8, 9)]


def test_an_override_breaks_its_own_callers_and_names_its_base(shop):
    answer = shop.edit(target="Disk.save", body="def save(self, item, sync): ...")
    assert answer.split("\n")[2:] == [
        "broke 1 use of Disk.save:",
        " app.py:11 missing sync",
        "2 possible uses of Disk.save not checked; `references` lists them",
        "Disk.save is also declared, as before, at lib.py:4",
    ]


def test_a_deleted_override_falls_back_on_its_base(shop):
    assert broken(shop, target="Disk", body="class Disk(Store): ...")[0] == []


def test_constructors_and_members_of_a_replaced_class(shop):
    rows, _ = broken(
        shop, target="Store", body="class Store:\n  def __init__(self, path, mode): ..."
    )
    assert rows == [
        "app.py:10 missing mode",
        "app.py:11 missing mode",
        "app.py:10 no longer resolves",
    ]


def test_lines_are_the_new_ones_and_mended_calls_do_not_count(bench):
    bench.write({"a.py": "def f(a): ...\ndef g(): f(1)\ndef h(): f(1)\ndef k(): ...\n"})
    rows, _ = broken(
        bench,
        {"target": "f", "body": "def f(a, b):\n    pass"},
        {"target": "g", "body": "def g(): f(1, 2)"},
        {"target": "k", "body": "def k(): f(b=2)"},
    )
    assert rows == ["a.py:4 missing b", "a.py:5 missing a"]


def test_a_move_breaks_only_what_imports_from_the_old_place(bench):
    bench.write({"a.py": "def f(): ...\nx = 1\n", "b.py": "y = 1\n", "c.py": "from a import f\n"})
    moves = (
        {"target": "f", "place": "delete"},
        {"target": "y", "place": "after", "body": "def f(): ..."},
    )
    assert broken(bench, *moves)[0] == ["c.py:1 no longer resolves"]


def test_a_class_that_gains_a_constructor_or_a_field(bench):
    bench.write({"a.py": "class A:\n    x = 1\n@dataclass\nclass B:\n    y: int\nA()\nB(1)\n"})
    answer = bench.edit(
        {"target": "A.x", "place": "after", "body": "def __init__(self, size): ..."},
        {"target": "B.y", "place": "after", "body": "z: int"},
    )
    assert "broke 1 use of A:\n a.py:8 missing size\n1 possible use of B not checked" in answer


def test_a_dropped_export(bench):
    bench.write(
        {"a.ts": "export function f() {}\nexport {};\n", "b.ts": "import { f } from './a';\n"}
    )
    assert broken(bench, target="a.ts#f", body="function f() {}")[0] == [
        "b.ts:1 no longer resolves"
    ]


@pytest.mark.parametrize(
    ("name", "text", "required", "optional"),
    [
        ("a.ts", "function f(a) {}\nf(1);\n", "function f(a, b) {}", "function f(a, b?) {}"),
        ("a.go", "package a; func f(a int) {}\nfunc g() { f(1) }\n", "func f(a, b int) {}", "func f(a int, b ...int) {}"),
        ("a.rs", "fn f(a: u8) {}\nfn g() { f(1) }\n", "fn f(a: u8, b: u8) {}", "fn f(c: u8) {}"),
        ("A.java", "class A { void f(int a) {}\nvoid g() { f(1); } }\n", "void f(int a, int b) {}", "void f(int a, int... b) {}"),
        ("a.cs", "class A { void f(int a) {}\nvoid g() { f(1); } }\n", "void f(int a, int b) {}", "void f(int a, int b = 0) {}"),
        ("a.cpp", "void f(int a) {}\nvoid g() { f(1); }\n", "void f(int a, int b) {}", "void f(int a, int b = 0) {}"),
        ("a.kt", "fun f(a: Int) {}\nfun g() { f(1) }\n", "fun f(a: Int, b: Int) {}", "fun f(a: Int, b: Int = 0) {}"),
        ("a.scala", "def f(a: Int) = 1\ndef g() = f(1)\n", "def f(a: Int, b: Int) = 1", "def f(a: Int, b: Int = 0) = 1"),
        ("a.swift", "func f(a: Int) {}\nfunc g() { f(a: 1) }\n", "func f(a: Int, b: Int) {}", "func f(a: Int, b: Int = 0) {}"),
        ("a.php", "<?php function f($a) {}\nf(1);\n", "function f($a, $b) {}", "function f($a, $b = 0) {}"),
    ],
)  # fmt: skip
def test_arity_in_other_languages(bench, name, text, required, optional):
    (row,), _ = broken(bench.write({name: text}), target="f", body=required)
    assert row.replace("$", "") == f"{name}:2 missing b"
    assert broken(bench.write({name: text}), target="f", body=optional) == ([], 0)


def test_calls_count_as_possible_where_arguments_are_unknown(bench):
    bench.write({"a.rb": "def f(a)\nend\nf(1)\n"})
    assert broken(bench, target="f", body="def f(a, b)\nend") == ([], 1)
