r"""A Jupyter notebook as the index knows it: its cells' text, with the positions of its file.

The file                                  The text

    6   "cell_type": "code",
    7   "source": [                       CODE
    8    "rows = load(\"a.csv\")\n",      rows = load("a.csv")
    9    "tidy(rows)"                     tidy(rows)
   10   ],
   11   "outputs": [...]

Offsets are into the text, so what reads or edits code meets no JSON and no output. Lines and
columns are the file's, where `tidy` is at 9:5.
"""

import json
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Final, NamedTuple

from lodemap_index.files.text.source import Columns, Row, Source

CODE: Final = b"\x1e\n"
"""The line above a cell of code. It is no comment, as those move with the symbol below them."""
PROSE: Final = b"\x1f\n"
"""The line above a cell of any other type."""
CELL: Final = re.compile(rb"(?m)^([\x1e\x1f]\n)")

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[ \t\n]*+(?:[,:][ \t\n]*+)?")
_STRING = re.compile(rb'"((?:[^"\\]++|\\.)*+)"')
_SPELLED_OTHERWISE = re.compile(
    rb"\\r\\n|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|(?<=;base64,)[\w+/=]{200,}"
)
_UNFIT = re.compile("[\0\x1e\x1f\ud800-\udfff]")


class Cell(NamedTuple):
    is_code: bool
    start: int
    """Of its `source` in the file, which is a string or a list of them."""
    end: int


class Notebook(NamedTuple):
    language: str
    """The kernel's, in lower case; empty if the file does not say."""
    cells: list[Cell]


@lru_cache(maxsize=1)  # A file's dialect, its entry and its text are asked for in a row.
def notebook_in(saved: bytes) -> Notebook | None:
    """None for broken JSON, and for anything but version 4 of the format."""
    text = saved.decode("latin-1")  # So that its offsets are those of the bytes.
    if not text.strip():
        return Notebook("", [])
    try:
        metadata = json.loads(text).get("metadata") or {}
        kernel, info = (metadata.get(key) or {} for key in ("kernelspec", "language_info"))
        language = kernel.get("language") or info.get("name") or ""
        cells, _, _ = _members(text, text.index("{"))["cells"]
        return Notebook(language.lower(), [_cell(text, at) for at, _, _ in _values(text, cells)])
    except (ValueError, LookupError, AttributeError, RecursionError):
        return None


def _values(text: str, opening: int) -> Iterator[tuple[int, int, object]]:
    """The extent and value of each item of a list, or of each key and value of an object."""
    if text[opening] not in "[{":
        raise ValueError
    end = opening + 1
    while (gap := _BETWEEN.match(text, end)) and text[gap.end()] not in "]}":
        value, end = _DECODER.raw_decode(text, gap.end())
        yield gap.end(), end, value


def _members(text: str, opening: int) -> dict[str, tuple[int, int, object]]:
    values = _values(text, opening)
    return {str(key): value for (_, _, key), value in zip(values, values, strict=True)}


def _cell(text: str, opening: int) -> Cell:
    members = _members(text, opening)
    start, end, source = members["source"]
    if not all(isinstance(each, str) for each in (source if type(source) is list else [source])):
        raise ValueError
    return Cell(members["cell_type"][2] == "code", start, end)


def _meaning(spelling: bytes) -> bytes:
    if not spelling.startswith(b"\\"):
        return "…".encode()  # An image in Markdown.
    character = json.loads(b'"%b"' % spelling)
    return b"\n" if character[0] in "\r\n" else _UNFIT.sub("\ufffd", character).encode()


class NotebookSource(Source):
    """The text is in pieces, each of which the file spells as it is or as one escape."""

    def __init__(self, saved: bytes) -> None:
        self.file = Source(saved)
        notebook = notebook_in(saved)
        self.cells = notebook.cells if notebook else []
        self.extents: list[tuple[int, int]] = []
        """Of each cell in the text, without a line break that the file lacks at its end."""
        self._offsets, self._firsts, self._lasts = array("i"), array("i"), array("i")
        """For each piece, where it starts in the text, and where it starts and ends in the file."""
        text = bytearray()

        def add(piece: bytes, first: int, last: int) -> None:
            if piece:
                self._offsets.append(len(text))
                self._firsts.append(first)
                self._lasts.append(last)
                text.extend(piece)

        for cell in self.cells:
            add(CODE if cell.is_code else PROSE, cell.start, cell.start)
            start = len(text)
            for string in _STRING.finditer(saved, cell.start, cell.end):
                at, end = string.span(1)
                for found in _SPELLED_OTHERWISE.finditer(saved, at, end):
                    add(saved[at : found.start()], at, found.start())
                    add(_meaning(found[0]), *found.span())
                    at = found.end()
                add(saved[at:end], at, end)
            self.extents.append((start, len(text)))
            if not text.endswith(b"\n"):
                add(b"\n", self._lasts[-1], self._lasts[-1])
        add(b" ", len(saved), len(saved))  # What the end of the text lies in.
        super().__init__(bytes(text[:-1]))

    @property
    def saved(self) -> bytes:
        return self.file.data

    def start_in_file(self, offset: int) -> int:
        """Where the spelling of the character at an offset starts."""
        piece = bisect_right(self._offsets, max(0, offset)) - 1
        return min(self._firsts[piece] + offset - self._offsets[piece], self._lasts[piece])

    def end_in_file(self, offset: int) -> int:
        """Where that of the character before an offset ends."""
        piece = bisect_left(self._offsets, offset)
        is_whole = self._offsets[piece] == offset
        return self._lasts[piece - 1] if is_whole else self.start_in_file(offset)

    def line_of(self, offset: int) -> int:
        return self.file.line_of(self.start_in_file(offset))

    def position(self, offset: int, columns: Columns = "utf-32") -> tuple[int, int]:
        return self.file.position(self.start_in_file(offset), columns)

    def offset(self, line: int, column: int, columns: Columns = "utf-32") -> int:
        """A position outside the cells means the text that comes next."""
        return self._offset_of(self.file.offset(line, column, columns))

    def bounds(self, line: int) -> tuple[int, int]:
        start, end = map(self._offset_of, self.file.bounds(line))
        return start, end - self.data.endswith(b"\n", start, end)

    def text(self, start: int, end: int) -> str:
        return CELL.sub(b"", self.data[start:end]).decode(errors="replace")

    def rows(self, first: int, last: int, within: tuple[int, int] | None = None) -> list[Row]:
        """The cells in some lines, headed as Jupytext does it; if there are none, the JSON."""
        start, end = self.offset(first, 1), self.offset(last + 1, 1)
        if within is not None:
            start = max(start, self.line_around(within[0])[0])
            end = min(end, self.line_around(within[1] - 1)[1] + 1)
        rows, heading = list[Row](), ""
        while start < end:
            stop, line = self.line_around(start)[1] + 1, self.line_of(start)
            if (row := self.data[start:stop]) in (CODE, PROSE):
                heading = "# %% [markdown]" if row == PROSE else "# %%" if rows else ""
            else:
                rows += [Row(line, f"{heading} line {line}")] if heading else []
                rows.append(Row(line, row[:-1].decode(errors="replace")))
                heading = ""
            start = stop
        return rows or self.file.rows(first, last)

    def _offset_of(self, at: int) -> int:
        following = bisect_left(self._firsts, at)
        if not following or at >= self._lasts[piece := following - 1]:
            return self._offsets[following]
        start, spelled = self._offsets[piece], self._lasts[piece] - self._firsts[piece]
        is_verbatim = self._offsets[following] - start == spelled
        return start + at - self._firsts[piece] if is_verbatim else start
