"""Doc comments in the styles of C and of shells."""

import re

_LINE_COMMENT = re.compile(rb"[ \t]*(?://|#(?![\[\w!])|--[ -])")
_REACH = 4000


def comment_before(data: bytes, start: int) -> tuple[int, int] | None:
    """The `/** block */`, or the run of line comments, that ends right above an offset."""
    reach = max(0, start - _REACH)
    before = data[reach:start]
    end = reach + len(before.rstrip())
    if data.count(b"\n", end, start) > 1:
        return None
    if data.endswith(b"*/", 0, end):
        opening = data.rfind(b"/*", max(0, end - 10 * _REACH), end - 2)
        is_own_line = opening >= 0 and not data[data.rfind(b"\n", 0, opening) + 1 : opening].strip()
        return (opening, end) if is_own_line else None
    line = data.rfind(b"\n", 0, end) + 1
    first = None
    while line >= reach and _LINE_COMMENT.match(data, line):
        first, line = line, data.rfind(b"\n", 0, line - 1) + 1 if line else -1
    return None if first is None else (first, end)


def clean_comment(comment: str) -> str:
    inside = re.sub(r"\A/\*+!?|\*+/\Z", "", comment)
    return re.sub(r"(?m)^[ \t]*(\*|//+!?|#+|--+) ?", "", inside).strip()
