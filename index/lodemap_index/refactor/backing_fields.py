"""A property and the field that it reads by name, as `attr_reader :size` does `@size`."""

from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Flag
from lodemap_index.navigation import places
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl


def backing_companions(query: Query, decl: Decl) -> Iterator[Decl]:
    prefix, binding, owner = decl.unit.language.edit_rules.backing_prefix, decl.binding, decl.owner
    if not prefix or owner is None or not _holds_data(query, decl):
        return
    r, name = query.resolver, binding.name.removeprefix(prefix).removesuffix("=")
    related = [
        Decl(relative.unit, number)
        for relative in dict.fromkeys([*ancestry(r, owner).classes, *subtypes_of(r, owner)])
        for spelled in (prefix + name, name, f"{name}=")
        for number in own_members(relative, spelled, bool(binding.flags & Flag.STATIC))
    ]
    yield from (each for each in related if _holds_data(query, each))


def _holds_data(query: Query, decl: Decl) -> bool:
    """A method that is written out names its field itself, so the two can part."""
    symbol = places.symbol_of(query, decl)
    return (symbol.kind if symbol else decl.binding.kind) in ("property", "field")
