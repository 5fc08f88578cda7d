"""A request is about the text that it came after, whatever is typed or saved before its answer."""

import contextlib
import os
import signal

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.stamps import settled, stamp_at
from lodemap_server.api.editor import At
from lodemap_server.api.rename import PREPARE_RENAME
from lodemap_server.client.connection import CancelToken
from lodemap_server.transport import wire
from tests.support.processes import daemons, freeze, wait_until
from tests.support.systems import require_posix

FIRST, SECOND = "first = 1\nprint(first)\n", "\nsecond = 1\n"


@pytest.fixture
def file(project):
    return project.write({"a.py": FIRST, "b.py": "from a import first\n"}).root / "a.py"


@contextlib.contextmanager
def stopped(process):
    """What is sent meanwhile reaches it all at once."""
    require_posix("SIGSTOP")
    freeze(process)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def server_of(editor):
    return psutil.Process(editor.client._server.pid)


def test_a_request_never_sees_what_is_typed_after_it(file, editor_on):
    editor = editor_on(file.parent)
    editor.open(file)
    asked = []
    for number in range(60):
        editor.change(file, f"name{number} = 1\n", version=number + 2)
        asked.append(editor.begin("prepareRename", file, 0, 0))
    assert [each.result(60).placeholder for each in asked] == [f"name{n}" for n in range(60)]


def test_nor_what_is_typed_and_saved_before_the_disk_is_read(file, project):
    client = project.client
    client.set_buffer(wire.Buffer("a.py", FIRST.encode()))
    ticket = CancelToken(client.buffers)
    client.set_buffer(wire.Buffer("a.py", SECOND.encode(), unsaved=True))
    file.write_text(SECOND)
    word = client.call(PREPARE_RENAME, At(target="a.py:1:1"), ticket).word
    assert (word.text, project.names()) == ("first", {"second"})


def test_nor_what_is_typed_and_saved_straight_after_it(file, editor_on):
    editor, seen = editor_on(file.parent), []
    file.write_text("name0 = 1\n")
    editor.open(file)
    for number in range(1, 31):
        asked = editor.begin("prepareRename", file, 0, 0)
        editor.change(file, text := f"name{number} = 1\n", version=number + 1)
        file.write_text(text)
        editor.tell("didSave", file)
        seen.append(asked.result(60).placeholder)
    assert seen == [f"name{number}" for number in range(30)]


def test_a_rename_names_the_versions_that_it_was_made_for(file, editor_on):
    editor = editor_on(file.parent)
    editor.open(file)
    renaming = editor.begin("rename", file, 0, 0, new_name="new")
    editor.change(file, SECOND)
    edits = {
        (each.text_document.uri, each.text_document.version): [
            e.range.start.line for e in each.edits
        ]
        for each in renaming.result(60).document_changes
    }
    assert edits == {(file.as_uri(), 1): [0, 1], (file.with_name("b.py").as_uri(), None): [0]}


def test_a_client_that_takes_no_versions_gets_no_outdated_rename(file, editor_on, home):
    editor = editor_on(file.parent, capabilities=types.ClientCapabilities())
    editor.open(file)
    assert editor.at("rename", file, 0, 0, new_name="new").document_changes is None
    with stopped(daemons(home)[0]):
        renaming = editor.begin("rename", file, 0, 0, new_name="new")
        editor.change(file, SECOND)
        assert editor.definition("untitled:1", 0, 0) == []  # The change has been read by now.
    with pytest.raises(JsonRpcException, match="has changed meanwhile"):
        renaming.result(60)


def test_a_write_that_overtakes_the_opening_of_its_file_wins(file, editor_on, project):
    editor, user = editor_on(file.parent), (file.with_name("b.py"), 0, 14)
    assert editor.definition(*user) == [(file, 0, 0)]
    with stopped(server_of(editor)):
        editor.open(file)
        file.write_text(f"\n\n{FIRST}")
    assert editor.definition(*user) == [(file, 2, 0)]
    editor.change(file, FIRST)  # Typing the old text again is no such thing.
    assert editor.definition(*user) == [(file, 0, 0)]
    editor.open(file, f"\n{FIRST}")  # Nor is text that the disk never had.
    assert editor.definition(*user) == [(file, 1, 0)]


@pytest.mark.parametrize(("window", "names"), [((-1, 1), {"first"}), ((1, 2), {"second"})])
def test_before_the_first_scan_the_time_of_the_write_decides(file, project, window, names):
    os.utime(file, (written := file.stat().st_mtime - 10, written))
    wait_until(lambda: settled(stamp_at(str(file))))
    opened = written + window[0], written + window[1]
    project.client.set_buffer(wire.Buffer("a.py", SECOND.encode(), True, opened))
    assert project.names() == names
