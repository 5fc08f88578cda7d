"""Tell whether an edit has only moved a file's facts, as one to a comment or to spacing does."""

from array import array
from collections.abc import Iterable
from operator import attrgetter, lt
from typing import Any

from msgspec.structs import replace

from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import Argument, Name
from lodemap_index.model.facts import Facts

_OFFSETS: dict[object, tuple[str, ...]] = {
    Name: ("at",),
    Argument: ("entry",),
    Binding: ("at", "end", "visible_from", "certain_until", "loop_start"),
}
_OF_THE_FILE = attrgetter(
    "renames", "exports", "public", "shared", "derived", "extensions", "generated", "faults"
)


def are_the_same_but_moved(old: Facts, new: Facts) -> bool:
    """The resolver only ever compares offsets, so it cannot tell these apart."""
    if _OF_THE_FILE(old) != _OF_THE_FILE(new):
        return False
    before, after = array("i"), array("i")
    return (
        _sites(old, before) == _sites(new, after)
        and list(old.scopes) == list(new.scopes)
        and _without_offsets(old.bindings, before) == _without_offsets(new.bindings, after)
        and _without_offsets(old.exprs, before) == _without_offsets(new.exprs, after)
        and _keeps_the_order(before, after)
    )


def _sites(facts: Facts, offsets: "array[int]") -> object:
    """As `_without_offsets`."""
    packed = facts.packed_sites
    rows = array("i", b"".join(packed.values()))
    offsets += rows[0::4] + rows[1::4]
    return list(packed), list(map(len, packed.values())), rows[2::4], rows[3::4]


def _without_offsets(entries: Iterable[Any], offsets: "array[int]") -> list[object]:
    """The offsets are added to an array."""
    blanks = {kind: dict.fromkeys(names, 0) for kind, names in _OFFSETS.items()}
    found = list(entries)
    for number, entry in enumerate(found):
        if blank := blanks.get(type(entry)):
            offsets.extend([getattr(entry, name) for name in blank])
            found[number] = replace(entry, **blank)
    return found


def _keeps_the_order(before: "array[int]", after: "array[int]") -> bool:
    moved = dict(zip(before, after, strict=True))
    places = [moved[offset] for offset in sorted(moved)]
    return array("i", map(moved.__getitem__, before)) == after and all(map(lt, places, places[1:]))
