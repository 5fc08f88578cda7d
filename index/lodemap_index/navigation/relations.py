"""The edges of the code's graph: who calls whom, and which file needs which."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import FUNCTION_KINDS, MODULE_BINDING, Flag, Symbol
from lodemap_index.model.exprs import NONE, Module
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import Declaration
from lodemap_index.navigation import names, places, route_targets, wired
from lodemap_index.navigation.references import uses_of
from lodemap_index.navigation.subjects import is_template
from lodemap_index.resolve import implementations as below
from lodemap_index.resolve.family import namesakes, principal, twins
from lodemap_index.resolve.uses import Uses
from lodemap_index.resolve.values import Decl, Unit
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.links import links_between
from lodemap_index.wiring.requests import sent_between
from lodemap_index.wiring.routes import route_table

Span = tuple[int, int]

_SAMPLED_USES = 3
_NOT_OWNED = ("test", "section", "rule", "extension", "namespace")


class Node(NamedTuple):
    """A symbol, by its number in its file's outline; else a route, or the file."""

    path: str
    number: int = NONE
    route: int = NONE

    def symbol(self, query: Query) -> Symbol | None:
        if self.route != NONE:
            return route_targets.route_at(query, self.route).symbol(Code(query))
        return None if self.number == NONE else query.outline(self.path).symbols[self.number]

    def declaration(self, query: Query) -> Declaration:
        if self.route != NONE:
            return route_targets.declaration_of(query, self.route)
        symbol = self.symbol(query)
        return (
            places.of_symbol(query, self.path, symbol)
            if symbol
            else places.of_file(query, self.path)
        )


class Neighbours(NamedTuple):
    """Each neighbour has the places that make it one, which lie in the user's file."""

    nodes: dict[Node, list[Span]]
    possible: int = 0
    external: tuple[str, ...] = ()
    library_calls: int = 0


Relation = Callable[[Query, Node], Neighbours]


def node_of(query: Query, decl: Decl) -> Node | None:
    """None for what is no symbol, such as a local. Of several signatures, the one with the body."""
    decl = principal(twins(query.resolver, decl)[0])
    path, binding = decl.unit.path, decl.binding
    if path not in query.snapshot.entries or (binding.symbol == NONE and binding.kind != "module"):
        return None
    others = [other.binding for other in namesakes(decl) if other.binding.symbol != NONE]
    defined = (b for b in others if binding.flags & Flag.OVERLOAD and not b.flags & Flag.OVERLOAD)
    return Node(path, next(defined, binding).symbol)


def node_of_route(query: Query, number: int) -> Node:
    return Node(route_targets.route_at(query, number).place.path, NONE, number)


def decls_of(query: Query, node: Node) -> list[Decl]:
    """None for a route or a template."""
    if node.route != NONE or is_template(query, node.path):
        return []
    decls = names.declarations(query, names.FoundSymbol(node.path, node.symbol(query)))
    return [twin for decl in decls for twin in twins(query.resolver, decl)]


def holder_of(query: Query, path: str, offset: int) -> Node:
    outline = query.outline(path)
    symbol = outline.around(offset)
    return Node(path) if symbol is None else Node(path, outline.number_of(symbol))


def routes_around(query: Query, path: str, offset: int) -> list[Node]:
    """Those whose declaration holds a place, as it does a handler that is written in line."""
    table, symbol = route_table(Code(query)), query.outline(path).around(offset)
    places = {n: table.routes[n].place for n in table.in_file.get(path, ())}
    holding = [n for n, place in places.items() if place.start <= offset < place.end]
    innermost = max((places[n].start for n in holding), default=0)
    is_nearer = symbol is not None and symbol.at > innermost and symbol.kind in FUNCTION_KINDS
    return [Node(path, NONE, n) for n in holding if places[n].start == innermost and not is_nearer]


def uses_of_node(query: Query, node: Node) -> Uses:
    if node.route != NONE:
        return wired.requests_to(query, [node.route])
    decls = decls_of(query, node)
    return uses_of(query, decls) if decls else wired.uses_of_file(query, node.path)


