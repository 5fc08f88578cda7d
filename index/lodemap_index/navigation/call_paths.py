"""The shortest chain of calls from one symbol to another."""

from collections.abc import Collection
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation import relations
from lodemap_index.navigation.relations import Node
from lodemap_index.resolve.callees import constructor
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.values import Decl, Instance
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.routes import route_table

_MOST_SYMBOLS = 3000


class CallPath(NamedTuple):
    steps: list[tuple[Node, str]]
    """Each symbol, with how it is reached: `call`, `override`, `constructor` or `use`."""
    searched: int
    unresolved: int
    """The calls that could not be followed."""
    exhausted: bool


def shortest_call_path(query: Query, start: Node, goals: Collection[Node]) -> CallPath:
    reached: dict[Node, tuple[Node | None, str]] = {start: (None, "")}
    queue, unresolved = [start], 0
    stays_in_product = not any(is_test_file(node.path) for node in (start, *goals))
    for searched, node in enumerate(queue):
        if searched >= _MOST_SYMBOLS or not any(query.in_time([node.path])):
            return CallPath([], searched, unresolved, exhausted=False)
        # A class that handles a route runs as a whole, and is not just made.
        before = reached[node][0]
        following, unknown = _following(query, node, before is None or before.route != NONE)
        unresolved += unknown
        for other, how in following.items():
            if other in goals:
                return CallPath([*_chain(reached, node), (other, how)], searched, unresolved, True)
            if other not in reached and not (stays_in_product and is_test_file(other.path)):
                reached[other] = node, how
                queue.append(other)
    # A model is seldom called: it is handed to a library, or has a library's methods.
    classes = {
        d: g for g in goals for d in relations.decls_of(query, g) if d.binding.kind in CLASS_KINDS
    }
    for node in queue if classes else ():
        if used := next(
            (goal for decl, goal in classes.items() if _names(query, node, decl)), None
        ):
            return CallPath([*_chain(reached, node), (used, "use")], len(queue), unresolved, True)
    return CallPath([], len(queue), unresolved, exhausted=True)


def _names(query: Query, node: Node, decl: Decl) -> bool:
    symbol = node.symbol(query) if query.snapshot.language(node.path) else None
    if symbol is None or not (symbol.kind in FUNCTION_KINDS or _handles_a_route(query, node)):
        return False
    unit = query.unit(node.path)
    sites = [s for s in unit.facts.sites(decl.binding.name) if symbol.start <= s.start < symbol.end]
    return any(decl in query.resolver.site(unit, site).decls for site in sites)


def _handles_a_route(query: Query, node: Node) -> bool:
    return any(d in route_table(Code(query)).handled_by for d in relations.decls_of(query, node))


def _chain(
    reached: dict[Node, tuple[Node | None, str]], last: Node | None
) -> list[tuple[Node, str]]:
    steps = []
    while last is not None:
        steps.append((last, reached[last][1]))
        last = reached[last][0]
    return steps[::-1]


def _following(query: Query, node: Node, is_whole: bool) -> tuple[dict[Node, str], int]:
    decls = relations.decls_of(query, node)
    if not decls:
        called = relations.callees(query, node)
        return dict.fromkeys(called.nodes, "call"), called.possible
    decl = decls[0]
    if decl.binding.kind in CLASS_KINDS and not is_whole:
        made = constructor(query.resolver, Instance(decl)).decls
        return {found: "constructor" for d in made if (found := relations.node_of(query, d))}, 0
    called = relations.callees(query, node)
    following = dict.fromkeys(called.nodes, "call")
    if decl.is_member and not is_constructor(decl):
        following = dict.fromkeys(relations.implementers(query, node).nodes, "override") | following
    return following, called.possible
