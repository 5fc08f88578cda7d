"""Put an item into a list of names, or take some out, keeping its layout and its comments."""

import re
from collections.abc import Collection, Iterator

from lodemap_index.languages.import_syntax.written import NameList, Span
from lodemap_index.refactor.splices import Splice, line_end, line_start
from lodemap_index.refactor.trivia import indent_at

_COMMENT = rb"(?:#|//)[^\n]*|/\*(?:(?!\*/).)*\*/"
_COMMA = re.compile(rb"(?:\s|%b)*+," % _COMMENT)
_REST_OF_LINE = re.compile(rb"[ \t]*,?[ \t]*(?:(?:%b)[ \t]*)?\n" % _COMMENT)
_COMMENT_LINE = re.compile(rb"[ \t]*(?:%b)[ \t]*\n" % _COMMENT)
_SPACE = re.compile(rb"[ \t]*")


def with_item(text: bytes, names: NameList, index: int, item: bytes) -> list[Splice]:
    items = names.items
    if not items:
        return [Splice(names.start, names.start, item)]
    model = items[min(index, len(items) - 1)]
    if names.has_brackets and _has_own_lines(text, names):
        indent = indent_at(text, model[0])
        if index < len(items):
            at = _first_line(text, names, model)
            return [Splice(at, at, indent + item + b",\n")]
        at = line_end(text, model[1])
        if _COMMA.match(text, model[1], names.end):
            return [Splice(at, at, b"\n" + indent + item + b",")]
        return [Splice(model[1], model[1], b","), Splice(at, at, b"\n" + indent + item)]
    is_tight = len(items) > 1 and text[items[0][1] : items[1][0]] == b","
    comma = b"," if is_tight else b", "
    if index < len(items):
        return [Splice(model[0], model[0], item + comma)]
    return [Splice(model[1], model[1], comma + item)]


def without_items(text: bytes, names: NameList, dropped: Collection[Span]) -> Iterator[Splice]:
    """At least one item stays."""
    items = names.items
    last_kept = max(number for number, item in enumerate(items) if item not in dropped)
    has_final_comma = bool(_COMMA.match(text, items[-1][1], names.end))
    for first, last in _runs(items, dropped):
        start, end = items[first][0], items[last][1]
        rest = _REST_OF_LINE.match(text, end, names.end)
        has_comma = first > last_kept or (rest and _COMMA.match(text, end, rest.end()))
        if rest and has_comma and names.has_brackets and _starts_line(text, start):
            yield Splice(_first_line(text, names, items[first]), rest.end(), b"")
            comma = _COMMA.match(text, items[last_kept][1])
            if first > last_kept and not has_final_comma and comma:
                yield Splice(comma.end() - 1, comma.end(), b"")
        elif first > last_kept or (
            rest and b"\n" not in text[items[first - 1][1] : start] and first
        ):
            yield _with_comma_before(text, items[first - 1][1], start, end)
        elif rest and names.has_brackets and rest[0].strip(b", \t\n"):
            yield Splice(start, _past_comma(text, end), b"")
        else:
            following = items[last + 1][0]
            has_comment = re.search(_COMMENT, text[end:following])
            yield Splice(start, _past_comma(text, end) if has_comment else following, b"")


def _runs(items: tuple[Span, ...], dropped: Collection[Span]) -> Iterator[tuple[int, int]]:
    first = None
    for number, item in enumerate(items):
        if item in dropped:
            first = number if first is None else first
            if number + 1 == len(items) or items[number + 1] not in dropped:
                yield first, number
                first = None


def _with_comma_before(text: bytes, previous: int, start: int, end: int) -> Splice:
    has_comment = re.search(_COMMENT, text[previous:start])
    return Splice(start, _past_comma(text, end), b"") if has_comment else Splice(previous, end, b"")


def _past_comma(text: bytes, at: int) -> int:
    comma = _COMMA.match(text, at)
    space = _SPACE.match(text, comma.end()) if comma else None
    return space.end() if space else at


def _starts_line(text: bytes, at: int) -> bool:
    return not text[line_start(text, at) : at].strip()


def _has_own_lines(text: bytes, names: NameList) -> bool:
    return all(
        _starts_line(text, start) and _REST_OF_LINE.match(text, end, names.end)
        for start, end in names.items
    )


def _first_line(text: bytes, names: NameList, item: Span) -> int:
    """Where an item's line starts, or the comments above it."""
    at = line_start(text, item[0])
    while (above := line_start(text, at - 1)) > names.start and _COMMENT_LINE.match(text, above):
        at = above
    return at
