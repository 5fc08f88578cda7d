"""A task, from the brief that opens it to the episode that it leaves."""

import sqlite3

import msgspec
from msgspec import Struct, field

from lodemap_memory.errors import Rejected
from lodemap_memory.model import DAY, new_id
from lodemap_memory.storage.store import text

IDLE_SECONDS = 3600.0
_KEPT_SECONDS = 90 * DAY
_MOST_NOTES = 50


class Work(Struct, omit_defaults=True):
    """What hooks have seen a task's conversation do."""

    episode: str = ""
    """The note that says so."""
    written: float = 0
    """When they last wrote it. After anyone else has, it is left alone."""
    changed: list[str] = []
    passed: str = ""
    """The test command that has passed since the last change."""


class Task(Struct, omit_defaults=True):
    id: str
    project: str
    connection: str
    opened: float
    touched: float
    goal: str = ""
    ending: str = ""
    """Its outcome, or `idle`. Empty while it is open."""
    episode: str = ""
    saved: list[str] = []
    work: Work = field(default_factory=Work)

    def note_saved(self, key: str) -> None:
        self.saved = list(dict.fromkeys([*self.saved, key]))[-_MOST_NOTES:]


def begin(db: sqlite3.Connection, project: str, connection: str, goal: str, now: float) -> Task:
    task = Task(new_id("t"), project, connection, now, now, goal)
    save(db, task)
    return task


def save(db: sqlite3.Connection, task: Task) -> None:
    row = task.id, task.project, task.connection, task.touched, not task.ending, text(task)
    db.execute("REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?)", row)


def find(db: sqlite3.Connection, project: str, wanted: str) -> Task | None:
    query = "SELECT body FROM tasks WHERE id = ? AND project = ?"
    row = db.execute(query, (wanted, project)).fetchone()
    return msgspec.json.decode(row[0], type=Task) if row else None


def current(
    db: sqlite3.Connection, project: str, connection: str, given: str, now: float
) -> Task | None:
    """The task that is named, even a closed one, else the connection's open one."""
    if given:
        if (task := find(db, project, given)) is None:
            raise Rejected(f"no task {given[:40]!r} in this project; leave `task_id` out")
        return task
    query = """SELECT body FROM tasks WHERE is_open AND connection = ? AND project = ?
        AND touched > ? ORDER BY touched DESC LIMIT 1"""
    row = db.execute(query, (connection, project, now - IDLE_SECONDS)).fetchone()
    return msgspec.json.decode(row[0], type=Task) if row else None


def touch(
    db: sqlite3.Connection, project: str, connection: str, given: str, now: float
) -> Task | None:
    """As `current`, and the task is not idle."""
    task = current(db, project, connection, given, now)
    if task is not None and task.ending in ("", "idle"):
        task.touched, task.ending, task.connection = now, "", connection
        save(db, task)
    return task


def close_idle(db: sqlite3.Connection, now: float) -> int:
    query = "SELECT body FROM tasks WHERE is_open AND touched <= ?"
    rows = db.execute(query, (now - IDLE_SECONDS,)).fetchall()
    for (body,) in rows:
        save(db, msgspec.structs.replace(msgspec.json.decode(body, type=Task), ending="idle"))
    db.execute("DELETE FROM tasks WHERE NOT is_open AND touched < ?", (now - _KEPT_SECONDS,))
    return len(rows)
