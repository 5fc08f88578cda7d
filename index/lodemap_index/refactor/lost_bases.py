"""What a class no longer inherits, and the uses that reached it through the class."""

from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS, Symbol
from lodemap_index.model.exprs import NONE, Member, Name, Typed
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.references import uses_in_code
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl, Unit


def dropped_bases(before: Query, after: Query, path: str, symbol: Symbol) -> list[str]:
    """The names of the bases that a class was declared with, and is no longer below."""
    old, name = Decl(before.unit(path), symbol.binding), before.outline(path).qualified(symbol)
    if old.binding.kind not in CLASS_KINDS or not old.binding.bases:
        return []
    outline = after.outline(path)
    same = [s for s in outline.named(symbol.name) if outline.qualified(s) == name]
    news = [Decl(after.unit(path), each.binding) for each in same]
    kept = {_base_name(new.unit, base) for new in news for base in new.binding.bases}
    written = [_base_name(old.unit, base) for base in old.binding.bases]
    if lost := [each for each in written if each and each not in kept] if news else []:
        kept = {a.binding.name for new in news for a in ancestry(after.resolver, new).classes}
    return [each for each in lost if each not in kept]


def _base_name(unit: Unit, number: int) -> str:
    expr = unit.exprs[number]
    if isinstance(expr, Name | Member):
        return expr.name
    return _base_name(unit, expr.name) if isinstance(expr, Typed) else ""


def inherited_uses(query: Query, decl: Decl) -> Iterator[tuple[str, Site]]:
    """The sites that mean a member of one of a class's ancestors."""
    above = [each for each in ancestry(query.resolver, decl).classes if each != decl]
    paths = {decl.unit.path, *(use.path for use in uses_in_code(query, [decl]).certain)}
    for ancestor in above:
        if ancestor.is_ours and (scope := ancestor.binding.members) != NONE:
            for name in ancestor.unit.scopes[scope].names:
                paths.update(query.mentioning(name, decl.unit.language))
    names = {
        name
        for ancestor in above
        if ancestor.binding.members != NONE
        for name in ancestor.unit.scopes[ancestor.binding.members].names
    }
    for path in query.each(sorted(p for p in paths if query.language_of(p))):
        unit = query.unit(path)
        for site in (s for name in names for s in unit.facts.sites(name)):
            hits = query.resolver.site(unit, site).hits if site.role != Role.DECLARE else ()
            if any(hit.decl.owner in above for hit in hits):
                yield path, site
