"""What becomes of a write whose process died, whatever the user has done since."""

import os
import subprocess
import sys

import pytest

from lodemap_server.client.client import recover_if_needed
from lodemap_server.storage.snapshot_paths import marker_of
from tests.support.editing import Bench

OLD = {"a.py": b"a = 1\r\n", "sub/b.py": b"b = 1\n", "c.py": b"c = 1\n"}
NEW = {path: content.replace(b"1", b"22") for path, content in OLD.items()}
HALF = OLD | {"a.py": NEW["a.py"]}
AFTER_THE_FIRST_FILE = 5

CRASH = """
import os, sys
from lodemap_server.client.edit import transaction
from lodemap_server.storage.snapshot_store import digest_of

def crashing(real):
    def step(*arguments):
        global left
        if (left := left - 1) < 0:
            os._exit(9)
        return real(*arguments)
    return step

root, left = sys.argv[1], int(sys.argv[2])
old = {path: open(f"{root}/{path}", "rb").read() for path in sys.argv[3:]}
writes = [transaction.Write(p, digest_of(c), c.replace(b"1", b"22")) for p, c in old.items()]
os.fsync, os.replace = crashing(os.fsync), crashing(os.replace)
transaction.commit(root, "edit", "replace a", writes)
"""


def crash(root, step):
    return subprocess.run([sys.executable, "-c", CRASH, root, str(step), *OLD]).returncode


def contents(project):
    found = Bench(project).bytes()
    return {path: content for path, content in found.items() if ".git" not in path}


def interrupt(project):
    assert crash(project.root, AFTER_THE_FIRST_FILE)
    assert {path: (project.root / path).read_bytes() for path in OLD} == HALF
    return project


def test_a_crash_at_any_step_leaves_all_files_old_or_all_new(bench):
    states = []
    while crash(bench.write(OLD).root, len(states)):
        states.append(bench.bytes())
        assert len(recover_if_needed(str(bench.root))) == 1
        assert bench.bytes() == (NEW if states[-1] == NEW else OLD)
        assert not os.path.exists(marker_of(str(bench.root)))
    assert NEW in states and any(state["a.py"] != OLD["a.py"] != state for state in states)


def test_the_next_command_rolls_back_after_a_snapshot(project):
    done = interrupt(project.write(OLD).commit()).run("read", "a")
    assert done.stdout == "a.py:1\na = 1\n" and contents(project) == OLD
    assert "interrupted (replace a), and is rolled back; snapshot 2 has the 1 file" in done.stderr
    assert "(rolled back)" in project.ask("maintain", action="snapshots")
    project.ask("maintain", action="restore", id=2)
    assert contents(project) == HALF


def test_a_file_that_was_written_in_place_is_rolled_back_too(project, tmp_path):
    os.link(project.write(OLD).root / "a.py", tmp_path / "link")
    assert "is rolled back" in recover_if_needed(str(interrupt(project).root))[0]
    assert contents(project) == OLD and (tmp_path / "link").read_bytes() == OLD["a.py"]


def finish_by_hand(project):
    project.write({path: NEW[path] for path in ("sub/b.py", "c.py")})


def finish_and_commit(project):
    project.write(NEW).git("commit", "-qam", "finished")


def write_the_same_bytes(project):
    (project.root / "a.py").write_bytes(NEW["a.py"])


def lose_the_journal(project):
    open(marker_of(str(project.root)), "wb").close()


@pytest.mark.parametrize(
    ("since", "why"),
    [
        (finish_by_hand, "c.py, sub/b.py may have been changed since"),
        (finish_and_commit, "HEAD has moved"),
        (write_the_same_bytes, "a.py may have been changed since"),
        (lose_the_journal, "a.py may have been changed since"),
        (lambda project: project.write({"c.py": "c = 3\n"}), "c.py may have been changed since"),
        (lambda project: project.git("commit", "-qam", "half"), "HEAD has moved"),
        (lambda project: project.git("switch", "-qc", "other"), "HEAD has moved"),
    ],
)
def test_in_doubt_nothing_changes_and_the_answer_says_how_to_restore(project, since, why):
    since(interrupt(project.write(OLD).commit()))
    left = {path: (project.root / path).read_bytes() for path in OLD}
    answer = project.ask("definition", target="a")
    assert contents(project) == left
    assert why in answer and "`maintain restore` with id 1" in answer
    assert "interrupted" not in project.ask("definition", target="a")
    project.ask("maintain", action="restore", id=1)
    assert contents(project) == OLD


def test_a_first_commit_counts_and_keeps_all_that_it_took(project):
    interrupt(project.write(OLD)).commit()
    assert "HEAD has moved" in project.ask("definition", target="a")
    assert project.git("status", "--short") == ""


def test_a_commit_in_a_repository_below_the_root_counts(new_project):
    outer, inner = new_project("outer").write(OLD), new_project("outer/sub").commit()
    assert crash(outer.root, AFTER_THE_FIRST_FILE + 1)
    inner.git("commit", "-qam", "half")
    assert "HEAD has moved" in recover_if_needed(str(outer.root))[0]
    assert (inner.root / "b.py").read_bytes() == NEW["sub/b.py"]


def test_an_undo_after_a_crash_spares_the_edit_before_it(project):
    project.write(OLD | {"d.py": "d = 0\n"}).ask("edit", edits=[{"target": "d", "body": "d = 1"}])
    assert "a write was interrupted" in interrupt(project).ask("maintain", action="undo")
    assert contents(project) == OLD | {"d.py": b"d = 1\n"}


@pytest.mark.parametrize("since", [finish_by_hand, finish_and_commit])
def test_what_may_be_the_users_own_work_is_undone_only_by_its_id(project, since):
    since(interrupt(project.write(OLD).commit()))
    assert "give id 1 to undo it all the same" in project.refusal("maintain", action="undo")
    assert contents(project) == NEW
    project.ask("maintain", action="undo", id=1)
    assert contents(project) == OLD


def test_a_half_done_write_that_comes_back_from_a_stash_can_be_undone(project):
    interrupt(project.write(OLD).commit()).git("stash", "-q")
    assert "are as they were" in project.ask("definition", target="a")
    project.git("stash", "pop", "-q")
    assert "give id 1" in project.refusal("maintain", action="undo")
    project.ask("maintain", action="undo", id=1)
    assert contents(project) == OLD
