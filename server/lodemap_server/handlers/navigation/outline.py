"""Handle `outline`."""

import posixpath
from collections import defaultdict
from weakref import WeakSet

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import libraries, navigation, paths, relations, targets
from lodemap_index.api.navigation import Decl
from lodemap_index.api.types import DATA_KINDS, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.api.outline import (
    MOST_LARGEST,
    OUTLINE,
    OutlineAnswer,
    OutlineItem,
    OutlineRequest,
    Size,
    central_row,
)
from lodemap_server.api.paging import Page
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call

_CENTRAL_CHARS = 1000
_PAGE_CHARS = 9000
_MANY_FILES = 8000
_hurried: WeakSet[object] = WeakSet()
"""The large workspaces whose root has had its quick outline."""


def outline(call: Call, request: OutlineRequest) -> OutlineAnswer:
    query, page = call.query, Page(request.cursor, request.limit or 200)
    if request.depth is not None and request.depth < 1:
        raise Refusal(f"depth {request.depth} shows nothing; give 1 or more")
    path = paths.readable(query, request.path) if request.path else ""
    if path is None:
        return _of_library(call, request, page)
    if query.snapshot.find(path):
        answer = _file(query, path, request, page)
        if not call.ask.from_editor and not answer.library:
            call.usage.outlined(path)
        if problem := query.outline(path).problem:
            call.warnings.append(f"{quoted(path)}: {problem}; symbols may be missing")
    elif not path and _is_first_of_many(call):
        answer = _hurried_root(call, request.depth or 1, page)
    else:
        answer = _folder(query, f"{path}/" if path else "", request.depth or 1, page)
        if not path and not page.start:
            _add_central(call, answer)
    answer.cursor = page.close(answer.total, call.warnings)
    return answer


def _is_first_of_many(call: Call) -> bool:
    """Only a daemon is still there to be asked again."""
    is_large = len(call.query.snapshot.code) > _MANY_FILES
    return is_large and call.server_mode == "daemon" and call.workspace not in _hurried


def _hurried_root(call: Call, depth: int, page: Page) -> OutlineAnswer:
    """The map at once, without the symbols, which take many seconds to count and to rank."""
    _hurried.add(call.workspace)
    call.query.unsearched.update(call.query.snapshot.code)
    call.warnings.append("symbols are not counted or ranked yet; asking again waits for that")
    return _sizes(call.query, "", depth, page, {})


def _of_library(call: Call, request: OutlineRequest, page: Page) -> OutlineAnswer:
    """A library's folder, or what a qualified name or a place in a library holds."""
    query, given = call.query, request.path
    is_folder = libraries.folder_at(query, given) is not None
    things = [] if is_folder else _installed(query, given)
    if is_folder or (not things and libraries.named(query, given)):
        inner, package = libraries.searchable(query, given)
        files = inner.snapshot.ordered
        top = posixpath.commonpath([posixpath.dirname(path) for path in files] or [""])
        answer = _folder(inner, f"{top}/", request.depth or 1, page)
        answer.path, answer.library = query.snapshot.shown(answer.path), package
        for size in answer.size, *(answer.entries or ()), *answer.largest:
            size.path = query.snapshot.shown(size.path)
    elif things:
        decl = (libraries.implemented(query, things[0]) or things[0])[0]
        answer = _file(query, decl.unit.path, request, page, navigation.symbol_of(query, decl))
    else:
        raise paths.missing(query, given)
    answer.cursor = page.close(answer.total, call.warnings)
    return answer


def _installed(query: Query, given: str) -> list[list[Decl]]:
    target = targets.parse(query, given, in_libraries=True)
    if isinstance(target, targets.Named):
        found = libraries.things_named(query, target.name, target.path)
    else:
        is_theirs = libraries.library_of(query, target.path) is not None
        found = targets.subject_of(query, given, in_libraries=True).installed if is_theirs else []
    return [thing for thing in found if query.snapshot.find(thing[0].unit.path)]


