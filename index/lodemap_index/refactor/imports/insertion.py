"""Write a new import statement: beside another, or as the first of its file."""

from itertools import takewhile

from lodemap_index.languages.import_syntax.homes import Home
from lodemap_index.refactor.imports.placing import Place
from lodemap_index.refactor.imports.reading import ImportFile
from lodemap_index.refactor.imports.wrapping import indent_unit
from lodemap_index.refactor.splices import Splice, line_end, line_start
from lodemap_index.refactor.trivia import blanks_below, indent_at


def next_to(file: ImportFile, home: Home, place: Place, lines: bytes) -> Splice:
    text, (start, end) = file.text, place.neighbour.span
    indent = indent_at(text, start)
    gap = b"\n\n" if place.is_apart else b"\n"
    if place.is_before:
        start = _with_comments(file, home, start)
        return Splice(start, start, _indented(lines, indent).lstrip() + gap + indent)
    end = _past_its_line(file, end)
    return _after(text, end, gap + _indented(lines, indent))


def first_import(file: ImportFile, home: Home, lines: bytes) -> Splice:
    """Below the file's header, and above the comments of its first declaration."""
    text, syntax = file.text, file.syntax
    if home.heading:
        unit = indent_unit(file)
        lines = lines.replace(b"\n", b"\n" + unit) if b"\t" in home.heading else lines
        lines = home.heading.replace(b"\t", unit) % lines
        if not home.pieces:
            return Splice(0, 0, lines)
    later = [piece for piece in home.pieces if piece.start >= home.start]
    code = next((piece for piece in later if not piece.is_comment), None)
    limit = _with_comments(file, home, code.start) if code else len(text)
    header = [piece for piece in later if piece.end <= limit]
    if any(not piece.is_comment and piece.end <= home.start for piece in home.pieces):
        header = list(
            takewhile(lambda piece: syntax.is_header(text[piece.start : piece.end]), header)
        )
    if code and not text[line_start(text, limit) : limit].strip():
        lines = _indented(lines, indent_at(text, limit))
    blanks = syntax.blank_lines_before(code) if code else 0
    if not (at := header[-1].end if header else home.start):
        return Splice(0, len(text) - len(text.lstrip(b"\n")), lines + b"\n" * (1 + blanks))
    at = _past_its_line(file, at)
    follows_closely = home.opens_block and not header
    lines = (b"\n" if follows_closely else b"\n\n") + lines
    if at != line_end(text, at):
        return _after(text, at, lines)
    end = blanks_below(text, at)
    blanks = max(blanks, min(2, text.count(b"\n", at, end))) if code else 0
    is_last = not code and not text[end:].strip()
    return Splice(at, end, lines + (b"\n" * blanks if code or is_last else text[at:end]))


def _after(text: bytes, at: int, lines: bytes) -> Splice:
    """Code that follows on the line goes below."""
    if at == line_end(text, at):
        return Splice(at, at, lines)
    return Splice(len(text[:at].rstrip(b" \t")), at, lines + b"\n")


def _indented(lines: bytes, indent: bytes) -> bytes:
    return indent + lines.replace(b"\n", b"\n" + indent)


def _past_its_line(file: ImportFile, at: int) -> int:
    """The end of a line, unless other code follows on it."""
    while comment := file.comment_after(at):
        at = comment[1]
    rest = file.text[at : line_end(file.text, at)]
    return at + (len(rest) - len(rest.lstrip(b" \t;")))


def _with_comments(file: ImportFile, home: Home, start: int) -> int:
    """Where the comments that belong to some code start. A file's header belongs to none."""
    is_top = all(piece.is_comment for piece in home.pieces if piece.end <= start)
    comments = list(takewhile(lambda span: span[0] >= home.start, file.comments_above(start)))
    for number, comment in enumerate(comments):
        text = file.text[slice(*comment)]
        if text.startswith((b"#!", b"//!", b"/*!")) or (is_top and file.syntax.is_header(text)):
            # A header of line comments goes on for as long as they do.
            mark = b"" if text.startswith((b"/*", b"#!", b"//!")) else text[:2].rstrip()
            comments = [
                c for c in comments[:number] if not (mark and file.text.startswith(mark, c[0]))
            ]
            break
    return comments[-1][0] if comments else start