def callers(query: Query, node: Node) -> Neighbours:
    """Whatever uses a symbol other than by importing it: a function that is passed gets called."""
    uses, found = uses_of_node(query, node), defaultdict(list)
    for path, start, end, role in uses.certain:
        if role != Role.IMPORT:
            for holder in routes_around(query, path, start) or [holder_of(query, path, start)]:
                if node not in _others_handlers(query, holder):
                    found[holder].append((start, end))
    order = sorted(found, key=lambda caller: is_test_file(caller.path))
    return Neighbours({caller: found[caller] for caller in order}, len(uses.possible))


def callees(query: Query, node: Node, with_requests: bool = True) -> Neighbours:
    """The routes that it sends requests to are by far the dearest to find."""
    symbol = node.symbol(query)
    start, end = (
        (symbol.start, symbol.end) if symbol else (0, query.snapshot.entries[node.path].size)
    )
    found = _wired_callees(query, node, start, end, with_requests)
    if not query.snapshot.language(node.path):
        return Neighbours(dict(found))
    return _called(query, node, query.unit(node.path).facts.sites_between(start, end), found)


def called_among(query: Query, node: Node, others: Collection[Node]) -> list[Node]:
    """Those of a few symbols that one calls by name, found without the frameworks' rules."""
    symbol = node.symbol(query)
    if symbol is None or node.route != NONE:
        return []
    theirs = {each.name for other in others if other != node and (each := other.symbol(query))}
    sites = [site for name in sorted(theirs) for site in query.unit(node.path).facts.sites(name)]
    own = sorted(site for site in sites if symbol.start <= site.start < symbol.end)
    return [each for each in _called(query, node, own, defaultdict(list)).nodes if each in others]


def _called(
    query: Query, node: Node, sites: Iterable[Site], found: dict[Node, list[Span]]
) -> Neighbours:
    unit, possible, library_calls = query.unit(node.path), 0, 0
    for site in sites:
        if site.role not in (Role.CALL, Role.READ):
            continue
        resolved = query.resolver.site(unit, site)
        possible += site.role == Role.CALL and resolved.open and not resolved.hits
        is_ours = resolved.decls or (resolved.open and not resolved.hits)
        library_calls += site.role == Role.CALL and not is_ours
        for decl in resolved.decls:
            target = node_of(query, decl)
            called = target.symbol(query) if target else None
            if target and called and (site.role == Role.CALL or called.kind in FUNCTION_KINDS):
                found[target].append(site[:2])
    others = _others_handlers(query, node)
    nodes = {target: sorted(set(spans)) for target, spans in found.items() if target not in others}
    return Neighbours(nodes, possible, library_calls=library_calls)


def _others_handlers(query: Query, node: Node) -> set[Node | None]:
    """One call may declare several routes, as `resources` does, and each runs only its own."""
    if node.route == NONE:
        return set()
    table = route_table(Code(query))
    own = table.routes[node.route]
    beside = (table.routes[number] for number in table.in_file[own.place.path])
    handlers = {each.handler for each in beside if each.place == own.place}
    others = handlers.difference([own.handler, *own.through])
    return {node_of(query, decl) for decl in others if decl}


def _wired_callees(
    query: Query, node: Node, start: int, end: int, with_requests: bool
) -> dict[Node, list[Span]]:
    """A route's handler, and the routes, templates and functions that a framework leads to."""
    code, found = Code(query), defaultdict[Node, list[Span]](list)
    if not frameworks(code):
        return found
    if node.route != NONE and (handler := route_targets.route_at(query, node.route).handler):
        found |= {target: [(start, end)] for target in [node_of(query, handler)] if target}
    for fit in sent_between(code, node.path, start, end) if with_requests else ():
        if fit.is_certain:
            found[node_of_route(query, fit.route)].append(fit.request.place[1:])
    for link, meaning in links_between(code, node.path, start, end):
        functions = [decl for decl in meaning.decls if decl.binding.kind in FUNCTION_KINDS]
        targets = [*map(Node, meaning.files), *(node_of(query, decl) for decl in functions)]
        for target in filter(None, targets if meaning.is_certain else ()):
            found[target].append((link.start, link.end))
    return found


def implementers(query: Query, node: Node) -> Neighbours:
    r = query.resolver
    decls = [each for decl in decls_of(query, node) for each in below.implementations(r, decl)]
    return Neighbours({found: [] for decl in decls if (found := node_of(query, decl))})


