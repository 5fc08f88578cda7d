"""The routes of annotated controllers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Final, NamedTuple

from lodemap_index.frameworks.java import annotations, sources
from lodemap_index.frameworks.java.annotations import Annotation
from lodemap_index.frameworks.java.spring.paths import combined, pattern_of
from lodemap_index.model.exprs import CALLABLE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.family import lineage
from lodemap_index.resolve.values import Decl, Instance
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.routes import ANY, METHODS, Place, Route, place_of
from lodemap_index.wiring.strings import HOLE, string, strings

_VERBS: Final = ("Get", "Post", "Put", "Patch", "Delete")
MAPPINGS: Final = (
    *(f"{verb}Mapping" for verb in (*_VERBS, "Request")),
    *(f"{verb}Exchange" for verb in (*_VERBS, "Http")),
)
CONTROLLERS: Final = ("Controller", "RestController")
_VARIABLE = re.compile(rb"(?<!\$)\{\*?(\w+)")


class Handler(NamedTuple):
    decl: Decl
    mapped: Term
    """The function that has the mapping: this one, or one that it overrides."""
    mapping: Annotation


def routes(code: Code) -> Iterator[tuple[str, Route]]:
    """Each with the file of its controller."""
    found: list[tuple[str, Route, dict[Place, str]]] = []
    bound: set[Place] = set()
    for term, decl in controllers(code):
        outer = inherited(code, decl, *MAPPINGS)
        prefix = _configured_prefix(code, term, decl)
        for handler in handlers(code, decl):
            variables = _variables(code, outer) | _variables(code, handler.mapping)
            names = _bound_by_name(code, handler)
            bound.update(place for place, name in variables.items() if name in names)
            place = place_of(handler.mapping.term)
            for method, path in mapped(code, term.path, outer, handler.mapping):
                route = Route(method, combined(prefix, path), place, handler.decl, "", (decl,))
                found.append((term.path, route, variables))
    for home, route, variables in found:
        yield home, replace(route, written=tuple([p for p in variables if p in bound]))


@remembered
def controllers(code: Code) -> list[tuple[Term, Decl]]:
    paths = annotations.bearing(code, *CONTROLLERS, "RequestMapping")
    # A plain component is a controller only by what it derives from.
    above = [path for path in paths if code.mentions(path, "interface", "abstract")]
    bases = [path.rpartition("/")[2].partition(".")[0] for path in above]
    paths += [p for p in sources.files(code, *bases) if code.mentions(p, "Component")]
    return [
        (term, decl)
        for term, decl in sources.classes_in(code, sorted(set(paths)))
        if decl.binding.kind == "class" and not sources.has_keyword(term, "abstract")
        if inherited(code, decl, *CONTROLLERS, "RequestMapping")
        if annotations.find(code, term, *CONTROLLERS, "Component") or _is_a_bean(code, decl)
    ]


def _is_a_bean(code: Code, decl: Decl) -> bool:
    """A class with a mapping and no stereotype is served only if something makes it."""
    made = [term.enclosing("function") for term, _ in flow.uses(code, decl)]
    return any(annotations.find(code, function, "Bean") for function in made if function)


def inherited(code: Code, decl: Decl, *names: str) -> Annotation | None:
    found = (annotations.find(code, term, *names) for term in sources.hierarchy(code, decl))
    return next(filter(None, found), None)


@remembered
def handlers(code: Code, controller: Decl) -> list[Handler]:
    """The nearest mapping of each method counts."""
    found: dict[Decl, Handler] = {}
    for term in sources.hierarchy(code, controller):
        for function in term.of_kind("function"):
            if mapping := annotations.find(code, function, *MAPPINGS):
                for decl in [_override(code, controller, each) for each in code.decls(function)]:
                    found.setdefault(decl, Handler(decl, function, mapping))
    return list(found.values())


def _override(code: Code, controller: Decl, method: Decl) -> Decl:
    if method.owner == controller:
        return method
    named = code.r.member((Instance(controller),), method.binding.name, CALLABLE).decls
    return next((each for each in named if method in lineage(code.r, each)), method)


def mapped(
    code: Code, near: str, outer: Annotation | None, inner: Annotation
) -> Iterator[tuple[str, str]]:
    """The methods and paths that a class's mapping and a function's make together."""
    methods = dict.fromkeys([*_methods(outer), *_methods(inner)]) or [ANY]
    for prefix, path in product(_paths(code, near, outer), _paths(code, near, inner)):
        yield from ((method, combined(prefix, path) or "/") for method in methods)


def _methods(mapping: Annotation | None) -> list[str]:
    if mapping is None:
        return []
    verb = re.sub("Mapping|Exchange", "", mapping.name).upper()
    given = [each.text for each in mapping.given.get("method", ())]
    return [method for method in (verb, *given) if method in METHODS]


def _paths(code: Code, near: str, mapping: Annotation | None) -> list[str]:
    written = mapping.texts(code, "value", "url") if mapping else []
    return [pattern_of(code, near, each) for each in written] or [""]


def _variables(code: Code, mapping: Annotation | None) -> dict[Place, str]:
    """Where each `{name}` of its paths is written."""
    found = {}
    pending = list(mapping.given.get("value", ())) if mapping else []
    for term in pending:
        for source in flow.sources(code, term):
            pending += [p for p in source.parts if source.kind == "join" and p not in pending]
            text, end = code.text(source.path), source.text_end if source.kind == "text" else 0
            for each in _VARIABLE.finditer(text, source.at, end):
                found[Place(source.path, *each.span())] = each[1].decode()
    return found


def _bound_by_name(code: Code, handler: Handler) -> set[str]:
    """The parameters whose `@PathVariable` gives no name."""
    own = code.term_of(handler.decl) or handler.mapped
    pairs = zip(own.of_kind("parameter"), handler.mapped.of_kind("parameter"), strict=False)
    return {
        pair[0].text
        for pair in pairs
        for each in pair
        if (mark := annotations.find(code, each, "PathVariable"))
        if not any(mark.texts(code, "value", "name"))
    }


def _configured_prefix(code: Code, term: Term, decl: Decl) -> str:
    """The first `addPathPrefix` that takes a controller."""
    for call in _prefixing(code):
        test = call.argument(1)
        takes = _takes(code, test, term, decl) if test else None
        if takes is not False:
            return pattern_of(code, term.path, string(code, call.argument(0))) if takes else HOLE
    return ""


@remembered
def _prefixing(code: Code) -> list[Term]:
    paths = [p for p in sources.files(code, "addPathPrefix") if code.mentions(p, "springframework")]
    return list(code.find(paths, "call", "addPathPrefix"))


def _takes(code: Code, test: Term, term: Term, decl: Decl) -> bool | None:
    """None for a predicate that is not understood."""
    if test.kind == "function" and [each.text for each in flow.returns(test)] == ["true"]:
        return True
    call = next(iter(flow.returns(test)), test) if test.kind == "function" else test
    given = call.arguments
    match call.text if call.kind == "call" else "":
        case "forAnyHandlerType":
            return True
        case "forAnnotation" | "isAnnotationPresent":
            names = {each.text for each in given}
            return any(each.text in names for each in term.of_kind("annotation"))
        case "forAssignableType":
            return any(a.text == b.text for a in sources.hierarchy(code, decl) for b in given)
        case "forBasePackage":
            bases = tuple(
                [f"{text.rstrip('.')}." for each in given for text in strings(code, each)]
            )
            return any(f"{key}.".startswith(bases) for key in decl.unit.facts.shared)
    return None
