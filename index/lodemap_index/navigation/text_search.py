"""Search text, line by line, with an engine that no pattern can stall."""

from collections.abc import Callable, Iterator, Sequence

from lodemap_index.errors import Refusal, quoted
from lodemap_index.query import Query
from lodemap_index.text.matching import compile_linear, with_unicode_words

Finder = Callable[[bytes, int], tuple[int, int] | None]
"""The first match at or after an offset."""


def finder(pattern: str, regex: bool, ignore_case: bool) -> Finder:
    if "\n" in pattern:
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
    return lambda data, at: found.span() if (found := search(data, at)) else None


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
