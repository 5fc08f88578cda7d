"""Where a body goes, and how it is laid out."""

import pytest

CART = """\
import os


class Cart:
    LIMIT = 3  # items

    # Cached, as it is slow.
    @cache
    @traced("a)")
    def total(self):
        return 1  # one

    def clear(self):
        pass
        # nothing yet


def main():
    pass
"""


def changed(bench, name, text, *edits, **edit):
    bench.write({name: text.encode()}).edit(*edits, **edit)
    return bench.text(name)


def test_the_answer_gives_the_full_path_and_the_new_span(bench):
    answer = bench.write({"a.py": CART}).edit(target="main", body="def main():\n    ...\n    ...")
    head, line = answer.split("\n")
    assert head.startswith(f"wrote {bench.root}/a.py (snapshot ")
    assert line == "a.py:18-20 replaced main"


@pytest.mark.parametrize(
    "body",
    [
        "def clear(self):\n    if x:\n        y()\n",
        "    def clear(self):\n        if x:\n            y()",
        "\n\n        def clear(self):\r\n            if x:\r\n                y()\r\n\r\n",
        "def clear(self):\n        if x:\n            y()",
        "def clear(self):\n\tif x:\n\t\ty()",
    ],
    ids=["flush", "fitting", "deep", "trimmed", "tabs"],
)
def test_a_body_is_indented_to_fit(bench, body):
    expected = CART.replace("        pass\n        #", "        if x:\n            y()\n        #")
    assert changed(bench, "a.py", CART, target="clear", body=body) == expected


@pytest.mark.parametrize(
    ("name", "text", "body", "expected"),
    [
        (
            "a.py",
            "class A:\n    def f(self): ...\n",
            'def f(self):\n    """Doc.\n\n    More.\n    """\n    return """a\n  b\nc"""',
            'class A:\n    def f(self):\n        """Doc.\n\n        More.\n        """\n        return """a\n  b\nc"""\n',
        ),
        (
            "a.py",
            "class A:\n    def f(self): ...\n",
            'def f(self):\n    """Doc\nflush"""\n    x = f"""\n    {y}\n    """',
            'class A:\n    def f(self):\n        """Doc\nflush"""\n        x = f"""\n    {y}\n    """\n',
        ),
        (
            "a.py",
            "class A:\n\tdef f(self):\n\t\tpass\n",
            "def f(self):\n    if x:\n        return '''\n    a'''",
            "class A:\n\tdef f(self):\n\t\tif x:\n\t\t\treturn '''\n    a'''\n",
        ),
        (
            "a.ts",
            "class A {\n  f() {}\n}\n",
            "f() {\n  /*\n   * c\n   */\n  return `a\n  ${b}\nc`;\n}",
            "class A {\n  f() {\n    /*\n     * c\n     */\n    return `a\n  ${b}\nc`;\n  }\n}\n",
        ),
        (
            "a.go",
            "package a\n\nfunc f() {\n\tg()\n}\n",
            "func f() {\n    if x {\n        g(`a\n    b`)\n    }\n}",
            "package a\n\nfunc f() {\n\tif x {\n\t\tg(`a\n    b`)\n\t}\n}\n",
        ),
        (
            "a.rb",
            "class A\n  def f\n  end\nend\n",
            "def f\n  <<TEXT\n a\nTEXT\nend",
            "class A\n  def f\n    <<TEXT\n a\nTEXT\n  end\nend\n",
        ),
        (
            "a.php",
            "<?php\nclass A {\n  function f() {}\n}\n",
            "function f() {\n  return <<<T\n a\nT;\n}",
            "<?php\nclass A {\n  function f() {\n    return <<<T\n a\nT;\n  }\n}\n",
        ),
        (
            "a.sh",
            "if x; then\n  f() { :; }\nfi\n",
            "f() {\n  cat <<T\n a\nT\n}",
            "if x; then\n  f() {\n    cat <<T\n a\nT\n  }\nfi\n",
        ),
        (
            "A.java",
            "class A {\n  void f() {}\n}\n",
            'void f() {\n  g("""\n    a\n    """);\n}',
            'class A {\n  void f() {\n    g("""\n    a\n    """);\n  }\n}\n',
        ),
        (
            "a.rs",
            "impl A {\n    fn f() {}\n}\n",
            'fn f() {\n    g("a\nb", r#"\n c"#);\n}',
            'impl A {\n    fn f() {\n        g("a\nb", r#"\n c"#);\n    }\n}\n',
        ),
    ],
)
def test_indenting_spares_strings(bench, name, text, body, expected):
    assert changed(bench, name, text, target="f", body=body) == expected


