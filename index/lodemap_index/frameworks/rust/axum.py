"""axum. A router is a value: each call of a chain makes a new one, which holds the one before."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import ANY, METHODS, Mount, Route, mounted, place_of, served
from lodemap_index.wiring.situations import situations
from lodemap_index.wiring.strings import strings
from lodemap_index.wiring.url_patterns import from_braces, from_colons, joined

_PACKAGES = ("axum", "utoipa_axum")
_ROUTING = ("route", "route_service", "route_with_tsr", "routes")
_NESTING = ("nest", "nest_service", "merge")
_LAYERING = ("layer", "route_layer")
_KEEPING = (
    *(
        "with_state",
        "fallback",
        "fallback_service",
        "method_not_allowed_fallback",
        "reset_fallback",
    ),
    *("without_v07_checks", "split_for_parts", "clone", "into", "unwrap", "expect", "handle_error"),
)
_CHAINED = (*_ROUTING, *_NESTING, *_LAYERING, *_KEEPING)
_BUILDS = re.compile(rb"\.(?:route\w*|nest\w*)\(|\b(?:Router|axum)\b")
_VERBS = {name.lower(): name for name in (*METHODS, "CONNECT", ANY)}


class _Endpoint(NamedTuple):
    method: str
    handler: Decl | None
    through: tuple[Decl, ...] = ()


class Axum(Framework):
    def routes(self, code: Code) -> Iterator[Route]:
        table = _Table(code)
        paths = code.files("rust", *_ROUTING, *_NESTING, *_LAYERING, having=_BUILDS)
        # A chain's first call comes first, so that a long one is no deep recursion.
        for call in list(code.find(paths, "call", *_CHAINED))[::-1]:
            if _chain_has(call, (*_ROUTING, *_NESTING, *_LAYERING)):
                table.routers(Source(call))
        return table.routes()


def _chain_has(call: Term | None, names: tuple[str, ...]) -> bool:
    while call is not None and call.kind == "call" and call.text not in names:
        call = call.receiver
    return call is not None and call.kind == "call"


def _is_in_a_test(term: Term) -> bool:
    above = term.enclosing("function", "class")
    marks = [t.text for each in above.of_kind("annotation") for t in each.walk()] if above else []
    return is_test_file(term.path) or "test" in marks or bool(above and _is_in_a_test(above))


def _joined(prefix: str, path: str) -> str:
    """A nested router's `/` is the prefix itself."""
    return prefix if prefix and path == "/" else joined(prefix, path)


def _pattern(path: str) -> str:
    """axum has written `{id}` since 0.8, and `:id` before that."""
    return "/".join(
        from_colons(each) if each.startswith((":", "*")) else from_braces(each)
        for each in path.split("/")
    )


class _Table:
    """A router is known by the call that makes it, and the arguments on which that depends."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._known: dict[Hashable, bool] = {}
        self._endpoints: list[tuple[Hashable, Route]] = []
        self._mounts: list[Mount] = []
        self._blind: list[Hashable] = []

    def routers(self, source: Source) -> list[tuple[Term, ...]]:
        found = []
        for end in flow.follow(self._code, source, until=self._is_extension):
            term = end.term
            if term.kind == "call" and term.text in ("Ok", "Some") and term.arguments:
                found += self.routers(Source(term.arguments[0], end.given))
                continue
            # Only a string or a router that is handed in makes one call's router differ.
            is_varied = any(_varies(name, term) for name in end.given)
            handed = [value.term for value in end.given.values()] if is_varied else []
            if (key := (term, *handed)) not in self._known:
                self._known[key] = False
                self._known[key] = self._add(key, end if handed else Source(term))
            found += [key] if self._known[key] else []
        return found

    def _is_extension(self, term: Term) -> bool:
        """A method that a trait adds to routers, which gives its receiver with some layers."""
        receiver = term.receiver if term.kind == "call" and term.text not in _CHAINED else None
        return bool(receiver and _chain_has(receiver, _CHAINED) and self.routers(Source(receiver)))

    def _add(self, key: Hashable, source: Source) -> bool:
        code, (call, given) = self._code, source
        if call.kind != "call" or call.receiver is None:
            return self._is_router(call.type if call.kind == "parameter" else None)
        if self._is_router(call.receiver):
            return True
        earlier = self.routers(Source(call.receiver, given))
        if not earlier and not _takes_a_method_router(code, call):
            return False
        layers = _layers(code, source) if call.text in _LAYERING else tuple(code.decls(call))
        for each in earlier:
            self._mount(call, Mount(key, each, "", "", layers))
        if call.text == "routes":
            self._endpoints += [(key, route) for route in _documented(code, call)]
        elif call.text in (*_ROUTING, *_NESTING) and call.arguments:
            self._add_given(key, source)
        return True

    def _is_router(self, named: Term | None) -> bool:
        code = self._code
        if code.name_in(named, *_PACKAGES).endswith("Router"):
            return True
        if named is None or not named.text.endswith("Router"):
            return False
        return all(decl.binding.kind == "type" for decl in code.decls(named)) and code.mentions(
            named.path, "axum", "super", "crate"
        )

    def _add_given(self, key: Hashable, source: Source) -> None:
        code, call = self._code, source.term
        path, given = call.arguments[0] if call.text != "merge" else None, call.arguments[-1]
        for at in situations(code, source, path):
            inner = self.routers(at.of(given)) if call.text in _NESTING else []
            found = [] if inner else list(_endpoints(code, at.of(given)))
            for pattern in map(_pattern, at.strings(code, path) or [""]):
                for each in inner:
                    self._mount(call, Mount(key, each, pattern))
                if call.text == "nest_service":
                    pattern = joined(pattern, "{...}")
                if not inner and call.text not in ("nest", "merge"):
                    for method, handler, through in found or [_Endpoint(ANY, None)]:
                        route = Route(method, pattern, place_of(at.place), handler, "", through)
                        self._endpoints.append((key, route))
            if not inner and call.text == "nest" and not _is_librarys(code, at.of(given)):
                self._blind.append(key)

    def _mount(self, call: Term, mount: Mount) -> None:
        """What a test wraps the application in is no part of the application's paths."""
        assert isinstance(mount.child, tuple)
        if not _is_in_a_test(call) or _is_in_a_test(mount.child[0]):
            self._mounts.append(mount)

    def routes(self) -> Iterator[Route]:
        # A function's router was also made with its parameters open, in case that nothing calls it.
        unused = {key[:1] for key in self._known if isinstance(key, tuple) and key[1:]}
        below: dict[Hashable, list[Hashable]] = defaultdict(list)
        for mount in self._mounts:
            below[mount.parent].append(mount.child)
        inner = {mount.child for mount in self._mounts}
        pending: list[Hashable] = [k for k in self._known if k not in inner and k not in unused]
        live = set(pending)
        while pending:
            pending += (added := set(below[pending.pop()]) - live)
            live |= added
        endpoints = [each for each in self._endpoints if each[0] in live]
        mounts = [mount for mount in self._mounts if mount.parent in live]
        mounts += served((key for key, _ in endpoints), mounts, self._blind)
        return mounted(endpoints, mounts, _joined)


