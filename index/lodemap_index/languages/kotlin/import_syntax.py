"""Kotlin's imports."""

from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages.import_syntax import ImportSyntax
from lodemap_index.languages.import_syntax.orders import Key, by_folded_line, by_line
from lodemap_index.languages.import_syntax.written import Parsed, Written, child
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement

_AT_THE_END = {"java": 1, "javax": 2, "kotlin": 3}


def _as_intellij(file: Parsed, written: Written) -> Key:
    """The platform's packages and then aliases come last."""
    name, top = written.statement.names[0], written.statement.module.partition(".")[0]
    has_alias = name.local not in ("", name.name)
    return has_alias, 0 if has_alias else _AT_THE_END.get(top, 0), *by_line(file, written)


class KotlinImports(ImportSyntax):
    example = "import java.io.File"
    preamble = ("shebang", "file_annotation", "package_header")
    orders = (_as_intellij, by_line, by_folded_line)
    star_covers = True

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "import" or not (steps := parts(child(node, "qualified_identifier"))):
            return
        start = steps[0].start_byte
        if star := child(node, "*"):
            span, name = (start, steps[-1].end_byte), ImportedName(EVERYTHING, "", *star.byte_range)
        else:
            span = start, steps[-2].end_byte if len(steps) > 1 else start
            last, alias = steps[-1], child(node, "identifier") or steps[-1]
            words = file.of(last).strip("`"), file.of(alias).strip("`")
            name = ImportedName(*words, last.start_byte, alias.end_byte)
        yield Written(ImportStatement(file.between(*span), span, (name,), *file.span(node)))

    def bound_by(self, written: Written, name: ImportedName) -> str:
        """Functions of one name may come from several packages."""
        return name.local if name.local[:1].isupper() else ""


SYNTAX = KotlinImports()
