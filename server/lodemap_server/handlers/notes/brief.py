"""Handle `brief`."""

import contextlib
import re
from collections import Counter
from itertools import islice

from lodemap_base.errors import Refusal
from lodemap_index.api import git
from lodemap_index.api.types import shortened
from lodemap_index.api.workspace import Snapshot
from lodemap_memory import call_log, retrievals, tasks
from lodemap_memory.capture import work
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Note, new_id
from lodemap_memory.retrievals import Retrieval
from lodemap_memory.salience import salience
from lodemap_memory.tasks import Task
from lodemap_server.api.brief import BRIEF, Brief, BriefRequest, Repository
from lodemap_server.api.shown_notes import ShownNote
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.retrieval_log import add_given, record
from lodemap_server.storage.notes.store import refusing

_LONGEST_TASK = 8000
_MOST_LISTED = 6
_MOST_FOR_TASK, _MOST_EPISODES = 6, 2
_MOST_RULES = 30
_RECENT_VISITS = 60
_OPEN_KINDS = ("todo", "working")


@refusing()
def brief(call: Call, request: BriefRequest) -> Brief:
    context, goal = NoteContext(call), request.task.strip()
    if len(goal) > _LONGEST_TASK:
        raise Refusal(f"the task is over {_LONGEST_TASK} characters; say it more briefly")
    answer, retrieval = composed(context, goal, request.task_id, request.max_chars)
    if retrieval is None:
        return answer
    with context.recording("no task is opened"), context.service.writing() as (db, project):
        tasks.close_idle(db, context.now)
        task = tasks.touch(db, project, context.connection, request.task_id, context.now)
        if (
            task is None
            or task.ending
            or (not request.task_id and task.goal not in ("", retrieval.query))
        ):
            task = tasks.begin(db, project, context.connection, "", context.now)
        task.goal = task.goal or retrieval.query
        tasks.save(db, task)
        if retrieval.query or retrieval.notes:
            record(db, project, context, retrieval, task.id)
        answer.task_id = task.id
        answer.retrieval = retrieval.id if retrieval.query and answer.notes else ""
    context.keep_track()
    return answer


def composed(
    context: NoteContext, goal: str, task_id: str, budget: int
) -> tuple[Brief, Retrieval | None]:
    """A brief with room for its ids, and the record to keep of it if there is a store to read."""
    call = context.call
    answer = Brief(repository=_repository(context))
    if context.service.checkout.place.is_git:
        with contextlib.suppress(git.GitFailed):
            changed = [
                p.encode(errors="replace").decode() for p in git.uncommitted(context.service.root)
            ]
            answer.uncommitted, answer.uncommitted_total = changed[:_MOST_LISTED], len(changed)
    try:
        context.service.flush()
        with context.service.reading() as (db, project):
            earlier = tasks.current(db, project, "", task_id, context.now) if task_id else None
            if earlier is not None:
                earlier.goal = work.goal_of(db, earlier)
            visits = call_log.recent(db, project, _RECENT_VISITS)
        # A fault in a team note is told in the repository's own words.
        call.warnings += context.visible.warnings if context.is_trusted else context.visible.damage
    except StoreProblem as problem:
        call.warnings.append(f"no notes: {problem}")
        answer.has_memory = False
        return answer, None
    if earlier is not None:
        answer.continues, goal = _progress(earlier), goal or earlier.goal
    answer.recent = _focus(context, visits)
    retrieval = Retrieval(new_id("r"), context.now, "brief", goal[: retrievals.LONGEST_QUERY], [])
    answer.task_id, answer.retrieval = new_id("t"), retrieval.id if goal else ""
    _fill(context, answer, goal, earlier, budget)
    add_given(retrieval, answer.given)
    answer.task_id = answer.retrieval = ""
    return answer, retrieval


def pins_in_brief(context: NoteContext) -> set[str]:
    """The pinned notes that fit a brief of the default size with no task. Nothing is recorded."""
    answer = Brief(repository=_repository(context), task_id=new_id("t"))
    _fill(context, answer, "", None, BriefRequest().max_chars)
    return {note.id for note in answer.pinned}


def _repository(context: NoteContext) -> Repository:
    snapshot, checkout = context.call.query.snapshot, context.service.checkout
    dialects = Counter(entry.dialect for entry in snapshot.entries.values() if entry.dialect)
    folders = Counter(
        p.partition("/")[0] + "/" for p in snapshot.entries if "/" in p and p[0] != "."
    )
    return Repository(
        snapshot.name,
        len(snapshot.entries),
        dict(dialects.most_common(3)),
        dict(folders.most_common(_MOST_LISTED)),
        _about(snapshot),
        shortened(checkout.branch, 80),
        git.head(snapshot.root)[:8] if checkout.place.is_git else "",
        context.call.workspace.fact_store.pending,
    )


def _about(snapshot: Snapshot) -> str:
    """The README's first sentence of prose."""
    names = "README.md", "README.rst", "README.txt", "README", "readme.md"
    text = next((snapshot.text(name)[:4000] for name in names if name in snapshot.entries), "")
    for paragraph in re.split(r"\n\s*\n", text):
        prose = re.sub(r"\[([^][]*)\]\([^()]*\)|[*`]", r"\1", " ".join(paragraph.split()))
        if prose[:1].isalpha() and prose.count(" ") > 3 and not re.search(r"[=-]{3}|[<|]", prose):
            return "README: " + shortened(re.split(r"(?<=[a-z]{2}\.) ", prose)[0], 160)
    return ""


