"""Search text, line by line, with an engine that no pattern can stall."""

import re
from collections.abc import Callable, Iterator, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.files.text.matching import compile_linear, with_unicode_words

_NEEDS_NEWLINE = re.compile(r"(?:[^\\\[|]|\\[^n]|\[\^?\]?(?:[^\\\]]|\\.)*+\])*+\\n(?![?*])[^|]*$")
_PIECE = re.compile(
    r"\\[pPx]?\{[^}]*\}|\\x..|\\[pP].|\\\d+|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|\{[\d,]*\}|."
)

Finder = Callable[[bytes, int], tuple[int, int] | None]
"""The first match at or after an offset."""


def line_finder(pattern: str, regex: bool, ignore_case: bool) -> Finder:
    if "\n" in pattern or (regex and _NEEDS_NEWLINE.match(pattern)):
        raise Refusal(f"{quoted(pattern)} spans lines, and search goes line by line; give one line")
    wanted = pattern.encode(errors="replace")
    if not regex and not ignore_case:
        return lambda data, at: (
            None if (at := data.find(wanted, at)) < 0 else (at, at + len(wanted))
        )
    try:
        source = f"(?m){with_unicode_words(pattern)}".encode(errors="replace") if regex else wanted
        search = compile_linear(source, ignore_case, literal=not regex).search
    except ValueError as error:
        reason = str(error).replace("(?m)", "")[:120]
        raise Refusal(
            f"bad regex {quoted(pattern)}: {reason}; the syntax is RE2's, with no lookaround or"
            " backreferences, and mode text takes it literally"
        ) from None
    needed = b"" if ignore_case else _needed_literal(pattern).encode(errors="replace")

    def find(data: bytes, at: int) -> tuple[int, int] | None:
        # Looking for a literal is several times faster than the engine.
        if (candidate := data.find(needed, at)) < 0:
            return None
        found = search(data, max(at, data.rfind(b"\n", at, candidate) + 1))
        return found.span() if found else None

    return find


def is_regex(pattern: str) -> bool:
    try:
        line_finder(pattern, regex=True, ignore_case=False)
    except Refusal:
        return False
    return True


def _needed_literal(pattern: str) -> str:
    """Some text that every match holds, if that is plain to see."""
    if "|" in pattern or "(?" in pattern.replace("(?:", "") or "\\Q" in pattern:
        return ""
    runs, depth = [""], 0
    for piece in _PIECE.findall(pattern):
        depth += (piece == "(") - (piece == ")")
        if piece[0] in "?*{":
            runs[-1] = runs[-1][:-1]
        is_plain = (
            piece.isalnum()
            or piece in "_ "
            or (piece[0] == "\\" and not piece[1:].isalnum() and len(piece) == 2)
        )
        if is_plain and not depth:
            runs[-1] += piece[-1]
        else:
            runs.append("")
    return max(runs, key=len)


def matching_lines(
    query: Query, find: Finder, paths: Sequence[str]
) -> Iterator[tuple[str, int, int]]:
    """The first match on each line that has one."""
    for path in query.in_time(paths):
        data, at = query.source(path).data, 0
        while at < len(data) and (span := find(data, at)):
            if span[0] == len(data) and data.endswith(b"\n"):
                break
            yield path, *span
            at = data.find(b"\n", span[1]) + 1 or len(data)
