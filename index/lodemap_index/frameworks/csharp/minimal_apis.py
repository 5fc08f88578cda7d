"""Minimal APIs: `MapGet` and its like, on an application or on a group."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from lodemap_index.frameworks.csharp.route_templates import patterns
from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import ANY, SOCKET, Route, content_of, place_of
from lodemap_index.wiring.situations import situations
from lodemap_index.wiring.strings import HOLE, string

_VERBS = {f"Map{verb.title()}": verb for verb in ("GET", "POST", "PUT", "PATCH", "DELETE")}
_MAPPING = {**_VERBS, "Map": ANY, "MapMethods": ANY, "MapHub": SOCKET, "MapHealthChecks": ANY}
_HANDED = "\1"
"""The prefix of a builder that no call is seen to hand in."""
_DEEPEST = 16

Way = tuple[str, tuple[Decl, ...]]
"""A prefix, and the filters on the way."""


def minimal_routes(code: Code) -> Iterator[Route]:
    paths = code.files("csharp", *(name for name in _MAPPING if name != "Map"), "WebApplication")
    groups = _Groups(code)
    calls = [c for c in code.find(paths, "call", *_MAPPING) if not _is_of_ours(code, c)]
    found = [route for call in calls for route in _routes(code, groups, call)]
    # What is called by reflection is handed the application, unless a group is left over for it.
    is_open = any(each not in groups.followed for each in code.calls("csharp", "MapGroup"))
    for route in found:
        is_whole = route.pattern.startswith(f"/{_HANDED}")
        pattern = route.pattern.removeprefix(f"/{_HANDED}")
        pattern = (HOLE if is_whole and is_open else "") + pattern or "/"
        yield replace(route, pattern=pattern[pattern.startswith(f"/{HOLE}") :])


def _is_of_ours(code: Code, call: Term) -> bool:
    """An overload of ours does not hide the framework's, which takes a string first."""
    given, ours = call.argument(0), [code.term_of(decl) for decl in code.decls(call)]
    is_inside = call.enclosing("function") in ours
    return bool(ours) and not is_inside and not (given and given.kind == "text")


def _routes(code: Code, groups: "_Groups", call: Term) -> Iterator[Route]:
    path, receiver = call.argument(0, "pattern"), call.receiver
    given = call.argument(2 if call.text == "MapMethods" else 1, "handler", "requestDelegate")
    if path is None or receiver is None or (given is None and call.text != "MapHealthChecks"):
        return
    if call.text == "Map" and (path.kind != "text" or _is_branch(given)):
        return
    after = list(_chained(call))
    name = next((string(code, each.argument(0)) for each in after if each.text == "WithName"), "")
    listed = flow.elements(code, call.argument(1)) if call.text == "MapMethods" else []
    verbs = [string(code, each).upper() for each in listed] or [_MAPPING[call.text]]
    for at in situations(code, Source(call), path):
        ends = [end.term for end in flow.follow(code, at.of(given))] if given else []
        named = [t for t in ends if t.kind in ("function", "type", "member", "name")]
        decls = [decl for term in named for decl in code.decls(term)]
        handler = next((d for d in decls if d.binding.kind in FUNCTION_KINDS | CLASS_KINDS), None)
        own = tuple(decl for each in after for decl in _filters(code, each))
        written = (content_of(path),) if path.kind == "text" else ()
        for prefix, through in groups.ways(at.of(receiver), 0):
            for text in at.strings(code, path):
                for pattern in patterns(f"{prefix}/{text}"):
                    for verb in verbs:
                        method, place = ANY if HOLE in verb else verb, place_of(at.place)
                        passed = through + own
                        yield Route(method, pattern, place, handler, name, passed, written, True)


def _is_branch(given: Term | None) -> bool:
    """`Map` also branches the pipeline, with a function that adds middleware."""
    calls = [each.text for each in given.walk() if each.kind == "call"] if given else []
    return any(name == "Run" or name.startswith("Use") for name in calls)


def _chained(call: Term) -> Iterator[Term]:
    while (above := call.parent) and above.kind == "member" and above.parent:
        yield (call := above.parent)


def _filters(code: Code, call: Term) -> Iterator[Decl]:
    if call.text.startswith("AddEndpointFilter"):
        yield from (decl for each in call.arguments for decl in code.decls(each))


class _Groups:
    def __init__(self, code: Code) -> None:
        self._code = code
        self.followed: set[Hashable] = set()

    def ways(self, source: Source, depth: int) -> list[Way]:
        ends = flow.follow(self._code, source) if depth < _DEEPEST else []
        found = list(dict.fromkeys(way for end in ends for way in self._to(end, depth + 1)))
        return [way for way in found if way[0] not in (HOLE, _HANDED)] or found or [(HOLE, ())]

    def _to(self, end: Source, depth: int) -> Iterator[Way]:
        code, (term, given) = self._code, end
        if term.kind == "parameter":
            kind = term.type.text if term.type else ""
            taker = term.parent.enclosing("call") if term.parent and not kind else None
            is_root = kind == "WebApplication" or (taker and taker.text == "UseEndpoints")
            yield "" if is_root else _HANDED if kind == "IEndpointRouteBuilder" else HOLE, ()
        elif term.kind != "call" or term.receiver is None:
            yield HOLE, ()
        elif term.text in ("Build", "Create"):
            yield "", ()
        elif term.text == "MapGroup":
            self.followed.add(term)
            for at in situations(code, end, path := term.argument(0, "prefix")):
                for prefix, through in self.ways(at.of(term.receiver), depth):
                    yield from ((f"{prefix}/{text}", through) for text in at.strings(code, path))
        else:  # A convention, such as `WithTags`, returns its receiver.
            outer = self.ways(Source(term.receiver, given), depth)
            yield from ((prefix, (*through, *_filters(code, term))) for prefix, through in outer)
