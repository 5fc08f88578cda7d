"""The records of what agents did: tasks, retrievals, writes and runs, each the newest first."""

from collections import Counter

from lodemap_base.wording import iso
from lodemap_memory import browsing, learning
from lodemap_memory.tasks import IDLE_SECONDS, Task
from lodemap_server.api import check
from lodemap_server.api.dashboard import (
    Retrievals,
    RetrievalsRequest,
    Root,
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

_MOST_TASKS, _MOST_RUNS, _MOST_PATHS = 200, 60, 10


@refusing()
def retrievals(call: Call, request: RetrievalsRequest) -> Retrievals:
    context = NoteContext(call)
    with context.service.reading() as (db, project):
        found = [r for r in browsing.retrievals(db, project) if request.task in ("", r.task)]
        offset = last_page_at_most(request.offset, request.limit, len(found))
        given = [
            ShownRetrieval(
                *(each.id, iso(each.at), each.tool, each.query, each.task, each.notes),
                learning.verdicts(db, each.id),
                browsing.overall(db, each.id),
            )
            for each in found[offset : offset + request.limit]
        ]
        keys = dict.fromkeys([request.task, *(each.task for each in given)])
        owners = [task for key in keys if (task := browsing.task(db, project, key))]
    known = {**context.service.stored(), **context.visible.by_id}
    ids = dict.fromkeys(key for each in given for key in each.notes)
    counts = Counter(each.task for each in found)
    return Retrievals(
        retrievals=given,
        tasks=[_shown(task, counts[task.id], context.now) for task in owners],
        notes=[context.shown(known[key]) for key in ids if key in known],
        total=len(found),
        offset=offset,
    )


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


def root(call: Call, request: Request) -> Root:
    return Root(root=call.workspace.root)
