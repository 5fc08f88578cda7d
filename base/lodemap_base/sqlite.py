"""Open SQLite files, all in one way."""

import os
import sqlite3
from pathlib import Path
from typing import Literal


class NewerFormat(Exception):
    """A newer lodemap has written the file, so it has to be left alone."""

    def __init__(self, found: int) -> None:
        self.found = found


def connect(
    path: str | Path,
    timeout: float,
    mode: Literal["ro", "rw", "rwc"] = "rwc",
    *,
    autocommit: bool = False,
) -> sqlite3.Connection:
    """`rwc` makes the file and its private folder. Any one thread at a time may use it.

    With `autocommit`, a transaction starts only at a `BEGIN`; without, at the first write too.
    """
    if mode == "rwc":
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    uri = Path(path).absolute().as_uri()
    if not uri.startswith("file:///"):  # SQLite takes a share's host only as part of the path.
        uri = uri.replace("file://", "file:////", 1)
    db = sqlite3.connect(f"{uri}?mode={mode}", timeout=timeout, check_same_thread=False, uri=True)
    db.isolation_level = None if autocommit else "DEFERRED"
    return db


def in_memory() -> sqlite3.Connection:
    """An empty database, with `autocommit`."""
    return sqlite3.connect(":memory:", isolation_level=None)


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def ensure_schema(db: sqlite3.Connection, schema: str, version: int) -> None:
    """Give a new file its tables, all or none. Raises NewerFormat."""
    if (found := format_of(db)) > version:
        raise NewerFormat(found)
    if found < version:
        db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT")


def damage_in(db: sqlite3.Connection, *, quick: bool = True) -> str:
    """The first fault that SQLite finds; empty for none."""
    check = "quick_check" if quick else "integrity_check"
    (verdict,) = db.execute(f"PRAGMA {check}(1)").fetchone()
    return "" if verdict == "ok" else " ".join(verdict.split())
