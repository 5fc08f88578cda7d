"""NestJS: controllers, under the application's prefix and versions and `RouterModule`'s paths."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.typescript import paths
from lodemap_index.frameworks.typescript.packages import LANGUAGE, is_imported
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow, url_patterns
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.nearness import all_nearest
from lodemap_index.wiring.routes import ANY, METHODS, Route, place_of
from lodemap_index.wiring.strings import HOLE, string

_PACKAGE = "@nestjs"
_VERBS = {**{method.title(): method for method in METHODS}, "All": ANY, "Sse": "GET"}
_AROUND = ("UseGuards", "UseInterceptors", "UsePipes", "UseFilters")
_GLOBAL = tuple(name.replace("Use", "useGlobal") for name in _AROUND)
_PROVIDED = ("APP_GUARD", "APP_INTERCEPTOR", "APP_PIPE", "APP_FILTER")
_DEEPEST = 8


@dataclass
class _Application:
    path: str = ""
    prefix: str = ""
    unprefixed: list[tuple[str, str]] = field(default_factory=list)
    versioned: str | None = None
    """What goes before a version, if that is part of the path."""
    versions: Sequence[str] = ("",)
    through: tuple[Decl, ...] = ()


class Nest(Framework):
    def is_used(self, code: Code) -> bool:
        return is_imported(code, "nestjs")

    def routes(self, code: Code) -> Iterator[Route]:
        applications, prefixes = _applications(code), _module_prefixes(code)
        middleware = list(_middleware(code))
        for marked in code.find(code.files(LANGUAGE, "Controller"), "annotation"):
            made = marked.parent
            if made and made.kind == "class" and code.name_in(marked, _PACKAGE) == "Controller":
                for controller in code.decls(made)[:1]:
                    near = all_nearest(applications, lambda each: each.path, marked.path)
                    for application, prefix in product(near, prefixes.get(controller, [""])):
                        for route, version in _declared(code, controller, marked, prefix):
                            before = [d for d, to in middleware if _applies(to, controller, route)]
                            route = replace(route, through=(*before, *route.through))
                            yield from _served(application, route, version)


def _declared(
    code: Code, controller: Decl, marked: Term, prefix: str
) -> Iterator[tuple[Route, list[str]]]:
    """A controller's routes and those that it inherits, each with its versions."""
    options = marked.argument(0)
    is_map = any(each.kind == "map" for each in flow.sources(code, options))
    bases = _patterns(code, flow.entry(code, options, "path") if is_map else options)
    shared = _versions(code, flow.entry(code, options, "version"))
    decls = [each for each in ancestry(code.r, controller).classes if each.is_ours]
    classes = list(filter(None, map(code.term_of, decls)))
    around = (controller, *(decl for each in classes for decl in _around(code, each)))
    methods = {m.text: m for each in reversed(classes) for m in each.of_kind("function")}
    for method in methods.values():
        marks = {code.name_in(each, _PACKAGE): each for each in method.of_kind("annotation")}
        versions = _versions(code, marks["Version"].argument(0)) if "Version" in marks else shared
        handler, through = next(iter(code.decls(method)), None), (*around, *_around(code, method))
        for name in sorted(marks.keys() & _VERBS):
            for base, path in product(bases, _patterns(code, marks[name].argument(0))):
                place = place_of(marks[name])
                yield (
                    Route(_VERBS[name], _whole(prefix, base, path), place, handler, "", through),
                    versions,
                )


def _around(code: Code, marked: Term) -> Iterator[Decl]:
    """Guards and the like, also those that a decorator of ours applies."""
    for mark in marked.of_kind("annotation"):
        applied = [
            inner
            for made in flow.sources(code, mark.parts[0] if code.decls(mark) else None)
            for inner in made.arguments
        ]
        for each in mark, *applied:
            if each.text in _AROUND:
                yield from _named(code, each.arguments)


def _named(code: Code, terms: Sequence[Term]) -> list[Decl]:
    items = [e for t in terms for e in (flow.elements(code, t) if t.kind == "spread" else [t])]
    return [decl for each in items for decl in code.decls(each)]


def _patterns(code: Code, term: Term | None) -> list[str]:
    return paths.patterns_of(code, Source(term)) if term else [""]


def _whole(*parts: str) -> str:
    return reduce(url_patterns.joined, (part.strip("/") for part in parts), "/")


def _versions(code: Code, term: Term | None) -> list[str]:
    """An empty one is neutral."""
    listed = flow.elements(code, term)
    return ["" if each.text == "VERSION_NEUTRAL" else string(code, each) for each in listed]


def _served(application: _Application, route: Route, versions: Sequence[str]) -> Iterator[Route]:
    is_left_out = any(
        method in ("", route.method) and url_patterns.fits(pattern, route.pattern)
        for pattern, method in application.unprefixed
    )
    before, through = application.versioned, application.through + route.through
    for version in [""] if before is None else versions or application.versions:
        prefix = "" if is_left_out else application.prefix
        pattern = _whole(prefix, version and f"{before}{version}", route.pattern)
        yield replace(
            route, pattern=pattern.replace(f"/{HOLE}", HOLE, prefix == HOLE), through=through
        )


