"""Django's template language: its libraries of tags, generic views and context processors."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from lodemap_index.frameworks.python.django_models.schema import is_model, user_model
from lodemap_index.frameworks.python.django_routes.settings import context_processors
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.frameworks.python.templates import contexts, dialects, generic_views
from lodemap_index.frameworks.python.templates.engine import Engine
from lodemap_index.frameworks.python.templates.helpers import Helper, registered
from lodemap_index.frameworks.python.templates.parsing import HelperKind, Page
from lodemap_index.resolve.values import Decl, Instance, Resolution
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import Link, link_to_files
from lodemap_index.wiring.routes import Place
from lodemap_index.wiring.templates import Rendering

_KINDS: dict[str, HelperKind] = {
    "filter": "filter",
    "tag": "tag",
    "simple_tag": "tag",
    "simple_block_tag": "tag",
    "inclusion_tag": "tag",
}
_REGISTERS = re.compile(rb"Library\(|register\.(%b)\b" % "|".join(_KINDS).encode())


class DjangoTemplates(Engine):
    calls_implicitly, is_jinja = True, False

    def is_used(self, code: Code) -> bool:
        return is_library(code, "django")

    def is_template(self, code: Code, path: str) -> bool:
        return dialects.is_djangos(code, path)

    def in_code(self, code: Code, path: str) -> Iterator[Rendering]:
        yield from super().in_code(code, path)
        for term in code.terms(path).of_kind("class"):
            for view in code.decls(term) if term.type else ():
                names = generic_views.default_templates(code, view)
                if found := [each for name in names for each in self.find(code, name, path)]:
                    keyword = Place(path, term.at - len("class "), term.at - 1)
                    yield Rendering(keyword, found, partial(generic_views.context, view))

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        return [*super().linking_to_file(code, path), *generic_views.files_with_views(code, path)]

    def remark(self, code: Code, decl: Decl) -> str:
        is_viewed = decl.binding.kind == "class" and is_model(code, decl)
        if not is_viewed or not (names := generic_views.named_after(code, decl)):
            return ""
        made = f"generic views make these of the name {decl.binding.name}: {', '.join(names)}"
        return f"{made}; a table may be named after it too"

    def in_every_context(self, code: Code, path: str, name: str) -> Resolution:
        return _from_processors(code, name)

    def helpers(self, code: Code) -> Iterator[Helper]:
        paths = code.files("python", "Library", "register", having=_REGISTERS)
        members = code.find(paths, "member", *_KINDS)
        for member in (each for each in members if each.parts[0].kind == "name"):
            if flow.makers(code, member.receiver, ["Library"], "django"):
                for each in registered(code, member, _KINDS[member.text]):
                    # Its closing tag is named after it too.
                    is_paired = member.text == "simple_block_tag" and each.respell
                    yield each._replace(respell=lambda new: "") if is_paired else each

    def in_reach(self, page: Page, found: list[Helper]) -> list[Helper]:
        loaded = [token.text for token in page.libraries]
        return [each for each in found if _library_name(each.path) in loaded]

    def links(self, code: Code, path: str) -> Iterator[Link]:
        yield from super().links(code, path)
        for name, start, end in (
            self.page(code, path).libraries if self.is_template(code, path) else ()
        ):
            if found := _libraries(code).get(name):
                yield link_to_files(Place(path, start, end), found)


@remembered
def _from_processors(code: Code, name: str) -> Resolution:
    entries = list(contexts.returned_by(code, context_processors(code), name))
    if name == "user" and not any(entries) and (models := user_model(code)):
        return Resolution((), tuple(map(Instance, models)))
    return contexts.variable(code, entries)


def _library_name(path: str) -> str:
    return posixpath.basename(path.removesuffix("/__init__.py")).removesuffix(".py")


@remembered
def _libraries(code: Code) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in code.files("python", "Library"):
        if "templatetags/" in path:
            found.setdefault(_library_name(path), []).append(path)
    return found


FRAMEWORK = DjangoTemplates()
