"""Notes that come unasked, on the code that an answer shows."""

from collections.abc import Collection, Iterator, Sequence

from lodemap_index.api.text import needle
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Anchor, Note
from lodemap_server.api.shown_notes import ShownNote
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.code_digests import mentions_clues, short
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.staleness import AnchorState
from lodemap_server.storage.notes.service import SHORT_TIMEOUT

Span = tuple[str, int, int]

_MOST_ON_CODE = 3
_ON_CODE = 160
_MOST_IN_HOVER, _IN_HOVER = 6, 1000
_MOST_VISITED = 4


def in_files(context: NoteContext, paths: Collection[str]) -> list[tuple[Note, AnchorState]]:
    """The active notes on code that is in some files, or that was until it went."""
    if not (by_path := context.visible.by_path):
        return []
    prefix, entries = context.service.checkout.prefix, context.call.query.snapshot.entries
    anchored = [pair for path in paths for pair in by_path.get(prefix + path, ())]
    words = [entries[path].vocabulary for path in paths if path in entries]
    anchored += [
        (note, anchor)
        for note, anchor in _strays(context)
        if not anchor.name
        or any(needle(short(anchor.name)) in each or mentions_clues(each, anchor) for each in words)
        or any(context.checker.local(path) in paths for path, _ in anchor.followed)
    ]
    found = {
        id(a): (note, context.checker.place(a)) for note, a in anchored if context.is_active(note)
    }
    return [(note, placed) for note, placed in found.values() if placed.path in paths]


def _strays(context: NoteContext) -> Iterator[tuple[Note, Anchor]]:
    """The anchors whose code is no longer where it was."""
    entries, known = context.call.query.snapshot.entries, context.visible.strays
    for stored, pairs in context.visible.by_path.items():
        if (path := context.checker.local(stored)) is not None:
            digest = entries[path].digest if path in entries else b""
            if stored not in known or known[stored][0] != digest:
                movable = [pair for pair in pairs if pair[1].form != "folder"]
                known[stored] = (
                    digest,
                    [p for p in movable if not context.checker.is_in_place(path, p[1].name)],
                )
            yield from known[stored][1]


def on_spans(context: NoteContext, spans: Sequence[Span]) -> list[Note]:
    """The notes on some lines, the most exact first. Line 0 is the code that is gone."""
    ranks: dict[str, tuple[int, int, float]] = {}
    for note, place in in_files(context, {path for path, _, _ in spans}):
        for position, (path, first, last) in enumerate(spans):
            if place.path == path and place.line <= last and first <= place.end_line:
                is_inside = bool(place.name) and first <= place.line
                rank = 0 if is_inside else place.end_line - place.line, position, -note.created
                if context.may_offer(note):
                    ranks[note.id] = min(rank, ranks.get(note.id, rank))
    return [context.visible.by_id[key] for key in sorted(ranks, key=ranks.__getitem__)]


def on_code(call: Call, spans: Sequence[Span]) -> tuple[list[ShownNote], int]:
    """The notes on some lines, briefly, and how many more."""
    context = NoteContext(call, SHORT_TIMEOUT)
    try:
        found = context.arranged(on_spans(context, spans))
    except StoreProblem as problem:
        call.warnings.append(f"notes are not shown: {problem}")
        return [], 0
    shown = [context.shown(note, _ON_CODE) for note in found[:_MOST_ON_CODE]]
    for each in shown:
        here = [a for a in each.anchors if any(a.path == path for path, _, _ in spans)]
        each.anchors, each.tags = here[:2], []
    context.keep_track()
    return shown, len(found) - len(shown)


def on_symbols(call: Call, spans: Sequence[Span]) -> tuple[list[ShownNote], int]:
    """For a person's hover: the notes on just the symbols that are declared on some lines."""
    context = NoteContext(call, SHORT_TIMEOUT)
    try:
        placed = in_files(context, {path for path, _, _ in spans})
    except StoreProblem:
        return [], 0
    found = {n.id: n for n, p in placed if p.name and (p.path, p.line, p.line) in spans}
    newest = sorted(found.values(), key=lambda note: -note.created)
    shown = [context.shown(note, _IN_HOVER) for note in newest[:_MOST_IN_HOVER]]
    return shown, len(found) - len(shown)


def visited(call: Call, tool: str, spans: Sequence[Span]) -> None:
    """Add a call to the journal, by the names of what it showed, since lines move."""
    # An answer that ranges widely says little about where the work is.
    is_wide = len(spans) > _MOST_VISITED and tool != "edit"
    targets = [target_of(call, span) for span in spans[: 1 if is_wide else _MOST_VISITED]]
    call.memory.visited(tool, list(dict.fromkeys(targets)), NoteContext(call).connection)


def target_of(call: Call, span: Span) -> str:
    """The innermost symbol that holds some lines, its decorators aside, or else their file."""
    path, first, last = span
    outline = call.side_query.outline(path)
    around = [s for s in outline.symbols if s.line <= min(first + 3, last) <= last <= s.end_line]
    inner = min(around, key=lambda symbol: symbol.end - symbol.start, default=None)
    return f"{path}#{outline.qualified(inner)}" if inner else path
