"""What a finished task leaves behind: an episode, and perhaps a procedure."""

import sqlite3

from msgspec import Struct

from lodemap_base.wording import iso
from lodemap_memory import learning, procedures, tasks, writing
from lodemap_memory.capture import work
from lodemap_memory.errors import Rejected
from lodemap_memory.model import Anchor, Note, Outcome, Provenance
from lodemap_memory.procedures import LONGEST_LINE
from lodemap_memory.storage import notes
from lodemap_memory.tasks import Task


class TaskReport(Struct, kw_only=True):
    goal: str
    outcome: Outcome
    summary: str
    verification: str
    evidence: list[str]
    steps: list[str]
    procedure: list[str]
    caveats: list[str]
    anchors: list[Anchor] = []
    """The code that the procedure names."""


def finish(
    db: sqlite3.Connection, task: Task, account: TaskReport, provenance: Provenance, now: float
) -> tuple[Note, Note | None]:
    _check(task, account)
    goal, verification = (
        account.goal.strip() or work.goal_of(db, task),
        account.verification.strip(),
    )
    if not goal and not account.summary.strip():
        raise Rejected("give a `summary` or a `goal`, or nothing is worth remembering")
    checked = f"verified: {verification}" if verification else "not verified"
    evidence = [f"{iso(now)[:10]} {account.outcome}, {checked}", *account.evidence]

    def save(note: Note) -> Note:
        note.id, note.project, note.provenance = notes.unused_id(db), task.project, provenance
        note.outcomes, note.evidence = {account.outcome: 1}, evidence
        note.confidence = 1.0 if verification else 0.7
        notes.save(db, writing.tidy(note))
        return note

    said = ": ".join(filter(None, [goal.rstrip("."), account.summary.strip()]))
    episode = save(Note(id="", text=said, created=now, kind="episode", steps=account.steps))
    procedure = None
    if account.procedure:
        procedure = Note(id="", text=goal or said, created=now, kind="procedure")
        procedure.steps, procedure.caveats = account.procedure, account.caveats
        procedure.anchors = account.anchors
        save(procedure)
    for other in [*task.saved, *([procedure.id] if procedure else [])]:
        learning.relate(db, task.project, [episode.id, other], "same task")
    task.goal, task.ending, task.episode, task.touched = goal, account.outcome, episode.id, now
    work.give_way(db, task)
    tasks.save(db, task)
    return episode, procedure


def _check(task: Task, account: TaskReport) -> None:
    if task.episode:
        raise Rejected(f"task {task.id} is already finished, as {task.episode}; `brief` opens one")
    if account.caveats and not account.procedure:
        raise Rejected("`caveats` belong to a `procedure`; give its steps, or use `summary`")
    for name in "steps", "procedure", "caveats", "evidence":
        procedures.check_lines(name, getattr(account, name))
    if len(account.verification) > LONGEST_LINE:
        raise Rejected(f"`verification` is over {LONGEST_LINE} characters; shorten it")
