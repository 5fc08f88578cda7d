"""The episode of a conversation that changes code. It is rewritten as the work goes on, since
hosts do not reliably say when a conversation ends.
"""

import sqlite3
from collections.abc import Sequence

from msgspec.structs import replace

from lodemap_memory import tasks
from lodemap_memory.model import Note, Provenance
from lodemap_memory.storage import notes
from lodemap_memory.tasks import Task, Work

_MOST_REQUESTS = 3
_MOST_CHANGED, _MOST_NAMED = 100, 6


def add_changes(
    db: sqlite3.Connection,
    task: Task,
    request: str,
    changed: Sequence[str],
    provenance: Provenance,
    now: float,
) -> None:
    """`request` is what led to them."""
    if (note := _episode(db, task)) is None:
        note = Note(id=notes.unused_id(db), text="", created=now, kind="episode")
        note.project, note.steps = task.project, [task.goal] if task.goal else []
        note.provenance = replace(provenance, task=task.id, captured=True)
        task.work = Work(note.id)
    if request and request not in note.steps and len(note.steps) < _MOST_REQUESTS:
        note.steps.append(request)
    known = dict.fromkeys([*task.work.changed, *changed])
    holders = {target.partition("#")[0] for target in known if "#" in target}
    task.work.changed = [target for target in known if target not in holders][:_MOST_CHANGED]
    task.work.passed = ""
    _write(db, task, note, now)


def add_test_run(db: sqlite3.Connection, task: Task, passed: str, now: float) -> None:
    """`passed` is its command, or empty if it failed, which outweighs an earlier pass."""
    if (note := _episode(db, task)) is not None and passed != task.work.passed:
        task.work.passed = passed
        _write(db, task, note, now)


def goal_of(db: sqlite3.Connection, task: Task) -> str:
    note = None if task.goal else _episode(db, task)
    return note.steps[0] if note and note.steps else task.goal


def hand_over(db: sqlite3.Connection, old: Task, new: Task) -> None:
    """The conversation goes on under a task that the agent has opened, or finished."""
    if not old.episode and not new.work.episode:
        new.work, old.work = old.work, Work()
    if not old.goal and not old.saved:
        old.ending = old.ending or "idle"
    if new.episode:
        give_way(db, new)
    tasks.save(db, old)
    tasks.save(db, new)


def give_way(db: sqlite3.Connection, task: Task) -> None:
    """The agent's own account of a finished task takes over what was seen of it."""
    seen, told = _episode(db, task), notes.find(db, task.project, task.episode)
    if seen is not None and told is not None:
        told.evidence = [*told.evidence, *seen.evidence]
        seen.status, seen.replacement = "merged", told.id
        notes.save(db, told)
        notes.save(db, seen)


def _episode(db: sqlite3.Connection, task: Task) -> Note | None:
    """None once someone has edited, forgotten or erased it."""
    note = notes.find(db, task.project, task.work.episode)
    is_ours = note and note.status == "active" and note.updated == task.work.written
    return note if is_ours else None


def _write(db: sqlite3.Connection, task: Task, note: Note, now: float) -> None:
    changed, passed = task.work.changed, task.work.passed
    names = [target.partition("#")[2] or target for target in changed[:_MOST_NAMED]]
    more = f" and {len(changed) - len(names)} more" if changed[_MOST_NAMED:] else ""
    tested = f"passed: {passed}" if passed else "tests were not seen to pass after that"
    goal = note.steps[0].rstrip(".") if note.steps else "No goal was stated"
    note.text = f"{goal} (changed {', '.join(names)}{more}; {tested})"
    note.evidence = [f"changed {', '.join(changed)}", tested]
    note.updated = task.work.written = now
    task.touched, task.ending = now, ""
    notes.save(db, note)
    tasks.save(db, task)
