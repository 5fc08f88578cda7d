"""Tell the parts of a template or a markup file in which a name may be meant."""

import re
from bisect import bisect_right
from operator import itemgetter
from typing import Literal, cast

from lodemap_index.db.lru_cache import LruCache
from lodemap_index.db.snapshot import Snapshot

Part = Literal["comment", "expression", "script", "tag", "text"]

# Every repetition has a limit, so that an opening mark with no end costs little.
_EXPRESSION = re.compile(
    rb"(?s)\{\{.{0,2000}?\}\}|\{%.{0,2000}?%\}|<%.{0,4000}?%>|<\?(?!xml).{0,4000}?\?>"
    rb"|[$#*@]\{[^}]{0,2000}\}"
)
_PARTS = re.compile(
    rb"(?s)(?P<comment>\{#.{0,4000}?#\}|\{\{-? ?(?:/\*|!--).{0,4000}?\}\}|<%(?:#|--).{0,4000}?%>"
    rb"|<!--(?! ko )(?:(?!\{[{%]|<%).){0,4000}?-->"
    rb"|<style\b(?:(?!v-bind|\{[{%]).){0,20000}?</style>)"
    rb"|(?P<script><script\b.{0,100000}?</script>)"
    rb"|(?P<expression>" + _EXPRESSION.pattern.removeprefix(b"(?s)") + rb")"
    rb"""|(?P<tag></?[A-Za-z](?:\{\{.{0,500}?\}\}|\{%.{0,500}?%\}|<%.{0,500}?%>"""
    rb"""|"[^"]{0,4000}"|'[^']{0,4000}'|[^<>"']){0,4000}+>)"""
)
_HTML_ELEMENT = re.compile(rb"</?[a-z][a-z0-9]*[\s>/]")
_PRESENTATION = re.compile(
    rb"""\s(?:class|style|d|rel|type|lang|role|method|target|charset|alt|placeholder|title|xmlns"""
    rb"""|aria-[a-z]+)=(?:"[^"{<]*|'[^'{<]*)\Z"""
)
_IN_VALUE = re.compile(rb"""(?:[^"'{]|"[^"]*"|'[^']*')*+["'{]""")
_MARK_BEFORE = re.compile(rb"(?:[$@#{][\w.]*|\w\.)\Z")


_recent: "LruCache[Markup]" = LruCache(8_000_000)


def markup_of(snapshot: Snapshot, path: str) -> "Markup":
    digest = snapshot.entries[path].digest
    if (known := _recent.get(digest)) is None:
        text = snapshot.source(path).data
        known = _recent.put(digest, Markup(text), 3 * len(text))
    return known


class Markup:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._parts = [(each.lastgroup, *each.span()) for each in _PARTS.finditer(text)]

    def part_at(self, offset: int) -> tuple[Part, int, int]:
        before = bisect_right(self._parts, offset, key=itemgetter(1))
        if before and offset < self._parts[before - 1][2]:
            return cast(tuple[Part, int, int], self._parts[before - 1])
        return "text", offset, offset

    def is_in_expression(self, offset: int) -> bool:
        part, start, end = self.part_at(offset)
        inner = _EXPRESSION.finditer(self._text, start, end) if part in ("tag", "script") else ()
        return part == "expression" or any(e.start() <= offset < e.end() for e in inner)

    def is_htmls_own(self, offset: int) -> bool:
        """Of a word in a tag: whether it is HTML's element or attribute, or only sets a look."""
        text, (_, start, _) = self._text, self.part_at(offset)
        if _PRESENTATION.search(text, max(start, offset - 500), offset):
            return True
        is_name = not _IN_VALUE.match(text, start, offset) and text[offset - 1] in b" \t\n</"
        return is_name and bool(_HTML_ELEMENT.match(text, start))

    def is_marked(self, offset: int) -> bool:
        """As in `@Model.Name`, `$user.name` and `{name}`, which need no closing mark."""
        return bool(_MARK_BEFORE.search(self._text, max(0, offset - 80), offset))
