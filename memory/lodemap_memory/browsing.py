"""Pages of a project's tasks and retrievals, the newest first, for a person to look through."""

import sqlite3

import msgspec

from lodemap_memory.retrievals import Retrieval
from lodemap_memory.tasks import Task
from lodemap_memory.verdicts import Overall


def tasks(db: sqlite3.Connection, project: str, most: int) -> tuple[list[Task], int]:
    query = "SELECT body, count(*) OVER () FROM tasks WHERE project = ? ORDER BY touched DESC"
    rows = db.execute(f"{query} LIMIT ?", (project, most)).fetchall()
    return [msgspec.json.decode(body, type=Task) for body, _ in rows], rows[0][1] if rows else 0


def retrievals(db: sqlite3.Connection, project: str) -> list[Retrieval]:
    """All that are kept, which is a bounded number."""
    rows = db.execute("SELECT body FROM retrievals WHERE project = ?", (project,))
    found = [msgspec.json.decode(body, type=Retrieval) for (body,) in rows]
    return sorted(found, key=lambda each: -each.at)


def overall(db: sqlite3.Connection, retrieval: str) -> list[Overall]:
    query = "SELECT body FROM feedback WHERE retrieval = ? AND note = '' ORDER BY number"
    return [msgspec.json.decode(body, type=Overall) for (body,) in db.execute(query, (retrieval,))]
