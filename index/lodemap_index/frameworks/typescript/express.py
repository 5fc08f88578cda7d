"""Express: applications, routers, `route()` chains and middleware."""

import re
from collections.abc import Iterator

from lodemap_index.frameworks.typescript import paths
from lodemap_index.frameworks.typescript.packages import comes_from, is_imported
from lodemap_index.frameworks.typescript.routers import VERBS, Given, Made, Router, Routers, split
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.routes import ANY, Route

_APPLICATIONS = ("express", "default", "Express", "Application")
_SETTING_UP = ("set", "enable", "disable", "engine", "param")
_LIKE_A_ROUTER = re.compile(r"(?i)app|\w*router")
_LIKE_A_REQUEST = re.compile(r"_?req(uest)?")


class _ExpressRouters(Routers):
    package = "express"
    makers = (*_APPLICATIONS, "Router", "IRouter")
    declaring = (*VERBS, "use")

    def kind_of(self, maker: Term) -> str:
        if comes_from(self.code, maker, "express-promise-router"):
            return "Router"
        # After `const { Router } = express`, it is no import.
        taken = flow.sources(self.code, maker.callee) if maker.text == "Router" else ()
        is_taken = any(comes_from(self.code, each, "express") for each in taken)
        return "Router" if is_taken else super().kind_of(maker)

    def is_served(self, made: Made) -> bool:
        return self.kind_of(made[-1]) in _APPLICATIONS

    def is_guessed(self, source: Term) -> bool:
        """As in a module that is loaded by listing its folder."""
        function = source.parent
        if source.type or not function or not _LIKE_A_ROUTER.fullmatch(source.text):
            return False
        calls = [t for t in function.walk() if t.kind == "call" and t.text in VERBS]
        handlers = [e for call in calls for e in flow.sources(self.code, call.parts[-1])]
        return any(_LIKE_A_REQUEST.fullmatch(p.text) for e in handlers for p in e.parts[:1])

    def after(self, router: Router, call: Source) -> Iterator[Router]:
        name, given = call.term.text, call.term.arguments
        if name == "route" and given:
            patterns = paths.patterns_of(self.code, Source(given[0], call.given))
            yield Router(router.made, paths=tuple(patterns))
        elif name in (*self.declaring, *_SETTING_UP) and (
            given[1:] or router.paths or name == "use"
        ):
            yield router

    def read(self, router: Router, call: Term, given: Given) -> None:
        functions = [Source(each, given) for each in call.arguments]
        if call.text == "use":
            prefixes, functions = split(self.code, Source(call, given))
            self.use(router, call, prefixes or [""], functions)
            return
        names = [call.text]
        if call.callee.kind == "item":
            names = paths.texts_of(self.code, Source(call.callee.parts[-1], given))
        methods = [VERBS[name.lower()] for name in names if name.lower() in VERBS]
        patterns = router.paths or paths.patterns_of(self.code, functions.pop(0))
        if functions and methods:
            self.declare(router, call, methods, patterns, functions)
        if methods == [ANY]:  # It mostly guards the routes after it.
            self.use(router, call, [each.replace("/.*/", "") for each in patterns], functions)


class Express(Framework):
    def is_used(self, code: Code) -> bool:
        return is_imported(code, "express")

    def routes(self, code: Code) -> Iterator[Route]:
        return _ExpressRouters(code).routes()


FRAMEWORK = Express()
