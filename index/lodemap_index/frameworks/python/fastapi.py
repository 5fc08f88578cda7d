"""FastAPI and Starlette: routers, their decorators, and what includes or mounts them."""

import re
from collections.abc import Iterator
from operator import add

from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import (
    METHODS,
    SOCKET,
    Mount,
    Naming,
    Place,
    Route,
    content_of,
    mounted,
    place_of,
)
from lodemap_index.wiring.strings import string, strings
from lodemap_index.wiring.url_patterns import from_braces

_PACKAGES = "fastapi", "starlette"
_APPLICATIONS = ("FastAPI", "Starlette")
_ROUTERS = (*_APPLICATIONS, "APIRouter", "Router")
_SOCKETS = ("websocket", "websocket_route", "add_api_websocket_route", "add_websocket_route")
_WITH_METHODS = ("api_route", "route", "add_api_route", "add_route")
_DECLARING = (*map(str.lower, METHODS), *_SOCKETS, *_WITH_METHODS)
_DECLARES = re.compile(rb"@[\w.]+\.(%b)\(|\.add_\w*route\(" % "|".join(_DECLARING).encode())
_LISTED = ("Route", "APIRoute", "WebSocketRoute", "APIWebSocketRoute")


class FastApi(Framework):
    def is_used(self, code: Code) -> bool:
        return any(is_library(code, p) and code.files("python", p) for p in _PACKAGES)

    def routes(self, code: Code) -> Iterator[Route]:
        files = {
            *code.files("python", *_DECLARING, having=_DECLARES),
            *code.files("python", *_ROUTERS),
        }
        calls = list(code.find(sorted(files), "call"))
        endpoints = [
            each for call in calls if call.text in _DECLARING for each in _declared(code, call)
        ]
        mounts = list(_included(code))
        made = [call for call in calls if call.keyword("routes") and _kind(code, call)]
        for router in made:
            _add_listed(code, router, router.keyword("routes"), endpoints, mounts)
        routers = {router for router, _ in endpoints} | {mount.parent for mount in mounts}
        inner = {mount.child for mount in mounts}
        mounts += [
            Mount(None, router)
            for router in routers - inner
            if isinstance(router, Term) and _kind(code, router) in _APPLICATIONS
        ]
        middleware = list(_middleware(code))
        mounts = [
            m._replace(through=m.through + tuple(d for app, d in middleware if app == m.child))
            for m in mounts
        ]
        return mounted(endpoints, mounts, add)


def _kind(code: Code, source: Term) -> str:
    return flow.made_as(code, source, _ROUTERS, *_PACKAGES)


def _routers(code: Code, term: Term | None) -> list[Term]:
    return flow.makers(code, term, _ROUTERS, *_PACKAGES)


def _declared(code: Code, call: Term) -> Iterator[tuple[Term, Route]]:
    above = call.parent
    if above is not None and above.kind == "annotation":
        handler = next(iter(code.decls(above.parent)), None)
    elif above is not None and above.kind == "call" and above.callee == call:
        handler = flow.function_of(code, above.argument(0))
    elif call.text.startswith("add_"):
        handler = flow.function_of(code, call.argument(1, "endpoint", "route"))
    else:
        return
    for router in _routers(code, call.receiver):
        yield from ((router, route) for route in _routes(code, router, call, handler))


def _routes(code: Code, router: Term, call: Term, handler: Decl | None) -> Iterator[Route]:
    listed = flow.elements(code, call.keyword("methods"))
    methods = [string(code, each).upper() for each in listed] or ["GET"]
    if call.text.upper() in METHODS or "socket" in call.text.lower():
        methods = [call.text.upper() if call.text.upper() in METHODS else SOCKET]
    name = string(code, call.keyword("name"), handler.binding.name if handler else "")
    naming = Naming(handler) if handler and not call.keyword("name") else None
    through = _dependencies(code, router) + _dependencies(code, call)
    path = call.argument(0, "path")
    for text in strings(code, path):
        pattern = _prefix(code, router) + from_braces(text)
        written = _written(router.keyword("prefix")) + _written(path)
        for method in methods:
            yield Route(
                method, pattern, place_of(call), handler, name, through, written, naming=naming
            )


def _prefix(code: Code, call: Term) -> str:
    return from_braces(string(code, call.keyword("prefix")))


def _written(path: Term | None) -> tuple[Place, ...]:
    return (content_of(path),) if path else ()


def _dependencies(code: Code, call: Term) -> tuple[Decl, ...]:
    listed = flow.elements(code, call.keyword("dependencies"))
    given = [made.argument(0, "dependency") for each in listed for made in flow.sources(code, each)]
    return tuple(decl for each in given for decl in code.decls(each))


def _included(code: Code) -> Iterator[Mount]:
    for call in code.calls("python", "include_router", "mount"):
        is_mount = call.text == "mount"
        given = call.argument(1, "app") if is_mount else call.argument(0, "router")
        path = call.argument(0, "path") if is_mount else call.keyword("prefix")
        name = string(code, call.keyword("name"))
        for parent in _routers(code, call.receiver):
            through = _dependencies(code, parent) + _dependencies(code, call)
            for text in strings(code, path) or [""]:
                prefix = _prefix(code, parent) + from_braces(text).rstrip("/")
                for child in _routers(code, given):
                    yield Mount(parent, child, prefix, name and f"{name}:", through, _written(path))


def _add_listed(
    code: Code,
    router: Term,
    listed: Term | None,
    endpoints: list[tuple[Term, Route]],
    mounts: list[Mount],
) -> None:
    """Starlette's `routes=[Route(...), Mount(...)]`."""
    for call in [made for each in flow.elements(code, listed) for made in flow.sources(code, each)]:
        kind = code.name_in(call, *_PACKAGES)
        if kind in _LISTED:
            handler = flow.function_of(code, call.argument(1, "endpoint"))
            endpoints += [(router, route) for route in _routes(code, router, call, handler)]
        elif kind == "Mount" and all(mount.child != call for mount in mounts):
            prefix = from_braces(string(code, call.argument(0, "path"))).rstrip("/")
            inner = _routers(code, call.argument(1, "app"))
            mounts += [Mount(router, child, prefix) for child in (call, *inner)]
            _add_listed(code, call, call.keyword("routes"), endpoints, mounts)


def _middleware(code: Code) -> Iterator[tuple[Term, Decl]]:
    for call in code.calls("python", "add_middleware", "middleware", "exception_handler"):
        above = call.parent
        given = above.parent if above and above.kind == "annotation" else call.argument(0)
        yield from (
            (app, decl) for app in _routers(code, call.receiver) for decl in code.decls(given)
        )


FRAMEWORK = FastApi()
