"""Keep a conversation's task, and the episode of what it changes and tests."""

import contextlib
import sqlite3
from collections.abc import Sequence

from lodemap_base.errors import Refusal
from lodemap_index.api.types import shortened
from lodemap_memory import tasks
from lodemap_memory.capture import work
from lodemap_memory.secrets import may_hold_secret
from lodemap_memory.tasks import Task
from lodemap_server.api.hook import HostTestRun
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


def hear(listener: Listener, typed: str) -> None:
    """A "yes, go on" leaves the goal as it was."""
    conversation, goal = listener.conversation, shortened(typed.rstrip(":"), _LONGEST_GOAL)
    has_goal = bool(conversation.request or conversation.has_changes)
    if listener.captures and not listener.agent and relevance.subjects_in(goal) > has_goal:
        conversation.set_request(goal)


def add_changes(listener: Listener, changed: Sequence[str]) -> None:
    if not (changed and listener.is_known and listener.captures):
        return
    context, conversation = listener.context, listener.conversation
    provenance = context.provenance()
    with context.service.writing(SHORT_TIMEOUT) as (db, project):
        task = open_task(db, project, listener)
        work.add_changes(db, task, conversation.request, changed, provenance, context.now)
    conversation.has_changes = True
    conversation.set_request("")  # It is the episode's now, and is erased with that.


def add_test_run(listener: Listener, run: HostTestRun) -> None:
    if not (listener.conversation.task and listener.captures):
        return
    command = "a command that is not kept" if may_hold_secret(run.command) else run.command
    passed = shortened(command, _LONGEST_COMMAND) if run.has_passed else ""
    with listener.context.service.writing(SHORT_TIMEOUT) as (db, project):
        if task := tasks.find(db, project, listener.conversation.task):
            work.add_test_run(db, task, passed, listener.context.now)


def changed_by_edit(listener: Listener) -> list[str]:
    """What lodemap's own `edit` has just written. A preview or a refusal leaves nothing."""
    conversation, context = listener.conversation, listener.context
    since, conversation.edited = max(conversation.edited, context.now - _JUST_NOW), context.now
    edits = [v for v in list(context.service.visits) if v.tool == "edit" and v.at > since]
    return [target for visit in edits for target in visit.targets]


def last_check(listener: Listener) -> HostTestRun | None:
    """The tests that lodemap's own `check` has just run."""
    root = listener.call.workspace.root
    with contextlib.suppress(Refusal), run_store.history(root) as history:
        run = history.latest("test")
        is_new = run and run.started + run.seconds > listener.context.now - _JUST_NOW
        if run and is_new and run.status in ("passed", "failed"):
            command = f"lodemap check test, {sum(part.passed for part in run.parts)} passed"
            return HostTestRun(command, run.status == "passed", root)
    return None
