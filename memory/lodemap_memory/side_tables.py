"""Tables that the first release does not know, in a store that it may still be sharing.

A new format would shut that release out, so each table is made when it is first written. Triggers
delete a row with what it belongs to. They are part of the file, so erasing a note reaches these
tables in the store and in each backup, whichever release erases it.
"""

import sqlite3
from typing import Any, Literal

Table = Literal["given", "feedback_details"]

_DEFINITIONS: dict[Table, tuple[str, ...]] = {
    "given": (
        """CREATE TABLE given (
            number INTEGER PRIMARY KEY, retrieval TEXT, note TEXT, body TEXT,
            UNIQUE (retrieval, note))""",
        """CREATE TRIGGER given_goes_with_its_note AFTER DELETE ON notes
            BEGIN DELETE FROM given WHERE note = old.id; END""",
        """CREATE TRIGGER given_goes_with_its_retrieval AFTER DELETE ON retrievals
            BEGIN DELETE FROM given WHERE retrieval = old.id; END""",
    ),
    "feedback_details": (
        "CREATE TABLE feedback_details (feedback INTEGER PRIMARY KEY, remark TEXT, client TEXT)",
        """CREATE TRIGGER details_go_with_their_feedback AFTER DELETE ON feedback
            BEGIN DELETE FROM feedback_details WHERE feedback = old.number; END""",
    ),
}


def ensure(db: sqlite3.Connection, table: Table) -> None:
    for statement in () if _exists(db, table) else _DEFINITIONS[table]:
        db.execute(statement)


def rows(db: sqlite3.Connection, table: Table, query: str, *values: object) -> list[Any]:
    """None, if the table has not been made."""
    return db.execute(query, values).fetchall() if _exists(db, table) else []


def _exists(db: sqlite3.Connection, table: Table) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone())
