"""Failures and crashes at each step of a write, and writers that meet."""

import contextlib
import errno
import itertools
import json
import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from lodemap_base import filesystem
from lodemap_server.client.client import recover_if_needed
from lodemap_server.client.edit import recovery, transaction
from lodemap_server.storage import snapshot_store, working_files
from lodemap_server.storage.snapshot_paths import marker_of
from tests.support.processes import daemons, wait_until

OLD = {"a.py": b"a = 1\r\n", "sub/b.py": b"b = 1\n", "c.py": b"c = 1\n"}
NEW = {path: content.replace(b"1", b"22") for path, content in OLD.items()}
EDITS = [{"target": name, "body": f"{name} = 22"} for name in "abc"]
STEPS = "open", "write", "ftruncate", "fsync", "chmod", "replace", "unlink"


class FaultyOS:
    """Stands in for `os` where files are written, and fails one call, or all from that one on."""

    def __init__(self, fails_at, error, lasts=False):
        self._left, self._error, self._lasts = fails_at, error, lasts
        self.has_failed = False

    def __getattr__(self, name):
        real = getattr(os, name)

        def step(*arguments):
            self._left -= 1
            if self._left == -1 or (self._lasts and self._left < 0):
                self.has_failed = True
                if name == "write":
                    real(arguments[0], arguments[1][:5])
                raise self._error
            return real(*arguments)

        return step if name in STEPS else real


def faulty(system):
    stack = contextlib.ExitStack()
    for module in working_files, transaction, recovery, filesystem:
        stack.enter_context(mock.patch.object(module, "os", system))
    return stack


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_all_files_old_or_all_new(bench, tmp_path, error):
    os.link(bench.write(OLD).root / "c.py", tmp_path / "written in place")
    refusals = 0
    for step in itertools.count():
        bench.write(OLD)
        with faulty(system := FaultyOS(step, error)):
            try:
                bench.edit(*EDITS)
                expected = NEW
            except (transaction.Refusal, KeyboardInterrupt) as refusal:
                refusals += 1
                is_told = isinstance(refusal, transaction.Refusal)
                assert not is_told or "every file is as it was" in str(refusal)
                expected = OLD if is_told else bench.bytes()
        assert bench.bytes() == expected and expected in (OLD, NEW)
        if not system.has_failed:
            break
    assert refusals > 15


def test_a_rollback_that_fails_too_is_finished_at_the_next_start(bench):
    unfinished = 0
    for step in itertools.count():
        bench.write(OLD)
        with faulty(system := FaultyOS(step, OSError(errno.EIO, "I/O error"), lasts=True)):
            try:
                bench.edit(*EDITS)
                expected = NEW
            except transaction.Refusal:
                expected = OLD
        unfinished += bench.bytes() != expected
        recover_if_needed(str(bench.root))
        assert bench.bytes() == expected
        assert not os.path.exists(marker_of(str(bench.root)))
        if not system.has_failed:
            break
    assert unfinished > 5


def test_nothing_is_written_without_a_snapshot(bench):
    with mock.patch.object(
        snapshot_store.SnapshotStore,
        "add",
        side_effect=snapshot_store.sqlite3.OperationalError("full"),
    ):
        assert "cannot be used (full)" in bench.write(OLD).refusal(*EDITS)


def test_a_write_by_another_program_during_the_edit_is_not_lost(bench):
    stage = working_files.stage

    def interfere(*arguments):
        if b"theirs" not in (bench.root / "sub/b.py").read_bytes():
            bench.write({"sub/b.py": "b = 1\ntheirs = 1\n"})
        return stage(*arguments)

    with mock.patch.object(working_files, "stage", interfere):
        bench.write(OLD).edit(*EDITS)
    assert bench.bytes() == NEW | {"sub/b.py": b"b = 22\ntheirs = 1\n"}


def test_agents_that_edit_one_file_at_once_lose_nothing(project, agent_in):
    names = [f"f{n}" for n in range(24)]
    project.write({"a.py": "".join(f"def {name}():\n    return 0\n\n\n" for name in names)})
    agents = [agent_in(project.root) for _ in range(2)]

    def edit(number):
        body = f"def {names[number]}():\n" + "    step()\n" * (number % 3) + f"    return {number}"
        agents[number % 2].ask("edit", edits=[{"target": names[number], "body": body}])
        return body

    with ThreadPoolExecutor(6) as pool:
        bodies = list(pool.map(edit, range(len(names))))
    assert (project.root / "a.py").read_text() == "".join(f"{body}\n\n\n" for body in bodies)

    for agent in agents:
        agent.ask("read", targets=["f0"])
    agents[0].ask("edit", edits=[{"target": "f0", "body": "def f0(): return 'first'"}])
    late = [{"target": "f0", "body": "def f0(): return 'second'"}]
    assert "changed since you read it" in agents[1].refusal("edit", edits=late)


def test_roots_that_overlap_lose_nothing_either(new_project):
    outer = new_project("outer").write({"inner/a.py": "x = 0\ny = 0\n"})

    def count_up(project, name):
        for value in range(1, 16):
            edit = {"target": name, "place": "before", "body": f"{name}{value} = 0"}
            while True:
                with contextlib.suppress(transaction.Changed):
                    project.ask("edit", edits=[edit])
                    break

    projects = [outer, new_project("outer/inner")]
    assert all(project.client for project in projects)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(count_up, projects, "xy"))
    assert len(outer.names()) == 32


def test_what_was_read_outlives_the_daemon_and_an_edit_is_not_repeated(project, home):
    project.write({"a.py": "x = 1\ny = 1\n"}).use_daemon().ask("read", targets=["x"])
    project.write({"a.py": "x = 2\ny = 1\n"})
    commit = transaction.commit

    def commit_and_kill(*arguments):
        number = commit(*arguments)
        (daemon,) = daemons(home)
        daemon.kill()
        wait_until(lambda: not daemons(home))
        return number

    with mock.patch.object(transaction, "commit", commit_and_kill):
        project.ask("edit", edits=[{"target": "y", "place": "after", "body": "z = 1"}])
    assert (project.root / "a.py").read_text() == "x = 2\ny = 1\nz = 1\n"
    edit = {"target": "x", "body": "x = 3"}
    assert "changed since" in project.refusal("edit", edits=[edit])
    # A command has read nothing.
    done = project.run("edit", json.dumps(edit), "--json")
    assert json.loads(done.stdout)["files"] == ["a.py"]
