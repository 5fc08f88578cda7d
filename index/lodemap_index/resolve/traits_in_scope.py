"""The traits whose methods can be called at a place: those that are declared or imported there."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.spec import PRELUDE, Language
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.values import Decl, Meta, ModuleValue, Unit
from lodemap_index.resolve.visibility import follow


class Place(NamedTuple):
    unit: Unit
    scope: int


def implicit_traits(r: Context, language: Language) -> Iterator[Decl]:
    prelude = r.unit(PRELUDE, language)
    for name in language.implicit_traits:
        sketched = [Decl(prelude, number) for number in prelude_scope(prelude).names.get(name, ())]
        yield from filter(_is_trait, r.standard(language, name, True).installed or sketched)


def imported_traits(r: Context, place: Place) -> Iterator[Decl]:
    unit, number = place
    while number != NONE:
        scope = unit.scopes[number]
        if scope.stars or any(map(_may_be_trait, scope.names)):
            found: tuple[Decl, ...] = r.once(_brought_in, Place(unit, number), (), (), unit)
            yield from found
        number = scope.parent


def _brought_in(r: Context, start: Place) -> tuple[Decl, ...]:
    found: list[Decl] = []
    places = [start]
    for unit, number in places:
        scope = unit.scopes[number]
        for name in filter(_may_be_trait, scope.names):
            hits = follow(r, unit, scope.names[name]).hits
            found += [hit.decl for hit in hits if _is_trait(hit.decl)]
        for source in (value for star in scope.stars for value in r.value(unit, star)):
            if (inner := place_of(source)) is not None and inner not in places:
                places.append(inner)
    return tuple(dict.fromkeys(found))


def place_of(value: object) -> Place | None:
    """Where a module, or a namespace, has its names."""
    if isinstance(value, ModuleValue):
        return Place(value.unit, value.unit.facts.exports)
    if isinstance(value, Meta) and (decl := value.instance.decl).binding.kind == "namespace":
        return Place(decl.unit, decl.binding.members)
    return None


def _may_be_trait(name: str) -> bool:
    """By its spelling, which spares following the imports of functions and constants."""
    return name == "_" or (name[0].isupper() and not ("_" in name and name.isupper()))


def _is_trait(decl: Decl) -> bool:
    return decl.binding.kind == "interface"
