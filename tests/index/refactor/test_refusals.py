"""What is refused before any write. `Bench.refusal` checks that no file changes."""

import pytest

FILES = {
    "a.py": """\
        class A:
            def run(self):
                return 1


        class B:
            def run(self):
                return 2


        x, y = 1, 2
        p = 1; q = 2
        """,
    "b.py": "def ok(): ...\n",
}
FINE = {"target": "ok", "body": "def ok(): return 1"}


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"target": "runn", "body": "x"}, "did you mean run"),
        ({"target": "run", "body": "x"}, "a.py:2 A.run: def run(self)\na.py:7 B.run"),
        ({"target": "run", "rename": "go"}, "2 candidates"),
        ({"target": "a.py:3", "body": "x"}, "no symbol is declared on 'a.py:3'; a.py#A.run"),
        ({"target": "a.py:3", "rename": "go"}, "no symbol is declared on"),
        ({"target": "a.py:3:9", "place": "delete"}, "no symbol is declared at"),
        ({"target": "a.py:2-7", "body": "x"}, "no symbol spans exactly"),
        ({"target": "a.py:12", "body": "p = 3"}, "a.py:12:8 q"),
        ({"target": "a.py", "body": "x"}, "is a file"),
        ({"target": "../out.py#f", "body": "x"}, "not a path inside the root"),
        ({"target": "A.run"}, "has no `body`"),
        ({"target": "A.run", "body": " \n"}, "has no `body`"),
        ({"target": "A.run", "body": "x\0"}, "NUL"),
        ({"target": "A.run", "body": "x", "place": "delete"}, "takes no `body`"),
        ({"target": "A.run", "body": "x", "rename": "y"}, "send them in turn"),
        ({"target": "A.run", "place": "inside", "body": "x"}, "choose from"),
        ({"target": "A.run", "body": "def run(self:\n  pass"}, "syntax error"),
        ({"target": "A.run", "body": "def run(self):\n    a\n  b"}, "unindent"),
        ({"target": "A.run", "body": "def run(a=1, b): ..."}, "line 2 of the new a.py"),
        ({"target": "A.run", "body": "def run(self):\n    print 'a'"}, "syntax error"),
        ({"target": "A.run", "place": "delete"}, "expected an indented block"),
        ({"target": "x", "place": "delete"}, "declared together with y"),
        ({"target": "p", "place": "after", "body": "r = 1"}, "shares its line"),
        ({"target": "p", "body": "p = 1; q = 3"}, "repeats q"),
        ({"target": "a.py:1", "body": "class B: ..."}, "declares B, which line 6 has already"),
        ({"target": "A.run", "body": "x = 1\nprint(x)"}, "declares no method"),
        ({"target": "A.run", "body": "```python\ndef run(self): ...\n```"}, "code fence"),
        ({"target": "A", "body": "class A:\n  x = 1\n  # ... rest unchanged"}, "leaves code out"),
    ],
)
def test_one_bad_edit_refuses_them_all(bench, edit, said):
    assert said in bench.write(FILES).refusal(FINE, edit)


@pytest.mark.parametrize(
    "other",
    [
        {"target": "A", "place": "delete"},
        {"target": "A.run", "body": "def run(self): ..."},
        {"target": "A.run", "place": "after", "body": "def more(self): ..."},
        {"target": "A.run", "rename": "go"},
    ],
)
def test_overlapping_edits(bench, other):
    assert "overlap" in bench.write(FILES).refusal({"target": "A", "body": "class A: ..."}, other)


@pytest.mark.parametrize(
    ("name", "text", "body", "said"),
    [
        ("a.py", "class A:\n  def f(s): ...\n  def g(s): ...\n", "  def f(s): ...\ndef h():\n  pass", "encloses A.g"),
        ("A.java", "class A {\nint f;\nint g;\n}\n", "int f;\n}\nclass B {", "encloses A.g at A.java:3"),
        ("a.c", "#define f 1\nint g;\n", "#define f 2 \\", "swallow g"),
        ("a.md", "# f\n\n# g\n", "# f\n\n```\nx", "swallow g"),
        ("a.js", "function f() {}\n", "return 2;", "declares no function"),
        ("a.go", "package a\nfunc f() {}\n", "func f()\n{\n}", "outside any function"),
    ],
)  # fmt: skip
def test_a_body_that_parses_but_does_not_fit(bench, name, text, body, said):
    assert said in bench.write({name: text}).refusal(target=f"{name}#f", body=body)


def test_a_name_that_only_stands_for_another(bench):
    bench.write(
        {
            "a.py": "class A:\n  def f(s): ...\nclass B(A): ...\n",
            "b.py": "from a import A as C, B\n",
        }
    )
    assert "stands for a.py#A.f" in bench.refusal(target="B.f", body="def f(s): 1")
    assert "stands for a.py#A;" in bench.refusal(target="b.py#C", rename="D")
    bench.edit(target="b.B", place="delete")


def test_no_edits(bench):
    assert "from 1 to" in bench.project.refusal("edit", edits=[])


