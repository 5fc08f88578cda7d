"""Change and erase notes, and place them in an editor's file."""

import sqlite3

import msgspec

from lodemap_base.errors import Refusal
from lodemap_index.navigation import places
from lodemap_memory import writing
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Note
from lodemap_memory.secrets import secret_in
from lodemap_memory.storage import backups, notes
from lodemap_server.api.notes import ChangeRequest, Erased, FileRequest, IdsRequest, InFile, Pin
from lodemap_server.api.operation import Answer
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes import automatic
from lodemap_server.handlers.notes.note_context import Desk
from lodemap_server.handlers.notes.remember import anchors_for, secret_warning
from lodemap_server.handlers.notes.staleness import Placed
from lodemap_server.storage.notes.service import BRIEF_PATIENCE
from lodemap_server.storage.notes.store import refusing

_PLAIN_FIELDS = ("text", "title", "kind", "tags", "confidence", "pinned")


def own_note(desk: Desk, key: str) -> Note:
    note = desk.visible.by_id.get(key) or desk.keeper.stored().get(key)
    if note is None:
        raise notes.unknown(key)
    if note.scope == "team":
        raise Refusal(f"{key} is the repository's file {note.source}; change or remove that")
    return note


@refusing()
def change(call: Call, request: ChangeRequest) -> Answer:
    desk = Desk(call)
    old = own_note(desk, request.id)
    given = {name: value for name in _PLAIN_FIELDS if (value := getattr(request, name)) is not None}
    new = writing.tidy(msgspec.structs.replace(old, **given))
    if request.anchors and old.scope == "global":
        raise Refusal(f"{old.id} is global, so it cannot be about this project's code")
    # Whoever rewrites a note vouches for it against today's code.
    if request.anchors is not None:
        given["anchors"] = anchors_for(desk, new, request.anchors)
    elif new.text != old.text:
        given["anchors"] = desk.corrected(old, anchors_for(desk, new, []))

    def write(db: sqlite3.Connection, project: str) -> None:
        note = notes.required(db, project, request.id)
        if request.was not in (None, note.text):
            raise Refusal(f"{note.id} was changed meanwhile; edit it again")
        note = msgspec.structs.replace(note, **given, updated=desk.now)
        if new.text != old.text and note.status in ("stale", "expired"):
            note.status, note.reason = "active", ""
        notes.save(db, writing.tidy(note))

    desk.keeper.write_once(desk.request_key, type(None), write)
    if secret := secret_in(new.prose):
        call.warnings.append(secret_warning(new.id, secret))
    after = Desk(call)
    return Answer(notes=[after.shown(own_note(after, new.id))])


@refusing()
def erase(call: Call, request: IdsRequest) -> Erased:
    desk = Desk(call)
    for key in request.ids:
        if key in desk.visible.by_id:
            own_note(desk, key)

    def write(db: sqlite3.Connection, project: str) -> list[str]:
        notes.erase(db, [notes.required(db, project, key).id for key in request.ids])
        return request.ids

    erased = desk.keeper.write_once(desk.request_key, list[str], write)
    call.warnings += [
        f"{path} may still hold it" for path in backups.erase(desk.keeper.store, erased)
    ]
    return Erased(ids=erased)


def in_file(call: Call, request: FileRequest) -> InFile:
    desk, answer = Desk(call, BRIEF_PATIENCE), InFile(pins=[])
    if (path := request.path) not in call.query.snapshot.entries:
        return answer
    try:
        placed = automatic.in_files(desk, [path])
    except StoreProblem as problem:
        call.warnings.append(f"notes are not shown: {problem}")
        return answer
    for note, place in sorted(placed, key=lambda pair: (pair[1].line, pair[0].created)):
        answer.pins.append(Pin(note.id, *_position(desk, place)))
    answer.notes = [desk.shown(note) for note in {note.id: note for note, _ in placed}.values()]
    return answer


def _position(desk: Desk, place: Placed) -> tuple[int, int, int]:
    query = desk.call.query
    if symbols := desk.judge.files[place.path].symbols.get(place.name):
        return places.located(query, place.path, symbols[0].at, symbols[0].name_end)[1:]
    source, line = query.source(place.path), max(1, place.line)
    return places.located(query, place.path, source.offset(line, 1), source.offset(line, 10**6))[1:]
