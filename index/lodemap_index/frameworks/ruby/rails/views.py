"""Views: which action renders each, and what its instance variables and helpers are."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from lodemap_index.frameworks.ruby.rails import controllers, erb, records
from lodemap_index.frameworks.ruby.rails.calls import first_of, macros, option, words
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.spec import PACKAGE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.modules import exported
from lodemap_index.resolve.values import NOTHING, UNKNOWN_VALUES, Decl, Resolution, Values, combine
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.embedded import EmbeddingEngine
from lodemap_index.wiring.inflection import plural
from lodemap_index.wiring.nearness import nearest
from lodemap_index.wiring.routes import Place, content_of
from lodemap_index.wiring.templates import Rendering, Template, templates

_VIEW = re.compile(
    r"(?:^|/)app/(?:views|components)/([^.]+)(?:\.[\w+-]+)*\.(?:erb|haml|slim|j?builder)$"
)
_LOADED = re.compile(r"(?:^|/)(?:app|lib)/")
_RENDERING = ("render", "render_to_string")


class Views(EmbeddingEngine):
    calls_implicitly = True

    def is_template(self, code: Code, path: str) -> bool:
        return bool(_name_of(path))

    def parse(self, code: Code, path: str) -> Template:
        return erb.parse(code, path) if erb.is_read(path) else Template()

    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        found = _named(code, name, posixpath.dirname(_name_of(near)), near)
        for wanted in posixpath.basename(near).split(".")[1], "html":
            if alike := [path for path in found if f".{wanted}." in path]:
                return alike
        return found

    def may_render(self, code: Code, path: str) -> bool:
        if code.language_of(path) != "ruby" or "app/" not in path:
            return False
        is_owner = controllers.name_of(path) or "app/components/" in path
        return bool(is_owner) or code.mentions(path, *_RENDERING)

    def renderings(self, code: Code, path: str) -> Iterator[Rendering]:
        yield from _implicit(code, path)
        folder, text = controllers.name_of(path), code.text(path)
        for call in code.terms(path).of_kind("call", *_RENDERING, "layout"):
            context = partial(_given, call.enclosing("class"), None, erb.locals_of(call))
            for word, name in _rendered(call, "helpers/" in path or "components/" in path):
                if call.text != "layout" or not text.startswith(b":", word.start):
                    for found in _named(code, name, folder, path):
                        yield Rendering(content_of(word), [found], context)

    def in_every_context(self, code: Code, path: str, name: str) -> Resolution:
        if name[:1].isupper():
            found = exported(code.r, code.r.unit(PACKAGE, BY_DIALECT["ruby"]), name)
            return found if found.decls else NOTHING
        return NOTHING if name.startswith("@") or "app/components/" in path else _helper(code, name)

    def is_inherited(self, name: str) -> bool:
        return name.startswith("@")

    def member_of(self, code: Code, receivers: Values, name: str) -> Resolution:
        found = code.r.member(receivers, name)
        given = UNKNOWN_VALUES if found.hits else records.result_of(code, receivers, name)
        return found if given == UNKNOWN_VALUES else found._replace(rest=given)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_local = decl.binding.kind in ("variable", "parameter")
        return () if is_local or decl.unit.language.name != "ruby" else (decl.binding.name,)

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        if not (name := _name_of(path)):
            return ()
        folder, last = posixpath.split(name)
        owner = controllers.file_of(
            code, name.removeprefix("layouts/") if folder == "layouts" else folder, path
        )
        component = f"{path.rpartition(name)[0]}{name}.rb"
        found = [each for each in (owner, component) if each and code.snapshot.has(each)]
        if last.startswith("_") and plural(last[1:]) == folder:
            found += [each for each in templates(code, self) if code.mentions(each, folder)]
        return found

    def rename_warning(self, code: Code, decl: Decl) -> str:
        if decl.binding.kind == "class":
            return _loading_warning(code, decl)
        is_action = decl.binding.kind == "method" and controllers.name_of(decl.unit.path)
        if not is_action or (method := code.term_of(decl)) is None:
            return ""
        found = [
            r.templates[0] for r in _implicit(code, method.path) if r.place.start == method.start
        ]
        return (
            f"{', '.join(found)} goes by the name {method.text}; move it to match" if found else ""
        )


def _loading_warning(code: Code, decl: Decl) -> str:
    """Rails loads a class from the file of its name, and finds its views likewise."""
    path, name = decl.unit.path, decl.binding.name
    if decl.unit.language.name != "ruby" or not _LOADED.search(path):
        return ""
    if (holder := controllers.class_in(code, path)) is None or holder.text != name:
        return ""
    folders = {posixpath.dirname(each.templates[0]) for each in _implicit(code, path)}
    views = f", and templates in {', '.join(sorted(folders))}" if folders else ""
    return f"Rails finds {path}{views} by the name {name}; move what goes by it to match"


def _name_of(path: str) -> str:
    """Such as `books/_form`."""
    return found[1] if "app/" in path and (found := _VIEW.search(path)) else ""


@remembered
def _folders(code: Code) -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in templates(code, FRAMEWORK):
        folder, last = posixpath.split(_name_of(path))
        found[folder][last].append(path)
    return found


def _named(code: Code, name: str, folder: str, near: str) -> list[str]:
    """A template in each of its formats. A name with no folder may also be the application's."""
    given, last = posixpath.split(name)
    for each in [given.strip("/")] if given else [folder, "application"]:
        found = _folders(code).get(each, {}).get(last, [])
        if best := nearest(found, near):
            return [path for path in found if posixpath.dirname(path) == posixpath.dirname(best)]
    return []


