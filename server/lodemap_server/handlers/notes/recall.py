"""Handle `recall`."""

import re
from collections.abc import Callable

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import paths
from lodemap_index.api.types import shortened
from lodemap_memory import retrievals
from lodemap_memory.agreement import arrangement
from lodemap_memory.kinds import stored_kind
from lodemap_memory.model import Note, new_id
from lodemap_memory.retrievals import Retrieval, RetrievedNote
from lodemap_server.api.recall import RECALL, Recalled, RecallRequest
from lodemap_server.api.shown_notes import ShownNote, rendered
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.retrieval_log import add_given, record
from lodemap_server.storage.notes.store import refusing

_LONGEST_QUERY = 8000
_PER_NOTE, _LEAST_BUDGET, _OPENED_BUDGET = 400, 3000, 24_000
_FEWEST, _MOST_ARRANGED = 3, 24
"""A page of text has weak matches only to make up the first."""
_CURSOR = re.compile(r"(r\w{6})/([0-9]{1,9})")


@refusing()
def recall(call: Call, request: RecallRequest) -> Recalled:
    context, query = NoteContext(call), request.query.strip()
    if len(query) > _LONGEST_QUERY:
        raise Refusal(f"the query is over {_LONGEST_QUERY} characters; shorten it")
    call.warnings += context.visible.warnings
    # The last two name notes that an earlier answer has listed.
    if request.state == "all" or request.ids or request.cursor:
        context.visible = context.visible.on_every_branch
    if request.ids:
        answer = _opened(context, request)
    elif request.cursor:
        answer = _continued(context, request)
    else:
        entries = _ranked(context, query, request) if query else _newest(context, request)
        retrieval = Retrieval(
            new_id("r"), context.now, "recall", query[: retrievals.LONGEST_QUERY], []
        )
        answer = _page(context, request, retrieval, entries, 0)
    context.keep_track()
    return answer


def _filter(context: NoteContext, request: RecallRequest) -> Callable[[Note], bool]:
    within = paths.selector(context.call.query, request.path) if request.path else None
    tag = request.tag.strip().lstrip("#").lower()

    def has_state(note: Note) -> bool:
        if request.state is None:
            return context.is_active(note)
        if request.state == "archived":
            return not context.is_active(note)
        return request.state == "all" or context.state(note)[0] == request.state

    return lambda note: (
        stored_kind(request.kind or "") in ("", note.kind)
        and request.scope in (None, note.scope)
        and (not tag or tag in note.tags)
        and note.confidence >= request.min_confidence
        and has_state(note)
        and (within is None or any(within(each.path) for each in context.placed(note)))
    )


def _ranked(context: NoteContext, query: str, request: RecallRequest) -> list[RetrievedNote]:

    from lodemap_memory.search.associations import with_associates  # It loads NumPy.

    wanted = _filter(context, request)
    entries = with_associates(context.matches(query, wanted), context.visible.notes, wanted)
    return _arranged(context, entries, wanted, min(request.limit, _MOST_ARRANGED))


def _arranged(
    context: NoteContext, entries: list[RetrievedNote], wanted: Callable[[Note], bool], most: int
) -> list[RetrievedNote]:
    """Put the best matches beside what contradicts them. Only text leaves paraphrases out."""
    by_id, peers = {entry.id: entry for entry in entries}, context.peers
    leading = [entry for n, entry in enumerate(entries[:most]) if n < _FEWEST or not entry.weak]
    best = [context.visible.by_id[e.id] for e in leading]
    best = [note for note in best if context.is_active(note)]
    groups = arrangement.groups(best, peers, lambda n: context.holds_here(n) and wanted(n))
    group_of = {note.id: group for group in groups for note in group}
    ids = dict.fromkeys(
        key for e in entries for key in [n.id for n in group_of.get(e.id, ())] or [e.id]
    )
    if context.call.ask.for_text:
        for group in groups:
            once = {note.id for note in arrangement.without_paraphrases(group, peers)}
            ids = {key: None for key in ids if key in once or group_of.get(key) is not group}
    return [by_id.get(key) or RetrievedNote(key) for key in ids]


def _newest(context: NoteContext, request: RecallRequest) -> list[RetrievedNote]:
    notes = sorted(
        filter(_filter(context, request), context.visible.notes), key=lambda n: n.created
    )
    return [RetrievedNote(note.id) for note in reversed(notes)]


