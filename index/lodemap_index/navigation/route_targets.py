"""Routes as targets and as symbols: `GET /api/books/42`, `/api/books/{isbn}`."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from lodemap_base.errors import Refusal, quoted
from lodemap_base.wording import some
from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.locations import Declaration, printable
from lodemap_index.navigation import places
from lodemap_index.wiring import url_patterns
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.requests import Request, fitting
from lodemap_index.wiring.routes import ANY, METHODS, SOCKET, Place, Route, route_table

_TARGET = re.compile(rf"(?i)(?:({'|'.join([*METHODS, ANY, SOCKET])}) +)?((?:https?://|[/…])\S*)")
_MOST_NAMED = 5


def route_at(query: Query, number: int) -> Route:
    return route_table(Code(query)).routes[number]


def routes_named(query: Query, text: str) -> list[int]:
    """As `routes_fitting`, for a target. With a method, it can be nothing but a route."""
    found, given = routes_fitting(query, text), _TARGET.fullmatch(text.strip())
    if not found and given and given[1]:
        others = routes_fitting(query, given[2])
        advice = f"it has {titles(query, others)}" if others else ""
        raise Refusal(f"no route {quoted(text)}; {advice or '`search * --kind route` lists them'}")
    return found


def routes_fitting(query: Query, text: str) -> list[int]:
    if (given := _TARGET.fullmatch(text.strip())) is None:
        return []
    table, method, url = route_table(Code(query)), (given[1] or "").upper(), given[2]
    found = [
        number
        for number, route in enumerate(table.routes)
        if url_patterns.shown(route.pattern) == url and method in ("", route.method)
    ]
    request = Request(Place("", 0, 0), re.sub(r"^\w+://[^/]*", "", url), method.removeprefix(ANY))
    found = found or fitting(table, request)[0]
    if not method and url != "/":  # A catch-all route must not take the place of a missing file.
        found = [n for n in found if url_patterns.literal_size(table.routes[n].pattern) > 1]
    return found


def titles(query: Query, numbers: Sequence[int]) -> str:
    distinct = list(dict.fromkeys(printable(route_at(query, n).title) for n in numbers))
    return some(distinct, _MOST_NAMED)


def search_routes(query: Query, text: str) -> list[int]:
    """Those that a URL fits, and then those whose title has some text, by path."""
    routes, wanted = route_table(Code(query)).routes, text.strip().lower()
    fits = routes_fitting(query, text) if "*" not in text else []
    pattern = f"*{wanted.replace('[', '[[]')}*"
    holding = [n for n, route in enumerate(routes) if fnmatchcase(route.title.lower(), pattern)]
    holding.sort(key=lambda n: (is_test_file(routes[n].place.path), routes[n].pattern))
    return list(dict.fromkeys(fits + holding))


def routes_in(query: Query, path: str) -> list[int]:
    """Those that a file declares or handles."""
    table = route_table(Code(query))
    handled = [n for decl, each in table.handled_by.items() if decl.unit.path == path for n in each]
    return sorted({*table.in_file.get(path, ()), *handled})


def handler_name(query: Query, route: Route) -> str:
    symbol = places.symbol_of(query, route.handler) if route.handler else None
    if route.handler is None or symbol is None:
        return ""
    return query.outline(route.handler.unit.path).qualified(symbol)


def declaration_of(query: Query, number: int) -> Declaration:
    """Its signature is the handler's name."""
    route = route_at(query, number)
    symbol = route.symbol(Code(query))
    place = places.located(query, route.place.path, symbol.at, symbol.name_end)
    return Declaration(*place, route.title, "route", symbol.end_line, handler_name(query, route))
