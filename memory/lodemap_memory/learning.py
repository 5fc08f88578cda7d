"""Apply feedback to notes. Each verdict is also kept, in a log that is only ever added to."""

import sqlite3
from collections.abc import Iterable
from itertools import permutations

import msgspec

from lodemap_memory import side_tables
from lodemap_memory.errors import Rejected
from lodemap_memory.model import Lesson, Note
from lodemap_memory.retrievals import Retrieval
from lodemap_memory.storage import notes
from lodemap_memory.storage.store import text
from lodemap_memory.verdicts import Logged, Overall, Rating

REASONS = "contradicted, superseded, outdated, unsupported or withdrawn"
MOST_LESSONS = 16
LONGEST_REMARK = 2000
_MOST_RELATED = 12


def apply(
    db: sqlite3.Connection,
    project: str,
    note: Note,
    item: Rating,
    retrieval: Retrieval | None,
    now: float,
    client: str = "",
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
        log(db, project, retrieval, note.id, item, now, client)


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
    if len(item.remark) > LONGEST_REMARK:
        raise Rejected(f"the `remark` is over {LONGEST_REMARK} characters; shorten it")
    if item.remark and item.verdict == "restore":
        raise Rejected("`restore` is not logged, so it takes no `remark`; `confirm` does")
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
    if is_rating and retrieval and _plain(item) in map(_plain, verdicts(db, retrieval.id)):
        raise Rejected(f"retrieval {retrieval.id} already has that verdict")


def _plain(item: Rating) -> Rating:
    return msgspec.structs.replace(item, remark="")


def log(
    db: sqlite3.Connection,
    project: str,
    retrieval: Retrieval | None,
    note: str,
    what: Rating | Overall,
    now: float,
    client: str = "",
) -> None:
    # The first release would take a rating with a field that it lacks for damage.
    body, remark = (_plain(what), what.remark) if isinstance(what, Rating) else (what, "")
    query = "INSERT INTO feedback (project, at, retrieval, note, body) VALUES (?, ?, ?, ?, ?)"
    row = project, now, retrieval.id if retrieval else "", note, text(body)
    number = db.execute(query, row).lastrowid
    if remark or client:
        side_tables.ensure(db, "feedback_details")
        db.execute("INSERT INTO feedback_details VALUES (?, ?, ?)", (number, remark, client))


def said_of_retrieval(db: sqlite3.Connection, retrieval: str) -> list[Logged]:
    return _logged(db, "retrieval = ? AND note != ''", retrieval)


def said_of_note(db: sqlite3.Connection, note: Note) -> list[Logged]:
    return _logged(db, "note = ? AND ? IN (project, '')", note.id, note.project)


def verdicts(db: sqlite3.Connection, retrieval: str) -> list[Rating]:
    return [each.rating for each in said_of_retrieval(db, retrieval)]


def history(db: sqlite3.Connection, note: Note) -> list[tuple[float, Rating]]:
    return [(each.at, each.rating) for each in said_of_note(db, note)]


def _logged(db: sqlite3.Connection, condition: str, *values: str) -> list[Logged]:
    query = f"SELECT number, at, body FROM feedback WHERE {condition} ORDER BY number"
    found = {
        number: Logged(at, msgspec.json.decode(body, type=Rating))
        for number, at, body in db.execute(query, values)
    }
    query = f"""SELECT number, remark, client FROM feedback
        JOIN feedback_details ON feedback_details.feedback = number WHERE {condition}"""
    for number, remark, client in side_tables.rows(db, "feedback_details", query, *values):
        found[number].rating.remark, found[number].client = remark, client
    return list(found.values())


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
