"""Record which notes an answer gave, for feedback to refer to and for a person to look at."""

import sqlite3
from collections.abc import Sequence

from lodemap_memory import retrievals, tasks
from lodemap_memory.retrievals import Retrieval
from lodemap_server.api.shown_notes import ShownNote
from lodemap_server.handlers.notes.note_context import NoteContext


def add_given(retrieval: Retrieval, given: Sequence[ShownNote]) -> None:
    retrieval.notes += [note.id for note in given]


def record(
    db: sqlite3.Connection, project: str, context: NoteContext, retrieval: Retrieval, task_id: str
) -> None:
    task = tasks.touch(db, project, context.connection, task_id, context.now)
    retrieval.connection, retrieval.task = context.connection, task.id if task else ""
    retrievals.record(db, project, retrieval)