LANGUAGES = {
    "a.py": ("class A:\n    def f(self):\n        return 1\n", "def f(self):\n    return 1"),
    "a.ts": ("class A {\n  f() {\n    return 1;\n  }\n}\n", "f() {\n  return 1;\n}"),
    "a.js": ("function f() {\n  return 1;\n}\n", "function f() {\n  return 1;\n}"),
    "a.vue": ("<script>\nfunction f() {\n  return 1;\n}\n</script>\n", "function f() {\n  return 1;\n}"),
    "a.go": ("package a\n\nfunc f() int {\n\treturn 1\n}\n", "func f() int {\n\treturn 1\n}"),
    "a.rs": ("mod a {\n    fn f() -> u8 {\n        1\n    }\n}\n", "fn f() -> u8 {\n    1\n}"),
    "A.java": ("class A {\n  int f() {\n    return 1;\n  }\n}\n", "int f() {\n  return 1;\n}"),
    "A.cls": ("public class A {\n  Integer f() {\n    return 1;\n  }\n}\n", "Integer f() {\n  return 1;\n}"),
    "a.cs": ("class A\n{\n  int f()\n  {\n    return 1;\n  }\n}\n", "int f()\n{\n  return 1;\n}"),
    "a.c": ("int f(void) {\n  return 1;\n}\n", "int f(void) {\n  return 1;\n}"),
    "a.cpp": ("struct A {\n  int f() {\n    return 1;\n  }\n};\n", "int f() {\n  return 1;\n}"),
    "a.m": ("@implementation A\n- (int)f {\n  return 1;\n}\n@end\n", "- (int)f {\n  return 1;\n}"),
    "a.kt": ("class A {\n  fun f(): Int {\n    return 1\n  }\n}\n", "fun f(): Int {\n  return 1\n}"),
    "a.swift": ("class A {\n  func f() -> Int {\n    return 1\n  }\n}\n", "func f() -> Int {\n  return 1\n}"),
    "a.scala": ("class A {\n  def f(): Int = {\n    1\n  }\n}\n", "def f(): Int = {\n  1\n}"),
    "a.php": ("<?php\nclass A {\n  function f() {\n    return 1;\n  }\n}\n", "function f() {\n  return 1;\n}"),
    "a.rb": ("class A\n  def f\n    1\n  end\nend\n", "def f\n  1\nend"),
    "a.lua": ("local function f()\n  return 1\nend\n", "local function f()\n  return 1\nend"),
    "a.sh": ("f() {\n  echo 1\n}\n", "f() {\n  echo 1\n}"),
    "a.css": ("f {\n  order: 1;\n}\n", "f {\n  order: 1;\n}"),
    "a.md": ("# A\n\n## f\n\nOnly 1.\n", "## f\n\nOnly 1."),
}  # fmt: skip


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_place_in_each_language(bench, name):
    text, body = LANGUAGES[name]
    bench.write({name: text})
    (read,) = bench.project.answer("read", targets=[f"{name}#f"]).passages
    assert bench.edit(target=f"{name}#f", body=read.text).startswith("nothing changed")
    bench.edit(target=f"{name}#f", body=body.replace("1", "2"))
    text = text.replace("1", "2")
    assert bench.text(name) == text
    other = body.replace("f(", "g(").replace("f ", "g ").replace("f\n", "g\n").replace("deg", "def")
    for place in "before", "after":
        (outcome,) = bench.data(target=f"{name}#f", place=place, body=other)["edits"]
        (new,) = bench.project.answer("read", targets=[f"{name}#g"]).passages
        (old,) = bench.project.answer("read", targets=[f"{name}#f"]).passages
        assert (outcome["line"], outcome["end_line"]) == (new.line, new.end_line)
        gap = old.line - new.end_line if place == "before" else new.line - old.end_line
        assert gap == 2
        bench.edit(target=f"{name}#g", place="delete")
        assert bench.text(name) == text
    if name != "a.md":
        unclosed = body.replace("1", "(1") if name != "a.css" else body[:-1]
        assert "syntax error" in bench.refusal(target=f"{name}#f", body=unclosed)


