"""The text of a symbol or a file: all of it, or the stretch that has most of the question."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from lodemap_index.api.search import terms_in
from lodemap_index.api.workspace import Query
from lodemap_server.api.context import CodeBody

_MOST_LINES, _LONGEST_LINE = 5000, 500
_LEAD = 2
"""The lines that are given above the first that matches."""
_START_BONUS = 1.5
"""A function's start says what it takes, so another stretch has to be clearly better."""


def body_of(
    query: Query,
    path: str,
    name: str,
    lines: tuple[int, int],
    room: float,
    terms: Mapping[int, float],
) -> CodeBody:
    """Its text has at most `room` characters, and may so have no line."""
    source = query.source(path)
    first, last = lines
    text = source.text(source.offset(first, 1), source.offset(last + 1, 1))
    whole = text.rstrip("\n").split("\n")
    start, end = _best_stretch(whole, room, terms)
    body = CodeBody(path, name, first + start, first + end - 1, "\n".join(whole[start:end]))
    if end - start < len(whole):
        body.cut_line, body.cut_end_line = first if start else 0, last
    return body


def _best_stretch(lines: list[str], room: float, terms: Mapping[int, float]) -> tuple[int, int]:
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    if offsets[-1] <= room:
        return 0, len(lines)
    held = [terms.keys() & terms_in(line[:_LONGEST_LINE]) for line in lines[:_MOST_LINES]]

    def stretch(start: int) -> tuple[int, int]:
        return start, max(start, bisect_right(offsets, offsets[start] + room) - 1)

    def worth(start: int, end: int) -> float:
        found = set[int]().union(*held[start:end])
        return sum(terms[term] for term in found) * (1 if start else _START_BONUS)

    # None starts so late that it would leave room unused.
    latest = bisect_right(offsets, offsets[-1] - room)
    starts = sorted({0, *(min(max(0, n - _LEAD), latest) for n, found in enumerate(held) if found)})
    return max(map(stretch, starts), key=lambda each: worth(*each))
