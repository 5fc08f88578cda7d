"""What was given for each query, so that feedback has something to refer to, and later pages."""

import sqlite3
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from lodemap_memory import side_tables
from lodemap_memory.errors import Rejected
from lodemap_memory.storage import notes
from lodemap_memory.storage.store import text

LONGEST_QUERY = 500
_MOST_KEPT = 2000
_MOST_GIVEN_KEPT = 10_000
_MOST_PAGED = 50
_MOST_SEARCHED = 200


class Given(Struct, omit_defaults=True):
    """A note as an answer gave it, whatever has become of it since."""

    id: str
    kind: str
    state: str
    text: str
    title: str = ""
    marks: list[str] = []
    steps: list[str] = []
    caveats: list[str] = []
    is_team: bool = False


class Retrieval(Struct, omit_defaults=True):
    id: str
    at: float
    tool: str
    query: str
    notes: list[str]
    connection: str = ""
    task: str = ""
    given: list[Given] = []
    """What `record` is to keep beside it, and `given_by` reads."""


class RetrievedNote(Struct, array_like=True, omit_defaults=True):
    """A note's place in a frozen list."""

    id: str
    weak: bool = False
    associated: str = ""
    explanation: str = ""


def record(db: sqlite3.Connection, project: str, retrieval: Retrieval) -> None:
    query = "REPLACE INTO retrievals (id, project, body) VALUES (?, ?, ?)"
    body = text(msgspec.structs.replace(retrieval, given=[]))
    number = db.execute(query, (retrieval.id, project, body)).lastrowid or 0
    db.execute("DELETE FROM retrievals WHERE number <= ?", (number - _MOST_KEPT,))
    if retrieval.given:
        _keep_given(db, retrieval)


def _keep_given(db: sqlite3.Connection, retrieval: Retrieval) -> None:
    side_tables.ensure(db, "given")
    # A note may have been erased between the answer and this write.
    kept = [each for each in retrieval.given if each.is_team or notes.is_taken(db, each.id)]
    db.executemany(
        "REPLACE INTO given (retrieval, note, body) VALUES (?, ?, ?)",
        [(retrieval.id, each.id, text(each)) for each in kept],
    )
    query = "DELETE FROM given WHERE number <= (SELECT max(number) FROM given) - ?"
    db.execute(query, (_MOST_GIVEN_KEPT,))


def given_by(db: sqlite3.Connection, retrieval: str) -> list[Given]:
    """Without notes that were erased, given long ago, or given by the first release."""
    query = "SELECT body FROM given WHERE retrieval = ? ORDER BY number"
    rows = side_tables.rows(db, "given", query, retrieval)
    return [msgspec.json.decode(body, type=Given) for (body,) in rows]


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
