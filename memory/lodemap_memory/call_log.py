"""Where recent work looked: a bounded record of calls, with no text of the code."""

import sqlite3
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from lodemap_memory.storage.store import text

MOST_KEPT = 500


class Visit(Struct, omit_defaults=True):
    at: float
    tool: str
    targets: list[str]
    root: str = ""
    connection: str = ""


def append(db: sqlite3.Connection, project: str, visits: Sequence[Visit]) -> None:
    rows = [(project, text(visit)) for visit in visits]
    db.executemany("INSERT INTO journal (project, body) VALUES (?, ?)", rows)
    db.execute(
        """DELETE FROM journal WHERE project = :project AND number <= (SELECT number FROM journal
        WHERE project = :project ORDER BY number DESC LIMIT 1 OFFSET :kept)""",
        {"project": project, "kept": MOST_KEPT},
    )


def recent(db: sqlite3.Connection, project: str, most: int) -> list[Visit]:
    """Newest first."""
    query = "SELECT body FROM journal WHERE project = ? ORDER BY number DESC LIMIT ?"
    return [msgspec.json.decode(body, type=Visit) for (body,) in db.execute(query, (project, most))]
