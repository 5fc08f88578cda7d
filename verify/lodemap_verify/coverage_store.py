"""The coverage map: which lines each test ran, with the text that those lines were counted in.

It is a cache. Damage, or another format, reads as an empty map and is replaced by the next run.
"""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lodemap_base import sqlite
from lodemap_verify import ids
from lodemap_verify.records import Grain

IMPORT = "(import)"
"""Starts the name under which the lines that ran while a file was loaded are kept."""
SUITE = "(suite)"
"""The name under which the test files that a whole run has seen are kept."""

_FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS tests(
    number INTEGER PRIMARY KEY, project TEXT, id TEXT, grain TEXT, opaque INTEGER, size INTEGER,
    UNIQUE(project, id));
CREATE TABLE IF NOT EXISTS versions(
    number INTEGER PRIMARY KEY, path TEXT, digest BLOB, text BLOB, UNIQUE(path, digest));
CREATE TABLE IF NOT EXISTS covers(
    version INTEGER, test INTEGER, lines BLOB, PRIMARY KEY(version, test)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS covers_by_test ON covers(test);
"""


@dataclass
class Trace:
    lines: dict[str, list[int]] = field(default_factory=dict)
    opaque: bool = False
    """Whether the test started a process that may run the project's code unseen."""


class Mapped(NamedTuple):
    project: str
    id: str
    grain: Grain
    opaque: bool
    size: int
    """The lines that it ran: the fewer, the more it is about any one of them."""


class Version(NamedTuple):
    """A file as it was when some tests ran."""

    number: int
    digest: bytes


def mask_of(lines: Iterable[int]) -> int:
    mask = 0
    for line in lines:
        mask |= 1 << max(line, 0)
    return mask


def store(
    path: str,
    project: str,
    grain: Grain,
    traces: Mapping[str, Trace],
    settled: Sequence[str] | None,
    version_of: Callable[[str], tuple[bytes, bytes] | None],
) -> None:
    """Replace what is known of the traced tests, and of those under `settled`; None means all.

    `version_of` gives a file's digest and text. Raises OSError or sqlite3.Error.
    """
    if not _is_sound(path):
        os.unlink(path)
    with contextlib.closing(sqlite.connect(path, 60)) as db, db:
        sqlite.ensure_schema(db, _SCHEMA, _FORMAT)
        db.execute("BEGIN IMMEDIATE")
        over = set(settled or ())
        known = db.execute("SELECT number, id FROM tests WHERE project = ?", [project]).fetchall()
        for number, test in known:
            if settled is None or test in traces or ids.is_among(test, over):
                db.execute("DELETE FROM covers WHERE test = ?", [number])
                db.execute("DELETE FROM tests WHERE number = ?", [number])
        versions = {}
        for file in {ids.file_of(t) for t in traces}.union(*[t.lines for t in traces.values()]):
            if found := version_of(file):
                row = file, found[0], zlib.compress(found[1], 1)
                db.execute("INSERT OR IGNORE INTO versions VALUES (NULL, ?, ?, ?)", row)
                select = "SELECT number FROM versions WHERE path = ? AND digest = ?"
                (versions[file],) = db.execute(select, row[:2]).fetchone()
        for test, trace in traces.items():
            values = project, test, grain, trace.opaque, sum(map(len, trace.lines.values()))
            number = db.execute("INSERT INTO tests VALUES (NULL,?,?,?,?,?)", values).lastrowid
            for file, lines in {ids.file_of(test): [], **trace.lines}.items():
                if file in versions:
                    mask = mask_of(lines)
                    packed = mask.to_bytes(mask.bit_length() // 8 + 1, "little")
                    db.execute(
                        "INSERT INTO covers VALUES (?,?,?)", [versions[file], number, packed]
                    )
        db.execute("DELETE FROM versions WHERE number NOT IN (SELECT version FROM covers)")


def _is_sound(path: str) -> bool:
    try:
        with contextlib.closing(sqlite.connect(path, 60)) as db:
            return sqlite.format_of(db) in (0, _FORMAT) and not sqlite.damage_in(db)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        return False


class Damaged(Exception):
    """The map cannot be read, so it must not be relied on."""


class CoverageStore:
    """One consistent reading. Without a path, or a file there, it is empty."""

    def __init__(self, path: str | None) -> None:
        self._db: sqlite3.Connection | None = None
        if path is not None and os.path.exists(path):
            try:
                self._db = sqlite.connect(path, 10, "rw", autocommit=True)
                self._db.execute("BEGIN")
            except sqlite3.Error as error:
                raise Damaged(str(error)) from None
            if self._rows("PRAGMA user_version") != [(_FORMAT,)]:
                self.close()
        self.tests = {number: Mapped(*rest) for number, *rest in self._rows("SELECT * FROM tests")}
        self.versions: dict[str, list[Version]] = {}
        for file, *version in self._rows("SELECT path, number, digest FROM versions"):
            self.versions.setdefault(file, []).append(Version(*version))

    def text(self, version: Version) -> bytes:
        ((packed,),) = self._rows("SELECT text FROM versions WHERE number = ?", version.number)
        try:
            return zlib.decompress(packed)
        except zlib.error as error:
            raise Damaged(str(error)) from None

    def covers(self, version: Version) -> list[tuple[Mapped, int]]:
        """Each test that ran in a version, with the mask of its lines."""
        rows = self._rows("SELECT test, lines FROM covers WHERE version = ?", version.number)
        return [(self.tests[test], int.from_bytes(lines, "little")) for test, lines in rows]

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db = None

    def _rows(self, select: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(select, values).fetchall() if self._db else []
        except sqlite3.Error as error:
            self.close()
            raise Damaged(str(error)) from None
