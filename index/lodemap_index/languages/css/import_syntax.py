"""`@import`, and Sass's `@use` and `@forward`. Their order has meaning, so a new one goes last."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from lodemap_index.languages.css.lowering import STATEMENT, outlined, prose_in
from lodemap_index.languages.import_syntax import (
    FIRST,
    THIRD_PARTY,
    ImportSyntax,
    with_usual_quotes,
)
from lodemap_index.languages.import_syntax.homes import Piece
from lodemap_index.languages.import_syntax.orders import Key
from lodemap_index.languages.import_syntax.written import (
    NameList,
    Parsed,
    Span,
    Written,
    with_semicolon,
)
from lodemap_index.languages.spec import Modules
from lodemap_index.model.imports import ImportedName, ImportStatement

_RULE = re.compile(rb"@(import|use|forward)\b\s*(?:\([\w, ]+\)\s*)?")
_ADDRESS = re.compile(
    rb"""(?:,\s*)?(url\(\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^)\s]*))\s*\)|"([^"\n]*)"|'([^'\n]*)')\s*"""
)
_ALIAS = re.compile(rb"as\s+([\w-]+|\*)")


@lru_cache(maxsize=4)
def _statements(dialect: str, text: bytes) -> list[tuple[Piece, int]]:
    """Each with its depth. A rule reaches to the end of its block."""
    found: list[tuple[Piece, int]] = []
    opened: list[int] = []
    for each in STATEMENT.finditer(outlined(dialect, text)):
        if each[2] == b"{":
            opened.append(each.start(1))
        elif each[2] == b"}" and opened:
            found.append((Piece(opened.pop(), each.end(), "class"), len(opened)))
        elif each[1]:
            found.append((Piece(each.start(1), each.end(), "statement"), len(opened)))
    return sorted(found)


class StyleImports(ImportSyntax):
    example = '@import "base.css";'
    orders = ()
    apart = (FIRST,)

    def imports(self, file: Parsed) -> Iterator[Written]:
        for (start, end, kind), depth in _statements(file.dialect, file.text):
            rule = _RULE.match(file.text, start)
            if not rule or kind != "statement" or (rule[1] != b"import" and file.dialect != "scss"):
                continue
            addresses, at = [], rule.end()
            while address := _ADDRESS.match(file.text, at, end):
                addresses.append(address)
                at = address.end()
            items = tuple(address.span(1) for address in addresses)
            for address in addresses:
                span = next(address.span(n) for n in range(2, 7) if address[n] is not None)
                module = file.between(*span)
                local = _namespace(module, file.text[at:end]) if rule[1] == b"use" else ""
                name = ImportedName("", local, *address.span(1))
                statement = ImportStatement(module, span, (name,), start, end, not depth)
                form = f"{rule[1].decode()} {file.between(at, end).strip('; ')}"
                yield Written(statement, form, outer=(NameList(rule.end(), at, items, False),))

    def comment_at(self, file: Parsed, offset: int) -> Span | None:
        return next((span for span in _comments(file) if span[0] <= offset < span[1]), None)

    def alone(self, dialect: str, statements: bytes) -> bytes:
        return with_semicolon(statements)

    def pieces(self, file: Parsed) -> Sequence[Piece]:
        found = [piece for piece, depth in _statements(file.dialect, file.text) if not depth]
        return sorted([*found, *(Piece(*span, "comment") for span in _comments(file))])

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        is_allowed = file.text.startswith((b"@charset", b"@layer"), piece.start)
        return is_allowed and not piece.is_definition

    def is_header(self, comment: bytes) -> bool:
        return comment.startswith(b"/*!") or super().is_header(comment)

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        return THIRD_PARTY if written.form.startswith("import") else FIRST

    def origin(self, written: Written, name: ImportedName) -> Key:
        """The same sheet for other media, or in another layer, is another import."""
        module = written.statement.module.removeprefix("./")
        return module, "use" if written.form.startswith("use") else written.form

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        return with_usual_quotes(file, others, given, new)


def _comments(file: Parsed) -> list[Span]:
    return [found.span() for found in prose_in(file.dialect).finditer(file.text) if found[1]]


def _namespace(module: str, rest: bytes) -> str:
    if alias := _ALIAS.match(rest):
        return alias[1].decode().strip("*")
    return posixpath.basename(module.rpartition(":")[2]).partition(".")[0].removeprefix("_")


SYNTAX = StyleImports()
