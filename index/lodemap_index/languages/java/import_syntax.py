"""Java's import declarations."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages import import_syntax as base
from lodemap_index.languages.import_syntax import Key, Parsed, Written
from lodemap_index.languages.spec import Modules
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement


class JavaImports(base.ImportSyntax):
    example = "import java.util.List;"
    star_covers = True

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        path = base.child(node, "scoped_identifier", "identifier")
        if node.type != "import_declaration" or path is None:
            return
        if star := base.child(node, "asterisk"):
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
            is_static=base.child(node, "static") is not None,
        )
        yield Written(statement, node)

    def alone(self, dialect: str, statements: bytes) -> bytes:
        return base.with_semicolons(statements)

    def is_preamble(self, file: Parsed, node: Node) -> bool:
        return node.type == "package_declaration"

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        if written.statement.is_static:
            return base.LAST
        is_standard = written.statement.module.startswith(("java.", "javax."))
        return base.STANDARD if is_standard else base.THIRD_PARTY

    def is_apart(self, section: int) -> bool:
        return section == base.LAST

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """Static methods of one name may come from several classes."""
        return "" if written.statement.is_static else name.local

    def origin(self, written: Written, name: ImportedName) -> Key:
        return written.statement.module, name.name, written.statement.is_static


SYNTAX = JavaImports()
