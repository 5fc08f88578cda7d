"""The cache on disk: blobs by key, shared by every workspace. Damage counts as a miss."""

import contextlib
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from lodemap_base import sqlite
from lodemap_base.stamps import stamp_at

T = TypeVar("T")

_log = logging.getLogger(__name__)
_SET_UP = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
PRAGMA journal_size_limit = 4194304;
CREATE TABLE IF NOT EXISTS blobs (key BLOB PRIMARY KEY, checksum INTEGER, value BLOB);
CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, day INTEGER) WITHOUT ROWID;
"""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_FILE_ENDINGS = ("", "-wal", "-shm")
_BATCH = 500
_KEPT_DAYS = 30
_LARGEST = 2_000_000_000


class BlobStore:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "index-1.sqlite")
        self.problem = ""
        """Why the last write failed."""
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._identity = 0

    @property
    def size(self) -> int:
        return sum(max(0, stamp_at(self.path + ending)[2]) for ending in _FILE_ENDINGS)

    def get(self, key: bytes) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        rows = [
            row
            for n in range(0, len(keys), _BATCH)
            for row in self._select("key, checksum, value", keys[n : n + _BATCH])
        ]
        return {
            key: value
            for key, checksum, value in rows
            if isinstance(key, bytes) and isinstance(value, bytes)
            if _checksum(key, value) == checksum
        }

    def present(self, keys: Sequence[bytes]) -> set[bytes]:
        found: set[bytes] = set()
        for start in range(0, len(keys), _BATCH):
            found.update(key for (key,) in self._select("key", keys[start : start + _BATCH]))
        return found

    def put(self, blobs: Mapping[bytes, bytes]) -> bool:
        def write(db: sqlite3.Connection) -> bool:
            rows = [(key, _checksum(key, value), value) for key, value in blobs.items()]
            with db:
                db.executemany("REPLACE INTO blobs VALUES (?, ?, ?)", rows)
                db.executemany("REPLACE INTO uses VALUES (?, ?)", [(k, _today()) for k in blobs])
            self.problem = ""
            return True

        return self._run(write, False, writes=True)

    def tidy(self, in_use: Iterable[bytes]) -> None:
        """Drop what has not been used for a month or, past the size limit, today."""

        def collect(db: sqlite3.Connection) -> None:
            today = _today()
            oldest = today if self.size > _LARGEST else today - _KEPT_DAYS
            with db:
                rows = [(today, key) for key in in_use]
                db.executemany("UPDATE uses SET day = ?1 WHERE key = ?2 AND day < ?1", rows)
                unused = "SELECT key FROM uses WHERE day < ?"
                db.execute(f"DELETE FROM blobs WHERE key IN ({unused})", (oldest,))
                db.execute("DELETE FROM uses WHERE day < ?", (oldest,))
            db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

        self._run(collect, None, writes=True)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _select(self, columns: str, keys: Sequence[bytes]) -> list[Any]:
        query = f"SELECT {columns} FROM blobs WHERE key IN ({','.join('?' * len(keys))})"
        return self._run(lambda db: db.execute(query, keys).fetchall(), [])

    def _run(
        self, work: Callable[[sqlite3.Connection], T], otherwise: T, writes: bool = False
    ) -> T:
        with self._lock:
            if writes and stamp_at(self.path)[3] != self._identity:
                self._disconnect()  # The user, or another daemon, has deleted the file.
            problem = self.problem
            for _ in range(3):
                try:
                    return work(self._connection or self._connect())
                except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                    # Damaged text, in a row or in SQLite's message, fails with no code.
                    uncoded = 0 if isinstance(error, OSError) else sqlite3.SQLITE_CORRUPT
                    code = getattr(error, "sqlite_errorcode", uncoded) & 0xFF
                    if problem != (problem := str(error)):
                        _log.warning("cache %s: %s", self.path, error)
                    self._disconnect()
                    if code in _DAMAGED:
                        self._delete()
                    elif code == sqlite3.SQLITE_BUSY:
                        time.sleep(0.02)  # Switching a new file to WAL does not wait by itself.
                    else:
                        break
            self.problem = problem  # It stands until a write succeeds.
            return otherwise

    def _connect(self) -> sqlite3.Connection:
        self._connection = sqlite.connect(self.path, timeout=2)
        self._connection.executescript(_SET_UP)
        self._identity = stamp_at(self.path)[3]
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _delete(self) -> None:
        for ending in _FILE_ENDINGS:
            with contextlib.suppress(OSError):
                os.unlink(self.path + ending)


def _checksum(key: bytes, value: bytes) -> int:
    """Of the key too, since a damaged index may lead to another key's row."""
    return zlib.crc32(value, zlib.crc32(key))


def _today() -> int:
    return int(time.time() // 86_400)
