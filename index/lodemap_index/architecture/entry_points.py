"""Where a product is entered: routes, commands and programs.

The routes of a framework that has rules come from the route table. The rest are known by the forms
that frameworks have in common, which give no prefixes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.architecture.model import EntryPoint
from lodemap_index.db.query import Query
from lodemap_index.model.declarations import FUNCTION_KINDS, Symbol
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation import relations, route_targets
from lodemap_index.navigation.relations import Node
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.routes import ANY, route_table

_VERB = re.compile(r"(?i)(?:http|map)?(get|post|put|patch|delete)(?:mapping|attribute)?")
_ROUTING = re.compile(r"(?i)(?:add_?)?(?:api_)?route|handle(?:func)?|requestmapping|websocket")
_PATTERNS = ("path", "re_path")
_COMMANDING = ("command", "Command", "add_parser", "addCommand")
_TEXT = re.compile(
    rb"""\s*\(?\s*(?:(?:value|path|name)\s*=\s*)?[a-z]?(["'`])([^"'`\n]{0,200})\1\s*(,\s*\S)?"""
)
_ROUTER = re.compile(
    rb"(?i)(?:^[ \t]*|(?:app|rout\w+|server|mux|group|fastify|\b[a-z]|\bv\d)(?:\.|::|->))\Z", re.M
)
_PAGE = re.compile(
    r"(?:^|/)(?:pages/(.*?)(?:/?index)?|(?:app|routes)/(.*?)/?\+?(?:page|route))\.\w+$"
)
_EXPORT = re.compile(rb"(?m)^export (?:default|(?:async )?(?:function|const) (?:GET|POST))\b")
_MAIN = re.compile(rb"""(?m)^if __name__ == ['"]__main__['"]""")
_COBRA = re.compile(rb"""cobra\.Command\{\s*Use:\s*"([\w-]+)""")


class FoundEntryPoint(NamedTuple):
    point: EntryPoint
    leads_to: list[Node]


def entry_points_in(query: Query, path: str) -> list[FoundEntryPoint]:
    # One attribute can be a site of two names, as `HttpPost` is of `HttpPostAttribute`.
    found = [*_by_calls(query, path), *_by_form(query, path)]
    if known := list(_routes(query, path)):
        found = known + [each for each in found if each.point.kind != "route"]
    distinct = {(each.point.line, each.point.label): each for each in found}
    return [distinct[key] for key in sorted(distinct)]


def _routes(query: Query, path: str) -> Iterator[FoundEntryPoint]:
    table = route_table(Code(query))
    for number in table.in_file.get(path, ()):
        route = table.routes[number]
        handler = relations.node_of(query, route.handler) if route.handler else None
        line = query.source(path).line_of(route.place.start)
        if handler and (symbol := handler.symbol(query)) and handler.path == path:
            line = symbol.line if symbol.start <= route.place.start < symbol.end else line
        label, name = route.title.removeprefix(f"{ANY} "), route_targets.handler_name(query, route)
        point = EntryPoint("route", label, path, line, name)
        yield FoundEntryPoint(point, [handler or relations.node_of_route(query, number)])


def _by_calls(query: Query, path: str) -> Iterator[FoundEntryPoint]:
    """Only names that the parser saw count, so no comment or string makes a route."""
    facts, source = query.unit(path).facts, query.source(path)
    has_patterns = b"urlpatterns" in source.data or b"get_urls" in source.data
    for name in sorted(facts.names):
        verb, is_pattern = _VERB.fullmatch(name), has_patterns and name in _PATTERNS
        if not (verb or is_pattern or name in _COMMANDING or _ROUTING.fullmatch(name)):
            continue
        for site in facts.sites(name):
            around = query.outline(path).around(site.start)
            marked = around if around and _is_marker(source.data, around, site) else None
            given = _TEXT.match(source.data, site.end)
            text = given[2].decode(errors="replace") if given else ""
            if site.role in (Role.DECLARE, Role.IMPORT) or not (marked or given):
                continue
            if name in _COMMANDING:
                if marked or (site.role == Role.CALL and name != "Command" and _is_word(text)):
                    label = text.partition(" ")[0] or (marked.name if marked else "")
                    yield _with_handler(
                        query, path, EntryPoint("command", label, path, 0), site, marked
                    )
            elif _is_route(source.data, site, given, bool(marked), is_pattern):
                label = f"{verb[1].upper()} {text}".strip() if verb else text or "/"
                yield _with_handler(query, path, EntryPoint("route", label, path, 0), site, marked)


def _is_marker(data: bytes, symbol: Symbol, site: Site) -> bool:
    """A decorator, annotation or attribute."""
    is_before = site.end < symbol.at and symbol.kind in FUNCTION_KINDS
    lead = data[max(symbol.start, site.start - 80) : site.start]
    return is_before and bool(re.search(rb"[@\[][\w.:]*\Z", lead))


def _is_word(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z][\w:-]*(?: [<\[].*)?", text))


def _is_route(
    data: bytes, site: Site, given: re.Match[bytes] | None, is_marker: bool, is_pattern: bool
) -> bool:
    if is_marker:  # `@patch("a.b")` is a mock.
        return given is None or given[2][:1] == b"/" or b"." not in given[2]
    if given is None or is_pattern:
        return given is not None and bool(given[3])
    # A client's `get("/x", {...})` is followed by options, and a server's by a handler.
    has_handler = bool(given[3]) and given[3][-1:] != b"{"
    has_handler |= data.startswith(b"do", given.end())
    is_on_router = _ROUTER.search(data, max(0, site.start - 40), site.start)
    is_path = re.match(rb"(?:[A-Z]+ )?/", given[2])
    is_ruled = data[site.start : site.end].lower().startswith((b"handle", b"route"))
    return bool(is_path and has_handler and (is_on_router or is_ruled))


def _with_handler(
    query: Query, path: str, point: EntryPoint, site: Site, marked: Symbol | None
) -> FoundEntryPoint:
    source, outline, unit = query.source(path), query.outline(path), query.unit(path)
    point.line = source.line_of(site.start)
    if marked is not None:
        point.handler, point.line = outline.qualified(marked), marked.line
        return FoundEntryPoint(point, [Node(path, outline.number_of(marked))])
    sites = unit.facts.sites_between(site.end, source.offset(point.line + 1, 1))
    decls = [decl for each in sites for decl in query.resolver.site(unit, each).decls[:1]]
    nodes = [node for decl in decls if (node := relations.node_of(query, decl))]
    handlers = [n for n in nodes if (s := n.symbol(query)) and s.kind in (*FUNCTION_KINDS, "class")]
    if handlers and (symbol := handlers[0].symbol(query)):
        point.handler = query.outline(handlers[0].path).qualified(symbol)
    return FoundEntryPoint(point, handlers[:1] or [Node(path)])


def _by_form(query: Query, path: str) -> Iterator[FoundEntryPoint]:
    source, outline = query.source(path), query.outline(path)
    stem = path.rpartition("/")[2].rpartition(".")[0]
    for number, symbol in enumerate(outline.symbols):
        is_command = symbol.kind == "class" and symbol.name == "Command" and "/commands/" in path
        is_main = symbol.name in ("main", "Main") and symbol.kind in FUNCTION_KINDS
        if is_command or is_main:
            name = outline.qualified(symbol)
            point = EntryPoint("command" if is_command else "main", stem, path, symbol.line, name)
            yield FoundEntryPoint(point, [Node(path, number)])
            return
    for found in _COBRA.finditer(source.data):
        point = EntryPoint("command", found[1].decode(), path, source.line_of(found.start()))
        yield FoundEntryPoint(point, [Node(path)])
    page = _PAGE.search(path)
    is_page = _EXPORT.search(source.data) or path.endswith((".svelte", ".vue", ".astro"))
    if page and is_page and not stem.startswith("_"):
        yield FoundEntryPoint(
            EntryPoint("route", f"/{page[1] or page[2] or ''}", path, 1), [Node(path)]
        )
    elif (guard := _MAIN.search(source.data)) or stem == "__main__":
        line = source.line_of(guard.start()) if guard else 1
        yield FoundEntryPoint(EntryPoint("main", stem, path, line), [Node(path)])
