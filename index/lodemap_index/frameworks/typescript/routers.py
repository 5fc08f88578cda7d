"""What Express and Hono share: routers whose methods declare routes, and that mount each other."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.typescript import paths
from lodemap_index.frameworks.typescript.handlers import handler_of, middleware_of
from lodemap_index.frameworks.typescript.packages import LANGUAGE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import ANY, METHODS, SOCKET, Mount, Route, mounted, place_of

VERBS: Final = {**{method.lower(): method for method in METHODS}, "all": ANY, "ws": SOCKET}
_NO_HANDLERS = ("text", "constant", "join")
_DEEPEST: Final = 400

Given = Mapping[Term, Source]
Made = tuple[Term, ...]
"""What makes a router, after the calls that return it: one factory makes many."""


class Router(NamedTuple):
    made: Made
    base: str = ""
    paths: tuple[str, ...] = ()
    """In a chain, those of a route that gives none."""


class _Middleware(NamedTuple):
    call: Term
    prefix: str
    decls: tuple[Decl, ...]


class Routers(ABC):
    """One reading of a project's."""

    package: str
    makers: Sequence[str]
    declaring: Sequence[str]
    """The methods that add to a router, and give it back."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self._endpoints: list[tuple[Made, Term, Route]] = []
        self._mounts: list[tuple[Made, Made, Term, str]] = []
        self._middleware: dict[Made, list[_Middleware]] = defaultdict(list)
        self._known: dict[Term, list[Router]] = {}
        self._depth = 0

    @abstractmethod
    def read(self, router: Router, call: Term, given: Given) -> None:
        """Take in a call of one of the `declaring` methods."""

    @abstractmethod
    def after(self, router: Router, call: Source) -> Iterator[Router]:
        """What one of a router's methods gives back."""

    @abstractmethod
    def is_served(self, made: Made) -> bool:
        """Of a router that nothing is seen to mount."""

    def is_guessed(self, source: Term) -> bool:
        """Whether a parameter that nothing is seen to fill is likely to be a router."""
        return False

    def kind_of(self, maker: Term) -> str:
        return flow.made_as(self.code, maker, self.makers, self.package, f"@{self.package}")

    def routes(self) -> Iterator[Route]:
        code, names = self.code, "|".join(self.declaring).encode()
        # A call with one plain argument is a map's, or a client's.
        having = re.compile(rb"\.\s*(use\(|route\(|(%b)\s*(<|\((?![^(),]*\))))" % names)
        for call in code.find(code.files(LANGUAGE, *self.declaring, having=having), "call"):
            if self._may_declare(call) and self.of(Source(receiver := call.callee.parts[0])):
                for given in flow.runs(code, call) if self._varies(call) else [{}]:
                    for router in self.of(Source(receiver, given)):
                        self.read(router, call, given)
        endpoints = [
            (made, replace(route, through=self._before(made, call, route.pattern) + route.through))
            for made, call, route in self._endpoints
        ]
        return mounted(endpoints, self._all_mounts(), paths.joined)

    def _may_declare(self, call: Term) -> bool:
        if call.text not in self.declaring and call.callee.kind != "item":
            return False
        given = call.arguments
        return bool(given and call.callee.parts) and given[-1].kind not in (*_NO_HANDLERS, "map")

    def _varies(self, call: Term) -> bool:
        """Whether its path, or what it mounts, may come from a table or from several callers."""
        varied = call.arguments[:1] if call.text in VERBS else call.arguments[:2]
        varied += call.callee.parts[1:]
        varied = [each for each in varied if each.kind != "function"]
        names = [
            t for each in varied for t in (each, *each.walk(("function",))) if t.kind == "name"
        ]
        if call.enclosing("loop"):
            return bool(names)
        return any(d.binding.kind == "parameter" for t in names for d in self.code.decls(t))

    def of(self, source: Source) -> list[Router]:
        """The routers that a term may be."""
        if not source.given and source.term in self._known:
            return self._known[source.term]
        if self._depth > _DEEPEST:
            return []
        self._known.setdefault(source.term, [])
        self._depth += 1
        ends = flow.follow(self.code, source, until=flow.is_call)
        found = [router for end in ends if end.term.kind == "call" for router in self._made(end)]
        found = found or [
            Router((end,))
            for end, _ in ends
            if end.kind == "parameter" and (self.kind_of(end) or self.is_guessed(end))
        ]
        self._depth -= 1
        found = list(dict.fromkeys(found))
        if source.given:
            self._known.pop(source.term, None)
        else:
            self._known[source.term] = found
        return found

    def _made(self, source: Source) -> Iterator[Router]:
        call, given = source
        if self.kind_of(call):
            yield Router((call,))
        elif results := flow.results(self.code, source):
            self._depth += _DEEPEST // 8  # A function may call itself.
            for router in (router for each in results for router in self.of(each)):
                maker = router.made[0]
                is_new = maker.kind == "call" and maker.enclosing("function") in [
                    each.term.enclosing("function") for each in results
                ]
                yield router._replace(made=(call, *router.made)) if is_new else router
            self._depth -= _DEEPEST // 8
        elif call.receiver is not None:
            for router in self.of(Source(call.receiver, given)):
                yield from self.after(router, source)

    def declare(
        self,
        router: Router,
        call: Term,
        methods: Sequence[str],
        patterns: Sequence[str],
        functions: Sequence[Source],
    ) -> None:
        last = functions[-1]
        listed = flow.elements(self.code, last.term)
        if last.term.kind in ("list", "spread") and listed:
            last = Source(listed[-1], last.given)
        handler = handler_of(self.code, last)
        through = tuple(d for d in middleware_of(self.code, functions) if d != handler)
        for pattern in (paths.joined(router.base, each) for each in patterns):
            for method in methods:
                route = Route(method, pattern, place_of(call), handler, through=through)
                self._endpoints.append((router.made, call, route))

    def use(
        self, router: Router, call: Term, prefixes: Sequence[str], functions: Sequence[Source]
    ) -> None:
        """Each function is middleware, or a router to mount."""
        for function in functions:
            items = [Source(e, function.given) for e in flow.elements(self.code, function.term)]
            listed = self.of(function) or [r for each in items for r in self.of(each)]
            decls = () if listed else middleware_of(self.code, [function])
            for prefix in (paths.joined(router.base, each) for each in prefixes):
                self._mounts += [(router.made, each.made, call, prefix) for each in listed]
                self._middleware[router.made].append(_Middleware(call, prefix, decls))

    def _before(self, made: Made, call: Term, pattern: str) -> tuple[Decl, ...]:
        """The middleware that a router runs before it gets to one of its routes or mounts."""
        return tuple(
            decl
            for inner in _within(made)
            for each in self._middleware.get(inner, ())
            if each.call.path != call.path or each.call.at <= call.at
            if paths.covers(each.prefix, pattern)
            for decl in each.decls
        )

    def _all_mounts(self) -> Iterator[Mount]:
        in_earnest = {c for _, c, call, _ in self._mounts if not is_test_file(call.path)}
        children = set()
        for parent, child, call, prefix in self._mounts:
            if child not in in_earnest or not is_test_file(call.path):
                through = self._before(parent, call, prefix)
                children.update(_within(child))
                yield from (Mount(parent, inner, prefix, "", through) for inner in _within(child))
        routers = [each[0] for each in self._endpoints] + [each[0] for each in self._mounts]
        for made in dict.fromkeys(routers):
            if made not in children and self.is_served(made):
                yield from (Mount(None, inner) for inner in _within(made))


def _within(made: Made) -> list[Made]:
    """A router also has what its factory declared."""
    return [made[depth:] for depth in range(len(made))]


def split(code: Code, call: Source) -> tuple[list[str], list[Source]]:
    """The paths that a call starts with, if any, and the functions after them."""
    given = [Source(each, call.given) for each in call.term.arguments]
    if given and _is_path(code, given[0], len(given) > 1):
        return paths.patterns_of(code, given[0]), given[1:]
    return [], given


def _is_path(code: Code, first: Source, has_more: bool) -> bool:
    ends = [e for each in flow.follow(code, first) for e in (each.term, *_listed(each.term))]
    if any(each.kind in _NO_HANDLERS for each in ends):
        return True
    # A setting, which may come from anywhere.
    is_named = re.search(r"(?i)prefix|path|url|root|base|endpoint", first.term.text) is not None
    return has_more and is_named and all(e.kind in ("name", "member", "parameter") for e in ends)


def _listed(term: Term) -> Sequence[Term]:
    return term.parts if term.kind == "list" else ()
