"""Follow a receiver to its router: one of net/http, Gin, chi, gorilla/mux or Echo, or a group."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Instance, Values
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.situations import Situation, situations
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.url_patterns import from_braces, from_colons

HTTP: Final = "net/http"
GIN: Final = "github.com/gin-gonic/gin"
CHI: Final = "github.com/go-chi/chi"
GORILLA: Final = "github.com/gorilla/mux"
ECHO: Final = "github.com/labstack/echo"

_WHOLE = {
    HTTP: ("NewServeMux", "ServeMux", "DefaultServeMux"),
    GIN: ("New", "Default", "Engine"),
    CHI: ("NewRouter", "NewMux", "Mux"),
    GORILLA: ("NewRouter",),
    ECHO: ("New", "Echo"),
}
_MAYBE_NESTED = {
    GIN: ("RouterGroup", "IRouter", "IRoutes"),
    CHI: ("Router",),
    GORILLA: ("Router",),
    ECHO: ("Group",),
}
_EMBEDDED = re.compile(r"ServeMux|Engine|I?Router(Group)?|IRoutes|Mux|Echo|Group")
_GROUPING = ("Group", "Route", "With", "Subrouter")
_SAME_ROUTER = re.compile(r"Use|Handler|StrictSlash|SkipClean|UseEncodedPath|[A-Z]{3,}|Any")
MATCHERS: Final = (
    *("Handle", "HandleFunc", "Handler", "HandlerFunc", "Path", "PathPrefix", "Methods", "Name"),
    *("NewRoute", "Host", "Schemes", "Headers", "HeadersRegexp", "Queries", "MatcherFunc"),
)
"""gorilla/mux builds a route by a chain of these."""


class Router(NamedTuple):
    package: str
    made: Term | None = None
    parent: "Router | None" = None
    prefix: str = ""
    """It is a hole for a group that is handed in from nowhere."""
    methods: tuple[str, ...] = ()

    @property
    def outermost(self) -> "Router":
        return self.parent.outermost if self.parent else self


DEFAULT_MUX: Final = Router(HTTP)


def pattern_of(package: str, path: str) -> str:
    if package in (GIN, ECHO):
        return from_colons(path)
    return re.sub(r"\*$", "{...}", from_braces(path)) if package == CHI else from_braces(path)


def chain_of(call: Term) -> dict[str, Term]:
    """The matchers that end with a call, from the last to the first."""
    found = {call.text: call}
    while (inner := call.receiver) and inner.kind == "call" and inner.text in MATCHERS:
        call = found[inner.text] = inner
    return found


def methods_in(code: Code, at: Situation, listed: list[Term]) -> tuple[str, ...]:
    items = [item for each in listed for item in flow.items(code, at.of(each))]
    found = (t for term, given in items for t in Situation(term, dict(given)).strings(code, term))
    return tuple(dict.fromkeys(text.upper() for text in found))


class Routers:
    def __init__(self, code: Code, calls: list[Term]) -> None:
        self._code = code
        self._known: dict[Term, list[Router]] = {}
        self._running: set[Term] = set()
        self._is_cut_short = False
        self._called_back: dict[Term, list[Term]] = defaultdict(list)
        """chi's `Route` and `Group` hand the router that they make to a function."""
        for call in calls:
            given = call.arguments[call.text == "Route" :]
            if call.text in ("Route", "Group") and len(given) == 1 and given[0].kind != "text":
                for function in flow.sources(code, given[0]):
                    self._called_back[function].append(call)

    def of(self, source: Source) -> list[Router]:
        if not source.given and source.term in self._known:
            return self._known[source.term]
        found = [r for end in flow.follow(self._code, source) for r in self.made_by(end)]
        found = list(dict.fromkeys(found or self._embedded(source.term)))
        # A test or an interface may leave a parameter open that the application fills.
        found = [router for router in found if router.prefix != HOLE] or found
        if not source.given and not self._is_cut_short:
            self._known[source.term] = found
        return found

    def made_by(self, end: Source) -> list[Router]:
        if end.term in self._running:
            self._is_cut_short = True
            return []
        self._running.add(end.term)
        found = list(self._made_by(end))
        self._running.remove(end.term)
        self._is_cut_short &= bool(self._running)
        return found

    def _made_by(self, end: Source) -> Iterator[Router]:
        term, given = end
        if term.kind == "parameter" and (calls := self._called_back.get(term.parent or term)):
            yield from (group for call in calls for group in self._groups(Source(call, given)))
        elif router := self._named(term):
            yield router
        elif term.kind == "call" and term.text in _GROUPING:
            yield from self._groups(end)
        elif term.kind == "call" and term.receiver and _SAME_ROUTER.fullmatch(term.text):
            yield from self.of(Source(term.receiver, given))
        elif term.kind == "member" and term.text == "RouterGroup":
            yield from self.of(Source(term.parts[0], given))

    def _named(self, term: Term) -> Router | None:
        """By the function that makes it, or else by the type that is declared for it."""
        code, head = self._code, term.type if term.kind == "parameter" else term
        for decl in code.decls(term) if term.kind in ("name", "member") else ():
            declaring = code.term_of(decl)
            if declaring and (above := declaring.enclosing("assignment")):
                term, head = declaring, above.type
        if head is None or head.kind in ("text", "function"):
            return None
        for package, names in _WHOLE.items():
            if head.text in (*names, *_MAYBE_NESTED.get(package, ())) and code.name_in(
                head, package
            ):
                is_whole = head.text in names or term.kind == "call"
                made = None if head.text == "DefaultServeMux" else term
                return Router(package, made, None, "" if is_whole else HOLE)
        return None

    def _groups(self, source: Source) -> Iterator[Router]:
        code, call = self._code, source.term
        chain = chain_of(call) if call.text == "Subrouter" else {call.text: call}
        if (receiver := list(chain.values())[-1].receiver) is None:
            return
        spelling = chain.get("PathPrefix") or chain.get("Path") or call
        verbs = chain["Methods"].arguments if "Methods" in chain else []
        for at in situations(code, source, path := spelling.argument(0)):
            for parent in self.of(at.of(receiver)):
                has_path = parent.package != CHI or call.text == "Route"
                methods = methods_in(code, at, verbs) or parent.methods
                for text in at.strings(code, path if has_path else None) or [""]:
                    prefix = pattern_of(parent.package, text)
                    yield Router(parent.package, call, parent, prefix, methods)

    def _embedded(self, term: Term) -> Iterator[Router]:
        """The router that a struct embeds, whether the term is the struct or that field."""
        is_field = term.kind == "member" and _EMBEDDED.fullmatch(term.text)
        values = self._code.values(term) + (self._code.values(term.parts[0]) if is_field else ())
        for base, given in embedded(self._code, values, _EMBEDDED):
            if declared := self._named(base):
                ends = [end for each in given for end in flow.follow(self._code, Source(each))]
                yield from [router for end in ends for router in self.made_by(end)] or [declared]


def embedded(
    code: Code, values: Values, names: re.Pattern[str]
) -> Iterator[tuple[Term, list[Term]]]:
    """Some of the types that structs embed, each with what is put into that field."""
    for value in values:
        struct = code.term_of(value.decl) if isinstance(value, Instance) else None
        for base in struct.of_kind("type") if struct else ():
            if names.fullmatch(base.text):
                fields = code.r.member((value,), base.text).decls
                uses = [use for field in fields for use in flow.uses(code, field)]
                writes = [term.parent for term, role in uses if role in (Role.WRITE, Role.KEY)]
                yield base, [each.value for each in writes if each and each.value]
