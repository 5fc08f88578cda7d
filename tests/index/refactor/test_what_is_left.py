"""What an answer says of async calls, dropped bases, undefined names and unused imports."""

import pytest

NOT_AWAITED, AWAITED = (
    "is not awaited, and it is async now",
    "is awaited, and it is no longer async",
)


def broken(answer):
    return {e["line"]: e["why"] for effect in answer["effects"] for e in effect.get("broken", ())}


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "expected"),
    [
        ("a.py", "def f(): ...\nasync def g():\n    f()\n    x = 1 + f()\n", "def f", "async def f", {3: NOT_AWAITED, 4: NOT_AWAITED}),
        ("a.py", "def f(): ...\nasync def g():\n    await asyncio.gather(f(), f())\n    t = f()\n    await t\n    x = f()\n    print(f())\n", "def f", "async def f", {6: NOT_AWAITED, 7: NOT_AWAITED}),
        ("a.ts", "function f() { return 1 }\nawait Promise.all([\n  f(),\n])\nPromise.resolve(f() + 1)\n", "function f", "async function f", {5: NOT_AWAITED}),
        ("a.py", "async def f(): ...\nasync def g():\n    await f()\n    run(f())\n", "async def f", "def f", {3: AWAITED}),
        ("a.py", "def f() -> Awaitable: ...\nasync def g():\n    run(f())\n", "def f() -> Awaitable", "async def f()", {}),
        ("a.py", "class A:\n    def f(self): ...\nA().f().x()\n", "def f", "async def f", {3: NOT_AWAITED}),
        ("a.ts", "function f() { return 1 }\nf()\nawait f()\n", "function f", "async function f", {2: NOT_AWAITED}),
        ("a.ts", "const f = () => 1\nf()\n", "= ()", "= async ()", {2: NOT_AWAITED}),
        ("a.ts", "function f() { return fetch('') }\nall([f()])\n", "function f", "async function f", {}),
        ("a.ts", "async function f() {}\nawait f()\nf().then(g)\n", "async function f", "function f", {3: "is taken for a promise, and it is no longer async"}),
        ("a.rs", "async fn f() {}\nasync fn g() {\n    f().await;\n}\n", "async fn f", "fn f", {3: AWAITED}),
        ("a.rs", "fn f() {}\nfn g() {\n    f();\n}\n", "fn f", "async fn f", {3: NOT_AWAITED}),
        ("A.cs", "class A {\n int F() => 1;\n int G() => F();\n}\n", "int F", "async Task<int> F", {3: NOT_AWAITED}),
        ("A.cs", "class A {\n Task F() => X();\n Task G() => F();\n}\n", "Task F", "async Task F", {}),
        ("a.swift", "func f() {}\nfunc g() {\n  f()\n}\n", "func f()", "func f() async", {3: NOT_AWAITED}),
        ("a.kt", "fun f() {}\nfun g() {\n  f()\n}\n", "fun f", "suspend fun f", {}),
    ],
)  # fmt: skip
def test_a_call_has_to_follow_its_function_into_and_out_of_async(
    bench, name, text, old, new, expected
):
    answer = bench.write({name: text}).data(target=name, old=old, new=new)
    assert broken(answer) == expected
    assert answer["effects"]


def test_a_call_that_is_awaited_in_the_same_edit_is_sound(bench):
    answer = bench.write({"a.py": "def f(): ...\nasync def g():\n    f()\n"}).edit(
        {"target": "f", "body": "async def f(): ..."},
        {"target": "g", "old": "f()", "new": "await f()"},
    )
    assert "nothing broke among 1 checked use of f" in answer


@pytest.mark.parametrize(
    ("name", "text", "old", "lines"),
    [
        ("a.py", "class B:\n    def m(self): ...\nclass A(B):\n    def n(self):\n        self.m()\nA().m()\nB().m()\nA().n()\n", "(B)", [5, 6]),
        ("a.py", "from lib import B\nclass A(B):\n    def n(self): ...\nA().m()\nA().n()\nB().m()\n", "(B)", [4]),
        ("a.ts", "class B { m() {} }\nclass A extends B {}\nnew A().m()\nnew B().m()\n", " extends B", [3]),
        ("A.java", "class B { void m() {} }\nclass A extends B {\n void n() { m(); }\n}\n", " extends B", [3]),
        ("a.go", "package p\ntype B struct{ X int }\ntype A struct{ B }\nvar _ = A{}.X\n", " B }", [4]),
    ],
)  # fmt: skip
def test_a_dropped_base_breaks_the_uses_of_what_it_gave(bench, name, text, old, lines):
    answer = bench.write({name: text}).data(target=name, old=old, new="}" * old.endswith("}"))
    assert sorted(broken(answer)) == lines
    assert any("is no longer a B" in r for e in answer["effects"] for r in e.get("remarks", ()))


def test_a_call_whose_constructor_went_with_the_base_is_not_taken_for_sound(bench):
    text = "class B:\n    def __init__(self, x): ...\nclass A(B): ...\nA(1)\n"
    assert "1 possible use of A" in bench.write({"a.py": text}).edit(target="A", old="(B)", new="")


def test_a_base_that_is_still_above_the_class_is_not_dropped(bench):
    text = "class B:\n    def m(self): ...\nclass C(B): ...\nclass A(B): ...\nA().m()\n"
    assert "effects" not in bench.write({"a.py": text}).data(target="A", old="(B)", new="(C)")


def test_new_code_s_undefined_names_come_with_their_imports(bench):
    bench.write({"a.py": "import os\nimport re\n\n\ndef when():\n    return os.sep\n\n\nold\n"})
    body = "def when() -> date | None:\n    return date.today() or nothing"
    assert bench.edit(target="when", body=body).split("\n")[-5:] == [
        "2 names undefined:",
        " a.py:5 date; `imports` can add: from datetime import date",
        " a.py:6 nothing",
        "1 import now unused:",
        " a.py:1 os",
    ]


def test_one_item_can_bring_code_and_its_imports(bench):
    bench.write({"a.py": "def when(): ...\n"})
    imports = ["from datetime import date"]
    answer = bench.edit(
        {"target": "when", "body": "def when():\n    return date.today()", "imports": imports},
        {"target": "b.py", "place": "create", "body": "X = date.min\n", "imports": imports},
    )
    assert "undefined" not in answer
    assert "a.py:4-5 replaced when" in answer
    assert bench.text("b.py").startswith("from datetime import date\n")
