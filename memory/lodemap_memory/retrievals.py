"""What was given for each query, so that feedback has something to refer to, and later pages."""

import sqlite3
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from lodemap_memory.errors import Rejected
from lodemap_memory.storage.store import text

LONGEST_QUERY = 500
_MOST_KEPT = 2000
_MOST_PAGED = 50
_MOST_SEARCHED = 200


class Retrieval(Struct, omit_defaults=True):
    id: str
    at: float
    tool: str
    query: str
    notes: list[str]
    connection: str = ""
    task: str = ""


class RetrievedNote(Struct, array_like=True, omit_defaults=True):
    """A note's place in a frozen list."""

    id: str
    weak: bool = False
    associated: str = ""
    explanation: str = ""


def record(db: sqlite3.Connection, project: str, retrieval: Retrieval) -> None:
    query = "REPLACE INTO retrievals (id, project, body) VALUES (?, ?, ?)"
    number = db.execute(query, (retrieval.id, project, text(retrieval))).lastrowid or 0
    db.execute("DELETE FROM retrievals WHERE number <= ?", (number - _MOST_KEPT,))


def find(db: sqlite3.Connection, project: str, wanted: str) -> Retrieval | None:
    query = "SELECT body FROM retrievals WHERE id = ? AND project = ?"
    row = db.execute(query, (wanted, project)).fetchone()
    return msgspec.json.decode(row[0], type=Retrieval) if row else None


def recent(db: sqlite3.Connection, project: str) -> Iterator[Retrieval]:
    """Newest first."""
    query = "SELECT body FROM retrievals WHERE project = ? ORDER BY number DESC LIMIT ?"
    for (body,) in db.execute(query, (project, _MOST_SEARCHED)).fetchall():
        yield msgspec.json.decode(body, type=Retrieval)


def freeze(db: sqlite3.Connection, retrieval: str, entries: list[RetrievedNote]) -> None:
    query = "INSERT INTO pages (retrieval, body) VALUES (?, ?)"
    number = db.execute(query, (retrieval, text(entries))).lastrowid or 0
    db.execute("DELETE FROM pages WHERE number <= ?", (number - _MOST_PAGED,))


def frozen(
    db: sqlite3.Connection, project: str, wanted: str
) -> tuple[Retrieval, list[RetrievedNote]]:
    row = db.execute("SELECT body FROM pages WHERE retrieval = ?", (wanted,)).fetchone()
    if row is None or (retrieval := find(db, project, wanted)) is None:
        raise Rejected("the cursor is unknown or has expired; ask again without one")
    return retrieval, msgspec.json.decode(row[0], type=list[RetrievedNote])
