"""Find what derives from a class, and what overrides or implements a member."""

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.facts import Role
from lodemap_index.resolve.ancestry import extended_by
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.family import lineage, principal, twins
from lodemap_index.resolve.interop import other_names
from lodemap_index.resolve.structural_types import (
    embedders,
    implementing,
    methods_named,
    methods_of,
    satisfies,
)
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl


def implementations(r: Context, target: Decl) -> list[Decl]:
    if target.binding.kind in CLASS_KINDS:
        is_implicit = target.unit.language.structural and target.binding.kind == "interface"
        return _satisfying(r, target) if is_implicit else subtypes_of(r, target)
    if not target.is_member:
        return []
    if target.is_installed and target.unit.language.structural:
        return implementing(r, target)
    language, target = target.unit.language, principal(target)
    same = twins(r, target)
    found = [
        principal(decl)
        for name in (target.binding.name, *other_names(r, target))
        for unit in r.units(r.may_use(name, language), language)
        for site in unit.facts.sites(name)
        if site.role == Role.DECLARE and target in lineage(r, decl := Decl(unit, site.node))
    ]
    return [decl for decl in dict.fromkeys(found) if decl not in same]


def _satisfying(r: Context, interface: Decl) -> list[Decl]:
    """The types that have an interface's methods."""
    language = interface.unit.language
    methods = [m for name in methods_of(r, interface) for m in methods_named(r, language, name)]
    holders = {whole for m in methods if m.owner for whole in extended_by(r, m.owner)}
    holders.update([heir for holder in holders for heir in embedders(r, holder)])
    found = [decl for decl in holders if decl != interface and satisfies(r, decl, interface)]
    return sorted(found, key=lambda decl: (decl.unit.path, decl.binding.at))
