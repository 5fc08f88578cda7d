"""Find what derives from a class, and what overrides or implements a member."""

from collections.abc import Iterator

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.facts import Role
from lodemap_index.resolve.ancestry import derives, extended_by
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.family import lineage, principal, twins
from lodemap_index.resolve.structure import methods_named, methods_of, satisfies
from lodemap_index.resolve.values import Decl, Unit


def implementations(r: Context, target: Decl) -> list[Decl]:
    if target.binding.kind in CLASS_KINDS:
        return heirs(r, target)
    if not target.is_member:
        return []
    name, language, target = target.binding.name, target.unit.language, principal(target)
    same = twins(r, target)
    found = [
        principal(decl)
        for unit in r.units(r.program.mentioning(name, language), language)
        for site in unit.facts.sites(name)
        if site.role == Role.DECLARE and target in lineage(r, decl := Decl(unit, site.node))
    ]
    return [decl for decl in dict.fromkeys(found) if decl not in same]


def heirs(r: Context, target: Decl) -> list[Decl]:
    """Every class below another. A file that holds one mentions a class above it, or an alias."""
    language = target.unit.language
    if language.structural and target.binding.kind == "interface":
        return _satisfying(r, target)
    found: dict[Decl, None] = {}
    same = twins(r, target)
    names, searched, seen = [target.binding.name], {""}, set()
    while names:
        name = names.pop()
        if name in searched:
            continue
        searched.add(name)
        for unit in r.units(r.program.mentioning(name, language), language):
            names += _aliases(r, unit, name, target)
            if unit not in seen:
                seen.add(unit)
                below = [d for d in _classes(r, unit) if d not in same and derives(r, d, target)]
                found.update(dict.fromkeys(below))
                names += [decl.binding.name for decl in below]
    return sorted(found, key=lambda decl: (decl.unit.path, decl.binding.at))


def _aliases(r: Context, unit: Unit, name: str, target: Decl) -> Iterator[str]:
    for number in unit.facts.renames.get(name, ()):
        alias = unit.bindings[number]
        if any(derives(r, decl, target) for decl in r.meaning(unit, alias.value).decls):
            yield alias.name


def _classes(r: Context, unit: Unit) -> Iterator[Decl]:
    """The types that a file gives bases to. An extension of a library's type stands for that."""
    for number in unit.facts.derived:
        decl = Decl(unit, number)
        yield from [whole for whole in extended_by(r, decl) if whole.is_ours] or [decl]


def _satisfying(r: Context, interface: Decl) -> list[Decl]:
    """The types that have an interface's methods. One that has them all by embedding is missed."""
    language = interface.unit.language
    methods = [m for name in methods_of(r, interface) for m in methods_named(r, language, name)]
    holders = {whole for m in methods if m.owner for whole in extended_by(r, m.owner)}
    found = [decl for decl in holders if decl != interface and satisfies(r, decl, interface)]
    return sorted(found, key=lambda decl: (decl.unit.path, decl.binding.at))
