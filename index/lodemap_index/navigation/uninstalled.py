"""Our uses of a library's name that cannot be read, known by how they are imported."""

from collections import defaultdict
from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.imported_names import ImportedName, imported_name
from lodemap_index.resolve.uses import Use, Uses
from lodemap_index.resolve.values import Unit


def uses_by_import(query: Query, given: str) -> dict[str, Uses]:
    """For each full name that ends with the given one."""
    given = given.replace("::", ".")
    found: dict[str, Uses] = defaultdict(Uses)
    doubted = []
    for unit, site, name in _external_sites(query, given.rpartition(".")[2]):
        use = Use(unit.path, site.start, site.end, site.role)
        if name is None:
            doubted.append(use)  # Through a star import, or on a value of the library's.
        elif name.fits(given):
            found[name.dotted].certain.append(use)
    for uses in found.values():
        uses.certain[:] = sorted({use[:2]: use for use in uses.certain}.values())
        uses.possible += sorted(doubted)
    return dict(found)


def _external_sites(query: Query, word: str) -> Iterator[tuple[Unit, Site, ImportedName | None]]:
    r, pending, seen = query.resolver, [word], {word}
    while pending:
        query.sought.add(name := pending.pop())
        for unit in map(query.unit, query.each(query.snapshot.mentioning(name))):
            aliases = {unit.bindings[n].name for n in unit.facts.renames.get(name, ())}
            pending += sorted(aliases - seen)
            seen |= aliases
            for site in unit.facts.sites(name):
                if site.role not in (Role.DECLARE, Role.KEY) and not r.site(unit, site).decls:
                    full = imported_name(r, unit, site.node)
                    if full is not None or name == word:
                        yield unit, site, full
