"""Record which notes an answer gave, for feedback to refer to and for a person to look at."""

import sqlite3
from collections.abc import Sequence

from lodemap_memory import retrievals, tasks
from lodemap_memory.retrievals import Given, Retrieval
from lodemap_server.api.shown_notes import ShownNote, marks
from lodemap_server.handlers.notes.note_context import NoteContext

_MOST_KEPT = 200
"""Of one answer, so that a long listing does not push out what all the others gave."""


def add_given(retrieval: Retrieval, given: Sequence[ShownNote]) -> None:
    """They are previews, which are short."""
    retrieval.notes = list(dict.fromkeys([*retrieval.notes, *(note.id for note in given)]))
    retrieval.given += [
        Given(
            *(note.id, note.kind, note.state, note.text, note.title),
            *(marks(note), note.steps, note.caveats),
            is_team=note.scope == "team",
        )
        for note in given[:_MOST_KEPT]
    ]


def record(
    db: sqlite3.Connection, project: str, context: NoteContext, retrieval: Retrieval, task_id: str
) -> None:
    task = tasks.touch(db, project, context.connection, task_id, context.now)
    retrieval.connection, retrieval.task = context.connection, task.id if task else ""
    retrievals.record(db, project, retrieval)
