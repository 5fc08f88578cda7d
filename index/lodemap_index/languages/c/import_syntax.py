"""`#include` and `#import`. The parser is shown no directives, so they are read from the text."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lodemap_index.languages.c.dialects import PROSE
from lodemap_index.languages.import_syntax import FIRST, OWN, STANDARD, THIRD_PARTY, ImportSyntax
from lodemap_index.languages.import_syntax.homes import Branches, Home, Piece, branches_in, home_in
from lodemap_index.languages.import_syntax.orders import Key, by_folded_module, by_module
from lodemap_index.languages.import_syntax.written import Parsed, Span, Written, of_whole_module
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.masks import blanked
from lodemap_index.model.imports import ImportedName

_PROSE = re.compile(rb"#[ \t]*(?:include|import)[ \t]*<[^>\n]*>|" + PROSE)
_PIECE = re.compile(rb"#(?:\\\n|.)*|@import\b.*|\S(?:.|\n(?![ \t]*(?:#|@import|\n)))*")
_INCLUDE = re.compile(
    rb'#[ \t]*(?:include|import)[ \t]*(?:(<)([^>\n]+)>|(")([^"\n]+)")|(@)import +([\w.]+) *;'
)
_GUARD = re.compile(
    rb"#\s*if(?:ndef\s+|\s*!\s*defined[\s(]*)(\w+)[\s)]*#\s*define\s+\1(?:[ \t]+1)?\s*\n"
)
_BEFORE_INCLUDES = re.compile(
    rb"#\s*(?:pragma\s+once|define\s+(?:_\w+_SOURCE|_CRT_\w+|WIN32_LEAN\w+|NOMINMAX|PY_SSIZE_T_CLEAN)\b)"
)
_ALWAYS_FIRST = re.compile(r"(?i)(.*[/_-])?(config|pch|stdafx|precomp\w*)\.h\w*|Python\.h")


class _Scanned(NamedTuple):
    comments: list[Span]
    pieces: list[Piece]
    branches: Branches


@lru_cache(maxsize=4)
def _scanned(text: bytes) -> _Scanned:
    comments = [found.span() for found in _PROSE.finditer(text) if found[0].startswith(b"/")]
    code = _PROSE.sub(_hidden, text)
    pieces = [
        Piece(
            found.start(),
            found.start() + len(found[0].rstrip()),
            "directive" if found[0].startswith((b"#", b"@import")) else "function",
        )
        for found in _PIECE.finditer(code)
    ]
    first_code = next((piece.start for piece in pieces if piece.is_definition), len(code))

    def is_guard(block: Span) -> bool:
        """`#ifndef A`, `#define A` and nothing more is a default, not a guard."""
        opening = _GUARD.match(code, block[0])
        is_first = block[0] < first_code and not code[block[1] :].strip()
        return bool(opening) and is_first and code.count(b"\n", *block) > 2

    return _Scanned(comments, pieces, branches_in(code, is_guard))


def _hidden(found: re.Match[bytes]) -> bytes:
    if found[0].startswith(b"/"):
        return blanked(found[0])
    return b"_" * len(found[0]) if b"\n" in found[0] else found[0]


class Includes(ImportSyntax):
    example = "#include <stdio.h>"
    orders = (by_module, by_folded_module)
    parts_sections = True

    def imports(self, file: Parsed) -> Iterator[Written]:
        _, pieces, branches = _scanned(file.text)
        for start, end, _ in pieces:
            if found := _INCLUDE.fullmatch(file.text, start, end):
                number = found.lastindex or 0
                is_top_level = not branches.hold(start)
                statement = of_whole_module(file, found.span(number), (start, end), is_top_level)
                yield Written(statement, found[number - 1].decode())

    def comment_at(self, file: Parsed, offset: int) -> Span | None:
        return next((c for c in _scanned(file.text).comments if c[0] <= offset < c[1]), None)

    def pieces(self, file: Parsed) -> Sequence[Piece]:
        comments, pieces, branches = _scanned(file.text)
        return branches.folded([*pieces, *(Piece(*span, "comment") for span in comments)])

    def home(self, file: Parsed, new: Written) -> Home:
        start = 0
        for opening in _scanned(file.text).branches.guards:
            guard = _GUARD.match(file.text, opening[0])
            start = guard.start() + len(guard[0].rstrip()) if guard else opening[1]
        pieces = [piece for piece in self.pieces(file) if piece.start >= start]
        home = home_in(pieces, lambda piece: self.is_preamble(file, piece), start)
        return home._replace(opens_block=False)

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        if piece.kind == "branch":
            lines = file.text[piece.start : piece.end]
            is_early = b"HAVE_CONFIG_H" in lines or _BEFORE_INCLUDES.search(lines)
            return lines.count(b"\n") == 2 and bool(is_early)
        return bool(_BEFORE_INCLUDES.match(file.text, piece.start))

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        module = written.statement.module
        is_own_header = written.form == '"' and _stem(module) == _stem(file.path)
        if is_own_header or _ALWAYS_FIRST.fullmatch(module):
            return FIRST
        if written.form == '"':
            return OWN
        is_of_c = module.endswith(".h") and ("/" not in module or module.startswith("sys/"))
        return STANDARD if is_of_c else THIRD_PARTY

    def origin(self, written: Written, name: ImportedName) -> Key:
        return (written.statement.module,)


def _stem(path: str) -> str:
    return re.sub(r"([_-]?(unit)?[tT]ests?)?\..*", "", posixpath.basename(path))


SYNTAX = Includes()
