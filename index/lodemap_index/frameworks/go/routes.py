"""The routes of net/http, Gin, chi, gorilla/mux and Echo."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.go.handlers import Handlers, Target, middleware
from lodemap_index.frameworks.go.routers import (
    CHI,
    DEFAULT_MUX,
    ECHO,
    GIN,
    GORILLA,
    HTTP,
    MATCHERS,
    Router,
    Routers,
    chain_of,
    methods_in,
    pattern_of,
)
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import ANY, METHODS, Mount, Route, mounted, place_of, served
from lodemap_index.wiring.situations import Situation, situations
from lodemap_index.wiring.strings import HOLE

_VERBS = (*METHODS, "CONNECT")
_TITLED = tuple(map(str.title, _VERBS))
_STATIC = ("Static", "StaticFS", "StaticFile", "StaticFileFS", "File", "FileFS")
_PATH_FIRST = {
    HTTP: ("Handle", "HandleFunc"),
    GIN: (*_VERBS, "Any", *_STATIC),
    CHI: (*_TITLED, "Handle", "HandleFunc", "Mount"),
    ECHO: (*_VERBS, "Any", *_STATIC),
}
_METHOD_FIRST = {GIN: ("Handle", "Match"), CHI: ("Method", "MethodFunc"), ECHO: ("Add", "Match")}
_DECLARING = {
    name for table in (_PATH_FIRST, _METHOD_FIRST) for names in table.values() for name in names
}
_NAMES = (*_DECLARING, *MATCHERS, "Use", "Pre", "Route", "Group")
_FEWEST = {**dict.fromkeys(_VERBS, 1), **dict.fromkeys(("Add", "Match", "Method"), 3)}
_SIGNS = ("ServeMux", "NewServeMux", "HandleFunc", "gonic", "chi", "gorilla", "labstack")
_DECLARES = re.compile(
    rb"\.\s*(?:(?:%b|Handle|Mount|Any|Use|Subrouter)\(|(?:%b|Route|Group|Method|Add)\("
    rb"""\s*[^\n{]{0,80}?(?:["`]/|""|(?i:path|route|prefix|pattern|endpoint)))"""
    % ("|".join(_VERBS).encode(), "|".join(_TITLED).encode())
)


class GoRoutes(Framework):
    def routes(self, code: Code) -> Iterator[Route]:
        near = set(code.files("go", *_SIGNS))
        paths = sorted(near.union(code.files("go", *_NAMES, having=_DECLARES)))
        calls = [call for call in code.find(paths, "call", *_NAMES) if _may_route(code, call)]
        table = _Table(code, Routers(code, calls))
        for call in calls:
            table.add(call)
        return table.routes()


def _may_route(code: Code, call: Term) -> bool:
    """Such names are common, and following a receiver is costly."""
    given = call.arguments
    if call.text in MATCHERS:
        if not any(name.startswith("Handle") and c.arguments for name, c in chain_of(call).items()):
            return False
    elif (call.text in _DECLARING and len(given) < _FEWEST.get(call.text, 2)) or (
        call.text in _TITLED and not _may_be_a_path(given[0])
    ):
        return False
    return call.receiver is not None and not any(code.term_of(d) for d in code.decls(call))


def _may_be_a_path(term: Term) -> bool:
    """chi's starts with a slash."""
    return term.text[:1] in "/" if term.kind == "text" else term.text not in ("ctx", "Context")


class _Table:
    def __init__(self, code: Code, routers: Routers) -> None:
        self._code, self._routers, self._handlers = code, routers, Handlers(code, routers)
        self._endpoints: list[tuple[Router, Route]] = []
        self._mounts: list[tuple[Router, Router, str, tuple[Decl, ...]]] = []
        self._blind: list[Router] = []
        self._used: dict[Hashable, tuple[Decl, ...]] = defaultdict(tuple)

    def add(self, call: Term) -> None:
        code = self._code
        if call.text in ("Use", "Pre") and call.receiver:
            for router in self._routers.of(Source(call.receiver)):
                self._used[router] += middleware(code, map(Source, call.arguments))
        elif call.text in MATCHERS and self._add_chain(call):
            return
        elif call.text in _DECLARING and call.receiver:
            is_default = call.text in _PATH_FIRST[HTTP] and code.name_in(call, HTTP)
            if not is_default and not self._routers.of(Source(call.receiver)):
                return
            has_method = call.text in ("Match", "Method", "MethodFunc", "Add") or (
                call.text == "Handle" and len(call.arguments) > 2
            )
            for at in situations(code, Source(call), *call.arguments[: 1 + has_method]):
                found = [DEFAULT_MUX] if is_default else self._routers.of(at.of(call.receiver))
                for router in found:
                    if call.text in _PATH_FIRST.get(router.package, ()):
                        verb = call.text.upper() if call.text.upper() in _VERBS else ANY
                        self._add_call(router, call, at, [verb], call.arguments)
                    elif call.text in _METHOD_FIRST.get(router.package, ()):
                        verbs = methods_in(code, at, call.arguments[:1])
                        self._add_call(router, call, at, verbs, call.arguments[1:])

    def _add_call(
        self, router: Router, call: Term, at: Situation, verbs: Sequence[str], given: list[Term]
    ) -> None:
        code, package = self._code, router.package
        chain: list[Source] = []
        for each in given[1:] if call.text not in _STATIC else ():
            chain += flow.items(code, at.of(each)) if each.kind == "spread" else [at.of(each)]
        handler = chain.pop(0 if package == ECHO else -1) if chain else None
        found = self._handlers.of(handler) if handler else []
        if call.text == "Mount" and not found:
            self._blind.append(router)
        for text in at.strings(code, given[0]):
            methods, path = _method_and_path(text, package) if verbs == [ANY] else (verbs, text)
            if call.text in _STATIC:
                methods = ["GET"]
            if call.text in ("Mount", "Static", "StaticFS"):
                path = path.rstrip("/") + ("/*filepath" if package == GIN else "/*")
            pattern, through = pattern_of(package, path), middleware(code, chain)
            self._add(router, at.place, methods, pattern, found, through, call.text == "Mount")

    def _add_chain(self, call: Term) -> bool:
        """Whether the call is one of gorilla/mux's, whose route is added at the chain's end."""
        code, chain = self._code, chain_of(call)
        first = list(chain.values())[-1]
        handling = next((each for name, each in chain.items() if name.startswith("Handle")), None)
        if handling is None or not handling.arguments or first.receiver is None:
            return False
        if all(each.package != GORILLA for each in self._routers.of(Source(first.receiver))):
            return False
        if call.parent and call.parent.kind == "member" and call.parent.text in MATCHERS:
            return True
        spelling = chain.get("Path") or chain.get("PathPrefix") or handling
        path = spelling.argument(0) if spelling != handling or handling.arguments[1:] else None
        verbs = chain["Methods"].arguments if "Methods" in chain else []
        for at in situations(code, Source(call), path, *verbs):
            found = self._handlers.of(at.of(handling.arguments[-1]))
            place = first if at.place == call else at.place
            for router in self._routers.of(at.of(first.receiver)):
                methods = methods_in(code, at, verbs) or router.methods or [ANY]
                for text in at.strings(code, path) or [""]:
                    pattern = pattern_of(GORILLA, text)
                    if spelling.text == "PathPrefix" and not pattern.endswith("}"):
                        pattern += "{...}"
                    self._add(router, place, methods, pattern, found)
        return True

    def _add(
        self,
        router: Router,
        place: Term,
        methods: Sequence[str],
        pattern: str,
        found: list[Target],
        through: tuple[Decl, ...] = (),
        is_mount: bool = False,
    ) -> None:
        for target in found or [Target()]:
            passed, inner = through + target.through, target.router
            if inner is None:
                for method in methods:
                    verb = ANY if HOLE in method else method
                    route = Route(verb, pattern, place_of(place), target.handler, "", passed)
                    self._endpoints.append((router, route))
            elif is_test_file(place.path) and not (inner.made and is_test_file(inner.made.path)):
                continue  # The application serves it without the test's prefix.
            elif is_mount and inner.package == CHI:
                self._mounts.append((router, inner, pattern.removesuffix("/{...}"), passed))
            elif inner.outermost != router.outermost:
                # Any other router sees the whole path, less what has been stripped.
                self._mounts.append((router.outermost, inner.outermost, target.stripped, passed))

    def routes(self) -> Iterator[Route]:
        every = [r for r, _ in self._endpoints] + [r for each in self._mounts for r in each[:2]]
        links = list(self._mounts)
        for router in (every := list(dict.fromkeys(every))):
            if router.parent is not None and router.made is not None:
                has_own = router.package != CHI or router.made.text == "With"
                given = router.made.arguments[router.made.text == "Group" :] if has_own else []
                passed = middleware(self._code, map(Source, given))
                links.append((router.parent, router, router.prefix, passed))
                every += [] if router.parent in every else [router.parent]
        mounts = [Mount(outer, inner, prefix, "", passed) for outer, inner, prefix, passed in links]
        # Only chi's routers take their prefix from where they are mounted.
        groups = [router for router in every if router.prefix != HOLE]
        surely = served([r for r in groups if r.package == CHI], mounts, self._blind)
        tops = [m for m in served(groups, mounts, ()) if m.child in groups]
        others = {router for router in groups if router.package != CHI}
        mounts += [mount for mount in tops if mount.child in others or mount in surely]
        return mounted(
            self._endpoints,
            [m._replace(through=m.through + self._used.get(m.child, ())) for m in mounts],
        )


def _method_and_path(text: str, package: str) -> tuple[Sequence[str], str]:
    """Of `GET host/path`. net/http gives a path that ends with a slash all that is below it."""
    *method, path = text.split(maxsplit=1) or [""]
    if package == HTTP:
        path = re.sub(f"^[^/{HOLE}]+", "", path)
        path = f"{path}{{...}}" if path.endswith("/") else path.removesuffix("{$}")
    return method or [ANY], path


FRAMEWORK = GoRoutes()
