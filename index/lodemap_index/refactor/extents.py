"""Refuse to go by a symbol's extent where a broken file may have misled the parser.

After an unclosed quote a function runs on into the next, and at a conflict marker it stops short.
Indentation is the second witness: where it and the parser disagree, neither is believed.
"""

import re
from collections.abc import Iterator

from lodemap_base.errors import quoted
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.model.locations import printable
from lodemap_index.refactor import trivia
from lodemap_index.refactor.edit_targets import EditTarget
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.splices import line_at, line_end, line_start

_MARKER = re.compile(rb"(?m)^(?:(<{7})|\|{7}|={7}|(>{7}))(?: .*)?$")
_LINE_OF_CODE = re.compile(rb"(?m)^([ \t]*)(?:[A-Za-z_$@\x80-\xff]|#\[).*")
_CLOSER = re.compile(rb"[)\]}]|end\b")
_FENCE = re.compile(rb"(?m)^ {0,3}(`{3,}|~{3,})([^`\n]*)$")
_HEADING = re.compile(rb"(?m)^#{1,6} .*")
_MOST_PROBES = 8


def check_extent(
    overlay: Overlay, target: str, anchor: EditTarget, body: str, objections: Objections
) -> list[str]:
    """Returns remarks, where the extent is likely to be right but not sure to be."""
    extent = _Extent(overlay, anchor, body.encode(errors="replace"))
    certain = extent.fault()
    if fault := certain or extent.misparse():
        objections.refuse(
            f"the end of {quoted(target)} cannot be told: {fault}",
            f"mend {printable(anchor.path)} as plain text first",
            rests_on_error=not certain
            and not any(_conflicts(overlay.query.source(anchor.path).data)),
        )
    return extent.remarks()


