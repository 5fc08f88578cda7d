"""The statements around a place in Python's text, by their indentation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.languages.name_rules import FileRules

_LINE = re.compile(rb"([ \t]*)(?=[^\s#)\]])(\w*)")


class Head(NamedTuple):
    """The first line of a statement."""

    start: int
    depth: int
    keyword: bytes


def heads_around(file: FileRules, offset: int) -> Iterator[Head]:
    """The line of an offset, and then each that is indented less, outwards."""
    text, depth = file.text, len(file.text)
    while offset >= 0 and depth:
        start = text.rfind(b"\n", 0, offset) + 1
        line = _LINE.match(text, start)
        if line and len(line[1]) < depth and file.is_code(line.end(1)):
            depth = len(line[1])
            yield Head(start, depth, line[2])
        offset = start - 1


def is_attempted(file: FileRules, offset: int) -> bool:
    """Whether code is in a block that may catch its failure, or that stands in after one."""
    return any(head.keyword in (b"try", b"except", b"with") for head in heads_around(file, offset))


def is_caught(file: FileRules, offset: int, handler: re.Pattern[bytes]) -> bool:
    """Whether a `with` or a `try` around code has a handler."""
    for head in heads_around(file, offset):
        if head.keyword == b"with" and handler.search(file.line_at(head.start)):
            return True
        if head.keyword == b"try":
            following = re.compile(rb"\n[ \t]{0,%d}(?!except)[^\s#)]" % head.depth)
            end = following.search(file.text, offset)
            if handler.search(file.text, offset, end.start() if end else len(file.text)):
                return True
    return False
