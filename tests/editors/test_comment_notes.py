"""The code actions that save a note in an editor with no plug-in."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.editors.shop import execute


class Buffer:
    """An open file, to which the server's edits are applied."""

    def __init__(self, editor, file, text=None):
        self.editor, self.file = editor, file
        self.text = file.read_bytes().decode() if text is None else text
        editor.open(file, self.text)
        # lsprotocol takes any action that has a command for a bare command.
        converter = editor.client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda data, _: converter.structure(data, types.CodeAction),
        )

        @editor.client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply(params):
            self._apply(params.edit)
            return types.ApplyWorkspaceEditResult(applied=True)

    def actions(self, line, trigger=types.CodeActionTriggerKind.Invoked):
        place = types.Position(line, 0)
        params = types.CodeActionParams(
            text_document=types.TextDocumentIdentifier(uri=self.file.as_uri()),
            range=types.Range(place, place),
            context=types.CodeActionContext(diagnostics=[], trigger_kind=trigger),
        )
        found = self.editor.request(types.TEXT_DOCUMENT_CODE_ACTION, params)
        return {each.title: each for each in found if each.title.startswith("lodemap: ")}

    def choose(self, line, title):
        action = self.actions(line)[f"lodemap: {title}"]
        if action.edit:
            self._apply(action.edit)
        else:
            execute(self.editor, action.command.command, *action.command.arguments)
        self.editor.change(self.file, self.text)

    def type_after(self, marker, words):
        self.text = self.text.replace(marker, marker + words)
        self.editor.change(self.file, self.text)

    def _apply(self, edit):
        ((change,),) = edit.changes.values()
        lines = self.text.splitlines(keepends=True)
        lines[change.range.start.line : change.range.end.line] = [change.new_text]
        self.text = "".join(lines)


def saved(project):
    return [
        (note.text, note.state, [anchor.name for anchor in note.anchors])
        for note in project.answer("recall").notes
    ]


@pytest.mark.parametrize(
    ("name", "text", "draft", "symbol"),
    [
        ("a.py", "class A:\n    @cache\n    def f(self): ...\n", "    # lodemap: ", "A.f"),
        ("a.py", "def f():\r\n\treturn 'é'\r\n", "\t# lodemap: ", "f"),
        ("a.ts", "// Old.\nexport function f() {}", "// lodemap: ", "f"),
        ("a.lua", "\nlocal function f() end\n", "-- lodemap: ", "f"),
        ("a.css", "\n.f { color: red }\n", "/* lodemap:  */", ".f"),
        ("a.md", "\n# Setup\nWords.\n", "<!-- lodemap:  -->", "Setup"),
    ],
)
def test_a_note_is_written_as_a_comment_and_leaves_no_trace(
    project, editor_on, name, text, draft, symbol
):
    project.write({name: text.encode()})
    buffer = Buffer(editor_on(project.root), project.root / name)
    buffer.choose(1, "Write a note here")
    assert buffer.text.splitlines()[1] == draft
    assert buffer.actions(1) == {}
    buffer.type_after("lodemap: ", "Mind #1 // é.")
    buffer.choose(1, "Save this note")
    assert buffer.text == text
    assert saved(project) == [("Mind #1 // é.", "live", [symbol])]


def test_a_comment_is_saved_whole_and_stays(project, editor_on):
    text = "#!/bin/sh\n# Slow, since\n# it waits.\n# lodemap: Mine,\n# on two lines.\nf() { :; }\n"
    project.write({"a.sh": text})
    buffer = Buffer(editor_on(project.root), project.root / "a.sh")
    buffer.choose(2, "Save this comment as a note")
    assert buffer.text == text
    buffer.choose(4, "Save this note")
    assert buffer.text == "#!/bin/sh\n# Slow, since\n# it waits.\nf() { :; }\n"
    assert saved(project) == [
        ("Mine, on two lines.", "live", ["f"]),
        ("Slow, since it waits.", "live", ["f"]),
    ]


def test_only_a_draft_lights_the_bulb(project, editor_on):
    project.write({"a.py": "# Plain.\nx = 1\n# lodemap: Mine.\n"})
    buffer = Buffer(editor_on(project.root), project.root / "a.py")
    unasked = [buffer.actions(line, types.CodeActionTriggerKind.Automatic) for line in range(3)]
    assert list(map(list, unasked)) == [[], [], ["lodemap: Save this note"]]
    assert buffer.actions(99) == {}

    editor = editor_on(project.root, options={"disable": {"noteActions": True}})
    assert Buffer(editor, project.root / "a.py").actions(2) == {}


def test_a_draft_that_cannot_be_saved_is_kept(project, editor_on):
    text = f"# lodemap: {'long ' * 50_000}\nx = 1\n"
    project.write({"a.py": "x = 1\n"})
    buffer = Buffer(editor_on(project.root), project.root / "a.py", text)
    with pytest.raises(JsonRpcException, match="characters"):
        buffer.choose(0, "Save this note")
    with pytest.raises(JsonRpcException, match=r"line 2 of .* is no comment"):
        execute(buffer.editor, "lodemap.saveComment", {"uri": buffer.file.as_uri(), "line": 1})
    assert buffer.text == text and saved(project) == []
