"""Change and erase notes, and place them in an editor's file."""

import sqlite3

import msgspec

from lodemap_base.errors import Refusal
from lodemap_index.api import navigation
from lodemap_memory import procedures, writing
from lodemap_memory.errors import StoreProblem
from lodemap_memory.kinds import stored_kind
from lodemap_memory.model import Note
from lodemap_memory.secrets import secret_in
from lodemap_memory.storage import backups, notes
from lodemap_server.api.notes import ChangeRequest, Erased, FileRequest, IdsRequest, InFile, Pin
from lodemap_server.api.operation import Answer
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes import automatic
from lodemap_server.handlers.notes.changed_anchors import changed_anchors
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.remember import secret_warning
from lodemap_server.handlers.notes.staleness import AnchorState
from lodemap_server.storage.notes.service import SHORT_TIMEOUT
from lodemap_server.storage.notes.store import refusing

_PLAIN_FIELDS = ("text", "title", "kind", "tags", "confidence", "pinned")


def own_note(context: NoteContext, key: str) -> Note:
    note = context.visible.by_id.get(key) or context.service.stored().get(key)
    if note is None:
        raise notes.unknown(key)
    if note.scope == "team":
        raise Refusal(f"{key} is the repository's file {note.source}; change or remove that")
    return note


@refusing()
def change(call: Call, request: ChangeRequest) -> Answer:
    context = NoteContext(call)
    old = own_note(context, request.id)
    given = {name: value for name in _PLAIN_FIELDS if (value := getattr(request, name)) is not None}
    if request.kind:
        given["kind"] = stored_kind(request.kind)
    given |= procedures.corrections(given.get("kind", old.kind), request.steps, request.caveats)
    new = writing.tidy(msgspec.structs.replace(old, **given))
    is_rewritten = (new.text, new.steps, new.caveats) != (old.text, old.steps, old.caveats)
    if (anchors := changed_anchors(context, new, request, is_rewritten)) != old.anchors:
        given["anchors"] = anchors

    def write(db: sqlite3.Connection, project: str) -> None:
        note = notes.required(db, project, request.id)
        steps = note.steps + note.caveats
        if request.was not in (None, note.text) or request.was_steps not in (None, steps):
            raise Refusal(f"{note.id} was changed meanwhile; edit it again")
        note = msgspec.structs.replace(note, **given, updated=context.now)
        if is_rewritten and note.status in ("stale", "expired"):
            note.status, note.reason = "active", ""
        notes.save(db, writing.tidy(note))

    context.service.write_once(context.request_key, type(None), write)
    if secret := secret_in("\n".join([new.title, new.text, *new.steps, *new.caveats])):
        call.warnings.append(secret_warning(new.id, secret))
    after = NoteContext(call)
    return Answer(notes=[after.shown(own_note(after, new.id))])


@refusing()
def erase(call: Call, request: IdsRequest) -> Erased:
    context = NoteContext(call)
    for key in request.ids:
        if key in context.visible.by_id:
            own_note(context, key)

    def write(db: sqlite3.Connection, project: str) -> list[str]:
        notes.erase(db, [notes.required(db, project, key).id for key in request.ids])
        return request.ids

    erased = context.service.write_once(context.request_key, list[str], write)
    call.warnings += [
        f"{path} may still hold it" for path in backups.erase(context.service.store, erased)
    ]
    return Erased(ids=erased)


def in_file(call: Call, request: FileRequest) -> InFile:
    context, answer = NoteContext(call, SHORT_TIMEOUT), InFile(pins=[])
    if (path := request.path) not in call.query.snapshot.entries:
        return answer
    try:
        placed = automatic.in_files(context, [path])
    except StoreProblem as problem:
        call.warnings.append(f"notes are not shown: {problem}")
        return answer
    for note, place in sorted(placed, key=lambda pair: (pair[1].line, pair[0].created)):
        answer.pins.append(Pin(note.id, *_position(context, place)))
    answer.notes = [context.shown(note) for note in {note.id: note for note, _ in placed}.values()]
    return answer


def _position(context: NoteContext, place: AnchorState) -> tuple[int, int, int]:
    query = context.call.query
    if symbols := context.checker.files[place.path].symbols.get(place.name):
        return navigation.located(query, place.path, symbols[0].at, symbols[0].name_end)[1:]
    source, line = query.source(place.path), max(1, place.line)
    return navigation.located(
        query, place.path, source.offset(line, 1), source.offset(line, 10**6)
    )[1:]
