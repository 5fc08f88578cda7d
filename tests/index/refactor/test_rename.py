"""In these cases `«old»` is renamed to `new`, and `«old|text»` becomes that text."""

import cProfile
import re
import textwrap

import pytest

from lodemap_server.handlers.edit import edit as edit_handler

MARK = re.compile(r"«(\w+)(?:\|([^»]*))?»")

CASES = {
    "imports, aliases and __all__": ("lib.py#old", {
        "lib.py": "__all__ = ['«old»']\ndef «old»(): ...  # old\n",
        "app.py": "import lib\nfrom lib import «old», «old» as kept\n«old»(kept, lib.«old»)\n",
        "other.py": "def old(): ...\nold()\n",
    }),
    "the family of overrides": ("Disk.old", {
        "a.py": """\
            class Store:
                def «old»(self): ...
            class Disk(Store):
                def «old»(self): super().«old»()
            class Cloud(Store):
                def «old»(self): ...
            class Other:
                def old(self): ...
            Cloud().«old»(), Other().old()
            """,
    }),
    "keyword arguments, through overrides": ("a.py:2:17", {
        "a.py": """\
            class A:
                def f(self, «old»): return «old»
            class B(A):
                def f(self, «old»=1): ...
            def g(old): A().f(«old»=old), B().f(«old»=2)
            """,
    }),
    "the fields of a dataclass": ("A.old", {
        "a.py": "@dataclass\nclass A:\n    «old»: int\nA(«old»=1).«old»\n",
    }),
    "a local": ("a.py:2:5", {"a.py": "def f():\n    «old» = 1\n    «old» += 1\nold = 2\n"}),
    "an alias, where it is the target": ("b.py:2:1", {
        "a.py": "def f(): ...\n",
        "b.py": "from a import f as «old»\n«old»()\n",
        "c.py": "from a import f as old\nold()\n",
    }),
    "a variable in shorthands": ("a.ts#old", {
        "a.ts": "export const «old» = 1;\nexport const o = { «old|old: new_» };\no.old;\n",
        "b.ts": "export { «old», «old» as kept } from './a';\n",
    }),
    "a function in a shorthand": ("a.ts:1", {
        "a.ts": "function «old»() {}\nexport const api = { «old|old: new_» };\napi.old();\n",
    }),
    "a key in shorthands": ("P.old", {
        "a.ts": """\
            interface P { «old»: number }
            function f({ «old|new_: old» = 1 }: P): P { return { «old|new_: old» }; }
            f({ «old»: 1 })["«old»"];
            """,
    }),
    "a destructured variable": ("a.ts:2:14", {
        "a.ts": "interface P { old: number }\nfunction f({ «old|old: new_» }: P) { return «old»; }\n",
    }),
    "CommonJS": ("a.js:1", {
        "a.js": "function «old»() {}\nmodule.exports = { «old» };\n",
        "b.js": "const { «old» } = require('./a');\n«old»();\n",
    }),
    "a parameter that is a property": ("A.old", {
        "a.ts": "class A { constructor(public «old»: number) { «old» + this.«old»; } }\n",
    }),
    "Go's implicit interfaces": ("A.old", {
        "a.go": """\
            package a
            type I interface { «old»() }
            type A struct{}
            type B struct{}
            type C struct{}
            func (A) «old»() {}
            func (B) «old»() {}
            func (C) old(int) {}
            func f(i I, b B) { i.«old»(); b.«old»() }
            """,
    }),
    "an embedded type": ("a.go:2", {
        "a.go": "package a\ntype «old» struct{}\ntype B struct{ «old» }\nvar b = B{«old»: «old»{}}.«old»\n",
    }),
    "Rust's shorthands": ("S.old", {
        "a.rs": "struct S { «old»: u8 }\nfn f(old: u8) { let S { «old|new_: old» } = S { «old|new_: old» }; }\n",
    }),
    "a format's named argument hides a constant": ("old", {
        "a.rs": 'const «old»: usize = 1;\nfn f() { print!("{:old$}", «old», old = 2); }\n',
    }),
    "constructors in Java": ("A.java#old", {
        "A.java": "class «old» { «old»() {} «old»(int a) { this(); } Object o = new «old»(1); }\n",
    }),
    "constructors in C++": ("a.cpp:1:8", {
        "a.cpp": "struct «old» { «old»(); ~«old»(); };\n«old»::«old»() {}\n«old»::~«old»() {}\n",
    }),
    "a type variable": ("old", {"a.py": "«old» = typing.TypeVar('«old»')\nx: «old» = 'old'\n"}),
    "a stub": ("a.py#A.old", {
        "a.py": "class A:\n    def «old»(self): ...\n",
        "a.pyi": "class A:\n    def «old»(self) -> None: ...\ndef old() -> None: ...\n",
    }),
    "a declaration file": ("a.js#old", {
        "a.js": "export function «old»() {}\n",
        "a.d.ts": "export function «old»(): void;\n",
        "b.ts": "import { «old» } from './a';\n",
    }),
    "a line that is broken already": ("old", {"a.py": "def «old»(): ...\n«old»(1 1)\n"}),
    "a prototype": ("a.c#old", {
        "a.h": "int «old»(void);\n",
        "a.c": '#include "a.h"\nint «old»(void) { return «old»(); }\n',
    }),
    "a PHP property": ("a.php:2", {
        "a.php": "<?php class A {\npublic $«old»;\nfunction f($old) { return $this->«old»; } }\n",
    }),
    "a Ruby accessor": ("A.old", {
        "a.rb": "class A\n  attr_accessor :«old»\nend\nA.new.«old» = A.new.«old»\n",
    }),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_what_changes(bench, case):
    target, files = CASES[case]
    bench.write({path: MARK.sub(r"\1", text) for path, text in files.items()})
    edits = [{"target": target, "rename": "new_"}]
    preview = bench.project.data("edit", edits=edits, preview=True)
    assert bench.data(*edits)["edits"] == preview["edits"]
    for path, text in files.items():
        assert bench.text(path) == MARK.sub(lambda m: m[2] or "new_", textwrap.dedent(text))


def test_possible_uses_are_listed_and_left_alone(bench):
    rest = "def f(x, y):\n    x.old()\n    getattr(x, 'old')\n    (A() if y else B()).old()\n"
    text = "class A:\n    def old(self): ...\nclass B:\n    def old(self): ...\n" + rest
    answer = bench.write({"a.py": text}).edit(target="A.old", rename="new")
    assert answer.split("\n")[1:] == [
        "a.py:2 renamed old to new: 1 place in 1 file",
        "3 possible uses, to check by hand:",
        " a.py:6 receiver unknown",
        " a.py:7 in a string",
        " a.py:8 may also mean another declaration",
    ]
    assert bench.text("a.py") == text.replace("old", "new", 1)


@pytest.mark.parametrize(
    ("name", "text", "target", "why"),
    [
        ("a.py", "def run(): ...\npatch('a.run')\n", "run", "in a string"),
        ("a.ts", "interface A { run: 1 }\nconst o = { run: 1 };\n", "A.run", "untyped literal"),
        ("a.ts", "interface A { run(): 1; b?: 1 }\nclass B { run() {} }\n", "A.run", "same shape"),
        ("a.ts", "type A = { run(): 1 }\nclass B { run() {} }\n", "a.ts:1:12", "same shape"),
        ("a.ts", "interface A { run: 1; b: 1 }\nclass B { run = 1 }\nclass C { run = 1; b = 1 }\n", "A.run", "same shape"),
        ("a.py", "from typing import Protocol\nclass A(Protocol):\n def run(s): ...\nclass B:\n def run(s): ...\n", "B.run", "same shape"),
        ("a.py", "def f(a): ...\nf(**{'a': 1})\n", "a.py:1:7", "keyword"),
    ],
)  # fmt: skip
def test_what_resolution_cannot_see(bench, name, text, target, why):
    (outcome,) = bench.write({name: text}).data(target=target, rename="Other")["edits"]
    (possible,) = outcome["possible"]
    assert why in possible["why"]


@pytest.mark.parametrize(
    ("files", "target", "name", "said"),
    [
        ({"a.py": "def f(): ...\ndef g(): ...\n"}, "f", "g", "already declared at a.py:2"),
        ({"a.py": "def f(): ...\n", "b.py": "from a import f\nimport g\n"}, "f", "g", "declared at b.py:2"),
        ({"a.py": "def f(): ...\ndef h(g): f()\n"}, "f", "g", "would mean what is at a.py:2"),
        ({"a.py": "def f(): ...\nlen([])\n"}, "f", "len", "would hide what that name means at a.py:2"),
        ({"a.py": "g = 1\ndef h(f): return g\n"}, "a.py:2:7", "g", "would hide"),
        ({"a.py": "class A:\n  def f(s): ...\nclass B(A):\n  def g(s): ...\n"}, "f", "g", "a.py:4"),
        ({"a.py": "class A:\n  def f(s): s.g = 1\n"}, "f", "g", "already declared"),
        ({"a.py": "def f(): ...\n", "b.py": "from a import *\nf()\n"}, "f", "_f", "not be found from b.py:2"),
        ({"a.go": "package a\nfunc f() {}\n", "b.go": "package a\nvar g int\n"}, "f", "g", "b.go:2"),
        ({"a.go": "package a\ntype T struct{ g int }\n", "b.go": "package a\nfunc (T) f() {}\n"}, "f", "g", "a.go:2"),
        ({"go.mod": "module m\n", "a/a.go": "package a\nfunc F() {}\n", "b.go": 'package b\nimport "m/a"\nvar _ = a.F\n'}, "F", "f", "not be exported"),
        ({"a.rs": "struct S;\nimpl Drop for S { fn drop(&mut self) {} }\n"}, "drop", "g", "keep its name"),
        ({"A.java": "class A extends B { @Override void f() {} }\n"}, "f", "g", "keep its name"),
        ({"a.py": "def f(): ...\n"}, "f", "f", "its name already"),
        ({"a.py": "def f(): ...\n"}, "f", "class", "reserved"),
        ({"a.py": "def f(): ...\n"}, "f", "a.b", "not a valid name"),
        ({"a.py": "import os\nos.getcwd()\n"}, "a.py:2:4", "g", "outside the workspace"),
        ({"a.py": "def f(x): x.y\n"}, "a.py:1:13", "g", "could not be resolved"),
        ({"a.py": "", "b.py": "import a\n"}, "b.py:1:8", "g", "is a file"),
        ({"a.py": "class A:\n  def __init__(s): ...\n"}, "__init__", "g", "named by the language"),
        ({"a.go": 'package a\nimport "sync"\ntype A struct{ *sync.Mutex }\n'}, "A.Mutex", "G", "a library's type"),
        ({"a.go": "package a\ntype A struct{ error }\nvar e = A{}.error\n"}, "a.go:3:13", "g", "a library's type"),
        ({"a.py": "def f(): ...\n", "b.py": b"# caf\xe9\nfrom a import f\n"}, "f", "ж", "cannot hold"),
    ],
)  # fmt: skip
def test_what_is_refused(bench, files, target, name, said):
    assert said in bench.write(files).refusal(target=target, rename=name)


def test_an_entry_point_is_a_possible_use(bench):
    bench.write({"cli.py": "def main(): ...\n", "pyproject.toml": "a = 'cli:main'\nb = 'x:main'\n"})
    answer = bench.edit(target="main", rename="run")
    assert answer.endswith("to check by hand:\n pyproject.toml:1 in a configuration file")


def test_a_body_sent_with_a_rename_is_not_renamed(bench):
    bench.write({"a.py": "def f(): ...\ndef h(): ...\n"})
    answer = bench.edit({"target": "f", "rename": "g"}, {"target": "h", "body": "def h(): f()"})
    assert "the body for 'h' still says f" in answer


def test_a_name_in_use_elsewhere_is_no_collision(bench):
    bench.write({"a.py": "def f(): ...\ndef h(g): return g\n", "b.py": "def g(): ...\n"})
    bench.edit(target="f", rename="g")
    assert bench.text("a.py").startswith("def g()")


def test_two_names_can_swap_but_not_meet(bench):
    bench.write({"a.py": "def f(): g()\ndef g(): f\n"})
    assert "already" in bench.refusal(
        {"target": "f", "rename": "h"}, {"target": "g", "rename": "h"}
    )
    bench.edit({"target": "f", "rename": "g"}, {"target": "g", "rename": "f"})
    assert bench.text("a.py") == "def g(): f()\ndef f(): g\n"


FAMILIES = {
    "a.py": ("class B:\n    def go(self): ...\n", "class C#(B):\n    def go(self): ...\nC#().go()\nclass D#:\n    def go(self): ...\n    def run(self): ...\nD#().go()\ndef f#(x): x.go()\n", "B.go"),
    "b.py": ("class B:\n    def m(self, go): ...\n", "class C#(B):\n    def m(self, go): ...\nC#().m(go=1)\n", "b.py:2:17"),
    "a.ts": ("interface B { go(): void }\n", "class C# implements B { go() {} }\nnew C#().go()\nclass D# { go() {} }\n", "B.go"),
    "A.java": ("interface B { void go(); }\n", "class C# implements B { public void go() { go(); } }\nclass D# { void go() {} void run() {} }\n", "B.go"),
    "a.rs": ("trait B { fn go(&self); }\n", "struct C#;\nimpl B for C# { fn go(&self) { self.go() } }\n", "B.go"),
}  # fmt: skip


@pytest.mark.parametrize("path", FAMILIES)
def test_the_work_of_a_rename_grows_with_its_overrides_and_no_faster(bench, monkeypatch, path):
    """Counted in calls, which a busy machine does not change."""
    base, override, target = FAMILIES[path]
    prepared, calls = edit_handler.prepared, []

    def counted(*arguments):
        with cProfile.Profile() as profile:
            answer = prepared(*arguments)
        calls.append(sum(entry.callcount for entry in profile.getstats()))
        return answer

    monkeypatch.setattr(edit_handler, "prepared", counted)
    for count in 1, 40, 160:
        bench.write({path: base + "".join(override.replace("#", str(n)) for n in range(count))})
        edit = {"target": target, "rename": "run"}
        assert (
            bench.project.answer("edit", edits=[edit], preview=True).edits[0].renamed
            == 2 * count + 1
        )
    assert calls[2] < 4.5 * calls[1]
