"""Find a text's strings and comments, and end those that were left open.

A quote that is not closed yet pairs with the opener of the next string, and so on to the end of the
file. The culprit is the one that leaves the fewest odd strings, once it is ended on its own line.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lodemap_index.lowering.masks import blanked
from lodemap_index.lowering.recovery_rules import Quote, RecoveryRules

IsText = Callable[[int], bool]
"""Whether the grammar has soundly read a character as part of a larger token, as in JSX's text."""

_MOST_CUTS = 3
_MOST_SUSPECTS = 12
_ODD, _OPEN, _DEDENTED = 3, 2, 1
_INDENT = re.compile(rb"[ \t]*")
_AFTER_A_STRING = re.compile(rb"[ \t]*(?:[^\w{\\$\x80-\xff\"'`]|\Z)")
_PARAGRAPH_END = re.compile(rb"\n\n")
_STARRED_LINES = re.compile(rb"[^\n]*(?:\n[ \t]*\*(?![\w(])[^\n]*)*")


class Literal(NamedTuple):
    start: int
    end: int
    quote: Quote
    closer: bytes = b""
    """What it lacks at its end."""


def literals_of(text: bytes, rules: RecoveryRules, is_text: IsText) -> list[Literal]:
    found = list(_scan(text, rules, 0, is_text))
    cuts: set[int] = set()
    for _ in range(_MOST_CUTS):
        scores = [_oddness(text, each) for each in found]
        odd = (n for n, score in enumerate(scores) if score >= _OPEN and n not in cuts)
        if (first_odd := next(odd, None)) is None:
            break
        best, least, culprit = found, sum(scores), 0
        for number in _suspects(text, found, scores, first_odd):
            cut = _cut(text, found[number].start, found[number].quote)
            rest = list(_scan(text, rules, cut.end, is_text))
            total = sum(scores[:number]) + _OPEN + sum(_oddness(text, each) for each in rest)
            if total < least:
                best, least, culprit = [*found[:number], cut, *rest], total, number
        if best is found:
            break
        found = best
        cuts.add(culprit)
    return found


def lengthened(
    text: bytes, literals: Sequence[Literal], rules: RecoveryRules, is_text: IsText
) -> list[Literal]:
    """With the first open one going on for as long as its lines are indented, as a docstring's."""
    for number, each in enumerate(literals):
        if each.closer and each.quote.spans_lines:
            shallow = _dedent_after(text, each.start)
            if shallow is None or shallow.start() == each.end:  # Its lines are not indented.
                shallow = _PARAGRAPH_END.search(text, each.start)
            end = len(text[: shallow.start() if shallow else None].rstrip())
            if end > each.end:
                longer = each._replace(end=end, closer=b" " + each.closer.lstrip(b"n}"))
                return [*literals[:number], longer, *_scan(text, rules, end, is_text)]
    return []


def without_comments(text: bytes, literals: Sequence[Literal]) -> bytes:
    code = bytearray(text)
    for start, end, quote, _ in literals:
        if quote.is_comment:
            code[start:end] = blanked(text[start:end])
    return bytes(code)


def without_strings(text: bytes, literals: Sequence[Literal]) -> bytes:
    """Each becomes a row of quotes, on one line."""
    code = bytearray(text)
    for start, end, quote, _ in literals:
        if not quote.is_comment:
            code[start:end] = b'"' * (end - start)
    return bytes(code).replace(b"\\\n", b"  ")


def _scan(text: bytes, rules: RecoveryRules, at: int, is_text: IsText) -> Iterator[Literal]:
    while mark := rules.marks.search(text, at):
        start, at = mark.span()
        for quote in rules.by_mark[text[start]]:
            if not quote.opening.match(text, start):
                continue
            if whole := quote.whole.match(text, start):
                at = whole.end()
                yield Literal(
                    whole.start("body") if whole.lastgroup == "body" else start, at, quote
                )
            elif quote.closer and not is_text(start):
                yield (cut := _cut(text, start, quote))
                at = cut.end
            break


def _cut(text: bytes, start: int, quote: Quote) -> Literal:
    """One that ends with its first line. A comment also keeps the starred lines below."""
    opening, lines = quote.opening.match(text, start), _STARRED_LINES.match(text, start)
    assert opening is not None and lines is not None
    content = lines[0] if quote.is_comment else lines[0].partition(b"\n")[0]
    end = max(start + len(content.rstrip()), opening.end())
    closer = opening.expand(quote.closer)
    if not quote.is_comment:
        inside = text[opening.end() : end]
        is_escaped = (len(inside) - len(inside.rstrip(b"\\"))) % 2
        # It may be in the middle of an interpolation.
        braces = b"}" * (inside.count(b"{") - inside.count(b"}"))
        braces = b")" * (b"\\(" in inside and inside.count(b"(") - inside.count(b")")) + braces
        closer = (b"n" if is_escaped else b" " if inside.endswith(closer[:1]) else braces) + closer
    return Literal(start, end, quote, closer)


def _oddness(text: bytes, literal: Literal) -> int:
    start, end, quote, closer = literal
    if closer:
        return _OPEN + _is_inside_out(text, literal) if quote.spans_lines else _DEDENTED
    if not quote.spans_lines or text.find(b"\n", start, end) < 0:
        return 0
    is_dedented = _dedent_after(text, start, end) is not None
    if not quote.opening.match(quote.closer):  # So it ends at another's closer, with no flip.
        holds_opener = quote.opening.search(text, start + 2, end - 2)
        is_uneven = text.count(b"{", start, end) != text.count(b"}", start, end)
        if holds_opener and (is_dedented or is_uneven):
            return _ODD
    if quote.is_comment:
        return 0
    is_odd = _is_inside_out(text, literal) or not _AFTER_A_STRING.match(text, end)
    return is_dedented * _DEDENTED + is_odd * _ODD


def _is_inside_out(text: bytes, literal: Literal) -> bool:
    """Whether it starts with what follows a string, so that its opener is really a closer."""
    opening = literal.quote.opening.match(text, literal.start)
    return opening is not None and text.startswith((b")", b",", b";"), opening.end())


def _dedent_after(text: bytes, start: int, end: int = sys.maxsize) -> re.Match[bytes] | None:
    """The first line that is indented less than that of an offset."""
    line = text.rfind(b"\n", 0, start) + 1
    depth = len(_INDENT.findall(text, line, start)[0])
    return re.compile(rb"\n[ \t]{0,%d}\S" % (depth - 1)).search(text, start, end) if depth else None


def _suspects(text: bytes, found: Sequence[Literal], scores: Sequence[int], odd: int) -> list[int]:
    """The first odd one and those before it that span lines, the dedented ones first."""
    long = [
        number
        for number, (start, end, quote, closer) in enumerate(found[: odd + 1])
        if quote.spans_lines and not closer and text.find(b"\n", start, end) >= 0
        if scores[number] or not quote.is_comment
    ]
    marked = [number for number in long if scores[number]]
    half = _MOST_SUSPECTS // 3
    return list(dict.fromkeys([*marked[:half], *marked[-half:], *long[-half:]]))
