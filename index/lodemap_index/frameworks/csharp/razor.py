"""Razor: views, pages and components, what renders them, and the types that they name."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from lodemap_index.frameworks.csharp.classes import home_of
from lodemap_index.frameworks.csharp.controllers import action_of, controller_of
from lodemap_index.frameworks.csharp.pages import HANDLER
from lodemap_index.frameworks.csharp.razor_names import (
    ENDINGS,
    class_of,
    folders_above,
    meaning_in,
    razor_files,
    scanned,
    type_named,
)
from lodemap_index.frameworks.csharp.razor_syntax import ITEM, Word
from lodemap_index.languages.csharp.scanning import INDEXER
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import NOTHING, UNRESOLVED, Decl, Instance, Resolution, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning, meaning_of
from lodemap_index.wiring.routes import Place, content_of
from lodemap_index.wiring.strings import strings
from lodemap_index.wiring.templates import Inclusion, Rendering, Template, TemplateEngine

_INCLUDING = ("Partial", "PartialAsync", "RenderPartial", "RenderPartialAsync", "Layout")
_RENDERING = ("View", "PartialView", "Partial")
_RENDERS = re.compile(rb"\b(?:View|PartialView|Partial)\(")


class Razor(TemplateEngine):
    def is_used(self, code: Code) -> bool:
        return any(path.endswith(ENDINGS) for path in code.snapshot.not_code)

    def is_template(self, code: Code, path: str) -> bool:
        return path.endswith(ENDINGS)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_visible = decl.is_member or decl.binding.kind in ("class", "interface", "enum")
        return (decl.binding.name,) if decl.unit.language.name == "csharp" and is_visible else ()

    def parse(self, code: Code, path: str) -> Template:
        found = scanned(code, path)
        named = [given[0] for name, given in found.calls if name in _INCLUDING and given]
        for tag in found.tags:
            if tag.name.text == "partial" and "name" in tag.attributes:
                named.append(tag.attributes["name"][1])
            elif path.endswith(".razor") and tag.name.text[0].isupper() and not tag.is_closing:
                named.append(tag.name)
        named += found.directives.get("layout", ())
        known = [word for word in named if self.find(code, word.text, path)]
        return Template(found.chains, [Inclusion(*word, {}, inherits=False) for word in known])

    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        if near.endswith(".razor"):
            found = _components(code).get(name.rpartition(".")[2], [])
            return [path for path in found if home_of(code, path) == home_of(code, near)] or found
        above = list(folders_above(code, near))
        shared = (posixpath.join(f, s) for f in above for s in ("Views/Shared", "Pages/Shared"))
        return _view(code, name, near, [*above, *shared])

    def may_render(self, code: Code, path: str) -> bool:
        is_code = path.endswith(".cs")
        return path.endswith(".cshtml.cs") or (is_code and bool(_RENDERS.search(code.text(path))))

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        """The class that goes with a page, or that a view's folder is named after."""
        folder = posixpath.basename(posixpath.dirname(path))
        names = (folder, f"{folder}Controller", f"{folder}ViewComponent")
        found = code.files("csharp", *names) if folder and path.endswith(".cshtml") else []
        behind = [f"{path}.cs"] if code.snapshot.has(f"{path}.cs") else []
        return [each for each in (*found, *behind) if self.may_render(code, each)]

    def renderings(self, code: Code, path: str) -> Iterator[Rendering]:
        for call in code.terms(path).of_kind("call", *_RENDERING):
            yield from _rendered_by(code, call) if not code.decls(call) else ()
        if code.snapshot.has(page := path.removesuffix(".cs")):
            for method in code.terms(path).of_kind("function"):
                if HANDLER.fullmatch(method.text) and method.type:
                    place = Place(path, method.type.start - 1, method.type.start)
                    yield Rendering(place, [page], _no_context)

    def in_every_context(self, code: Code, path: str, name: str) -> Resolution:
        return meaning_in(code, path, name)

    def attribute(self, code: Code, receivers: Values, name: str) -> Resolution:
        r = code.r
        if name == ITEM:
            return Resolution((), r.project(r.values_of(r.member(receivers, INDEXER)), "result"))
        if (found := r.member(receivers, name)).hits:
            return found
        # `DisplayNameFor` takes a member of the elements, and a method may be an extension.
        held = r.member(r.project(receivers, "element"), name)
        is_property = held.decls and all(d.binding.kind == "property" for d in held.decls)
        return held if is_property and name not in ("Count", "Length") else UNRESOLVED

    def links(self, code: Code, path: str) -> Iterator[Link]:
        yield from (link for link in super().links(code, path) if link.start < link.end)
        if self.is_template(code, path):
            yield from _to_types(code, path)
            yield from self._to_components(code, path) if path.endswith(".razor") else ()
        else:
            yield from _to_actions(code, path)

    def _to_components(self, code: Code, path: str) -> Iterator[Link]:
        for tag in scanned(code, path).tags:
            found = self.find(code, tag.name.text, path) if tag.name.text[0].isupper() else ()
            for (text, _, end), _ in tag.attributes.values() if len(found) == 1 else ():
                name = text.removeprefix("@bind-")
                meaning = partial(_parameter, found[0], name)
                yield Link(path, end - len(name.encode()), end, name, meaning)


