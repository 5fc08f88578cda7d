"""Find the one place where some exact text stands, in a symbol, some lines or a file."""

import re
from difflib import SequenceMatcher, get_close_matches
from itertools import islice

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.files.text.decoding import from_editor
from lodemap_index.files.text.source import Source
from lodemap_index.model.locations import printable, shortened
from lodemap_index.navigation import targets
from lodemap_index.refactor import edit_targets, file_targets, trivia
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.splices import Splice, line_end, line_start

_MOST_PLACES, _MOST_LINES, _LONGEST_LINE = 8, 12, 200
_MOST_COMPARED = 5000


def splice_of(query: Query, target: str, old: str, new: str) -> tuple[str, Splice]:
    sought = from_editor(old)
    path, start, end = _stretch(query, target, sought)
    source = query.source(path)
    if not sought and source.data:
        raise Refusal(f"`old` is empty, and {quoted(target)} is not; give the text to replace")
    places = _places(source.data, sought, start, end)
    if len(places) > 1:
        raise _repeated(target, path, source, places)
    if not places:
        raise _absent(target, path, source, sought, (start, end))
    return path, _trimmed(places[0], sought.decode(), from_editor(new).decode())


def _stretch(query: Query, target: str, sought: bytes) -> tuple[str, int, int]:
    match targets.parse(query, target):
        case targets.Whole(path):
            file_targets.check_is_file(query, target, path)
            return path, 0, len(query.source(path).data)
        case targets.Lines(path, first, last):
            source = query.source(path)
            start, end = source.offset(first, 1), source.offset((last or first) + 1, 1)
            if last is not None:
                return path, start, end
            # One line stands for text that starts on it, or else for the symbol declared there.
            end += max(0, len(sought) - 1)
            is_declared = any(symbol.line == first for symbol in query.outline(path).symbols)
            if sought in source.data[start:end] or not is_declared:
                return path, start, end
    symbol = edit_targets.edit_target_of(query, target)
    text, rules = query.source(symbol.path).data, edit_rules_of(query, symbol.path)
    start, end = line_start(text, symbol.start), line_end(text, symbol.end) + 1
    if sought not in text[start:end]:
        top = trivia.comments_above(text, trivia.with_decorators(rules, text, symbol.start))
        start = line_start(text, top)
    return symbol.path, start, end


def _places(text: bytes, sought: bytes, start: int, end: int) -> list[int]:
    """Those that overlap count too, since each is a different edit."""
    found: list[int] = []
    while len(found) <= _MOST_PLACES and (at := text.find(sought, start, end)) >= 0:
        found.append(at)
        start = at + 1
    return found


def _trimmed(at: int, old: str, new: str) -> Splice:
    """What only serves to find the place is spared, so that another edit may change it."""
    head = old[: _shared(old, new)]
    old, new = old[len(head) :], new[len(head) :]
    tail = _shared(old[::-1], new[::-1])
    start = at + len(head.encode())
    size = len(old[: len(old) - tail].encode())
    return Splice(start, start + size, new[: len(new) - tail].encode())


def _shared(one: str, other: str) -> int:
    differences = (n for n, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(one), len(other)))


def _repeated(target: str, path: str, source: Source, places: list[int]) -> Refusal:
    count = f"more than {_MOST_PLACES}" if places[_MOST_PLACES:] else len(places)
    lines = dict.fromkeys(map(source.line_of, places[:_MOST_PLACES]))
    head = (
        f"`old` occurs {count} times in {quoted(target)}; give more of the text around it,"
        " or target one of these lines"
    )
    return Refusal("\n".join([head, *(_row(path, source, line) for line in lines)]))


def _absent(
    target: str, path: str, source: Source, sought: bytes, stretch: tuple[int, int]
) -> Refusal:
    head, text = f"`old` is not in {quoted(target)}", source.data
    spaced = re.compile(rb"\s*".join(map(re.escape, sought.split())))
    if (at := text.find(sought)) >= 0:
        why, end = ", but it is elsewhere in the file", at + len(sought)
    elif sought.strip() and (found := spaced.search(text, *stretch)):
        why, (at, end) = ", but these lines differ from it only in white space", found.span()
    elif lines := _nearest(source, sought, stretch):
        rows = [_row(path, source, line) for line in lines]
        return Refusal("\n".join([f"{head}; the nearest lines are", *rows]))
    else:
        return Refusal(f"{head}, nor is anything like it; `read` it again")
    shown = islice(range(source.line_of(at), source.line_of(end - 1) + 1), _MOST_LINES)
    return Refusal("\n".join([head + why, *(_row(path, source, line) for line in shown)]))


def _nearest(source: Source, sought: bytes, stretch: tuple[int, int]) -> range:
    """The lines from just before the first that differs, where the text fits best."""
    first = source.line_of(stretch[0])
    lines = [line.strip()[:_LONGEST_LINE] for line in source.text(*stretch).split("\n")]
    wanted = [line.strip()[:_LONGEST_LINE] for line in sought.decode().strip().split("\n")]
    same = SequenceMatcher(None, lines, wanted).find_longest_match()
    if sum(map(len, wanted[same.b : same.b + same.size])) > len("return"):
        top = same.a - same.b
    else:
        longest = max(wanted, key=len)
        if not (close := get_close_matches(longest, lines[:_MOST_COMPARED], 1, 0.4)):
            return range(0)
        top = lines.index(close[0]) - wanted.index(longest)
    top = max(0, top)
    pairs = enumerate(zip(lines[top:], wanted, strict=False))
    differs = next((number for number, (one, other) in pairs if one != other), 0)
    stop = min(len(lines), top + len(wanted), top + differs + _MOST_LINES - 2)
    return range(first + top + max(0, differs - 2), first + stop)


def _row(path: str, source: Source, line: int) -> str:
    return f"{printable(path)}:{line}:{shortened(source.line(line), _LONGEST_LINE)}"
