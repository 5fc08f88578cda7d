"""Tell the parts of a template or a markup file in which a name may be meant."""

import re
from bisect import bisect_right
from operator import itemgetter
from typing import Literal, cast

from lodemap_index.db.lru_cache import LruCache
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.wiring.watched_snapshot import WatchedSnapshot

Part = Literal["comment", "ignored", "expression", "script", "tag", "text"]
"""A template's `comment` hides everything. What a browser has `ignored` may hold expressions."""

# What is never closed reaches to the end, so that no opening mark makes the rest be read again.
_EXPRESSION = rb"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|<%.*?(?:%>|\Z)|<\?(?!xml).*?(?:\?>|\Z)"
_EXPRESSIONS = re.compile(rb"(?s)" + _EXPRESSION + rb"|[$#*@]\{[^}]*|\bv-bind\([^)]*")
_PARTS = re.compile(
    rb"(?s)(?P<comment>\{#(?![a-z]).*?(?:#\}|\Z)|\{\{-? ?(?:/\*|!--).*?(?:\}\}|\Z)"
    rb"|<%(?:#|--).*?(?:%>|\Z))"
    rb"|(?P<ignored><!--(?! ko ).*?(?:-->|\Z)|<style\b.*?(?:</style>|\Z))"
    rb"|(?P<script><script\b.*?(?:</script>|\Z))"
    rb"|(?P<expression>" + _EXPRESSION + rb"|[$#*@]\{[^}]*)"
    rb"|(?P<tag></?[A-Za-z](?:" + _EXPRESSION + rb"""|"[^"]*"?|'[^']*'?|[^<>"'])*+>?)"""
)
_CLOSED = (b">", b"}")
_DIRECTIVE = re.compile(rb"@\w|[{}%$]|(?<!&)#\w|\[\[")
_NEAR = 2000
_HTML_ELEMENT = re.compile(rb"</?[a-z][a-z0-9]*[\s>/]")
_PRESENTATION = re.compile(
    rb"""\s(?:class|style|d|rel|type|lang|role|method|target|charset|alt|placeholder|title|xmlns"""
    rb"""|aria-[a-z]+)=(?:"[^"{<@$]*|'[^'{<@$]*)\Z"""
)
_IN_VALUE = re.compile(rb"""(?:[^"'{]|"[^"]*"|'[^']*')*+["'{]""")
_MARK_BEFORE = re.compile(rb"(?:[$@#{][\w.]*|\w\.)\Z")


_recent: "LruCache[Markup]" = LruCache(8_000_000)


def markup_of(snapshot: Snapshot | WatchedSnapshot, path: str) -> "Markup":
    digest = snapshot.digest(path)
    if (known := _recent.get(digest)) is None:
        text = snapshot.source(path).data
        known = _recent.put(digest, Markup(text), 3 * len(text))
    return known


class Markup:
    def __init__(self, text: bytes) -> None:
        self._text, self.has_tags = text, b"</" in text
        self.has_expressions = b"{{" in text or b"<%" in text
        self._parts = [(each.lastgroup, *each.span()) for each in _PARTS.finditer(text)]

    def part_at(self, offset: int) -> tuple[Part, int, int]:
        before = bisect_right(self._parts, offset, key=itemgetter(1))
        part, start, end = self._parts[before - 1] if before else ("text", 0, 0)
        if offset >= end:
            after = self._parts[before][1] if before < len(self._parts) else len(self._text)
            return "text", end, after
        is_closed = self._text.endswith(_CLOSED, start, end)
        return cast(Part, part) if is_closed else "expression", start, end

    def is_in_expression(self, offset: int) -> bool:
        part, start, _ = self.part_at(offset)
        if part not in ("tag", "script", "ignored"):
            return part == "expression"
        inner = _EXPRESSIONS.finditer(self._text, max(start, offset - _NEAR), offset + 1)
        return any(each.end() > offset for each in inner)

    def is_htmls_own(self, offset: int) -> bool:
        """Of a word in a tag: whether it is HTML's element or attribute, or only sets a look."""
        text, (_, start, _) = self._text, self.part_at(offset)
        if _PRESENTATION.search(text, max(start, offset - 500), offset):
            return True
        is_name = text[offset - 1] in b" \t\n</" and offset < start + _NEAR
        is_name = is_name and not _IN_VALUE.match(text, start, offset)
        return is_name and bool(_HTML_ELEMENT.match(text, start))

    def is_near_a_directive(self, offset: int, on_its_line: bool) -> bool:
        """Of a word between tags: whether an engine that is not known here may read it.

        As in `@if (ready)`, `#foreach ($a in $all)` and `{#each items as item}`.
        """
        text, (_, start, end) = self._text, self.part_at(offset)
        start, end = max(start, offset - _NEAR), min(end, offset + _NEAR)
        if on_its_line:
            start, end = max(start, text.rfind(b"\n", start, offset)), offset
        return bool(_DIRECTIVE.search(text, start, end))

    def is_marked(self, offset: int) -> bool:
        """As in `@Model.Name`, `$user.name` and `{name}`, which need no closing mark."""
        return bool(_MARK_BEFORE.search(self._text, max(0, offset - 80), offset))
