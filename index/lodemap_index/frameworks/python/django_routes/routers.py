"""The routes that a router of the REST framework makes of its viewsets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.django_routes.handlers import has_action, of_actions
from lodemap_index.frameworks.python.django_routes.regexes import from_regex
from lodemap_index.frameworks.python.evaluation import Call, is_constant, items, occasions, text
from lodemap_index.frameworks.python.views import Handling, methods_listed
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import ANY, METHODS, Naming, Route, place_of
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.url_patterns import from_angles

_PACKAGES = "rest_framework", "rest_framework_nested", "rest_framework_extensions"
_ROUTERS = [f"{a}{b}Router" for a in ("", "Nested", "Extended") for b in ("Simple", "Default")]
_REGISTERS = re.compile(
    rb"""(?i)\.register\(\s*(prefix\s*=\s*|[rf]*["'#])|(router|api)\w*\.regist"""
)
_DEEPEST: Final = 6


class _Shape(NamedTuple):
    """One entry of a router's `routes`. With no actions, it is for those that `@action` marks."""

    url: str
    name: str
    is_detail: bool
    actions: dict[str, str]


_OF_ONE = {"GET": "retrieve", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
_STANDARD = (
    _Shape("{prefix}{trailing_slash}", "{basename}-list", False, {"GET": "list", "POST": "create"}),
    _Shape("{prefix}/{url_path}{trailing_slash}", "{basename}-{url_name}", False, {}),
    _Shape("{prefix}/{lookup}{trailing_slash}", "{basename}-detail", True, _OF_ONE),
    _Shape("{prefix}/{lookup}/{url_path}{trailing_slash}", "{basename}-{url_name}", True, {}),
)


def routers_of(code: Code, source: Source | None) -> list[Term]:
    ends = flow.follow(code, source) if source else []
    return [end.term for end in ends if _kind(code, end.term)]


def _kind(code: Code, made: Term) -> str:
    return flow.made_as(code, made, _ROUTERS, *_PACKAGES)


def routes_of(code: Code, router: Term) -> Iterator[Route]:
    if "Default" in _kind(code, router) and not _is_off(code, router, "include_root_view"):
        name = text(code, _option(code, router, "root_view_name"), "api-root")
        root = classes.classes_of(code, _option(code, router, "APIRootView"))
        yield Route("GET", "", place_of(router), next(iter(root), None), name)
    for call in _registered(code).get(router, ()):
        yield from _of_viewset(code, router, call)


def _option(code: Code, router: Term, name: str) -> Source | None:
    """As it is given to a router, set on it, or set by its class."""
    made = router.parent.parts[0].text if router.parent else ""
    ours = [decl for decl in code.decls(router) if decl.binding.kind == "class"]
    scopes = [(router.enclosing("function", "file"), made)]
    scopes += [(body, "self") for decl in ours for body in classes.bodies(code, decl)]
    values = [router.keyword(name)] + [
        each.value
        for scope, receiver in scopes
        for each in (scope.walk() if scope else ())
        if each.kind == "assignment" and each.parts[0].text == name
        if each.parts[0].receiver is None or each.parts[0].parts[0].text == receiver
    ]
    return next((Source(value) for value in values if value), None)


def _is_off(code: Code, router: Term, name: str) -> bool:
    found = _option(code, router, name)
    ends = flow.follow(code, found) if found else []
    return any(is_constant(e, "False") or (e.term.kind, e.term.text) == ("text", "") for e in ends)


@remembered
def _registered(code: Code) -> dict[Term, list[Call]]:
    found: dict[Term, list[Call]] = defaultdict(list)
    calls = list(code.find(code.files("python", "register", "registry", having=_REGISTERS), "call"))
    for term in calls:
        if term.text == "register" and len(term.parts) > 2:
            for call in occasions(code, Source(term)):
                for router in routers_of(code, call.receiver):
                    found[router].append(call)
    for term in calls:  # `router.registry.extend(other.registry)`
        if term.text == "extend" and term.receiver and term.receiver.text == "registry":
            for call in occasions(code, Source(term)):
                others = [r for each in call.arguments for r in _owners(code, each)]
                for router in _owners(code, call.receiver):
                    found[router] += [each for other in others for each in found[other]]
    return found


def _owners(code: Code, registry: Source | None) -> list[Term]:
    return routers_of(code, Call(*registry).receiver) if registry else []


@remembered
def _shapes(code: Code, router: Term) -> list[_Shape]:
    """With the router's own part of each URL filled in."""
    found: list[_Shape] = []
    for each in items(code, _option(code, router, "routes")):
        call = Call(*each)
        if not (url := text(code, call.keyword("url"))):
            found += _STANDARD
            continue
        mapping = each.term.keyword("mapping")
        pairs = [pair for source in flow.sources(code, mapping) for pair in source.keywords]
        actions = {pair.text.upper(): text(code, Source(pair)) for pair in pairs}
        is_detail = is_constant(call.keyword("detail"), "True")
        found.append(_Shape(url, text(code, call.keyword("name")), is_detail, actions))
    is_bare = _is_off(code, router, "trailing_slash") or (
        "Nested" in _kind(code, router)
        and any(_is_off(code, each, "trailing_slash") for each in _parents(code, router))
    )
    slash, prefix = "" if is_bare else "/", _nested_prefix(code, router, 0) + "{prefix}"
    return [
        each._replace(url=_filled(each.url, trailing_slash=slash, prefix=prefix))
        for each in found or _STANDARD
    ]


def _filled(template: str, **values: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def _parents(code: Code, router: Term) -> list[Term]:
    return routers_of(code, Call(router).argument(0, "parent_router"))


def _nested_prefix(code: Code, router: Term, depth: int) -> str:
    if "Nested" not in _kind(code, router):
        return ""
    prefix = text(code, Call(router).argument(1, "parent_prefix"))
    lookup = text(code, Call(router).keyword("lookup"), "nested_1")
    for parent in _parents(code, router) if depth < _DEEPEST else ():
        for call in _registered(code).get(parent, ()):
            if text(code, call.argument(0, "prefix")) == prefix:
                for view in classes.classes_of(code, call.argument(1, "viewset")):
                    above = _nested_prefix(code, parent, depth + 1)
                    return f"{above}{prefix}/{_lookup(code, view, f'{lookup}_')}/"
    return f"{HOLE}/"


def _lookup(code: Code, view: Decl, prefix: str = "") -> str:
    def option(name: str, default: str) -> str:
        return text(code, classes.attribute(code, view, name), default)

    name = option("lookup_url_kwarg", option("lookup_field", "pk")).replace(HOLE, "id")
    return f"(?P<{prefix}{name}>{option('lookup_value_regex', '[^/.]+')})"


def _of_viewset(code: Code, router: Term, call: Call) -> Iterator[Route]:
    prefix, place = text(code, call.argument(0, "prefix"), HOLE), place_of(call.term)
    given = text(code, call.argument(2, "basename", "base_name"))
    views = classes.classes_of(code, call.argument(1, "viewset"))
    if not views:  # Its methods are a library's to know.
        for pattern in from_regex(f"{prefix}/{HOLE}"):
            yield Route(ANY, pattern, place)
    for view in views:
        basename, lookup = given or _model_name(code, view), _lookup(code, view)
        for shape in _shapes(code, router):
            for url_path, url_name, naming, handlings in _actions(code, view, shape, call):
                url = _filled(shape.url, prefix=prefix, lookup=lookup, url_path=url_path)
                name = _filled(shape.name, basename=basename, url_name=url_name)
                is_regex = "(" in url_path + prefix or "<" not in url_path + prefix
                for pattern in from_regex(url):
                    path = (pattern if is_regex else from_angles(pattern)).lstrip("/")
                    yield from (
                        Route(m, path, place, h, name, t, naming=naming) for m, h, t in handlings
                    )


def _model_name(code: Code, view: Decl) -> str:
    model = classes.model_of(code, classes.attribute(code, view, "queryset"))
    return (model.text if model else HOLE).lower()


def _actions(
    code: Code, view: Decl, shape: _Shape, registration: Call
) -> Iterator[tuple[str, str, Naming | None, list[Handling]]]:
    """Each with its part of the URL, and of the route's name."""
    if shape.actions:
        actions = {m: name for m, name in shape.actions.items() if has_action(code, view, name)}
        yield "", "", None, of_actions(code, view, actions, registration)
        return
    bodies = classes.bodies(code, view)[::-1]
    methods = {each.text: each for body in bodies for each in body.of_kind("function")}
    marks = [(name, mark) for name, each in methods.items() for mark in each.of_kind("annotation")]
    for name, mark in marks:
        call = Call(mark)
        is_detail = is_constant(call.argument(1, "detail"), "True")
        if is_detail == shape.is_detail and code.name_in(mark, *_PACKAGES) == "action":
            actions = dict.fromkeys(
                methods_listed(code, call.argument(0, "methods")) or ["GET"], name
            )
            actions |= {
                other.text.upper(): handler  # `@password.mapping.delete`
                for handler, other in marks
                if other.text.upper() in METHODS and (mapping := other.receiver)
                if mapping.receiver and mapping.receiver.text == name
            }
            url_path = text(code, call.argument(2, "url_path")) or name
            url_name = text(code, call.argument(3, "url_name"))
            naming = None if url_name else Naming(classes.declared(code, view, name)[0], _dashed)
            yield url_path, url_name or _dashed(name), naming, of_actions(code, view, actions, call)


def _dashed(name: str) -> str:
    return name.replace("_", "-")


def names_its_path(code: Code, method: Decl) -> bool:
    term = code.term_of(method) if code.mentions(method.unit.path, "action") else None
    marks = term.of_kind("annotation") if term else []
    return any(code.name_in(m, *_PACKAGES) == "action" and not m.keyword("url_path") for m in marks)
