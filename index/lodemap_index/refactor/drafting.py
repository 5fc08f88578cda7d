"""Make the edits of symbols and of text, which all go by the code as it was, and check them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_base.wording import some
from lodemap_index.db.query import Query
from lodemap_index.files.text.decoding import from_editor
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.refactor import body_checks
from lodemap_index.refactor.collisions import check_collisions
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.extents import check_extent
from lodemap_index.refactor.hidden_uses import check_nothing_is_hidden
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.placement import Placement, Placer
from lodemap_index.refactor.plan import Checkpoint
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.splices import Draft, Splice, line_end, line_start
from lodemap_index.refactor.steps import Step, overlap
from lodemap_index.refactor.syntax_checks import check_neighbours, check_syntax

_MOST_LOST = 10


class _Task(NamedTuple):
    """A step's share of one file: the stretch that it takes, which is empty for an insertion."""

    start: int
    end: int
    step: Step
    splice: Splice | None = None


def draft_code(revision: Revision, steps: Sequence[Step], objections: Objections) -> Checkpoint:
    overlay = revision.base
    for renaming in filter(None, [step.renaming for step in steps]):
        check_nothing_is_hidden(overlay, renaming, objections)
    tasks = {p: each for p, each in _tasks(overlay, steps).items() if p not in revision.deleted}
    revision.splice(
        {path: _drafted(overlay, path, tasks[path], objections).splices() for path in sorted(tasks)}
    )
    drafted, files = Checkpoint(revision), revision.changed()
    drafted.after.outlines(list(files))
    for path in files:
        is_renamed = path in tasks and all(task.step.renaming for task in tasks[path])
        check_syntax(revision, path, not is_renamed, objections)
    for step in steps:
        if step.renaming is not None:
            check_collisions(overlay, drafted, step.renaming)
            step.renaming.remarks += _old_spellings(steps, step.renaming.subject.name)
        elif step.changes and step.anchor is not None:
            _check_body(overlay.query, drafted, step, objections)
    for path in files.keys() & tasks.keys():
        taken = [(task.start, task.end) for task in tasks[path] if task.splice is None]
        # A text edit may well mean to put code in another block.
        if taken and not any(task.step.splice for task in tasks[path]):
            shift = drafted.shift(path)
            check_neighbours(overlay.query, drafted.after, path, shift, taken, objections)
    return drafted


def _tasks(overlay: Overlay, steps: Sequence[Step]) -> dict[str, list[_Task]]:
    tasks: dict[str, list[_Task]] = defaultdict(list)
    for step in steps:
        if step.anchor is not None:
            body_checks.check_is_code(
                overlay.query, step.edit.target, step.anchor, step.edit.text or ""
            )
            tasks[step.path].append(_task(overlay, step, step.anchor))
        if step.splice is not None:
            tasks[step.path].append(_Task(*step.splice[:2], step, step.splice))
        for path, splices in step.renaming.splices.items() if step.renaming else ():
            tasks[path] += [_Task(each.start, each.end, step, each) for each in splices]
    return tasks


def _check_body(before: Query, plan: Checkpoint, step: Step, objections: Objections) -> None:
    assert step.anchor is not None
    if step.edit.place == "replace" and step.edit.text:
        body_checks.check_is_declaration(
            plan.after, step.edit.target, step.anchor, step.span, plan.written(step), objections
        )
        step.remarks += _losses(before, plan, step.anchor)
    _check_doubles(before, plan, step)


