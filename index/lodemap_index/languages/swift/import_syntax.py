"""Swift's import declarations."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.languages.import_syntax import LAST, THIRD_PARTY, ImportSyntax
from lodemap_index.languages.import_syntax.homes import Home, branches_of
from lodemap_index.languages.import_syntax.orders import by_folded_module, by_module
from lodemap_index.languages.import_syntax.written import Parsed, Written, child
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement

_KINDS = ("typealias", "struct", "class", "enum", "protocol", "let", "var", "func")


class SwiftImports(ImportSyntax):
    example = "import Foundation"
    preamble = ("shebang_line",)
    header = re.compile(rb"swift-tools-version|swiftlint:disable(?!:)")
    orders = (by_folded_module, by_module)
    apart = (LAST,)
    star_covers = True
    names_may_repeat = True

    def imports(self, file: Parsed) -> Iterator[Written]:
        return map(branches_of(file.text).judged, super().imports(file))

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "import_declaration" or (path := child(node, "identifier")) is None:
            return
        span, name = path.byte_range, ImportedName(EVERYTHING, "", *path.byte_range)
        if child(node, *_KINDS) and len(steps := parts(path)) > 1:
            span = path.start_byte, steps[-2].end_byte
            name = ImportedName(file.of(steps[-1]), file.of(steps[-1]), *steps[-1].byte_range)
        statement = ImportStatement(file.between(*span), span, (name,), *file.span(node))
        yield Written(statement, file.of(child(node, "modifiers")))

    def home(self, file: Parsed, new: Written) -> Home:
        return branches_of(file.text).home(self.pieces(file), lambda p: self.is_preamble(file, p))

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        return LAST if "@testable" in written.form else THIRD_PARTY

    def covers(self, old: Written, has: ImportedName, new: Written, name: ImportedName) -> bool:
        """`@testable import A` gives more than `import A`."""
        return new.form in ("", old.form) and super().covers(old, has, new, name)


SYNTAX = SwiftImports()
