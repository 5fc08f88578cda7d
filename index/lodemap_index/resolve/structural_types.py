"""Interfaces that a type implements just by having their methods."""

from collections.abc import Iterable, Iterator

from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import END, FUNCTION_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.overloads import take_the_same
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, Instance, Unit

Methods = dict[str, tuple[str, ...]]

_MOST_FILES = 20


def methods_of(r: Context, decl: Decl) -> Methods:
    """The names and shapes of a type's methods, its bases' included."""
    return r.once(_methods_of, decl, {}, {})


def _methods_of(r: Context, decl: Decl) -> Methods:
    found: Methods = {}
    for owner in ancestry(r, decl).classes:
        unit, members = owner.unit, owner.binding.members
        for name, numbers in unit.scopes[members].names.items() if members != NONE else ():
            if unit.bindings[numbers[0]].kind == "method":
                found.setdefault(name, unit.bindings[numbers[0]].shape)
    return found


def satisfies(r: Context, decl: Decl, interface: Decl) -> bool:
    wanted, own = methods_of(r, interface), methods_of(r, decl)
    # A library's type that is embedded may bring a few of the methods.
    may_have_more = bool(ancestry(r, decl).others) and decl.binding.kind != "interface"
    may_have_more = may_have_more and 2 * len(wanted.keys() - own.keys()) <= len(wanted)
    return bool(wanted) and all(
        _agree(shape, own[name]) if name in own else may_have_more for name, shape in wanted.items()
    )


def _agree(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    pairs = zip(one, other, strict=False)
    return len(one) == len(other) and all(a == b or not a or not b for a, b in pairs)


def satisfied_methods(r: Context, method: Decl) -> list[Decl]:
    """Our interfaces' methods that one of our methods implements."""
    owner, key = method.owner, (method.unit.language, method.binding.name)
    if owner is None or method.binding.kind != "method" or not method.is_ours:
        return []
    candidates: tuple[Decl, ...] = r.once(_interface_methods, key, (), ())
    return [
        candidate
        for candidate in candidates
        if (interface := candidate.owner) is not None
        and take_the_same(r, method, candidate)
        and any(_implements(r, method, holder, interface) for holder in extended_by(r, owner))
    ]


def implementing(r: Context, wanted: Decl) -> list[Decl]:
    """Our methods that implement one of a library's interface."""
    interface = wanted.owner
    if interface is None or interface.binding.kind != "interface":
        return []
    return [
        method
        for method in methods_named(r, wanted.unit.language, wanted.binding.name)
        if method.owner is not None
        and any(_implements(r, method, whole, interface) for whole in extended_by(r, method.owner))
    ]


def _implements(r: Context, method: Decl, holder: Decl, interface: Decl) -> bool:
    """By its own type, or by one that embeds that and has the methods that it lacks."""
    name = method.binding.name
    if not _agree(method.binding.shape, methods_of(r, interface).get(name, ())):
        return False
    return satisfies(r, holder, interface) or (
        holder.binding.kind != "interface"
        and any(
            satisfies(r, heir, interface) and method in r.member((Instance(heir),), name).decls
            for heir in embedders(r, holder)
        )
    )


def embedders(r: Context, decl: Decl) -> list[Decl]:
    found: list[Decl] = r.once(subtypes_of, decl, [], [])
    return found


def satisfied_interfaces(r: Context, decl: Decl) -> list[Decl]:
    found: list[Decl] = []
    for name in methods_of(r, decl):
        candidates: tuple[Decl, ...] = r.once(
            _interface_methods, (decl.unit.language, name), (), ()
        )
        found += [method.owner for method in candidates if method.owner]
    if decl.is_ours and methods_of(r, decl):
        language = decl.unit.language
        paths = [decl.unit.path, *r.mentioning(decl.binding.name, language)[:_MOST_FILES]]
        found += library_interfaces(r, r.units(dict.fromkeys(paths), language))
    # Two interfaces with the same methods would each be above the other.
    return [
        i
        for i in dict.fromkeys(found)
        if satisfies(r, decl, i)
        and not (decl.binding.kind == "interface" and satisfies(r, i, decl))
    ]


def library_interfaces(r: Context, units: Iterable[Unit]) -> list[Decl]:
    """The installed interfaces that some files name, or that a library's name in them takes.

    There are too many to try them all, and a value can become one of no others there.
    """
    used = dict.fromkeys(
        decl
        for unit in units
        for site in unit.facts.sites_between(0, END)
        if site.role != Role.DECLARE
        for decl in r.resolve(unit, site.node).installed
    )
    types = dict.fromkeys(each for decl in used for each in (decl, *_types_taken(r, decl)))
    return [each for each in types if each.is_installed and each.binding.kind == "interface"]


def _types_taken(r: Context, decl: Decl) -> Iterator[Decl]:
    """Of a field, an alias or a function's parameters, and of the elements of those."""
    unit, binding = decl.unit, decl.binding
    if binding.kind in FUNCTION_KINDS:
        written = [unit.bindings[number].type for number in binding.params]
    else:
        written = [binding.type, binding.denotes, binding.value]
    for value in [value for expr in written for value in r.value(unit, expr)]:
        if isinstance(value, Instance):
            yield value.decl
            yield from (v.decl for _, held in value.env for v in held if isinstance(v, Instance))


def methods_named(r: Context, language: Language, name: str) -> list[Decl]:
    paths = r.declaring(name, set(r.mentioning(name, language)))
    units = [r.unit(path, language) for path in paths]
    decls = [Decl(u, s.node) for u in units for s in u.facts.sites(name) if s.role == Role.DECLARE]
    return [decl for decl in decls if decl.binding.kind == "method"]


def _interface_methods(r: Context, key: tuple[Language, str]) -> tuple[Decl, ...]:
    found = methods_named(r, *key)
    return tuple([m for m in found if m.owner is not None and m.owner.binding.kind == "interface"])
