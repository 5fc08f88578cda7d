"""One project's notes and the global ones, in memory. It reads only what others have changed."""

import sqlite3
import threading
from collections.abc import Mapping

import msgspec

from lodemap_memory.model import Note
from lodemap_memory.storage import notes, schema


class NoteCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._source: tuple[str, float] | None = None
        self._revision = 0
        self._notes: dict[str, Note] = {}
        self.malformed: set[str] = set()

    def current(self, db: sqlite3.Connection, project: str) -> Mapping[str, Note]:
        """In the order of saving. It is the same object for as long as nothing changes."""
        with self._lock:
            (latest,) = db.execute("SELECT coalesce(max(revision), 0) FROM notes").fetchone()
            source = project, schema.mark(db, notes.EPOCH)
            if source != self._source or latest < self._revision:
                self._source, self._revision, self._notes, self.malformed = source, 0, {}, set()
            query = """SELECT number, id, body FROM notes
                WHERE revision > ? AND project IN (?, '')"""
            if rows := sorted(db.execute(query, (self._revision, project))):
                self._notes = dict(self._notes)
            for _, key, body in rows:
                try:
                    self._notes[key] = notes.DECODER.decode(body)
                except msgspec.DecodeError:
                    self.malformed.add(key)
            self._revision = latest
            return self._notes
