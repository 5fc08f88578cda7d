"""Upkeep for idle times. It changes the state of notes, and deletes none."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from lodemap_memory import learning, similarity, tasks
from lodemap_memory.model import DAY, Note
from lodemap_memory.salience import salience
from lodemap_memory.storage import backups, notes, schema
from lodemap_memory.storage.store import NoteStore

CONSOLIDATED = "consolidated"
_FADED = 0.1
_MOST_EVIDENCE = 64
_BATCH = 50
_TELLING = re.compile(r"not|no|never|without|t|.*[\d_].*")


class Done(Struct):
    expired: int = 0
    merged: int = 0
    closed_tasks: int = 0


def consolidate(store: NoteStore, now: float, should_stop: Callable[[], bool] = bool) -> Done:
    """In short transactions, so that writers never wait long. What is left waits for next time."""
    done = Done()
    if not store.exists:
        return done
    backups.rotate(store, now)
    with store.reading() as db:
        since = schema.mark(db, CONSOLIDATED)
        due = [
            note
            for note in notes.every(db)
            if note.status == "active" and (note.created >= since or _has_expired(note, now))
        ]
    for start in range(0, len(due), _BATCH):
        if should_stop():
            return done
        with store.writing() as db:
            for note in due[start : start + _BATCH]:
                if current := notes.find(db, note.project, note.id):
                    _settle(db, current, now, done)
    with store.writing() as db:
        done.closed_tasks = tasks.close_idle(db, now)
        db.execute("DELETE FROM receipts WHERE at < ?", (now - DAY,))
        schema.set_mark(db, CONSOLIDATED, now)
    return done


def _has_expired(note: Note, now: float) -> bool:
    has_faded = note.kind == "episode" and not note.pinned and salience(note, now) < _FADED
    return has_faded or note.status_at(now) == "expired"


def _settle(db: sqlite3.Connection, note: Note, now: float, done: Done) -> None:
    if note.status != "active":
        return
    if _has_expired(note, now):
        note.status = "expired"
        notes.save(db, note)
        done.expired += 1
        return
    alike = []
    for other in notes.resembling(db, note):
        older, newer = sorted([note, other], key=lambda each: each.created)
        if _can_merge(older, newer):
            _merge(older, newer)
            notes.save(db, older)
            notes.save(db, note := newer)
            done.merged += 1
        else:
            alike.append(other.id)
    for key in alike[:2]:
        learning.relate(db, note.project, [note.id, key], "similar")


def _can_merge(older: Note, newer: Note) -> bool:
    if older.kind != newer.kind or older.kind not in ("episode", "procedure") or older.pinned:
        return False
    if any(map(_TELLING.fullmatch, similarity.words(older.text) ^ similarity.words(newer.text))):
        return False
    if older.kind == "episode":
        return older.outcomes.keys() == newer.outcomes.keys()
    return similarity.overlap(" ".join(older.steps), " ".join(newer.steps)) >= similarity.ALIKE


def _merge(older: Note, newer: Note) -> None:
    """The newer one goes on, with the evidence and the record of both."""
    ours, theirs = newer.learning, older.learning
    newer.evidence = [*older.evidence, f"merged from {older.id}", *newer.evidence][-_MOST_EVIDENCE:]
    newer.caveats = list(dict.fromkeys(older.caveats + newer.caveats))
    newer.outcomes = dict(Counter(older.outcomes) + Counter(newer.outcomes))
    newer.confidence = max(older.confidence, newer.confidence)
    ours.effects = dict(Counter(theirs.effects) + Counter(ours.effects))
    ours.uses, ours.repeats = ours.uses + theirs.uses, ours.repeats + theirs.repeats + 1
    ours.lessons = (theirs.lessons + ours.lessons)[-learning.MOST_LESSONS :]
    ours.related = {k: v for k, v in (theirs.related | ours.related).items() if k != newer.id}
    older.status, older.replacement = "merged", newer.id
