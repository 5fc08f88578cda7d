"""The uses of something, kept for the snapshot: pages and hovers ask again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from lodemap_index.db.query import Query
from lodemap_index.navigation import xml_uses
from lodemap_index.navigation.stray_keywords import without_stray_keywords
from lodemap_index.navigation.wired import with_wiring
from lodemap_index.resolve.generated import generated_from
from lodemap_index.resolve.uses import Uses, find_uses
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered

_USE_WEIGHT = 150


def uses_of(query: Query, thing: Sequence[Decl], alias: str = "") -> Uses:
    in_code = uses_in_code(query, thing, alias)  # This also tells the query what was searched.
    known, key = query.snapshot.uses, b"wired " + _key(thing, alias)
    if (earlier := known.get(key)) is not None:
        return earlier[0]
    found = with_wiring(query, thing, in_code)
    if not query.unsearched:
        known.put(key, (found, set(), set()), _weight(found))
    return found


def uses_in_code(query: Query, thing: Sequence[Decl], alias: str = "") -> Uses:
    """Without those that frameworks make."""
    known, key = query.snapshot.uses, _key(thing, alias)
    if (earlier := known.get(key)) is not None:
        found, searched, sought = earlier
        query.searched |= searched
        query.sought |= sought
        return found
    query.searched.clear()  # What finding the target went through has no bearing on its uses.
    at_sites, searched, sought = _at_sites(Code(query), tuple(thing), alias)
    query.searched |= searched
    query.sought |= sought
    found = Uses([*at_sites.certain], [*at_sites.possible], [*at_sites.declarations])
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


@remembered
def _at_sites(code: Code, thing: tuple[Decl, ...], alias: str) -> tuple[Uses, set[str], set[str]]:
    """With the files that were searched, and the names that were sought."""
    found = find_uses(code.r, thing, alias=alias)
    for made in generated_from(thing):
        through = find_uses(code.r, [made])
        found.certain = sorted({*found.certain, *through.certain})
        found.possible = sorted({*found.possible, *through.possible})
    return found, code.query.searched, code.query.sought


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
