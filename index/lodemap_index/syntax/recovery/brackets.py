"""Pair the brackets of code that has no strings or comments, and place those that are lacking.

A closer that leads its line belongs to the opener whose line is indented alike. An opener that is
left without one ends where the indentation returns to its own.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_index.model.syntax_errors import SyntaxFault
from lodemap_index.syntax.recovery.patches import Patch, insertion

CLOSER_OF = dict(zip(b"([{", b")]}", strict=True))
_OPENER_OF = {closer: opener for opener, closer in CLOSER_OF.items()}
_BRACKET = re.compile(rb"[][(){}]")
_LABEL = re.compile(rb"(?:case\b.*|\w+(?: \w+)?):$|(?:case\b.*|default):")
_MOST_RETRIES = 3
_MOST_DEPTH = 40
"""How far down a closer looks for its opener."""


class Line(NamedTuple):
    """One that holds code, from `first` to `end`."""

    start: int
    first: int
    end: int
    inside: int
    """The innermost bracket that is open where it starts, or -1."""
    indent: int
    """In columns, since one file may indent with both tabs and spaces."""


class Opener(NamedTuple):
    at: int
    line: int
    indent: int
    """That of the line where its construct starts."""


@dataclass
class Brackets:
    lines: list[Line] = field(default_factory=list)
    closers: dict[int, int] = field(default_factory=dict)
    """By the offset of its opener."""
    unclosed: list[Opener] = field(default_factory=list)
    strays: list[tuple[int, int]] = field(default_factory=list)
    """The closers that close nothing, each with the number of its line."""
    guesses: list[int] = field(default_factory=list)
    """The closers that did not take the last opener."""
    misaligned: int = 0
    """How many closers lead a line that is indented unlike their opener's."""

    @property
    def cost(self) -> int:
        return len(self.unclosed) + len(self.strays) + self.misaligned


def pair_brackets(code: bytes) -> Brackets:
    """Sound code may be indented oddly too. A guess that misaligns what follows is taken back."""
    best = found = _paired(code, plain := set[int]())
    for _ in range(_MOST_RETRIES):
        if not best.misaligned or not (guesses := set(found.guesses) - plain):
            break
        plain.add(min(guesses))
        found = _paired(code, plain)
        best = min(best, found, key=lambda each: each.cost)
    return best


def _paired(code: bytes, plain: Collection[int]) -> Brackets:
    """The closers in `plain` pay no heed to indentation."""
    found, start = Brackets(), 0
    opened: list[Opener] = []
    surplus = {c: code.count(c) - code.count(o) for o, c in CLOSER_OF.items()}
    for row in code.split(b"\n"):
        if stripped := row.lstrip():
            lead, number = row[: -len(stripped)], len(found.lines)
            first, end, indent = (
                start + len(lead),
                start + len(row.rstrip()),
                len(lead.expandtabs(4)),
            )
            found.lines.append(Line(start, first, end, opened[-1].at if opened else -1, indent))
            for bracket in _BRACKET.finditer(code, first, end):
                if (kind := code[at := bracket.start()]) in CLOSER_OF:
                    opened.append(Opener(at, number, indent))
                    continue
                doubt = 0 if at in plain else surplus[kind]
                depth = _partner(code, opened, at, found.lines, doubt)
                if depth != len(opened) - 1:
                    found.guesses.append(at)
                if depth is None:
                    found.strays.append((at, number))
                    surplus[kind] -= 1
                    continue
                while len(opened) > depth + 1:
                    found.unclosed.append(opened.pop())
                    surplus[CLOSER_OF[code[found.unclosed[-1].at]]] += 1
                partner = opened.pop()
                found.closers[partner.at] = at
                found.misaligned += at == first and indent != partner.indent
                # In `a,\n  b) {` the brace belongs to the line where the parenthesis opened.
                indent = min(indent, partner.indent)
        start += len(row) + 1
    found.unclosed += reversed(opened)
    return found


