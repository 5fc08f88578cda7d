"""The least that a language without a grammar, such as a style sheet's, asks of a text."""

import re

_TOKEN = re.compile(
    rb"""\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\([^()"'\n]*\)|/\*.*?\*/|(?<!:)//[^\n]*"""
    rb"""|([(\[{])|([)\]}])|(/\*|["'])""",
    re.DOTALL,
)
_PAIRS = {b")": b"(", b"]": b"[", b"}": b"{"}


def error_in(text: bytes) -> tuple[int, str] | None:
    def at(token: re.Match[bytes], problem: str) -> tuple[int, str]:
        return text.count(b"\n", 0, token.start()) + 1, f"{token[0].decode()} {problem}"

    opened: list[re.Match[bytes]] = []
    for token in _TOKEN.finditer(text):
        if token[1]:
            opened.append(token)
        elif token[3]:
            return at(token, "is never closed")
        elif token[2] and (not opened or opened.pop()[1] != _PAIRS[token[2]]):
            return at(token, "closes nothing")
    return at(opened[-1], "is never closed") if opened else None
