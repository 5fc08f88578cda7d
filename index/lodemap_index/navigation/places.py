"""Describe symbols and declarations for an answer: their locations, signatures and docs."""

import re
from collections.abc import Iterable

from lodemap_index.db.query import Query
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.spec import is_library
from lodemap_index.lowering.comments import clean_comment
from lodemap_index.model.declarations import DATA_KINDS, Flag, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.model.locations import Declaration, shortened
from lodemap_index.resolve.family import principal
from lodemap_index.resolve.values import Decl

_LONGEST_SIGNATURE = 240
_LONGEST_VALUE = 100
_LINE_COMMENT = re.compile(r"(?m)(?:^|\s)(?:#|//)\s[^\n]*\n|/\*\*[^/]*\*/")
_LONG_STRING = re.compile(r'(?s)""".*?"""')
"""Such as the docs that FastAPI gives each parameter."""
SLACK = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
"""What is left just inside brackets when their lines are joined."""


def located(query: Query, path: str, start: int, end: int) -> tuple[str, int, int, int]:
    source = query.source(path)
    line, column = source.position(start, query.columns)
    end_line, end_column = source.position(end, query.columns)
    return query.snapshot.shown(path), line, column, end_column if end_line == line else column


def signature(query: Query, path: str, symbol: Symbol, longest: int = _LONGEST_SIGNATURE) -> str:
    start, end = symbol.signature
    text = query.source(path).text(start, min(end, start + 20 * longest))
    if symbol.kind in DATA_KINDS:
        first, more, _ = text.partition("\n")
        return shortened(first.strip() + ("…" if more else ""), min(longest, _LONGEST_VALUE))
    text = " ".join(_LINE_COMMENT.sub(" ", _LONG_STRING.sub("…", text)).split())
    return shortened(SLACK.sub("", text).rstrip(" =;,"), longest)


def of_symbol(query: Query, path: str, symbol: Symbol) -> Declaration:
    place = located(query, path, symbol.at, symbol.name_end)
    name = query.outline(path).qualified(symbol)
    return Declaration(*place, name, symbol.kind, symbol.end_line, signature(query, path, symbol))


def of_file(query: Query, path: str) -> Declaration:
    entry = query.snapshot.entry(path)
    query.shown.add(path)
    name = query.snapshot.module_name(path) if is_library(path) else ""
    name = name or (BY_DIALECT[entry.dialect].module_name(path) if entry.dialect else "")
    place = query.snapshot.shown(path), 1, 1, 1
    return Declaration(*place, name or path.rpartition("/")[2], "module", max(1, entry.lines))


def symbol_of(query: Query, decl: Decl) -> Symbol | None:
    number = decl.binding.symbol
    return None if number == NONE else query.outline(decl.unit.path).symbols[number]


def of_declarations(query: Query, decls: Iterable[Decl]) -> list[Declaration]:
    """Where to send someone: a field once for each class, and a package without a file nowhere."""
    chosen = [
        principal(decl) if decl.binding.flags & Flag.ATTACHED else decl
        for decl in decls
        if query.snapshot.find(decl.unit.path)
    ]
    described = [_of_declaration(query, decl) for decl in dict.fromkeys(chosen)]
    return list({(d.path, d.line, d.column): d for d in described}.values())


def _of_declaration(query: Query, decl: Decl) -> Declaration:
    path, binding = decl.unit.path, decl.binding
    if (symbol := symbol_of(query, decl)) is not None:
        return of_symbol(query, path, symbol)
    if binding.kind == "module":
        return of_file(query, path)
    place = located(query, path, binding.at, binding.end)
    kind = "import" if binding.kind == "alias" else binding.kind
    source = query.source(path)
    line = shortened(source.text(*source.line_around(binding.at)).strip(), _LONGEST_VALUE)
    return Declaration(*place, binding.name, kind, place[1], line)


def documentation(query: Query, decl: Decl) -> str:
    return decl.unit.language.clean_doc(_written_doc(query, decl))


def marked_up_documentation(query: Query, decl: Decl) -> str:
    """For an editor that renders it. It keeps the XML that `documentation` takes out of C#'s."""
    written = _written_doc(query, decl)
    if written.startswith(("'", '"')):  # A string that is not raw.
        written = re.sub(r"\\(?:([\\'\"])|\n)", lambda found: found[1] or "", written)
    return clean_comment(written) if written[:1] == "/" else decl.unit.language.clean_doc(written)


def _written_doc(query: Query, decl: Decl) -> str:
    symbol = symbol_of(query, decl)
    if symbol is None or symbol.doc is None:
        return ""
    return query.source(decl.unit.path).text(*symbol.doc)
