"""See through what wraps a handler: conversions, middleware, `StripPrefix` and factories."""

import re
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from lodemap_index.frameworks.go.routers import HTTP, Router, Routers, embedded
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.strings import Strings

_DEEPEST: Final = 8
_TAKES_A_REQUEST = re.compile(r"ResponseWriter|Request|\w*(Context|Ctx)")
_HANDLES = re.compile(r"(?i)\w*Handler\w*|ServeMux|Mux|Router|Engine")


class Target(NamedTuple):
    """With neither a handler nor a router, it is written in line or is a library's."""

    handler: Decl | None = None
    router: Router | None = None
    stripped: str = ""
    through: tuple[Decl, ...] = ()


def middleware(code: Code, given: Iterable[Source]) -> tuple[Decl, ...]:
    """The functions of ours that some arguments name or call."""
    items = [item.term for each in given for item in flow.items(code, each)]
    decls = (decl for item in items for decl in code.decls(item))
    return tuple(dict.fromkeys(decl for decl in decls if decl.binding.kind in FUNCTION_KINDS))


def _is_of(term: Term, names: re.Pattern[str]) -> bool:
    return bool(term.type and names.fullmatch(term.type.text))


class Handlers:
    def __init__(self, code: Code, routers: Routers) -> None:
        self._code, self._routers = code, routers

    def of(self, source: Source, depth: int = 0) -> list[Target]:
        """None if it cannot be followed, or is no handler.

        At first it is known to be one. Deeper down, it may be any of some function's arguments.
        """
        if depth >= _DEEPEST:
            return []
        ends = flow.follow(self._code, source, depth == 0, until=flow.is_call)
        found = [target for end in ends for target in self._at_end(end, depth)]
        return list(dict.fromkeys(found or self._of_value(source.term, depth)))

    def _at_end(self, end: Source, depth: int) -> Iterable[Target]:
        code, term = self._code, end.term
        if term.kind == "function":
            parameters = term.of_kind("parameter")
            is_handler = depth == 0 or any(_is_of(each, _TAKES_A_REQUEST) for each in parameters)
            return self._of_function(end, depth + 1) if is_handler else []
        if term.kind == "parameter" and depth:
            outer = flow.follow(code, end, until=flow.is_call) if _is_of(term, _HANDLES) else []
            return [t for each in outer if each.term != term for t in self.of(each, depth + 1)]
        if made := self._routers.made_by(end):
            return [Target(router=router) for router in made]
        if term.kind == "call" and not term.type:
            return self._of_call(end, depth + 1)
        if term.kind == "member" and term.text == "ServeHTTP":
            return self.of(Source(term.parts[0], end.given), depth + 1)
        return self._of_value(term, depth)

    def _of_function(self, source: Source, depth: int) -> list[Target]:
        """One may only pass the request on: to a router, or to a function that it closes over."""
        function, given = source
        named = self._code.decls(function)
        calls = [each for each in function.walk() if each.kind == "call"]
        if len(calls) == 1 and calls[0].text == "ServeHTTP" and calls[0].receiver:
            found = self.of(Source(calls[0].receiver, given), depth)
        else:
            handed = {each.text for each in given if each.kind == "parameter" and not named}
            callees = [c.callee for c in calls if c.callee.kind == "name" and c.text in handed]
            found = [t for each in callees for t in self.of(Source(each, given), depth)]
        found = [t._replace(through=(*named, *t.through)) for t in found if t.handler or t.router]
        return found or [Target(next(iter(named), None))]

    def _of_value(self, term: Term, depth: int) -> list[Target]:
        """By its `ServeHTTP` or the handler that it embeds; or it is a method of an interface."""
        code = self._code
        named = code.decls(term) if term.kind == "member" else []
        values = code.values(term.type if term.kind == "call" and term.type else term)
        methods = [decl for decl in named if decl.binding.kind == "method"]
        found = []
        for decl in methods or code.r.member(values, "ServeHTTP").decls:
            function = code.term_of(decl)
            found += self._of_function(Source(function), depth + 1) if function else [Target(decl)]
        for _, given in embedded(code, values, _HANDLES) if not found else ():
            found += [target for each in given for target in self.of(Source(each), depth + 1)]
        return found

    def _of_call(self, source: Source, depth: int) -> Iterator[Target]:
        code, (call, given) = self._code, source
        arguments = [Source(each, given) for each in call.arguments]
        wrapped = next(filter(None, (self.of(each, depth) for each in arguments[::-1])), [])
        if call.text == "StripPrefix" and arguments and code.name_in(call, HTTP):
            for prefix in Strings(code, True).of(arguments[0]):
                for each in wrapped or [Target()]:
                    yield each._replace(stripped=prefix.rstrip("/") + each.stripped)
        elif wrapped:
            wrappers = middleware(code, [source, *arguments])
            for each in wrapped:
                through = tuple(decl for decl in wrappers if decl != each.handler)
                yield each._replace(through=through + each.through)
        elif called := code.decls(call):
            yield from (target for decl in called for target in self._made_by(decl, source, depth))
        elif depth == 1 or "Handler" in call.text or "FileServer" in call.text:
            yield Target()

    def _made_by(self, decl: Decl, source: Source, depth: int) -> list[Target]:
        code = self._code
        function, by_type = code.term_of(decl), self._of_value(source.term, depth)
        if by_type or function is None or function.kind != "function":
            return by_type
        if depth > 1 and not _is_of(function, _HANDLES):
            return []
        results = [
            Source(term.parts[0] if term.kind == "list" and term.parts else term, given)
            for term, given in flow.results(code, source)
        ]
        found = [target for each in results for target in self.of(each, depth)]
        # A function that returns a closure is the handler, as far as anything has a name.
        return [target for target in found if target.handler or target.router] or [Target(decl)]
