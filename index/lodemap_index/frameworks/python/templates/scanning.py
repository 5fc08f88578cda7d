"""Cut a template into its tags, and each tag into tokens, in linear time."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

_OPENING = re.compile(rb"\{[{%#]")
_CLOSING: Final = {b"{{": b"}}", b"{%": b"%}", b"{#": b"#}"}
_TOKEN = re.compile(rb""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[\w\x80-\xff]+|[=!<>]=|\S""", re.S)
_LONGEST_CALL: Final = 200
_UNREAD: Final = ("comment", "verbatim", "raw")


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier()

    @property
    def content(self) -> "Token | None":
        """Of a string."""
        is_string = len(self.text) > 1 and self.text[0] in "\"'" and self.text[-1] == self.text[0]
        return Token(self.text[1:-1], self.start + 1, self.end - 1) if is_string else None


class Tag(NamedTuple):
    name: Token | None
    """None for `{{ ... }}`."""
    tokens: list[Token]
    start: int


def tags(text: bytes, spans_lines: bool) -> Iterator[Tag]:
    """But for comments, and what is marked to be left as it is."""
    nearest: dict[bytes, int] = {}

    def following(mark: bytes, start: int) -> int:
        if nearest.get(mark, -1) < start:
            nearest[mark] = found if (found := text.find(mark, start)) >= 0 else len(text)
        return nearest[mark]

    position, awaited = 0, ""
    while opening := _OPENING.search(text, position):
        start, end = opening.end(), following(_CLOSING[opening[0]], opening.end())
        is_closed = end < len(text) and (spans_lines or end < following(b"\n", start))
        if not is_closed or (awaited and opening[0] != b"{%"):
            position = opening.start() + 1
            continue
        position = end + 2
        tokens = _tokens(text, start, end) if opening[0] != b"{#" else []
        if not tokens:
            continue
        if awaited:
            awaited = "" if tokens[0].text == awaited else awaited
        elif opening[0] == b"{{":
            yield Tag(None, tokens, opening.start())
        elif tokens[0].text in _UNREAD:
            awaited = f"end{tokens[0].text}"
        else:
            yield Tag(tokens[0], tokens[1:], opening.start())


def _tokens(text: bytes, start: int, end: int) -> list[Token]:
    start += text[start] in b"-+"
    end -= text[end - 1] in b"-+"
    found = _TOKEN.finditer(text, start, end)
    return [Token(each[0].decode(errors="replace"), *each.span()) for each in found]


def outermost(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """Those outside all brackets, each with its position."""
    depth = 0
    for position, token in enumerate(tokens):
        depth -= depth > 0 and token.text in (")", "]", "}")
        if not depth:
            yield position, token
        depth += token.text in ("(", "[", "{")


def split(tokens: list[Token], *words: str) -> tuple[list[Token], list[Token]]:
    """Before and after the first of some words."""
    for position, token in outermost(tokens):
        if token.text in words and (not position or tokens[position - 1].text != "."):
            return tokens[:position], tokens[position + 1 :]
    return tokens, []


def within(tokens: list[Token], first: int) -> list[Token]:
    """From a position up to the bracket that closes the one before it."""
    return split(tokens[first : first + _LONGEST_CALL], ")")[0]


def listed(tokens: list[Token], first: int) -> Iterator[list[Token]]:
    """The arguments or parameters that start at a position."""
    rest = within(tokens, first)
    while rest:
        each, rest = split(rest, ",")
        yield from [each] if each else []
