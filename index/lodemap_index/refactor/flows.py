"""Where a file hands a value to something that declares a type for it."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import NONE, Call
from lodemap_index.navigation.references import alike, uses_in_code
from lodemap_index.resolve.ancestry import derives
from lodemap_index.resolve.calls import expected
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.values import (
    EXTERNAL,
    Decl,
    Instance,
    LibraryContainer,
    LibraryValue,
    Unit,
    Value,
    Values,
)


def flows(r: Context, unit: Unit) -> Iterator[tuple[int, Callable[[], Values]]]:
    """Each value's expression, and how to find what is wanted of it, which costs more."""
    for binding in unit.bindings:
        if binding.type != NONE:
            yield binding.value, partial(r.value, unit, binding.type)
    for number, call in enumerate(unit.exprs):
        if isinstance(call, Call):
            if call.expected != NONE:
                yield number, partial(r.value, unit, call.expected)
            for position, arg in enumerate(call.args):
                yield arg, partial(expected, r, unit, call, position)
            if unit.language.structural and len(call.args) == 1:  # It may be a conversion.
                yield call.args[0], partial(r.value, unit, number)


def library_value_used_as(query: Query, shapes: Collection[Decl]) -> str:
    """The first file in which a library's value is taken for one of some types; else empty."""
    r = query.resolver
    for unit in map(query.unit, query.each(_near(query, shapes))):
        for value, wanted in flows(r, unit):
            given = r.value(unit, value)
            if any(map(_is_a_librarys, given)):
                types = [v.decl for v in wanted() if isinstance(v, Instance)]
                if any(derives(r, each, shape) for each in types for shape in shapes):
                    return unit.path
    return ""


def _is_a_librarys(value: Value) -> bool:
    if isinstance(value, Instance):
        return value.decl.is_installed and value.decl.unit.language.structural
    return value is EXTERNAL or isinstance(value, LibraryValue | LibraryContainer)


def _near(query: Query, types: Collection[Decl]) -> list[str]:
    """The files that name some types, or a function that has one in its signature."""
    paths = set()
    for use in (use for each in alike(types) for use in uses_in_code(query, each).certain):
        paths.add(use.path)
        around = query.outline(use.path).around(use.start)
        if around and use.start < around.signature[1]:
            paths.update(query.mentioning(around.name, query.unit(use.path).language))
    return sorted(paths)
