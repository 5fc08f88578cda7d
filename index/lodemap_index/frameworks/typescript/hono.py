"""Hono: chains, `route`, `basePath`, and the routes of its OpenAPI extension."""

from collections.abc import Iterator

from lodemap_index.frameworks.typescript import paths
from lodemap_index.frameworks.typescript.packages import is_imported
from lodemap_index.frameworks.typescript.routers import VERBS, Given, Made, Router, Routers, split
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import ANY, Route

_SETTING_UP = ("onError", "notFound", "mount", "doc", "doc31")


class _HonoRouters(Routers):
    package = "hono"
    makers = ("Hono", "OpenAPIHono")
    declaring = (*VERBS, "use", "route", "on", "openapi")

    def __init__(self, code: Code) -> None:
        super().__init__(code)
        self._mounting: set[Made] = set()
        self._mounts_the_unknown = False

    def kind_of(self, maker: Term) -> str:
        factories = maker.receiver if maker.text == "createApp" else None
        if flow.makers(self.code, factories, ("createFactory", "Factory"), self.package):
            return "Hono"
        return super().kind_of(maker)

    def is_served(self, made: Made) -> bool:
        """An application looks like any router."""
        return made[-1].kind == "call" and (made in self._mounting or not self._mounts_the_unknown)

    def after(self, router: Router, call: Source) -> Iterator[Router]:
        name = call.term.text
        if name == "basePath":
            for base in split(self.code, call)[0]:
                yield Router(router.made, paths.joined(router.base, base))
        elif name in (*VERBS, "use"):
            yield router._replace(paths=tuple(split(self.code, call)[0]) or router.paths)
        elif name in (*self.declaring, *_SETTING_UP):
            yield router

    def read(self, router: Router, call: Term, given: Given) -> None:
        code, listed = self.code, [Source(each, given) for each in call.arguments]
        patterns, functions = split(code, Source(call, given))
        if call.text == "route":
            self._mounting.add(router.made)
            self._mounts_the_unknown |= not self.of(listed[-1])
            self.use(router, call, paths.patterns_of(code, listed[0]), listed[1:])
        elif call.text == "use":
            self.use(router, call, patterns or [""], functions)
        elif call.text == "on" and listed[2:]:
            methods = [VERBS.get(m.lower(), m.upper()) for m in paths.texts_of(code, listed[0])]
            self.declare(router, call, methods, paths.patterns_of(code, listed[1]), listed[2:])
        elif call.text == "openapi" and listed[1:]:
            self._described(router, call, listed[0].term, listed[1])
        elif call.text in VERBS and functions:
            patterns = patterns or list(router.paths) or ["/"]
            self.declare(router, call, [VERBS[call.text]], patterns, functions)

    def _described(self, router: Router, call: Term, route: Term, handler: Source) -> None:
        """`openapi(createRoute({method, path}), handler)`, whose path has braces."""
        code = self.code
        for made in flow.sources(code, route):
            described = made.argument(0) if made.kind == "call" else made
            method, path, before = (
                flow.entry(code, described, key) for key in ("method", "path", "middleware")
            )
            if method and path:
                methods = [VERBS.get(m, ANY) for m in paths.texts_of(code, Source(method))]
                functions = [*map(Source, filter(None, [before])), handler]
                texts = [
                    t.replace("{", ":").replace("}", "") for t in paths.texts_of(code, Source(path))
                ]
                patterns = [pattern for text in texts for pattern in paths.spellings(text)]
                self.declare(router, call, methods, patterns, functions)


class Hono(Framework):
    def is_used(self, code: Code) -> bool:
        return is_imported(code, "hono")

    def routes(self, code: Code) -> Iterator[Route]:
        return _HonoRouters(code).routes()


FRAMEWORK = Hono()
