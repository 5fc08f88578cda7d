"""Run `recall`."""

import re
import sqlite3
from collections.abc import Callable

from lodemap_base.errors import Refusal, quoted
from lodemap_index.model.locations import shortened
from lodemap_index.navigation import paths
from lodemap_memory import retrievals, tasks
from lodemap_memory.model import Note, new_id
from lodemap_memory.retrievals import Entry, Retrieval
from lodemap_memory.search.associations import with_associates
from lodemap_server.api.recall import RECALL, Recalled, RecallRequest
from lodemap_server.api.shown_notes import ShownNote, rendered
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import Desk
from lodemap_server.storage.notes.store import refusing

_LONGEST_QUERY = 8000
_PER_NOTE, _LEAST_BUDGET, _OPENED_BUDGET = 400, 3000, 24_000
_CURSOR = re.compile(r"(r\w{6})/([0-9]{1,9})")


@refusing()
def recall(call: Call, request: RecallRequest) -> Recalled:
    desk, query = Desk(call), request.query.strip()
    if len(query) > _LONGEST_QUERY:
        raise Refusal(f"the query is over {_LONGEST_QUERY} characters; shorten it")
    call.warnings += desk.visible.warnings
    # The last two name notes that an earlier answer has listed.
    if request.state == "all" or request.ids or request.cursor:
        desk.visible = desk.visible.on_every_branch
    if request.ids:
        answer = _opened(desk, request)
    elif request.cursor:
        answer = _continued(desk, request)
    else:
        entries = _ranked(desk, query, request) if query else _newest(desk, request)
        retrieval = Retrieval(
            new_id("r"), desk.now, "recall", query[: retrievals.LONGEST_QUERY], []
        )
        answer = _page(desk, request, retrieval, entries, 0)
    desk.keep_track()
    return answer


def _filter(desk: Desk, request: RecallRequest) -> Callable[[Note], bool]:
    within = paths.selector(desk.call.query, request.path) if request.path else None
    tag = request.tag.strip().lstrip("#").lower()

    def has_state(note: Note) -> bool:
        if request.state is None:
            return desk.is_active(note)
        if request.state == "archived":
            return not desk.is_active(note)
        return request.state == "all" or desk.state(note)[0] == request.state

    return lambda note: (
        request.kind in (None, note.kind)
        and request.scope in (None, note.scope)
        and (not tag or tag in note.tags)
        and note.confidence >= request.min_confidence
        and has_state(note)
        and (within is None or any(within(each.path) for each in desk.placed(note)))
    )


def _ranked(desk: Desk, query: str, request: RecallRequest) -> list[Entry]:

    wanted = _filter(desk, request)
    return with_associates(desk.matches(query, wanted), desk.visible.notes, wanted)


def _newest(desk: Desk, request: RecallRequest) -> list[Entry]:
    notes = sorted(filter(_filter(desk, request), desk.visible.notes), key=lambda n: n.created)
    return [Entry(note.id) for note in reversed(notes)]


def _continued(desk: Desk, request: RecallRequest) -> Recalled:
    if (found := _CURSOR.fullmatch(request.cursor.strip())) is None:
        raise Refusal(f"bad cursor {quoted(request.cursor)}; pass the one from the previous page")
    with desk.keeper.reading() as (db, project):
        retrieval, entries = retrievals.frozen(db, project, found[1])
    return _page(desk, request, retrieval, entries, int(found[2]))


def _page(
    desk: Desk, request: RecallRequest, retrieval: Retrieval, entries: list[Entry], start: int
) -> Recalled:
    known = desk.visible.by_id
    budget = request.max_chars or max(_LEAST_BUDGET, _PER_NOTE * request.limit)
    answer = Recalled(
        total=len(entries),
        is_empty=not desk.visible.on_every_branch.notes,
        words_only=desk.is_words_only,
    )
    places = [n for n in range(start, len(entries)) if entries[n].id in known]
    for position in places[: request.limit]:
        entry = entries[position]
        answer.notes.append(shown := desk.shown(known[entry.id], entry=entry))
        shown.explanation = entry.explanation * request.explain
    answer.retrieval = retrieval.id * bool(retrieval.query and answer.notes)

    def count_rest() -> None:
        answer.left = len(places) - len(answer.notes)
        answer.cursor = f"{retrieval.id}/{places[len(answer.notes)]}" if answer.left else ""

    _fit(answer, budget, count_rest)
    if desk.call.ask.from_editor:
        # An editor asks at each keystroke and on a timer, which is nothing to learn from.
        answer.retrieval = answer.cursor = ""
    elif answer.retrieval or answer.cursor or request.task_id:
        retrieval.notes += [note.id for note in answer.notes]
        is_recorded = False
        with desk.recording("feedback and further pages are not possible"):
            with desk.keeper.writing() as (db, project):
                record(db, project, desk, retrieval, request.task_id)
                if answer.cursor and not start:
                    retrievals.freeze(db, retrieval.id, entries)
            is_recorded = True
        if not is_recorded:
            answer.retrieval = answer.cursor = ""
    return answer


def record(
    db: sqlite3.Connection, project: str, desk: Desk, retrieval: Retrieval, task_id: str
) -> None:
    task = tasks.touch(db, project, desk.connection, task_id, desk.now)
    retrieval.connection, retrieval.task = desk.connection, task.id if task else ""
    retrievals.record(db, project, retrieval)


def _opened(desk: Desk, request: RecallRequest) -> Recalled:
    known = {**desk.keeper.stored(), **desk.visible.by_id}
    ids = list(dict.fromkeys(key.strip() for key in request.ids))[:100]
    found = [known[key] for key in ids if key in known]
    if not found:
        raise Refusal(f"no note {quoted(ids[0])} in this project; `recall` lists the ids")
    for note in found:
        desk.placed(note)  # Judging may take a while, and an open store keeps writers waiting.
    with desk.keeper.reading() as (db, _):
        answer = Recalled(total=len(found), notes=[desk.whole(note, db) for note in found])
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
