"""Applications, blueprints, APIs and namespaces: what each is mounted on, and its hooks."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Final

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.python.evaluation import Call, configured, occasions, text, texts
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import Mount, content_of
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.url_patterns import from_angles, joined

RESTX: Final = "flask_restx", "flask_restplus"
PACKAGES: Final = "flask", "quart", "flask_restful", "flask_smorest", "apiflask", *RESTX

_APPLICATIONS = ("Flask", "Quart", "APIFlask")
_BLUEPRINTS = ("Blueprint", "APIBlueprint")
_ROUTERS = (*_APPLICATIONS, *_BLUEPRINTS, "Api", "Namespace")
_HOOKS = ["before_request", "after_request", "teardown_request", "errorhandler", "url_defaults"]
_HOOKS += ["url_value_preprocessor", "context_processor", "register_error_handler"]
_HOOKS += ["before_first_request", "teardown_appcontext"]
_FOR_THE_APPLICATION = [f"{when}_app_request" for when in ("before", "after", "teardown")]
_FOR_THE_APPLICATION += [f"app_{name}" for name in _HOOKS]


def routers_of(code: Code, source: Source | None) -> list[Term]:
    """An application that is handed in by code that is not seen is known by that parameter."""
    ends = flow.follow(code, source) if source else []
    return [term for term, _ in ends if kind_of(code, term)]


@remembered
def kind_of(code: Code, made: Term) -> str:
    if kind := flow.made_as(code, made, _ROUTERS, *PACKAGES):
        return kind
    if made.kind == "call":
        is_made = made.text == "namespace" and made.receiver is not None
        owners = flow.makers(code, made.receiver, ["Api"], *RESTX) if is_made else []
        return "Namespace" if owners else ""
    is_handed = made.kind == "parameter" and made.text == "app" and not made.type
    is_near = is_handed and code.mentions(made.path, "flask", "quart")
    return "Flask" if is_near or code.name_in(made, *PACKAGES) == "current_app" else ""


def paths(code: Code, source: Source | None) -> list[str]:
    """Also of `app.config["PREFIX"]`, where the code gives that setting one value."""
    parts = source.term.parts if source and source.term.kind == "item" else ()
    if len(parts) == 2 and parts[0].text == "config" and parts[1].text.isupper():
        given = [each for each in configured(code, parts[1].text) if not is_test_file(each.path)]
        if len(found := {text(code, Source(value)) for value in given}) == 1:
            return [from_angles(found.pop())]
    ends = flow.follow(code, source) if source else []
    is_null = all(end.term.kind == "constant" for end in ends)
    return [] if is_null else [from_angles(each) for each in texts(code, source)]


def mounts(code: Code, used: Sequence[Term]) -> list[Mount]:
    found = list(_registered(code))
    routers = list(dict.fromkeys([*used, *(m.parent for m in found if isinstance(m.parent, Term))]))
    for router in routers:  # It grows as parents are found.
        for parent in _parents(code, router):
            found += _mounts(code, parent, router, None)
            routers += [] if parent in routers else [parent]
    inner = {mount.child for mount in found}
    for router in routers:
        if kind_of(code, router) in _APPLICATIONS:
            found.append(Mount(None, router))
        elif router not in inner:
            own = _mounts(code, None, router, None)
            found += [mount._replace(prefix=joined(HOLE, mount.prefix)) for mount in own]
    hooks = _hooks(code)
    return [mount._replace(through=_through(code, mount, hooks)) for mount in found]


def _registered(code: Code) -> Iterator[Mount]:
    calls = list(code.calls("python", "register_blueprint", "add_namespace"))
    calls.sort(key=lambda call: is_test_file(call.path))
    served: set[Term] = set()
    for call in (each for term in calls for each in occasions(code, Source(term))):
        is_test = is_test_file(call.term.path)
        for child in routers_of(code, call.argument(0, "blueprint", "ns")):
            if not (is_test and child in served):  # A test's own prefix is no part of the API.
                served.update(() if is_test else [child])
                parents: list[Term | None] = [*routers_of(code, call.receiver)]
                for parent in parents or [None]:
                    yield from _mounts(code, parent, child, call)


def _parents(code: Code, router: Term) -> list[Term]:
    """Of what is given its parent, where a blueprint is given to it."""
    if kind_of(code, router) == "Namespace" and router.text == "namespace":
        return routers_of(code, Call(router).receiver)
    if kind_of(code, router) != "Api":
        return []
    later = code.calls("python", "init_app")
    calls = [Call(each) for each in later if router in routers_of(code, Call(each).receiver)]
    return [p for call in (Call(router), *calls) for p in routers_of(code, call.argument(0, "app"))]


def _mounts(code: Code, parent: Term | None, child: Term, by: Call | None) -> list[Mount]:
    """What a registration says takes the place of what a router says of itself."""
    kind, made = kind_of(code, child), Call(child)
    name = text(code, (by and by.keyword("name")) or made.argument(0, "name"), HOLE)
    if kind in _BLUEPRINTS:
        given = [by and by.keyword("url_prefix"), made.keyword("url_prefix")]
        default, namespace = "" if child.kind == "call" else HOLE, f"{name}."
    elif kind == "Namespace":
        given = [by and by.argument(1, "path"), made.argument(2, "path")]
        default, namespace = f"/{name}", f"{name}_"
    else:
        given, default, namespace = [made.keyword("prefix")], "", ""
    source = next((each for each in given if paths(code, each)), None)
    written = (content_of(source.term),) if source else ()
    prefixes = [p.rstrip("/") if kind == "Namespace" else p for p in paths(code, source)]
    return [Mount(parent, child, each, namespace, (), written) for each in prefixes or [default]]


def _hooks(code: Code) -> dict[Hashable, list[Decl]]:
    """By router; under None, those for every request."""
    found: dict[Hashable, list[Decl]] = defaultdict(list)
    for term, function in registered_by(code, *_HOOKS, *_FOR_THE_APPLICATION):
        for router in routers_of(code, Call(term).receiver):
            is_own = router.kind == "call" and term.text in _HOOKS
            found[router if is_own else None].append(function)
    for each in code.find(code.files("python", "wsgi_app", "asgi_app"), "assignment"):
        if each.parts[0].text in ("wsgi_app", "asgi_app"):
            found[None] += code.decls(each.value)
    return found


def registered_by(code: Code, *names: str) -> Iterator[tuple[Term, Decl]]:
    """The functions that methods of some names decorate or are given, each with that method."""
    for term in code.find(code.files("python", *names), "member", *names):
        above = term.parent
        call = above if above and above.kind == "call" and above.callee == term else None
        above = call.parent if call else above
        if above is not None and above.kind == "annotation":
            yield from ((term, decl) for decl in code.decls(above.parent))
        elif call and call.arguments and (decl := flow.function_of(code, call.arguments[-1])):
            yield term, decl


def _through(code: Code, mount: Mount, hooks: dict[Hashable, list[Decl]]) -> tuple[Decl, ...]:
    owners: list[Hashable] = [mount.child]
    if mount.parent is None:
        owners.append(None)
        child = mount.child
        if not (isinstance(child, Term) and child.kind == "call" and _is_application(code, child)):
            owners += [r for r in hooks if isinstance(r, Term) and _is_application(code, r)]
    return tuple(decl for owner in owners for decl in hooks.get(owner, ()))


def _is_application(code: Code, router: Term) -> bool:
    return kind_of(code, router) in _APPLICATIONS
