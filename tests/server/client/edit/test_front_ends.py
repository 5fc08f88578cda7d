"""Edits over MCP and from the command line, and rename in an editor."""

import json

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support.processes import wait_until

FILES = {
    "a.py": "class A:\n    def old(self): ...\n",
    "b.py": "from a import A\n'😀'; A().old()\ndef f(x): x.old()\n",
}


def renamed(project, edit):
    """The files as an editor would have them."""
    texts = {}
    for uri, changes in edit.changes.items():
        name = uri.rpartition("/")[2]
        lines = [line.encode("utf-16-le") for line in (project.root / name).read_text().split("\n")]
        for change in reversed(changes):
            start, end, line = change.range.start, change.range.end, lines[change.range.start.line]
            new = change.new_text.encode("utf-16-le")
            lines[start.line] = line[: 2 * start.character] + new + line[2 * end.character :]
        texts[name] = "\n".join(line.decode("utf-16-le") for line in lines)
    return texts


def test_an_editor_gets_the_plan_that_edit_applies(project, editor_on):
    editor = editor_on(project.write(FILES).use_daemon().root)
    assert editor.server.capabilities.rename_provider.prepare_provider
    place = project.root / "b.py", 1, 11
    word = editor.at("prepareRename", *place)
    assert (word.placeholder, word.range.start.character, word.range.end.character) == (
        "old",
        10,
        13,
    )
    planned = renamed(project, editor.at("rename", *place, new_name="new"))
    (warning,) = wait_until(lambda: editor.client.messages)
    assert warning.type == types.MessageType.Warning
    assert "1 possible use left to check by hand (receiver unknown): b.py:3" in warning.message
    assert project.run("edit", json.dumps({"target": "A.old", "rename": "new"})).returncode == 0
    assert planned == {name: (project.root / name).read_text() for name in FILES} != FILES

    with pytest.raises(JsonRpcException, match="could not be resolved"):
        editor.at("prepareRename", project.root / "b.py", 2, 13)
    with pytest.raises(JsonRpcException, match="already declared"):
        editor.at("rename", project.root / "b.py", 2, 4, new_name="A")


def test_unsaved_text_is_renamed_in_its_editor_and_stops_everyone_else(project, editor_on):
    project.write(FILES | {"c.py": "c = 1\n"}).use_daemon()
    project.ask("edit", edits=[{"target": "c", "body": "c = 2"}])
    editor, path = editor_on(project.root), project.root / "c.py"
    editor.open(path, "import a\nc = a.A().old\n")
    changes = editor.at("rename", path, 1, 11, new_name="new").changes
    assert [change.range.start.line for change in changes[path.as_uri()]] == [1]
    for tool, arguments in [
        ("edit", {"edits": [{"target": "c", "body": "c = 3"}]}),
        ("edit", {"edits": [{"target": "A.old", "rename": "new"}]}),
        ("maintain", {"action": "undo"}),
    ]:
        assert "unsaved changes in c.py" in project.refusal(tool, **arguments)
    assert path.read_text() == "c = 2\n"


def test_a_rename_fits_the_editors_text_where_the_disk_has_moved_on(project, editor_on):
    editor, path = editor_on(project.write({"c.py": "old = 1\n"}).root), project.root / "c.py"
    editor.open(path)
    editor.outline(path)
    path.write_text("\n\nold = 1\n")
    changes = editor.at("rename", path, 0, 0, new_name="new").changes
    assert [change.range.start.line for change in changes[path.as_uri()]] == [0]


def test_an_agent_edits_the_worktree_that_it_names(project, agent_in):
    other = project.write(FILES).commit().root.with_name("other")
    project.git("worktree", "add", "-q", str(other))
    agent = agent_in(project.root)
    schema = agent.tools()["edit"].input_schema["properties"]["edits"]["items"]
    assert schema["required"] == ["target"] and "delete" in schema["properties"]["place"]["enum"]
    edits = json.dumps([{"target": "A.old", "body": "def old(self): return 1"}])
    assert agent.ask("edit", edits=edits, root=str(other)).startswith(f"wrote {other}/a.py ")
    assert "return 1" in (other / "a.py").read_text() and not project.git("status", "--short")
    assert "no edit to undo" in agent.refusal("maintain", action="undo")
    assert "runs only" in agent.ask("batch", calls=[{"tool": "edit", "edits": edits}])