@pytest.mark.parametrize(
    ("name", "text", "target", "body", "expected"),
    [
        ("a.ts", "export const n = 1;\n", "n", "export const n = 2;", "export const n = 2;\n"),
        ("a.go", "package a\ntype T int\n", "T", "type T uint", "package a\ntype T uint\n"),
        ("a.py", "x = 1  # c\n", "x", "x = 2", "x = 2  # c\n"),
        ("a.py", "x = 1  # c\n", "x", "x = 2  # c", "x = 2  # c\n"),
        ("a.py", "x = 1  # c\n", "x", "x = '#'  # d", "x = '#'  # d\n"),
        ("a.py", "x = 1; y = 2\n", "y", "x = 1; y = 3", "x = 1; y = 3\n"),
        ("a.py", "x = 1; y = 2\n", "x", "x = 3", "x = 3; y = 2\n"),
        ("a.py", "x = 1; y = 2\n", "x", "x = 3  # c", "x = 3; y = 2  # c\n"),
        ("a.py", "def f():\n  a()  # c\n", "f", "def f():\n  b()", "def f():\n  b()\n"),
        ("a.ts", "class A {\n  x = 1; // c\n}\n", "x", "x = 2;", "class A {\n  x = 2; // c\n}\n"),
        ("a.ts", "class A {\n  x = 1;\n}\n", "x", "x = 2 // c", "class A {\n  x = 2; // c\n}\n"),
        ("a.ts", "class A { m() { a } }\n", "m", "m() { b }", "class A { m() { b } }\n"),
        ("a.ts", "class A { m() { a } }\n", "m", "class A { m() { b } }", "class A { m() { b } }\n"),
        ("a.ts", "enum E { X, Y }\n", "X", "X = 1", "enum E { X = 1, Y }\n"),
        ("a.rs", "struct S {\n    a: u8,\n}\n", "a", "a: u16,", "struct S {\n    a: u16,\n}\n"),
        ("a.cpp", "struct S {\n};\n", "S", "struct S {\n  int a;\n};", "struct S {\n  int a;\n};\n"),
        ("a.rb", "X = <<T\na\nT\nY = 1\n", "X", "X = <<T\nb\nT", "X = <<T\nb\nT\nY = 1\n"),
        ("a.ts", "/** Old. */\nfunction f() {}\n", "f", "/** New. */\nfunction f() {}", "/** New. */\nfunction f() {}\n"),
        ("a.ts", "/** Old. */\nfunction f() {}\n", "f", "function f(a) {}", "/** Old. */\nfunction f(a) {}\n"),
        ("a.go", "package a\n\n// F is.\nfunc F() {}\n", "F", "// F was.\nfunc F() {}", "package a\n\n// F was.\nfunc F() {}\n"),
        ("a.js", "// Licence.\nfunction f() {}\n", "f", "// New.\nfunction f() {}", "// Licence.\n// New.\nfunction f() {}\n"),
    ],
)  # fmt: skip
def test_what_shares_its_lines_is_neither_lost_nor_doubled(
    bench, name, text, target, body, expected
):
    bench.write({name: text})
    (read,) = bench.project.answer("read", targets=[f"{name}#{target}"]).passages
    assert "unchanged" in bench.edit(target=f"{name}#{target}", body=read.text)
    assert changed(bench, name, text, target=f"{name}#{target}", body=body) == expected


DECORATED = [
    ("a.py", "@a\n@b(1,\n   2)\ndef f(): ...\n", "@a\n@b(1,\n   2)\n", "@c\n", "def f(x): ..."),
    ("a.ts", "class A {\n@a()\n// c\nf() {}\n}\n", "@a()\n// c\n", "@c\n", "f(x) {}"),
    ("A.java", "class A {\n@A void f() {}\n}\n", "@A ", "@C(1)\n", "void f(int x) {}"),
    ("A.java", "class A {\n@A (1)\nvoid f() {}\n}\n", "@A (1)\n", "@C\n", "void f(int x) {}"),
    ("a.rs", "#[a]\n#[b(c)]\nfn f() {}\n", "#[a]\n#[b(c)]\n", "#[c]\n", "fn f(x: u8) {}"),
    ("a.cs", "class A {\n[A]\nvoid f() {}\n}\n", "[A]\n", "[C] ", "void f(int x) {}"),
    ("a.php", "<?php\n#[A]\nfunction f() {}\n", "#[A]\n", "#[C]\n", "function f($x) {}"),
    ("a.kt", "@A\nfun f() {}\n", "@A\n", "@C\n", "fun f(x: Int) {}"),
    ("a.swift", "@a\nfunc f() {}\n", "@a\n", "@c\n", "func f(x: Int) {}"),
    ("a.cpp", "[[a]]\nvoid f() {}\n", "[[a]]\n", "[[c]]\n", "void f(int x) {}"),
    ("a.c", "__attribute__((a))\nvoid f() {}\n", "__attribute__((a))\n", "__attribute__((c))\n", "void f(int x) {}"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "text", "old", "new", "body"), DECORATED)