def _applications(code: Code) -> list[_Application]:
    """A test's own, and a worker that serves no HTTP, do not count."""
    files = [path for path in code.files(LANGUAGE, "NestFactory") if not is_test_file(path)]
    made = [call for call in code.find(files, "call", "create") if code.name_in(call, _PACKAGE)]
    listening = [call for call in made if code.mentions(call.path, "listen", "init")]
    found = {call: _Application(call.path) for call in listening}
    everywhere = list(found.values()) or [_Application()]
    for call in code.calls(LANGUAGE, "setGlobalPrefix", "enableVersioning", *_GLOBAL):
        own = [found[each] for each in flow.sources(code, call.receiver) if each in found]
        if not is_test_file(call.path):
            for application in own or all_nearest(everywhere, lambda each: each.path, call.path):
                _configure(code, application, call)
    for pair in code.find(code.files(LANGUAGE, *_PROVIDED), "pair", "provide"):
        if pair.parent and pair.value and pair.value.text in _PROVIDED:
            provided = code.decls(pair.parent.keyword("useClass", "useExisting", "useValue"))
            for application in all_nearest(everywhere, lambda each: each.path, pair.path):
                application.through += tuple(provided)
    return everywhere


def _configure(code: Code, application: _Application, call: Term) -> None:
    first = call.argument(0)
    if call.text in _GLOBAL:
        application.through += tuple(_named(code, call.arguments))
    elif call.text == "setGlobalPrefix":
        application.prefix = url_patterns.from_colons(_setting(code, first))
        listed = flow.elements(code, flow.entry(code, call.argument(1), "exclude"))
        application.unprefixed = [each for item in listed for each in _selected(code, item)]
    elif (kind := flow.entry(code, first, "type")) is None or kind.text == "URI":
        prefix = flow.entry(code, first, "prefix")
        application.versioned = (
            "" if prefix and prefix.text == "false" else string(code, prefix, "v")
        )
        application.versions = _versions(code, flow.entry(code, first, "defaultVersion")) or [""]


def _selected(code: Code, item: Term) -> list[tuple[str, str]]:
    """The patterns in `"health"` or `{path, method}`, with the method if it is only one."""
    method = flow.entry(code, item, "method")
    verb = method.text if method and method.text in METHODS else ""
    return [
        (_whole(each), verb) for each in _patterns(code, flow.entry(code, item, "path") or item)
    ]


def _setting(code: Code, term: Term | None) -> str:
    """Also `config.get("app.prefix")`, which `registerAs("app", ...)` gives."""
    for asked in flow.sources(code, term):
        if asked.kind == "call" and asked.text in ("get", "getOrThrow"):
            space, *keys = string(code, asked.argument(0)).split(".")
            for call in code.calls(LANGUAGE, "registerAs") if keys else ():
                if string(code, call.argument(0)) == space:
                    makers = flow.sources(code, call.argument(1))
                    for made in (value for each in makers for value in flow.returns(each)):
                        return string(code, reduce(flow.member_of, keys, made))
    return string(code, term)


def _module_prefixes(code: Code) -> dict[Decl, list[str]]:
    """For each controller whose module `RouterModule` gives a path."""
    found: dict[Decl, list[str]] = defaultdict(list)

    def add(listed: Term | None, above: str, depth: int) -> None:
        for item in flow.elements(code, listed) if depth < _DEEPEST else ():
            prefix = _whole(
                above, url_patterns.from_colons(string(code, flow.entry(code, item, "path")))
            )
            for module in flow.sources(code, flow.entry(code, item, "module") or item):
                for mark in module.of_kind("annotation"):
                    controllers = flow.elements(
                        code, flow.entry(code, mark.argument(0), "controllers")
                    )
                    for controller in _named(code, controllers):
                        found[controller].append(prefix)
            add(flow.entry(code, item, "children"), prefix, depth + 1)

    for call in code.find(code.files(LANGUAGE, "RouterModule"), "call", "register", "forRoutes"):
        if code.name_in(call.receiver, _PACKAGE, "nest-router") == "RouterModule":
            add(call.argument(0), "", 0)
    return found


def _middleware(code: Code) -> Iterator[tuple[Decl, Decl | str]]:
    """Each of `consumer.apply(...)`, with a controller or a path of its `forRoutes(...)`."""
    for call in code.calls(LANGUAGE, "forRoutes"):
        applied = call.receiver
        while applied is not None and applied.text != "apply":
            applied = applied.receiver
        for decl, item in product(
            _named(code, applied.arguments) if applied else (), call.arguments
        ):
            classes = [each for each in code.decls(item) if each.binding.kind == "class"]
            yield from ((decl, each) for each in classes)
            yield from ((decl, pattern) for pattern, _ in _selected(code, item) if not classes)


def _applies(selected: Decl | str, controller: Decl, route: Route) -> bool:
    return (
        paths.covers(selected, route.pattern)
        if isinstance(selected, str)
        else selected == controller
    )


FRAMEWORK = Nest()
