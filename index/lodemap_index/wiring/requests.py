"""Requests: the places that spell a URL or a route's name, and the routes that they lead to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Final, NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow, url_patterns
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.nearness import shared_folders
from lodemap_index.wiring.routes import (
    ANY,
    METHODS,
    SOCKET,
    Place,
    RouteTable,
    content_of,
    route_table,
)
from lodemap_index.wiring.strings import HOLE, Strings

_ORIGIN = re.compile(r"(?i)(?:(?:https?|wss?):)?//([^/?#]*)")
_OWN_HOST = re.compile(
    rf"(?i)(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|[\w-]+|(\w+\.)*example\.\w+|.*{HOLE}.*)(:.*)?"
)
_PLACEHOLDER = re.compile(r"\$?\{[^{}/]*\}|(?<=/):[A-Za-z_]\w*")
_PATH = re.compile(r"(?i)^(api_?)?(ur[il]|path|endpoint|route)$")
_LIKE_A_URL = re.compile(
    rb"""["'`][^"'`\s]{0,200}/|(?:\b|_)(?:URL|URI|API|ENDPOINT|ROUTE|PATH)S?(?:\b|_)"""
    rb"|(?i:urls|endpoints|routes|paths)\.|[a-z](?:Url|Endpoint)\b"
)
_MOST_WRAPPERS: Final = 4
_MOST_CALLERS: Final = 2000


class Request(NamedTuple):
    """It has a URL, which may have holes, or a route's name."""

    place: Place
    url: str = ""
    method: str = ""
    """Empty if it may be any."""
    name: str = ""
    extent: Place | None = None
    """For a name, the text that may also name the route's parameters."""
    is_certain: bool = True
    """False where the caller is only likely to be a client."""


class Fit(NamedTuple):
    request: Request
    route: int
    is_certain: bool


def requests_at(
    code: Code,
    url: Term,
    method: str | Term | Callable[[Source], str] = "",
    base: str = "",
    is_certain: bool = True,
) -> Iterator[Request]:
    """Of a client's call. If it is in a wrapper that is handed the path, of the wrapper's calls.

    A `method` that has to be worked out is given the URL with the arguments of those calls.
    """
    pending = [(url, Source(url), 0)]
    for seen, (place, source, depth) in enumerate(pending):
        evaluated = Strings(code, to_callers=False)
        texts = evaluated.of(source)
        if depth < _MOST_WRAPPERS and seen < _MOST_CALLERS and any(map(_lacks_its_path, texts)):
            wider = list(_in_callers(code, source, evaluated.unfilled))
            pending += [(*each, depth + 1) for each in wider]
            if wider:
                continue
        verb = _method(code, method, source)
        for text in _prefixed(code, place, texts) if depth else texts:
            whole = text if _ORIGIN.match(text) else url_patterns.joined(base, text)
            yield Request(content_of(place), whole, verb, is_certain=is_certain)


def _prefixed(code: Code, argument: Term, texts: list[str]) -> list[str]:
    """A wrapper that adds a base mostly has a second branch, for a URL that is whole."""
    given = {text.partition("?")[0] for text in Strings(code, False).of(Source(argument))}
    longer = [text for text in texts if text.partition("?")[0] not in given]
    return (
        longer
        if any(text.count("/") > max(g.count("/") for g in given) for text in longer)
        else texts
    )


def _lacks_its_path(url: str) -> bool:
    """As `BASE + path` does, and `/books/ + id` or `/books + query` may."""
    url = url.partition("?")[0]
    return url.endswith(HOLE) and (not url.endswith(f"/{HOLE}") or url.count("/") < 4)


