"""Find the dotted names in Java source: in its code, its Javadoc links and its other comments.

This reads the text and not the index, which has no sites in comments, in a module's declaration or
in a package's annotations.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Where = Literal["code", "link", "comment"]

WORD = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
_WORD = re.compile(WORD)
_DOTTED = re.compile(rb"(?<![\w$.#\x80-\xff])%b(?:\.%b)*" % (WORD, WORD))
_TOKEN = re.compile(
    rb"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))"
    rb'|(?P<string>"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*")'
    rb"|'(?:\\.|[^'\\\n])*'|[0-9][\w.]*|\.\.\.|(?:\.|::)\s*%b"
    rb"|(?P<name>%b(?:\s*\.\s*%b)*)" % (WORD, WORD, WORD),
    re.DOTALL,
)
_TARGET = rb"([\w$.\x80-\xff]*)(?:#+[\w$\x80-\xff]+(?:\(([^()]*)\))?)?"
_TAG = re.compile(rb"@(?:link|linkplain|value|see|throws|exception)\s[\s*]*(?:[\w.]+/)?" + _TARGET)
_MARKDOWN_LINK = re.compile(rb"\[%b\](?![(\[:])" % _TARGET)


class WrittenName(NamedTuple):
    """As many words as are joined by dots. In code, the first does not follow a dot."""

    parts: tuple[str, ...]
    start: int
    end: int
    where: Where

    @property
    def head(self) -> str:
        return self.parts[0]

    @property
    def head_span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.head.encode())

    def start_of(self, text: bytes, part: int) -> int:
        return [word.start() for word in _WORD.finditer(text, self.start, self.end)][part]


def names_in(text: bytes, start: int = 0, end: int | None = None) -> Iterator[WrittenName]:
    """Keywords too."""
    for token in _TOKEN.finditer(text, start, len(text) if end is None else end):
        if token.lastgroup == "name":
            yield _name(token, "code")
        elif token.lastgroup == "comment":
            yield from _in_comment(text, *token.span())


def strings_in(text: bytes) -> list[tuple[int, int]]:
    return [token.span() for token in _TOKEN.finditer(text) if token.lastgroup == "string"]


def _in_comment(text: bytes, start: int, end: int) -> Iterator[WrittenName]:
    links: list[re.Match[bytes]] = []
    if text.startswith((b"/**", b"///"), start):
        links += _TAG.finditer(text, start, end)
    if text.startswith(b"///", start):
        links += _MARKDOWN_LINK.finditer(text, start, end)
    targets = {at for link in links for group in (1, 2) for at in range(*link.span(group))}
    for found in _DOTTED.finditer(text, start, end):
        if found.start() in targets:
            yield _name(found, "link")
        elif b"." in found[0]:
            yield _name(found, "comment")


def _name(found: re.Match[bytes], where: Where) -> WrittenName:
    parts = found[0].decode(errors="replace").replace(".", " ").split()
    return WrittenName(tuple(parts), *found.span(), where)
