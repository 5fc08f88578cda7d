"""A unified diff, made from the splices: difflib's search is quadratic in the changed lines."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lodemap_index.refactor.splices import Shift, Splice, lines_of

_CONTEXT = 3
_NO_FILE = "/dev/null"


class _Change(NamedTuple):
    """A range of the old lines, and the range of the new ones that takes its place."""

    first: int
    stop: int
    new_first: int
    new_stop: int


def unified_diff(
    names: tuple[str, str], old: bytes, new: bytes, splices: Sequence[Splice]
) -> Iterator[str]:
    """A file that is made has no old name, and one that is deleted no new one."""
    was, now = names
    if was and now and was != now:
        yield f"diff --git a/{was} b/{now}\nrename from {was}\nrename to {now}\n"
        if old == new:
            return
    before, after = lines_of(old), lines_of(new)
    hunks: list[list[_Change]] = []
    for change in _changes(before, after, splices):
        if hunks and change.first - hunks[-1][-1].stop <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    yield f"--- {f'a/{was}' if was else _NO_FILE}\n+++ {f'b/{now}' if now else _NO_FILE}\n"
    for hunk in hunks:
        above, below = min(_CONTEXT, hunk[0].first), min(_CONTEXT, len(before) - hunk[-1].stop)
        at, stop = hunk[0].first - above, hunk[-1].stop + below
        new_range = _range(hunk[0].new_first - above, hunk[-1].new_stop + below)
        yield f"@@ -{_range(at, stop)} +{new_range} @@\n"
        for change in hunk:
            yield from _marked(" ", before[at : change.first])
            yield from _marked("-", before[change.first : change.stop])
            yield from _marked("+", after[change.new_first : change.new_stop])
            at = change.stop
        yield from _marked(" ", before[at:stop])


def _changes(before: list[bytes], after: list[bytes], splices: Sequence[Splice]) -> list[_Change]:
    old_ends, new_ends = (_line_ends(lines) for lines in (before, after))
    changes: list[_Change] = []
    for splice, (start, end) in zip(splices, Shift(splices).written(), strict=True):
        first, new_first = bisect_right(old_ends, splice.start), bisect_right(new_ends, start)
        stop = min(bisect_right(old_ends, splice.end) + 1, len(before))
        new_stop = min(bisect_right(new_ends, end) + 1, len(after))
        if changes and (first < changes[-1].stop or new_first < changes[-1].new_stop):
            first, _, new_first, _ = changes.pop()
        changes.append(_Change(first, stop, new_first, new_stop))
    return [trimmed for each in changes for trimmed in _trimmed(each, before, after)]


def _line_ends(lines: list[bytes]) -> list[int]:
    return list(accumulate(len(line) for line in lines if line.endswith(b"\n")))


def _trimmed(change: _Change, before: list[bytes], after: list[bytes]) -> list[_Change]:
    """Without the lines at either end that stay the same; nothing if all do."""
    first, stop, new_first, new_stop = change
    while first < stop and new_first < new_stop and before[first] == after[new_first]:
        first, new_first = first + 1, new_first + 1
    while first < stop and new_first < new_stop and before[stop - 1] == after[new_stop - 1]:
        stop, new_stop = stop - 1, new_stop - 1
    is_empty = first == stop and new_first == new_stop
    return [] if is_empty else [_Change(first, stop, new_first, new_stop)]


def _range(first: int, stop: int) -> str:
    if stop - first == 1:
        return str(stop)
    return f"{first + 1 if stop > first else first},{stop - first}"


def _marked(sign: str, lines: list[bytes]) -> Iterator[str]:
    for line in lines:
        ending = "" if line.endswith(b"\n") else "\n\\ No newline at end of file\n"
        yield f"{sign}{line.decode()}{ending}"
