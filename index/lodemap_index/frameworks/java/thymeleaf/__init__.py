"""Thymeleaf, as Spring MVC's views. `views.py` reads controllers, and `parser.py` templates."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lodemap_index.db.lru_cache import LruCache
from lodemap_index.frameworks.java import beans, sources
from lodemap_index.frameworks.java.spring import settings
from lodemap_index.frameworks.java.thymeleaf import parser, views
from lodemap_index.resolve.generated import as_written
from lodemap_index.resolve.values import Decl, Instance, Resolution, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import FILE, UNKNOWN_MEANING, Link, Meaning, either
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Place
from lodemap_index.wiring.templates import Rendering, Template, TemplateEngine, templates
from lodemap_index.wiring.url_patterns import joined

_NAME = re.compile(r"(?:^|/)(?:templates|WEB-INF/(?:views?|thymeleaf))/(.+)\.html$")
_WEIGHT = 600
_recent: "LruCache[parser.Page]" = LruCache(32_000_000)


class Thymeleaf(TemplateEngine):
    calls_implicitly = True

    def is_template(self, code: Code, path: str) -> bool:
        return path.endswith(".html") and bool(_NAME.search(path))

    def parse(self, code: Code, path: str) -> Template:
        return _page(code, path).template

    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        if not name and self.is_template(code, near):
            return [near]
        found = _by_name(code).get(name.strip("/").removesuffix(".html"), [])
        return [p for p in found if sources.module_of(p) == sources.module_of(near)] or found

    def may_render(self, code: Code, path: str) -> bool:
        return path in views.rendering(code) if _by_name(code) else False

    def renderings(self, code: Code, path: str) -> Iterator[Rendering]:
        for place, name, context in views.views(code, path):
            if found := self.find(code, name, path):
                yield Rendering(place, found, context)

    def linking_to_file(self, code: Code, path: str) -> Iterable[str]:
        return [path, *views.naming_by_constant(code, path)] if self.is_template(code, path) else []

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_ours = decl.is_member and decl.unit.language.name in sources.LANGUAGES
        return beans.spellings(decl) if is_ours and _by_name(code) else ()

    def attribute(self, code: Code, receivers: Values, name: str) -> Resolution:
        """Each type has its own way to give a property: a getter, a field, or a key."""
        found = {each: beans.reader(code, (each,), name) for each in receivers}
        return either([r if r.hits else code.r.member((each,), name) for each, r in found.items()])

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for link in super().links(code, path):
            yield link if link.name == FILE else replace(link, meaning=partial(_meaning, link))

    def requesting(self, code: Code) -> Iterable[str]:
        return templates(code, self)

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        base = settings.context_path(code, path)
        for span, url, method in _page(code, path).urls:
            whole = joined(base, url) if url.startswith("/") and url[1:2] != "/" else url
            # A relative one depends on the URL of the page.
            yield Request(
                Place(path, *span), whole, method, is_certain="/" in url[:1] or "//" in url
            )


def _meaning(link: Link, code: Code) -> Meaning:
    found, page = link.meaning(code), _page(code, link.path)
    if link.start in page.called:
        is_method = found.decls and all(decl.binding.name == link.name for decl in found.decls)
        is_one = found.is_certain and not found.decls[1:]
        return found._replace(is_certain=is_one) if is_method else UNKNOWN_MEANING
    found = beans.named_as(link.name, found)
    if link.start not in page.bound:
        return found
    # A form's field is set too, so it keeps its name unless both accessors change theirs.
    owners = tuple([Instance(decl.owner) for decl in found.decls if decl.owner])
    decls = tuple(dict.fromkeys([*found.decls, *beans.writer(code, owners, link.name).decls]))
    is_one = len(set(map(as_written, decls))) <= 1
    return found._replace(decls=decls, respell=found.respell if is_one else lambda new: "")


@remembered
def _by_name(code: Code) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in code.snapshot.not_code:
        if path.endswith(".html") and (named := _NAME.search(path)):
            found[named[1]].append(path)
    return found


@remembered
def _page(code: Code, path: str) -> parser.Page:
    """It outlasts edits to other files, unless they change the fragments that it calls."""

    def parameters(template: str, fragment: str) -> list[str]:
        homes = FRAMEWORK.find(code, template, path)
        return _signatures(code, homes[0]).get(fragment, []) if homes else []

    digest = code.snapshot.digest(path)
    page = _recent.get(digest)
    if page is None or any(parameters(*key) != names for key, names in page.fragments.items()):
        page = parser.parse(code.text(path), parameters)
        _recent.put(digest, page, _WEIGHT * (1 + len(page.template.chains) + len(page.urls)))
    return page


@remembered
def _signatures(code: Code, path: str) -> dict[str, list[str]]:
    return parser.signatures(code.text(path))


FRAMEWORK: Thymeleaf = Thymeleaf()