def _old_spellings(steps: Sequence[Step], name: str) -> list[str]:
    """A rename goes by the code as it was, so it does not reach into the bodies sent with it."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return [
        f"the body for {quoted(step.edit.target)} still says {name}"
        for step in steps
        if step.edit.place in ("replace", "before", "after", "create")
        if word.search(step.edit.text or "")
    ] + [
        f"the new text for {quoted(step.edit.target)} still says {name}"
        for step in steps
        if step.splice and word.search(step.splice.text.decode())
    ]


def _losses(before: Query, plan: Checkpoint, anchor: EditTarget) -> list[str]:
    """The members and companions of a replaced symbol that its new body leaves out."""
    old, new = before.outline(anchor.path), plan.after.outline(anchor.path)
    own, kept = anchor.symbols[0], {new.qualified(symbol) for symbol in new.symbols}
    has_members = own.kind not in FUNCTION_KINDS and old.qualified(own) in kept
    lost = list(
        dict.fromkeys(
            symbol.name
            for symbol in old.symbols
            if anchor.start <= symbol.at < anchor.end and symbol.name != own.name
            if symbol.parent == own.parent or (has_members and old.parent(symbol) is own)
            if old.qualified(symbol) not in kept
        )
    )
    return [f"no longer declares {some(lost, _MOST_LOST)}"] if lost else []


def _task(overlay: Overlay, step: Step, anchor: EditTarget) -> _Task:
    text = overlay.query.source(anchor.path).data
    placer = Placer(overlay, step.edit.target, anchor, text)
    match step.edit.place:
        case "before":
            return _Task(at := line_start(text, placer.top), at, step)
        case "after":
            return _Task(at := line_end(text, placer.end), at, step)
    return _Task(placer.start, placer.end, step)


def _drafted(overlay: Overlay, path: str, tasks: list[_Task], objections: Objections) -> Draft:
    _check_overlaps(tasks)
    draft, from_end = Draft(overlay.query.source(path).data), {}
    below = None
    for task in sorted(tasks, key=_order)[::-1]:
        if task.splice is not None:
            # A symbol may have taken its comment, or blank lines, along.
            if below and draft.text[: task.end] != draft.original[: task.end]:
                raise overlap(task.step, below)
            draft.put(task.splice)
            if task.step.splice:
                rest = len(draft.text) - task.start
                from_end[task.step] = [rest, rest - len(task.splice.text)]
            continue
        below = task.step
        step, before = task.step, draft.text
        try:
            placed = _placed(overlay, step, draft.text)
        except Refusal:
            # A wrong extent is the likelier cause, and says so.
            _extent_remarks(overlay, step, objections)
            raise
        draft.put(placed.splice)
        step.changes, step.remarks = draft.text != before, placed.remarks
        if step.changes:
            step.remarks += _extent_remarks(overlay, step, objections)
        from_end[step] = [len(draft.text) - at for at in placed.body]
    for step, (start, end) in from_end.items():
        step.span = max(0, len(draft.text) - start), max(0, len(draft.text) - end)
    return draft


def _extent_remarks(overlay: Overlay, step: Step, objections: Objections) -> list[str]:
    if step.anchor is None or step.edit.place == "before":
        return []
    sent = step.edit.text if step.edit.place == "replace" else ""
    return check_extent(overlay, step.edit.target, step.anchor, sent or "", objections)


def _order(task: _Task) -> tuple[int, int, int]:
    """What follows a class comes below what follows its last method."""
    anchor = task.step.anchor
    return task.start, task.end, -anchor.start if anchor and task.step.edit.place == "after" else 0


def _placed(overlay: Overlay, step: Step, text: bytes) -> Placement:
    edit = step.edit
    assert step.anchor is not None
    placer = Placer(overlay, edit.target, step.anchor, text)
    body = None if edit.text is None else from_editor(edit.text)
    match edit.place:
        case "before":
            return placer.inserted_before(body or b"")
        case "after":
            return placer.inserted_after(body or b"")
        case "delete":
            return placer.deleted()
    return placer.replaced(body, edit.drops_decorators)


def _check_overlaps(tasks: Sequence[_Task]) -> None:
    taking = sorted([task for task in tasks if task.end > task.start], key=_order)
    pairs = [(a, b) for a, b in pairwise(taking) if b.start < a.end]
    pairs += [
        (taker, task)
        for task in tasks
        if task.start == task.end and (anchor := task.step.anchor)
        for taker in taking
        if (taken := taker.step.anchor)
        and taken.start <= anchor.start
        and anchor.end <= taken.end
        and (
            taker.step.edit.place == "delete"
            or (taken.start, taken.end) != (anchor.start, anchor.end)
        )
    ]
    pairs += [
        (other, task)
        for task in tasks
        if task.start == task.end and task.splice and task.splice.text
        for other in tasks
        if other is not task
        if other.start < task.start < other.end or (other.splice and other[:2] == task[:2])
    ]
    for one, other in pairs:
        raise overlap(one.step, other.step)


def _check_doubles(before: Query, plan: Checkpoint, step: Step) -> None:
    """A body that repeats a neighbour was meant for that one, or for the line that they share."""
    assert step.anchor is not None
    path, own = step.anchor.path, step.anchor.symbols[0]
    old, new = before.outline(path), plan.after.outline(path)
    written = plan.written(step)
    for symbol in written:
        name = new.qualified(symbol)
        had = [s for s in old.named(symbol.name) if old.qualified(s) == name]
        has = [s for s in new.named(symbol.name) if new.qualified(s) == name]
        if not 0 < len(had) < len(has) or symbol.kind in ("extension", "namespace", "rule"):
            continue
        is_lost = all(other.name != own.name for other in written)
        is_beside = any(other.line == own.line for other in had) and symbol.name != own.name
        if step.edit.place == "replace" and (is_lost or is_beside):
            raise Refusal(
                f"the body for {quoted(step.edit.target)} declares {name}, which line"
                f" {had[0].line} has already; target that, or leave it out of the body"
            )
        if (remark := f"{name} is now declared {len(has)} times") not in step.remarks:
            step.remarks.append(remark)
