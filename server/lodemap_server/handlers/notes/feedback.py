"""Handle `feedback`."""

import sqlite3

from msgspec.structs import replace

from lodemap_base.errors import Refusal, quoted
from lodemap_memory import learning, retrievals, tasks
from lodemap_memory.errors import Rejected
from lodemap_memory.retrievals import Retrieval
from lodemap_memory.storage import notes
from lodemap_memory.verdicts import Overall
from lodemap_server.api.feedback import Applied, FeedbackRequest, FeedbackResult, Refused
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.remember import adopt, team_notes
from lodemap_server.storage.notes.store import refusing

_MOST_ITEMS = 200
_UPKEEP = ("confirm", "forget", "restore")


@refusing()
def feedback(call: Call, request: FeedbackRequest) -> FeedbackResult:
    context, client = NoteContext(call), _client(call)
    items = [replace(item, remark=item.remark.strip()) for item in request.items]
    overall = Overall(
        request.missing.strip(), request.quality, request.complete, request.remark.strip()
    )
    longest = learning.LONGEST_REMARK
    if len(items) > _MOST_ITEMS or max(len(overall.missing), len(overall.remark)) > longest:
        raise Refusal(
            f"give at most {_MOST_ITEMS} items, and {longest} characters of `missing` or `remark`"
        )
    if not items and overall == Overall():
        raise Refusal('give `items`, each like {"id": "n4k2x9a", "verdict": "used"}, or `missing`')
    context.service.flush()
    known = context.visible.on_every_branch.by_id
    shared = team_notes(context, [key for item in items for key in (item.id, item.replacement)])
    renewed = {
        i.id: context.renewed(known[i.id])
        for i in items
        if i.verdict == "confirm" and i.id in known
    }

    def write(db: sqlite3.Connection, project: str) -> FeedbackResult:
        task = tasks.touch(db, project, context.connection, request.task_id, context.now)
        candidates = _candidates(db, project, context, request.retrieval, task.id if task else "")
        adopt(db, project, shared)
        result, rated = FeedbackResult(applied=[], rejected=[]), dict[str, Retrieval]()
        for item in items:
            giving = [each for each in candidates if item.id in each.notes or request.retrieval]
            # `lodemap notes forget` is a person's upkeep, and no answer to what was given.
            is_upkeep = client == "terminal" and item.verdict in _UPKEEP and not request.retrieval
            retrieval = None if is_upkeep else next(iter(giving), None)
            try:
                note = notes.required(db, project, item.id)
                note.anchors = renewed.get(item.id, note.anchors)
                learning.apply(db, project, note, item, retrieval, context.now, client)
                result.applied.append(Applied(item.id, item.verdict))
                rated |= {retrieval.id: retrieval} if retrieval else {}
            except Rejected as problem:
                result.rejected.append(Refused(item.id[:40], str(problem)))
        for key in rated:
            used = [item.id for item in learning.verdicts(db, key) if item.verdict == "used"]
            learning.relate(db, project, used, "used together")
        own = [
            each
            for each in candidates
            if request.retrieval or each.connection == context.connection
        ]
        about = next(iter([*rated.values(), *own]), None)
        result.retrieval = about.id if about else ""
        if overall != Overall():
            learning.log(db, project, about, "", overall, context.now)
            result.overall = True
        if about is not None and overall.complete:
            spoken_of = {item.id for item in learning.verdicts(db, about.id)}
            result.unrated = [key for key in about.notes if key not in spoken_of]
        return result

    return context.service.write_once(context.request_key, FeedbackResult, write)


def _client(call: Call) -> str:
    return call.ask.caller[:100] or ("editor" if call.ask.from_editor else "")


def _candidates(
    db: sqlite3.Connection, project: str, context: NoteContext, given: str, task: str
) -> list[Retrieval]:
    """The retrievals that feedback may be about, the likeliest first. A hook's is anyone's."""
    if not given and context.call.ask.from_editor:
        return []  # A person's verdict on a note is no answer to what an agent was given.
    if not given:
        return sorted(
            retrievals.recent(db, project),
            key=lambda each: (
                each.connection not in (context.connection, "") and not (task and each.task == task)
            ),
        )
    if (retrieval := retrievals.find(db, project, given.strip())) is None:
        raise Refusal(f"no retrieval {quoted(given)}; leave it out to mean the latest")
    return [retrieval]
