"""What a class no longer inherits, and the uses that reached it through the class."""

from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS, Symbol
from lodemap_index.model.exprs import NONE, Member, Name, Typed
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.references import uses_in_code
from lodemap_index.refactor.counterparts import Counterparts
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl, Instance, Unit


def dropped_bases(counterparts: Counterparts, path: str, symbol: Symbol) -> list[str]:
    """The names of the bases that a class was declared with, and is no longer below."""
    old, resolver = (
        Decl(counterparts.before.unit(path), symbol.binding),
        counterparts.after.resolver,
    )
    if old.binding.kind not in CLASS_KINDS or not old.binding.bases:
        return []
    written = [name for base in old.binding.bases if (name := _base_name(old.unit, base))]

    def not_among(kept: set[str], names: list[str]) -> list[str]:
        return [n for n in names if n not in kept and counterparts.type_name(path, n) not in kept]

    news = counterparts.decls(path, symbol)
    direct = {_base_name(new.unit, base) for new in news for base in new.binding.bases}
    if not news or not (lost := not_among(direct, written)):
        return []
    return not_among(
        {a.binding.name for new in news for a in ancestry(resolver, new).classes}, lost
    )


def _base_name(unit: Unit, number: int) -> str:
    expr = unit.exprs[number]
    if isinstance(expr, Name | Member):
        return expr.name
    return _base_name(unit, expr.name) if isinstance(expr, Typed) else ""


def inherited_uses(query: Query, decl: Decl) -> Iterator[tuple[str, Site]]:
    """The sites that mean a member of one of a class's ancestors."""
    found = ancestry(query.resolver, decl)
    above = [each for each in found.classes if each != decl]
    members = {
        each: each.unit.scopes[each.binding.members].names
        for each in above
        if each.binding.members != NONE
    }
    near = {decl.unit.path, *(use.path for use in uses_in_code(query, [decl]).certain)}
    ours = [name for ancestor, names in members.items() if ancestor.is_ours for name in names]
    paths = near.union(*(query.mentioning(name, decl.unit.language) for name in ours))
    names = {name for each in members.values() for name in each}
    for path in query.each(sorted(filter(query.language_of, paths))):
        unit = query.unit(path)
        is_unlisted = found.unread and path in near
        for name in unit.facts.names if is_unlisted else names:
            for site in (s for s in unit.facts.sites(name) if s.role != Role.DECLARE):
                hits = query.resolver.site(unit, site).hits
                is_theirs = is_unlisted and not hits and _is_taken_from(query, unit, site, decl)
                if is_theirs or any(hit.decl.owner in above for hit in hits):
                    yield path, site


def _is_taken_from(query: Query, unit: Unit, site: Site, decl: Decl) -> bool:
    """Whether a site is a member of the class's instances, or of its heirs'."""
    expr, r = unit.exprs[site.node], query.resolver
    values = r.value(unit, expr.base) if isinstance(expr, Member) and expr.base != NONE else ()
    return any(isinstance(v, Instance) and decl in ancestry(r, v.decl).classes for v in values)
