"""The SQLite store of one root's snapshots: the files as they were before each write."""

import contextlib
import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lodemap_base import sqlite
from lodemap_base.errors import Refusal
from lodemap_server.storage.home import home
from lodemap_server.storage.snapshot_paths import stem_of

FORMAT = 1
Kind = Literal["edit", "undo", "restore", "manual", "hourly"]
State = Literal["writing", "done", "undone", "rolled back", "interrupted"]
OF_TREE: tuple[Kind, ...] = ("manual", "hourly")

MOST_OF_TREE, MOST_OF_WRITES = 10, 100
MOST_BYTES = 200_000_000
"""For each of the two groups, compressed. The newest of a group stays, whatever its size."""

_SCHEMA = """
CREATE TABLE IF NOT EXISTS snapshots (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, at REAL, about TEXT, state TEXT
);
CREATE TABLE IF NOT EXISTS files (
    snapshot INTEGER, path TEXT, mode INTEGER, digest BLOB, written BLOB,
    PRIMARY KEY (snapshot, path)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS contents (digest BLOB PRIMARY KEY, size INTEGER, data BLOB);
"""


class SavedSnapshot(NamedTuple):
    id: int
    kind: Kind
    at: float
    about: str
    state: State
    files: int
    size: int


class SavedFile(NamedTuple):
    """A file in a snapshot. A digest of None stands for there being no file."""

    path: str
    mode: int
    digest: bytes | None
    written: bytes | None = None
    """The digest of what was put in its place."""


def digest_of(content: bytes | None) -> bytes | None:
    return None if content is None else hashlib.sha256(content).digest()


def make_folder(root: str) -> None:
    folder = os.path.dirname(stem_of(root))
    for each in home(), os.path.dirname(folder), folder:
        os.makedirs(each, 0o700, exist_ok=True)


@contextlib.contextmanager
def opened(root: str) -> Iterator["SnapshotStore"]:
    path = f"{stem_of(root)}.sqlite"
    with _explaining(path, OSError):
        make_folder(root)
    with _explaining(path, zlib.error), contextlib.closing(sqlite.connect(path, 30)) as db:
        db.execute("PRAGMA synchronous = EXTRA")  # Recovery needs it after a power loss too.
        if not sqlite.format_of(db):
            db.execute("PRAGMA auto_vacuum = FULL")
        sqlite.ensure_schema(db, _SCHEMA, FORMAT)
        yield SnapshotStore(db)


@contextlib.contextmanager
def _explaining(path: str, other_error: type[Exception]) -> Iterator[None]:
    try:
        yield
    except sqlite.NewerFormat:
        raise Refusal(f"the snapshots in {path} are from a newer lodemap; upgrade it") from None
    except (sqlite3.Error, other_error) as error:
        raise Refusal(
            f"the snapshots in {path} cannot be used ({error}); make room there or, if the file is"
            " damaged, move it away"
        ) from None


class SnapshotStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(
        self, kind: Kind, about: str, files: Sequence[tuple[SavedFile, bytes | None]], state: State
    ) -> int:
        with self._db as db:
            row = kind, time.time(), about, state
            number = db.execute("INSERT INTO snapshots VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            for kept, content in files:
                db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", (number, *kept))
                known = db.execute("SELECT 1 FROM contents WHERE digest = ?", (kept.digest,))
                if content is not None and not known.fetchone():
                    packed = kept.digest, len(content), zlib.compress(content, 3)
                    db.execute("INSERT INTO contents VALUES (?, ?, ?)", packed)
        assert number is not None
        return number

    def mark(self, states: dict[int, State]) -> None:
        with self._db as db:
            for number, state in states.items():
                db.execute("UPDATE snapshots SET state = ? WHERE id = ?", (state, number))

    def all(self) -> list[SavedSnapshot]:
        """The newest first."""
        rows = self._db.execute(
            """SELECT id, kind, at, about, state, count(path), total(size) FROM snapshots
            LEFT JOIN files ON snapshot = id LEFT JOIN contents USING (digest)
            GROUP BY id ORDER BY id DESC"""
        )
        return [SavedSnapshot._make((*row[:-1], int(row[-1]))) for row in rows]

    def files(self, number: int) -> list[SavedFile]:
        query = "SELECT path, mode, digest, written FROM files WHERE snapshot = ? ORDER BY path"
        return [SavedFile(*row) for row in self._db.execute(query, (number,))]

    def content(self, kept: SavedFile) -> bytes | None:
        if kept.digest is None:
            return None
        query = "SELECT data FROM contents WHERE digest = ?"
        row = self._db.execute(query, (kept.digest,)).fetchone()
        if row is None or digest_of(content := zlib.decompress(row[0])) != kept.digest:
            raise sqlite3.DatabaseError(f"its copy of {kept.path} is damaged")
        return content

    def prune(self) -> None:
        """Snapshots of the tree and those before writes never push each other out."""
        sizes = dict(
            self._db.execute(
                """SELECT snapshot, total(length(data)) FROM contents JOIN (
                    SELECT max(snapshot) AS snapshot, digest FROM files GROUP BY digest
                ) USING (digest) GROUP BY snapshot"""
            )
        )
        kept, old = [each for each in self.all() if each.state != "writing"], []
        for of_tree, most in (True, MOST_OF_TREE), (False, MOST_OF_WRITES):
            size = 0
            for count, each in enumerate(e for e in kept if (e.kind in OF_TREE) == of_tree):
                size += sizes.get(each.id, 0)
                old += [each.id] * (count >= most or (count > 0 and size > MOST_BYTES))
        if old:
            self.remove(old)

    def remove(self, numbers: Sequence[int]) -> None:
        with self._db as db:
            for number in numbers:
                db.execute("DELETE FROM snapshots WHERE id = ?", (number,))
                db.execute("DELETE FROM files WHERE snapshot = ?", (number,))
            db.execute(
                "DELETE FROM contents WHERE digest NOT IN"
                " (SELECT digest FROM files WHERE digest IS NOT NULL)"
            )
