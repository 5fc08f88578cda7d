"""A crash or a failure at each step of a write that makes, deletes or moves files."""

import itertools
import pickle
import subprocess
import sys

import pytest

from lodemap_server.api.edit import PREPARE, Edit, EditRequest
from lodemap_server.client.client import recover_if_needed

FILES = {"d/a.txt": b"a\r\n", "d/e/b.png": b"\x89PNG" + bytes(64), "c.txt": b"c\n"}
EDITS = {
    "create": [Edit("n/m/new.txt", "new\n", "create"), Edit("c.txt", old="c", new="new")],
    "delete": [Edit("d/a.txt", place="delete"), Edit("d/e/b.png", place="delete")],
    "move": [Edit("d", move="n/m"), Edit("c.txt", old="c", new="n/m")],
}

# Each try is a fork, which spares starting Python some thirty times.
WRITER = """
import errno, os, pickle, sys
from lodemap_base.errors import Refusal
from lodemap_server.client.edit import transaction

root, plan, how = sys.argv[1:]
writes = [transaction.Write(*each) for each in pickle.load(open(plan, "rb"))]

def failing(real):
    def step(*arguments, **keywords):
        global left
        if (left := left - 1) == -1:
            if how == "crash":
                os._exit(9)
            raise OSError(errno.EIO, "no luck")
        return real(*arguments, **keywords)
    return step

for line in sys.stdin:
    if not (child := os.fork()):
        left = int(line)
        for name in "mkdir fsync replace unlink rmdir".split():
            setattr(os, name, failing(getattr(os, name)))
        try:
            transaction.commit(root, "edit", "move d", writes)
        except Refusal:
            pass
        os._exit(9 if left < 0 else 0)
    print(os.waitpid(child, 0)[1], flush=True)
"""


def tree(bench):
    return bench.bytes(), {p for p in bench.root.rglob("*") if p.is_dir() and not any(p.iterdir())}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
@pytest.mark.parametrize("how", ["crash", "failure"])
@pytest.mark.parametrize("action", EDITS)
def test_the_files_end_up_all_old_or_all_new(bench, tmp_path, action, how):
    request = EditRequest(edits=EDITS[action])
    contents = bench.write(FILES).project.client.call(PREPARE, request).contents
    plan = [(each.path, each.expected, each.content, each.mode) for each in contents]
    (tmp_path / "plan").write_bytes(pickle.dumps(plan))
    new = {
        p: c for p, c in (FILES | {c.path: c.content for c in contents}).items() if c is not None
    }
    command = [sys.executable, "-c", WRITER, bench.root, tmp_path / "plan", how]
    outcomes = set()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        for step in itertools.count():
            writer.stdin.write(b"%d\n" % step)
            writer.stdin.flush()
            was_stopped = int(writer.stdout.readline())
            if action == "move":  # Even before any recovery.
                assert {FILES["d/a.txt"], FILES["d/e/b.png"]} <= set(bench.bytes().values())
            recover_if_needed(str(bench.root))
            assert bench.bytes() in (FILES, new)
            assert not tree(bench)[1] or how == "failure"
            outcomes.add((bool(was_stopped), bench.bytes() == new))
            if bench.bytes() == new:
                bench.project.ask("maintain", action="undo")
            assert tree(bench) == (FILES, set())
            if not was_stopped:
                break
    assert outcomes == {(True, False), (True, True), (False, True)}
