"""Lay out a list of names that has grown too long for its line, or short enough for one."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.import_syntax.written import NameList, Written, usual
from lodemap_index.lowering.manifests import join, upwards
from lodemap_index.refactor.imports.habits import paths_near
from lodemap_index.refactor.imports.reading import ImportFile
from lodemap_index.refactor.splices import Splice, line_start
from lodemap_index.refactor.trivia import indent_at

_SET_WIDTH = re.compile(
    r"(?m)^[^#\n]*?\b(?:(?:max[-_])?line[-_]length|printWidth|lineWidth|max_width)"
    r"""["']?\s*[=:]\s*(\d+)"""
)
_LIST_IN_A_LINE = re.compile(rb"(?m)^(?:import|from|use) [^#\n,/]*,(?:(?!//)[^#\n])*")
_WIDTHS = (100, 120, 160, 10_000)
_OVERLONG = 0.03
"""The share of lines that may be too long, such as those with an address."""
_OPENED_BLOCK = re.compile(rb"(?m)^\S.*[:{(]\n(\t|  +)\S")


class _Layout(NamedTuple):
    is_hanging: bool
    """Whether the names start below the opening bracket, and not beside it."""
    is_filled: bool
    has_last_comma: bool
    closes_below: bool


def width_for(query: Query, file: ImportFile) -> int:
    """The one that the project sets, or else the least of the usual ones that is kept here."""
    snapshot, syntax = query.snapshot, file.syntax
    for folder in upwards(posixpath.dirname(file.parsed.path)):
        for path in (join(folder, name) for name in syntax.settings):
            if path in snapshot.entries and (found := _SET_WIDTH.search(snapshot.text(path))):
                return int(found[1])
    lengths = [len(line) for line in file.text.split(b"\n")]
    texts = [file.text, *(snapshot.source(p).data for p in paths_near(snapshot, file.parsed.path))]
    lists = (line for text in texts for line in _LIST_IN_A_LINE.findall(text))
    longest = max((len(line.rstrip()) for line in lists), default=0)
    kept = (
        width
        for width in (syntax.width, *_WIDTHS)
        if longest <= width and sum(n > width for n in lengths) <= _OVERLONG * len(lengths)
    )
    return max(syntax.width, next(kept, longest))


def indent_unit(file: ImportFile) -> bytes:
    return min(_OPENED_BLOCK.findall(file.text), key=len, default=file.syntax.indent)


def laid_out(
    file: ImportFile, start: int, width: int, before: tuple[ImportFile, Written] | None = None
) -> ImportFile:
    """With the statement at an offset laid out. `before` is what that was, unless it is new."""
    found = (each for each in file.imports if start in (each.span[0], each.declaration[0]))
    if (written := next(found, None)) is None:
        return file
    if formatted := file.syntax.formatted(file.parsed, written, width):
        is_same = formatted.text == file.text[formatted.start : formatted.end]
        return file if is_same else file.after([formatted])
    if written.span[0] != start or (text := _relaid(file, written, width, before)) is None:
        return file
    first, last = _extent(file, written)
    return file if text == file.text[first:last] else file.after([Splice(first, last, text)])


def _relaid(
    file: ImportFile, written: Written, width: int, before: tuple[ImportFile, Written] | None
) -> bytes | None:
    if written.names is None or not (items := _plain_items(file, written.names)):
        return None
    layout = _layout_of(file, written.names)
    is_too_long = _longest_line(file, written) > width
    if layout is None:
        was_too_long = before is not None and _longest_line(*before) > width
        may_break = len(items) > 1 or bool(file.syntax.brackets)
        if not is_too_long or was_too_long or not may_break or file.comment_after(written.span[1]):
            return None
        return _broken(file, written, items, _usual_layout(file), width)
    if before and _length_in_one_line(file, written) <= width < _length_in_one_line(*before):
        return _in_one_line(file, items)
    if layout.is_filled and is_too_long:
        return _broken(file, written, items, layout, width)
    return None


def _plain_items(file: ImportFile, names: NameList) -> list[bytes]:
    """None of them if the list has comments, or lists within it."""
    items = [file.text[slice(*item)] for item in names.items]
    is_plain = not re.search(rb"[#/{]", file.text[names.start : names.end])
    return items if is_plain else []


def _layout_of(file: ImportFile, names: NameList) -> _Layout | None:
    """None for one line."""
    text = file.text
    if not names.items or b"\n" not in text[names.start : names.end]:
        return None
    lines = {line_start(text, start) for start, _ in names.items}
    rest = text[names.items[-1][1] : names.end]
    is_hanging = b"\n" in text[names.start : names.items[0][0]]
    return _Layout(is_hanging, len(lines) < len(names.items), b"," in rest, b"\n" in rest)


def _usual_layout(file: ImportFile) -> _Layout:
    lists = (each.names for each in file.imports if each.names and len(each.names.items) > 1)
    layouts = filter(None, (_layout_of(file, names) for names in lists))
    a_line_each = _Layout(is_hanging=True, is_filled=False, has_last_comma=True, closes_below=True)
    return usual(layouts, a_line_each)


def _extent(file: ImportFile, written: Written) -> tuple[int, int]:
    """That of its list, with the brackets."""
    assert written.names is not None
    start, end, _, has_brackets = written.names
    return start - has_brackets, end + has_brackets


def _longest_line(file: ImportFile, written: Written) -> int:
    start, end = written.span
    return max(map(len, file.parsed.between(line_start(file.text, start), end).split("\n")))


def _in_one_line(file: ImportFile, items: Sequence[bytes]) -> bytes:
    padding, names = file.syntax.padding(file.parsed), b", ".join(items)
    return names if file.syntax.brackets else b"{%b%b%b}" % (padding, names, padding)


def _length_in_one_line(file: ImportFile, written: Written) -> int:
    if written.names is None:
        return 0
    start, end = _extent(file, written)
    items = [file.text[slice(*item)] for item in written.names.items]
    before, after = start - line_start(file.text, start), written.span[1] - end
    return before + len(_in_one_line(file, items)) + after


def _broken(
    file: ImportFile, written: Written, items: Sequence[bytes], layout: _Layout, width: int
) -> bytes:
    start, brackets = _extent(file, written)[0], file.syntax.brackets or b"{}"
    outer = indent_at(file.text, start)
    column = start - line_start(file.text, start) + 1
    indent = outer + indent_unit(file) if layout.is_hanging else b" " * column
    lines = [b""]
    for item in items:
        fits = layout.is_filled and len(indent + lines[-1] + item) + 2 <= width
        if lines[-1] and not fits:
            lines.append(b"")
        lines[-1] += (b" " if lines[-1] else b"") + item + b","
    names = (b"\n" + indent).join(lines)
    return b"".join(
        [
            brackets[:1],
            b"\n" + indent if layout.is_hanging else b"",
            names if layout.has_last_comma else names[:-1],
            b"\n" + outer if layout.closes_below else b"",
            brackets[1:],
        ]
    )
