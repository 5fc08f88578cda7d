"""Answer a host's own read or edit with the notes on that code, and count it as recent work."""

import contextlib
import functools
import operator
import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path

from lodemap_base.filesystem import real_path
from lodemap_index.api import roots
from lodemap_index.api.workspace import Query
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Note
from lodemap_server.api.hook import HookRequest, HostEdit
from lodemap_server.handlers.hooks import episode, pointers
from lodemap_server.handlers.hooks.listener import Listener
from lodemap_server.handlers.hooks.pointers import indexed_file
from lodemap_server.handlers.notes import automatic
from lodemap_server.handlers.notes.automatic import Span

_BUDGET = 1500
_MOST_POINTERS = 3
_MOST_COMPARED, _MOST_LINES = 3000, 200
_WARNING_KINDS = ("rule", "gotcha", "preference", "decision")
_CODE_WORD = re.compile(
    r"`([\w.$]{3,60})(?:\(\))?`|\b([A-Za-z_]\w{2,60})\(\)"
    r"|\b([A-Za-z_]\w+(?:\.\w{2,})+|\w*(?:[a-z]_[a-z]|[a-z][A-Z][a-z])\w*)"
)
_AGAINST = re.compile(
    r"(?i)(?:\b(?:never|not|no|avoid|stop|instead of|rather than|over)|n't)\b[^.;,]{0,40}$"
)
_TITLE = "Notes in lodemap's memory on this code:"


def for_tool(listener: Listener, request: HookRequest) -> list[str]:
    call = listener.call
    query = call.query
    read = [
        (path, each.first, min(each.last or lines, lines))
        for each in request.seen
        if (path := indexed_file(query, each.path))
        if each.first <= (lines := query.snapshot.entries[path].lines)
    ]
    edits = [edit for edit in request.edits if _local(query, edit.path)]
    edited = [span for edit in edits for span in _spans_of(query, edit, request.has_run)]
    parts = []
    with contextlib.suppress(StoreProblem), listener.conversation.lock:
        if read or edits:
            parts.append(_notes_on(listener, edits, read + edited))
        if read:
            automatic.visited(call, "host read", read)
        if request.has_run:
            _record(listener, request, edited)
    found = [pointers.to_outline(query, path, request.read_lines) for path in request.reads]
    found += [
        pointers.to_edit(query, edit.path, edit.old, edit.new)
        for edit in request.edits
        # Once a file is written, it holds all of the new text, whether or not it did before.
        if not request.has_run or (edit.old and not edit.is_whole)
    ]
    return parts + [
        listener.once(text) for text in [*dict.fromkeys(filter(None, found))][:_MOST_POINTERS]
    ]


def _record(listener: Listener, request: HookRequest, edited: list[Span]) -> None:
    call = listener.call
    changed = [automatic.target_of(call, span) for span in edited]
    changed += filter(None, (_written(call.query, path) for path in request.written))
    if changed := list(dict.fromkeys(changed)):
        call.memory.visited("host edit", changed[:4], listener.context.connection)
    if request.task:
        episode.follow(listener, request.task)
    if request.our_tool == "edit":
        changed += episode.changed_by_edit(listener)
    episode.add_changes(listener, changed)
    run = episode.last_check(listener) if request.our_tool == "check" else request.tested
    if run is not None and _local(call.query, run.folder) is not None:
        episode.add_test_run(listener, run)


def _notes_on(listener: Listener, edits: list[HostEdit], spans: list[Span]) -> str:
    context = listener.context
    notes = [note for note in automatic.on_spans(context, spans) if not listener.knows(note)]
    # A rule from the start of a conversation is worth one reminder, where it is being broken.
    notes += [
        note
        for note in (context.visible.notes if edits else ())
        if note.kind in _WARNING_KINDS and any(_warns_of(note, edit) for edit in edits)
        if context.may_offer(note) and not listener.knows(note, "code") and note not in notes
    ]
    return listener.tell(_TITLE, notes, _BUDGET, "", "code")


def _warns_of(note: Note, edit: HostEdit) -> bool:
    """Whether an edit brings in a name that a note is against, or that a gotcha is about."""
    for name in _names_against(note.text, note.kind == "gotcha"):
        if name in edit.new:
            whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
            if len(whole.findall(edit.new)) > len(whole.findall(edit.old)):
                return True
    return False


@functools.lru_cache(16_384)
def _names_against(text: str, takes_all: bool) -> list[str]:
    return [
        found[1] or found[2] or found[3]
        for found in _CODE_WORD.finditer(text)
        if takes_all or _AGAINST.search(text[max(0, found.start() - 60) : found.start()])
    ]


def _spans_of(query: Query, edit: HostEdit, has_run: bool) -> Iterator[Span]:
    """The lines that an edit changes, without those that it only repeats to find its place.

    There are none if the file does not hold the text that it should, as after a failed edit.
    """
    if not (path := indexed_file(query, edit.path)):
        return
    source, lines = query.snapshot.source(path), query.snapshot.entries[path].lines
    old, new = (text.replace("\r\n", "\n").encode() for text in (edit.old, edit.new))
    if edit.is_whole and not has_run:
        old = source.data
    here, other = (new, old) if has_run else (old, new)
    start = source.data.find(here)
    if start < 0 or here == other or (not here and other in source.data):
        return
    if not other and (edit.is_whole or here.strip() == source.data.strip()):
        yield path, 1, lines + 1
    elif has_run and source.data.count(here) > 1:
        yield path, 0, 0  # Nothing says which of the places with that text was changed.
    else:
        top, changed = source.line_of(start), _changed(here.split(b"\n"), other.split(b"\n"))
        yield from ((path, top + n, top + n) for n in changed[:: 1 + len(changed) // _MOST_LINES])


def _changed(ours: list[bytes], theirs: list[bytes]) -> list[int]:
    """Which of our lines differ; where only theirs are more, the one before them."""
    skip = _shared(ours, theirs)
    tail = _shared(ours[skip:][::-1], theirs[skip:][::-1])
    middles = ours[skip : len(ours) - tail], theirs[skip : len(theirs) - tail]
    if max(map(len, middles)) > _MOST_COMPARED:
        return [skip, max(skip, len(ours) - tail - 1)]
    found = []
    for tag, first, end, _, _ in SequenceMatcher(None, *middles).get_opcodes():
        if tag != "equal":
            written = [n for n in range(skip + first, skip + end) if ours[n].strip()]
            found += written or [max(skip + first - 1, 0)]
    return found


def _shared(ours: list[bytes], theirs: list[bytes]) -> int:
    return sum(takewhile(bool, map(operator.eq, ours, theirs)))


def _written(query: Query, given: str) -> str:
    """Code, since a shell also writes logs and reports; or a file that is gone."""
    if path := indexed_file(query, given):
        return path if query.snapshot.language(path) else ""
    return "" if os.path.lexists(given) else _local(query, given) or ""


def _local(query: Query, given: str) -> str | None:
    """From the root, whether or not it exists. None outside it."""
    root, whole = query.snapshot.root, real_path(given)
    return Path(whole).relative_to(root).as_posix() if roots.is_inside(root, whole) else None
