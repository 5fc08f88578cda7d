"""What the two engines do alike: find templates, and link their helpers and URLs."""

import posixpath
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Final

from lodemap_index.db.lru_cache import LruCache
from lodemap_index.frameworks.html import method_of_url
from lodemap_index.frameworks.python.templates import renderings
from lodemap_index.frameworks.python.templates.helpers import Helper
from lodemap_index.frameworks.python.templates.parsing import HelperKind, Page, parse
from lodemap_index.frameworks.python.templates.scanning import Token
from lodemap_index.resolve.values import NOTHING, Decl, Resolution, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Place
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.templates import Context, Rendering, TemplateEngine, parsed, templates

_ROOT = re.compile(r"(?:templates?|jinja2)/")
_NAMES_ONE = re.compile(rb"""[\w}]\.[a-z][a-z0-9]{1,5}["']|render|[tT]emplate|View|model *=""")
_MOST_BYTES: Final = 32_000_000
_MOST_MATCHES: Final = 60


class Engine(TemplateEngine):
    is_jinja: bool

    def __init__(self) -> None:
        self._pages: LruCache[Page] = LruCache(_MOST_BYTES)
        """By content, so that an edit elsewhere has no template read again."""

    @abstractmethod
    def helpers(self, code: Code) -> Iterable[Helper]: ...

    def in_reach(self, page: Page, found: list[Helper]) -> list[Helper]:
        """Those of a name that a template is sure to see."""
        return found

    def page(self, code: Code, path: str) -> Page:
        found = parsed(code, self, path)
        assert isinstance(found, Page)
        return found

    def parse(self, code: Code, path: str) -> Page:
        text, digest = code.text(path), code.snapshot.digest(path)
        if (known := self._pages.get(digest)) is None:
            known = self._pages.put(digest, parse(text, self.is_jinja), 20 * len(text))
        return known

    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        if name.startswith(("./", "../")) and self.is_template(code, near):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(near), name))
            return [path] if code.snapshot.has(path) else []
        named = _by_name(code, self)
        found = named.get(name.lstrip("/"), []) if HOLE not in name else _matching(named, name)
        # One that overrides another may extend it by their common name.
        return [path for path in found if path != near] or found

    def may_render(self, code: Code, path: str) -> bool:
        is_python = code.language_of(path) == "python"
        return is_python and bool(templates(code, self)) and _may_name(code, path)

    def renderings(self, code: Code, path: str) -> Iterator[Rendering]:
        for each in self.in_code(code, path):
            yield each._replace(context=partial(self._completed, each.context, path))

    def in_code(self, code: Code, path: str) -> Iterator[Rendering]:
        return renderings.renderings_in(code, path, lambda name: self.find(code, name, path))

    def _completed(self, context: Context, path: str, code: Code, name: str) -> Resolution:
        """One view may give a variable that the template otherwise has from a context processor."""
        found = context(code, name)
        return self.in_every_context(code, path, name) if found == NOTHING else found

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        return renderings.computing_names(code) if self.is_template(code, path) else ()

    def attribute(self, code: Code, receivers: Values, name: str) -> Resolution:
        # A dot also looks up keys, so a form's `title` may be named after a model's.
        found = code.r.member(receivers, name)
        return found if found.hits else found._replace(open=True)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        if decl.binding.kind == "parameter" and decl.owner and self._names_of(code, decl.owner):
            return (decl.binding.name,)
        others = self._names_of(code, decl)
        return (decl.binding.name, *others) if others or _is_reachable(decl) else ()

    def _names_of(self, code: Code, decl: Decl) -> list[str]:
        """As a helper."""
        is_helper = decl.binding.kind in ("function", "class", "method")
        named = _helpers(code, self).items() if is_helper else ()
        return [name for name, each in named if any(helper.decl == decl for helper in each)]

    def may_link(self, code: Code, path: str, start: int, end: int) -> bool:
        return False  # Those of Python's code lead to files.

    def links(self, code: Code, path: str) -> Iterator[Link]:
        yield from super().links(code, path)
        page = self.page(code, path) if self.is_template(code, path) else Page()
        for kind, token in page.helpers:
            yield from self.helper_links(code, path, kind, token)
        for kind, name, word in page.keywords:
            for link in self.helper_links(code, path, kind, word._replace(text=name)):
                # A variable of the context may hide a global.
                meaning = partial(_parameter, link, word.text, kind != "global")
                yield Link(path, word.start, word.end, word.text, meaning)

    def helper_links(self, code: Code, path: str, kind: HelperKind, word: Token) -> Iterator[Link]:
        if found := [each for each in _helpers(code, self).get(word.text, ()) if each.kind == kind]:
            seen = self.in_reach(self.page(code, path), found)
            decls = tuple(dict.fromkeys(each.decl for each in seen or found))
            meaning = Meaning(decls, (), bool(seen) and len(decls) == 1)
            respell = (seen or found)[0].respell
            yield Link(path, word.start, word.end, word.text, lambda code: meaning, respell)

    def requesting(self, code: Code) -> Iterable[str]:
        return [path for path in templates(code, self) if code.mentions(path, "url", "url_for")]

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        for (name, start, end), tag_start, last in self.page(code, path).urls:
            method = method_of_url(code, path, tag_start)
            yield Request(Place(path, start, end), "", method, name, Place(path, end + 1, last))


def _parameter(helper: Link, name: str, is_certain: bool, code: Code) -> Meaning:
    called = helper.meaning(code)
    taken = [Decl(each.unit, number) for each in called.decls for number in each.binding.params]
    found = tuple(each for each in taken if each.binding.name == name)
    return Meaning(found, (), is_certain and called.is_certain) if found else UNKNOWN_MEANING


def _is_reachable(decl: Decl) -> bool:
    """A template's first name is a variable, so it reaches only what a class or a module holds."""
    return decl.is_member or (decl.owner is None and decl.binding.kind != "parameter")


@remembered
def _may_name(code: Code, path: str) -> bool:
    return bool(_NAMES_ONE.search(code.text(path)))


@remembered
def _helpers(code: Code, engine: Engine) -> dict[str, list[Helper]]:
    found = defaultdict(list)
    for helper in engine.helpers(code):
        found[helper.name].append(helper)
    return found


@remembered
def _by_name(code: Code, engine: Engine) -> dict[str, list[str]]:
    """A name starts below a folder of templates. Outside any, it may start at any folder."""
    rooted, others = defaultdict(list), defaultdict(list)
    for path in templates(code, engine):
        for root in _ROOT.finditer(path):
            rooted[path[root.end() :]].append(path)
        steps = path.split("/")
        for count in range(len(steps)):
            others["/".join(steps[count:])].append(path)
    return others | rooted


def _matching(named: dict[str, list[str]], name: str) -> list[str]:
    """For `emails/{kind}.html`. A name that is little but a hole may be any template."""
    first, *_, last = name.split(HOLE)
    if len(first + last.rpartition(".")[0]) < 3:
        return []
    fitting = [each for each in named if each.startswith(first) and each.endswith(last)]
    found = list(dict.fromkeys(path for each in fitting for path in named[each]))
    return found if len(found) <= _MOST_MATCHES else []