def _in_callers(code: Code, url: Source, unfilled: Sequence[Term]) -> Iterator[tuple[Term, Source]]:
    paths = [each for each in unfilled if _PATH.search(each.text)]
    unfilled = paths or unfilled
    if not unfilled or (function := unfilled[-1].parent) is None:
        return
    # Through a field, what a call gave is lost again, and each call would lead to every other.
    if unfilled[-1] in url.given:
        return
    found = []
    for call in flow.calls_of(code, function):
        passed = flow.arguments_of(code, call, function)
        given = {**url.given, **{name: Source(value) for name, value in passed.items()}}
        if (argument := passed.get(unfilled[-1])) and call.start <= argument.start < call.end:
            found.append((argument, Source(url.term, _closed(given))))
    # A function that is only handed an id makes the request itself.
    own = Strings(code, False).of(url)
    texts = (text for _, filled in found for text in Strings(code, False).of(filled))
    most = max(text.count("/") for text in own)
    if paths or set(own[0]) <= {HOLE, "/"} or any(text.count("/") > most for text in texts):
        yield from found


def _closed(given: dict[Term, Source]) -> dict[Term, Source]:
    """An inner wrapper's arguments are in terms of the outer one's parameters."""
    closed: dict[Term, Source] = {}
    closed.update({name: Source(value.term, closed) for name, value in given.items()})
    return closed


def _method(code: Code, method: str | Term | Callable[[Source], str], url: Source) -> str:
    if isinstance(method, Term):
        texts = Strings(code, to_callers=False).of(Source(method, url.given))
        method = texts[0] if len(texts) == 1 else ""
    verb = (method if isinstance(method, str) else method(url)).upper()
    return verb if verb in (*METHODS, SOCKET) else ""


def fitting(table: RouteTable, request: Request) -> tuple[list[int], bool]:
    """The routes that a request leads to, and whether that is certain."""
    routes, is_certain = table.routes, request.is_certain
    if request.name:
        found = table.named.get(request.name, [])
        if request.name.startswith("."):  # It is relative to the nearest namespace.
            names = [name for name in table.named if f".{name}".endswith(request.name)]
            found = [number for name in names for number in table.named[name]]
        found = [n for n in found if _takes(routes[n].method, request.method)] or found
    else:
        if (key := (request.url, request.method)) not in table.fitted:
            table.fitted[key] = _by_url(table, request)
        found, is_whole = table.fitted[key]
        is_certain &= is_whole
    if len(found) < 2:
        return found, is_certain
    # Of several applications in one repository, the nearest is meant.
    homes = {routes[n].place.path: _nearness(routes[n].place.path, request) for n in found}
    found = [n for n in found if homes[routes[n].place.path] == max(homes.values())]
    rivals = {(routes[n].method, routes[n].handler or routes[n].place) for n in found}
    if not request.name and not request.method:  # It is sent with only one of their methods.
        is_certain &= len({handler for _, handler in rivals}) == 1
    return found, is_certain and len(rivals) == len({method for method, _ in rivals})


def _nearness(path: str, request: Request) -> tuple[bool, int]:
    """A test's own application serves only the tests."""
    is_served = not is_test_file(path) or path == request.place.path
    return is_served, shared_folders(path, request.place.path)


def _takes(served: str, sent: str) -> bool:
    return not sent or served in (sent, ANY) or (served, sent) == ("GET", "HEAD")


