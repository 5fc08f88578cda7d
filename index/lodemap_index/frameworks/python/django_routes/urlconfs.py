"""Walk `urlpatterns`, from each `ROOT_URLCONF` through what it includes."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from operator import add

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.django_routes import admin, routers
from lodemap_index.frameworks.python.django_routes.handlers import PACKAGES, handlings
from lodemap_index.frameworks.python.django_routes.regexes import from_regex
from lodemap_index.frameworks.python.django_routes.settings import around_requests
from lodemap_index.frameworks.python.dotted import module_at
from lodemap_index.frameworks.python.evaluation import (
    Call,
    added_by,
    configured,
    history_of,
    is_constant,
    items,
    occasions,
    text,
    texts,
)
from lodemap_index.frameworks.python.views import is_as_view, keys_of
from lodemap_index.model.declarations import END
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import ModuleValue
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import Mount, Route, content_of, mounted, place_of
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.url_patterns import from_angles, parameter

_DECLARING = ("path", "re_path", "url")


def _is_urls(term: Term) -> bool:
    """Of a router or of an admin site."""
    return term.receiver is not None and term.text in ("urls", "get_urls")


class Urlconfs:
    """A list of patterns is known by its module's path, or else by the call that includes it."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._endpoints: list[tuple[Hashable, Route]] = []
        self._mounts: list[Mount] = []
        self._read: set[Hashable] = set()
        self._declared: set[Term] = set()

    def routes(self) -> Iterator[Route]:
        code = self._code
        modules = list(code.each(code.files("python", "urlpatterns")))
        for value in configured(code, "ROOT_URLCONF"):
            for path in filter(
                None, (module_at(code, value.path, t) for t in texts(code, Source(value)))
            ):
                self._mounts.append(Mount(None, path, "/", through=around_requests(code)))
                self._module(path)
        # A reusable application leaves it to others to include its URLs.
        for path in modules:
            calls = code.terms(path).of_kind("call", *_DECLARING)
            if not self._declared.intersection(calls):
                self._module(path)
        included = {mount.child for mount in self._mounts}
        self._mounts += [
            Mount(None, path, f"{HOLE}/", _namespace(self._app_name(path)), around_requests(code))
            for path in modules
            if path not in included
        ]
        return mounted(self._endpoints, self._mounts, add)

    def _variable(self, path: str, name: str) -> list[Term]:
        code = self._code
        decls = code.r.member((ModuleValue(code.query.unit(path)),), name).decls
        return history_of(code, decls[-1], name, code.terms(path).root, END) if decls else []

    def _app_name(self, path: str) -> str:
        found = self._variable(path, "app_name")
        return text(self._code, Source(found[0])) if found else ""

    def _module(self, path: str) -> None:
        if path not in self._read:
            self._read.add(path)
            self._add(path, added_by(self._code, self._variable(path, "urlpatterns"), {}, _is_urls))

    def _list(self, key: Hashable, listed: Source | None) -> None:
        self._add(key, items(self._code, listed, _is_urls))

    def _add(self, key: Hashable, entries: Iterable[Source]) -> None:
        code = self._code
        for entry in entries:
            found = occasions(code, entry) if entry.term.kind == "call" else [Call(*entry)]
            for call in found:
                for term, given in flow.follow(code, Source(*call[:2]), until=self._is_entry):
                    own = (key, term, *(value.term for value in given.values()))
                    if own not in self._read:
                        self._read.add(own)
                        self._entry(key, own, call if term == call.term else Call(term, given))

    def _is_entry(self, term: Term) -> bool:
        return _is_urls(term) or (term.kind == "call" and self._name(term) in _DECLARING)

    def _name(self, call: Term) -> str:
        return self._code.name_in(call, *PACKAGES)

    def _entry(self, key: Hashable, own: Hashable, call: Call) -> None:
        name = self._name(call.term) if call.term.kind == "call" else ""
        if name in _DECLARING:
            self._pattern(
                key, (call.term, *(each.term for each in call.given.values())), call, name
            )
        elif _is_urls(call.term):
            self._generated(key, call)
        elif name == "i18n_patterns":
            is_bare = is_constant(call.keyword("prefix_default_language"), "False")
            self._mounts.append(Mount(key, own, "" if is_bare else f"{parameter('language')}/"))
            for each in call.term.arguments:
                listed = Source(each, call.given)
                self._add(own, items(self._code, listed, _is_urls))
        elif name == "format_suffix_patterns":
            self._list(key, call.argument(0, "urlpatterns"))

    def _pattern(self, key: Hashable, own: Hashable, call: Call, function: str) -> None:
        code = self._code
        self._declared.add(call.term)
        path, view = call.argument(0, "route", "regex"), call.argument(1, "view")
        if path is None:
            return
        if path.term.kind == "call" and code.name_in(path.term, "django.utils.translation"):
            path = Call(*path).argument(0) or path
        spelled = texts(code, path)
        patterns = [
            each
            for one in spelled
            for each in ([from_angles(one)] if function == "path" else from_regex(one))
        ]
        written = (content_of(path.term),)
        ends = flow.follow(code, view, until=lambda t: _is_urls(t) or is_as_view(t)) if view else []
        included = [each for end in ends for each in self._included(own, end)]
        for child, namespace in included:
            self._mounts += [
                Mount(key, child, p, _namespace(namespace), (), written) for p in patterns
            ]
        if included or any(code.name_in(end.term, "django") == "include" for end in ends):
            return
        name, place = text(code, call.argument(3, "name")), place_of(call.term)
        keys = keys_of(code, call.argument(2, "kwargs"))
        for method, handler, through in handlings(code, view):
            route = Route(method, "", place, handler, name, through, written, defaults=keys)
            # Any method of a class, or of its generic base, may read `self.kwargs`.
            route = replace(route, shares_parameters=bool(handler and handler.is_member))
            self._endpoints += [(key, replace(route, pattern=pattern)) for pattern in patterns]

    def _included(self, own: Hashable, view: Source) -> Iterator[tuple[Hashable, str]]:
        """The lists of patterns that stand in the place of a view, each with its namespace."""
        code, call = self._code, Call(*view)
        if _is_urls(view.term):
            self._add(own, [view])
            yield own, "admin" if admin.is_site(code, call.receiver) else ""
        elif view.term.kind == "list":
            yield from self._lists(own, view, "")
        elif code.name_in(view.term, "django") == "include" and (given := call.argument(0, "arg")):
            yield from self._lists(own, given, text(code, call.argument(1, "namespace")))

    def _lists(
        self, own: Hashable, listed: Source, namespace: str
    ) -> Iterator[tuple[Hashable, str]]:
        code = self._code
        for end in flow.follow(code, listed, until=_is_urls):
            term, given = end
            is_tuple = term.kind == "list" and code.text(term.path)[term.start] != ord("[")
            names = [text(code, Source(part, given)) for part in term.parts[1:] if is_tuple]
            if (
                names
                and all(part.kind != "call" for part in term.parts[1:])
                and HOLE not in names[0]
            ):
                # Templates and `reverse` go by the application's name as well as the instance's.
                for name in dict.fromkeys([names[0], namespace or names[-1]]):
                    yield from self._lists(own, Source(term.parts[0], given), name)
                continue
            paths = [term.path] if term.kind == "file" else []
            paths += filter(None, (module_at(code, term.path, each) for each in texts(code, end)))
            for path in paths:
                self._module(path)
                app_name = self._app_name(path)
                yield from ((path, name) for name in {namespace or app_name, app_name or namespace})
            if not paths:
                self._list(own, listed)
                yield own, namespace

    def _generated(self, key: Hashable, urls: Call) -> None:
        code = self._code
        for router in routers.routers_of(code, urls.receiver):
            self._endpoints += [(key, route) for route in routers.routes_of(code, router)]
        if admin.is_site(code, urls.receiver):
            for prefix, listed in admin.added_patterns(code):
                self._mounts.append(Mount(key, listed.term, prefix))
                self._list(listed.term, listed)
        for made in flow.follow(code, urls.receiver) if urls.receiver else ():
            if made.term.kind == "file":
                self._list(key, Source(urls.term, urls.given))
            for owner in code.decls(made.term) if made.term.kind == "call" else ():
                # A router or a site of ours may add patterns anywhere in its methods.
                terms = (term for body in classes.bodies(code, owner) for term in body.walk())
                self._add(
                    key, [Source(t) for t in terms if t.kind == "call" and t.text in _DECLARING]
                )


def _namespace(name: str) -> str:
    return name and f"{name}:"
