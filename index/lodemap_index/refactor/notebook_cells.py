"""Carry a notebook's new text over to its JSON, keeping the spelling of all that stays."""

import json
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from lodemap_base.errors import Refusal, quoted
from lodemap_index.files.text.notebook import CELL, NotebookSource
from lodemap_index.refactor.splices import Draft, Splice

_WORD = re.compile(rb"[\w\x80-\xff]+|.")
_ESCAPED_LETTER = re.compile(rb"(?<!\\)\\u(?!00[0-7])")


def saved_with(path: str, source: NotebookSource, text: bytes) -> Draft:
    """The file, changed so that its cells give another text."""
    draft = Draft(source.saved)
    old, new = (CELL.split(each)[2::2] for each in (source.data, text))
    if len(old) == len(new):
        for number in reversed(range(len(old))):
            if old[number] != new[number]:
                draft.put(_CellWriter(source, number).splice(new[number]))
    if NotebookSource(draft.text).data != text:
        raise Refusal(
            f"{quoted(path)} would not read back as the new text; keep the edit within one cell,"
            " and write control characters as escapes"
        )
    return draft


class _CellWriter:
    def __init__(self, source: NotebookSource, number: int) -> None:
        self._source, self._saved, self._cell = source, source.saved, source.cells[number]
        self._start, self._end = source.extents[number]
        self._lines = source.data[self._start : self._end].split(b"\n")
        self._starts = list(accumulate((len(n) + 1 for n in self._lines), initial=self._start))
        self._only_ascii = self._saved.isascii() and bool(_ESCAPED_LETTER.search(self._saved))

    def splice(self, text: bytes) -> Splice:
        """Only a cell that had a symbol is edited, so it was not empty."""
        saved, (_, start, end) = self._saved, self._cell
        if not text:
            return Splice(start, end, b"[]" if saved.startswith(b"[", start) else b'""')
        if self._lines[-1] and text.strip(b"\n") and not text.endswith(b"\n\n"):
            text = text.removesuffix(b"\n")
        lines, pieces = list(self._spelled(text.split(b"\n"))), list[bytes]()
        usual = self._break_after(0) or (b"\\n", b"")
        usual = usual[0], usual[1] or self._usual_joint()
        for number, (line, was) in enumerate(lines[:-1], 1):
            ending, joint = (was is not None and self._break_after(was)) or usual
            is_final = number == len(lines) - 1 and not lines[-1][0]
            pieces += line, ending, b"" if is_final else joint
        first, last = self._source.start_in_file(self._start), self._source.end_in_file(self._end)
        whole = b"".join([saved[start:first], *pieces, lines[-1][0], saved[last:end]])
        return Splice(start, end, whole)

    def _spelled(self, lines: list[bytes]) -> Iterator[tuple[bytes, int | None]]:
        """Each new line as JSON, with the number of the old one that it takes the place of."""
        for _, first, last, begin, stop in SequenceMatcher(None, self._lines, lines).get_opcodes():
            if last - first == stop - begin:
                for was, line in zip(range(first, last), lines[begin:stop], strict=True):
                    yield b"".join(self._reworded(was, line)), was
            else:
                yield from ((self._escaped(line), None) for line in lines[begin:stop])

    def _reworded(self, was: int, line: bytes) -> Iterator[bytes]:
        old, new = _WORD.findall(self._lines[was]), _WORD.findall(line)
        starts = list(accumulate(map(len, old), initial=self._starts[was]))
        if len(old) == len(new):  # As after a rename, however long the line is.
            same = {n: n for n in range(len(old)) if old[n] == new[n]}
        else:
            blocks = SequenceMatcher(None, old, new).get_matching_blocks()
            same = {b + n: a + n for a, b, size in blocks for n in range(size)}
        for number, word in enumerate(new):
            kept = same.get(number)
            yield self._escaped(word) if kept is None else self._as_saved(*starts[kept : kept + 2])

    def _as_saved(self, start: int, end: int) -> bytes:
        return self._saved[self._source.start_in_file(start) : self._source.end_in_file(end)]

    def _break_after(self, line: int) -> tuple[bytes, bytes] | None:
        """How a line's end is spelled, and what leads from its string to the next one."""
        if (end := self._starts[line + 1]) > self._end:
            return None
        joint = self._saved[self._source.end_in_file(end) : self._source.start_in_file(end)]
        return self._as_saved(end - 1, end), joint if end < self._end else self._usual_joint()

    def _usual_joint(self) -> bytes:
        saved, start = self._saved, self._cell.start
        if not saved.startswith(b"[", start):
            return b""
        return b'",%b"' % saved[start + 1 : saved.index(b'"', start)]

    def _escaped(self, text: bytes) -> bytes:
        return json.dumps(text.decode(), ensure_ascii=self._only_ascii)[1:-1].encode()
