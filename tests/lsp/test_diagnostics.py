"""Syntax errors and undefined names, and navigation while a line is half typed."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_server.api.diagnostics import DIAGNOSTICS, DiagnosticsRequest
from tests.support.editor import edited, uri
from tests.support.half_typed import CONFIG, HALF_TYPED, LINE, typed
from tests.support.processes import wait_until


def shown(editor, file):
    return [
        (each.range.start.line, each.range.start.character, each.range.end.character, each.message)
        for each in editor.client.diagnostics.get(uri(file), ())
    ]


def expect(editor, file, *diagnostics):
    wait_until(lambda: shown(editor, file) == list(diagnostics))


def test_a_half_typed_line_leaves_its_class_whole(project, editor_on):
    file = project.write({"config.py": CONFIG}).root / "config.py"
    editor = editor_on(project.root)
    editor.open(file)
    for version, line in enumerate(HALF_TYPED, 2):
        editor.change(file, text := typed(line), version=version)
        (config,) = editor.outline(file)
        assert [each.name for each in config.children] == ["from_env", "from_file", "update"]
        at = file, text.split("\n").index("    def update(self, mapping):"), 9
        assert len(editor.references(*at)) == 2
        renamed = edited(editor.at("rename", *at, new_name="take"), project.root, {file.name: text})
        assert renamed == {file.name: text.replace("update", "take")}
    editor.change(file, typed("if silent"), version=20)
    expect(editor, file, (LINE - 1, 11, 17, "expected `:`"))
    editor.change(file, typed('log("a, self.update(1))'), version=21)
    with pytest.raises(JsonRpcException, match=f"a syntax error at config.py:{LINE} may hide"):
        editor.at("rename", *at, new_name="take")


def test_they_follow_the_buffers_and_the_disk(project, editor_on):
    project.write({"tax.py": "def taxed(): ...\n", "app.py": "from tax import taxed\n"})
    app, tax, editor = project.root / "app.py", project.root / "tax.py", editor_on(project.root)
    editor.open(app, "from tax import taxed\r\n'😀'; rate\r\n")
    expect(editor, app, (1, 6, 10, "`rate` is not defined"))
    editor.change(app, "from tax import taxed\n")
    expect(editor, app)
    editor.open(tax, "def other(): ...\n")
    expect(editor, app, (0, 16, 21, "`taxed` is not defined in `tax`"))
    editor.change(tax, "def other(\n")
    expect(editor, tax, (0, 9, 10, "`(` is never closed"))
    expect(editor, app)
    editor.tell("didClose", tax)
    expect(editor, tax)
    editor.change(app, "from tax import rate\n", version=3)
    expect(editor, app, (0, 16, 20, "`rate` is not defined in `tax`"))
    project.write({"tax.py": "rate = 1\n"})
    expect(editor, app)


def test_they_can_be_switched_off_by_language(project, editor_on):
    project.write({"a.py": "f(\n", "a.go": "package a\nfunc f() {\n"})
    editor, files = editor_on(project.root), [project.root / "a.py", project.root / "a.go"]
    for file in files:
        editor.open(file)
    for off, counts in ({}, [1, 1]), (["python"], [0, 1]), (True, [0, 0]), (False, [1, 1]):
        settings = {"lodemap": {"disable": {"diagnostics": off or False}}}
        params = types.DidChangeConfigurationParams(settings=settings)
        editor.notify(types.WORKSPACE_DID_CHANGE_CONFIGURATION, params)
        wait_until(lambda counts=counts: [len(shown(editor, file)) for file in files] == counts)


def test_the_import_fix_goes_with_its_diagnostic(project, editor_on):
    file = project.write({"tax.py": "def taxed(): ...\n", "a.py": "taxed(lost)\n"}).root / "a.py"
    editor = editor_on(project.root)
    editor.open(file)
    wait_until(lambda: len(shown(editor, file)) == 2)
    both = list(editor.client.diagnostics[uri(file)])
    params = types.CodeActionParams(
        text_document=types.TextDocumentIdentifier(uri(file)),
        range=types.Range(both[0].range.start, both[1].range.end),
        context=types.CodeActionContext(diagnostics=both, only=[types.CodeActionKind.QuickFix]),
    )
    (fix,) = editor.request(types.TEXT_DOCUMENT_CODE_ACTION, params)
    assert list(fix.diagnostics) == both[:1]


def findings(project, path):
    answer = project.client.call(DIAGNOSTICS, DiagnosticsRequest(path=path))
    return [(*each.start, each.message) for each in answer.findings]


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("a.py", "def f():\n\ndef g(): ...\n", [(1, 1, "expected an indented block")]),
        ("a.py", "a = 1\n    b = 2\n", [(2, 5, "unexpected indent")]),
        ("a.py", "if lost\n    pass\n", [(1, 4, "expected `:`")]),
        ("a.py", "type A[T = int] = list[T]\n", []),
        ("A.java", "class A {\n  int a = 1\n  int b;\n}\n", [(2, 11, "expected `;`")]),
        ("a.c", "int f() {\n  return g(1;\n}\n", [(2, 11, "`(` is never closed")]),
        ("a.c", "API_CALL(x) int $ f() ATTR { return 1 2; }\n", []),
        ("a.js", "// @flow\nlet a: ?B = (c: D);\n", []),
        ("a.md", "# (\n", []),
        ("a.txt", "(\n", []),
        ("ignored/a.py", "f(\n", []),
    ],
)
def test_only_what_is_sure_is_shown(project, path, text, found):
    assert findings(project.write({".gitignore": "ignored/\n", path: text}), path) == found


def test_an_error_that_is_committed_is_taken_for_a_gap_of_the_grammar(project):
    gap = "declare const f: ({ a }?: B) => void;\n"
    assert findings(project.write({"a.ts": gap}), "a.ts")
    assert findings(project.commit(), "a.ts") == []
    project.write({"a.ts": f"let b = f(;\n{gap}"})
    assert findings(project, "a.ts") == [(1, 10, "`(` is never closed")]


def test_what_the_compiler_refuses_is_shown_although_it_is_committed(project):
    assert [each[0] for each in findings(project.write({"a.py": "\nf(\n"}).commit(), "a.py")] == [2]
