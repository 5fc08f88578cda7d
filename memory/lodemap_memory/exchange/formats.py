"""Read notes from our export, from Slimdex's `memory.json` and from Markdown; write our own."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import get_args

import msgspec
from msgspec import Struct

from lodemap_base.wording import iso
from lodemap_memory import writing
from lodemap_memory.errors import Rejected
from lodemap_memory.exchange import markdown
from lodemap_memory.exchange.fields import Fields
from lodemap_memory.model import Anchor, Kind, Note, Provenance, Scope, Status

EXPORT_FORMAT = 1
_KINDS: dict[str, Kind] = {
    **{kind: kind for kind in get_args(Kind)},
    "user": "preference",
    "feedback": "rule",
    "instruction": "rule",
    "project": "fact",
}
_SCOPES: dict[str, Scope] = {
    "project": "project",
    "team": "project",
    "branch": "branch",
    "global": "global",
}
_STATES: dict[str, Status] = {state: state for state in get_args(Status)}
_SWITCHES = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_MOST_FILES = 40
_ID = re.compile(r"n[a-z0-9]{6}")


class Incoming(Struct):
    """A note from a file, or why one could not be read."""

    origin: str
    note: Note | None = None
    targets: list[str] = []
    """Anchors that have yet to be looked up in the code."""
    error: str = ""
    doubts: list[str] = []
    """What was not understood, of a note that was read all the same."""
    is_rewritten: bool = False
    """Whether its file is one that another tool keeps up to date, under the same `name`."""


def read(name: str, document: str, now: float) -> list[Incoming]:
    """One malformed note costs no other."""
    try:
        if name.lower().endswith(".json") or document.lstrip().startswith('{"'):
            return list(_from_json(name, document, now))
        incoming = from_markdown(name, document, now)
        if incoming.note and incoming.is_rewritten:
            incoming.note.provenance.client = f"import of {PurePath(name).name}"
        return [incoming]
    except Rejected as problem:
        return [Incoming(name, error=str(problem))]


def export(notes: Sequence[Note]) -> str:
    kept = [msgspec.structs.replace(note, project="") for note in notes]
    document = msgspec.json.encode({"lodemap": EXPORT_FORMAT, "notes": kept})
    return msgspec.json.format(document, indent=1).decode() + "\n"


def _from_json(name: str, document: str, now: float) -> Iterator[Incoming]:
    try:
        found = json.loads(document)
    except (ValueError, RecursionError) as error:
        raise Rejected(f"it is not JSON: {error}") from None
    is_ours = isinstance(found, dict) and "lodemap" in found
    items = found.get("notes" if is_ours else "facts") if isinstance(found, dict) else None
    if not isinstance(items, list):
        raise Rejected("it is neither lodemap's export nor Slimdex's memory.json, with `facts`")
    version = found["lodemap"] if is_ours else found.get("version", 1)
    if version not in (1, "1"):
        raise Rejected(f"its version is {version!r:.20}, and only 1 is known; upgrade lodemap")
    for number, item in enumerate(items, 1):
        try:
            fields = Fields(item if isinstance(item, dict) else {})
            note = msgspec.convert(item, Note) if is_ours else _from_slimdex(fields, now)
            note.id = note.id if _ID.fullmatch(note.id) else ""
            msgspec.json.encode(note)
            yield Incoming(f"{name} item {number}", writing.tidy(note), doubts=fields.doubts)
        except (Rejected, ValueError, OverflowError, msgspec.ValidationError) as problem:
            yield Incoming(f"{name} item {number}", error=str(problem))


def _from_slimdex(fact: Fields, now: float) -> Note:
    if not fact.text("text"):
        raise Rejected("it has no `text`")
    return Note(
        id="",
        text=fact.text("text"),
        tags=fact.words("tags"),
        created=fact.moment("created") or now,
        provenance=Provenance(client="Slimdex", looking_at=fact.lines("context")),
    )


def from_markdown(name: str, document: str, now: float) -> Incoming:
    front, body = markdown.parse(document)
    fields = Fields(front["metadata"] | front if isinstance(front.get("metadata"), dict) else front)
    title, description = fields.text("title", "name"), fields.text("description")
    parts = [description if description not in body else "", body.strip()]
    created = fields.moment("created", "date", "modified")
    note = Note(
        id=fields.text("id") if _ID.fullmatch(fields.text("id")) else "",
        text="\n\n".join(filter(None, parts)) or title,
        title=title,
        kind=fields.choice(_KINDS, "kind", "class", "type") or "fact",
        tags=fields.words("tags"),
        pinned=fields.choice(_SWITCHES, "pinned") or False,
        confidence=fields.share("confidence"),
        scope=fields.choice(_SCOPES, "scope") or "project",
        branch=fields.text("branch"),
        branch_named=fields.moment("branch_named") or 0,
        status=fields.choice(_STATES, "state", "status") or "active",
        created=now if created is None else created,
        occurred=fields.moment("occurred_at"),
        steps=fields.lines("steps"),
        caveats=fields.lines("caveats"),
    )
    anchors = front.get("anchors")
    for given in anchors if isinstance(anchors, list) else ():
        try:
            if isinstance(given, dict):
                note.anchors.append(msgspec.convert(given, Anchor, strict=False))
        except msgspec.ValidationError as problem:
            fields.doubts.append(f"an anchor is left out: {problem}")
    targets = [each.strip("`'\"") for each in fields.words("anchors", "anchor")]
    is_rewritten = bool(fields.text("name") and fields.text("type"))
    return Incoming(
        name, writing.tidy(note), targets, doubts=fields.doubts, is_rewritten=is_rewritten
    )


def to_markdown(note: Note) -> str:
    fields = {
        "id": note.id,
        "title": note.title,
        "kind": note.kind,
        "tags": note.tags,
        "pinned": note.pinned or None,
        "confidence": note.confidence if note.confidence < 1 else None,
        "scope": note.scope if note.scope in ("branch", "global") else "",
        "branch": note.branch,
        "branch_named": iso(note.branch_named) if note.branch_named else "",
        "state": "" if note.status == "active" else note.status,
        "created": iso(note.created),
        "occurred_at": "" if note.occurred is None else iso(note.occurred),
        "steps": note.steps,
        "caveats": note.caveats,
        "anchors": json.loads(msgspec.json.encode([_briefly(each) for each in note.anchors])),
    }
    return markdown.compose(fields, note.text)


def _briefly(anchor: Anchor) -> Anchor:
    """Without its list of files, a digest still knows whether any has changed."""
    return msgspec.structs.replace(anchor, files={}) if len(anchor.files) > _MOST_FILES else anchor
