"""Keep what gofmt has laid out in its shape: columns stay aligned, and imports sorted.

Which lines gofmt aligns is not worked out again. It is read off the text before the change.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Place, Revision
from lodemap_index.refactor.splices import Splice, line_at, line_end, line_start, narrowed
from lodemap_index.refactor.trivia import indent_at

Column = list[Place]
"""Where a cell starts, in each of some lines that follow each other."""

_AFTER_SPACE = re.compile(rb"[^\s] +(?=\S)")
_ROWS = ("field_declaration", "var_spec", "const_spec", "type_spec", "type_alias")
_ONE_LINE_ROWS = ("keyed_element", "function_declaration", "method_declaration")
_IMPORT_LINE = re.compile(rb'\t(?:([\w.]+) )?"([^"]+)" *(?://.*)?')


def columns_at(overlay: Overlay, path: str, offsets: Iterable[int]) -> list[Column]:
    """Those that a change in some lines may disturb, from left to right."""
    text = overlay.query.source(path).data
    lines, found = sorted({line_start(text, at) for at in offsets}), dict[int, list[int]]()
    if not lines:
        return []
    root = overlay.syntax(path, text).root
    for line in lines:
        for width, cell in _cells(root, text, line).items():
            column = sorted(
                [cell, *(c for way in (-1, 1) for c in _run(root, text, line, width, way))]
            )
            if column[0] not in found and min(_padding(text, at) for at in column) == 1:
                found[column[0]] = column
                lines += [s for at in column if (s := line_start(text, at)) not in lines]
    ordered = sorted(found.values(), key=lambda column: _width(text, column[0]))
    return [[(path, at) for at in column] for column in ordered if column[1:]]


def realign(revision: Revision, columns: Sequence[Column], mark: int) -> None:
    """The columns' places are those at a mark."""
    splices, growth = defaultdict[str, list[Splice]](list), defaultdict[Place, int](int)
    for column in columns:
        for path, cells in _parts(revision, [revision.follow(*cell, mark) for cell in column]):
            text = revision.text(path)
            lines = [(path, line_start(text, at)) for at in cells]
            ends = [at - _padding(text, at) for at in cells]
            widths = [_width(text, end) + growth[n] for end, n in zip(ends, lines, strict=True)]
            for at, end, line, width in zip(cells, ends, lines, widths, strict=True):
                if (wanted := max(widths) + 1 - width) != at - end:
                    splices[path].append(Splice(end, at, b" " * wanted))
                    growth[line] += wanted - (at - end)
    revision.splice(splices)


def sort_imports(revision: Revision, places: Iterable[Place]) -> None:
    """The runs of lines around some imports in groups."""
    splices = defaultdict[str, list[Splice]](list)
    for path, at in places:
        text = revision.text(path)
        start, end = line_start(text, at), line_end(text, at)
        if not _IMPORT_LINE.fullmatch(text, start, end):
            continue
        while _IMPORT_LINE.fullmatch(line_at(text, start - 1)):
            start = line_start(text, start - 1)
        while _IMPORT_LINE.fullmatch(line_at(text, end + 1)):
            end = line_end(text, end + 1)
        found = sorted(_IMPORT_LINE.finditer(text, start, end), key=lambda m: (m[2], m[1] or b""))
        if (ordered := b"\n".join(line[0] for line in found)) != text[start:end]:
            splices[path] += narrowed(text, Splice(start, end + 1, ordered + b"\n"))
    revision.splice(splices)


def _cells(root: Node, text: bytes, line: int) -> dict[int, int]:
    """Where each of a line's later cells starts, by the width of what is before it."""
    starts = [found.end() for found in _AFTER_SPACE.finditer(text, line, line_end(text, line))]
    return {_width(text, at): at for at in starts if _starts_cell(root, text, at)}


def _starts_cell(root: Node, text: bytes, at: int) -> bool:
    node = root.descendant_for_byte_range(at, at + 1)
    if node is None or node.start_byte != at:
        return False
    if node.type == "comment":
        return node.end_byte == line_end(text, at)
    while node.parent is not None and node.parent.start_byte == at:
        node = node.parent
    row = node.parent
    if row is None or text[line_start(text, at) : row.start_byte].strip():
        return False
    if row.type in _ONE_LINE_ROWS:
        return node == row.children[-1] and row.start_point.row == row.end_point.row
    is_cell = node.type == "=" or node in map(row.child_by_field_name, ("type", "tag"))
    return row.type in _ROWS and is_cell


def _run(root: Node, text: bytes, line: int, width: int, step: int) -> Iterator[int]:
    """The cells below or above one, as far as they go on."""
    indent = indent_at(text, line)
    while 0 <= (at := line - 1 if step < 0 else line_end(text, line) + 1) < len(text):
        line = line_start(text, at)
        cell = _cells(root, text, line).get(width)
        if cell is None or indent_at(text, line) != indent:
            return
        yield cell


def _parts(revision: Revision, column: Column) -> Iterator[tuple[str, list[int]]]:
    """A column falls apart where lines are taken out of it."""
    runs = defaultdict[str, list[list[int]]](list)
    for path, at in sorted(column):
        text, known = revision.text(path), runs[path]
        if not _padding(text, at):
            continue
        if not known or line_end(text, known[-1][-1]) + 1 != line_start(text, at):
            known.append([])
        known[-1].append(at)
    return ((path, run) for path, known in runs.items() for run in known)


def _padding(text: bytes, at: int) -> int:
    before = text[line_start(text, at) : at]
    return len(before) - len(before.rstrip(b" "))


def _width(text: bytes, at: int) -> int:
    return len(text[line_start(text, at) : at].decode())