class _Extent:
    def __init__(self, overlay: Overlay, anchor: EditTarget, body: bytes) -> None:
        self._sent = {line.strip() for line in body.split(b"\n")}
        self._overlay, self._path, self._symbol = overlay, anchor.path, anchor.symbols[0]
        self._source = overlay.query.source(anchor.path)
        self._text = text = self._source.data
        self._rules = edit_rules_of(overlay.query, anchor.path)
        self._start = anchor.start
        self._end = anchor.start + len(text[anchor.start : anchor.end].rstrip())
        self._depth = len(trivia.indent_at(text, self._start))
        self._next = trivia.past_comments(self._rules, text, line_end(text, self._end))
        """Where the code on the following lines starts."""

    def fault(self) -> str:
        """What the text shows, whatever the parser makes of it."""
        line_of = self._source.line_of
        for first, last in _conflicts(self._text):
            is_inside = self._start <= first and last <= self._end
            is_cut = any(self._start < at < self._end for at in (first, last))
            runs_on = first == self._next and self._is_continued(line_end(self._text, first) + 1)
            if not is_inside and (is_cut or runs_on or self._holds_marker(first, last)):
                return f"it runs into the merge conflict at line {line_of(first)}"
        return self._open_fence() if self._symbol.kind == "section" else ""

    def misparse(self) -> str:
        """Where, after a syntax error, the indentation and the parser disagree."""
        if self._symbol.kind == "section" or not (problem := self._overlay.problem(self._path)):
            return ""
        line_of = self._source.line_of
        broken = f"the file does not parse ({problem})"
        if self._stops_within_a_line():
            return f"{broken}, and the rest of line {line_of(self._end)} seems to belong to it"
        if not self._is_in_a_list() and self._is_continued(self._next):
            return f"{broken}, and line {line_of(self._next)} seems to belong to it"
        if len(trivia.indent_at(self._text, self._end)) < self._depth and _CLOSER.match(
            line_at(self._text, self._end).lstrip()
        ):
            return f"{broken}, and line {line_of(self._end)} seems to close what is around it"
        if self._rules.indentation_is_syntax and self._resumes():
            return f"{broken}, and it seems to go on after line {line_of(self._next)}"
        for at, name in self._swallowed(line_end(self._text, self._symbol.name_end)):
            return f"{broken}, and it seems to run on into {name} at line {line_of(at)}"
        return ""

    def remarks(self) -> list[str]:
        line_of = self._source.line_of
        lines = f"lines {line_of(self._start)}-{line_of(max(self._start, self._end - 1))}"
        for first, last in _conflicts(self._text):
            if first < self._start and self._end < last:
                return [f"it is on one side of the merge conflict at line {line_of(first)}"]
        if self._symbol.kind != "section" and (problem := self._overlay.problem(self._path)):
            return [f"it was taken to be {lines} of a file that does not parse ({problem})"]
        # A comment or a string that a later one happens to close leaves no error.
        closer = b"\n" + trivia.indent_at(self._text, self._start) + b"}\n"
        if (
            self._symbol.kind != "section"
            and (at := self._text.find(closer, self._start, self._end)) > 0
        ):
            for start, name in self._swallowed(at):
                return [f"it was taken to be {lines}, which held {name} at line {line_of(start)}"]
        return []

    def _holds_marker(self, first: int, last: int) -> bool:
        """Whether it reaches from one side of a conflict into the other."""
        is_within = first < self._start and self._end < last
        return is_within and bool(_MARKER.search(self._text, self._start, self._end))

    def _open_fence(self) -> str:
        """A code fence that is not closed hides the headings below it."""
        for start, end in _unclosed_fences(self._text, self._start, self._end):
            for heading in _HEADING.finditer(self._text, start, end):
                if heading[0].strip() not in self._sent:
                    fence, hidden = map(self._source.line_of, (start, heading.start()))
                    return f"the code fence at line {fence} is not closed, and hides line {hidden}"
        return ""

    def _stops_within_a_line(self) -> bool:
        """As a function does at an unclosed bracket, where only a line's end can end it."""
        if not self._rules.indentation_is_syntax or self._symbol.kind in DATA_KINDS:
            return False
        rest = trivia.past_comments(self._rules, self._text, self._end)
        return bool(self._text[rest : line_end(self._text, self._end)].strip(b" \t;"))

    def _is_in_a_list(self) -> bool:
        """Its next line may then hold the next of the list, indented to line up with it."""
        return self._symbol.kind in DATA_KINDS and b"," in self._text[self._end - 1 : self._next]

    def _is_continued(self, at: int) -> bool:
        """Whether the first line of code from an offset on is indented as a part of the symbol."""
        text = self._text
        while marker := _MARKER.match(text, at := trivia.past_comments(self._rules, text, at)):
            at = marker.end()
        if self._symbol.kind == "section":  # Markdown reads `=======` as a heading's underline.
            return True
        if at >= len(text):
            return False
        depth = len(trivia.indent_at(text, at))
        is_open = len(trivia.indent_at(text, self._end)) > self._depth
        return depth > self._depth or (
            depth == self._depth and is_open and bool(_CLOSER.match(text, at))
        )

    def _resumes(self) -> bool:
        """Whether a stray line has ended its block: one that opens none, above indented code."""
        line = line_at(self._text, self._next)
        if self._next >= len(self._text) or line.partition(b"#")[0].rstrip().endswith(b":"):
            return False
        symbols = self._overlay.query.outline(self._path).symbols
        if any(symbol.start == self._next for symbol in symbols):
            return False
        below = trivia.past_comments(self._rules, self._text, line_end(self._text, self._next))
        error = self._rules.error_in(self._text)
        lines = map(self._source.line_of, (self._next, below))
        return (
            error is not None
            and self._source.line_in_file(error[0]) in lines
            and self._is_continued(below)
        )

    def _swallowed(self, below: int) -> Iterator[tuple[int, str]]:
        """Declarations inside it that are indented as its neighbours, and that the body lacks."""
        if self._symbol.kind == "namespace":  # Many do not indent what is in one.
            return
        text = self._text
        lines = [
            found
            for found in _LINE_OF_CODE.finditer(text, below, line_end(text, self._end))
            if len(found[1]) <= self._depth and found[0].strip() not in self._sent
            if not _CLOSER.match(found[0].lstrip())
        ]
        top = line_start(text, self._start)
        for found in lines[:_MOST_PROBES]:
            # Without the symbol's own lines, the parser may see that line for what it is.
            outline = self._overlay.outline(self._path, text[:top] + text[found.start() :])
            for symbol in outline.symbols:
                if top <= symbol.at < top + len(found[0]) and symbol.name != self._symbol.name:
                    yield found.start(), symbol.name


def _conflicts(text: bytes) -> Iterator[tuple[int, int]]:
    """From the start of each `<<<<<<<` to the end of its `>>>>>>>`."""
    first = None
    for marker in _MARKER.finditer(text) if b"<<<<<<<" in text else ():
        if marker[1]:
            first = marker.start()
        elif marker[2] and first is not None:
            yield first, marker.end()
            first = None


def _unclosed_fences(text: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each lasts to the end, or to a fence that names a language and so was meant to open one."""
    opener = None
    for fence in _FENCE.finditer(text, start, end):
        if opener is None:
            opener = fence
        elif fence[1].startswith(opener[1]) and fence[2].strip():
            yield opener.start(), fence.start()
            opener = fence
        elif fence[1].startswith(opener[1]):
            opener = None
    if opener is not None:
        yield opener.start(), end