def test_decorators_are_kept_replaced_or_dropped(bench, name, text, old, new, body):
    head, _, rest = text.partition(old)
    tail = rest[rest.index("\n") :]
    for edit, decorators, said in [
        ({"body": body}, old, "kept"),
        ({"body": old + body}, old, "replaced"),
        ({"body": new + body}, new, "dropped"),
        ({"body": body, "drop_decorators": True}, "", "dropped"),
    ]:
        assert said in bench.write({name: text}).edit(target="f", **edit)
        assert bench.text(name) == head + decorators + body + tail
    assert changed(bench, name, text, target="f", drop_decorators=True) == head + rest


def test_kept_decorators_go_to_the_symbol_and_not_to_a_helper_before_it(bench):
    body = "def helper(self): ...\n\n# New.\ndef total(self):\n    return 2"
    answer = bench.write({"a.py": CART}).edit(target="total", body=body)
    assert (
        '    def helper(self): ...\n\n    # New.\n    @cache\n    @traced("a)")\n    def total(self):\n'
        in bench.text("a.py")
    )
    assert "Cart.helper 8, Cart.total 11-14; kept @cache, @traced" in answer


def test_insertions_keep_clear_of_comments_and_follow_the_spacing(bench):
    text = changed(
        bench,
        "a.py",
        CART,
        {"target": "Cart", "place": "after", "body": "def one(): ..."},
        {"target": "Cart", "place": "after", "body": "def two(): ..."},
        {"target": "clear", "place": "after", "body": "def last(self): ..."},
        {"target": "total", "place": "before", "body": "def first(self): ..."},
        {"target": "LIMIT", "place": "after", "body": "SIZE = 1"},
    )
    assert text == CART.replace("# items\n", "# items\n    SIZE = 1\n").replace(
        "    # Cached", "    def first(self): ...\n\n    # Cached"
    ).replace("yet\n", "yet\n\n    def last(self): ...\n\n\ndef one(): ...\n\n\ndef two(): ...\n")


@pytest.mark.parametrize(
    ("name", "text", "targets", "expected"),
    [
        ("a.py", CART, "clear", CART.replace("\n    def clear(self):\n        pass\n        # nothing yet\n", "")),
        ("a.py", CART, "LIMIT", CART.replace("    LIMIT = 3  # items\n\n", "")),
        ("a.py", "a = 1\nb = 2\n\n\ndef f(): ...\n", "b", "a = 1\n\n\ndef f(): ...\n"),
        ("a.py", "a = 1\n\nb = 2\n\nc = 3", "b c", "a = 1"),
        ("a.py", "a = 1\n\nb = 2\n\nc = 3\n", "a b", "c = 3\n"),
        ("a.py", "a = 1\n", "a", ""),
        ("a.ts", "enum E { X, Y, Z }\n", "X Z", "enum E { Y }\n"),
        ("a.ts", "const x = 1, y = 2;\n", "y", "const x = 1;\n"),
        ("a.ts", "let x;\n\n/** Doc. */\nfunction f() {}\n", "f", "let x;\n"),
        ("a.rb", "X = <<T\na\nT\nY = 1\n", "X", "Y = 1\n"),
    ],
)  # fmt: skip
def test_deleting_leaves_no_hole(bench, name, text, targets, expected):
    edits = [{"target": f"{name}#{target}", "place": "delete"} for target in targets.split()]
    assert changed(bench, name, text, *edits) == expected


ACCESSORS = (
    "class A:\n    @property\n    def x(self): return 1\n\n    @x.setter\n    def x(self, v): ...\n"
)


