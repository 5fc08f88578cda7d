"""Routes: put each endpoint's path together with those of the routers that it is mounted on."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from lodemap_index.model.declarations import MODULE_BINDING, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import url_patterns
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.strings import HOLE

ANY: Final = "ANY"
SOCKET: Final = "WS"
METHODS: Final = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
_MOST_PREFIXES: Final = 32


class Place(NamedTuple):
    path: str
    start: int
    end: int


def place_of(term: Term) -> Place:
    """A call's starts at its own name, as it may be one of a chain."""
    return Place(term.path, term.at if term.kind == "call" else term.start, term.end)


def content_of(term: Term) -> Place:
    """A string's is without its quotes."""
    is_text = term.kind == "text"
    return Place(term.path, *((term.at, term.text_end) if is_text else (term.start, term.end)))


class Naming(NamedTuple):
    """The end of a route's name is made of a declaration's."""

    decl: Decl
    spell: Callable[[str], str] = str


@dataclass(frozen=True)
class Route:
    method: str
    pattern: str
    """In the notation of `url_patterns.py`. It starts with a hole if no mount is known."""
    place: Place
    """The call or annotation that declares it, with the handler if that is written in line."""
    handler: Decl | None = None
    name: str = ""
    """What code that builds its URL calls it."""
    through: tuple[Decl, ...] = ()
    """What else its requests run: guards, middleware, and the class of the handler."""
    written: tuple[Place, ...] = ()
    """The strings that spell its path, if the handler's parameters get its own by name."""
    ignores_case: bool = False
    naming: Naming | None = None
    defaults: tuple[Place, ...] = ()
    """The keys under which it gives the handler arguments that its path lacks."""
    shares_parameters: bool = False
    """Whether other code than the handler may read its parameters by name."""

    def fits(self, url: str) -> bool:
        if self.ignores_case:
            return url_patterns.fits(self.pattern.lower(), url.lower())
        return url_patterns.fits(self.pattern, url)

    @property
    def title(self) -> str:
        return f"{self.method} {url_patterns.shown(self.pattern)}"

    def symbol(self, code: Code) -> Symbol:
        path, start, end = self.place
        source = code.snapshot.source(path)
        head = start, end if (stop := source.data.find(b"\n", start, end)) < 0 else stop
        lines = source.line_of(start), source.line_of(max(start, end - 1))
        return Symbol(self.title, "route", NONE, MODULE_BINDING, *head, start, end, head, *lines)


class Mount(NamedTuple):
    """A router is known by any key, such as the term that makes it. With no parent it is served."""

    parent: Hashable | None
    child: Hashable
    prefix: str = ""
    namespace: str = ""
    """Goes before its routes' names, and so ends with the framework's separator."""
    through: tuple[Decl, ...] = ()
    written: tuple[Place, ...] = ()


def mounted(
    endpoints: Iterable[tuple[Hashable, Route]],
    mounts: Iterable[Mount],
    join: Callable[[str, str], str] = url_patterns.joined,
) -> Iterator[Route]:
    """Each router's routes, once for each way in which it is served."""
    above: dict[Hashable, list[Mount]] = defaultdict(list)
    for mount in dict.fromkeys(mounts):
        above[mount.child].append(mount)
    known: dict[Hashable, list[Mount]] = {}

    def ways_to(router: Hashable) -> list[Mount]:
        if router not in known:
            known[router] = []  # A router that is mounted on itself adds nothing.
            ways = [
                Mount(
                    None,
                    router,
                    join(outer.prefix, inner.prefix),
                    outer.namespace + inner.namespace,
                    outer.through + inner.through,
                    outer.written + inner.written,
                )
                for inner in above.get(router, ())
                for outer in (
                    [Mount(None, None)] if inner.parent is None else ways_to(inner.parent)
                )
            ]
            # A base path from the settings that may also be left out adds nothing to know.
            based = {HOLE + way.prefix for way in ways}
            ways = [way for way in ways if way.prefix not in based]
            known[router] = list(dict.fromkeys(ways))[:_MOST_PREFIXES] or [
                Mount(None, router, HOLE)
            ]
        return known[router]

    for router, route in endpoints:
        for way in ways_to(router):
            pattern = join(way.prefix, route.pattern)
            yield replace(
                route,
                pattern=pattern if pattern.startswith(("/", HOLE)) else f"/{pattern}",
                name=route.name and way.namespace + route.name,
                through=way.through + route.through,
                written=route.written and way.written + route.written,
            )


def served(
    routers: Iterable[Hashable], mounts: Sequence[Mount], blind: Iterable[Hashable]
) -> list[Mount]:
    """Where any router can be served, those are that nothing mounts.

    `blind` are those that mount what could not be followed, and so may be any of the others.
    """
    above: dict[Hashable, set[Hashable]] = defaultdict(set)
    for mount in mounts:
        above[mount.child].add(mount.parent)
    outer = list(blind)
    for router in outer:
        outer += above.get(router, set()).difference(outer)
    every = dict.fromkeys([*routers, *(mount.parent for mount in mounts)])
    return [Mount(None, r) for r in every if r not in above and (not outer or r in outer)]


class RouteTable:
    """A route is known elsewhere by its number here."""

    def __init__(self, routes: Iterable[Route]) -> None:
        distinct = {(r.place, r.pattern, r.method, r.name, r.handler): r for r in routes}
        self.routes = sorted(distinct.values(), key=lambda r: (r.place, r.pattern, r.method))
        self.in_file: dict[str, list[int]] = defaultdict(list)
        self.named: dict[str, list[int]] = defaultdict(list)
        self.handled_by: dict[Decl, list[int]] = defaultdict(list)
        self.through: dict[Decl, list[int]] = defaultdict(list)
        self.named_after: dict[Decl, list[int]] = defaultdict(list)
        self.fitted: dict[tuple[str, str], tuple[list[int], bool]] = {}
        """What `requests.py` has found for a URL and a method."""
        self._by_word: dict[str, list[int]] = defaultdict(list)
        for number, route in enumerate(self.routes):
            self._by_word[url_patterns.last_word(route.pattern).lower()].append(number)
            self.in_file[route.place.path].append(number)
            self.named[route.name].append(number)
            if route.handler is not None:
                self.handled_by[route.handler].append(number)
            if route.naming is not None:
                self.named_after[route.naming.decl].append(number)
            for decl in dict.fromkeys(route.through):
                self.through[decl].append(number)

    def spelling(self, segments: Iterable[str]) -> list[int]:
        """A shortlist for a URL that has these segments."""
        return sorted({n for word in ("", *segments) for n in self._by_word.get(word.lower(), ())})


@remembered
def route_table(code: Code) -> RouteTable:
    routes = [route for each in frameworks(code) for route in each.routes(code)]
    if code.query.unsearched:  # What mounts them may be in a file that there was no time for.
        routes = [replace(each, pattern=HOLE + each.pattern.lstrip(HOLE)) for each in routes]
    return RouteTable(routes)