def _file(
    query: Query, path: str, request: OutlineRequest, page: Page, within: Symbol | None = None
) -> OutlineAnswer:
    query.shown.add(path)
    outline = query.outline(path)
    listed = [
        (symbol, depth)
        for symbol, depth in outline.tree()
        if within is None or within.start <= symbol.at < within.end
        if depth < (request.depth or depth + 1) and (request.signatures or not _is_detail(symbol))
    ]
    routes = _routes(query, path, listed) if within is None else {}
    items: list[OutlineItem] = []
    room = _PAGE_CHARS
    for symbol, depth in listed[page.start : page.stop]:
        in_full = request.signatures or symbol.kind == "extension"
        signature = navigation.signature(query, path, symbol) if in_full else ""
        signature = routes.get(id(symbol), signature)
        room -= len(signature or symbol.name) + depth + 16
        if room < 0 and request.limit is None:
            page.stop = page.start + len(items)
            break
        items.append(
            OutlineItem(symbol.title, symbol.kind, symbol.line, symbol.end_line, depth, signature)
        )
    shown, library = query.snapshot.shown(path), libraries.library_of(query, path)
    size = Size(shown, 1, query.snapshot.entry(path).lines, len(outline.symbols))
    return OutlineAnswer(path=shown, size=size, total=len(listed), symbols=items, library=library)


def _routes(query: Query, path: str, listed: list[tuple[Symbol, int]]) -> dict[int, str]:
    """List each route under its handler, or else where it is declared with the handler's name."""
    routes, handlers = navigation.route_targets, dict[int, str]()
    for number in reversed(routes.routes_in(query, path) if path in query.snapshot.entries else []):
        route, symbol = (
            routes.route_at(query, number),
            relations.node_of_route(query, number).symbol(query),
        )
        assert symbol is not None
        own = route.handler.binding.at if route.handler and route.handler.unit.path == path else -1
        position = next((n for n, (each, _) in enumerate(listed) if each.at == own), None)
        if position is not None and route.handler and route.handler.binding.kind != "module":
            handler, depth = listed[position]
            if route.place.path != path:
                symbol.line, symbol.end_line = handler.line, handler.line
            listed.insert(position + 1, (symbol, depth + 1))
            handlers[id(symbol)] = ""
        elif route.place.path == path:
            position = next((n for n, (e, _) in enumerate(listed) if e.at > symbol.at), len(listed))
            around = [
                depth + 1
                for each, depth in listed[:position]
                if symbol.at < each.end and each.kind != "route"
            ]
            listed.insert(position, (symbol, max(around, default=0)))
            handlers[id(symbol)] = routes.handler_name(query, route)
    return handlers


def _add_central(call: Call, answer: OutlineAnswer) -> None:
    room = min(_CENTRAL_CHARS, _PAGE_CHARS - len(OUTLINE.text(answer, Style())))
    for path, symbol in call.workspace.central_symbols.of(call.query):
        found = navigation.of_symbol(call.query, path, symbol)
        if (room := room - len(central_row(found, Style())) - 1) < 0:
            break
        answer.central.append(found)


def _is_detail(symbol: Symbol) -> bool:
    return symbol.attached and symbol.kind in DATA_KINDS


def _folder(query: Query, folder: str, depth: int, page: Page) -> OutlineAnswer:
    code = [path for path in query.snapshot.code if path.startswith(folder)]
    symbols = {path: outline.count for path, outline in query.outlines(code).items()}
    return _sizes(query, folder, depth, page, symbols)


def _sizes(
    query: Query, folder: str, depth: int, page: Page, symbols: dict[str, int]
) -> OutlineAnswer:
    entries = query.snapshot.entries
    inside = [path for path in query.snapshot.ordered if path.startswith(folder)]
    code = [path for path in inside if entries[path].dialect]
    sizes: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for path in inside:
        steps = path.removeprefix(folder).split("/")
        holders = [folder + "/".join([*steps[:n], ""]) for n in range(min(depth + 1, len(steps)))]
        for holder in holders + ([path] if len(steps) <= depth else []):
            size = sizes[holder]
            size[:] = size[0] + 1, size[1] + entries[path].lines, size[2] + symbols.get(path, 0)
    whole = Size(folder, *sizes.pop(folder, []))
    programs = [p for p in code if (known := query.snapshot.language(p)) and known.is_program]
    largest = sorted(programs or inside, key=lambda path: -entries[path].lines)[:MOST_LARGEST]
    return OutlineAnswer(
        path=folder,
        size=whole,
        total=len(sizes),
        entries=[Size(path, *sizes[path]) for path in list(sizes)[page.start : page.stop]],
        largest=[
            Size(p, 1, entries[p].lines, symbols.get(p, 0)) for p in largest if not page.start
        ],
    )
