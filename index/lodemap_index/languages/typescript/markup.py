"""Scan the markup of a Vue, Svelte or Astro file for its scripts, tags and expressions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]

VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_FRONT_MATTER = re.compile(rb"\s*(?:<!--.*?-->\s*)?---(.*?)(?:^---|\Z)", re.DOTALL | re.MULTILINE)
_TAG = rb"<!--.*?(?:-->|\Z)|<(/?)([A-Za-z][\w.:-]*)"
_NEXT = re.compile(_TAG + rb"|\{", re.DOTALL)
_NEXT_IN_VUE = re.compile(_TAG + rb"|\{\{", re.DOTALL)
_ATTRIBUTE = re.compile(rb"(?:\s|/(?!>))*(?:(/?>|\Z|(?=<))|(?=\{)|([^\s=>/{<]+|=)(\s*=\s*)?)")
_BARE_VALUE = re.compile(rb"(?:[^\s>/]|/(?!>))*")
# A quote after a letter is an apostrophe, in the markup that an expression may hold.
_IN_CODE = re.compile(
    rb"""[{}]|(?<!\w)'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`"""
    rb"|(?<![\w\"])/\*.*?\*/|(?<=\s)//[^\n]*|\\.",
    re.DOTALL,
)
_SCRIPT_TYPE = re.compile(rb"module|(?:text|application)/(?:(?:java|type)script|babel)")
_RAW = ("v-pre", "is:raw", "ngNonBindable")
_MOST_UNCLOSED = 8


class Attribute(NamedTuple):
    name: str
    at: int
    value: Span | None
    code: list[Span]
    """The expressions in braces that its value holds."""


class Tag(NamedTuple):
    name: str
    span: Span
    attributes: list[Attribute]
    closes: bool
    is_empty: bool


class Script(NamedTuple):
    span: Span
    attributes: dict[str, bytes]
    is_front_matter: bool = False


class Code(NamedTuple):
    """What stands between braces in text."""

    span: Span


class MarkupScanner:
    def __init__(self, text: bytes, dialect: str) -> None:
        self._text, self._dialect = text, dialect
        self._is_vue = dialect.startswith("vue")
        self._at = self._unclosed = 0

    def __iter__(self) -> Iterator[Tag | Script | Code]:
        text, pattern = self._text, _NEXT_IN_VUE if self._is_vue else _NEXT
        if self._dialect == "astro" and (front := _FRONT_MATTER.match(text)):
            self._at = front.end()
            yield Script(front.span(1), {"lang": b"ts"}, is_front_matter=True)
        while found := pattern.search(text, self._at):
            self._at = found.end()
            if found[2]:
                yield from self._element(found)
            elif found[0] == b"{":
                yield from map(Code, self._braces())
            elif found[0] == b"{{" and (end := text.find(b"}}", self._at)) >= 0:
                yield Code((self._at, end))
                self._at = end + 2

    def _element(self, opening: re.Match[bytes]) -> Iterator[Tag | Script]:
        text, name, attributes = self._text, opening[2].decode(), list(self._attributes())
        is_empty = text.endswith(b"/>", 0, self._at)
        given = {a.name: text[slice(*a.value)] if a.value else b"" for a in attributes}
        is_raw = name in ("script", "style") or not given.keys().isdisjoint(_RAW)
        if opening[1] or is_empty or not is_raw:
            yield Tag(name, opening.span(2), attributes, bool(opening[1]), is_empty)
            return
        yield Tag(name, opening.span(2), attributes, closes=False, is_empty=True)
        start, end = self._at, text.find(b"</" + opening[2], self._at)
        if name not in ("script", "style") and end < 0:
            return
        self._at = len(text) if end < 0 else end + 2
        if name == "script" and _SCRIPT_TYPE.fullmatch(given.get("type", b"module")):
            yield Script((start, len(text) if end < 0 else end), given)

    def _attributes(self) -> Iterator[Attribute]:
        while found := _ATTRIBUTE.match(self._text, self._at):
            self._at = found.end()
            if found[1] is not None:
                return
            name = (found[2] or b"").decode(errors="replace")
            value, code = self._value() if found[3] or not name else (None, [])
            yield Attribute(name, found.start(2), value, code)

    def _value(self) -> tuple[Span | None, list[Span]]:
        text, start = self._text, self._at
        first = text[start : start + 1]
        self._at += 1
        if first == b"{":
            return None, self._braces()
        if first not in (b'"', b"'", b"`"):
            bare = _BARE_VALUE.match(text, start)
            self._at = bare.end() if bare else start
            return (start, self._at), []
        code: list[Span] = []
        while (end := text.find(first, self._at)) >= 0:
            has_code = self._dialect == "svelte" or first == b"`"
            if not has_code or (brace := text.find(b"{", self._at, end)) < 0:
                self._at = end + 1
                return (start + 1, end), code
            self._at = brace + 1
            code += self._braces()
        return None, code

    def _braces(self) -> list[Span]:
        """The code up to the brace that closes the one just passed; none if it stays open."""
        start, depth = self._at, 1
        # Each brace that stays open costs a pass over the rest of the file.
        tokens = _IN_CODE.finditer(self._text, start) if self._unclosed < _MOST_UNCLOSED else ()
        for token in tokens:
            depth += (token[0] == b"{") - (token[0] == b"}")
            if not depth:
                self._at = token.end()
                return [(start, token.start())]
        self._unclosed += 1
        return []
