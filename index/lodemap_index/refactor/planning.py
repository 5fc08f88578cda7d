"""From a list of edits to the new text of each file, or to a refusal."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_base.wording import some
from lodemap_index.db.query import Query
from lodemap_index.files.text.decoding import from_editor
from lodemap_index.files.text.notebook import NotebookSource
from lodemap_index.model.declarations import FUNCTION_KINDS, Symbol
from lodemap_index.refactor import body_checks, edit_targets
from lodemap_index.refactor.collisions import check_collisions
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.extents import check_extent
from lodemap_index.refactor.notebook_cells import saved_with
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.placement import Placement, Placer
from lodemap_index.refactor.rename import Renaming, renaming_of
from lodemap_index.refactor.splices import Draft, Shift, Splice, line_end, line_start
from lodemap_index.refactor.syntax_checks import check_neighbours, check_syntax

Place = Literal["replace", "before", "after", "delete"]
_MOST_LOST = 10


class RequestedEdit(NamedTuple):
    target: str
    place: Place | Literal["rename"]
    text: str | None
    """The body, or the new name."""
    drops_decorators: bool = False


@dataclass(eq=False)
class Step:
    edit: RequestedEdit
    anchor: EditTarget | None = None
    renaming: Renaming | None = None
    span: tuple[int, int] = (0, 0)
    """Of the new code, in the new text of the anchor's file."""
    changes: bool = True
    remarks: list[str] = field(default_factory=list)


@dataclass
class EditPlan:
    steps: list[Step]
    splices: dict[str, list[Splice]]
    texts: dict[str, bytes]
    after: Query
    """The workspace as it would be."""
    warnings: list[str]
    _shifts: dict[str, Shift] = field(default_factory=dict)

    def shift(self, path: str) -> Shift:
        if path not in self._shifts:
            self._shifts[path] = Shift(self.splices.get(path, ()))
        return self._shifts[path]

    def in_file(self, before: Query, path: str) -> tuple[bytes, bytes, list[Splice]]:
        """A whole file as it is and as it would be, and the splices between the two."""
        if isinstance(source := before.source(path), NotebookSource):
            draft = saved_with(path, source, self.texts[path])
            return draft.original, draft.text, draft.splices()
        return source.data, self.texts[path], self.splices[path]

    def written(self, step: Step) -> list[Symbol]:
        """The outermost symbols of a step's new code."""
        assert step.anchor is not None
        outline, (start, end) = self.after.outline(step.anchor.path), step.span
        inside = [symbol for symbol in outline.symbols if start <= symbol.at < end]
        outermost = [
            s for s in inside if not any(o.at < s.start and s.end <= o.end for o in inside)
        ]
        return sorted(outermost, key=lambda symbol: symbol.at)


class _Task(NamedTuple):
    """A step's share of one file: the stretch that it takes, which is empty for an insertion."""

    start: int
    end: int
    step: Step
    splice: Splice | None = None


def steps_of(overlay: Overlay, edits: Sequence[RequestedEdit]) -> list[Step]:
    return [
        Step(edit, renaming=renaming_of(overlay, edit.target, edit.text or ""))
        if edit.place == "rename"
        else Step(edit, edit_targets.edit_target_of(overlay.query, edit.target))
        for edit in edits
    ]


def plan_of(overlay: Overlay, steps: list[Step], insists: bool = False) -> EditPlan:
    objections = Objections(insists)
    tasks: dict[str, list[_Task]] = defaultdict(list)
    for step in steps:
        if step.anchor is not None:
            body_checks.check_is_code(
                overlay.query, step.edit.target, step.anchor, step.edit.text or ""
            )
            tasks[step.anchor.path].append(_task(overlay, step, step.anchor))
        for path, splices in step.renaming.splices.items() if step.renaming else ():
            tasks[path] += [_Task(each.start, each.end, step, each) for each in splices]
    drafts = {path: _drafted(overlay, path, tasks[path], objections) for path in sorted(tasks)}
    texts = {path: draft.text for path, draft in drafts.items() if draft.text != draft.original}
    spliced = {path: drafts[path].splices() for path in texts}
    plan = EditPlan(steps, spliced, texts, overlay.supposing(texts), objections.overruled)
    plan.after.outlines(list(texts))
    for path, text in texts.items():
        has_new_code = any(task.step.anchor for task in tasks[path])
        check_syntax(overlay, path, text, plan.splices[path], has_new_code, objections)
    for step in steps:
        if step.renaming is not None:
            check_collisions(overlay.query, plan.after, plan.shift, step.renaming)
            step.renaming.remarks += _old_spellings(steps, step.renaming.subject.name)
        elif step.changes and step.anchor is not None:
            if step.edit.place == "replace" and step.edit.text:
                written = plan.written(step)
                body_checks.check_is_declaration(
                    plan.after, step.edit.target, step.anchor, step.span, written, objections
                )
                step.remarks += _losses(overlay.query, plan, step.anchor)
            _check_doubles(overlay.query, plan, step)
    for path in texts:
        if taken := [(task.start, task.end) for task in tasks[path] if task.splice is None]:
            check_neighbours(overlay.query, plan.after, path, plan.shift(path), taken, objections)
    return plan


def _old_spellings(steps: Sequence[Step], name: str) -> list[str]:
    """A rename goes by the code as it was, so it does not reach into the bodies sent with it."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return [
        f"the body for {quoted(step.edit.target)} still says {name}"
        for step in steps
        if step.anchor and word.search(step.edit.text or "")
    ]


def _losses(before: Query, plan: EditPlan, anchor: EditTarget) -> list[str]:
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
    for task in sorted(tasks, key=_order)[::-1]:
        if task.splice is not None:
            draft.put(task.splice)
            continue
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
    for one, other in pairs:
        first, second = (f"{t.step.edit.place} {quoted(t.step.edit.target)}" for t in (one, other))
        raise Refusal(
            f"the edits overlap: {first} and {second}; make one edit of them, or send them in turn"
        )


def _check_doubles(before: Query, plan: EditPlan, step: Step) -> None:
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
