"""The dashboard's views of the notes: the list, the graph and the store."""

import contextlib
from collections import Counter

from lodemap_base.wording import iso
from lodemap_index.api.types import shortened
from lodemap_memory import learning
from lodemap_memory.model import Note
from lodemap_memory.salience import salience
from lodemap_memory.storage import backups
from lodemap_memory.storage.notes import unknown
from lodemap_server.api.dashboard import (
    NO_CODE,
    Backup,
    NoteGraph,
    NoteNode,
    NoteRequest,
    Notes,
    NotesRequest,
    OneNote,
    Said,
    Stored,
)
from lodemap_server.api.notes import label_of
from lodemap_server.api.operation import Request
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.standing import by_state, pins_left_out, standing
from lodemap_server.storage.notes.store import refusing

MOST_DOTS = 2000
_MOST_TAGS = 100
_MOST_VERDICTS = 50
_DOT_CHARS = 120


@refusing()
def notes(call: Call, request: NotesRequest) -> Notes:
    context = NoteContext(call)
    every = context.visible.notes
    call.warnings += context.visible.warnings
    found = _ordered(context, [note for note in every if _fits(context, note, request)], request)
    if request.query.strip():
        found = _matching(context, found, request.query.strip())
    tabs = {note.id: _tabs(context, note) for note in found}
    kinds = Counter[str](note.kind for note in found if request.show in tabs[note.id])
    found = [note for note in found if request.kind in (None, note.kind)]
    counts = Counter(tab for note in found for tab in tabs[note.id])
    found = [note for note in found if request.show in tabs[note.id]]
    offset = last_page_at_most(request.offset, request.limit, len(found))
    listed = found[offset : offset + request.limit]
    with context.service.reading() as (db, _):
        page = [context.whole(note, db) for note in listed]
    tags = Counter(tag for note in every for tag in note.tags).most_common(_MOST_TAGS)
    context.keep_track()
    return Notes(
        notes=page,
        total=len(found),
        offset=offset,
        stored=len(every),
        counts=dict(counts),
        kinds=dict(kinds.most_common()),
        tags=sorted(tag for tag, _ in tags),
        left_out=pins_left_out(context, listed),
    )


@refusing()
def one_note(call: Call, request: NoteRequest) -> OneNote:
    context = NoteContext(call)
    note = context.visible.on_every_branch.by_id.get(request.id)
    if (note := note or context.service.stored().get(request.id)) is None:
        raise unknown(request.id)
    # Judging may take a while, and an open store keeps writers waiting.
    targets = [label_of(each) for each in context.placed(note)]
    with context.service.reading() as (db, _):
        shown, said = context.whole(note, db), learning.said_of_note(db, note)
    others = [context.visible.by_id[key] for key in (*shown.contradicted_by, *shown.contradicts)]
    return OneNote(
        notes=[shown, *map(context.shown, others)],
        history=[Said(iso(each.at), each.rating, each.client) for each in said[-_MOST_VERDICTS:]],
        history_total=len(said),
        targets=targets,
        left_out=pins_left_out(context, [note, *others]),
    )


def last_page_at_most(offset: int, limit: int, total: int) -> int:
    """The last page takes the place of one that has emptied."""
    return offset if offset < total else max(0, total - 1) // limit * limit


def _fits(context: NoteContext, note: Note, request: NotesRequest) -> bool:
    return (
        request.scope in (None, note.scope)
        and (not request.tag or request.tag in note.tags)
        and (not request.path or _is_about(context, note, request.path, request.symbol))
    )


def _is_about(context: NoteContext, note: Note, path: str, symbol: str) -> bool:
    if path == NO_CODE:
        return not note.anchors
    return any(
        each.path.startswith(path) if path.endswith("/") else each.path == path
        for each in context.placed(note)
        if symbol in ("", each.name)
    )


def _ordered(context: NoteContext, found: list[Note], request: NotesRequest) -> list[Note]:
    found = sorted(found, key=lambda note: note.created)
    if request.order != "oldest":
        found.reverse()
    if request.order == "salience":
        found.sort(key=lambda note: -salience(note, context.now))
    return found


def _matching(context: NoteContext, found: list[Note], query: str) -> list[Note]:
    """Every note that holds all of the words, and then what else `recall` would give."""
    words, allowed = query.casefold().split(), {note.id for note in found}
    matches = context.matches(query, lambda note: note.id in allowed)
    places = {match.note.id: place for place, match in enumerate(matches)}
    literal = [note for note in found if all(map(_searched(note).__contains__, words))]
    literal.sort(key=lambda note: places.get(note.id, len(places)))
    taken = {note.id for note in literal}
    return literal + [m.note for m in matches if not m.weak and m.note.id not in taken]


def _searched(note: Note) -> str:
    targets = [anchor.target for anchor in note.anchors]
    parts = note.id, note.title, note.text, *note.tags, *note.steps, *note.caveats, *targets
    return "\n".join(parts).casefold()


def _tabs(context: NoteContext, note: Note) -> list[str]:
    """The choices of `show` that list it."""
    is_current = standing(context, note) != "retired"
    return [
        "all",
        standing(context, note),
        *(["current"] if is_current else []),
        *(["pinned"] if is_current and note.pinned else []),
    ]


@refusing()
def note_graph(call: Call, request: Request) -> NoteGraph:
    context = NoteContext(call)
    call.warnings += context.visible.warnings
    # A note that was replaced stays, as the far end of that link.
    every = [n for n in context.visible.notes if n.replacement or standing(context, n) != "retired"]
    drawn = sorted(every, key=lambda note: -salience(note, context.now))[:MOST_DOTS]
    places = {note.id: place for place, note in enumerate(drawn)}
    links: dict[tuple[int, ...], str] = {}
    for place, note in enumerate(drawn):
        for key, why in note.learning.related.items():
            if key in places:
                links.setdefault(tuple(sorted((place, places[key]))), why)
        if note.replacement in places:
            links[tuple(sorted((place, places[note.replacement])))] = note.status
    return NoteGraph(
        dots=[_note_node(context, note) for note in drawn],
        links=[(first, second, why) for (first, second), why in links.items()],
        total=len(every),
        stale=by_state(context).get("stale", 0),
    )


def _note_node(context: NoteContext, note: Note) -> NoteNode:
    return NoteNode(
        note.id,
        note.kind,
        standing(context, note),
        round(salience(note, context.now), 2),
        shortened(note.title or " ".join(note.text.split()), _DOT_CHARS),
        list(dict.fromkeys(each.path for each in context.placed(note))),
        [(each.path, each.name) for each in context.placed(note) if each.name],
    )


def store(call: Call, request: Request) -> Stored:
    """By its files alone, so that a damaged store's backups are still listed."""
    kept = call.memory.store
    answer = Stored(path=str(kept.path), bytes=0, folder=str(kept.backups), backups=[])
    with contextlib.suppress(FileNotFoundError):
        answer.bytes = kept.path.stat().st_size
    for path in backups.listed(kept):
        with contextlib.suppress(FileNotFoundError):
            stat = path.stat()
            answer.backups.append(Backup(path.name, iso(stat.st_mtime), stat.st_size))
    return answer
