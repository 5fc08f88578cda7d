"""The table of notes."""

import sqlite3
import time
from collections.abc import Iterable, Iterator

import msgspec

from lodemap_memory import similarity
from lodemap_memory.errors import Rejected
from lodemap_memory.model import Note, new_id
from lodemap_memory.storage import schema
from lodemap_memory.storage.store import text

DECODER = msgspec.json.Decoder(Note)
EPOCH = "epoch"
"""A mark that changes when notes are taken out, which revisions cannot show."""

_PER_BAND = 4
_SAVE = """
INSERT INTO notes (id, project, revision, fingerprint, body)
VALUES (?, ?, (SELECT coalesce(max(revision), 0) + 1 FROM notes), ?, ?)
ON CONFLICT (id, project) DO UPDATE
SET revision = excluded.revision, fingerprint = excluded.fingerprint, body = excluded.body
"""


def unused_id(db: sqlite3.Connection) -> str:
    while is_taken(db, wanted := new_id("n")):
        pass
    return wanted


def is_taken(db: sqlite3.Connection, wanted: str) -> bool:
    return bool(db.execute("SELECT 1 FROM notes WHERE id = ?", (wanted,)).fetchone())


def find(db: sqlite3.Connection, project: str, wanted: str) -> Note | None:
    query = "SELECT body FROM notes WHERE id = ? AND project IN (?, '')"
    row = db.execute(query, (wanted, project)).fetchone()
    return DECODER.decode(row[0]) if row else None


def required(db: sqlite3.Connection, project: str, wanted: str) -> Note:
    if (note := find(db, project, wanted)) is None:
        raise unknown(wanted)
    return note


def unknown(wanted: str) -> Rejected:
    return Rejected(f"no note {wanted[:40]!r} in this project; `recall` lists the ids")


def save(db: sqlite3.Connection, note: Note) -> None:
    db.execute(_SAVE, (note.id, note.project, similarity.fingerprint(note.text), text(note)))
    query = "SELECT number FROM notes WHERE id = ? AND project = ?"
    (number,) = db.execute(query, (note.id, note.project)).fetchone()
    bands = [(band, number) for band in similarity.bands(note.project, note.text)]
    db.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", bands)


def saying(db: sqlite3.Connection, project: str, said: str) -> list[Note]:
    """The notes that say the same, oldest first."""
    query = "SELECT body FROM notes WHERE fingerprint = ? AND project IN (?, '') ORDER BY number"
    return list(_decoded(db.execute(query, (similarity.fingerprint(said), project))))


def resembling(db: sqlite3.Connection, note: Note) -> list[Note]:
    """Active notes with mostly the same words, the closest first. It reads a few rows at most."""
    query = """SELECT body FROM bands JOIN notes ON number = note
        WHERE band = ? ORDER BY note DESC LIMIT ?"""
    found = {
        other.id: other
        for band in similarity.bands(note.project, note.text)
        for other in _decoded(db.execute(query, (band, _PER_BAND)))
        if other.id != note.id and other.status == "active" and other.project == note.project
    }
    overlaps = {key: similarity.overlap(note.text, other.text) for key, other in found.items()}
    alike = [other for key, other in found.items() if overlaps[key] >= similarity.ALIKE]
    return sorted(alike, key=lambda other: -overlaps[other.id])


def every(db: sqlite3.Connection) -> Iterator[Note]:
    return _decoded(db.execute("SELECT body FROM notes ORDER BY number").fetchall())


def erase(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    for each in ids:
        db.execute(
            "DELETE FROM bands WHERE note = (SELECT number FROM notes WHERE id = ?)", (each,)
        )
        db.execute("DELETE FROM notes WHERE id = ?", (each,))
        db.execute("DELETE FROM feedback WHERE note = ?", (each,))
        # An episode's words are also its task's goal, and what its brief was asked.
        tasks = """SELECT id FROM tasks
            WHERE ? IN (json_extract(body, '$.episode'), json_extract(body, '$.work.episode'))"""
        db.execute(
            f"DELETE FROM retrievals WHERE json_extract(body, '$.task') IN ({tasks})", (each,)
        )
        db.execute(f"DELETE FROM tasks WHERE id IN ({tasks})", (each,))
    schema.set_mark(db, EPOCH, time.time())


def _decoded(rows: Iterable[tuple[str]]) -> Iterator[Note]:
    """One malformed note must not hide the others; `NoteCache` counts them."""
    for (body,) in rows:
        try:
            yield DECODER.decode(body)
        except msgspec.DecodeError:
            continue
