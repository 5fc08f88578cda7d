"""`graph`: what calls, implements, imports or leads to what."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.navigation import call_paths, relations
from lodemap_index.navigation.places import Declaration
from lodemap_index.navigation.relations import Node
from lodemap_server.api import mermaid
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style
from lodemap_server.handlers.navigation.start_node import Ambiguous, seed

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

RELATIONS: dict[str, relations.Relation] = {
    "callers": relations.callers,
    "callees": relations.callees,
    "implementations": relations.implementations,
    "imports": relations.imports,
    "dependents": relations.dependents,
}
_OF_FILES = ("imports", "dependents")
_INWARD = ("callers", "dependents", "implementations")
_DEEPEST = 8
_MOST_LINES = 4


class GraphRequest(Request):
    target: Annotated[str, Meta(description="A symbol, file or folder, or words that describe one")]
    relation: Annotated[
        Literal["both", "callers", "callees", "implementations", "imports", "dependents", "path"],
        Meta(description="both: either direction"),
    ] = "both"
    to: Annotated[str, Meta(description="Gives the call path from target to this")] = ""
    depth: Annotated[int, Meta(ge=1, le=_DEEPEST, description="Levels to follow")] = 1
    mermaid: Annotated[bool, Meta(description="Answer as a diagram")] = False
    limit: Annotated[int, Meta(ge=1, description="Most rows each way")] = 30


class Row(Struct, omit_defaults=True):
    """A symbol or a file. It is related to the nearest row above it that is one level higher."""

    path: str
    name: str = ""
    line: int = 0
    lines: list[int] = []
    """For a caller or a dependent, where it makes the use."""
    depth: int = 1
    repeated: bool = False
    how: str = ""
    possible: int = 0


class Tree(Struct, omit_defaults=True):
    relation: str
    rows: list[Row]
    total: int
    """The rows of the first level, and of those below rows that are shown."""
    possible: int = 0
    external: list[str] = []
    note: str = ""


class Graph(Answer):
    trees: list[Tree]
    root: Row | None = None
    guessed: list[str] = []
    """What words were taken to mean."""
    links: list[tuple[str, str, int]] = []
    """For a folder: which of its entries needs which, in how many files."""
    links_total: int = 0
    mermaid: str = ""
    candidates: list[Declaration] = []
    candidates_total: int = 0


def run(call: "Call", request: GraphRequest) -> Graph:
    query, answer = call.query, Graph(trees=[])
    if request.relation == "path" and not request.to:
        raise Refusal("a path needs an end; give it as `to`")
    try:
        start = seed(call, request.target, answer.guessed)
        goal = seed(call, request.to, answer.guessed) if request.to else None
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
        both = _OF_FILES if is_file else ("callers", "callees")
        chosen = both if request.relation == "both" else (request.relation,)
        if is_file and chosen[0] in ("callers", "implementations"):
            raise Refusal(
                f"{quoted(request.target)} is a file; ask for its dependents, or about a symbol"
            )
        start = Node(start.path) if chosen[0] in _OF_FILES else start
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


def tree(query: Query, root: Node, relation: str, depth: int, limit: int) -> Tree:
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
                if relation in _INWARD:
                    lines = map(query.source(other.path).line_of, (start for start, _ in spans))
                    row.lines = list(dict.fromkeys(lines))[
                        : 1 if relation in _OF_FILES else _MOST_LINES
                    ]
                row.repeated, room = other in seen, room - 1
                below.setdefault(node, []).append((other, row))
                following += [] if row.repeated else [(other, row)]
                seen.add(other)
        level = []
        for other, row in following if distance < depth and relation != "implementations" else ():
            if query.snapshot.language(other.path) and (
                relation in _OF_FILES or other.symbol(query)
            ):
                level.append((other, RELATIONS[relation](query, other)))
                row.possible = level[-1][1].possible

    def flattened(node: Node) -> list[Row]:
        return [
            r
            for other, row in below.get(node, ())
            for r in (row, *([] if row.repeated else flattened(other)))
        ]

    return Tree(relation, flattened(root), total, first.possible, list(first.external))


def _route(query: Query, start: Node, goal: Node) -> Tree:
    route = call_paths.shortest(query, start, [goal])
    rows = [row_of(query, node, depth) for depth, (node, _) in enumerate(route.steps)]
    for row, (_, how) in zip(rows, route.steps, strict=True):
        row.how = "" if how == "call" else how
    if rows:
        return Tree("path", rows[1:], len(rows) - 1)
    extent = "all" if route.exhausted else "the nearest"
    note = f"no path through {extent} {route.searched} symbols that certain calls reach"
    return Tree("path", [], 0, route.unresolved, note=note)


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
            edges.append((far, near) if each.relation in _INWARD else (near, far))
    return edges


def render(answer: Graph, style: Style) -> list[str]:
    if answer.candidates:
        return style.candidates(answer.candidates, answer.candidates_total)
    notes = list(answer.guessed)
    if len(answer.links) < answer.links_total:
        notes.append(f"cut short: {len(answer.links)} of {answer.links_total} links; raise limit")
    if answer.mermaid:
        notes += [note for each in answer.trees for note in (each.note, *_caveats(each)) if note]
        return [answer.mermaid, *map(mermaid.comment, notes)]
    if answer.root is None:
        links = [
            f"{style.path(a)} -> {style.path(b)} ({style.count(n, 'file')})"
            for a, b, n in answer.links
        ]
        return [*(links or ["no part of this folder needs another"]), *map(style.notice, notes)]
    trees = [line for each in answer.trees for line in rendered_tree(each, style)]
    return [*map(style.notice, notes), _row(answer.root, "", style), *trees]


def rendered_tree(found: Tree, style: Style) -> list[str]:
    lines = [found.note or f"{found.relation}:{'' if found.rows else ' none found'}"]
    for row in found.rows:
        lines.append(
            " " * (1 if found.relation == "path" else row.depth) + _row(row, found.relation, style)
        )
    if found.external:
        lines.append(f" external: {style.code(', '.join(found.external))}")
    return lines + [f" {style.notice(note)}" for note in _caveats(found)]


def _caveats(found: Tree) -> list[str]:
    notes = [_doubt(found.possible, found.relation)] if found.possible else []
    if len(found.rows) < found.total:
        notes.append(f"cut short: {len(found.rows)} of {found.total}; raise limit")
    return notes


def _doubt(count: int, relation: str) -> str:
    return (
        f"{count} possible"
        if relation in _INWARD
        else f"{Style().count(count, 'call')} not resolved"
    )


def _row(row: Row, relation: str, style: Style) -> str:
    lines = ",".join(map(style.lines, row.lines or ([row.line] if row.line else [])))
    place = f"{style.path(row.path)}:{lines}" if lines else style.path(row.path)
    marks = [
        row.how,
        row.repeated and "shown already",
        row.possible and _doubt(row.possible, relation),
    ]
    remarks = [f"({mark})" for mark in marks if mark]
    return " ".join(filter(None, [place, style.code(row.name), *remarks]))


GRAPH = Tool(
    "graph",
    GraphRequest,
    Graph,
    run,
    summary="Callers, callees, implementations, a file's imports and dependents, or a call path.",
    render=render,
    examples=("authenticate --depth 2", "login --to check_password", "django/db --mermaid"),
    core=False,
)
