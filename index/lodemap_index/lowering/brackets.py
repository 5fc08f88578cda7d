"""Check that brackets pair up, where there is no grammar or it does not see all of a text."""

import re

_STYLE_TOKEN = re.compile(
    rb"""\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\([^()"'\n]*\)|/\*.*?\*/|(?<!:)//[^\n]*"""
    rb"""|(?P<opener>[(\[{])|(?P<closer>[)\]}])|(?P<unclosed>/\*|["'])""",
    re.DOTALL,
)
_C_TOKEN = re.compile(
    rb"""R"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'|/\*.*?\*/"""
    rb"|//[^\n]*|^[ \t]*#[ \t]*el(?:se|if).*?^[ \t]*#[ \t]*endif|^[ \t]*#(?:\\\n|[^\n])*"
    rb"|(?P<opener>[(\[{])|(?P<closer>[)\]}])|(?P<unclosed>/\*)",
    re.DOTALL | re.MULTILINE,
)
_PAIRS = {b")": b"(", b"]": b"[", b"}": b"{"}


def error_in_styles(text: bytes) -> tuple[int, str] | None:
    return _error(_STYLE_TOKEN, text)


def error_in_c(text: bytes) -> tuple[int, str] | None:
    """Of a conditional's branches, the first counts, whether or not the grammar reads that one."""
    return _error(_C_TOKEN, text)


def _error(tokens: re.Pattern[bytes], text: bytes) -> tuple[int, str] | None:
    def at(token: re.Match[bytes], problem: str) -> tuple[int, str]:
        return text.count(b"\n", 0, token.start()) + 1, f"{token[0].decode()} {problem}"

    opened: list[re.Match[bytes]] = []
    for token in tokens.finditer(text):
        if token["opener"]:
            opened.append(token)
        elif token["unclosed"]:
            return at(token, "is never closed")
        elif token["closer"] and (not opened or opened.pop()[0] != _PAIRS[token[0]]):
            return at(token, "closes nothing")
    return at(opened[-1], "is never closed") if opened else None
