"""Find the chains of names in an expression of Spring's language, or of OGNL."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from lodemap_index.wiring.templates import Step

_TOKEN = re.compile(
    rb"""'[^']*+'?|"[^"]*+"?|&\w++;|__[$*#]\{[^{}]*+\}__"""
    rb"""|\d\w*+|\bT\([\w.$]*+\)|\bnew\s++[\w.]++|@[\w.]++@\w++"""
    rb"|(?P<filter>\.[?!^$]\[|\.\{)|(?P<mark>\??\.\s*+|[#@])?"
    rb"(?!__[$*#])(?P<name>[A-Za-z_]\w*+)(?P<call>\s*+\()?"
    rb"|(?P<open>[(\[{])|(?P<close>[)\]}])|\S"
)
_MOST_STEPS: Final = 20
_KEYWORDS: Final = frozenset(
    [
        "and",
        "or",
        "not",
        "eq",
        "ne",
        "neq",
        "lt",
        "gt",
        "le",
        "ge",
        "lte",
        "gte",
        "div",
        "mod",
        "in",
        "true",
        "false",
        "null",
        "matches",
        "instanceof",
    ]
)


class Path(NamedTuple):
    """`end` is past the arguments of its last step."""

    steps: list[Step]
    end: int


def paths(text: bytes, start: int, end: int) -> Iterator[Path]:
    """Those that start at a variable. The names in a filter or a projection are an element's."""
    steps: list[Step] = []
    suspended: list[tuple[list[Step], bool]] = []
    is_hidden, last = False, start
    for token in _TOKEN.finditer(text, start, end):
        name, mark = (token["name"] or b"").decode(), token["mark"] or b""
        step = Step(name, *token.span("name"), bool(token["call"]))
        if steps and b"." in mark and len(steps) < _MOST_STEPS:
            steps.append(step)
        else:
            if steps:
                yield Path(steps, last)
            is_variable = name and not (mark or is_hidden or step.is_called or name in _KEYWORDS)
            steps = [step] if is_variable else []
        if token["call"] or token["open"] or token["filter"]:
            suspended.append((steps, is_hidden))
            steps, is_hidden = [], is_hidden or bool(token["filter"])
        elif token["close"] and suspended:
            steps, is_hidden = suspended.pop()
        last = token.end()
    if steps:
        yield Path(steps, last)


def whole(text: bytes, start: int, end: int) -> list[Step]:
    """The steps of an expression that is one path and no more; else none."""
    for steps, stop in paths(text, start, end):
        if not text[start : steps[0].start].strip() and not text[stop:end].strip():
            return steps
    return []