def _partner(
    code: bytes, opened: list[Opener], at: int, lines: list[Line], surplus: int
) -> int | None:
    """The place in `opened` of the bracket that the one at an offset closes."""
    kind, line = _OPENER_OF[code[at]], lines[-1]
    if not surplus and opened and code[opened[-1].at] == kind:
        return len(opened) - 1
    near = range(len(opened) - 1, max(-1, len(opened) - _MOST_DEPTH), -1)
    if not (alike := [depth for depth in near if code[opened[depth].at] == kind]):
        return None
    if at == line.first:
        header = _header(code, lines, len(lines) - 1, opened[alike[-1]].line)
        if under := [depth for depth in alike if opened[depth].line >= header]:
            rest = code[at : line.end]
            if len(under) <= rest.count(code[at]) - rest.count(kind):
                return under[0]
            return next(d for d in under if opened[d].line == opened[under[-1]].line)
        if surplus > 0 and line.indent > opened[alike[0]].indent:
            return None
        # A namespace's contents are indented like it.
        level = [depth for depth in alike if opened[depth].indent == line.indent]
        if level and surplus < 0 and kind == ord("{"):
            return level[-1]
    inner = opened[alike[0]]
    if alike[0] < len(opened) - 1 or surplus > 0:
        # It takes no bracket from another statement, nor a block's from the line that closes it.
        is_block = lines[inner.line].end == inner.at + 1 and kind == ord("{")
        if surplus > 0 and is_block and at != line.first:
            return None
        if inner.indent and _last_line(code, lines, inner) < len(lines) - 2:
            return None
    return alike[0]


def _header(code: bytes, lines: list[Line], closing: int, floor: int = 0) -> int:
    """The line under which those before a closer are indented."""
    indent = lines[closing].indent
    for number in range(closing - 1, floor, -1):
        if lines[number].indent <= indent and not _is_label(code, lines[number], indent):
            return number
    return floor


def _is_label(code: bytes, line: Line, indent: int) -> bool:
    """Such a line stands out of the block that it is in."""
    is_in_block = line.inside >= 0 and code[line.inside] == ord("{")
    return is_in_block and line.indent in (0, indent) and bool(_LABEL.match(code, *line[1:3]))


def _last_line(code: bytes, lines: list[Line], opener: Opener) -> int:
    """The last of the lines that are indented under an opener's, else its own."""
    for number in range(opener.line + 1, len(lines)):
        line = lines[number]
        if line.indent > opener.indent:
            continue
        if code[opener.at] == ord("{") and _is_label(code, line, opener.indent):
            continue
        # As in `foo(bar(\n)`, a line may go back in order to close a later bracket.
        is_closing = line.inside > opener.at and code[line.first] == CLOSER_OF[code[line.inside]]
        if not is_closing or line.indent < opener.indent:
            return number - 1
    return len(lines) - 1


def _anchored(code: bytes, lines: list[Line], opener: Opener) -> Opener:
    """After a header of several lines, the body is indented under the first."""
    line = lines[opener.line]
    if not code.startswith(b"{", line.end - 1) or opener.line + 1 == len(lines):
        return opener
    upwards = (lines[number] for number in range(opener.line - 1, -1, -1))
    above = next((each for each in upwards if each.indent < opener.indent), line)
    is_under = above.indent < lines[opener.line + 1].indent <= opener.indent
    is_header = above.inside == line.inside and code[above.end - 1] not in b":;}"
    return opener._replace(indent=above.indent) if is_under and is_header else opener


def lacking(code: bytes, brackets: Brackets) -> Iterator[tuple[Patch, SyntaxFault]]:
    """A closer for each opener that has none, inner ones first, and a brace for a block's end."""
    lines, pairs, inner_end = brackets.lines, brackets.closers, 0
    for unclosed in sorted(brackets.unclosed, reverse=True):
        opener = _anchored(code, lines, unclosed)
        line, last = lines[opener.line], lines[_last_line(code, lines, opener)]
        at, closer = last.end, bytes([CLOSER_OF[code[opener.at]]])
        at = max([at, *(end + 1 for start, end in pairs.items() if opener.at < start < at)])
        at = min([at, *(end for start, end in pairs.items() if start < opener.at < end)])
        is_block = closer == b"}" and last is not line and at == last.end
        if is_block:
            closer = b"\n" + b" " * opener.indent + closer
        elif closer != b"}" and at == last.end != inner_end and code[at - 1] == ord(";"):
            at -= 1  # In `f(a;`, it stays outside.
        inner_end = at
        message = f"`{chr(code[opener.at])}` is never closed"
        reach = line.first, line.end if is_block else at
        yield insertion(at, closer), SyntaxFault(opener.at, opener.at + 1, message, reach, True)
    for at, number in brackets.strays:
        head = lines[above := _header(code, lines, number)]
        is_header = above < number - 1 and head.indent == lines[number].indent
        if is_header and at == lines[number].first and code[at] == ord("}"):
            fault = SyntaxFault(head.end - 1, head.end, "expected `{`", (head.first, head.end))
            yield insertion(head.end, b" {"), fault
