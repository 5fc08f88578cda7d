"""Read notes from our export, from Slimdex's `memory.json` and from Markdown; write our own."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import msgspec
from msgspec import Struct

from lodemap_memory import writing
from lodemap_memory.errors import Rejected
from lodemap_memory.exchange import markdown
from lodemap_memory.model import Anchor, Kind, Note, Provenance, Scope, Status

EXPORT_FORMAT = 1
_KINDS: dict[str, Kind] = {
    **{kind: kind for kind in get_args(Kind)},
    "user": "preference",
    "feedback": "rule",
    "project": "fact",
}
_SCOPES: dict[str, Scope] = {"global": "global", "branch": "branch"}
_STATES: dict[str, Status] = {state: state for state in get_args(Status)}
_ID = re.compile(r"n[a-z0-9]{6}")


class Incoming(Struct):
    """A note from a file, or why one could not be read."""

    origin: str
    note: Note | None = None
    targets: list[str] = []
    """Anchors that have yet to be looked up in the code."""
    error: str = ""


def read(name: str, document: str, now: float) -> list[Incoming]:
    """One malformed note costs no other."""
    try:
        if name.lower().endswith(".json") or document.lstrip().startswith('{"'):
            return list(_from_json(name, document, now))
        return [from_markdown(name, document, now)]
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
    if version != 1:
        raise Rejected(f"its version is {version!r:.20}, and only 1 is known; upgrade lodemap")
    for number, item in enumerate(items, 1):
        try:
            note = msgspec.convert(item, Note) if is_ours else _from_slimdex(item, now)
            note.id = note.id if _ID.fullmatch(note.id) else ""
            for moment in note.created, note.updated, note.occurred or 0:
                writing.iso(moment)
            msgspec.json.encode(note)
            yield Incoming(f"{name} item {number}", writing.tidy(note))
        except (Rejected, ValueError, OverflowError, msgspec.ValidationError) as problem:
            yield Incoming(f"{name} item {number}", error=str(problem))


def _from_slimdex(fact: Any, now: float) -> Note:
    if not isinstance(fact, dict) or not isinstance(fact.get("text"), str):
        raise Rejected("it has no `text`")
    return Note(
        id="",
        text=fact["text"],
        tags=_listed(fact.get("tags")),
        created=_moment(fact.get("created"), now),
        provenance=Provenance(client="Slimdex", looking_at=_items(fact.get("context"))),
    )


def from_markdown(name: str, document: str, now: float) -> Incoming:
    fields, body = markdown.parse(document)
    if isinstance(nested := fields.get("metadata"), dict):
        fields = nested | fields

    def said(*keys: str) -> str:
        return next((v.strip() for key in keys if isinstance(v := fields.get(key), str) and v), "")

    title, description = said("title", "name"), said("description")
    parts = [description * (description not in body), body.strip()]
    kinds = [said(key).lower() for key in ("kind", "class", "type")]
    note = Note(
        id=said("id") if _ID.fullmatch(said("id")) else "",
        text="\n\n".join(filter(None, parts)) or title,
        title=title,
        kind=next((_KINDS[kind] for kind in kinds if kind in _KINDS), "fact"),
        tags=_listed(fields.get("tags")),
        pinned=said("pinned").lower() in ("true", "yes", "on", "1"),
        confidence=_confidence(said("confidence")),
        scope=_SCOPES.get(said("scope").lower(), "project"),
        branch=said("branch"),
        status=_STATES.get(said("state", "status").lower(), "active"),
        created=_moment(said("created", "date"), now),
        occurred=_moment(said("occurred_at"), 0) or None,
        steps=_items(fields.get("steps")),
        caveats=_items(fields.get("caveats")),
    )
    anchors = fields.get("anchors")
    for given in anchors if isinstance(anchors, list) else ():
        with contextlib.suppress(msgspec.ValidationError):
            note.anchors.append(msgspec.convert(given, Anchor, strict=False))
    return Incoming(name, writing.tidy(note), _listed(anchors))


def to_markdown(note: Note) -> str:
    fields = {
        "id": note.id,
        "title": note.title,
        "kind": note.kind,
        "tags": note.tags,
        "pinned": note.pinned or None,
        "confidence": note.confidence if note.confidence < 1 else None,
        "scope": note.scope if note.scope in _SCOPES else "",
        "branch": note.branch,
        "state": "" if note.status == "active" else note.status,
        "created": writing.iso(note.created),
        "occurred_at": "" if note.occurred is None else writing.iso(note.occurred),
        "steps": note.steps,
        "caveats": note.caveats,
        "anchors": json.loads(msgspec.json.encode(note.anchors)),
    }
    return markdown.compose(fields, note.text)


def _items(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def _listed(value: Any) -> list[str]:
    return _items(value.strip("[]").split(",") if isinstance(value, str) else value)


def _moment(value: Any, otherwise: float) -> float:
    try:
        return writing.moment_of(value) if isinstance(value, str) else otherwise
    except Rejected:
        return otherwise


def _confidence(value: str) -> float:
    try:
        if value.endswith("%"):
            return float(value[:-1]) / 100
        return float(
            {"high": "1", "medium": "0.7", "low": "0.4", "": "1"}.get(value.lower(), value)
        )
    except ValueError:
        raise Rejected(f"its confidence {value[:20]!r} is not a number from 0 to 1") from None
