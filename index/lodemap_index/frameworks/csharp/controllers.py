"""Controllers' routes: by attribute, and else by the application's conventions."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from lodemap_index.frameworks.csharp.classes import (
    attributes,
    has_modifier,
    home_of,
    library_bases,
    lineage,
    public_methods,
)
from lodemap_index.frameworks.csharp.route_templates import action_name, below, parameters, patterns
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.routes import ANY, METHODS, Place, Route, content_of
from lodemap_index.wiring.strings import HOLE, Strings, string

_VERBS = {f"Http{method.title()}": method for method in METHODS}
_ROUTING = (*_VERBS, "Route", "AcceptVerbs")
_BASES = ("Controller", "ControllerBase", "ODataController")
_FILTERS = ("OnActionExecuting", "OnActionExecuted", "OnActionExecutionAsync", "Dispose")
_DEFAULT = "{controller=Home}/{action=Index}/{id?}"
_CONVENTIONS = (
    *("MapControllerRoute", "MapAreaControllerRoute", "MapDefaultControllerRoute"),
    *("MapRoute", "MapAreaRoute", "UseMvcWithDefaultRoute"),
)
_DEFAULT_CONTROLLER = re.compile(rb"(?i)\{controller(?::\w+)?=(\w+)\}")
_TOKEN = re.compile(r"(?i)\[(area|controller|action)\]")


class _Convention(NamedTuple):
    home: str
    template: str
    defaults: dict[str, str]
    written: tuple[Place, ...]


class Controller(NamedTuple):
    decl: Decl
    area: str
    name: str


@remembered
def controller_of(code: Code, term: Term) -> Controller | None:
    """An abstract class is one too, as its actions are those of its heirs."""
    decl = next((each for each in code.decls(term) if each.binding.kind == "class"), None)
    if decl is None:
        return None
    parts = [part for each in lineage(code, decl) for part in each]
    methods = (method for part in parts for method in part.of_kind("function"))
    is_one = (
        term.text.endswith("Controller")
        or any(base in _BASES for base in library_bases(code, decl))
        or attributes(code, parts, "ApiController", "Controller")
        or (library_bases(code, decl) and attributes(code, methods, *_VERBS))
    )
    if not is_one or attributes(code, parts, "NonController"):
        return None
    areas = [string(code, each.argument(0), HOLE) for _, each in attributes(code, parts, "Area")]
    return Controller(decl, next(iter(areas), ""), term.text.removesuffix("Controller"))


def action_of(code: Code, method: list[Term]) -> str:
    for _, each in attributes(code, method, "ActionName"):
        return string(code, each.argument(0), HOLE)
    return method[0].text.removesuffix("Async")


def controller_routes(code: Code) -> Iterator[Route]:
    conventions = list(_conventions(code))
    for controller, term in _controllers(code):
        own = [each for each in conventions if each.home == home_of(code, term.path)]
        for method, terms in public_methods(code, controller.decl):
            if method.binding.name not in _FILTERS and not attributes(code, terms, "NonAction"):
                yield from _routes(code, controller, method, terms, own or conventions)


def _controllers(code: Code) -> Iterator[tuple[Controller, Term]]:
    paths = {p for p in code.snapshot.code if p.endswith("Controller.cs")}
    paths.update(code.files("csharp", *_BASES, "ApiController", *_ROUTING))
    read: set[str] = set()
    while paths := paths - read:
        read |= paths
        names = []
        for term in code.find(sorted(paths), "class"):
            if (controller := controller_of(code, term)) is None:
                continue
            names.append(term.text)
            is_public = any(has_modifier(p, "public") for p in lineage(code, controller.decl)[0])
            is_open = controller.decl.binding.type_params or term.enclosing("class")
            if is_public and not is_open and not has_modifier(term, "abstract", "static"):
                yield controller, term
        heir = re.compile(rb":\s*[\w.]*\b(?:%b)\b" % "|".join(map(re.escape, names)).encode())
        paths = set(code.files("csharp", *names, having=heir))


def _conventions(code: Code) -> Iterator[_Convention]:
    for call in code.calls("csharp", *_CONVENTIONS):
        has_area = "Area" in call.text
        given = call.argument(1 + has_area, "pattern", "template")
        listed = flow.sources(code, call.argument(2 + has_area, "defaults"))
        defaults = {p.text.lower(): string(code, p.value) for m in listed for p in m.keywords}
        if has_area:
            defaults["area"] = string(code, call.argument(1, "areaName"))
        if not code.decls(call) and (given or "Default" in call.text):
            template = string(code, given, _DEFAULT)
            yield _Convention(home_of(code, call.path), template, defaults, _written([given]))


def default_controllers(code: Code, path: str) -> Iterator[Place]:
    """Where a convention names one, as in `{controller=Home}`."""
    for place in [p for each in _conventions(code) for p in each.written if p.path == path]:
        for found in _DEFAULT_CONTROLLER.finditer(code.text(path), place.start, place.end):
            yield Place(path, *found.span(1))


def _written(templates: Iterable[Term | None]) -> tuple[Place, ...]:
    return tuple(content_of(each) for each in templates if each and each.kind == "text")


def _routes(
    code: Code, owner: Controller, method: Decl, terms: list[Term], conventions: list[_Convention]
) -> Iterator[Route]:
    values = {"area": owner.area, "controller": owner.name, "action": action_of(code, terms)}
    classes = lineage(code, owner.decl)
    prefixes = next(filter(None, (attributes(code, parts, "Route") for parts in classes)), [])
    marked = [*terms, *(part for parts in classes for part in parts)]
    through = (owner.decl, *_filters(code, marked))
    name = action_name(owner.area, owner.name, values["action"])
    for verbs, mark in _selectors(code, terms):
        inner = _template(code, mark) if mark else None
        outer = [_template(code, each) or "" for _, each in prefixes]
        written = _written(each.argument(0) for each in (mark, *(e for _, e in prefixes)) if each)
        if is_shared := inner is None and not outer:
            paths = [(p, e.written) for e in conventions for p in _by_convention(e, values)]
        else:
            whole = (below(each, inner or "") for each in outer or [""])
            paths = [(p, written) for each in whole for p in patterns(_filled(code, each, values))]
        place = Place(terms[0].path, terms[0].at, terms[0].text_end)
        if mark is not None:
            place = Place(mark.path, mark.start, mark.end)
        for verb, (path, texts) in product(verbs, paths):
            yield Route(
                verb, path, place, method, name, through, texts, True, shares_parameters=is_shared
            )


def _selectors(code: Code, method: list[Term]) -> list[tuple[list[str], Term | None]]:
    """Methods, and the attribute with their path. Those that have no path apply to each `Route`."""
    marks = next(filter(None, (attributes(code, [each], *_ROUTING) for each in method)), [])
    silent = [(kind, each) for kind, each in marks if _template(code, each) is None]
    shared = [verb for kind, each in silent for verb in _verbs(code, kind, each)]
    found: list[tuple[list[str], Term | None]] = [
        (_verbs(code, kind, each) or shared or [ANY], each)
        for kind, each in marks
        if (kind, each) not in silent
    ]
    if not found or (shared and all(kind != "Route" for kind, _ in marks)):
        found.append((shared or [ANY], silent[0][1] if silent else None))
    return found


def _verbs(code: Code, kind: str, mark: Term) -> list[str]:
    if kind == "AcceptVerbs":
        return [string(code, each).upper() for each in mark.arguments]
    return [_VERBS[kind]] if kind in _VERBS else []


def _template(code: Code, mark: Term) -> str | None:
    if mark.text.startswith("AcceptVerbs"):
        return string(code, given) if (given := mark.keyword("Route")) else None
    if not (ours := code.decls(mark)):
        return string(code, given) if (given := mark.argument(0, "template")) else None
    # An attribute of ours passes the template to its base's constructor.
    made = [term for decl in ours if (term := code.term_of(decl))]
    for each in [c for term in made for c in (term, *term.of_kind("function")) if c.type is None]:
        for call in [call for call in each.of_kind("call") if not call.text and call.arguments]:
            passed = flow.arguments_of(code, mark, each)
            bound = {name: flow.Source(value) for name, value in passed.items()}
            return Strings(code, False).of(flow.Source(call.arguments[0], bound))[0]
    return HOLE if mark.arguments else None


def _filled(code: Code, template: str, values: dict[str, str]) -> str:
    return _TOKEN.sub(lambda m: transformed(code, values[m[1].lower()]), template)


def transformed(code: Code, token: str, by: str = "RouteTokenTransformerConvention") -> str:
    """A transformer is code. The one that ASP.NET's documentation gives is known by its name."""
    for call in _transformers(code, by):
        is_known = any(re.search("(?i)slug|kebab", each.text) for each in call.arguments)
        return slug(token) if is_known else HOLE
    return token


def slug(token: str) -> str:
    return re.sub("([a-z])([A-Z])", r"\1-\2", token).lower()


@remembered
def _transformers(code: Code, by: str) -> list[Term]:
    return list(code.calls("csharp", by))


def _by_convention(convention: _Convention, values: dict[str, str]) -> list[str]:
    _, template, defaults, _ = convention
    named = parameters(template)
    for key, value in values.items():
        if not value if key in named else value.lower() != defaults.get(key, "").lower():
            return []
    slugs = re.findall(r"(?i)\{(\w+):(?:slug|kebab)", template)
    values = {key: slug(value) if key in slugs else value for key, value in values.items()}
    return patterns(template, values, defaults)


def _filters(code: Code, marked: list[Term]) -> Iterator[Decl]:
    """Attributes of ours, and the types that `ServiceFilter` and `TypeFilter` name."""
    for mark in [each for term in marked for each in term.of_kind("annotation")]:
        for named in [mark, *(mark.walk() if mark.text.endswith("Filter") else ())]:
            for decl in code.decls(named):
                yield decl if decl.binding.kind in CLASS_KINDS else decl.owner or decl
