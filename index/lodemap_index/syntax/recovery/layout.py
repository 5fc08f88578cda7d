"""Split lines into statements, by their brackets and their indentation."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.lowering.recovery_rules import RecoveryRules
from lodemap_index.syntax.recovery.brackets import Brackets, Line

_SHORT = 30


class Statement(NamedTuple):
    """Any entry of a block: a declaration, a `case`, a field of a literal."""

    lines: range
    bodies: list[range]
    """The blocks in it. The rest of it is its frame."""


class Layout:
    def __init__(self, code: bytes, brackets: Brackets, rules: RecoveryRules) -> None:
        self.code, self.brackets, self._rules = code, brackets, rules
        self.lines = brackets.lines

    def span(self, lines: range) -> tuple[int, int]:
        return self.lines[lines[0]].start, self.lines[lines[-1]].end

    def frame(self, statement: Statement) -> list[Line]:
        starts = [statement.lines.start, *(body.stop for body in statement.bodies)]
        stops = [*(body.start for body in statement.bodies), statement.lines.stop]
        return [line for a, b in zip(starts, stops, strict=True) for line in self.lines[a:b]]

    def statements(self, block: range) -> list[Statement]:
        starts = [block.start]
        head = above = self.lines[block.start]
        for number in block[1:]:
            line = self.lines[number]
            if line.inside != head.inside:
                continue
            if line.indent <= head.indent and not self._goes_on(above, line):
                starts.append(number)
                head = line
            above = line
        runs = map(range, starts, [*starts[1:], block.stop])
        return [Statement(run, list(self._bodies(run))) for run in runs]

    def _goes_on(self, above: Line, line: Line) -> bool:
        rules, code = self._rules, self.code
        return bool(
            code[line.first] in b")]}"
            or rules.continuation.match(code, line.first, line.end)
            or rules.prefix.match(code, above.first, above.end)
        )

    def _bodies(self, run: range) -> Iterator[range]:
        lines, head = self.lines, self.lines[run.start]
        number = run.start + 1
        while number < run.stop:
            line, above, stop = lines[number], lines[number - 1], number
            if line.inside >= head.first and self._starts_block(above, line):
                closer = self.brackets.closers.get(line.inside, -1)
                while stop < run.stop and lines[stop].end <= closer:
                    stop += 1
                if stop == run.stop or lines[stop].first != closer:
                    stop = number
                elif stop - number < _SHORT and self.code.endswith(b"(", 0, line.inside):
                    stop = number  # What follows its end tells a pattern from a literal.
            elif line.inside == head.inside and line.indent > head.indent and self._opens(above):
                while stop < run.stop and (
                    lines[stop].indent > head.indent or lines[stop].inside != head.inside
                ):
                    stop += 1
            if stop > number:
                yield range(number, stop)
            number = stop + 1

    def _starts_block(self, above: Line, line: Line) -> bool:
        # Objective-C's methods may follow the braces of their class's fields.
        is_first = line.inside >= above.first or self.code[above.first : above.end] == b"}"
        return is_first and self.code[line.inside] == ord("{")

    def _opens(self, line: Line) -> bool:
        return self._rules.indents_blocks or self.code[line.end - 1] == ord(":")
