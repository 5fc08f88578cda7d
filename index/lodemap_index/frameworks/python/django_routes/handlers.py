"""Which HTTP methods a view takes, and what handles each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.evaluation import Call, text
from lodemap_index.frameworks.python.views import (
    Handling,
    is_as_view,
    methods_defined,
    methods_listed,
    named_in,
    views,
)
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import ANY

PACKAGES: Final = "django", "rest_framework"

_ONLY = {"require_GET": ["GET"], "require_safe": ["GET"], "require_POST": ["POST"]}
_ACTIONS = {
    "List": {"GET": "list"},
    "Create": {"POST": "create"},
    "Retrieve": {"GET": "retrieve"},
    "Update": {"PUT": "update", "PATCH": "partial_update"},
    "Destroy": {"DELETE": "destroy"},
}
_SHOWING = "Template List Detail ArchiveIndex DateDetail PasswordResetDone PasswordResetComplete"
_ARCHIVES = "YearArchive MonthArchive WeekArchive DayArchive TodayArchive PasswordChangeDone"
_EDITING = "Form Create Update ProcessForm Login PasswordReset PasswordResetConfirm PasswordChange"
# A form's view also takes PUT, which no form can send.
_GENERIC = {
    **{f"{name}View": ("GET",) for name in f"{_SHOWING} {_ARCHIVES}".split()},
    **{f"{name}View": ("GET", "POST") for name in _EDITING.split()},
    **dict.fromkeys(("DeleteView", "DeletionMixin"), ("GET", "POST", "DELETE")),
    **dict.fromkeys(("View", "APIView", "GenericAPIView"), ()),
    "LogoutView": ("POST",),
    "ObtainAuthToken": ("POST",),
}
_POLICIES = ("permission_classes", "authentication_classes", "throttle_classes", "filter_backends")


def handlings(code: Code, given: Source | None) -> Iterator[Handling]:
    found = list(views(code, given)) if given else []
    if not found:
        yield Handling(ANY, None)
    for (term, passed), wrappers in found:
        decorators = [*wrappers, *term.of_kind("annotation")]
        through = tuple(decl for each in wrappers for decl in code.decls(each))
        if is_as_view(term):
            inner = _of_as_view(code, Call(term, passed))
        else:
            # An object of a class of ours, such as a feed, is called as a function is.
            inner = [Handling(ANY, next(iter(code.decls(term) if term.text else ()), None))]
        for each in _restricted(inner, _allowed(code, decorators)):
            yield each._replace(through=through + each.through + _guards(code, decorators))


def _allowed(code: Code, decorators: Sequence[Term]) -> list[str]:
    for each in decorators:
        name = code.name_in(each, *PACKAGES)
        call = each.callee if each.kind == "call" else each.parts[0]
        if name in _ONLY:
            return _ONLY[name]
        if name in ("require_http_methods", "api_view"):
            listed = call.argument(0, "request_method_list", "http_method_names")
            return methods_listed(code, Source(listed)) if listed else ["GET"]
    return []


def _guards(code: Code, decorators: Sequence[Term]) -> tuple[Decl, ...]:
    lists = [each.argument(0) for each in decorators if each.text in _POLICIES]
    return tuple(decl for each in lists if each for decl in named_in(code, Source(each)))


def _restricted(found: Sequence[Handling], allowed: Sequence[str]) -> list[Handling]:
    if not allowed:
        return list(found)
    named = [each for each in found if each.method in allowed]
    rest = [method for method in allowed if all(each.method != method for each in named)]
    return named + [each._replace(method=m) for each in found if each.method == ANY for m in rest]


def _of_as_view(code: Code, call: Call) -> list[Handling]:
    ours = classes.classes_of(code, call.receiver)
    actions = {
        pair.text.upper(): text(code, Source(pair, given))
        for listed in filter(None, [call.argument(0, "actions")])
        for term, given in flow.follow(code, listed)
        for pair in term.keywords
    }
    if not ours:
        taken = actions or _GENERIC.get(code.name_in(call.term.receiver, *PACKAGES))
        return [Handling(method, None) for method in taken or [ANY]]
    return [
        each
        for view in ours
        for each in (
            of_actions(code, view, actions, call) if actions else _of_class(code, view, call)
        )
    ]


def _of_class(code: Code, view: Decl, call: Call) -> list[Handling]:
    handlers: dict[str, Decl] = {}
    for base in classes.library_bases(code, view):
        name = code.name_in(base, *PACKAGES)
        if name.endswith("APIView"):
            for method, action in _actions_in(name):
                handlers[method] = _handler(code, view, action)
        elif name.removeprefix("Base") in _GENERIC:
            handlers.update(dict.fromkeys(_GENERIC[name.removeprefix("Base")], view))
        elif not base.text.endswith("Mixin") and base.text not in ("Generic", "ABC"):
            handlers[ANY] = view
    handlers.update(methods_defined(code, view))
    return _served(code, view, handlers or {ANY: _handler(code, view, "dispatch")}, call)


def of_actions(code: Code, view: Decl, actions: Mapping[str, str], call: Call) -> list[Handling]:
    """Of a viewset, given the name of its method for each of HTTP's."""
    handlers = {method: _handler(code, view, action) for method, action in actions.items()}
    return _served(code, view, handlers, call)


def has_action(code: Code, view: Decl, action: str) -> bool:
    names = [base.text for base in classes.library_bases(code, view)]
    # Other libraries name their viewsets after those that they derive from.
    names += ["ListRetrieve" for name in names if name.endswith("ReadOnlyModelViewSet")]
    names += [
        "".join(_ACTIONS) for n in names if n.endswith("ModelViewSet") and "ReadOnly" not in n
    ]
    inherited = any(action == each for name in names for _, each in _actions_in(name))
    return inherited or bool(classes.declared(code, view, action))


def _actions_in(name: str) -> list[tuple[str, str]]:
    """`ListCreateAPIView` and `ListModelMixin` spell what they do."""
    return [pair for word, each in _ACTIONS.items() if word in name for pair in each.items()]


def _handler(code: Code, view: Decl, name: str) -> Decl:
    """The class stands for a method that it has from a library."""
    return next(iter(classes.declared(code, view, name)), view)


def _served(code: Code, view: Decl, handlers: Mapping[str, Decl], call: Call) -> list[Handling]:
    def setting(name: str) -> Source | None:
        return call.keyword(name) or classes.attribute(code, view, name)

    guards = [decl for name in _POLICIES for decl in named_in(code, setting(name))]
    through = (*classes.lineage(code, view), *guards)
    found = [Handling(method, handler, through) for method, handler in handlers.items()]
    allowed = methods_listed(code, setting("http_method_names"))
    is_automatic = {"HEAD", "OPTIONS"} - set(handlers)
    return _restricted(found, [method for method in allowed if method not in is_automatic])
