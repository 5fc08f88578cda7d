"""Say what each step of a plan did, and what came of it, by the lines of the new text."""

from collections.abc import Iterable

from lodemap_index.api import navigation
from lodemap_index.api.refactor import (
    Breakage,
    EditPlan,
    LooseEnd,
    Renaming,
    Step,
    undefined_after,
    unused_after,
)
from lodemap_server.api.edit import Broken, Edited, EditOutcome, Effect, Name, Position, Span


def outcome_of(plan: EditPlan, step: Step) -> EditOutcome:
    edit = step.edit
    outcome = EditOutcome(edit.target, edit.place, remarks=step.remarks, unchanged=not step.changes)
    outcome.name = outcome.path = step.path
    if symbol := step.anchor or step.moving:
        outcome.name = plan.before.outline(step.path).qualified(symbol.symbols[0])
    if step.renaming is not None:
        _describe_rename(plan, step, step.renaming, outcome)
    elif edit.place == "move":
        outcome.moved_to, outcome.mended = step.destination, sorted(step.mended)
        outcome.moved_files = len(step.moves)
    elif edit.place != "delete" and (step.anchor or step.splice):
        _describe_code(plan, step, outcome)
    elif not step.deletes_file:
        outcome.path = plan.revision.follow(step.path, -1)[0] or step.path
    outcome.possible += [Broken(*_position(plan, d.path, d.start), d.why) for d in step.doubts]
    return outcome


def _describe_code(plan: EditPlan, step: Step, outcome: EditOutcome) -> None:
    def lines(start: int, end: int) -> tuple[str, int, int]:
        path, first, _ = _followed(plan, step.path, start, plan.drafted.mark)
        last = _followed(plan, step.path, max(start, end - 1), plan.drafted.mark)
        return path, first, max(first, last[1]) if last[0] == path else first

    outcome.path, outcome.line, outcome.end_line = lines(*step.span)
    outline = plan.drafted.after.outline(step.path)
    if step.splice is not None:
        holder = outline.around(step.span[0])
        outcome.name = outline.qualified(holder) if holder else ""
        return
    outcome.symbols = [
        Span(outline.qualified(symbol), *lines(symbol.start, symbol.end)[1:])
        for symbol in plan.drafted.written(step)
    ]


def _describe_rename(plan: EditPlan, step: Step, renaming: Renaming, outcome: EditOutcome) -> None:
    query, first = plan.before, renaming.subject.decls[0]
    line = query.source(first.unit.path).line_of(first.binding.at)
    symbol = navigation.symbol_of(query, first)
    outcome.name, outcome.new_name = renaming.subject.name, renaming.new
    outcome.path, outcome.line, _ = _followed(plan, first.unit.path, first.binding.at)
    outcome.end_line = outcome.line + (symbol.end_line - line if symbol else 0)
    outcome.renamed = sum(map(len, renaming.splices.values()))
    outcome.renamed_files = len(renaming.splices)
    outcome.remarks = renaming.remarks + step.remarks
    outcome.moved_to, outcome.moved_files = next(iter(step.moves.values()), ""), len(step.moves)
    outcome.possible = [
        Broken(*_followed(plan, doubt.path, doubt.start), doubt.why)
        for doubt in navigation.likeliest_first(query, first, renaming.doubts)
        if doubt.path not in plan.revision.deleted
    ]


def effect_of(plan: EditPlan, found: Breakage) -> Effect:
    return Effect(
        found.name,
        found.is_gone,
        found.sound + len(found.certain),
        [Broken(*_position(plan, path, at), problem) for path, at, problem in found.certain],
        found.possible,
        [Position(*_position(plan, *each)) for each in found.relatives],
        [Broken(*_position(plan, path, at), why) for path, at, why in found.mentions],
        found.remarks,
    )


def add_loose_ends(plan: EditPlan, answer: Edited) -> None:
    """A use that is listed as broken is not listed again as undefined."""

    def names(found: Iterable[LooseEnd]) -> list[Name]:
        return [Name(*_position(plan, e.path, e.offset), e.name, e.supplied_by) for e in found]

    broken = {(e.path, e.line, e.column) for effect in answer.effects for e in effect.broken}
    answer.undefined = [
        each
        for each in names(undefined_after(plan))
        if each.import_statement or (each.path, each.line, each.column) not in broken
    ]
    answer.unused_imports = names(unused_after(plan))


def _followed(plan: EditPlan, path: str, offset: int, since: int = 0) -> tuple[str, int, int]:
    now, at = plan.revision.follow(path, offset, since)
    return _position(plan, now, at) if now else (path, 1, 1)


def _position(plan: EditPlan, path: str, offset: int) -> tuple[str, int, int]:
    return path, *plan.after.source(path).position(offset)
