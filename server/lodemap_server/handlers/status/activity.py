"""The records of what agents did: tasks, retrievals, writes and runs, each the newest first."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from itertools import zip_longest

from lodemap_base.errors import Refusal
from lodemap_base.wording import iso
from lodemap_memory import browsing, learning
from lodemap_memory.model import Note
from lodemap_memory.retrievals import Given, Retrieval, given_by
from lodemap_memory.tasks import IDLE_SECONDS, Task
from lodemap_memory.tasks import find as find_task
from lodemap_server.api import check
from lodemap_server.api.dashboard import (
    OneRun,
    Retrievals,
    RetrievalsRequest,
    Root,
    RunRequest,
    Runs,
    ShownRetrieval,
    ShownTask,
    ShownWrite,
    Tasks,
    Writes,
)
from lodemap_server.api.operation import Request
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.browse import last_page_at_most
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.storage import run_store, snapshot_store
from lodemap_server.storage.notes.store import refusing
from lodemap_verify.records import ACTIVE

_MOST_TASKS, _MOST_RUNS, _MOST_PATHS, _MOST_FAILURES = 200, 60, 10, 200


@refusing()
def retrievals(call: Call, request: RetrievalsRequest) -> Retrievals:
    context = NoteContext(call)
    context.service.flush()  # A hook's retrieval is written a little later.
    known = {**context.service.stored(), **context.visible.by_id}
    with context.service.reading() as (db, project):
        found = [r for r in browsing.retrievals(db, project) if request.task in ("", r.task)]
        offset = last_page_at_most(request.offset, request.limit, len(found))
        page = [_retrieval(db, each, known) for each in found[offset : offset + request.limit]]
        keys = dict.fromkeys([request.task, *(each.task for each in page)])
        owners = [task for key in keys if (task := find_task(db, project, key))]
    named = (key for each in page for key in (*each.notes, *(said.id for said in each.verdicts)))
    counts = Counter(each.task for each in found)
    return Retrievals(
        retrievals=page,
        tasks=[_shown(task, counts[task.id], context.now) for task in owners],
        notes=[context.shown(known[key]) for key in dict.fromkeys(named) if key in known],
        total=len(found),
        offset=offset,
    )


def _retrieval(
    db: sqlite3.Connection, each: Retrieval, known: Mapping[str, Note]
) -> ShownRetrieval:
    said, given = learning.said_of_retrieval(db, each.id), given_by(db, each.id)
    return ShownRetrieval(
        *(each.id, iso(each.at), each.tool, each.query, each.task, each.notes),
        verdicts=[entry.rating for entry in said],
        overall=browsing.overall(db, each.id),
        clients=[entry.client for entry in said],
        given=given,
        reworded=[was.id for was in given if was.id in known and _is_reworded(was, known[was.id])],
    )


def _is_reworded(was: Given, note: Note) -> bool:
    """As far as the words were given: a preview is on one line, and may be cut short."""

    def fits(preview: str, text: str) -> bool:
        preview, text = " ".join(preview.split()), " ".join(text.split())
        return text.startswith(preview[:-1].rstrip()) if preview[-1:] == "…" else text == preview

    pairs = [(was.text, note.text), *([(was.title, note.title)] if was.title else [])]
    is_whole = bool(was.steps) and not was.text.endswith("…")
    for then, now in (was.steps, note.steps), (was.caveats, note.caveats):
        pairs += zip_longest(then, now if is_whole else now[: len(then)], fillvalue="")
    return not all(fits(*pair) for pair in pairs)


@refusing()
def tasks(call: Call, request: Request) -> Tasks:
    context = NoteContext(call)
    with context.service.reading() as (db, project):
        found, total = browsing.tasks(db, project, _MOST_TASKS)
        counts = Counter(each.task for each in browsing.retrievals(db, project))
    return Tasks(tasks=[_shown(task, counts[task.id], context.now) for task in found], total=total)


def _shown(task: Task, retrieved: int, now: float) -> ShownTask:
    state = task.ending or ("open" if task.touched > now - IDLE_SECONDS else "idle")
    times = iso(task.opened), iso(task.touched)
    return ShownTask(task.id, task.goal, state, *times, task.episode, len(task.saved), retrieved)


def writes(call: Call, request: Request) -> Writes:
    with snapshot_store.opened(call.workspace.root) as snapshots:
        return Writes(
            writes=[
                ShownWrite(
                    *(each.id, iso(each.at), each.kind, each.about, each.state),
                    [kept.path for kept in snapshots.files(each.id)[:_MOST_PATHS]],
                    each.files,
                )
                for each in snapshots.all()
                if each.kind not in snapshot_store.OF_TREE
            ]
        )


def runs(call: Call, request: Request) -> Runs:
    with run_store.history(call.workspace.root) as history:
        latest = filter(None, (history.latest("test"), history.latest("build")))
        last = max((run.id for run in latest), default=0)
        found = filter(None, map(history.run, range(last, max(0, last - _MOST_RUNS), -1)))
        return Runs(runs=[(iso(run.started), check.answer_of(run)) for run in found])


def one_run(call: Call, request: RunRequest) -> OneRun:
    with run_store.history(call.workspace.root) as history:
        if (run := history.run(request.run)) is None:
            raise Refusal(f"run {request.run} is not recorded, or no longer")
        latest = history.latest("test")
        is_latest = latest is not None and latest.id == run.id and run.status not in ACTIVE
        failures = history.failures() if is_latest else []
    return OneRun(
        at=iso(run.started),
        run=check.answer_of(run),
        not_loaded=run.not_loaded[:_MOST_FAILURES],
        is_latest=is_latest,
        failures=failures[:_MOST_FAILURES],
        failures_total=len(failures),
    )


def root(call: Call, request: Request) -> Root:
    return Root(root=call.workspace.root)
