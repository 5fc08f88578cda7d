"""Cut top-level declarations out of their files, and paste them into another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lodemap_index.refactor import trivia
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.placement import Placer
from lodemap_index.refactor.revision import Carried, Place, Revision
from lodemap_index.refactor.splices import Shift, Splice, applied, line_start


class Cut(NamedTuple):
    """Whole lines, without the last one's break."""

    path: str
    start: int
    end: int

    def holds(self, path: str, offset: int) -> bool:
        return path == self.path and self.start <= offset < self.end


def cut_of(overlay: Overlay, symbol: EditTarget) -> Cut:
    """A declaration with its decorators and comments. One that shares its line is refused."""
    text = overlay.query.source(symbol.path).data
    placer = Placer(overlay, symbol.symbols[0].name, symbol, text)
    placer.check_has_own_lines()
    return Cut(symbol.path, line_start(text, placer.top), placer.bottom)


def carry(
    revision: Revision,
    cuts: Sequence[Cut],
    destination: str,
    splices: Mapping[str, Sequence[Splice]],
    before: int | None = None,
) -> None:
    """Move the cuts, in their order, to the end of a file that exists or to a line's start in it.

    The splices are made at the same time, and those within a cut go along with it.
    """
    staying = defaultdict[str, list[Splice]](list)
    for path, each in splices.items():
        staying[path] = [s for s in each if not any(_is_in(cut, path, s) for cut in cuts)]
    for path in dict.fromkeys(cut.path for cut in cuts):
        staying[path] += _removals(revision.text(path), [c for c in cuts if c.path == path])
    rules = edit_rules_of(revision.query, destination)
    gap = b"\n\n\n" if rules.indentation_is_syntax else b"\n\n"
    at, lead, trail = _opening(revision.text(destination), before, gap)
    pasted, starts = lead, list[tuple[int, Shift]]()
    for cut in cuts:
        inner = sorted(
            {
                Splice(s.start - cut.start, s.end - cut.start, s.text)
                for s in splices.get(cut.path, ())
                if _is_in(cut, cut.path, s)
            }
        )
        pasted += gap if starts else b""
        starts.append((len(pasted), Shift(inner)))
        pasted += applied(inner, revision.text(cut.path)[cut.start : cut.end])
    landing = at[0] + sum(s.growth for s in set(staying[destination]) if s.end <= at[0])
    staying[destination].append(Splice(*at, pasted + trail))
    carried = [
        Carried(*cut, partial(_landed, destination, landing + start, shift, cut.start))
        for cut, (start, shift) in zip(cuts, starts, strict=True)
    ]
    revision.splice(staying, carried)


def _is_in(cut: Cut, path: str, splice: Splice) -> bool:
    return cut.holds(path, splice.start) and splice.end <= cut.end


def _landed(path: str, landing: int, shift: Shift, start: int, offset: int) -> Place:
    return path, landing + shift.landed(offset - start)


def _opening(text: bytes, before: int | None, gap: bytes) -> tuple[tuple[int, int], bytes, bytes]:
    """The stretch that new code takes the place of, and the line breaks on either side of it."""
    if before is not None:
        end = len(text[:before].rstrip())
        return (end, before), gap if end else b"", gap
    end = len(text.rstrip())
    return (end, len(text)), gap if end else b"", b"\n"


def _removals(text: bytes, cuts: Sequence[Cut]) -> list[Splice]:
    """Each run of cuts goes with the blank lines on one side, so that the wider gap is left."""
    runs: list[tuple[int, int]] = []
    for _, start, end in sorted(cuts):
        if runs and not text[runs[-1][1] : start].strip():
            start = runs.pop()[0]
        runs.append((start, end))
    found = []
    for start, end in runs:
        above, below = trivia.blanks_above(text, start), trivia.blanks_below(text, end)
        if not text[below:].strip():
            found.append(Splice(above, len(text), b""))
        elif above and start - above < below - end:
            found.append(Splice(above, end + 1, b""))
        else:
            found.append(Splice(start, below + 1, b""))
    return found
