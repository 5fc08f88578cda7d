import shutil
import signal
import sqlite3
import threading

import pytest

from lodemap_index.db import fact_store
from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.text_cache import TextCache
from lodemap_index.model import facts
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax import pool
from lodemap_index.syntax.parsing import extract
from lodemap_index.syntax.pool import ParseJob, Pool
from tests.support import processes
from tests.support.systems import require_posix

FILES = {"a.py": "def f(): ...\n", "b.py": "from a import f\nf()\n"}


def parsed_at_start(project):
    """How many of the files a new server has to parse."""
    project.answer("index")
    workspace = project.client._own_server._workspace
    snapshot = workspace.current(float("inf"))
    return sum(
        workspace.fact_store.parsed_since(snapshot.entries[path], 0) for path in snapshot.code
    )


def test_a_second_checkout_shares_the_facts(project, new_project):
    assert parsed_at_start(project.write(FILES)) == 2
    other = new_project("other").write(
        {"a.py": b"def f(): ...\r\n", "moved.py": FILES["b.py"], "c.py": "x = 1"}
    )
    assert parsed_at_start(other) == 1
    assert other.uses("f") == ["moved.py:1", "moved.py:2"]


def test_a_new_extractor_parses_again(project, monkeypatch):
    project.write(FILES).answer("index")
    project.close()
    assert parsed_at_start(project) == 0
    project.close()
    monkeypatch.setattr(fact_store, "extractor_version", lambda dialect: b"newer")
    assert parsed_at_start(project) == 2


def overwrite(path):
    path.write_bytes(b"not a database" * 999)


def truncate(path):
    path.write_bytes(path.read_bytes()[:5000])


def garble_rows(path):
    with sqlite3.connect(path) as db:
        db.execute("UPDATE blobs SET value = substr(value, 3)")
    db.close()


@pytest.mark.parametrize("damage", [overwrite, truncate, garble_rows])
def test_a_damaged_cache_is_rebuilt(project, home, damage):
    project.write(FILES).answer("index")
    project.close()
    damage(home / "cache/index-1.sqlite")
    assert project.uses("f") == ["b.py:1", "b.py:2"]
    project.answer("index")
    project.close()
    assert parsed_at_start(project) == 0


def test_the_cache_can_be_deleted_under_a_running_server(project, home):
    project.write(FILES).answer("index")
    shutil.rmtree(home / "cache")
    assert project.write({"c.py": "from a import f"}).uses("f") == ["b.py:1", "b.py:2", "c.py:1"]


def test_with_no_room_for_a_cache_it_answers_and_warns(project, home):
    project.write(FILES | {home / "cache": "a file in the way"})
    assert project.uses("f") == ["b.py:1", "b.py:2"]
    assert "warning: the cache cannot be written" in project.ask("status")


def test_a_killed_worker_costs_nothing(project, home):
    project.write(FILES).answer("index")
    for worker in processes.workers(home):
        worker.kill()
    assert project.write({"c.py": "def g(): ..."}).names() == {"f", "g"}


def test_a_file_that_hangs_its_parser_is_given_up_alone(home):
    require_posix("SIGSTOP")
    finished = threading.Semaphore(0)
    pool = Pool(lambda jobs: jobs and finished.release(len(jobs)), timeout=3)

    def hanging():
        for worker in processes.workers(home):
            worker.send_signal(signal.SIGSTOP)
        return b"x = 1"

    jobs = [ParseJob(b"1", "python", hanging, 5), ParseJob(b"2", "python", lambda: b"y = 1", 5)]
    try:
        pool.submit(jobs, urgent=True)
        assert finished.acquire(timeout=60) and finished.acquire(timeout=60)
    finally:
        pool.close()
    hung, fine = (unpack_surface(job.result.surface) for job in jobs)
    assert (hung.problem, jobs[0].lasting) == ("not parsed: the parser took too long", False)
    assert [symbol.name for symbol in fine.symbols] == ["y"]


@pytest.mark.parametrize(
    ("owner", "method", "names"),
    [
        (pool.WorkerProcess, "extract", set()),
        (pool.WorkerProcess, "__init__", {"f"}),
        (TextCache, "source", set()),
        (BlobStore, "put", {"f"}),
    ],
)
def test_no_fault_around_parsing_strands_a_query(project, monkeypatch, owner, method, names):
    real = getattr(owner, method)

    def failing(*arguments):
        if threading.current_thread().name == "parser":
            raise MemoryError
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(owner, method, failing)
        assert project.write(FILES).names() == names
        assert names or "MemoryError" in project.ask("outline", path="a.py")
    assert "g" in project.write({"a.py": "def g(): ...\n"}).names()


def test_reindex_of_some_paths_and_by_force(project):
    project.write(FILES | {"pkg/c.py": "x = 1"}).answer("index")
    counts = [
        (answer.files, answer.parsed)
        for arguments in ({}, {"force": True}, {"paths": ["pkg"], "force": True})
        for answer in [project.answer("maintain", action="reindex", **arguments)]
    ]
    assert counts == [(3, 0), (3, 3), (1, 1)]
    assert "no file 'nope'" in project.refusal("maintain", paths=["nope"])


def test_facts_that_are_held_keep_only_the_latest_bodies_inflated(monkeypatch):
    monkeypatch.setattr(facts, "_MOST_INFLATED", 1)
    first, second = (facts.Facts(extract("python", text).body) for text in (b"a = 1", b"b = 2"))
    assert first._stored.body is None
    assert [list(each.names) for each in (first, second)] == [["a"], ["b"]]
    assert first.bindings[1].name == "a"
