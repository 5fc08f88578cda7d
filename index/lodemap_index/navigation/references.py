"""The uses of something, remembered until the code changes: pages and hovers ask again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lodemap_index.db.query import Query
from lodemap_index.navigation import xml_uses
from lodemap_index.navigation.stray_keywords import without_stray_keywords
from lodemap_index.navigation.wired import with_wiring
from lodemap_index.resolve.generated import generated_from
from lodemap_index.resolve.uses import Uses, find_uses
from lodemap_index.resolve.values import Decl

_USE_WEIGHT = 150


def uses_of(query: Query, thing: Sequence[Decl], alias: str = "") -> Uses:
    in_code = uses_in_code(query, thing, alias)  # This also tells the query what was searched.
    known, key = query.snapshot.uses, _key(thing, alias)
    if (found := known.get(key)) is None:
        found = with_wiring(query, thing, in_code)
        if not query.unsearched:
            known.put(key, found, _weight(found))
    return found


def uses_in_code(query: Query, thing: Sequence[Decl], alias: str = "") -> Uses:
    """Without those that frameworks make."""
    known, key = query.snapshot.analysis.uses, _key(thing, alias)
    if (earlier := known.get(key)) is not None:
        found, searched, sought = earlier
        query.searched |= searched
        query.sought |= sought
        return found
    query.searched.clear()  # What finding the target went through has no bearing on its uses.
    found = find_uses(query.resolver, thing, alias=alias)
    for made in generated_from(thing):
        through = find_uses(query.resolver, [made])
        found.certain = sorted({*found.certain, *through.certain})
        found.possible = sorted({*found.possible, *through.possible})
    xml_uses.add_uses(query, list(thing), found)
    searched = set(query.searched)
    found.possible = without_stray_keywords(
        query, thing, found.possible, lambda function: uses_in_code(query, [function])
    )
    query.searched |= searched
    if not query.unsearched:
        weight = _weight(found) + _USE_WEIGHT * len(query.searched)
        known.put(key, (found, set(query.searched), set(query.sought)), weight)
    return found


def _key(thing: Sequence[Decl], alias: str) -> bytes:
    places = [(decl.unit.path, decl.unit.language.name, decl.number) for decl in thing]
    return repr((places, alias)).encode()


def _weight(uses: Uses) -> int:
    return _USE_WEIGHT * (len(uses.certain) + len(uses.possible) + len(uses.declarations) + 10)


def alike(decls: Iterable[Decl]) -> list[list[Decl]]:
    """Groups of declarations that one search can cover."""
    groups = defaultdict(list)
    for decl in decls:
        groups[decl.unit.language, decl.binding.name, decl.binding.kind].append(decl)
    return list(groups.values())
