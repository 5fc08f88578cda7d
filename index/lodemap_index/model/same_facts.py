"""Tell whether an edit has only moved a file's facts, as one to a comment or to spacing does."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import astuple

from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import Argument, Name
from lodemap_index.model.facts import Facts

_OFFSETS = {
    Name: ("at",),
    Argument: ("entry",),
    Binding: ("at", "end", "visible_from", "certain_until", "loop_start"),
}
_POSITIONS: dict[object, list[int]] = {
    kind: [kind.__struct_fields__.index(name) for name in names] for kind, names in _OFFSETS.items()
}
_OF_THE_FILE = "renames", "exports", "public", "shared", "derived", "extensions", "generated"


class _Differs(Exception):
    pass


def are_the_same_but_moved(old: Facts, new: Facts) -> bool:
    """The resolver only ever compares offsets, so it cannot tell these apart."""
    if any(getattr(old, name) != getattr(new, name) for name in _OF_THE_FILE):
        return False
    if list(old.names) != list(new.names) or old.faults or new.faults:
        return False
    try:
        moves = sorted({*_of_tables(old, new), *_of_sites(old, new)})
    except (_Differs, ValueError):  # `zip` raises that for lists of two lengths.
        return False
    return all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(moves))


def _of_tables(old: Facts, new: Facts) -> Iterator[tuple[int, int]]:
    for table in "scopes", "bindings", "exprs":
        for before, after in zip(getattr(old, table), getattr(new, table), strict=True):
            if (positions := _POSITIONS.get(type(before))) and type(before) is type(after):
                before, after = list(astuple(before)), astuple(after)
                for position in positions:
                    yield before[position], after[position]
                    before[position] = after[position]
                before = tuple(before)
            if before != after:
                raise _Differs


def _of_sites(old: Facts, new: Facts) -> Iterator[tuple[int, int]]:
    for name in old.names:
        for before, after in zip(old.sites(name), new.sites(name), strict=True):
            if before[2:] != after[2:]:
                raise _Differs
            yield before.start, after.start
            yield before.end, after.end