def test_every_place_that_answers_print_is_a_target(bench):
    for target in "a.py:1", "a.py:2", "a.py:1-3", "a.py:2-3", "a.py:2:5", f"{bench.root}/a.py#f":
        bench.write({"a.py": "@d\ndef f():\n    pass\n"}).edit(target=target, body="def f(): ...")
        assert bench.text("a.py") == "@d\ndef f(): ...\n"


@pytest.mark.parametrize(
    ("name", "text", "good", "bad"),
    [
        ("a.py", "def f(): ...\n\ndef g(:\n", "def f(a): ...", "def f(a) ..."),
        ("a.py", "print 'old'\n\ndef f(): ...\n", "def f(a): ...", "def f(a: ..."),
        ("a.py", "def f():\n  1 +\n\ndef g():\n  2 +\n", "def f(): ...", "def f():\n  3 +"),
        ("a.ts", "let a = = 1;\n\nfunction f() {}\n", "function f(a) {}", "function f() { b = = 2; }"),
        ("a.go", "package a\n\nfunc f() {}\n\nfunc g() { x := }\n", "func f(a int) {}", "func f() {"),
    ],
)  # fmt: skip
def test_an_old_syntax_error_forbids_only_new_ones(bench, name, text, good, bad):
    assert "syntax error" in bench.write({name: text}).refusal(target="f", body=bad)
    bench.edit(target="f", body=good)
    assert good in bench.text(name)


def test_python_newer_than_ours_is_no_syntax_error(bench):
    bench.write({"a.py": "def f(): ...\n"}).edit(target="f", body="def f[T](a: T): ...")
    assert bench.text("a.py") == "def f[T](a: T): ...\n"
    assert "indent" in bench.refusal(target="f", body="def f[T](a: T):\n    a\n      b")


def test_a_file_that_is_not_writable(bench):
    bench.write(FILES)
    (bench.root / "a.py").chmod(0o444)
    assert "'a.py' is not writable" in bench.refusal(FINE, {"target": "A", "rename": "C"})


def test_a_link_out_of_the_root(bench, tmp_path):
    (outside := tmp_path / "out.py").write_text("def f(): ...\n")
    (bench.root / "link.py").symlink_to(outside)
    for target in "link.py#f", f"{outside}#f", "f":
        bench.refusal(target=target, place="delete")


# What the connection has read

LONG = (
    "class C:\n    def f(self):\n"
    + "        a()\n" * 300
    + "\n    def g(self):\n        bounce()\n"
)
NEW_F, NEW_G = ({"target": f"C.{n}", "body": f"def {n}(self): return 0"} for n in "fg")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read", {"targets": ["C.g"]}),
        ("read", {"targets": ["c.py"], "max_chars": 9999}),
        ("read", {"targets": ["c.py:305-305"]}),
        ("context", {"query": "what does bounce do"}),
        ("batch", {"calls": [{"tool": "read", "targets": ["C.g"]}]}),
    ],
)
def test_a_symbol_that_changed_since_it_was_read(bench, tool, arguments):
    bench.write({"c.py": LONG}).project.ask(tool, **arguments)
    bench.write({"c.py": LONG.replace("bounce()", "theirs()")})
    for edit in (
        NEW_G,
        {"target": "C.g", "place": "delete"},
        {"target": "C", "body": "class C: ..."},
    ):
        assert "changed since you read it" in bench.refusal(edit)
    bench.project.ask("read", targets=["c.py:304-305"])
    bench.edit(NEW_G)


def test_changes_elsewhere_and_ones_own_are_no_conflict(bench):
    bench.write({"c.py": LONG}).project.ask("read", targets=["C"], max_chars=9999)
    bench.write({"c.py": f"import os\n\n{LONG}"})
    bench.edit(NEW_G)
    bench.edit(target="C.g", body="def g(self): return self.f()")
    bench.edit(target="C.f", rename="h")
    bench.edit(NEW_G)
    bench.project.ask("maintain", action="undo")
    bench.edit(target="C", body="class C: ...")
    assert bench.text("c.py") == "import os\n\nclass C: ...\n"


def test_reading_one_method_again_does_not_vouch_for_its_class(bench):
    bench.write({"c.py": LONG}).project.ask("read", targets=["C"], max_chars=9999)
    bench.write({"c.py": LONG.replace("\n    def g", "\n    added = 1\n    def g")})
    bench.project.ask("read", targets=["C.g"])
    bench.edit(NEW_G)
    assert "C changed since" in bench.refusal(target="C", body="class C: ...")


def test_a_symbol_that_was_read_cut_short(bench):
    answer = bench.write({"c.py": LONG}).project.ask("read", targets=["C.f"])
    assert "last read C.f cut short" in bench.refusal(NEW_F)
    bench.edit(NEW_G)
    bench.project.ask("read", targets=[answer.rpartition(" ")[2]])
    bench.edit(NEW_F)


def test_a_signature_alone_is_no_reading(bench):
    bench.write({"c.py": LONG}).project.ask("read", targets=["C.f"])
    bench.project.ask("read", targets=["C.f"], include=["signature"])
    assert "cut short" in bench.refusal(NEW_F)
