"""Lines and columns. Inside the index a position is a byte offset; this converts at the edge."""

from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

Columns = Literal["utf-8", "utf-16", "utf-32"]
"""The unit of a column, by LSP's names; `utf-32` counts code points."""


class Row(NamedTuple):
    """A line of text as it is shown, and the line of the file that it is on."""

    line: int
    text: str


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + (bool(data) and not data.endswith(b"\n"))


class Source:
    """Normalised text. Lines and columns start at 1, and only LF ends a line."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @property
    def saved(self) -> bytes:
        """The whole file, of which a notebook's text is only a part."""
        return self.data

    @cached_property
    def _starts(self) -> "array[int]":
        lengths = [len(line) + 1 for line in self.data.split(b"\n")]
        return array("i", accumulate(lengths, initial=0))

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def line(self, number: int) -> str:
        return self.text(*self.bounds(number))

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def line_around(self, offset: int) -> tuple[int, int]:
        """The bounds of a line of the text. One line of a notebook's file may hold many."""
        end = self.data.find(b"\n", offset)
        return self.data.rfind(b"\n", 0, offset) + 1, len(self.data) if end < 0 else end

    def line_in_file(self, line: int) -> int:
        """For a line as a compiler counts them in the text."""
        return self.line_of(Source(self.data).offset(line, 1))

    def rows(self, first: int, last: int, within: tuple[int, int] | None = None) -> list[Row]:
        """What to show of some lines. Where they hold many rows, `within` says which matter."""
        text = self.text(self.offset(first, 1), self.offset(last + 1, 1)).removesuffix("\n")
        return [Row(*each) for each in enumerate(text.split("\n"), first)]

    def position(self, offset: int, columns: Columns = "utf-32") -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        before = self.data[self._starts[line - 1] : offset]
        if columns == "utf-8" or before.isascii():
            return line, len(before) + 1
        text = before.decode(errors="ignore")
        return line, (len(text.encode("utf-16-le")) // 2 if columns == "utf-16" else len(text)) + 1

    def offset(self, line: int, column: int, columns: Columns = "utf-32") -> int:
        """The offset of a position; one past the end of its line or file means that end."""
        start, end = self.bounds(line)
        if columns == "utf-8":
            return min(start + column - 1, end)
        text = self.text(start, end)
        if columns == "utf-16":
            before = text.encode("utf-16-le")[: 2 * (column - 1)].decode("utf-16-le", "ignore")
        else:
            before = text[: column - 1]
        return start + len(before.encode())

    def bounds(self, line: int) -> tuple[int, int]:
        if line >= len(self._starts):
            return len(self.data), len(self.data)
        return self._starts[line - 1], self._starts[line] - 1
