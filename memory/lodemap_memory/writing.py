"""Save a note, unless it is already there."""

import re
import sqlite3
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from lodemap_memory.agreement.peers import Peers
from lodemap_memory.errors import Rejected
from lodemap_memory.model import Anchor, Moment, Note
from lodemap_memory.storage import notes

LONGEST_TEXT = 20_000
MOST_ANCHORS = 20
_LONGEST_TITLE = 200
_MOST_TAGS = 20
_LONGEST_TAG = 60
_PASTED = re.compile(r"\x00|\x1b\[[0-9;]*m")
"""What comes along with a terminal's text."""


class Saved(Struct, omit_defaults=True):
    id: str
    repeat: bool = False
    revived: bool = False
    """Whether the repeat brought back a note that was put away."""
    similar: str = ""
    contradicts: list[Note] = []
    """The notes in use that it disagrees with, the newest first."""
    paraphrases: list[Note] = []


def tidy(note: Note) -> Note:
    """Check a note, and give its parts their one spelling."""
    note.text = _PASTED.sub("", note.text.replace("\r\n", "\n")).strip("\ufeff").strip()
    note.title = " ".join(note.title.split())
    tags = (" ".join(tag.split()).lstrip("#").lower() for tag in ",".join(note.tags).split(","))
    note.tags = list(dict.fromkeys(filter(None, tags)))
    if not note.text:
        raise Rejected("the text is empty; say what to remember")
    for what, size, most in (
        ("characters of text", len(note.text), LONGEST_TEXT),
        ("characters of title", len(note.title), _LONGEST_TITLE),
        ("tags", len(note.tags), _MOST_TAGS),
        ("characters in a tag", max(map(len, note.tags), default=0), _LONGEST_TAG),
        ("anchors", len(note.anchors), MOST_ANCHORS),
    ):
        if size > most:
            raise Rejected(f"{size} {what} is over the limit of {most}; shorten or split the note")
    if not 0 <= note.confidence <= 1:
        raise Rejected(f"confidence {note.confidence} is not between 0 and 1")
    return note


def remember(
    db: sqlite3.Connection, project: str, note: Note, peers: Peers, supersedes: str = ""
) -> Saved:
    """`peers` has the project's notes. Get it before the store is opened, as that reads them."""
    old = notes.required(db, project, supersedes) if supersedes else None
    if known := repeated(db, project, note):
        saved = Saved(known.id, repeat=True, revived=known.status_at(note.created) != "active")
        _reinforce(known, note)
        notes.save(db, note := known)
    else:
        note.pinned = note.pinned or (old is not None and old.pinned)
        saved = add(db, project, note)
        alike = [other.id for other in notes.resembling(db, note) if other.id != supersedes]
        saved.similar = next(iter(alike), "")
    if old is not None and old.id != note.id:
        old.status, old.replacement, old.updated = "superseded", note.id, note.created
        notes.save(db, old)
        peers.add(old)
    peers.add(note)
    saved.contradicts, saved.paraphrases = (
        [other for other in each if other.status_at(note.created) == "active"]
        for each in peers.of(note)
    )
    return saved


def add(db: sqlite3.Connection, project: str, note: Note) -> Saved:
    """The note takes the project, and an id if it has none that is free."""
    note.project = "" if note.scope == "global" else project
    if not note.id or notes.is_taken(db, note.id):
        note.id = notes.unused_id(db)
    notes.save(db, note)
    return Saved(note.id)


def repeated(db: sqlite3.Connection, project: str, note: Note) -> Note | None:
    return next((old for old in notes.saying(db, project, note.text) if _covers(old, note)), None)


def _covers(old: Note, new: Note) -> bool:
    """The same words about other code, or for a wider scope, are another note."""
    is_wide_enough = old.scope == "global" or (
        new.scope != "global" and old.scope != "team" and old.applies_on(new.branch)
    )
    ours, theirs = _given(old.anchors), _given(new.anchors)
    is_other_code = bool(ours and theirs) and ours.isdisjoint(theirs)
    is_other_event = None not in (old.occurred, new.occurred) and old.occurred != new.occurred
    is_other_title = bool(old.title and new.title) and old.title.lower() != new.title.lower()
    is_record = old.kind in ("episode", "procedure") and old.kind != new.kind
    can_hold_anchors = old.scope != "global" or not theirs
    is_other = is_other_code or is_other_event or is_other_title or is_record
    return is_wide_enough and can_hold_anchors and not is_other


def _given(anchors: list[Anchor]) -> set[str]:
    return {anchor.target for anchor in anchors if not anchor.found}


def _reinforce(old: Note, new: Note) -> None:
    """Saying it again vouches for it against today's code."""
    old.status, old.reason, old.replacement, old.updated = "active", "", "", new.created
    old.learning.repeats += 1
    old.kind = old.kind if new.kind == "fact" and old.kind != "working" else new.kind
    old.title = old.title or new.title
    old.tags = list(dict.fromkeys(old.tags + new.tags))[:_MOST_TAGS]
    old.pinned = old.pinned or new.pinned
    old.confidence = max(old.confidence, new.confidence)
    if old.scope != "global":
        given = _given(old.anchors)
        # What the text names and no longer leads to stays, and so keeps the note stale.
        again = {_short_name(anchor) for anchor in new.anchors}
        kept = {a.target: a for a in old.anchors if not (a.found and _short_name(a) in again)}
        for anchor in new.anchors:
            anchor.found = anchor.found and anchor.target not in given
            kept[anchor.target] = anchor
        old.anchors = list(kept.values())[:MOST_ANCHORS]


def _short_name(anchor: Anchor) -> str:
    """What stays when code moves."""
    return anchor.name.rpartition(".")[2] or anchor.path.rpartition("/")[2]


def moment_of(given: str) -> float:
    """A date or a time in ISO 8601; UTC if it names no zone."""
    try:
        moment = datetime.fromisoformat(given.strip())
        return msgspec.convert(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), Moment)
    except (ValueError, OverflowError, msgspec.ValidationError):
        raise Rejected(f"{given[:40]!r} is no date; write it like 2026-03-01T14:30") from None
