"""Uses that look settled, in a language whose values need not keep to what was inferred."""

from lodemap_index.model.declarations import FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE, Call, Member
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.structure import methods_of
from lodemap_index.resolve.values import Decl, Hit, Meaning, Types, Unit, union


def may_still_name(r: Context, unit: Unit, site: Site, meaning: Meaning, target: Decl) -> bool:
    owner, expr = target.owner, unit.exprs[site.node]
    if owner is None or owner.binding.kind != "class" or not isinstance(expr, Member):
        return False
    if unit.language.separate_statics and target.binding.flags & Flag.STATIC:
        return False
    return _is_asked_of_its_shape(r, meaning, owner) or _is_stored_there(r, unit, expr, target)


def _is_asked_of_its_shape(r: Context, meaning: Meaning, owner: Decl) -> bool:
    """A class may be passed as an interface that it does not name."""
    interfaces = [d.owner for d in meaning.decls if d.owner and d.binding.kind == "method"]
    return any(
        methods_of(r, interface).keys() <= methods_of(r, owner).keys()
        for interface in interfaces
        if interface.binding.kind == "interface"
    )


def _is_stored_there(r: Context, unit: Unit, use: Member, target: Decl) -> bool:
    """For `x.holder.name`: some code puts the target's class in an attribute called `holder`."""
    number = use.base
    if number != NONE and isinstance(call := unit.exprs[number], Call):
        number = call.callee
    if number == NONE or not isinstance(holder := unit.exprs[number], Member):
        return False
    known = r.meaning(unit, number).hits
    if any(hit.decl.binding.type != NONE or not hit.decl.is_member for hit in known):
        return False
    return r.once(_holds, (holder.name, target), False, False)


def _holds(r: Context, key: tuple[str, Decl]) -> bool:
    name, target = key
    language, owner = target.unit.language, target.owner
    if owner is None or not owner.binding.name:
        return False
    near = set(r.mentioning(owner.binding.name, language))
    units = [r.unit(path, language) for path in r.mentioning(name, language) if path in near]
    stored = union(_stored(r, unit, site) for unit in units for site in unit.facts.sites(name))
    return any(target in r.member((value,), target.binding.name).decls for value in stored)


def _stored(r: Context, unit: Unit, site: Site) -> Types:
    if site.role == Role.WRITE and isinstance(write := unit.exprs[site.node], Member):
        return r.value(unit, write.applied)
    if site.role != Role.DECLARE or not (decl := Decl(unit, site.node)).is_member:
        return ()
    values = r.values_of(Meaning((Hit(decl),)))
    return (
        r.project(values, "result")
        if decl.binding.kind in FUNCTION_KINDS - {"property"}
        else values
    )
