"""Spell a file's hunks as old and new text, and choose the shortest way to cover them all.

`old` is always whole lines: the changed ones, and the fewest around them that make it unique. That
holds for `edit` as for the plain tool, so neither gains by cutting a line that the other may not.
"""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bench.editing.replay.history import Change, Hunk, lines_of

Item = dict[str, Any]

_MOST_JOINED, _LONGEST_GAP = 20, 300
"""Hunks are tried as one edit only where the text between them may cost less than an edit does."""
_TRIED_ONE_BY_ONE = 12


class Form(NamedTuple):
    """One way to say the hunks from `first` up to `stop`."""

    kind: str
    first: int
    stop: int
    items: list[Item]


def size(items: Iterable[Item]) -> int:
    """In characters of compact JSON."""
    return sum(len(json.dumps(item, ensure_ascii=False, separators=(",", ":"))) for item in items)


def shortest(forms: Iterable[Form], hunks: int) -> list[Form]:
    best: dict[int, tuple[int, list[Form]]] = {0: (0, [])}
    for form in sorted(forms, key=lambda each: each.first):
        cost, chosen = best[form.first]
        cost += size(form.items)
        if form.stop not in best or cost < best[form.stop][0]:
            best[form.stop] = cost, [*chosen, form]
    return best[hunks][1]


def joined(lines: Sequence[str], hunks: Sequence[Hunk]) -> Hunk:
    new, at = list[str](), hunks[0].start
    for hunk in hunks:
        new += [*lines[at : hunk.start], *hunk.lines]
        at = hunk.end
    return Hunk(hunks[0].start, at, tuple(new))


def runs(lines: Sequence[str], hunks: Sequence[Hunk]) -> Iterator[tuple[int, int, Hunk]]:
    """Each hunk, and each run of near ones as a single hunk."""
    for first in range(len(hunks)):
        for stop in range(first + 1, min(first + _MOST_JOINED, len(hunks)) + 1):
            yield first, stop, joined(lines, hunks[first:stop])
            gap = lines[hunks[stop - 1].end : hunks[stop].start] if stop < len(hunks) else []
            if sum(map(len, gap)) > _LONGEST_GAP:
                break


def old_and_new(lines: Sequence[str], hunk: Hunk, top: int, bottom: int) -> Item:
    """`old` occurs once in the lines from `top` up to `bottom`, which hold the hunk."""
    text, extra = "".join(lines[top:bottom]), 0
    while True:
        found = []
        for above in range(extra + 1) if extra <= _TRIED_ONE_BY_ONE else (0, extra // 2, extra):
            head = "".join(lines[max(top, hunk.start - above) : hunk.start])
            tail = "".join(lines[hunk.end : min(bottom, hunk.end + extra - above)])
            old = head + "".join(lines[hunk.start : hunk.end]) + tail
            if text.find(old, text.find(old) + 1) < 0:
                found.append({"old": old, "new": head + "".join(hunk.lines) + tail})
        if found:
            return min(found, key=lambda each: len(each["old"]))
        extra = extra + 1 if extra < _TRIED_ONE_BY_ONE else extra * 2


def in_file(key: str, change: Change) -> Iterator[Form]:
    lines = lines_of(change.old)
    for first, stop, hunk in runs(lines, change.hunks):
        item = {key: change.path, **old_and_new(lines, hunk, 0, len(lines))}
        yield Form("text in a file", first, stop, [item])


def plain_calls(changes: Sequence[Change], moves: Mapping[str, str]) -> list[Item]:
    """For a tool that replaces text, one that writes a whole file, and a shell.

    It is given the benefit of each doubt: short keys, relative paths, folders made for nothing,
    and an `old` that has to be unique only in the file as it was.
    """
    calls = list[Item]()
    for change in changes:
        whole = [{"path": change.new_path, "content": change.new}]
        if not change.path:
            calls += whole
        elif change.hunks:
            forms = shortest(in_file("path", change), len(change.hunks))
            calls += min([item for form in forms for item in form.items], whole, key=size)
    commands = [["mv", old, new] for old, new in moves.items()]
    if deleted := [change.path for change in changes if not change.new_path]:
        commands.append(["rm", *deleted])
    if commands:
        calls.append({"command": ";".join(map(shlex.join, commands))})
    return calls
