"""What a value runs when it is called, and the parameters that it then has."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.model.declarations import CONSTRUCT, Flag
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.modules import whole_export
from lodemap_index.resolve.values import (
    EXTERNAL,
    NOTHING,
    UNKNOWN,
    UNKNOWN_VALUES,
    Decl,
    Function,
    Instance,
    LibraryValue,
    Meta,
    ModuleValue,
    Opaque,
    Resolution,
    Values,
    Variable,
    our_declarations,
)

_NAMED_ONLY = Flag.KEYWORD_ONLY | Flag.KEYWORD_REST


class Callee(NamedTuple):
    """What a call runs. For a constructor, `makes` is the result, and `function` may be missing."""

    function: Function | None
    makes: Instance | Variable | None = None


def callees(
    r: Context, values: Values, constructs: bool, depth: int = 0
) -> Iterator[Callee | Opaque]:
    for value in concrete(r, values) if depth < 3 else UNKNOWN_VALUES:
        match value:
            case Function((decl, *_)):
                is_class = constructs and decl.binding.kind == "function"
                yield Callee(value, Instance(decl) if is_class else None)
            case Meta(instance):
                yield from _constructors(r, instance)
            case Instance(decl):
                name = CONSTRUCT if constructs else decl.unit.language.call_member
                found = r.member((value,), name)
                inner = r.values_of(found) if found.hits else ancestry(r, decl).others
                yield from callees(r, inner or UNKNOWN_VALUES, False, depth + 1)
            case ModuleValue(unit):
                yield from callees(r, r.values_of(whole_export(r, unit)), constructs, depth + 1)
            case LibraryValue():
                yield UNKNOWN if our_declarations([value]) else EXTERNAL
            case _:
                yield EXTERNAL if value is EXTERNAL else UNKNOWN


def constructor(r: Context, instance: Instance | Variable) -> Resolution:
    for name in instance.decl.unit.language.constructors:
        if (found := r.member((instance,), name)).hits:
            return found
    return NOTHING


def _constructors(r: Context, instance: Instance | Variable) -> list[Callee]:
    kind = instance.decl.binding.kind
    if kind == "namespace" or (
        kind == "interface" and not instance.decl.unit.language.semantics.types_in_expressions
    ):
        return []
    functions = [v for v in r.values_of(constructor(r, instance)) if isinstance(v, Function)]
    return [Callee(function, instance) for function in functions] or [Callee(None, instance)]


def visible_parameters(signature: Decl, bound: bool) -> list[Decl]:
    found = [Decl(signature.unit, number) for number in signature.binding.params]
    return found[1:] if bound and found and found[0].binding.flags & Flag.RECEIVER else found


def parameter_at(listed: list[Decl], position: int) -> Decl | None:
    for index, parameter in enumerate([p for p in listed if not p.binding.flags & _NAMED_ONLY]):
        if parameter.binding.flags & Flag.REST or index == position:
            return parameter
    return None


def accepted(r: Context, parameter: Decl) -> Values:
    """What a parameter's annotation asks of one argument."""
    binding = parameter.binding
    declared = r.value(parameter.unit, binding.type)
    return r.project(declared, "element") if binding.flags & Flag.REST else declared
