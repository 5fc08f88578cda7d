"""Handle `finish`."""

import sqlite3

import msgspec

from lodemap_memory import episodes, learning, retrievals, tasks, writing
from lodemap_memory.secrets import secret_in
from lodemap_server.api.finish import Finished, FinishRequest
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.remember import secret_warning
from lodemap_server.storage.notes.store import refusing


@refusing()
def finish(call: Call, request: FinishRequest) -> Finished:
    context = NoteContext(call)
    provenance = context.provenance()
    account = msgspec.convert(request, episodes.TaskReport, from_attributes=True)
    if request.procedure:
        named = ". ".join([*request.procedure, *request.caveats])[: writing.LONGEST_TEXT]
        account.anchors = context.anchoring.of_note(named, [], is_digest=False)

    def write(db: sqlite3.Connection, project: str) -> Finished:
        task = tasks.current(db, project, context.connection, request.task_id, context.now)
        task = task or tasks.begin(db, project, context.connection, "", context.now)
        provenance.task = task.id
        episode, procedure = episodes.finish(db, task, account, provenance, context.now)
        return Finished(
            task_id=task.id,
            outcome=request.outcome,
            episode=episode.id,
            verified=bool(request.verification.strip()),
            procedure=procedure.id if procedure else "",
            unrated=[
                each.id
                for each in retrievals.recent(db, project)
                if each.task == task.id and each.query and each.notes
                if not learning.is_rated(db, each.id)
            ][:5],
        )

    answer = context.service.write_once(context.request_key, Finished, write)
    said = [request.goal, request.summary, request.verification, *request.evidence]
    for key, lines in (
        (answer.episode, request.steps),
        (answer.procedure, request.procedure + request.caveats),
    ):
        if key and (secret := secret_in("\n".join(said + lines))):
            call.warnings.append(secret_warning(key, secret))
    return answer
