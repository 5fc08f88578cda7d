"""Resolved sites that may still reach another declaration, since the language is dynamic."""

from typing import NamedTuple

from lodemap_index.model.declarations import FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE, Call, Member
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.structural_types import methods_of
from lodemap_index.resolve.values import Decl, Hit, Resolution, Unit, Values, union


class DynamicReach(NamedTuple):
    """The ways in which a use of a member may reach a class that was not inferred for it."""

    interfaces: tuple[Decl, ...]
    """A class may be passed as an interface that it does not name."""
    holder: str
    """For `x.holder.name`: some code may put the class in an attribute called `holder`."""


def dynamic_reach_of(
    r: Context, unit: Unit, site: Site, resolved: Resolution
) -> DynamicReach | None:
    if not isinstance(expr := unit.exprs[site.node], Member):
        return None
    owners = [d.owner for d in resolved.decls if d.owner and d.binding.kind == "method"]
    interfaces = tuple(owner for owner in owners if owner.binding.kind == "interface")
    holder = _untyped_holder(r, unit, expr)
    return DynamicReach(interfaces, holder) if interfaces or holder else None


def can_be_reached_so(target: Decl) -> bool:
    owner = target.owner
    is_static = target.unit.language.separate_statics and target.binding.flags & Flag.STATIC
    return owner is not None and owner.binding.kind == "class" and not is_static


def leads_to(r: Context, reach: DynamicReach, target: Decl) -> bool:
    assert target.owner is not None
    return any(
        methods_of(r, interface).keys() <= methods_of(r, target.owner).keys()
        for interface in reach.interfaces
    ) or (bool(reach.holder) and r.once(_holds, (reach.holder, target), False, False))


def _untyped_holder(r: Context, unit: Unit, use: Member) -> str:
    number = use.base
    if number != NONE and isinstance(call := unit.exprs[number], Call):
        number = call.callee
    if number == NONE or not isinstance(holder := unit.exprs[number], Member):
        return ""
    known = r.resolve(unit, number).hits
    is_settled = any(hit.decl.binding.type != NONE or not hit.decl.is_member for hit in known)
    return "" if is_settled else holder.name


def _holds(r: Context, key: tuple[str, Decl]) -> bool:
    name, target = key
    language, owner = target.unit.language, target.owner
    if owner is None or not owner.binding.name:
        return False
    near = set(r.mentioning(owner.binding.name, language))
    units = [r.unit(path, language) for path in r.mentioning(name, language) if path in near]
    stored = union(_stored(r, unit, site) for unit in units for site in unit.facts.sites(name))
    return any(target in r.member((value,), target.binding.name).decls for value in stored)


def _stored(r: Context, unit: Unit, site: Site) -> Values:
    if site.role == Role.WRITE and isinstance(write := unit.exprs[site.node], Member):
        return r.value(unit, write.applied)
    if site.role != Role.DECLARE or not (decl := Decl(unit, site.node)).is_member:
        return ()
    values = r.values_of(Resolution((Hit(decl),)))
    return (
        r.project(values, "result")
        if decl.binding.kind in FUNCTION_KINDS - {"property"}
        else values
    )
