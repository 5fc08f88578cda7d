import ast

import pytest
from lsprotocol import types

from tests.support.editor import uri
from tests.support.notes import found, opened, save
from tests.support.processes import wait_until

SOURCE = "import os\n\n\ndef total(items):\n    return sum(items)\n\n\ntotal([])\n"


@pytest.fixture
def file(project):
    return project.write({"a.py": SOURCE}).use_daemon().root / "a.py"


@pytest.fixture
def editor(file, editor_on):
    editor = editor_on(file.parent)
    editor.open(file)
    return editor


def run(editor, command, *arguments):
    params = types.ExecuteCommandParams(command=command, arguments=list(arguments))
    return editor.request(types.WORKSPACE_EXECUTE_COMMAND, params)


def lenses(editor, file):
    found = editor._send(editor.request, "codeLens", file)
    return [
        (n.range.start.line, n.command.title)
        for n in found
        if n.command.command == "lodemap.showNote"
    ]


def test_a_note_is_saved_on_the_symbol_at_the_cursor(editor, file, project):
    for text, place in (
        ("In", {"line": 4}),
        ("Above", {"line": 0}),
        ("End", {"line": 8}),
        ("All", {}),
    ):
        run(editor, "lodemap.saveNote", {"text": text, "uri": uri(file), **place})
    run(editor, "lodemap.saveNote", {"text": "Nowhere"})
    anchors = [[(a.name, a.line) for a in opened(project, key).anchors] for key in found(project)]
    assert anchors[::-1] == [[("total", 4)], [("", 1)], [("", 8)], [("", 1)], []]
    assert (3, "note: In") in lenses(editor, file)
    for bad, cause in ({"text": " "}, "the text is empty"), ({"txt": 1}, "give one argument"):
        with pytest.raises(Exception, match=cause):
            run(editor, "lodemap.saveNote", bad)


def test_an_agents_note_shows_as_text_in_the_hover_of_each_use(editor, file, project):
    save(
        project, "Slow: ![x](http://a.invalid) <b> on snake_case", kind="gotcha", anchors=["total"]
    )
    text = editor.at("hover", file, 7, 1).contents.value
    assert text.startswith(r"**Gotcha**: Slow: !\[x\](<http://a.invalid>) \<b> on snake_case")


@pytest.mark.parametrize(("verb", "left"), [("Confirm", [(3, "note: Sums")]), ("Forget", [])])
def test_a_stale_note_is_a_hint_with_quick_fixes(editor, file, project, verb, left):
    save(project, "Sums", anchors=["total"])
    editor.change(file, SOURCE.replace("sum", "len"))
    (hint,) = wait_until(lambda: editor.client.diagnostics.get(uri(file)))
    assert (hint.severity, hint.range.start) == (
        types.DiagnosticSeverity.Hint,
        types.Position(3, 4),
    )
    assert hint.message == "Stale note (the body of total changed): Sums"
    context = types.CodeActionContext(diagnostics=[hint], only=[types.CodeActionKind.QuickFix])
    actions = editor._send(editor.request, "codeAction", file, range=hint.range, context=context)
    (command,) = [action.command for action in actions if action.title.startswith(verb)]
    # The client's lsprotocol takes any action with a command for a command, and makes text of it.
    command = ast.literal_eval(command)
    run(editor, command["command"], *command["arguments"])
    wait_until(lambda: not editor.client.diagnostics[uri(file)])
    assert lenses(editor, file) == left
