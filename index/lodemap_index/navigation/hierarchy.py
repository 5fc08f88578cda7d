"""The types of values, and the types right above and below a type."""

from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.family import twins
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.implementations import implementations
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.structural_types import satisfied_interfaces
from lodemap_index.resolve.values import Decl, Function, Instance, Meta, Values, our_declarations


def types_of(r: Resolver, values: Values) -> list[Decl]:
    """Our types that some values are or, in a library's containers, hold; else the installed ones.

    Of a function, those of its result.
    """
    functions = tuple([value for value in values if isinstance(value, Function)])
    held = concrete(r, r.project(functions, "result") if functions else values)
    found = our_declarations(held)
    ours = [decl for decl in dict.fromkeys(found) if decl.binding.kind not in FUNCTION_KINDS]
    instances = [value.instance if isinstance(value, Meta) else value for value in held]
    return ours or [v.decl for v in instances if isinstance(v, Instance) and v.decl.is_installed]


def supertypes(r: Resolver, decl: Decl) -> list[Decl]:
    above = _above(r, decl)
    return [base for base in above if not any(base in _above(r, other) for other in above)]


def subtypes(r: Resolver, decl: Decl) -> list[Decl]:
    whole, below = set(twins(r, decl)), implementations(r, decl)
    direct = [
        heir
        for heir in below
        if heir.binding.kind not in CLASS_KINDS
        or (decl.is_installed and decl.unit.language.structural)
        or whole.intersection(supertypes(r, heir))
    ]
    return list(dict.fromkeys(twins(r, heir)[0] for heir in direct))


def _above(r: Resolver, decl: Decl) -> list[Decl]:
    known = ancestry(r, decl)
    found = [base for base in list(known.classes)[known.own :] if base.is_ours or base.is_installed]
    found += satisfied_interfaces(r, decl) if decl.unit.language.structural else []
    return list(
        dict.fromkeys(twins(r, base)[0] for base in found if base.binding.kind in CLASS_KINDS)
    )
