"""Where a file's comments, strings and annotations lie, so that no question has to parse it."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Literal

Span = tuple[int, int]
RegionKind = Literal["comment", "string", "annotation", "markup", "foreign"]
"""A docstring and the text of JSX count as comments, and a decorator as an annotation.

A word in a `foreign` region that has no site is none of our names, as HTML's attributes in JSX.
"""


def pack_regions(spans: Iterable[Span]) -> bytes:
    """The outermost of some spans, as their starts and ends in turn."""
    bounds = array("i")
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not bounds or start >= bounds[-1]:
            bounds.extend((start, end))
    return bounds.tobytes()


class Regions:
    """Those of one kind, none of which overlap."""

    def __init__(self, packed: bytes) -> None:
        self._bounds = memoryview(packed).cast("i")

    def around(self, offset: int) -> Span | None:
        after = bisect_right(self._bounds, offset)
        return (self._bounds[after - 1], self._bounds[after]) if after % 2 else None

    def before(self, offset: int) -> Iterator[Span]:
        """Those that end at or before an offset, the nearest first."""
        for number in range(bisect_right(self._bounds, offset) // 2 - 1, -1, -1):
            yield self._bounds[2 * number], self._bounds[2 * number + 1]