def test_accessors_are_edited_as_read_gives_them_or_one_by_one(bench):
    (read,) = bench.write({"a.py": ACCESSORS}).project.answer("read", targets=["A.x"]).passages
    assert "unchanged" in bench.edit(target=f"a.py:{read.line}-{read.end_line}", body=read.text)
    refusal = bench.refusal(target="A.x", body="def x(self): return 2")
    assert "a.py:3 " in refusal and "a.py:6 " in refusal
    bench.edit(target="A.x", body=read.text.replace("1", "2"))
    bench.edit(target="a.py#A.x@2", body="def x(self, w): ...")
    assert bench.text("a.py") == ACCESSORS.replace("1", "2").replace(" v)", " w)")


def test_a_preview_is_the_diff_of_the_edit_and_writes_nothing(bench):
    edits = [{"target": "a", "body": "a = 2"}, {"target": "b", "body": "b = 2"}]
    bench.write({"one.py": "a = 1\n", "two.py": "b = 1"})
    before = bench.bytes(), bench.project.ask("maintain", action="snapshots")
    assert bench.project.ask("edit", edits=edits, preview=True) == (
        f"preview of 2 files in {bench.root}; nothing is written\n"
        "one.py:1 replaced a\ntwo.py:1 replaced b\n"
        "--- a/one.py\n+++ b/one.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"
        "--- a/two.py\n+++ b/two.py\n@@ -1 +1 @@\n-b = 1\n\\ No newline at end of file\n"
        "+b = 2\n\\ No newline at end of file"
    )
    assert before == (bench.bytes(), bench.project.ask("maintain", action="snapshots"))


@pytest.mark.parametrize(
    ("name", "text", "edit", "expected"),
    [
        ("a.ts", "enum E {\n  X,\n  Y\n}\n", ("X", "after", "N"), "enum E {\n  X,\n  N,\n  Y\n}\n"),
        ("a.ts", "enum E {\n  X // x\n}\n", ("X", "after", "N"), "enum E {\n  X, // x\n  N\n}\n"),
        ("a.ts", "enum E {\n  X\n}\n", ("X", "before", "N // n"), "enum E {\n  N, // n\n  X\n}\n"),
        ("a.js", "export default {\n  f() {}\n}\n", ("f", "after", "g() {}"), "export default {\n  f() {},\n  g() {}\n}\n"),
        ("E.java", "enum E {\n  X;\n  int a;\n}\n", ("X", "after", "N"), "enum E {\n  X,\n  N;\n  int a;\n}\n"),
        ("E.java", "enum E {\n  X,\n  Y;\n  int a;\n}\n", ("Y", "delete", None), "enum E {\n  X;\n  int a;\n}\n"),
    ],
)  # fmt: skip
def test_a_list_keeps_its_separators(bench, name, text, edit, expected):
    target, place, body = edit
    assert changed(bench, name, text, target=target, place=place, body=body) == expected


@pytest.mark.parametrize(
    ("old", "edit", "new", "said"),
    [
        ("public @A int f() {}", {"body": "public int f(int a) {}"}, "public @A int f(int a) {}", "kept @A"),
        ("public @A int f() {}", {"body": "int f() {}"}, "@A int f() {}", "kept @A"),
        ("@A public int f() {}", {"body": "public @B int f() {}"}, "public @B int f() {}", "dropped @A"),
        ("@A public @B int f() {}", {"drop_decorators": True}, "public int f() {}", "dropped @A, @B"),
    ],
)  # fmt: skip
def test_decorators_among_modifiers(bench, old, edit, new, said):
    assert said in bench.write({"C.java": f"class C {{\n{old}\n}}\n"}).edit(target="f", **edit)
    assert bench.text("C.java") == f"class C {{\n{new}\n}}\n"


def test_the_answer_names_what_a_body_leaves_out(bench):
    answer = bench.write({"a.py": CART}).edit(target="Cart", body="class Cart:\n    LIMIT = 4")
    assert "replaced Cart; no longer declares total, clear" in answer


@pytest.mark.parametrize("body", ["from b import main", "main = run()", "# Moved.", "x = 1"])
def test_a_function_may_give_way_to_an_import_or_a_variable(bench, body):
    expected = CART.replace("def main():\n    pass", body)
    assert changed(bench, "a.py", CART, target="main", body=body) == expected