def _takes_a_method_router(code: Code, call: Term) -> bool:
    """So a router is known that cannot be followed to where it is made."""
    given = call.argument(1) if call.text == "route" and not code.decls(call) else None
    inner = [given, *given.walk(skipping=("function",))] if given else []
    return any(each.kind == "call" and code.name_in(each, "axum") in _VERBS for each in inner)


def _varies(parameter: Term, inner: Term) -> bool:
    written = parameter.type if parameter.parent == inner.enclosing("function") else None
    return bool(written and (written.text in ("str", "String") or written.text.endswith("Router")))


def _is_librarys(code: Code, source: Source) -> bool:
    ends = [end.term for end in flow.follow(code, source)]
    return all(end.kind == "call" and not code.decls(end) for end in ends)


def _endpoints(code: Code, source: Source) -> Iterator[_Endpoint]:
    """Of a method router: `get(list).post(create).layer(limit)`."""
    for end in flow.follow(code, source):
        call, given = end
        if call.kind != "call":
            continue
        name = code.name_in(call, "axum") or call.text
        receiver, verb = call.receiver, _VERBS.get(name.removesuffix("_service"))
        earlier = list(_endpoints(code, Source(receiver, given))) if receiver else []
        layers = _layers(code, end) if call.text in _LAYERING else ()
        yield from (each._replace(through=layers + each.through) for each in earlier)
        is_filtered = call.text in ("on", "on_service")
        if call.arguments and (verb or is_filtered):
            named = [term.text for term in (call.arguments[0], *call.arguments[0].walk())]
            handler, through = _handler(code, Source(call.arguments[-1], given))
            for method in (
                [verb] if verb else [str(name) for name in METHODS if name in named] or [ANY]
            ):
                yield _Endpoint(method, handler, through)


def _handler(code: Code, source: Source) -> tuple[Decl | None, tuple[Decl, ...]]:
    """With its own layers, and the extractors that it takes."""
    for end in flow.follow(code, source):
        term = end.term
        if term.kind == "call" and term.text in _CHAINED and term.receiver:
            handler, through = _handler(code, Source(term.receiver, end.given))
            return handler, through + _layers(code, end)
        if term.kind == "function":
            types = [decl for each in term.of_kind("parameter") for decl in code.decls(each.type)]
            extractors = tuple(decl for decl in types if decl.binding.kind in CLASS_KINDS)
            return next(iter(code.decls(term)), None), extractors
    return None, ()


def _layers(code: Code, call: Source) -> tuple[Decl, ...]:
    """The functions and layers of ours that its arguments name."""
    given = [Source(each, call.given) for each in call.term.arguments]
    made = [end.term for each in given for end in flow.follow(code, each, until=flow.is_call)]
    named = [t for term in made for t in (term, *term.walk()) if t.kind in ("name", "member")]
    decls = dict.fromkeys(decl for term in named for decl in code.decls(term))
    return tuple(decl for decl in decls if decl.binding.kind in FUNCTION_KINDS | CLASS_KINDS)


def _documented(code: Code, call: Term) -> Iterator[Route]:
    """utoipa's `routes(routes!(handler))` takes each method and path from an attribute."""
    for named in [each for macro in call.arguments for each in macro.arguments]:
        handler, through = _handler(code, Source(named))
        function = code.term_of(handler) if handler else None
        for attribute in function.of_kind("annotation") if function else ():
            given = attribute.arguments if attribute.text == "path" else []
            settings = {t.parts[0].text: t.value for t in given if t.kind == "assignment"}
            words = [t.text for each in given[:1] for t in (each, *each.walk())]
            for method in filter(None, map(_VERBS.get, words)):
                for path in strings(code, settings.get("path")):
                    yield Route(method, _pattern(path), place_of(named), handler, "", through)


FRAMEWORK = Axum()
