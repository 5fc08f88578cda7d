"""The store's tables. A new format is one more entry of `MIGRATIONS`; no entry ever changes."""

import sqlite3
from collections.abc import Callable

from lodemap_base import sqlite

APPLICATION_ID = 0x6C6F6465

_FIRST = """
CREATE TABLE marks (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE places (path TEXT, project TEXT, seen REAL, body TEXT, PRIMARY KEY (path, project));
CREATE TABLE notes (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, project TEXT NOT NULL,
    revision INTEGER NOT NULL, fingerprint TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (id, project)
);
CREATE INDEX notes_by_revision ON notes (revision);
CREATE INDEX notes_by_fingerprint ON notes (fingerprint);
CREATE TABLE bands (band INTEGER, note INTEGER, PRIMARY KEY (band, note)) WITHOUT ROWID;
CREATE TABLE feedback (
    number INTEGER PRIMARY KEY, project TEXT, at REAL, retrieval TEXT, note TEXT, body TEXT
);
CREATE INDEX feedback_by_retrieval ON feedback (retrieval);
CREATE INDEX feedback_by_note ON feedback (note);
CREATE TRIGGER feedback_is_append_only BEFORE UPDATE ON feedback
BEGIN SELECT RAISE(ABORT, 'feedback is append-only'); END;
CREATE TABLE retrievals (number INTEGER PRIMARY KEY, id TEXT UNIQUE, project TEXT, body TEXT);
CREATE TABLE pages (number INTEGER PRIMARY KEY, retrieval TEXT UNIQUE, body TEXT);
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, project TEXT, connection TEXT, touched REAL, is_open INTEGER, body TEXT
);
CREATE INDEX open_tasks ON tasks (connection, touched) WHERE is_open;
CREATE TABLE journal (number INTEGER PRIMARY KEY, project TEXT, body TEXT);
CREATE INDEX journal_by_project ON journal (project, number);
CREATE TABLE receipts (key TEXT PRIMARY KEY, at REAL, body TEXT) WITHOUT ROWID;
"""


def _create(db: sqlite3.Connection) -> None:
    statement = ""
    for line in _FIRST.splitlines(keepends=True):  # `executescript` would end the transaction.
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_create]
"""Entry n takes format n to n + 1."""


def newest_format() -> int:
    return len(MIGRATIONS)


def format_of(db: sqlite3.Connection) -> int:
    """0 for what is no store of ours."""
    is_ours = db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    return sqlite.format_of(db) if is_ours else 0


def migrate(db: sqlite3.Connection) -> None:
    """All the way, or not at all."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        for version in range(format_of(db), newest_format()):
            MIGRATIONS[version](db)
            db.execute(f"PRAGMA user_version = {version + 1}")


def mark(db: sqlite3.Connection, name: str) -> float:
    row = db.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
    return float(row[0]) if row else 0


def set_mark(db: sqlite3.Connection, name: str, value: float) -> None:
    db.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))
