"""Open a conversation or a subagent with the brief, or take it up again after compaction."""

import contextlib

from lodemap_memory import retrievals, tasks
from lodemap_memory.errors import StoreProblem
from lodemap_server.api.brief import BRIEF, BriefRequest
from lodemap_server.api.style import Style
from lodemap_server.handlers.hooks import episode
from lodemap_server.handlers.hooks.listener import Listener
from lodemap_server.handlers.notes import brief
from lodemap_server.handlers.search import warm_up

_FIRST_SCAN_SECONDS = 1.0
_TITLE = "The brief from lodemap, this repository's code index and memory:"


def at_start(listener: Listener, source: str) -> str:
    call, context, conversation = listener.call, listener.context, listener.conversation
    call.deadline += _FIRST_SCAN_SECONDS
    if source != "resume":  # Only then does the agent still have what it was told.
        conversation.forget(listener.agent)
    if source == "clear":
        conversation.turn_to("")
        conversation.set_request("")
    # The notes that fit a subagent's part need not be those that fit the whole task.
    going_on = "" if listener.agent else _open_task(listener)
    answer, retrieval = brief.composed(context, "", going_on, BriefRequest().max_chars)
    if retrieval is not None:
        with context.recording("no task is opened"), context.service.writing() as (db, project):
            tasks.close_idle(db, context.now)
            answer.task_id = retrieval.task = episode.open_task(db, project, listener).id
            if retrieval.notes:
                retrievals.record(db, project, retrieval)
                answer.retrieval = retrieval.id if retrieval.query else ""
        listener.shown(answer.given)
        context.keep_track()
    call.annotate(answer)
    if call.server_mode == "daemon":
        warm_up.warm_up(call.workspace)
    return f"{_TITLE}\n{BRIEF.text(answer, Style())}"


def _open_task(listener: Listener) -> str:
    with contextlib.suppress(StoreProblem), listener.context.service.reading() as (db, project):
        task = tasks.find(db, project, listener.conversation.task)
        return task.id if task and not task.episode else ""
    return ""