def _by_url(table: RouteTable, request: Request) -> tuple[list[int], bool]:
    url = re.split("[?#]", _PLACEHOLDER.sub(HOLE, request.url))[0]
    if origin := _ORIGIN.match(url):
        if not _OWN_HOST.fullmatch(origin[1]):
            return [], False
        url = url[origin.end() :] or ("" if url.endswith(HOLE) else "/")  # A hole may be the path.
    has_base, url = url.startswith(HOLE), re.sub(f"{HOLE}+", HOLE, url.lstrip(HOLE))
    if not url or (not url.strip(f"/{HOLE}") and (has_base or HOLE in url)):
        return [], False
    is_relative, url = not url.startswith("/"), f"/{url.lstrip('/')}"
    routes = table.routes
    words = [word for word in url.split("/") if word and HOLE not in word]
    served = [n for n in table.spelling(words) if _takes(routes[n].method, request.method)]
    # A hole at the end may be a query, and a slash there is mostly redirected.
    bare = url.removesuffix(HOLE)
    readings = [url, *([] if url.endswith(f"/{HOLE}") else [bare])]
    readings += [
        each[:-1] if each.endswith("/") else f"{each}/" for each in readings if each != "/"
    ]
    matches = [[n for n in served if routes[n].fits(u)] for u in readings]
    if found := [n for each in matches for n in each]:
        most = max(url_patterns.literal_size(routes[n].pattern.rstrip("/")) for n in found)
        best = [
            n for n in found if url_patterns.literal_size(routes[n].pattern.rstrip("/")) == most
        ]
        best = next(chosen for each in matches if (chosen := [n for n in each if n in best]))
        best = [n for n in best if routes[n].pattern != HOLE] or best
        is_whole = all(not routes[n].pattern.startswith(HOLE) or most > 1 for n in best)
        return best, is_whole and (most > 0 or not has_base)
    if not (has_base or is_relative) or not words:
        return [], False
    ends = [n for n in served if any(_ends_as(routes[n].pattern, each) for each in readings)]
    return ends, False


def _ends_as(pattern: str, url: str) -> bool:
    tail = "/".join(["", *pattern.split("/")[-url.count("/") :]])
    return url_patterns.literal_size(tail) > tail.count("/") and url_patterns.fits(tail, url)


class Traffic:
    """The requests that fit a route."""

    def __init__(self, table: RouteTable, requests: Sequence[Request]) -> None:
        self.requests = requests
        self.to_route: dict[int, list[Fit]] = defaultdict(list)
        self.in_file: dict[str, list[Fit]] = defaultdict(list)
        # Where a client sends what a route's name gives, the one that knows the method counts.
        sent = {request.place for request in requests if request.name and request.method}
        for request in dict.fromkeys(requests):
            if request.method or request.place not in sent:
                routes, is_certain = fitting(table, request)
                for number in routes:
                    self.to_route[number].append(fit := Fit(request, number, is_certain))
                    self.in_file[request.place.path].append(fit)


@remembered
def traffic(code: Code, with_tests: bool) -> Traffic:
    table, requests = route_table(code), list[Request]()
    for framework in frameworks(code) if table.routes else ():
        paths = [p for p in _requesting(code, framework) if with_tests or not is_test_file(p)]
        requests += [each for path in code.each(paths) for each in _in_file(code, framework, path)]
    return Traffic(table, requests)


def sent_between(code: Code, path: str, start: int, end: int) -> list[Fit]:
    """The requests in a stretch of a file.

    Any file may hold the wrapper that makes a request of a string here, and finding all requests
    is slow. So others are looked at only if the stretch has something like a URL.
    """
    if _LIKE_A_URL.search(code.text(path), start, end) and code.language_of(path):
        known = traffic(code, is_test_file(path))
    else:
        known = own_traffic(code, path)
    fits = known.in_file.get(path, ())
    return [
        fit for fit in fits if fit.request.place.start <= end and start <= fit.request.place.end
    ]


@remembered
def own_traffic(code: Code, path: str) -> Traffic:
    """That of one file's own calls of a client."""
    sending = _sending(code, path)
    table = route_table(code) if sending else RouteTable(())
    found = [r for each in sending if table.routes for r in _in_file(code, each, path)]
    return Traffic(table, found)


def sends_requests(code: Code, path: str) -> bool:
    """As far as can be told without parsing a file."""
    return bool(_sending(code, path))


@remembered
def _sending(code: Code, path: str) -> list[Framework]:
    return [each for each in frameworks(code) if path in _requesting(code, each)]


@remembered
def _requesting(code: Code, framework: Framework) -> dict[str, None]:
    return dict.fromkeys(framework.requesting(code))


@remembered
def _in_file(code: Code, framework: Framework, path: str) -> list[Request]:
    return list(framework.requests(code, path))
