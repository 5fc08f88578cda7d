"""The ways to make a line of a broken statement parse, those that keep the most of it first."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lodemap_index.lowering.recovery_rules import RecoveryRules
from lodemap_index.syntax.recovery.brackets import Line
from lodemap_index.syntax.recovery.layout import Layout
from lodemap_index.syntax.recovery.patches import Patch, blanking, insertion, patched

INVALID = "invalid syntax"
_MOST_CUTS = 5
_WANTS_MORE = (
    rb"[-=]>|::|=|&&|\|\||(?<=[\s(\[])[-+*/%<>|&^!?~@]+|:(?=\s*[)},=])|\.\.\.(?=[)}\]])"
    rb"|(?<![\w.])(?:and|or|not|in|is|as|if|elif|while|for|with|new|await|import|from|throw|case"
    rb"|extends|implements|instanceof|typeof|match|mut|let|const|var|val|go|defer|range)"
)
_HOLE = re.compile(
    rb"(?<![.\s])\.(?![\w.(\[{<*$#\x80-\xff\"])|(?<=\s)\.(?=\s*$)"
    rb"|(?:%b)(?=\s*(?:[)\]};,]|[:{]?$))"
    rb"|(?<![\w.])(?:def|fn|fun|func|function|class|struct|enum|trait|interface)(?=\s+[(:{<])"
    % _WANTS_MORE
)
"""What a name or an expression has to follow."""
_IN_INTERPOLATION = re.compile(rb"(?<=[\w)\]?])\.(?=[)}])|\{(?=\})")
_TAIL = re.compile(rb"(?:[)\]};:\s]|,(?!\s*[)\]}])|\{$)*$")
_LAST_TOKEN = re.compile(rb'(?:[\w$\x80-\xff]+|"+|[^\w\s"()\[\]{}]+|\S)\s*$')
_WINDOW = 200
"""How much of a long line's end is looked at."""


class Repair(NamedTuple):
    patches: list[Patch]
    message: str
    place: tuple[int, int]


def finished(
    layout: Layout, text: bytes, line: Line, last: Line, end: int, rules: RecoveryRules
) -> Iterator[Repair]:
    """With something added. `last` is the last line of the frame, and `end` the statement's."""
    holes = _holes(layout.code, line.first, line.end)
    holes += [
        insertion(found.end(), b"_")
        for found in _IN_INTERPOLATION.finditer(text, line.first, line.end)
        if layout.code[found.start()] == ord('"')
    ]
    if holes:
        place = last_token(layout.code, line, holes[0].start)
        message = f"expected more after `{text[slice(*place)][-12:].decode(errors='ignore')}`"
        endings = (_endings(layout.code, each, end, rules) for each in dict.fromkeys((line, last)))
        for ending in [], *chain(*endings):
            yield Repair([*holes, *ending], message, place)
    place = last_token(layout.code, line, line.end)
    for ending in _endings(layout.code, line, end, rules):
        added = ending[0].text.strip()
        is_plain = len(ending) == 1 and (len(added) == 1 or added.isalpha())
        message = f"expected `{added.decode()}`" if is_plain else "incomplete statement"
        yield Repair(ending, message, place)
    typed = _typed_end(layout.code, line)
    for inner in (b" _", b": _") if layout.code.startswith((b")", b"]", b"}"), typed) else ():
        for ending in [], *_endings(layout.code, line, end, rules)[:2]:
            place = last_token(layout.code, line, typed)
            yield Repair([insertion(typed, inner), *ending], "incomplete statement", place)


def shortened(layout: Layout, line: Line, end: int, rules: RecoveryRules) -> Iterator[Repair]:
    """Without its last tokens. The closers that follow them stay, as an editor has put them."""
    code, pairs = layout.code, layout.brackets.closers
    at, blanks = _typed_end(code, line), list[Patch]()
    for _ in range(_MOST_CUTS):
        if at <= line.first:
            return
        start, stop = last_token(code, line, at)
        if code[start] in b")]}":
            start = next((n for n in range(start, line.first - 1, -1) if pairs.get(n) == start), -1)
        elif code[start] in b"([{":
            stop = pairs.get(start, line.end) + 1
        if start < 0 or stop > line.end:
            return
        blanks = [*(each for each in blanks if each.start >= stop), blanking(code, start, stop)]
        at = line.first + len(code[line.first : start].rstrip())
        rest = patched(code, blanks, line.first, line.end)
        holes = [insertion(line.first + h.start, h.text) for h in _holes(rest, 0, len(rest))]
        for ending in [], *(_endings(layout.code, line, end, rules) if rest.strip() else ()):
            yield Repair([*blanks, *holes, *ending], INVALID, (start, stop))


def last_token(code: bytes, line: Line, before: int) -> tuple[int, int]:
    found = _LAST_TOKEN.search(code, max(line.first, before - _WINDOW), before)
    return (found.start(), found.start() + len(found[0].rstrip())) if found else (before, before)


def _typed_end(code: bytes, line: Line) -> int:
    tail = _TAIL.search(code, max(line.first, line.end - _WINDOW), line.end)
    return tail.start() if tail else line.end


def _holes(code: bytes, start: int, end: int) -> list[Patch]:
    return [
        insertion(found.end(), b"_" if found[0] == b"." else b" _")
        for found in _HOLE.finditer(code, max(start, end - 10 * _WINDOW), end)
    ]


def _endings(code: bytes, line: Line, end: int, rules: RecoveryRules) -> Sequence[list[Patch]]:
    is_ended = code[line.end - 1] in b"{;"
    plain = [] if is_ended else [[insertion(line.end, ending)] for ending in rules.endings]
    ends = [insertion(end, b"\n" + word) for word in rules.block_ends]
    return [*plain, *([*ending, each] for each in ends for ending in ([], *plain))]
