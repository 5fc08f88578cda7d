"""Scan HTML or XML into a tree of elements, in linear time and whatever its mistakes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Final

Span = tuple[int, int]

# Thymeleaf's `<!--/*/ … /*/-->` is a comment to browsers alone.
_TOKEN = re.compile(
    rb"(?s)<!--(?!/\*/)(?:/\*.*?(?:\*/-->|\Z)|.*?(?:-->|\Z))|<!\[CDATA\[(.*?)(?:\]\]>|\Z)"
    rb"""|<(/?)([A-Za-z][\w:.-]*+)((?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^<>])*+)>?"""
)
_ATTRIBUTE = re.compile(rb"""([^\s="']++)(?:\s*+=\s*+(?:"([^"]*+)|'([^']*+)|(\S++)))?""")
_VOID: Final = frozenset(
    ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr")
)
_CLOSED_BY_SIBLING: Final = ("li", "option", "p", "td", "th", "tr", "dd", "dt")
_DEEPEST: Final = 100
_RAW_END = {name: re.compile(rb"(?i)</%b|\Z" % name.encode()) for name in ("script", "style")}


@dataclass(eq=False)
class Element:
    name: str
    parent: "Element | None"
    depth: int = 0
    attributes: dict[str, Span] = field(default_factory=dict)
    """Where their values lie."""
    texts: list[Span] = field(default_factory=list)
    """What it holds between its children and its comments."""


def elements(text: bytes) -> list[Element]:
    """In order. The first stands for the whole document."""
    found, at, opened = [current := Element("", None)], 0, Counter[str]()
    while token := _TOKEN.search(text, at):
        current.texts += [(at, token.start()), *([token.span(1)] if token[1] else [])]
        at, name = token.end(), (token[3] or b"").decode()
        if token[2]:
            before = opened[name]
            while before and opened[name] == before and current.parent:
                opened[current.name] -= 1
                current = current.parent
        elif name:
            if name == current.name and name in _CLOSED_BY_SIBLING and current.parent:
                opened[name] -= 1
                current = current.parent
            found.append(
                element := Element(
                    name, current, current.depth + 1, _attributes(text, *token.span(4))
                )
            )
            if name in _VOID or token[4].endswith(b"/") or current.depth >= _DEEPEST:
                continue
            current = element
            opened[name] += 1
            if name in _RAW_END and (end := _RAW_END[name].search(text, at)):
                current.texts.append((at, at := end.start()))
    current.texts.append((at, len(text)))
    return found


def _attributes(text: bytes, start: int, end: int) -> dict[str, Span]:
    return {
        each[1].decode(errors="replace"): each.span(each.lastindex)
        for each in _ATTRIBUTE.finditer(text, start, end)
        if each.lastindex and each.lastindex > 1
    }
