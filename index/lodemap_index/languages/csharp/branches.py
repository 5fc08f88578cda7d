"""The grammar reads one branch of an `#if`. Without the directives, it reads them all."""

import re
from itertools import pairwise

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b[^\r\n]*")
_NO_CODE = re.compile(rb'(?m)"(?:\\.|[^"\\\n])*"|\'\\?.\'|//.*|/\*(?s:.*?)\*/|^[ \t]*#.*')
_NEVER = re.compile(rb"if\s+false\b")
_CONTINUES = re.compile(rb"[=.{:?&|]|(?:else|where)\b")


def join_branches(text: bytes) -> bytes:
    """Blank the directives of each `#if` whose branches can follow each other."""
    joined = bytearray(text)
    opened: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(text):
        if directive[1] == b"if":
            opened.append([])
        if opened:
            opened[-1].append(directive)
        if opened and directive[1] == b"endif" and _can_join(text, marks := opened.pop()):
            for mark in marks:
                joined[mark.start() : mark.end()] = b" " * len(mark[0])
    return bytes(joined)


def _can_join(text: bytes, marks: list[re.Match[bytes]]) -> bool:
    branches = [text[first.end() : second.start()] for first, second in pairwise(marks)]
    return not _NEVER.search(marks[0][0]) and all(map(_is_whole, branches))


def _is_whole(branch: bytes) -> bool:
    """Whether it is statements, declarations, attributes or items, and not half of one."""
    code = _NO_CODE.sub(b"", branch).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return is_balanced and not _CONTINUES.match(code) and code[-1:] in b";}],"
