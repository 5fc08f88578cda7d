"""What lodemap keeps on disk does not grow for ever."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from lodemap_index.db import blobs
from lodemap_index.db.blobs import BlobStore
from lodemap_server.daemon import cleanup
from lodemap_server.handlers.edit import read_log
from lodemap_server.storage import usage
from lodemap_server.transport import locks
from lodemap_server.transport.address import LOG_BYTES, address_of
from tests.support.processes import wait_until


def aged(days, *paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (time.time() - days * cleanup.DAY,) * 2)
    return set(map(Path, paths))


def daemon_files(root):
    address = address_of(root)
    return address.lock, address.start_lock, address.log, f"{address.log}.1"


def test_leftovers_go_and_what_is_in_use_or_the_users_stays(home):
    aged(8, *daemon_files("/closed"))
    aged(31, home / "cache/coverage/old.db", home / "cache/coverage/old.db-journal")
    aged(2, home / "data/.memory-x.new", home / "data/backups/.memory-y.new")
    kept = aged(6, *daemon_files("/recent")) | aged(99, *daemon_files("/running"))
    kept |= aged(99, home / "cache/index.sqlite") | aged(0, home / "cache/index.sqlite-wal")
    kept |= aged(999, home / "data/memory.sqlite", home / "data/snapshots/a.sqlite")
    with locks.acquire(address_of("/running").lock, 0):
        cleanup.collect()
    assert {path for path in home.rglob("*") if path.is_file()} == kept


def test_a_daemon_collects_them(shop, home):
    (old,) = aged(31, home / "cache/coverage/old.db")
    shop.use_daemon().answer("status")
    wait_until(lambda: not old.exists())


def test_the_log_is_bounded_whatever_goes_into_it(tmp_path):
    script = """if True:
        import logging, sys, threading, warnings
        from lodemap_server.daemon.lifecycle import log_to
        log_to(sys.argv[1])
        def fail(): raise ValueError("y" * 2_000_000)
        for n in range(60):
            logging.error("failed on %s", "x\\udcff" * 1_000_000)
            warnings.warn(f"{n}" * 100_000)
            (thread := threading.Thread(target=fail)).start(); thread.join()
    """
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "log"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    sizes = {path.name: path.stat().st_size for path in tmp_path.iterdir()}
    assert sizes.keys() == {"log", "log.1"} and max(sizes.values()) < 1.1 * LOG_BYTES
    assert "in fail" in (tmp_path / "log.1").read_text()


def test_the_write_ahead_log_shrinks_after_a_long_reader(tmp_path):
    store = BlobStore(str(tmp_path))
    store.put({b"first": b""})
    wal = Path(f"{store.path}-wal")
    with closing(sqlite3.connect(store.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM blobs").fetchall()
        for number in range(12):
            store.put({bytes([number]): bytes(1_000_000)})
        assert wal.stat().st_size > 10_000_000
    for number in range(2):
        store.put({bytes([number]): b""})
    assert wal.stat().st_size <= 4 << 20
    store.close()


def test_the_cache_drops_what_is_unused_and_gives_the_space_back(tmp_path, monkeypatch):
    store, today = BlobStore(str(tmp_path)), blobs._today()
    store.put({b"used": b"x", b"unused": bytes(1_000_000)})
    monkeypatch.setattr(blobs, "_today", lambda: today + 31)
    store.tidy([b"used"])
    assert store.present([b"used", b"unused"]) == {b"used"} and store.size < 200_000
    store.close()


def test_the_record_of_what_a_connection_read_keeps_its_newest_part(shop, home, monkeypatch):
    monkeypatch.setattr(read_log, "LARGEST_LOG", 2000)
    for version in range(60):
        shop.write({"a.py": f"def f(): return {version}\n"}).answer("read", targets=["f"])
    (log,) = (home / "cache/reads").iterdir()
    assert log.stat().st_size < 2500
    shop.write({"a.py": "def f(): return None\n"})
    edits = [{"target": "f", "body": "def f(): ..."}]
    assert "changed since you read it" in shop.refusal("edit", edits=edits)


def test_usage_names_only_so_many_changed_files(home, monkeypatch):
    monkeypatch.setattr(usage, "MOST_CHANGED", 10)
    figures = usage.Usage("/root", str(home))
    for turn in range(3):
        figures.compare({}, {f"{turn}/{number}": object() for number in range(7)})
        figures.flush()
    assert figures.report()[0].files_changed_outside == 10
