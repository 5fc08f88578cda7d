"""The uses of something, remembered until the code changes: pages and hovers ask again."""

from collections.abc import Sequence

from lodemap_index.navigation import wiring
from lodemap_index.query import Query
from lodemap_index.resolve.uses import Uses, find_uses
from lodemap_index.resolve.values import Decl

_USE_WEIGHT = 150


def uses_of(query: Query, thing: Sequence[Decl]) -> Uses:
    memo, key = query.resolver.memo, tuple(thing)
    known: dict[tuple[Decl, ...], tuple[Uses, set[str], set[str]]] = memo.tables[uses_of]
    if key in known:
        found, searched, sought = known[key]
        query.searched |= searched
        query.sought |= sought
        return found
    query.searched.clear()  # What finding the target went through has no bearing on its uses.
    found = find_uses(query.resolver, thing)
    wiring.add_uses(query, list(thing), found)
    if not query.unsearched:
        known[key] = found, set(query.searched), set(query.sought)
        memo.weight += _USE_WEIGHT * (
            len(found.certain) + len(found.possible) + len(query.searched)
        )
    return found