def _focus(context: NoteContext, visits: list[call_log.Visit]) -> list[str]:
    weights: dict[str, float] = {}
    for age, visit in enumerate(visits):
        for target in visit.targets:
            share = 1 if visit.tool.endswith("edit") else 0.5 / len(visit.targets)
            weights[target] = weights.get(target, 0) + 0.9**age * share
    ranked = sorted(weights, key=lambda target: -weights[target])
    return list(islice((each for each in ranked if _is_still_there(context, each)), _MOST_LISTED))


def _is_still_there(context: NoteContext, target: str) -> bool:
    path, _, name = target.partition("#")
    return context.checker.is_in_place(target, "") or context.checker.is_in_place(path, name)


def _progress(task: Task) -> str:
    state = f"it ended in {task.ending}" if task.episode else "it is not finished"
    return f"{shortened(' '.join(task.goal.split()), 120) or 'no goal was given'}; {state}"


def _fill(
    context: NoteContext, answer: Brief, goal: str, earlier: Task | None, budget: int
) -> None:
    """Add notes by turns from each list, the most telling first, for as long as they fit."""
    active = [note for note in context.visible.notes if context.is_active(note)]
    offered = [note for note in active if context.may_offer(note)]
    answer.stored, answer.untrusted = len(offered), len(active) - len(offered)
    found = _for_task(context, offered, goal, earlier)
    ranks = {note.id: rank for rank, note in enumerate(found)}
    pinned = sorted(
        (note for note in offered if note.pinned),
        key=lambda n: (n.kind != "rule", ranks.get(n.id, len(ranks)), -salience(n, context.now)),
    )
    fitting = context.arranged([note for note in found if not note.pinned][:_MOST_FOR_TASK])
    others = [note for note in offered if not note.pinned]
    standing = sorted(
        filter(_is_standing, others),
        # One that is about some code also comes with that code.
        key=lambda n: (ranks.get(n.id, len(ranks)), bool(n.anchors), -salience(n, context.now)),
    )
    digests = _latest_digests(others)
    answer.has_task, answer.words_only = bool(goal), context.is_words_only
    lists: list[tuple[list[ShownNote], list[Note], int]] = [
        (answer.pinned, context.arranged(pinned[:_MOST_RULES]), 240),
        (answer.notes, fitting, 240),
        (answer.standing, context.arranged(standing[:_MOST_RULES]), 240),
        (answer.digests, digests[:3], 100),
    ]
    listed: set[str] = set()
    for _, notes, _ in lists:
        notes[:] = [note for note in notes if note.id not in listed]
        listed.update(note.id for note in notes)
    beyond = [*pinned[_MOST_RULES:], *standing[_MOST_RULES:], *digests[3:], *found[_MOST_FOR_TASK:]]
    answer.more_notes = len(listed | {note.id for note in beyond})
    _make_room(context, answer, budget)
    for turn in range(max(len(notes) for _, notes, _ in lists)):
        for shown, notes, longest in lists:
            if turn < len(notes):
                shown.append(context.shown(notes[turn], longest))
                shown[-1].pinned = False
                answer.more_notes -= 1
                if _size(context, answer) > budget:
                    shown.pop()
                    answer.more_notes += 1


def _is_standing(note: Note) -> bool:
    is_asked_for = note.provenance.captured and note.kind != "episode"
    return is_asked_for or note.kind in ("rule", "preference")


def _for_task(
    context: NoteContext, offered: list[Note], goal: str, earlier: Task | None
) -> list[Note]:
    known = {note.id: note for note in offered}
    keys = [earlier.episode, earlier.work.episode, *earlier.saved] if earlier else []
    own = [known[key] for key in keys if key in known]
    if goal:
        matches = context.matches(goal, context.may_offer)
        # An episode repeats its task's words, so it would outrank what was learnt on the way.
        strong = [match.note for match in matches if not match.weak]
        episodes = [note for note in strong if note.kind == "episode"][:_MOST_EPISODES]
        found = [note for note in strong if note.kind != "episode"]
        at = _MOST_FOR_TASK - len(episodes[:1])
        found[at:at] = episodes
    else:
        last = [note for note in offered if note.kind == "episode"][-1:]
        found = last + [note for note in reversed(offered) if note.kind in _OPEN_KINDS]
    return list({note.id: note for note in [*own[:3], *found, *own]}.values())


def _latest_digests(notes: list[Note]) -> list[Note]:
    by_folders = {tuple(a.path for a in n.anchors): n for n in notes if n.kind == "digest"}
    return sorted(by_folders.values(), key=lambda note: -note.created)


def _make_room(context: NoteContext, answer: Brief, budget: int) -> None:
    """What is about the repository gets half the budget at most, if there are notes."""
    room = max(budget // 2, 500) if answer.more_notes else budget
    while _size(context, answer) > room and (answer.recent or answer.uncommitted):
        max(answer.recent, answer.uncommitted, key=len).pop()
    if _size(context, answer) > room:
        answer.repository.about, answer.repository.folders = "", {}


def _size(context: NoteContext, answer: Brief) -> int:
    context.call.annotate(answer)
    return len(BRIEF.text(answer, Style()))
