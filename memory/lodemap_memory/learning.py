"""Apply feedback to notes. Each verdict is also kept, in a log that is only ever added to."""

import sqlite3
from collections.abc import Iterable
from itertools import permutations

import msgspec

from lodemap_memory.errors import Rejected
from lodemap_memory.model import Lesson, Note
from lodemap_memory.retrievals import Retrieval
from lodemap_memory.storage import notes
from lodemap_memory.storage.store import text
from lodemap_memory.verdicts import Overall, Rating

REASONS = "contradicted, superseded, outdated, unsupported or withdrawn"
MOST_LESSONS = 16
_MOST_RELATED = 12


def apply(
    db: sqlite3.Connection,
    project: str,
    note: Note,
    item: Rating,
    retrieval: Retrieval | None,
    now: float,
) -> None:
    _check(db, project, note, item, retrieval)
    learning = note.learning
    if item.verdict in ("used", "irrelevant") and retrieval and retrieval.query:
        others = [lesson for lesson in learning.lessons if lesson.query != retrieval.query]
        lesson = Lesson(retrieval.query, item.verdict == "used")
        learning.lessons = [*others, lesson][-MOST_LESSONS:]
    if item.effect:
        learning.effects[item.effect] = learning.effects.get(item.effect, 0) + 1
    match item.verdict:
        case "used":
            learning.uses, learning.last_used = learning.uses + 1, now
            note.status = "active" if note.status == "expired" else note.status
        case "stale":
            note.status = "superseded" if item.reason == "superseded" else "stale"
            note.reason, note.replacement = item.reason or "", item.replacement
        case "confirm":
            note.status, note.reason, note.replacement, note.updated = "active", "", "", now
        case "forget":
            if note.status != "archived":
                note.before_forgetting = note.status, note.reason
            note.status, note.reason = "archived", item.reason or ""
        case "restore":
            _restore(note, now)
    notes.save(db, note)
    # It says nothing of a note, and the first release would take a word it lacks for damage.
    if item.verdict != "restore":
        log(db, project, retrieval, note.id, item, now)


def _restore(note: Note, now: float) -> None:
    if note.status_at(now) in ("active", "stale"):
        raise Rejected("it is not forgotten; `confirm` says that a note still holds")
    was = note.before_forgetting if note.status == "archived" else ("active", "")
    note.status, note.reason = was
    note.before_forgetting, note.updated = ("active", ""), now
    if note.status == "active":
        note.replacement = ""


def _check(
    db: sqlite3.Connection, project: str, note: Note, item: Rating, retrieval: Retrieval | None
) -> None:
    if item.verdict == "stale" and item.reason is None:
        raise Rejected(f"`stale` needs a `reason`: {REASONS}")
    if item.reason == "superseded" and not item.replacement:
        raise Rejected("`superseded` needs a `replacement`: remember the new note, and give its id")
    if item.replacement and notes.required(db, project, item.replacement).id == note.id:
        raise Rejected("a note cannot be its own replacement")
    if item.effect and (note.kind != "procedure" or item.verdict != "used"):
        raise Rejected("`effect` goes with the verdict `used`, on a procedure")
    if item.verdict == "irrelevant" and not (retrieval and retrieval.query):
        raise Rejected("no query that brought it up is known; give the `retrieval` of one")
    is_rating = item.verdict in ("used", "irrelevant")
    if is_rating and retrieval and item in verdicts(db, retrieval.id):
        raise Rejected(f"retrieval {retrieval.id} already has that verdict")


def log(
    db: sqlite3.Connection,
    project: str,
    retrieval: Retrieval | None,
    note: str,
    what: Rating | Overall,
    now: float,
) -> None:
    query = "INSERT INTO feedback (project, at, retrieval, note, body) VALUES (?, ?, ?, ?, ?)"
    db.execute(query, (project, now, retrieval.id if retrieval else "", note, text(what)))


def verdicts(db: sqlite3.Connection, retrieval: str) -> list[Rating]:
    rows = db.execute("SELECT body FROM feedback WHERE retrieval = ? AND note != ''", (retrieval,))
    return [msgspec.json.decode(body, type=Rating) for (body,) in rows]


def history(db: sqlite3.Connection, note: Note) -> list[tuple[float, Rating]]:
    query = "SELECT at, body FROM feedback WHERE note = ? AND ? IN (project, '') ORDER BY number"
    rows = db.execute(query, (note.id, note.project))
    return [(at, msgspec.json.decode(body, type=Rating)) for at, body in rows]


def is_rated(db: sqlite3.Connection, retrieval: str) -> bool:
    return bool(db.execute("SELECT 1 FROM feedback WHERE retrieval = ?", (retrieval,)).fetchone())


def relate(db: sqlite3.Connection, project: str, ids: Iterable[str], why: str) -> None:
    group = [note for key in dict.fromkeys(ids) if (note := notes.find(db, project, key))]
    changed = {}
    for note, other in permutations(group[:_MOST_RELATED], 2):
        if other.id not in note.learning.related:
            related = [*note.learning.related.items(), (other.id, why)]
            note.learning.related = dict(related[-_MOST_RELATED:])
            changed[note.id] = note
    for note in changed.values():
        notes.save(db, note)
