"""In a file with a syntax error, an edit is refused or warned of, and never does silent damage."""

import pytest

CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> b\n"
PY, JS = "def f():\n    return 3", "function f() {\n  return 3\n}"


@pytest.mark.parametrize(
    ("name", "text", "body", "said"),
    [
        ("a.py", "def f():\n" + CONFLICT.format("    return 1", "    return 2"), PY, "merge conflict at line 2"),
        ("a.py", "def f():\n    x = 1\n" + CONFLICT.format("    return 1", ""), PY, "merge conflict at line 3"),
        ("a.md", "# f\n\n" + CONFLICT.format("ours", "theirs"), "# f\n\nboth", "merge conflict at line 3"),
        ("a.py", "def f():\n    x = 1\noops\n    return x\n", PY, "seems to go on after line 3"),
        ("a.md", "# f\n\n```\ncode\n\n# Keep\n\ntext\n", "# f\n\nnew", "fence at line 3 is not closed, and hides line 6"),
        ("a.md", "# f\n\n```sh\na\n\n# Keep\n\n```sh\nb\n```\n", "# f\n\nnew", "hides line 6"),
    ],
    ids=range(6),
)  # fmt: skip
@pytest.mark.parametrize("place", ["replace", "delete", "after"])
def test_an_extent_that_cannot_be_trusted_is_refused(bench, name, text, body, said, place):
    edit = {"place": place} | ({} if place == "delete" else {"body": body})
    assert said in bench.write({name: text}).refusal(target="f", **edit)


def test_a_conflict_or_an_error_inside_a_symbol_can_be_mended(bench):
    for middle in CONFLICT.format("  a()", "  b()"), "  a(\n":
        bench.write({"a.js": f"function f() {{\n{middle}  c()\n}}\n\nfunction keep() {{}}\n"})
        assert "of a file that does not parse" in bench.edit(target="f", body=JS)
        assert bench.text("a.js") == f"{JS}\n\nfunction keep() {{}}\n"


@pytest.mark.parametrize(
    ("name", "broken", "rest", "body"),
    [
        ("a.js", "function f() {\n  return `a\n}", "\n\nfunction keep() {\n  return `b`\n}\n", JS),
        ("a.py", 'def f():\n    x = """a', '\n\ndef keep():\n    """Doc."""\n', PY),
        ("a.py", "def f():\n    return g(x, 2", "\n\ndef keep():\n    return 1\n", PY),
        ("a.rs", "fn f() {\n    a();", "\n\nfn keep() {\n}\n", "fn f() {}"),
    ],
)
def test_a_function_that_leaves_something_open_is_replaced_alone(bench, name, broken, rest, body):
    said = bench.write({name: broken + rest}).edit(target="f", body=body)
    assert "of a file that does not parse" in said
    assert bench.text(name) == body + rest


def test_an_edit_on_one_side_of_a_conflict_says_so(bench):
    bench.write({"a.py": CONFLICT.format("def f():\n    return 1\n", "def g():\n    return 2\n")})
    assert "on one side of the merge conflict at line 1" in bench.edit(target="f", body=PY)


def test_a_neighbour_that_an_open_comment_hides_is_named(bench):
    text = "int f() {\n  /* a\n}\n\nint keep() {\n  /* b */\n}\n"
    assert "held keep at line 5" in bench.write({"a.c": text}).edit(target="f", body="int f() {}")


def test_markers_and_code_in_a_sound_files_strings_are_only_text(bench):
    inner = CONFLICT.format("def a(): ...", "def b(): ...")
    bench.write({"a.py": f'def f():\n    return """\n{inner}"""\n'})
    assert bench.edit(target="f", body=PY).endswith("replaced f")


@pytest.mark.parametrize(
    ("name", "text", "body"),
    [
        ("a.ts", "export const LIMITS = { a: 1 };\n", "LIMITS = { a: 2 };"),
        ("a.ts", "export const LIMITS = { a: 1 };\n", "LIMITS = { get() { return 1 } };"),
        ("a.ts", "export const LIMITS = { a: 1 };\n", "LIMITS = { f: () => 1 };"),
        ("a.ts", "export const LIMITS = { a: 1 };\n", "({ a() {} });"),
        ("a.js", "let LIMITS = [1];\n", "[1, 2];"),
        ("a.py", "LIMITS = {'a': 1}\n", "{'a': 2}"),
        ("a.py", "class A:\n    LIMITS = 1\n", "LIMITS.value = 2"),
        ("a.kt", "val LIMITS = 1\n", "LIMITS = 2"),
    ],
)
def test_a_body_that_only_assigns_or_is_only_a_value_declares_nothing(bench, name, text, body):
    assert "declares no" in bench.write({name: text}).refusal(target="LIMITS", body=body)


@pytest.mark.parametrize(
    ("name", "text", "body"),
    [
        ("a.js", "const A = 1;\n", 'const A = require("./b");'),
        ("a.js", "const A = 1;\n", 'const { A } = require("./b");'),
        ("a.js", "const A = 1;\n", 'var A = require("./b").limit;'),
        ("a.mjs", "const A = 1;\n", 'const A = await import("./b");'),
        ("a.js", "const A = 1;\n", "const { B, C } = settings();"),
        ("a.ts", "export const A = 1;\n", "export function b() {}"),
        ("a.py", "A = 1\n", "try:\n    from b import A\nexcept ImportError:\n    pass"),
    ],
)
def test_any_way_of_binding_a_name_declares_it(bench, name, text, body):
    bench.write({name: text}).edit(target="A", body=body)
    assert bench.text(name) == f"{body}\n"


def test_a_comment_in_a_closed_fence_is_no_heading(bench):
    text = "# f\n\n````md\n```sh\n# comment\n```\n````\n\n```sh\n# comment\n```\n\n# Keep\n"
    bench.write({"a.md": text}).edit(target="f", body="# f\n\nnew")
    assert bench.text("a.md") == "# f\n\nnew\n\n# Keep\n"
