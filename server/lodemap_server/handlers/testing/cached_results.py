"""Select the tests that may get a changed function's result from a cache, which coverage misses."""

import re
from collections.abc import Iterator

from lodemap_index.api import relations
from lodemap_index.api.files import test_rules_of
from lodemap_index.api.relations import Node
from lodemap_index.api.types import DATA_KINDS, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.coverage_map import CoverageMap
from lodemap_server.handlers.testing.reach import Reach
from lodemap_server.handlers.testing.trail import Trail
from lodemap_verify.coverage_store import IMPORT, Mapped

_DEEPEST, _MOST_CALLERS = 3, 40


def widen(
    query: Query, reach: Reach, coverage: CoverageMap, node: Node, ran: set[Mapped], origin: str
) -> None:
    """`ran` are the tests that ran a change in `node`. Add those that may get its result cached."""
    level, seen = [node], {node}
    for _ in range(_DEEPEST):
        following = []
        for each in level:
            symbol, rules = each.symbol(query), test_rules_of(each.path)
            decorator, store = rules.cache_decorator, rules.cache_store
            if symbol is None or not decorator or not store or not coverage.has(each.path):
                continue
            own = _ran(coverage, each.path, symbol)
            if own.isdisjoint(ran):
                continue
            name = query.outline(each.path).qualified(symbol)
            trail = Trail(origin, why=f"may get the result of {origin} from the cache of {name}")
            source = query.snapshot.source(each.path)
            head = source.text(symbol.start, symbol.at)
            if decorator.search(head):
                reach.symbol(each, trail.on(name))
            elif _stores(query, each.path, store, source.text(symbol.at, symbol.end)):
                reach.ran(own - ran, trail.on(name), "line")
            elif symbol.name == "__init__":
                why = f"uses an object that {origin} made outside the test"
                reach.ran(
                    _borrowers(query, coverage, each.path, symbol) - own,
                    Trail(origin, why=why).on(name),
                    "line",
                )
            following += [
                other for other in relations.callers(query, each).nodes if other not in seen
            ]
            seen.update(following)
        level = list(dict.fromkeys(following))[:_MOST_CALLERS]


def _ran(coverage: CoverageMap, path: str, symbol: Symbol) -> set[Mapped]:
    ran = coverage.ran_range(path, symbol.line, symbol.end_line)
    return {test for test in ran if not test.id.startswith(IMPORT)}


def _stores(query: Query, path: str, store: re.Pattern[str], text: str) -> bool:
    """Whether a function keeps something in its module or its class."""
    outline = query.outline(path)
    return any(
        not found[1]
        or any(s.kind in DATA_KINDS and not s.attached for s in outline.named(found[1]))
        for found in store.finditer(text)
    )


def _borrowers(query: Query, coverage: CoverageMap, path: str, constructor: Symbol) -> set[Mapped]:
    """The tests that ran a method of the class."""
    return {
        test
        for method in _methods(query, path, constructor)
        for test in _ran(coverage, path, method)
    }


def _methods(query: Query, path: str, beside: Symbol) -> Iterator[Symbol]:
    source = query.snapshot.source(path)
    for symbol in query.outline(path).symbols:
        is_sibling = symbol.parent == beside.parent and symbol.kind in ("method", "property")
        if is_sibling and re.search(r"\(\s*self\b", source.text(*symbol.signature)):
            yield symbol
