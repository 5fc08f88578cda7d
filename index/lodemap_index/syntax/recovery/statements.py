"""Find the statements that do not parse, and repair each.

A statement is tried by itself, inside the frames of those around it: their lines without their
bodies. Such a text is small, so many repairs can be tried, and no other error gets in the way.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lodemap_index.lowering.recovery_rules import RecoveryRules
from lodemap_index.model.regions import Span
from lodemap_index.model.syntax_errors import SyntaxFault
from lodemap_index.syntax.recovery.brackets import Line
from lodemap_index.syntax.recovery.completions import INVALID, Repair, finished, shortened
from lodemap_index.syntax.recovery.layout import Layout, Statement
from lodemap_index.syntax.recovery.patches import Patch, blanking, offset_before, patched
from lodemap_index.syntax.recovery.trees import Read, error_spans

_BUDGET_BYTES = 600_000
_COST_OF_A_TRY = 400
_LARGE = 16_000
"""A statement that is looked into without first being parsed whole."""
_MOST_UNFINISHED = 3
_MOST_DEPTH = 40
_MOST_LINES_BLANKED = 40
_FEW_LINES = 4


class Context(NamedTuple):
    before: bytes
    after: bytes
    depth: int = 0


class _OutOfBudgetError(Exception):
    """A file has more errors than are worth the time."""


def repair_statements(
    text: bytes, layout: Layout, rules: RecoveryRules, errors: Sequence[Span], read: Read
) -> tuple[list[Patch], list[SyntaxFault]]:
    """`text` has no comments, and `errors` are those of its own tree."""
    search = _Search(text, layout, rules, errors, read)
    try:
        if layout.lines:
            search.block(range(len(layout.lines)), Context(rules.prologue, b"\n"))
    except _OutOfBudgetError:
        # So many errors are a grammar's gaps, where blanking loses more than it saves.
        return [each for each in search.patches if each.start == each.end], search.faults
    return search.patches, search.faults


class _Search:
    def __init__(
        self,
        text: bytes,
        layout: Layout,
        rules: RecoveryRules,
        errors: Sequence[Span],
        read: Read,
    ) -> None:
        self._text, self._layout, self._rules = text, layout, rules
        self._errors, self._read = errors, read
        self._needs_masks = False
        self._budget = _BUDGET_BYTES + 3 * len(text)
        self._tried: dict[bytes, Sequence[Span]] = {}
        self._unfinished = 0
        self.patches: list[Patch] = []
        self.faults: list[SyntaxFault] = []

    def block(self, lines: range, context: Context, is_broken: bool = True) -> None:
        """Those near the tree's errors come first, but a lacking `end` may show far below."""
        statements, known = self._layout.statements(lines), len(self.faults)
        hit = [bool(self._errors_on(each.lines)) for each in statements]
        near = [any(hit[number : number + 2]) for number in range(len(statements))]
        for is_near in True, False:
            for number in range(len(statements)):
                if near[number] == is_near:
                    self._statement(statements, number, context)
            if len(self.faults) > known or not is_broken:
                break

    def _statement(self, siblings: Sequence[Statement], number: int, context: Context) -> None:
        statement = siblings[number]
        start, end = self._layout.span(statement.lines)
        whole = self._text[start:end]
        following = self._following(siblings[number + 1 : number + 2], context)
        is_large = bool(statement.bodies) and end - start > _LARGE
        if not is_large and self._parses(whole + following, context):
            return
        patches: list[Patch] = []
        if not self._frame_parses(statement, following, context):
            if self._needs_siblings(siblings, number, following, context):
                return
            spills = self._spills(statement, siblings[number + 1 : number + 1 + bool(following)])
            repair = self._repair(statement, following, context, spills)
            self._record(statement, repair)
            patches, first = repair.patches, self._layout.lines[statement.lines.start].first
            if not patches or patches[0][:2] == (first, end):  # Its bodies have no frame to be in.
                self.patches += patches
                return
        known = len(self.faults)
        for body in statement.bodies if context.depth < _MOST_DEPTH else ():
            is_unexplained = not patches and len(self.faults) == known
            is_broken = is_unexplained and (not is_large or bool(self._errors_on(body)))
            self.block(body, self._inside(statement, body, patches, context), is_broken)
        self.patches += patches  # After those of its last body, which may end at the same place.

    def _record(self, statement: Statement, repair: Repair) -> None:
        self._unfinished += repair.message == INVALID
        if self._unfinished > _MOST_UNFINISHED:
            raise _OutOfBudgetError
        frame = self._layout.frame(statement)
        if statement.bodies:
            frame = [next((each for each in frame if repair.place[0] <= each.end), frame[-1])]
        blanks = [each for each in repair.patches if each.start < each.end]
        start = min([frame[0].first, *(each.start for each in blanks)])
        end = max([frame[-1].end, *(each.end for each in blanks)])
        self.faults.append(SyntaxFault(*repair.place, repair.message, (start, end)))

    # Texts to try

    def _frame(self, statement: Statement, patches: Sequence[Patch] = ()) -> bytes:
        span = self._layout.span(statement.lines)
        return patched(self._text, [*self._emptied(statement), *patches], *span)

    def _emptied(self, statement: Statement) -> list[Patch]:
        return [Patch(*self._layout.span(body), b"") for body in statement.bodies]

    def _inside(
        self, statement: Statement, body: range, patches: Sequence[Patch], context: Context
    ) -> Context:
        (start, end), (first, last) = map(self._layout.span, (statement.lines, body))
        every = [*self._emptied(statement), *patches]
        before = patched(self._text, [p for p in every if p.start < first], start, first)
        after = patched(self._text, [p for p in every if p.start >= last], last, end)
        return Context(context.before + before, after + context.after, context.depth + 1)

    def _following(self, statements: Sequence[Statement], context: Context) -> bytes:
        """The next one, if it is sound. A lacking `;` or `,` may show only before that."""
        frame = b"".join(map(self._frame, statements))
        return b"\n\n" + frame if frame and self._parses(frame, context) else b""

    def _errors_of(self, code: bytes, context: Context, is_repair: bool = False) -> Sequence[Span]:
        text = context.before + code + context.after
        if text not in self._tried:
            self._budget -= len(text) + _COST_OF_A_TRY
            if self._budget < 0:
                raise _OutOfBudgetError
            # Repairs are many, and masks are slow.
            tree, masked = self._read(text, self._needs_masks or not is_repair)
            self._needs_masks |= masked != text
            self._tried[text] = error_spans(tree, masked, self._rules)
        return self._tried[text]

    def _parses(self, code: bytes, context: Context) -> bool:
        return not self._errors_of(code, context)

    def _errors_on(self, lines: range) -> list[Span]:
        start, end = self._layout.span(lines)
        return [error for error in self._errors if error[0] <= end and start <= error[1]]

    # Whose fault it is

    def _frame_parses(self, statement: Statement, following: bytes, context: Context) -> bool:
        if self._parses(self._frame(statement) + following, context):
            return True
        for body in statement.bodies[:_FEW_LINES]:  # Some bodies cannot be empty.
            inside = self._inside(statement, body, (), context._replace(after=b""))
            inside = inside._replace(after=inside.after + following + context.after)
            children = self._layout.statements(body)[:_FEW_LINES]
            if any(self._parses(self._frame(child), inside) for child in children):
                return True
        return False

    def _needs_siblings(
        self, siblings: Sequence[Statement], number: int, following: bytes, context: Context
    ) -> bool:
        """Whether it is only a piece that the layout has cut off, or is sound only in its place."""

        def joined(first: int, last: int) -> bytes:
            start, end = self._layout.span(range(siblings[first][0].start, siblings[last][0].stop))
            return self._text[start:end] if end - start < _LARGE else b""

        last = len(siblings) - 1
        runs = [(max(0, number - before), min(last, number + 1)) for before in (0, 1, 3)]
        texts = [joined(*run) for run in [*runs, (number, min(last, number + 3))]]
        texts.append(joined(number, number) and joined(number, number) + following)
        if number:  # In Java's enums, the constants have to come first.
            opening = b"\n".join(self._frame(each) for each in siblings[: min(number, 200)])
            texts.append(opening + b"\n" + joined(number, number) + following)
        return any(text and self._parses(text, context) for text in texts)

    # Repairs

    def _repair(
        self, statement: Statement, following: bytes, context: Context, spills: bool
    ) -> Repair:
        layout, rules, frame = self._layout, self._rules, self._layout.frame(statement)
        end = layout.span(statement.lines)[1]
        errors = self._frame_errors(statement, following, context)
        lines = _likeliest(frame, errors)
        endings = (finished(layout, self._text, each, frame[-1], end, rules) for each in lines)
        tries = chain(self._without_strays(frame), *endings)
        # What the grammar gets over by itself may be valid code, and keeps more names unblanked.
        if spills:
            tries = chain(tries, self._blankings(statement, lines))
        elif any(first <= frame[0].first and end <= last for first, last in self._errors):
            tries = chain(tries, shortened(layout, frame[-1], end, rules))
        for repair in tries:
            code = self._frame(statement, repair.patches)
            if not any(self._errors_of(code + rest, context, True) for rest in (b"", following)):
                return repair
        inside = (error for error in errors if frame[0].first <= error[0] < end)
        first, last = next(inside, (lines[0].first, end))
        line = next((each for each in frame if first <= each.end), frame[-1])
        return Repair([], INVALID, (first, max(first, min(last, line.end))))

    def _spills(self, statement: Statement, sound_neighbours: Sequence[Statement]) -> bool:
        start, end = self._layout.span(statement.lines)
        own = self._errors_on(statement.lines)
        if not own or any(first < start or end < last for first, last in own):
            return True
        return any(self._errors_on(each.lines) for each in sound_neighbours)

    def _frame_errors(self, statement: Statement, following: bytes, context: Context) -> list[Span]:
        """At the file's offsets."""
        start = self._layout.span(statement.lines)[0]
        patches = [Patch(0, start, context.before), *self._emptied(statement)]
        return [
            (max(start, offset_before(patches, first)), max(start, offset_before(patches, last)))
            for first, last in self._errors_of(self._frame(statement) + following, context)
        ]

    def _without_strays(self, frame: Sequence[Line]) -> Iterator[Repair]:
        strays = [
            blanking(self._text, at, at + 1)
            for at, _ in self._layout.brackets.strays
            if any(line.first <= at < line.end for line in frame)
        ]
        if strays:
            yield Repair(
                strays, f"`{chr(self._text[strays[0].start])}` closes nothing", strays[0][:2]
            )

    def _blankings(self, statement: Statement, lines: Sequence[Line]) -> Iterator[Repair]:
        layout, text = self._layout, self._text
        first, end = layout.lines[statement.lines.start].first, layout.span(statement.lines)[1]
        frame = layout.frame(statement)
        for line in lines:
            yield from shortened(layout, line, end, self._rules)
        for line in dict.fromkeys([*lines, *frame[:_MOST_LINES_BLANKED]]):
            yield Repair([blanking(text, line.first, line.end)], INVALID, (line.first, line.end))
        if len(statement.lines) <= _MOST_LINES_BLANKED:
            yield Repair([blanking(text, first, end)], INVALID, (lines[0].first, lines[0].end))


def _likeliest(frame: Sequence[Line], errors: Sequence[Span]) -> list[Line]:
    """The lines where the error ends and starts, those above them, and the last."""
    numbers = [
        next((n for n, line in enumerate(frame) if at <= line.end), len(frame) - 1)
        for start, end in errors[:1]
        for at in (end, start)
    ]
    numbers += [max(0, number - 1) for number in numbers]
    return [frame[number] for number in dict.fromkeys([*numbers, len(frame) - 1])][:_FEW_LINES]
