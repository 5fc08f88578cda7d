"""Scala's imports, in the forms of versions 2 and 3."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages.import_syntax import STANDARD, THIRD_PARTY, ImportSyntax
from lodemap_index.languages.import_syntax.homes import Piece
from lodemap_index.languages.import_syntax.orders import by_folded_name, by_name
from lodemap_index.languages.import_syntax.written import (
    NameList,
    Parsed,
    Written,
    bracketed_list,
    is_outermost,
)
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.splices import Splice

_WILDCARDS = (EVERYTHING, "given")
_ROOTS = word_set(
    "_root_ java javax jakarta scala org com io net dev akka cats fs2 munit play sbt slick zio"
)
_PLAIN = re.compile(rb"\w+")


class ScalaImports(ImportSyntax):
    example = "import scala.util.Try"
    header = re.compile(rb"^//> using")
    name_orders = (
        lambda name: (name.name in _WILDCARDS, *by_name(name)),
        lambda name: (name.name in _WILDCARDS, *by_folded_name(name)),
    )
    star_covers = True
    indent = b"  "

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "import_declaration":
            return
        paths: list[list[Node]] = [[]]
        for part in node.children[1:]:
            if part.type == ",":
                paths.append([])
            elif part.is_named and not part.is_extra:
                paths[-1].append(part)
        items = tuple((path[0].start_byte, path[-1].end_byte) for path in paths if path)
        for *steps, last in filter(None, paths):
            span = (steps[0].start_byte, steps[-1].end_byte) if steps else (last.start_byte,) * 2
            listed = bracketed_list(last) if last.type == "namespace_selectors" else None
            names = tuple(_name(file, each) for each in (parts(last) if listed else [last]))
            statement = ImportStatement(
                file.between(*span), span, names, *file.span(node), is_outermost(node)
            )
            outer = NameList(items[0][0], items[-1][1], items, has_brackets=False)
            yield Written(statement, names=listed, outer=(outer,))

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        has_body = re.search(rb"[{:]", file.text[piece.start : piece.end])
        return piece.kind == "shebang" or (piece.kind == "package_clause" and not has_body)

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        top = written.statement.module.partition(".")[0]
        return STANDARD if top in ("java", "javax", "scala") else THIRD_PARTY

    def must_follow(self, others: Sequence[Written], new: Written) -> int:
        """A path may start with a name that an earlier import brings in."""
        top = new.statement.module.partition(".")[0]
        is_package = top in _ROOTS or any(o.statement.module.startswith(f"{top}.") for o in others)
        sources = (
            number
            for number, other in enumerate(others, 1)
            for name in other.statement.names
            if name.local == top or (name.name == EVERYTHING and not is_package)
        )
        return max(sources, default=0)

    def bound_by(self, written: Written, name: ImportedName) -> str:
        return name.local if name.local[:1].isupper() else ""

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        """A wildcard leaves out what its statement renames or hides, and the givens."""
        is_left_out = any(each.name == name.name for each in old.statement.names)
        if has.name == EVERYTHING != name.name and (is_left_out or name.name in _WILDCARDS):
            return False
        return super().covers(old, has, new, name)

    def joined(
        self, file: Parsed, old: Written, new: Written, name: ImportedName, spelled: bytes
    ) -> bytes | Splice | None:
        had = old.statement.names
        has_wildcard = any(each.name in _WILDCARDS for each in (name, *had))
        if old.statement.module != new.statement.module or has_wildcard or not new.statement.module:
            return None
        if old.names:
            return spelled
        both = sorted([file.text[had[0].start : had[0].end], spelled])
        padding = b" " if re.search(rb"import .*\.\{ \w", file.text) else b""
        return Splice(had[0].start, had[0].end, b"{%b%b%b}" % (padding, b", ".join(both), padding))

    def formatted(self, file: Parsed, written: Written, width: int) -> Splice | None:
        listed = written.names
        only = file.text[listed.start : listed.end].strip() if listed else b""
        return (
            Splice(listed.start - 1, listed.end + 1, only)
            if listed and _PLAIN.fullmatch(only)
            else None
        )


def _name(file: Parsed, item: Node) -> ImportedName:
    if item.type == "namespace_wildcard":
        return ImportedName(
            "given" if file.of(item) == "given" else EVERYTHING, "", *item.byte_range
        )
    name = file.of(item.child_by_field_name("name") or item)
    local = file.of(item.child_by_field_name("alias")) or name
    return ImportedName(name, "" if local == "_" else local, *item.byte_range)


SYNTAX = ScalaImports()