def _rendered(call: Term, is_view: bool) -> Iterator[tuple[Term, str]]:
    first = first_of(call)
    is_layout = call.text == "layout"
    for word in words(first if is_layout else option(call, "layout")):
        yield word, f"layouts/{word.text.removeprefix('layouts/')}"
    for word in words(option(call, "partial"), first if is_view else None):
        yield word, erb.partial_name(word.text)
    for word in words(option(call, "action", "template"), None if is_view or is_layout else first):
        yield word, word.text


def _implicit(code: Code, path: str) -> Iterator[Rendering]:
    """What is rendered for having the name of an action, a controller or a component."""
    if (holder := controllers.class_in(code, path)) is None:
        return
    keyword = Place(path, holder.start, holder.start + len("class"))
    if "app/components/" in path:
        name = path.rpartition("app/components/")[2].removesuffix(".rb")
        for found in _named(code, f"/{name}", "", path):
            yield Rendering(keyword, [found], partial(_own, holder))
    if not (folder := controllers.name_of(path)):
        return
    methods = {each.text: each for each in holder.of_kind("function")}
    for name in _folders(code).get(folder, {}):
        method = methods.get(name)
        place = Place(path, method.start, method.start + len("def")) if method else keyword
        for found in () if name.startswith("_") else _named(code, name, folder, path):
            yield Rendering(place, [found], partial(_given, holder, method, ()))
    for found in _named(code, f"layouts/{folder}", "", path):
        yield Rendering(keyword, [found], partial(_given, holder, None, ()))


def _own(holder: Term, code: Code, name: str) -> Resolution:
    return found if (found := controllers.member_of(code, holder, name)).decls else NOTHING


def _given(
    holder: Term | None, action: Term | None, pairs: Sequence[Term], code: Code, name: str
) -> Resolution:
    if not name.startswith("@"):
        values = [code.values(pair.value) for pair in pairs if pair.text == name]
        return Resolution((), values[0]) if values else NOTHING
    found = _own(holder, code, name) if holder else NOTHING
    # Another action may keep something else in the same variable.
    own = [
        hit
        for hit in found.hits
        if action and hit.decl.unit.path == action.path
        if action.start <= hit.decl.binding.at < action.end
    ]
    return found._replace(hits=tuple(own)) if own else found


@remembered
def _helper(code: Code, name: str) -> Resolution:
    """Every view has all the modules in `app/helpers`, and what controllers pass on."""
    paths = [p for p in code.files("ruby", name) if "app/helpers/" in p or "controllers/" in p]
    paths = [p for p in paths if "app/helpers/" in p or code.mentions(p, "helper_method")]
    found = [
        _own(holder, code, name)
        for holder in code.find(paths, "class")
        if ("app/helpers/" in holder.path and holder.text.endswith("Helper"))
        or any(w.text == name for c in macros(holder, "helper_method") for w in words(*c.arguments))
    ]
    return combine([each for each in found if each != NOTHING] or [NOTHING])


FRAMEWORK = Views()
