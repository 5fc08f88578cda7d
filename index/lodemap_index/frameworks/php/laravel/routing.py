"""Routes, with their handlers and the strings that name those."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lodemap_index.frameworks.php.laravel import names, resources
from lodemap_index.frameworks.php.laravel.groups import (
    Group,
    attributes_of,
    groups_around,
    is_routers,
    loaders,
    route_files,
)
from lodemap_index.frameworks.php.laravel.middleware import asked_for, run_before
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow, url_patterns
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Link, Meaning, fixed_link, link_to_files, only_listed
from lodemap_index.wiring.routes import ANY, METHODS, Place, Route, content_of, place_of
from lodemap_index.wiring.strings import HOLE, Strings, string

Attributes = Sequence[tuple[str, Sequence[Term]]]
Given = Mapping[Term, Source]

_VERBS = {
    **{method.lower(): method for method in METHODS},
    **dict.fromkeys(("any", "redirect", "permanentRedirect"), ANY),
    **dict.fromkeys(("view", "inertia", "livewire", "fallback"), "GET"),
}
_WITHOUT_HANDLER = ("redirect", "permanentRedirect", "view", "inertia")
_RESOURCES = (*resources.KINDS, *[f"{kind}s" for kind in resources.KINDS])
_PARAMETER = re.compile(r"\{(\w+)(?::\w+)?(\?)?\}")
_MOST_ROUNDS = 500


class Handler(NamedTuple):
    owner: Decl | None = None
    method: Decl | None = None
    naming: Term | None = None
    """A string such as `'Books@show'`, or what implies the method without spelling it."""
    is_spelled: bool = False


@remembered
def declared_in(code: Code, path: str) -> list[tuple[Route, Handler]]:
    return [
        each
        for call in code.terms(path).of_kind("call", *_VERBS, "match", *_RESOURCES)
        if call.parts[1:] and is_routers(code, call)
        for group in groups_around(code, call)
        for given in _rounds(code, call)
        for each in (_of_resource if call.text in _RESOURCES else _of_verb)(
            code, call, group, given
        )
    ]


def _rounds(code: Code, call: Term) -> list[Given]:
    """The keys and values of a loop over an array that is written out."""
    loop = call.enclosing("loop")
    if loop is None or loop.parts[0].kind != "pair":
        return [{}]
    found = names.pairs(code, loop.parts[1])[:_MOST_ROUNDS]
    variables = [code.term_of(d) or v for v in loop.parts[0].parts for d in code.decls(v)[:1]]
    return [dict(zip(variables, map(Source, pair.parts), strict=False)) for pair in found] or [{}]


def _value(code: Code, term: Term | None, given: Given) -> Term | None:
    found = flow.follow(code, Source(term, given)) if term and not names.is_class(term) else []
    return found[0].term if len(found) == 1 else term


def _of_verb(code: Code, call: Term, group: Group, given: Given) -> Iterator[tuple[Route, Handler]]:
    skipped = {"match": 1, "fallback": -1}.get(call.text, 0)
    action = _value(code, call.argument(skipped + 1, "action"), given)
    action = None if call.text in _WITHOUT_HANDLER else action
    attributes = attributes_of(code, names.chain_of(call), action)
    chain = [each.text for each in names.chain_of(call)]
    # A prefix that is chained after the verb goes before that of the group.
    late = [a for a in attributes[chain.index(call.text) :] if a[0] == "prefix"]
    group = group.within(code, [each for each in attributes if each not in late])
    prefix = url_patterns.joined(Group().within(code, late).prefix, group.prefix)
    uses = dict(attributes).get("uses", ())
    handler = _handler(code, _value(code, uses[0], given) if uses else action, group)
    is_named = any(key in ("name", "as") for key, _ in attributes)
    uri = call.argument(skipped, "uri") if skipped >= 0 else None
    paths = Strings(code, True).of(Source(uri, given)) if uri else ["{fallbackPlaceholder...}"]
    listed = names.texts(code, call.argument(0, "methods")) if call.text == "match" else ()
    methods = [each.upper() for each in listed] or [_VERBS.get(call.text, ANY)]
    for path in paths:
        whole = url_patterns.joined(prefix, path)
        yield from _routes(
            code, call, methods, whole, group.name if is_named else "", group, handler, attributes
        )


def _handler(code: Code, action: Term | None, group: Group) -> Handler:
    if action is None or action.kind in ("function", "map"):
        return Handler()
    if action.kind == "list":
        owner = names.class_of(code, action.parts[0]) if action.parts else None
        name = string(code, action.parts[1]) if action.parts[1:] else "__invoke"
        return Handler(owner, names.method_of(code, owner, name))
    if action.kind == "join" and names.is_class(action.parts[0]):
        owner, last = names.class_of(code, action.parts[0]), action.parts[-1]
        return Handler(owner, names.method_of(code, owner, last.text.lstrip("@")), last, True)
    holder, at, name = (
        ("", "", "") if names.is_class(action) else string(code, action).rpartition("@")
    )
    if at:
        owner = names.class_named(code, holder, group.namespace)
    elif name and group.controller and "\\" not in name:
        owner = names.class_of(code, group.controller, group.namespace)
    else:
        owner, name = names.class_of(code, action, group.namespace), "__invoke"
    return Handler(owner, names.method_of(code, owner, name), action, action.kind == "text")


def _of_resource(
    code: Code, call: Term, group: Group, given: Given
) -> Iterator[tuple[Route, Handler]]:
    is_many, chain = call.text not in resources.KINDS, names.chain_of(call)
    split = chain.index(call)
    own = attributes_of(code, chain[split + 1 :], call.argument(2 - is_many, "options"))
    group = group.within(code, attributes_of(code, chain[:split]))
    group = group.within(code, [each for each in own if "iddleware" in each[0]])
    listed = names.pairs(code, call.argument(0)) if is_many else []
    several: list[Sequence[Term | None]] = [pair.parts for pair in listed]
    for written, named in several or [(call.argument(0, "name"), call.argument(1, "controller"))]:
        controller = _value(code, named, given)
        owner = names.class_of(code, controller, group.namespace)
        for name in Strings(code, True).of(Source(written, given)) if written else ():
            for action in resources.actions(code, call.text.removesuffix("s"), name, own):
                method = names.method_of(code, owner, action.method_name)
                path = url_patterns.joined(group.prefix, action.path)
                handler, called = Handler(owner, method, controller), group.name + action.route_name
                yield from _routes(code, call, action.methods, path, called, group, handler, own)


def _routes(
    code: Code,
    call: Term,
    methods: Sequence[str],
    path: str,
    name: str,
    group: Group,
    handler: Handler,
    attributes: Attributes,
) -> Iterator[tuple[Route, Handler]]:
    if handler.owner is not None:
        group = group._replace(middleware=(*group.middleware, *asked_for(code, handler.owner)))
    through = (*run_before(code, group), *filter(None, [handler.owner]))
    for pattern in _patterns(path, _constraints(code, attributes)):
        for method in methods:
            yield Route(method, pattern, place_of(call), handler.method, name, through), handler


def _constraints(code: Code, attributes: Attributes) -> dict[str, str]:
    found: dict[str, str] = {}
    for key, given in attributes:
        if key == "whereNumber":
            found |= dict.fromkeys(names.texts(code, *given), "int")
        elif key == "where" and given[1:]:
            found[string(code, given[0])] = string(code, given[1])
        elif key == "where" and given:
            found |= {pair.text: string(code, pair.value) for pair in names.pairs(code, given[0])}
    return found


def _patterns(path: str, constraints: Mapping[str, str]) -> list[str]:
    """With and without the optional parameters at its end."""
    found = [path.strip("/")]
    while found[-1].endswith("?}") and "{" in found[-1]:
        found.append(found[-1].rpartition("{")[0].rstrip("/"))
    return [
        _PARAMETER.sub(lambda m: url_patterns.parameter(m[1], constraints.get(m[1], "")), each)
        for each in (each if each.startswith(HOLE) else f"/{each}" for each in found)
    ]


def links(code: Code, path: str) -> Iterator[Link]:
    if path not in route_files(code):
        return
    for file, arguments in loaders(code).items():
        yield from (
            link_to_files(content_of(each), [file]) for each in arguments if each.path == path
        )
    meant: dict[tuple[Place, str, bool], dict[Decl, None]] = {}
    for route, handler in declared_in(code, path):
        for place, decl, is_spelled in _named(code, handler):
            meant.setdefault((place, names.written_name(code, decl), is_spelled), {})[decl] = None
        yield from _bound(code, route)
    for (place, name, is_spelled), decls in meant.items():
        respell = str if is_spelled and len(decls) == 1 else only_listed
        yield fixed_link(place, name, Meaning(tuple(decls)), respell)


def _named(code: Code, handler: Handler) -> Iterator[tuple[Place, Decl, bool]]:
    """Each place that leads to a handler or its class, and whether it is just that name."""
    if (term := handler.naming) is None:
        return
    place = content_of(term)
    holder, at, method = term.text.rpartition("@") if term.kind == "text" else ("", "", "")
    own = place._replace(start=place.end - len(method.encode()))
    last = (holder if at else method).rpartition("\\")[2]
    is_class = handler.owner is not None and last == handler.owner.binding.name
    if handler.owner and is_class:
        end = own.start - 1 if at else place.end
        yield Place(place.path, end - len(last.encode()), end), handler.owner, True
    if handler.method:
        is_spelled = handler.is_spelled and method.lower() == handler.method.binding.name
        yield own if is_spelled else place, handler.method, is_spelled


def _bound(code: Code, route: Route) -> Iterator[Link]:
    """A model is bound by its parameter's name, but a request may also be asked for it by that."""
    if (handler := route.handler) is None:
        return
    (path, start, end), text = route.place, code.text(route.place.path)
    for decl in (Decl(handler.unit, number) for number in handler.binding.params):
        if f"{{{(name := decl.binding.name[1:])}}}" in url_patterns.shown(route.pattern):
            at = text.find(f"{{{name}".encode(), start, end) + 1
            place = (path, at, at + len(name.encode())) if at else route.place
            yield fixed_link(place, name, Meaning((decl,), (), False), only_listed)
