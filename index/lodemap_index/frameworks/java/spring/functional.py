"""Routes that calls declare: router functions, Kotlin's `router { }`, and view controllers."""

from collections.abc import Iterator
from typing import Final

from lodemap_index.frameworks.java import sources
from lodemap_index.frameworks.java.spring.paths import combined, pattern_of
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.routes import METHODS, Place, Route, place_of
from lodemap_index.wiring.strings import string

_ROUTERS: Final = ("RouterFunction", "RouterFunctions", "router", "coRouter")
_TAKING_A_PREDICATE: Final = ("route", "andRoute")
_NESTING: Final = ("nest", "andNest", "path")
_VIEWS: Final = ("addViewController", "addRedirectViewController", "addStatusController")


def routes(code: Code) -> Iterator[tuple[str, Route]]:
    """Each with its file."""
    for call in code.find(_of_spring(code, *_VIEWS), "call", *_VIEWS):
        yield call.path, Route("GET", combined("", _path(code, call.argument(0))), place_of(call))
    paths = [path for path in _of_spring(code, *_ROUTERS) if code.mentions(path, "function")]
    for call in code.find(paths, "call", *METHODS):
        if route := _route(code, call):
            yield call.path, route


def _of_spring(code: Code, *words: str) -> list[str]:
    return [path for path in sources.files(code, *words) if code.mentions(path, "springframework")]


def _path(code: Code, term: Term | None) -> str:
    return pattern_of(code, term.path, string(code, term)) if term else ""


def _route(code: Code, call: Term) -> Route | None:
    """`GET(path, handler)` on a builder, or the predicate `GET(path)` in `route(…, handler)`."""
    given, taking = call.arguments, call
    has_path = bool(given) and not _is_handler(code, given[0]) and given[0].kind != "call"
    if len(given) == has_path:
        outer = next((c for c in _calls_around(call) if c.text in _TAKING_A_PREDICATE), None)
        if outer is None:
            return None
        taking = outer
    pattern = _path(code, given[0]) if has_path else ""
    for around in _calls_around(taking):
        if around.text in _NESTING:
            pattern = combined(_prefix(code, around), pattern)
    named = [each for each in taking.arguments[1:] or given if each.kind in ("name", "member")]
    decls = [d for each in named for d in code.decls(each) if d.binding.kind in FUNCTION_KINDS]
    place = Place(call.path, call.at, taking.end)
    return Route(call.text, combined("", pattern) or "/", place, next(iter(decls), None))


def _is_handler(code: Code, term: Term) -> bool:
    return any(source.kind == "function" for source in flow.sources(code, term))


def _calls_around(term: Term) -> Iterator[Term]:
    """Those that have it within an argument, the nearest first."""
    above = term.parent
    while above is not None:
        if above.kind == "call" and term.start >= above.callee.end:
            yield above
        above = above.parent


def _prefix(code: Code, call: Term) -> str:
    """Of `path("/a", …)`, `nest(path("/a").and(…), …)` and Kotlin's `"/a".nest { }`."""
    given = call.argument(0) if call.arguments[1:] else call.receiver
    if given is None or given.kind not in ("call", "other"):
        return _path(code, given)
    inner = [each for each in (given, *given.walk()) if each.kind == "call" and each.text == "path"]
    texts = [each.argument(0) for each in inner] + [*given.of_kind("text"), None]
    return _path(code, texts[0] if inner or given.kind == "other" else None)