def _continued(context: NoteContext, request: RecallRequest) -> Recalled:
    if (found := _CURSOR.fullmatch(request.cursor.strip())) is None:
        raise Refusal(f"bad cursor {quoted(request.cursor)}; pass the one from the previous page")
    with context.service.reading() as (db, project):
        retrieval, entries = retrievals.frozen(db, project, found[1])
    return _page(context, request, retrieval, entries, int(found[2]))


def _page(
    context: NoteContext,
    request: RecallRequest,
    retrieval: Retrieval,
    entries: list[RetrievedNote],
    start: int,
) -> Recalled:
    known = context.visible.by_id
    budget = request.max_chars or max(_LEAST_BUDGET, _PER_NOTE * request.limit)
    answer = Recalled(
        total=len(entries),
        is_empty=not context.visible.on_every_branch.notes,
        words_only=context.is_words_only,
    )
    places = [n for n in range(start, len(entries)) if entries[n].id in known]
    page = places[: request.limit]
    counts_weak = context.call.ask.for_text and not request.cursor and not request.explain
    while counts_weak and len(page) > _FEWEST and _is_filling(context, entries, page):
        page.pop()
    for position in page:
        entry = entries[position]
        answer.notes.append(shown := context.shown(known[entry.id], entry=entry))
        shown.explanation = entry.explanation if request.explain else ""
    answer.retrieval = retrieval.id if retrieval.query and answer.notes else ""

    def count_rest() -> None:
        answer.left = len(places) - len(answer.notes)
        if counts_weak:
            answer.weak_left = sum(entries[n].weak for n in places[len(answer.notes) :])
        answer.cursor = f"{retrieval.id}/{places[len(answer.notes)]}" if answer.left else ""

    _fit(answer, budget, count_rest)
    if context.call.ask.from_editor:
        # An editor asks at each keystroke and on a timer, which is nothing to learn from.
        answer.retrieval = answer.cursor = ""
    elif answer.retrieval or answer.cursor or request.task_id:
        add_given(retrieval, answer.notes)
        is_recorded = False
        with context.recording("feedback and further pages are not possible"):
            with context.service.writing() as (db, project):
                record(db, project, context, retrieval, request.task_id)
                if answer.cursor and not start:
                    retrievals.freeze(db, retrieval.id, entries)
            is_recorded = True
        if not is_recorded:
            answer.retrieval = answer.cursor = ""
    return answer


def _is_filling(context: NoteContext, entries: list[RetrievedNote], page: list[int]) -> bool:
    """Whether the last is a weak match, and not half of a pair that disagrees."""
    last, before = entries[page[-1]], entries[page[-2]]
    if not last.weak:
        return False
    is_paired = not before.weak or len(page) == _FEWEST + 1
    rivals = context.links(context.visible.by_id[last.id]).contradictions if is_paired else ()
    return all(rival.id != before.id for rival in rivals)


def _opened(context: NoteContext, request: RecallRequest) -> Recalled:
    known = {**context.service.stored(), **context.visible.by_id}
    ids = list(dict.fromkeys(key.strip() for key in request.ids))[:100]
    found = [known[key] for key in ids if key in known]
    if not found:
        raise Refusal(f"no note {quoted(ids[0])} in this project; `recall` lists the ids")
    for note in found:
        context.placed(note)  # Judging may take a while, and an open store keeps writers waiting.
    with context.service.reading() as (db, _):
        answer = Recalled(total=len(found), notes=[context.whole(note, db) for note in found])
    answer.unknown = [key[:40] for key in ids if key not in known]

    def count_rest() -> None:
        answer.left = len(found) - len(answer.notes)

    _fit(answer, request.max_chars or _OPENED_BUDGET, count_rest)
    return answer


def _fit(answer: Recalled, budget: int, count_rest: Callable[[], None]) -> None:
    """Drop notes from the end until the answer fits, and then shorten the one that is left."""

    def excess() -> int:
        count_rest()
        return len(RECALL.text(answer, Style())) - budget

    room = budget
    for number, note in enumerate(answer.notes):
        if (room := room - size_of(note)) < 0:
            del answer.notes[max(1, number) :]
            break
    while excess() > 0 and len(answer.notes) > 1:
        answer.notes.pop()
    for note in answer.notes if excess() > 0 else ():
        note.cut = True
        if excess() > len(note.text) / 2:
            note.anchors, note.steps, note.caveats, note.record = [], [], [], None
            note.title, note.why, note.explanation = "", shortened(note.why, 40), ""
        note.text = shortened(note.text, max(20, len(note.text) - excess()))


def size_of(note: ShownNote) -> int:
    return sum(len(line) + 1 for line in rendered(note, Style()))
