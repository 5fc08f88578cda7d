"""Java's import declarations."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages.import_syntax import LAST, STANDARD, THIRD_PARTY, ImportSyntax
from lodemap_index.languages.import_syntax.orders import Key, by_folded_line, by_line
from lodemap_index.languages.import_syntax.written import Parsed, Written, child, with_semicolon
from lodemap_index.languages.spec import Modules
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement


def _as_intellij(file: Parsed, written: Written) -> Key:
    top = written.statement.module.partition(".")[0]
    return top == "java", top == "javax", *by_line(file, written)


class JavaImports(ImportSyntax):
    example = "import java.util.List;"
    preamble = ("package_declaration",)
    orders = (by_line, by_folded_line, _as_intellij)
    star_covers = True
    apart = (LAST,)

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        path = child(node, "scoped_identifier", "identifier")
        if node.type != "import_declaration" or path is None:
            return
        if star := child(node, "asterisk"):
            module, name = path, ImportedName(EVERYTHING, "", *star.byte_range)
        elif last := path.child_by_field_name("name"):
            module = path.child_by_field_name("scope") or path
            name = ImportedName(file.of(last), file.of(last), *last.byte_range)
        else:
            return
        statement = ImportStatement(
            re.sub(r"\s", "", file.of(module)),
            module.byte_range,
            (name,),
            *node.byte_range,
            is_static=child(node, "static") is not None,
        )
        yield Written(statement)

    def alone(self, dialect: str, statements: bytes) -> bytes:
        return with_semicolon(statements)

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        if written.statement.is_static:
            return LAST
        is_standard = written.statement.module.startswith(("java.", "javax."))
        return STANDARD if is_standard else THIRD_PARTY

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """Static methods of one name may come from several classes."""
        return "" if written.statement.is_static else name.local


SYNTAX = JavaImports()
