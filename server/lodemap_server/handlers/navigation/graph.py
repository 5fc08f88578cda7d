"""Handle `graph`."""

from collections import Counter

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import navigation, relations, targets
from lodemap_index.api.relations import Node
from lodemap_index.api.workspace import Query
from lodemap_server.api import mermaid
from lodemap_server.api.graph import (
    FILE_RELATIONS,
    INWARD_RELATIONS,
    Graph,
    GraphRequest,
    RelationTree,
    Row,
)
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.navigation.start_node import Ambiguous, start_node

RELATIONS: dict[str, relations.Relation] = {
    "callers": relations.callers,
    "callees": relations.callees,
    "implementations": relations.implementers,
    "imports": relations.imports,
    "dependents": relations.dependents,
}
_MOST_LINES = 4


def graph(call: Call, request: GraphRequest) -> Graph:
    query, answer = call.query, Graph(trees=[])
    if request.relation == "path" and not request.to:
        raise Refusal("a path needs an end; give it as `to`")
    try:
        start = start_node(call, request.target, answer.guessed)
        goal = start_node(call, request.to, answer.guessed) if request.to else None
    except Ambiguous as ambiguous:
        return Graph(trees=[], candidates=ambiguous.candidates, candidates_total=ambiguous.total)
    if goal is not None:
        if isinstance(start, str) or isinstance(goal, str):
            raise Refusal("a call path runs between symbols or files; give no folder")
        answer.root, answer.trees = row_of(query, start, 0), [_route(query, start, goal)]
    elif isinstance(start, str):
        links = _folder_links(query, start)
        answer.links, answer.links_total = links[: request.limit], len(links)
    else:
        is_file = start.symbol(query) is None
        both = FILE_RELATIONS if is_file else ("callers", "callees")
        chosen = both if request.relation == "both" else (request.relation,)
        is_code = query.snapshot.language(start.path) is not None
        if is_file and is_code and chosen[0] in ("callers", "implementations"):
            raise Refusal(
                f"{quoted(request.target)} is a file; ask for its dependents, or about a symbol"
            )
        start = Node(start.path) if chosen[0] in FILE_RELATIONS else start
        answer.root = row_of(query, start, 0)
        answer.trees = [tree(query, start, name, request.depth, request.limit) for name in chosen]
    if request.mermaid:
        answer.mermaid = mermaid.diagram(
            _edges(answer), [_label(answer.root)] if answer.root else []
        )
    return answer


def row_of(query: Query, node: Node, depth: int) -> Row:
    query.shown.add(node.path)
    symbol = node.symbol(query)
    name = query.outline(node.path).qualified(symbol) if symbol else ""
    return Row(node.path, name, symbol.line if symbol else 0, depth=depth)


def tree(query: Query, root: Node, relation: str, depth: int, limit: int) -> RelationTree:
    """Filled a level at a time, so that a cut loses the farthest rows."""
    first = RELATIONS[relation](query, root)
    below: dict[Node, list[tuple[Node, Row]]] = {}
    seen, level, total, room = {root}, [(root, first)], 0, limit
    for distance in range(1, depth + 1):
        following = []
        for node, neighbours in level:
            total += len(neighbours.nodes)
            for other, spans in list(neighbours.nodes.items())[:room]:
                row = row_of(query, other, distance)
                if relation in INWARD_RELATIONS:
                    lines = map(query.source(other.path).line_of, (start for start, _ in spans))
                    row.lines = list(dict.fromkeys(lines))[
                        : 1 if relation in FILE_RELATIONS else _MOST_LINES
                    ]
                row.repeated, room = other in seen, room - 1
                below.setdefault(node, []).append((other, row))
                following += [] if row.repeated else [(other, row)]
                seen.add(other)
        level = []
        for other, row in following if distance < depth and relation != "implementations" else ():
            if targets.is_template(query, other.path) or (
                query.snapshot.language(other.path)
                and (relation in FILE_RELATIONS or other.symbol(query))
            ):
                level.append((other, RELATIONS[relation](query, other)))
                row.possible = level[-1][1].possible

    def flattened(node: Node) -> list[Row]:
        return [
            r
            for other, row in below.get(node, ())
            for r in (row, *([] if row.repeated else flattened(other)))
        ]

    found = RelationTree(relation, flattened(root), total, first.possible, list(first.external))
    found.library_calls = first.library_calls
    if relation in ("callers", "dependents") and (thing := relations.decls_of(query, root)):
        mentions = navigation.unexplained(query, thing)
        found.possible += len(mentions if relation == "callers" else {m.path for m in mentions})
        found.registered = navigation.registered(query, thing[0], bool(first.nodes))
    return found


def _route(query: Query, start: Node, goal: Node) -> RelationTree:
    route = relations.shortest_call_path(query, start, [goal])
    rows = [row_of(query, node, depth) for depth, (node, _) in enumerate(route.steps)]
    for row, (_, how) in zip(rows, route.steps, strict=True):
        row.how = "" if how == "call" else how
    if rows:
        return RelationTree("path", rows[1:], len(rows) - 1)
    extent = "all" if route.exhausted else "the nearest"
    note = f"no path through {extent} {route.searched} symbols that certain calls reach"
    return RelationTree("path", [], 0, route.unresolved, note=note)


def _folder_links(query: Query, folder: str) -> list[tuple[str, str, int]]:
    prefix = f"{folder}/" if folder else ""

    def entry(path: str) -> str:
        first, more, _ = path.removeprefix(prefix).partition("/")
        return prefix + first + more

    links: Counter[tuple[str, str]] = Counter()
    for path in query.each([path for path in query.snapshot.code if path.startswith(prefix)]):
        needed = relations.imports_in_brief(query, Node(path)).nodes
        links.update(
            {(entry(path), entry(node.path)) for node in needed if node.path.startswith(prefix)}
        )
    return sorted(
        [(a, b, n) for (a, b), n in links.items() if a != b], key=lambda link: (-link[2], link)
    )


def _label(row: Row) -> mermaid.Box:
    return mermaid.Box(f"{row.path}:{row.line}", row.name or row.path)


def _edges(answer: Graph) -> list[tuple[mermaid.Box, mermaid.Box]]:
    edges = [(mermaid.Box(a, a), mermaid.Box(b, b)) for a, b, _ in answer.links]
    for each in answer.trees:
        above = [answer.root] if answer.root else []
        for row in each.rows:
            above[row.depth :] = [row]
            near, far = _label(above[-2]), _label(row)
            edges.append((far, near) if each.relation in INWARD_RELATIONS else (near, far))
    return edges