def _no_context(code: Code, name: str) -> Resolution:
    """A view declares the type of its model itself."""
    return NOTHING


@remembered
def _components(code: Code) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in razor_files(code):
        found.setdefault(posixpath.basename(path).removesuffix(".razor"), []).append(path)
    return found


def _view(code: Code, name: str, near: str, folders: list[str]) -> list[str]:
    if name.startswith(("~/", "/")):
        folders, name = [home_of(code, near)], name.lstrip("~/")
    file = name if name.endswith(".cshtml") else f"{name}.cshtml"
    paths = (posixpath.normpath(posixpath.join(folder, file)) for folder in folders)
    return [path for path in paths if code.snapshot.has(path)][:1]


def _rendered_by(code: Code, call: Term) -> Iterator[Rendering]:
    owner, method = call.enclosing("class"), _method_of(call)
    if owner is None or method is None:
        return
    if controller := controller_of(code, owner):
        area, folder, default = controller.area, controller.name, action_of(code, [method])
    else:
        area, default = "", "Default"
        folder = f"Shared/Components/{owner.text.removesuffix('ViewComponent')}"
    home = home_of(code, call.path)
    roots = [f"Areas/{area}/Views"] * bool(area) + ["Views", "Pages"]
    folders = [posixpath.join(home, root, each) for root in roots for each in (folder, "Shared")]
    given = _view_name(code, call)
    place = Place(call.path, call.at, call.text_end)
    for name in strings(code, given) or [default]:
        if found := _view(code, name, call.path, [*folders, posixpath.dirname(call.path)]):
            is_spelled = given is not None and given.kind == "text"
            yield Rendering(
                content_of(given) if given and is_spelled else place, found, _no_context
            )


def _view_name(code: Code, call: Term) -> Term | None:
    """`View` takes a name, a model or both."""
    first = call.argument(0, "viewName")
    if first is None or first.kind in ("text", "join") or call.arguments[1:]:
        return first
    types = [value.decl.binding.name for value in code.values(first) if isinstance(value, Instance)]
    return first if "String" in types else None


def _method_of(term: Term) -> Term | None:
    above = term.enclosing("function")
    return above if above is None or above.parent == term.enclosing("class") else _method_of(above)


def _to_actions(code: Code, path: str) -> Iterator[Link]:
    """`View()` looks for the file of its action's name, which a rename has to point out."""
    for call in code.terms(path).of_kind("call", "View", "PartialView"):
        method, owner = _method_of(call), call.enclosing("class")
        if method and owner and not _view_name(code, call) and controller_of(code, owner):
            meaning = Meaning(tuple(code.decls(method)), (), is_certain=False)
            if action_of(code, [method]) == method.text.removesuffix("Async"):
                yield Link(path, call.at, call.text_end, method.text, partial(_known, meaning))


def _known(meaning: Meaning, code: Code) -> Meaning:
    return meaning


def _to_types(code: Code, path: str) -> Iterator[Link]:
    found = scanned(code, path)
    written = [
        *found.types,
        *(w for d in ("model", "inherits") for w in found.directives.get(d, ())),
    ]
    written += [Word(w.text.rpartition(" ")[0], *w[1:]) for w in found.directives.get("inject", ())]
    for text, start, _ in written:
        for each in re.finditer(rb"(\w+)(?:\.(\w+))*", text.encode()):
            for step in re.finditer(rb"\w+", each[0]):
                name, at = each[0][: step.end()].decode(), start + each.start()
                meaning = partial(_type, path, name)
                yield Link(path, at + step.start(), at + step.end(), step[0].decode(), meaning)


def _type(path: str, name: str, code: Code) -> Meaning:
    return Meaning(tuple(decls)) if (decls := type_named(code, path, name)) else UNKNOWN_MEANING


def _parameter(component: str, name: str, code: Code) -> Meaning:
    found = code.r.member(tuple(map(Instance, class_of(code, component)[:1])), name)
    return meaning_of(found) if found.decls else UNKNOWN_MEANING


FRAMEWORK = Razor()
