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


def test_a_note_is_edited_unless_another_got_there_first(editor, file, project):
    key = save(project, "Sums", anchors=["total"])
    longer = "Sums.\n\n" + "And never rounds, é. " * 200 + "End"
    run(editor, "lodemap.editNote", {"id": key, "text": longer, "was": "Sums"})
    for bad, cause in [
        ({"text": "Mine", "was": "Sums"}, "changed meanwhile"),
        ({"text": " "}, "the text is empty"),
        ({"text": "long " * 5000}, "over the limit"),
        ({"text": "Mine", "id": "n000000"}, "n000000"),
        ({}, "give one argument"),
    ]:
        with pytest.raises(Exception, match=cause):
            run(editor, "lodemap.editNote", {"id": key, **bad})
    note = opened(project, key)
    assert (note.text, [anchor.name for anchor in note.anchors]) == (longer, ["total"])


def test_a_note_is_moved_to_the_cursor_or_to_a_target(editor, file, project):
    key = save(project, "Sums", anchors=["total"])
    project.write(
        {"a.py": SOURCE.replace("total(items)", "count(all)"), "b.py": "def add(): ...\n"}
    )
    assert opened(project, key).state == "stale"
    moved = run(editor, "lodemap.moveNote", {"id": key, "uri": uri(file), "line": 4})
    assert (moved["state"], lenses(editor, file)) == ("live", [(3, "note: Sums")])
    run(editor, "lodemap.moveNote", {"id": key, "target": "add"})
    for bad, cause in [
        ({}, "say where the note goes"),
        ({"uri": uri(project.root)}, "say where the note goes"),
        ({"uri": "untitled:1", "line": 0}, "in no indexed folder"),
        ({"target": "nowhere"}, "nowhere"),
    ]:
        with pytest.raises(Exception, match=cause):
            run(editor, "lodemap.moveNote", {"id": key, **bad})
    assert [(a.path, a.name) for a in opened(project, key).anchors] == [("b.py", "add")]


def test_anchors_are_added_removed_and_replaced(editor, file, project):
    key = save(project.write({"b.py": "def add(): ...\n"}), "Sums", anchors=["add"])

    def names(command, **argument):
        changed = run(editor, f"lodemap.{command}", {"id": key, **argument})
        return [anchor.get("name") for anchor in changed.get("anchors", [])]

    assert names("addAnchor", uri=uri(file), line=4) == ["add", "total"]
    assert names("removeAnchor", target="b.py#add") == ["total"]
    assert names("editNote", anchors=["add", "a.py"]) == ["add", None]
    with pytest.raises(Exception, match=r"no anchor .total.; it has b\.py#add, a\.py"):
        names("removeAnchor", target="total")


def test_a_stale_note_follows_the_editors_rename(editor, file, project):
    key = save(project, "Sums", anchors=["total"])
    rewritten = SOURCE[: SOURCE.index("def total")] + "def total():\n    raise SystemExit\n"
    project.write({"a.py": rewritten})
    editor.change(file, rewritten)
    editor.at("rename", file, 3, 5, new_name="leave")
    assert opened(project, key).anchors[0].name == "total"
    (anchor,) = opened(project.write({"a.py": rewritten.replace("total", "leave")}), key).anchors
    assert (anchor.state, anchor.name) == ("changed", "leave")


UNSAVED = [
    ("a.py", SOURCE + "def mean(items):\n    return 0\n", 9, "mean", "mean is gone"),
    ("a.py", SOURCE.replace("sum", "len"), 4, "a change to total", "the body of total changed"),
    ("a.py", SOURCE + "print(os.name)\n", 8, "a change to a.py", "its lines changed"),
    ("new.py", "def mean(items):\n    return 0\n", 1, "mean", "mean is gone"),
]


@pytest.mark.parametrize(("path", "typed", "line", "what", "if_discarded"), UNSAVED)
def test_a_note_on_unsaved_code_waits_for_it(
    editor, project, path, typed, line, what, if_discarded
):
    file = project.root / path
    editor.open(file, typed)
    (key,) = run(editor, "lodemap.saveNote", {"text": "Hm", "uri": uri(file), "line": line})["ids"]

    def as_agents_see_it():
        editor.outline(file)  # The daemon has the editor's text once this is answered.
        note = opened(project, key)
        return note.state, note.why

    waiting = "live", f"{what} is not saved yet in an editor"
    assert as_agents_see_it() == waiting
    assert f"(not checked: {waiting[1]})" in project.ask("recall")
    assert [title for _, title in lenses(editor, file)] == ["note: Hm"]
    editor.tell("didClose", file)
    assert as_agents_see_it() == ("stale", if_discarded)
    editor.open(file, typed)
    assert as_agents_see_it() == waiting
    file.write_text(typed)
    assert as_agents_see_it() == ("live", "")


def test_an_old_buffer_does_not_hide_a_change_on_disk(editor, file, project):
    typed = SOURCE.replace("sum", "len")
    editor.change(file, typed)
    (key,) = run(editor, "lodemap.saveNote", {"text": "Hm", "uri": uri(file), "line": 4})["ids"]
    file.write_text(SOURCE.replace("sum", "max"))
    assert opened(project, key).why == "the body of total changed"
