"""Find the function or class beneath the wrappers of a view, for Django and Flask alike."""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.evaluation import items, text
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import METHODS, Place

_STAGES = ("request", "view", "exception", "template_response", "response")
_HOOKS = ["has_permission", "has_object_permission", "has_perm", "authenticate", "get_user"]
_HOOKS += ["allow_request", "filter_queryset", *(f"process_{stage}" for stage in _STAGES)]
_DEEPEST: Final = 6


class View(NamedTuple):
    source: Source
    """A function, a call of `as_view`, or else what could not be followed."""
    wrappers: tuple[Term, ...] = ()

    @property
    def is_known(self) -> bool:
        return self.source.term.kind == "function" or is_as_view(self.source.term)


class Handling(NamedTuple):
    method: str
    handler: Decl | None
    through: tuple[Decl, ...] = ()


def is_as_view(term: Term) -> bool:
    return term.kind == "call" and term.text == "as_view" and term.receiver is not None


def views(code: Code, source: Source, depth: int = 0) -> Iterator[View]:
    for end in flow.follow(code, source, until=flow.is_call):
        call, given = end
        if call.kind != "call" or is_as_view(call) or depth > _DEEPEST:
            yield View(end)
            continue
        wrapped = [
            View(inner.source, (call, *inner.wrappers))
            for argument in (
                *call.arguments[:1],
                *filter(None, [call.keyword("view", "view_func")]),
            )
            for inner in views(code, Source(argument, given), depth + 1)
            if inner.is_known
        ]
        yield from wrapped or _made_by(code, end, depth)


def _made_by(code: Code, factory: Source, depth: int) -> Iterator[View]:
    for made in flow.follow(code, factory, until=lambda t: t.kind == "call" and t != factory.term):
        yield from [View(made)] if made.term == factory.term else views(code, made, depth + 1)


def methods_listed(code: Code, listed: Source | None) -> list[str]:
    """The HTTP methods of a list; none if one of them is not known."""
    found = [text(code, each).upper() for each in items(code, listed)]
    return found if set(found) <= set(METHODS) else []


def methods_defined(code: Code, view: Decl) -> dict[str, Decl]:
    found = {method: classes.declared(code, view, method.lower()) for method in METHODS}
    return {method: members[0] for method, members in found.items() if members}


def keys_of(code: Code, arguments: Source | None) -> tuple[Place, ...]:
    """Of a dictionary that a route passes to its view."""
    pairs = [
        pair
        for end in (flow.follow(code, arguments) if arguments else ())
        for pair in end.term.keywords
    ]
    return tuple(Place(pair.path, pair.at, pair.text_end) for pair in pairs)


def named_in(code: Code, listed: Source | None) -> tuple[Decl, ...]:
    """Ours that a list of guards names, as in `[IsOwner | IsStaff, limit(5)]`."""
    terms = [term for each in items(code, listed) for term in (each.term, *each.term.walk())]
    decls = [d for term in terms if term.kind in ("name", "member") for d in code.decls(term)]
    return with_hooks(code, [d for d in decls if d.binding.kind in ("class", "function")])


def with_hooks(code: Code, guards: Sequence[Decl]) -> tuple[Decl, ...]:
    """A guard or a middleware needs no base class to have these methods called."""
    owners = [each for each in guards if each.binding.kind == "class"]
    hooks = (classes.declared(code, owner, name)[:1] for owner in owners for name in _HOOKS)
    return (*guards, *(hook for found in hooks for hook in found))
