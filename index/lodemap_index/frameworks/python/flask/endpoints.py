"""The rules that decorators and calls add to an application, a blueprint or an API."""

import re
from collections.abc import Iterator

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.evaluation import Call, items, occasions, text
from lodemap_index.frameworks.python.flask.routers import RESTX, kind_of, paths, routers_of
from lodemap_index.frameworks.python.views import (
    Handling,
    View,
    is_as_view,
    keys_of,
    methods_defined,
    methods_listed,
    named_in,
    views,
)
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.inflection import snake_case
from lodemap_index.wiring.routes import ANY, SOCKET, Naming, Route, content_of, place_of

_VERBS = ("get", "post", "put", "patch", "delete")
_DECORATORS = ("route", "resource", "websocket", *_VERBS)
_ADDING = ("add_url_rule", "add_resource", "add_websocket")
_OF_APIS = ("Api", "Namespace")
_DECLARES = re.compile(
    rb"@[\w.]+\.(%b)\(|\.(route|%b)\("
    % ("|".join(_DECORATORS).encode(), "|".join(_ADDING).encode())
)


def endpoints(code: Code) -> Iterator[tuple[Term, Route]]:
    files = code.files("python", *_DECORATORS, *_ADDING, having=_DECLARES)
    for term in code.find(files, "call", *_DECORATORS, *_ADDING):
        if term.receiver and (term.text in _ADDING or _decorated(term)):
            for call in occasions(code, Source(term)):
                # No other library has methods of these names, so only the prefix is unknown.
                otherwise = [term] if term.text in _ADDING else []
                for router in routers_of(code, call.receiver) or otherwise:
                    yield from ((router, route) for route in _routes(code, router, call))


def _decorated(call: Term) -> Term | None:
    above = call.parent
    if above is not None and above.kind == "call" and above.callee == call:
        return above.argument(0)
    return above.parent if above and above.kind == "annotation" else None


def _routes(code: Code, router: Term, call: Call) -> Iterator[Route]:
    rules, endpoint = [call.argument(0, "rule")], call.keyword("endpoint")
    if call.term.text == "add_resource":
        rules, given = [*_spread(code, call, 1)], call.argument(0, "resource")
    elif call.term.text in _ADDING:
        endpoint, given = call.argument(1, "endpoint"), call.argument(2, "view_func")
    else:
        rules = [*_spread(code, call, 0)] if kind_of(code, router) in _OF_APIS else rules
        given = Source(target, call.given) if (target := _decorated(call.term)) else None
    outermost = call
    while outermost.caller is not None:
        outermost = outermost.caller
    keys = keys_of(code, call.keyword("defaults"))
    found: list[View | None] = [*views(code, given)] if given else []
    for view in found or [None]:
        name, naming = text(code, endpoint), None
        if view and not name:
            name, naming = _default_name(code, router, view)
        wrappers = tuple(d for each in (view.wrappers if view else ()) for d in code.decls(each))
        for method, handler, through in _handlings(code, call, view):
            for rule in filter(None, rules):
                place, written = place_of(outermost.term), (content_of(rule.term),)
                for path in paths(code, rule):
                    run = wrappers + through
                    yield Route(
                        method,
                        path,
                        place,
                        handler,
                        name,
                        run,
                        written,
                        naming=naming,
                        defaults=keys,
                    )


def _spread(code: Code, call: Call, first: int) -> Iterator[Source]:
    for each in call.term.arguments[first:]:
        given = Source(each, call.given)
        if each.kind != "spread":
            yield given
        elif not code.text(each.path).startswith(b"**", each.start):
            yield from items(code, given)


def _default_name(code: Code, router: Term, view: View) -> tuple[str, Naming | None]:
    term = view.source.term
    if is_as_view(term):
        return text(code, Call(*view.source).argument(0, "name")), None
    if not (decls := code.decls(term)) or term.kind not in ("function", "class"):
        return "", None
    naming = Naming(decls[0])
    if term.kind == "class" and kind_of(code, router) in _OF_APIS:
        is_restx = router.text == "namespace" or flow.made_as(code, router, _OF_APIS, *RESTX)
        naming = Naming(decls[0], snake_case if is_restx else str.lower)
    return naming.spell(term.text), naming


def _handlings(code: Code, call: Call, view: View | None) -> list[Handling]:
    methods = _methods(code, call.keyword("methods"))
    if call.term.text in _VERBS or "websocket" in call.term.text:
        methods = [call.term.text.upper() if call.term.text in _VERBS else SOCKET]
    term = view.source.term if view else None
    source = Call(*view.source).receiver if view and is_as_view(view.source.term) else None
    owners = classes.classes_of(code, source or (view.source if view else None))
    if owners:
        return [each for owner in owners for each in _of_class(code, owner, methods)]
    handler = next(iter(code.decls(term) if term and term.kind == "function" else ()), None)
    is_librarys = source is not None or call.term.text == "add_resource"
    return [Handling(method, handler) for method in methods or [ANY if is_librarys else "GET"]]


def _methods(code: Code, listed: Source | None) -> list[str]:
    ends = flow.follow(code, listed) if listed else []
    if all(end.term.kind == "constant" for end in ends):
        return []
    return methods_listed(code, listed) or [ANY]


def _of_class(code: Code, view: Decl, methods: list[str]) -> list[Handling]:
    defined = methods_defined(code, view)
    otherwise = next(iter(classes.declared(code, view, "dispatch_request")), view)
    lists = [classes.attribute(code, view, name) for name in ("decorators", "method_decorators")]
    through = (*classes.lineage(code, view), *(d for each in lists for d in named_in(code, each)))
    methods = methods or _methods(code, classes.attribute(code, view, "methods")) or [*defined]
    return [Handling(m, defined.get(m, otherwise), through) for m in methods or ["GET"]]