def imports(query: Query, node: Node) -> Neighbours:
    """The files that a file imports, or whose top-level names it uses."""
    size, linked = query.snapshot.entries[node.path].size, defaultdict(list)
    for link, meaning in links_between(Code(query), node.path, 0, size):
        paths = {*meaning.files, *(decl.unit.path for decl in meaning.decls if decl.owner is None)}
        for path in sorted(paths - {node.path}) if meaning.is_certain else ():
            linked[Node(path)].append((link.start, link.end))
    if is_template(query, node.path):
        return Neighbours(dict(linked))
    sites = query.unit(node.path).facts.sites_between(0, size)
    needed = _needed(query, node.path, [site for site in sites if site.role != Role.DECLARE])
    return needed._replace(nodes=dict(sorted((linked | needed.nodes).items())))


def imports_in_brief(query: Query, node: Node) -> Neighbours:
    """As `imports`, but where a language has to import all that it uses, by those alone."""
    unit = query.unit(node.path)
    if _uses_unimported(unit):
        return imports(query, node)
    return _needed(query, node.path, _import_sites(query, unit))


def _uses_unimported(unit: Unit) -> bool:
    return bool(unit.facts.shared) or unit.language.semantics.uses_without_imports


def _import_sites(query: Query, unit: Unit) -> list[Site]:
    sites = unit.facts.sites_between(0, query.snapshot.entries[unit.path].size)
    return [site for site in sites if site.role == Role.IMPORT]


def imported_among(query: Query, path: str, others: Sequence[str]) -> list[str]:
    """Those of a few files that `imports` gives, found by resolving far less."""
    unit = query.unit(path)
    sites = _import_sites(query, unit)
    if _uses_unimported(unit):
        theirs = {s.name for other in others if other != path for s in query.outline(other).symbols}
        uses = ((s for s in unit.facts.sites(name) if s.role != Role.DECLARE) for name in theirs)
        sites += [site for each in uses for site in islice(each, _SAMPLED_USES)]
    needed = _needed(query, path, sites).nodes
    return [other for other in others if Node(other) in needed]


def _needed(query: Query, path: str, sites: list[Site]) -> Neighbours:
    unit, found, external = query.unit(path), defaultdict(list), []
    text = query.source(path).data
    for site in sites:
        resolved, expr = query.resolver.site(unit, site), unit.exprs[site.node]
        if isinstance(expr, Module) and text.startswith(b".", site.end):
            continue  # A package on the way to the module that is meant.
        for decl in resolved.decls:
            is_outer = decl.owner is None or decl.owner.binding.kind == "namespace"
            if (is_outer or site.role == Role.IMPORT) and decl.unit.path in query.snapshot.entries:
                found[Node(decl.unit.path)].append(site[:2])
        if isinstance(expr, Module) and not resolved.decls and not resolved.open:
            external.append(expr.specifier)
    found.pop(Node(path), None)
    return Neighbours(dict(sorted(found.items())), external=tuple(dict.fromkeys(external)))


def dependents(query: Query, node: Node) -> Neighbours:
    """The files that import a file, or use its top-level names."""
    found, possible = defaultdict(list), set[str]()
    every = [uses_of(query, [decl]) for decl in _offered(query, node.path)]
    for uses in (*every, wired.uses_of_file(query, node.path)):
        possible.update(use.path for use in uses.possible)
        for use in uses.certain:
            found[Node(use.path)].append(use[1:3])
    found.pop(Node(node.path), None)
    order = sorted(found, key=lambda user: (is_test_file(user.path), user.path))
    return Neighbours(
        {user: sorted(found[user]) for user in order},
        len(possible - {node.path, *(n.path for n in found)}),
    )


def _offered(query: Query, path: str) -> list[Decl]:
    if is_template(query, path):
        return []
    unit, outline = query.unit(path), query.outline(path)
    outer = [
        s
        for s in outline.symbols
        if (above := outline.parent(s)) is None or above.kind == "namespace"
    ]
    decls = [Decl(unit, s.binding) for s in outer if s.kind not in _NOT_OWNED]
    return decls + ([Decl(unit, MODULE_BINDING)] if unit.language.module_name(path) else [])
