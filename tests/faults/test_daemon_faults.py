import errno
import os
import shutil
import subprocess
import threading
import time

import psutil
import pytest

from lodemap_index.syntax.worker_process import WorkerProcess
from lodemap_server.api.definition import DEFINITION, DefinitionRequest
from lodemap_server.client import launch
from lodemap_server.client.client import Client
from lodemap_server.transport import handover, locks, wire
from lodemap_server.transport.address import address_of
from tests.support.processes import daemons, freeze, is_gone, wait_until, workers
from tests.support.systems import require_linux, require_posix


def daemon_of(project):
    return psutil.Process(project.answer("status").pid)


def open_unsaved(project):
    editor = Client(str(project.root), is_editor=True)
    editor.set_buffer(wire.Buffer("a.py", b"\ndef f(): ...\n", True))
    editor.call(DEFINITION, DefinitionRequest(target="f"))
    return editor


def test_after_a_crash_agents_wait_for_an_editor_that_is_slow_to_return(shop):
    editor, daemon = open_unsaved(shop), daemon_of(shop.use_daemon())
    editor._lock.acquire()
    daemon.kill()
    wait_until(lambda: is_gone(daemon))
    shop.client.synchronise()
    threading.Timer(0.5, editor._lock.release).start()
    assert "unsaved" in shop.refusal("edit", edits=[{"target": "f", "body": "def f(): 1"}])
    editor.close()


def test_an_editor_that_died_with_the_daemon_is_awaited_only_once(shop):
    require_posix("SIGSTOP")
    editor, daemon = open_unsaved(shop), daemon_of(shop.use_daemon())
    lock = address_of(str(shop.root)).lock
    freeze(daemon)
    editor.close()
    daemon.kill()
    assert handover.recorded(lock) == (daemon.pid, 1)
    assert shop.answer("read", targets=["f"]).unsaved == []
    assert handover.recorded(lock) == (daemon_of(shop).pid, 0)


def test_a_stuck_daemon_is_reported_and_can_be_stopped(shop, monkeypatch):
    require_posix("SIGSTOP")
    daemon, root = daemon_of(shop.use_daemon()), str(shop.root)
    monkeypatch.setattr(launch, "_REPLY_SECONDS", 0.2)
    freeze(daemon)
    try:
        with pytest.raises(OSError, match="does not answer"):
            launch.greeting(root)
        assert launch.stop(root).pid == daemon.pid
        wait_until(lambda: is_gone(daemon))
    finally:
        if not is_gone(daemon):
            daemon.kill()
    monkeypatch.setattr(launch, "_REPLY_SECONDS", 10)
    assert shop.names() == {"f"}


def test_a_daemon_that_is_killed_as_it_starts_is_started_again(shop, monkeypatch):
    popen, started = subprocess.Popen, []

    def killing_the_first(*arguments, **options):
        started.append(popen(*arguments, **options))
        if len(started) == 1:
            started[0].kill()
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", killing_the_first)
    assert shop.use_daemon().answer("status").pid == started[1].pid


def test_a_file_is_not_blamed_for_workers_that_are_killed(shop, monkeypatch):
    shop.answer("index")
    extract, kills = WorkerProcess.extract, iter(range(3))

    def killed(process, batch):
        if next(kills, None) is not None:
            process.kill()
        return extract(process, batch)

    monkeypatch.setattr(WorkerProcess, "extract", killed)
    assert shop.write({"c.py": "def g(): ..."}).names() == {"f", "g"}


@pytest.mark.parametrize("where", ["daemon", "in-process"])
def test_a_deleted_root_is_refused_at_once_and_served_again_when_it_is_back(shop, where):
    if where == "daemon":
        shop.use_daemon()
    assert shop.names() == {"f"}
    shutil.rmtree(shop.root)
    assert "is gone" in shop.refusal("search", query="f")
    assert shop.write({"c.py": "def g(): ..."}).names() == {"g"}


def test_an_agent_that_stands_in_a_deleted_root_leaves_nothing_running(shop, agent_in, home):
    agent = agent_in(shop.commit().root)
    agent.ask("references", target="f")
    shutil.rmtree(shop.root)
    for tool, arguments in ("outline", {}), ("remember", {"text": "x"}), ("check", {}):
        assert "is gone" in agent.refusal(tool, **arguments)
    wait_until(lambda: not daemons(home) and not workers(home))
    assert not shop.root.exists()


def test_at_the_watch_limit_the_watches_are_given_back_and_tried_again_later(shop, monkeypatch):
    require_linux("inotify")
    import inotify_simple

    from lodemap_index.files.watching import inotify

    held, limit = set(), 3
    add, remove = inotify_simple.INotify.add_watch, inotify_simple.INotify.rm_watch

    def add_within_the_limit(queue, path, mask):
        watch = add(queue, path, mask)
        if watch not in held and len(held) >= limit:
            remove(queue, watch)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        held.add(watch)
        return watch

    monkeypatch.setattr(inotify_simple.INotify, "add_watch", add_within_the_limit)
    monkeypatch.setattr(
        inotify_simple.INotify, "rm_watch", lambda q, w: (held.discard(w), remove(q, w))
    )
    assert shop.answer("status").watcher == "inotify"
    assert len(shop.write({f"d{n}/m.py": f"x{n} = 1" for n in range(5)}).names()) == 6
    assert "max_user_watches is used up" in shop.answer("status").watcher and not held
    assert "late" in shop.write({"d4/m.py": "late = 1"}).names()
    limit = 99
    monkeypatch.setattr(inotify, "RETRY_SECONDS", 0)
    assert "later" in shop.write({"d3/m.py": "later = 1"}).names()
    assert shop.answer("status").watcher == "inotify" and len(held) == 6
    assert "last" in shop.write({"d2/m.py": "last = 1"}).names()


def test_with_no_inotify_instance_left_it_polls_and_says_so(shop, monkeypatch):
    require_linux("inotify")
    from lodemap_index.files.watching import inotify

    def refuse(**options):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))

    monkeypatch.setattr(inotify, "INotify", refuse)
    assert "polling at each request (no inotify" in shop.answer("status").watcher
    assert shop.write({"a.py": "def g(): ..."}).names() == {"g"}


def test_a_home_inside_the_root_is_not_indexed(shop, monkeypatch):
    monkeypatch.setenv("LODEMAP_HOME", str(shop.commit().root / "home"))
    shop.answer("remember", text="Use cents")
    shop.answer("index")
    assert shop.files() == {"a.py", "b.py"} and shop.git("status", "--porcelain") == ""


def test_a_lock_whose_file_was_deleted_is_not_held_twice(tmp_path):
    path, taken = str(tmp_path / "lock"), []
    with locks.acquire(path, 0):
        waiter = threading.Thread(target=lambda: taken.append(locks.acquire(path, 30)))
        waiter.start()
        time.sleep(0.05)
        os.unlink(path)
    waiter.join()
    with taken[0]:
        assert locks.is_held(path)
