"""Open the store, or say why not. A store that cannot be read is never replaced unasked.

It is one SQLite file with a rollback journal: writes are few, and without a write-ahead log the
file is whole at rest and can be read from a read-only home. A connection lasts one transaction.
"""

import contextlib
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from lodemap_base import filesystem, sqlite
from lodemap_memory.errors import StoreProblem
from lodemap_memory.storage import schema

T = TypeVar("T")

_TIMEOUT = 30.0
RESTORE = "`lodemap notes restore` brings back the newest backup and keeps this file"


def connect(path: str | Path, timeout: float = _TIMEOUT) -> sqlite3.Connection:
    """To a file that exists."""
    db = sqlite.connect(path, timeout, "rw", autocommit=True)
    db.execute("PRAGMA secure_delete = ON")
    return db


class NoteStore:
    def __init__(self, folder: str) -> None:
        self.path = Path(folder, "memory.sqlite")
        self.backups = Path(folder, "backups")

    @property
    def exists(self) -> bool:
        """Raises StoreProblem if it has gone missing."""
        with self.explaining():
            if os.path.lexists(self.path):
                return True
            if any(self.backups.glob("memory-*.sqlite")):
                raise StoreProblem(
                    f"the memory store {self.path} is missing; `lodemap notes restore` brings back"
                    f" the newest backup, or remove {self.backups}/memory-* to start afresh"
                )
        return False

    @contextlib.contextmanager
    def reading(self, timeout: float = _TIMEOUT) -> Iterator[sqlite3.Connection]:
        """Until there is a store, an empty one stands in for it."""
        with self.explaining(), contextlib.closing(self._open_or_empty(timeout)) as db:
            db.execute("BEGIN")
            yield db

    @contextlib.contextmanager
    def writing(self, timeout: float = _TIMEOUT) -> Iterator[sqlite3.Connection]:
        """What the block wrote is on disk when it ends."""
        with self.explaining():
            if not self.exists:
                self._create()
            with contextlib.closing(self.open(timeout)) as db, db:
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("BEGIN IMMEDIATE")
                yield db

    def write_once(self, key: str, result: type[T], write: Callable[[sqlite3.Connection], T]) -> T:
        """A request that is repeated after a crash gets the first result, and writes nothing."""
        with self.writing() as db:
            if row := db.execute("SELECT body FROM receipts WHERE key = ?", (key,)).fetchone():
                return msgspec.json.decode(row[0], type=result)
            outcome = write(db)
            db.execute("INSERT INTO receipts VALUES (?, ?, ?)", (key, time.time(), text(outcome)))
            return outcome

    def open(self, timeout: float = _TIMEOUT) -> sqlite3.Connection:
        with contextlib.ExitStack() as stack:
            db = stack.enter_context(contextlib.closing(connect(self.path, timeout)))
            version = self.checked_format(db, self.path)
            if version < schema.newest_format():
                copy(db, self.backups / f"memory-format-{version}.sqlite")
                schema.migrate(db)
            stack.pop_all()
            return db

    def checked_format(self, db: sqlite3.Connection, path: Path) -> int:
        version = schema.format_of(db)
        if version > schema.newest_format():
            raise StoreProblem(
                f"{path} is in format {version}, from a newer lodemap, and is left untouched;"
                " upgrade lodemap to use it"
            )
        if not version:
            raise sqlite3.DatabaseError("it is empty, or another program's")
        return version

    def check(self) -> None:
        """Read all of it. Raises StoreProblem."""
        with self.reading() as db:
            verify(db)

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
            raise StoreProblem(f"the memory store {self.path} {_trouble(error)}") from error

    def _open_or_empty(self, timeout: float) -> sqlite3.Connection:
        if self.exists:
            return self.open(timeout)
        db = sqlite.in_memory()
        schema.migrate(db)
        return db

    def _create(self) -> None:
        """It appears whole or not at all, so an empty file always means damage."""
        with _scratch_beside(self.path) as scratch:
            with contextlib.closing(connect(scratch)) as db:
                schema.migrate(db)
            with contextlib.suppress(FileExistsError):
                os.link(scratch, self.path)


def text(value: object) -> str:
    return msgspec.json.encode(value).decode()


def verify(db: sqlite3.Connection) -> None:
    if damage := sqlite.damage_in(db, quick=False):
        raise sqlite3.DatabaseError(damage[:200])


def copy(db: sqlite3.Connection, path: Path) -> None:
    """Write a checked copy of a store, all at once."""
    with _scratch_beside(path) as scratch:
        with contextlib.closing(connect(scratch)) as target:
            db.backup(target)
            verify(target)
        filesystem.replace(scratch, path)


@contextlib.contextmanager
def _scratch_beside(path: Path) -> Iterator[str]:
    for folder in reversed(path.parents[:3]):
        os.makedirs(folder, 0o700, exist_ok=True)
    handle, scratch = tempfile.mkstemp(".new", ".memory-", path.parent)
    os.close(handle)
    try:
        yield scratch
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(scratch)


def _trouble(error: Exception) -> str:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return "is locked by another process; try again"
    if isinstance(error, OSError) or code.startswith(
        ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")
    ):
        cause = error.strerror if isinstance(error, OSError) else error
        return (
            f"cannot be used ({cause}), and nothing was saved;"
            " free some disk space, or make its folder writable"
        )
    return f"is damaged ({error}); {RESTORE}"
