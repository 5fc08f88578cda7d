"""The declarations that a route's handler and its middleware stand for."""

from collections.abc import Iterable

from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source


def handler_of(code: Code, given: Source) -> Decl | None:
    """Also in `wrap(show)` and `show.bind(this)`; none for a function that is written in line."""
    term = given.term
    if term.kind == "call":
        inner = term.receiver if term.text == "bind" else term.arguments[-1:] and term.arguments[-1]
        if inner and any(each.kind in ("function", "call") for each in flow.sources(code, inner)):
            return handler_of(code, Source(inner, given.given))
        return next(iter(code.decls(term)), None)
    if term.kind not in ("name", "member", "item"):
        return None
    ends = [each.term for each in flow.follow(code, given, until=flow.is_call)]
    declared = [
        d for e in ends if e.kind in ("function", "call") for d in flow.declared_as(code, e)
    ]
    return declared[0] if len(declared) == 1 else next(iter(code.decls(term)), None)


def middleware_of(code: Code, given: Iterable[Source]) -> tuple[Decl, ...]:
    """Functions and classes of ours, with those that make or wrap them."""
    found = []
    for each in given:
        for item in flow.items(code, each):
            found += code.decls(item.term) + flow.declared_as(code, item.term)
            found += filter(None, [handler_of(code, item)])
    return tuple(dict.fromkeys(found))
