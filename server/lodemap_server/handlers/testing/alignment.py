"""Match the lines of two versions of a file, comments and blank lines aside."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from lodemap_index.api.syntax import CodeLines

_MOST_PAIRS = 4_000_000
# These change a whole function, or which branch later lines are in, without being run.
_FAR_REACHING = re.compile(
    rb"(?m)\b(?:yield|global|nonlocal|else|elif|except|finally|case|default|catch)\b"
    rb"|^\s*\w+(?= ?=[^=])|\bimport .*"
)


class Hunk(NamedTuple):
    old: list[int]
    new: list[int]
    after: int
    """The line of the new text that it follows."""


def _opcodes(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[bool, range, range]]:
    """Each stretch of both, and whether it is the same in them."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    yield True, range(head), range(head)
    matcher = SequenceMatcher(None, left, right, autojunk=len(left) * len(right) > _MOST_PAIRS)
    for tag, a, b, c, d in matcher.get_opcodes():
        yield tag == "equal", range(head + a, head + b), range(head + c, head + d)
    yield True, range(len(old) - tail, len(old)), range(len(new) - tail, len(new))


def counts(old: bytes, new: bytes) -> tuple[int, int]:
    """The lines added, and those removed."""
    changed = [
        (len(added), len(removed))
        for is_same, removed, added in _opcodes(old.splitlines(True), new.splitlines(True))
        if not is_same
    ]
    return sum(added for added, _ in changed), sum(removed for _, removed in changed)


class Alignment:
    def __init__(self, old: CodeLines, new: CodeLines) -> None:
        self.old, self.new = old, new
        self.hunks: list[Hunk] = []
        self.same: dict[int, int] = {}
        """For each new line that the old text has too, its number there."""
        before, now = list(old.rows), list(new.rows)
        for is_same, left, right in _opcodes(list(old.rows.values()), list(new.rows.values())):
            lines = [before[n] for n in left], [now[n] for n in right]
            if is_same:
                self.same.update(zip(lines[1], lines[0], strict=True))
            else:
                self.hunks.append(Hunk(*lines, now[right.start - 1] if right.start else 0))

    def is_in_place(self, hunk: Hunk) -> bool:
        """Whether only a test that ran the old lines can come to run the new ones."""
        old, new = self.old, self.new
        if not hunk.old:
            return False
        marks = [
            set(_FAR_REACHING.findall(b"\n".join(code.rows[line] for line in lines)))
            for code, lines in ((old, hunk.old), (new, hunk.new))
        ]
        if marks[1] - marks[0] or {b"yield", b"global", b"nonlocal"} & (marks[0] - marks[1]):
            return False
        depths = list(map(old.indentation, hunk.old)), list(map(new.indentation, hunk.new))
        return not hunk.new or (depths[0][0] == depths[1][0] and min(depths[1]) >= min(depths[0]))


@lru_cache(maxsize=128)
def aligned(old: CodeLines, new: CodeLines) -> Alignment:
    return Alignment(old, new)
