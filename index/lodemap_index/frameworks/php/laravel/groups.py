"""What is around a route: the groups that it is in, and whatever loads its file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from lodemap_index.frameworks.php.laravel.names import chain_of, is_static, items, pairs
from lodemap_index.model.terms import Term
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.strings import HOLE, string, strings
from lodemap_index.wiring.url_patterns import joined

_MOST_WAYS: Final = 32
_DEEPEST: Final = 24
_ROUTER = re.compile(rb"\bRoute::|[rR]outer\s*->|\bwithRouting\b|\bloadRoutesFrom\b")


class Group(NamedTuple):
    prefix: str = ""
    name: str = ""
    namespace: str = ""
    controller: Term | None = None
    middleware: tuple[Term | str, ...] = ()
    excluded: tuple[Term, ...] = ()

    def within(self, code: Code, attributes: Iterable[tuple[str, Sequence[Term]]]) -> "Group":
        group = self
        for key, given in attributes:
            if not given:
                continue
            if key == "prefix":
                group = group._replace(prefix=joined(group.prefix, string(code, given[0])))
            elif key in ("name", "as"):
                group = group._replace(name=group.name + string(code, given[0]))
            elif key == "namespace":
                inner = string(code, given[0])
                outer = "" if inner.startswith("\\") else group.namespace
                group = group._replace(namespace=f"{outer}\\{inner}".replace("\\\\", "\\"))
            elif key == "controller":
                group = group._replace(controller=given[0])
            elif key == "middleware":
                group = group._replace(middleware=(*group.middleware, *items(code, *given)))
            elif key in ("withoutMiddleware", "excluded_middleware"):
                group = group._replace(excluded=(*group.excluded, *items(code, *given)))
        return group


def attributes_of(
    code: Code, calls: Sequence[Term], array: Term | None = None
) -> list[tuple[str, Sequence[Term]]]:
    """They are given by chained calls, or in an array."""
    found: list[tuple[str, Sequence[Term]]] = [(call.text, call.arguments) for call in calls]
    return found + [(pair.text, pair.parts[1:]) for pair in pairs(code, array)]


@remembered
def route_files(code: Code) -> list[str]:
    words = "Route", "router", "withRouting", "loadRoutesFrom"
    requiring = [
        p for p in code.files("php", "require", "require_once", "include") if _is_in_routes(p)
    ]
    return sorted({*code.files("php", *words, having=_ROUTER), *requiring})


def _is_in_routes(path: str) -> bool:
    return "/routes/" in f"/{path.lower()}"


def is_routers(code: Code, call: Term) -> bool:
    """Whether a chain of calls starts at the facade, or at a router."""
    first = chain_of(call)[0]
    if (receiver := first.receiver) is None:
        return False
    if not is_static(first):
        return receiver.text in ("$router", "router") and not code.decls(first)
    if code.name_in(receiver, "Illuminate") == "Route":
        return True
    # The facade is also known as `Route` in the global namespace.
    found = code.site(receiver) if receiver.text == "Route" and not code.decls(receiver) else None
    return found is not None and imported_name(code.r, found[0], found[1].node) is None


def groups_around(code: Code, term: Term, depth: int = 0) -> list[Group]:
    """One for each way in which a place is reached."""
    function = term.enclosing("function")
    if depth > _DEEPEST:
        return []
    return _of_function(code, function, depth) if function else _of_file(code, term.path, depth)


@remembered
def _of_function(code: Code, function: Term, depth: int) -> list[Group]:
    above = function.parent
    if function.text or (above and above.kind == "assignment"):
        named = code.decls(above.parts[0] if above and not function.text else function)
        users = [term for decl in named for term, _ in flow.uses(code, decl)]
        found = [
            g
            for user in users
            if user.path in route_files(code)
            for g in _given_to(code, user, depth)
        ]
        return list(dict.fromkeys(found))[:_MOST_WAYS] or [Group()]
    return _given_to(code, function, depth)


def _given_to(code: Code, argument: Term, depth: int) -> list[Group]:
    """Of the routes in a closure or a file, by the call that runs them."""
    pair = argument.parent if argument.parent and argument.parent.kind == "pair" else None
    call = (pair or argument).parent
    if call is not None and call.text == "withRouting":
        key = pair.text if pair else ""
        prefix = string(code, call.keyword("apiPrefix"), "api") if key == "api" else ""
        return [Group(prefix, middleware=(key,) if key in ("web", "api") else ())]
    outer = groups_around(code, argument, depth + 1)
    if call is None or (call.kind, call.text) != ("call", "group"):
        return outer
    array = call.arguments[0] if call.arguments[1:] else None
    own = attributes_of(code, chain_of(call), array)
    return [group.within(code, own) for group in outer]


@remembered
def _of_file(code: Code, path: str, depth: int) -> list[Group]:
    found = [
        group for each in loaders(code).get(path, ()) for group in _given_to(code, each, depth)
    ]
    if not found and f"/{path}".endswith("/routes/web.php"):
        return [Group(middleware=("web",))]
    return list(dict.fromkeys(found))[:_MOST_WAYS] or [Group(HOLE)]


@remembered
def loaders(code: Code) -> dict[str, list[Term]]:
    """For a file of routes, the arguments that name it."""
    found = defaultdict(list)
    for call in code.find(
        route_files(code), "call", "group", "require", "loadRoutesFrom", "withRouting"
    ):
        given = [call.keyword("web"), call.keyword("api")] if call.keywords else call.arguments[-1:]
        for argument in filter(None, given):
            for each in items(code, argument) if argument.kind != "function" else ():
                for path in _files(code, argument if argument.kind == "join" else each):
                    found[path].append(argument)
    return {path: list(dict.fromkeys(terms)) for path, terms in found.items()}


def _files(code: Code, term: Term) -> Iterator[str]:
    """What stands before the last hole is taken for the file's own folder, or one above it."""
    for source in flow.sources(code, term):
        is_rooted = source.kind == "call" and source.text.endswith("_path") and source.arguments
        for text in strings(code, source.arguments[-1] if is_rooted else source):
            tail, folders = text.rpartition(HOLE)[2].lstrip("/"), term.path.split("/")[:-1]
            homes = ["/".join(folders[:n]) for n in range(len(folders), -1, -1)]
            paths = (posixpath.normpath(posixpath.join(home, tail)) for home in homes)
            if path := next((p for p in paths if code.snapshot.has(p)), None):
                yield path
