"""Check that brackets pair up, where there is no grammar or it does not see all of a text."""

import re

_PAIRS = {b")": b"(", b"]": b"[", b"}": b"{"}


def unpaired_bracket(tokens: re.Pattern[bytes], text: bytes) -> tuple[int, str] | None:
    """The line and the problem. `tokens` has the groups `opener`, `closer` and `unclosed`."""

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
