import pytest

from tests.support.processes import daemons, wait_until


@pytest.fixture
def file(project):
    project.write(
        {"a.py": "def f(): ...\n", "b.py": "from a import f\n", "c.py": "x = 1\n"}
    ).use_daemon()
    return project.root / "a.py"


@pytest.fixture
def editor(file, editor_on):
    editor = editor_on(file.parent)
    editor.open(file)
    return editor


def declared_at(editor, file):
    return [line for _, line, _ in editor.definition(file.with_name("b.py"), 0, 14)]


def test_unsaved_text_belongs_to_its_editor_and_agents_are_told(editor, file, project, editor_on):
    editor.change(file, "\n\ndef f(): return 2\n")
    assert declared_at(editor, file) == [2]
    assert declared_at(editor_on(file.parent), file) == [0]
    assert (
        project.ask("read", targets=["f"])
        == "a.py:1\ndef f(): ...\nunsaved changes in an editor, not shown: a.py"
    )
    assert project.ask("read", targets=["f"], unsaved=True) == "a.py:3 (unsaved)\ndef f(): return 2"
    assert "unsaved" not in project.ask("read", targets=["c.py"])
    editor.tell("didClose", file)
    assert declared_at(editor, file) == [0]
    assert "unsaved" not in project.ask("read", targets=["f"])


def test_a_clean_buffer_gives_way_to_the_disk_and_a_dirty_one_does_not(editor, file):
    assert declared_at(editor, file) == [0]
    file.write_text("\ndef f(): ...\n")
    assert declared_at(editor, file) == [1]
    editor.change(file, "\n\ndef f(): ...\n")
    assert declared_at(editor, file) == [2]
    file.write_text("\n\n\ndef f(): ...\n")
    assert declared_at(editor, file) == [2]
    editor.tell("didSave", file)
    assert declared_at(editor, file) == [3]


def test_line_endings_and_a_mark_do_not_make_a_buffer_dirty(editor, file, project):
    file.write_bytes(b"\xef\xbb\xbfdef f(): ...\r\n")
    editor.change(file, "def f(): ...\r\n")
    assert declared_at(editor, file) == [0]
    assert "unsaved" not in project.ask("read", targets=["f"])


def test_a_ranged_change_after_a_form_feed(editor, file):
    editor.change(file, "# \x0c\u2028😀\ndef g(): ...\n")
    editor.change(file, "f", span=(1, 4, 1, 5))
    assert declared_at(editor, file) == [1]


def test_a_file_that_is_not_saved_yet_or_not_indexed(editor, file, project):
    project.write({"node_modules/m.py": "from a import f\n"})
    for other in file.with_name("new.py"), file.parent / "node_modules/m.py":
        editor.open(other, "from a import f\n")
        assert editor.definition(other, 0, 14) == [(file, 0, 4)]
    assert project.uses("f") == ["b.py:1"]


def test_an_open_secret_stays_away_from_agents(editor, file, project):
    project.write({".env": "A=1"})
    editor.open(file.with_name(".env"), "A=hunter2")
    declared_at(editor, file)
    assert "secret" in project.refusal("read", targets=[".env"], unsaved=True)


def test_buffers_are_replayed_to_a_new_daemon(editor, file, project, home):
    editor.change(file, "\n\ndef f(): ...\n")
    assert declared_at(editor, file) == [2]
    daemons(home)[0].kill()
    wait_until(lambda: project.answer("read", targets=["f"]).unsaved)
    assert declared_at(editor, file) == [2]


def test_documents_that_are_no_files_of_the_workspace(editor, file, tmp_path):
    for other in "untitled:1", "file://C:\\a.py", tmp_path / "outside.py", file.parent:
        editor.open(other, "def f(): ...\nf()")
        assert editor.definition(other, 1, 0) == []
    assert editor.definition(file, 999, 999) == []
    assert declared_at(editor, file) == [0]
