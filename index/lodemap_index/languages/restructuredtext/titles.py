"""Find the section titles of reStructuredText, by docutils' rules."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

_RULE = re.compile(rb"([!-/:-@\[-`{-~])\1*")
_ITEM = re.compile(rb"(?:[-+*|]|\.\.|__|:[^:\s][^:]*:)(?: |\Z)")
"""Starts a list item, a line block, a directive or a field, which lasts while it is indented."""
_TABLE_BORDER = re.compile(rb"=+(?: +=+)+")
_LABEL = re.compile(rb"\.\. _.+:")
_SURE_LENGTH = 4
"""A shorter rule is text, unless it is as long as its title."""


class Title(NamedTuple):
    start: int
    """That of its overline, or of the labels above it, which name its section."""
    words: tuple[int, int]
    style: bytes
    """The sign of its underline, twice if it has an overline too."""


def titles(text: bytes) -> Iterator[Title]:
    """One stands at the margin, where a block may start. So none is in a directive or a literal."""
    written = text.split(b"\n")
    starts = list(accumulate((len(line) + 1 for line in written), initial=0))
    lines = [line.rstrip() for line in written] + [b"", b""]
    at, label = 0, None
    while at < len(written):
        line = lines[at]
        if not line or _LABEL.fullmatch(line):
            label = at if line and label is None else label
            at += 1
            continue
        if style := _style(*lines[at : at + 3]):
            last = at + len(style)
            words, end = lines[last - 1], starts[last - 1] + len(lines[last - 1])
            span = end - len(words.lstrip()), end
            yield Title(starts[at if label is None else label], span, style)
            at = last + 1
        else:
            at = _past_block(lines, at)
        label = None


def _style(first: bytes, second: bytes, third: bytes) -> bytes:
    """That of the title which some lines start with, if they do."""
    if first[:1].isspace() or _ITEM.match(first) or first.startswith(b">>> "):
        return b""
    if _RULE.fullmatch(first):
        if third == first and second and not _RULE.fullmatch(second) and _fits(second, first):
            return first[:1] * 2
        if len(first) >= _SURE_LENGTH:
            return b""
    is_underlined = _RULE.fullmatch(second) and _fits(first, second)
    return second[:1] if is_underlined and not _TABLE_BORDER.fullmatch(first) else b""


def _fits(words: bytes, rule: bytes) -> bool:
    return len(rule) >= _SURE_LENGTH or len(rule) >= sum(
        1 + (unicodedata.east_asian_width(each) in "WF") - bool(unicodedata.combining(each))
        for each in words.decode(errors="replace")
    )


def _past_block(lines: list[bytes], at: int) -> int:
    """A paragraph or a table lasts to an empty or an indented line."""
    if lines[at][:1].isspace() or _ITEM.match(lines[at]):
        return at + 1
    while lines[at][:1].strip():
        at += 1
    return at
