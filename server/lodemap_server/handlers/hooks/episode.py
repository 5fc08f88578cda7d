"""Keep a conversation's task, and the episode of what it changes and tests."""

import contextlib
import sqlite3
from collections.abc import Sequence

from lodemap_base.errors import Refusal
from lodemap_index.api.types import shortened
from lodemap_memory import tasks
from lodemap_memory.capture import own_words, work
from lodemap_memory.secrets import may_hold_secret
from lodemap_memory.tasks import Task
from lodemap_server.handlers.hooks import relevance
from lodemap_server.handlers.hooks.listener import Listener
from lodemap_server.storage import run_store
from lodemap_server.storage.notes.service import SHORT_TIMEOUT

_LONGEST_GOAL, _LONGEST_COMMAND = 140, 200
_JUST_NOW = 10.0


def open_task(db: sqlite3.Connection, project: str, listener: Listener) -> Task:
    """It stays with the connection that last used it, whose calls default to it."""
    context = listener.context
    task = tasks.find(db, project, listener.conversation.task)
    if task is None or task.episode:
        task = tasks.begin(db, project, context.connection, "", context.now)
        listener.conversation.turn_to(task.id)
    elif task.ending:
        task.touched, task.ending = context.now, ""
        tasks.save(db, task)
    return task


def follow(listener: Listener, named: str) -> None:
    """Go on under the task that the agent's own `brief` or `finish` has named."""
    conversation = listener.conversation
    if listener.agent or named == conversation.task:
        return
    with listener.context.service.writing(SHORT_TIMEOUT) as (db, project):
        old, new = (tasks.find(db, project, key) for key in (conversation.task, named))
        if new is not None:
            if old is not None:
                work.hand_over(db, old, new)
            conversation.turn_to(new.id)


def hear(listener: Listener, prompt: str) -> None:
    """A "yes, go on" leaves the goal as it was."""
    typed = [each.text for each in own_words.sentences_of(prompt) if not may_hold_secret(each.text)]
    goal = shortened(" ".join(" ".join(typed).split()).rstrip(":"), _LONGEST_GOAL)
    if not listener.agent and relevance.subjects_in(goal) > bool(listener.conversation.request):
        listener.conversation.request = goal


def add_changes(listener: Listener, changed: Sequence[str]) -> None:
    if not (changed and listener.is_known and listener.captures):
        return
    context = listener.context
    provenance = context.provenance()
    with context.service.writing(SHORT_TIMEOUT) as (db, project):
        task = open_task(db, project, listener)
        work.add_changes(db, task, listener.conversation.request, changed, provenance, context.now)


def add_pass(listener: Listener, command: str) -> None:
    if not (command and listener.conversation.task and listener.captures):
        return
    command = "a command that is not kept" if may_hold_secret(command) else command
    with listener.context.service.writing(SHORT_TIMEOUT) as (db, project):
        if task := tasks.find(db, project, listener.conversation.task):
            work.add_pass(db, task, shortened(command, _LONGEST_COMMAND), listener.context.now)


def changed_by_edit(listener: Listener) -> list[str]:
    """What lodemap's own `edit` has just written. A preview or a refusal leaves nothing."""
    conversation, context = listener.conversation, listener.context
    since, conversation.edited = max(conversation.edited, context.now - _JUST_NOW), context.now
    edits = [v for v in list(context.service.visits) if v.tool == "edit" and v.at > since]
    return [target for visit in edits for target in visit.targets]


def passed_check(listener: Listener) -> str:
    """What to say of lodemap's own `check`, if its tests have just passed."""
    with contextlib.suppress(Refusal), run_store.history(listener.call.workspace.root) as history:
        run = history.latest("test")
        is_new = run and run.started + run.seconds > listener.context.now - _JUST_NOW
        if run and is_new and run.status == "passed":
            return f"lodemap check test, {sum(part.passed for part in run.parts)} passed"
    return ""
