"""Take the preprocessor out of a text, keeping every position, so that a grammar can read it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from lodemap_index.languages.c import decorations, invocations, masks, qt
from lodemap_index.languages.c.dialects import PROSE
from lodemap_index.lowering.masks import blanked

Span = tuple[int, int]

_PROSE = re.compile(PROSE)
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*(#)[ \t]*(\w*)((?:\\\r?\n|[^\n])*)")
_NEVER = re.compile(rb"\s*0\s*")
_ENDS_WHOLE = re.compile(rb"(?:[;},:]|@end|\A|\b[A-Z_]{3,}(?:\([^()]*\))?)\Z")


class Directive(NamedTuple):
    word: bytes
    start: int
    operand: int
    end: int


@dataclass
class Preprocessed:
    parsed: bytearray
    """What the grammar is given."""
    code: bytes
    """The text without its comments, and with nothing in its strings."""
    directives: list[Directive] = field(default_factory=list)
    hidden: list[Span] = field(default_factory=list)
    """Code that the grammar is not given, whose names are uses all the same."""

    def blank(self, start: int, end: int) -> None:
        self.parsed[start:end] = blanked(bytes(self.parsed[start:end]))


@lru_cache(maxsize=1)  # Lowering needs what preparing the same text has found.
def preprocess(text: bytes, dialect: str) -> Preprocessed:
    code = _PROSE.sub(_without_prose, text)
    found = Preprocessed(bytearray(code), code)
    for match in _DIRECTIVE.finditer(code):
        end = match.start(3) + len(match[3].rstrip())
        found.directives.append(Directive(match[2], match.start(1), match.start(3), end))
        found.blank(*match.span())
    _choose_branches(found)
    if dialect == "cpp":
        found.hidden += qt.rewrite(found.parsed)
    elif dialect == "c":
        found.hidden += invocations.rewrite(found.parsed)
    found.hidden += masks.simplify(found.parsed, dialect)
    found.hidden += decorations.hide(found.parsed)
    return found


def _without_prose(match: re.Match[bytes]) -> bytes:
    """Line ends go too: a comment of several lines does not end a directive."""
    text = match[0]
    if text.startswith(b"/"):
        return b" " * len(text)
    return (
        b"'%b'" % (b"0" * (len(text) - 2))
        if text[:1] == b"'"
        else b'"%b"' % (b" " * (len(text) - 2))
    )


def _choose_branches(text: Preprocessed) -> None:
    """Keep all the branches of a condition if they can follow each other, and else the first."""
    opened: list[list[Directive]] = []
    dead: list[Span] = []
    for directive in text.directives:
        if directive.word.startswith(b"if"):
            opened.append([directive])
        elif directive.word.startswith(b"el") and opened:
            opened[-1].append(directive)
        elif directive.word == b"endif" and opened:
            heads = opened.pop()
            spans = [(a.end, b.start) for a, b in zip(heads, [*heads[1:], directive], strict=True)]
            if _NEVER.fullmatch(text.code, heads[0].operand, heads[0].end):
                dead.append(spans.pop(0))
                text.blank(*dead[-1])
            if spans[1:] and not all(_is_whole(text.parsed[start:end]) for start, end in spans):
                for span in spans[1:]:
                    text.blank(*span)
                    text.hidden.append(span)
    if dead:
        text.directives = [d for d in text.directives if not any(a <= d.start < b for a, b in dead)]


def _is_whole(branch: bytearray) -> bool:
    is_balanced = all(branch.count(a) == branch.count(b) for a, b in (b"{}", b"()"))
    return is_balanced and bool(_ENDS_WHOLE.search(branch.rstrip()[-200:]))
