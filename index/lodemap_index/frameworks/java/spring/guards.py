"""What a request passes on its way to a handler: the context path, filters and interceptors."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Final, NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.java import annotations, sources
from lodemap_index.frameworks.java.spring import settings
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, our_declarations
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.routes import Route
from lodemap_index.wiring.strings import HOLE, strings
from lodemap_index.wiring.url_patterns import joined

_PACKAGES: Final = (annotations.SPRING, "jakarta.servlet", "javax.servlet")
_BASES: Final = (
    *("Filter", "HttpFilter", "GenericFilter", "GenericFilterBean", "OncePerRequestFilter"),
    *("WebFilter", "CoWebFilter", "HandlerMethodArgumentResolver"),
    *("BasicAuthenticationFilter", "UsernamePasswordAuthenticationFilter"),
    *("AbstractAuthenticationProcessingFilter", "WebSecurityConfigurerAdapter"),
)
_CHAINS: Final = ("SecurityFilterChain", "SecurityWebFilterChain")
_VARIABLE = re.compile(r"\{[^{}]*\}")
ADVICE: Final = ("ControllerAdvice", "RestControllerAdvice")


class _Guard(NamedTuple):
    decl: Decl
    included: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    def sees(self, pattern: str) -> bool:
        if not self.included and not self.excluded:
            return True
        may_be_included = any(HOLE in each or _covers(each, pattern) for each in self.included)
        is_excluded = any(_covers(each, pattern) for each in self.excluded)
        return (may_be_included or not self.included) and not is_excluded


def _covers(glob: str, pattern: str) -> bool:
    if "**" not in glob and glob.count("/") != pattern.count("/"):
        return False
    return fnmatchcase(pattern, glob) or pattern == glob.removesuffix("/**")


def served(code: Code, home: str, route: Route) -> Route:
    """`home` is the file of its controller."""
    guards = _reaching(code, sources.module_of(home))
    through = [guard.decl for guard in guards if guard.sees(route.pattern)]
    pattern = joined(settings.context_path(code, home), route.pattern)
    return replace(route, pattern=pattern, through=(*through, *route.through))


@remembered
def _reaching(code: Code, module: str) -> list[_Guard]:
    """Those of another application are left out, but not those of a module that it may share."""
    starting = {sources.module_of(path) for path in sources.files(code, "SpringBootApplication")}
    others = starting - {module} if module in starting else set()
    return [each for each in _guards(code) if sources.module_of(each.decl.unit.path) not in others]


@remembered
def _guards(code: Code) -> list[_Guard]:
    paths = sources.files(code, *_BASES, *ADVICE, *_CHAINS, "addInterceptor")
    paths = [path for path in paths if not is_test_file(path)]
    found = [
        decl
        for term, decl in sources.classes_in(code, paths)
        if annotations.find(code, term, *ADVICE)
        or any(b.text in _BASES and code.name_in(b, *_PACKAGES) for b in term.of_kind("type"))
    ]
    for function in code.find(paths, "function"):
        if function.type and function.type.text in _CHAINS:
            found += code.decls(function)
    added = [g for call in code.find(paths, "call", "addInterceptor") for g in _added(code, call)]
    return [*map(_Guard, found), *added]


def _added(code: Code, call: Term) -> list[_Guard]:
    """`registry.addInterceptor(it).addPathPatterns(…).excludePathPatterns(…)`."""
    given: dict[str, list[str]] = {"addPathPatterns": [], "excludePathPatterns": []}
    step = call
    while (member := step.parent) and member.kind == "member" and member.parent:
        step = member.parent
        listed = [e for each in step.arguments for e in _items(code, each)]
        texts = [text for each in listed for text in strings(code, each)]
        given.setdefault(step.text, []).extend(_VARIABLE.sub("*", text) for text in texts)
    included, excluded = given["addPathPatterns"], given["excludePathPatterns"]
    made = our_declarations(code.values(call.argument(0)))
    return [_Guard(decl, tuple(included), tuple(excluded)) for decl in made]


def _items(code: Code, term: Term) -> list[Term]:
    return [term] if term.kind == "join" else flow.elements(code, term)
