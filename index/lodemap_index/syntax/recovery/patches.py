"""Changes to a text that the tree can be rid of again: insertions, and blanks of equal length."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Tree

from lodemap_index.lowering.masks import blanked
from lodemap_index.model.syntax_errors import SyntaxFault


class Patch(NamedTuple):
    start: int
    end: int
    text: bytes


def insertion(at: int, text: bytes) -> Patch:
    return Patch(at, at, text)


def blanking(text: bytes, start: int, end: int) -> Patch:
    return Patch(start, end, blanked(text[start:end]))


def in_order(patches: Iterable[Patch]) -> list[Patch]:
    """Insertions at one place keep the order that they are given in."""
    return sorted(patches, key=attrgetter("start", "end"))


def patched(text: bytes, patches: Iterable[Patch], start: int = 0, end: int | None = None) -> bytes:
    pieces: list[bytes] = []
    for patch in in_order(patches):
        pieces += text[start : patch.start], patch.text
        start = max(start, patch.end)
    return b"".join([*pieces, text[start:end]])


def offset_before(patches: Sequence[Patch], offset: int) -> int:
    """Where a place of the patched text was. The patches are in order."""
    for start, end, text in patches:
        if offset <= start:
            break
        if offset < start + len(text):
            return min(offset, end)
        offset -= len(text) - (end - start)
    return offset


def fault_before(patches: Sequence[Patch], fault: SyntaxFault) -> SyntaxFault:
    start, end, first, last = (
        offset_before(patches, at) for at in (fault.start, fault.end, *fault.reach)
    )
    return replace(fault, start=start, end=end, reach=(first, last))


def take_out(tree: Tree, text: bytes, patches: Sequence[Patch]) -> None:
    """Give the tree of a patched text the offsets of `text`. The patches are in order."""
    row, counted = 0, 0
    for start, end, added in patches:
        if start == end:
            row, counted = row + text.count(b"\n", counted, start), start
            column = start - text.rfind(b"\n", 0, start) - 1
            rows, tail = added.count(b"\n"), len(added.rpartition(b"\n")[2])
            point, after = (row, column), (row + rows, tail if rows else column + tail)
            tree.edit(start, start + len(added), start, point, after, point)
