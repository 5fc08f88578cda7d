"""Changes to normalised text, and where an offset ends up after them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")


class Splice(NamedTuple):
    start: int
    end: int
    text: bytes

    @property
    def growth(self) -> int:
        return len(self.text) - (self.end - self.start)

    def on(self, text: bytes) -> bytes:
        return text[: self.start] + self.text + text[self.end :]


def applied(splices: Sequence[Splice], text: bytes) -> bytes:
    """They are in order."""
    pieces, done = list[bytes](), 0
    for start, end, new in splices:
        assert done <= start, "splices overlap"
        pieces += text[done:start], new
        done = end
    return b"".join([*pieces, text[done:]])


def composed(first: Sequence[Splice], second: Sequence[Splice], result: bytes) -> list[Splice]:
    """The splices that do at once what two lists do in turn, given the text that comes of it."""
    spans = [
        (*span, splice.growth, 0)
        for span, splice in zip(Shift(first).written(), first, strict=True)
    ]
    spans += [(splice.start, splice.end, 0, splice.growth) for splice in second]
    runs: list[tuple[int, int, int, int]] = []
    for start, end, early, late in sorted(spans):
        if runs and start <= runs[-1][1]:
            run = runs.pop()
            start, end, early, late = run[0], max(end, run[1]), early + run[2], late + run[3]
        runs.append((start, end, early, late))
    found, back, forth = [], 0, 0
    for start, end, early, late in runs:
        text = result[start + forth : end + forth + late]
        found.append(Splice(start - back, end - back - early, text))
        back, forth = back + early, forth + late
    return found


def lines_of(text: bytes) -> list[bytes]:
    return _LINE.findall(text)


def line_start(text: bytes, at: int) -> int:
    return text.rfind(b"\n", 0, at) + 1


def line_end(text: bytes, at: int) -> int:
    end = text.find(b"\n", at)
    return len(text) if end < 0 else end


def line_at(text: bytes, at: int) -> bytes:
    return text[line_start(text, at) : line_end(text, at)]


class Draft:
    """A text being changed from the bottom up, so that the offsets above a change stay valid."""

    def __init__(self, original: bytes) -> None:
        self.original = self.text = original
        self._splices: list[Splice] = []
        """In the original's offsets, the first last."""

    def put(self, splice: Splice) -> None:
        """Its offsets are the current text's."""
        changed, (start, end, _) = splice.on(self.text), splice
        growth = 0
        while self._splices and self._splices[-1].start + growth < end:
            below = self._splices.pop()
            start, end = min(start, below.start), max(end, below.start + growth + len(below.text))
            growth += below.growth
        self._splices.append(Splice(start, end - growth, changed[start : end + splice.growth]))
        self.text = changed

    def splices(self) -> list[Splice]:
        """In order, and sparing each line that stays the same."""
        return [
            part for whole in reversed(self._splices) for part in narrowed(self.original, whole)
        ]


def narrowed(text: bytes, splice: Splice) -> Iterator[Splice]:
    """The same change, sparing each line that stays as it is."""
    old, new = lines_of(text[splice.start : splice.end]), lines_of(splice.text)
    starts = list(accumulate(map(len, old), initial=splice.start))
    for tag, first, last, begin, stop in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield Splice(starts[first], starts[last], b"".join(new[begin:stop]))


class Shift:
    """Follows offsets through splices that are in order."""

    def __init__(self, splices: Sequence[Splice]) -> None:
        self._splices, self._ends = splices, [splice.end for splice in splices]
        self._growth = list(accumulate((splice.growth for splice in splices), initial=0))

    def moved(self, offset: int) -> int:
        """Where the byte at an offset goes, or the splice that starts there."""
        return offset + self._growth[bisect_right(self._ends, offset)]

    def landed(self, offset: int) -> int:
        """As `moved`, but a byte that is spliced out goes to the start of what takes its place."""
        following = bisect_right(self._ends, offset)
        if following < len(self._splices):
            offset = min(offset, self._splices[following].start)
        return offset + self._growth[following]

    def keeps(self, offset: int) -> bool:
        following = bisect_right(self._ends, offset)
        return following == len(self._splices) or offset < self._splices[following].start

    def written(self) -> list[tuple[int, int]]:
        """The new text's stretches that the splices wrote."""
        return [
            (splice.start + growth, splice.start + growth + len(splice.text))
            for splice, growth in zip(self._splices, self._growth, strict=False)
        ]
