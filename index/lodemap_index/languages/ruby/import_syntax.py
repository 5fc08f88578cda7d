"""Ruby's `require` and `require_relative`, with a plain string."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages.import_syntax import (
    FIRST,
    RELATIVE,
    THIRD_PARTY,
    ImportSyntax,
    with_usual_quotes,
)
from lodemap_index.languages.import_syntax.homes import Piece
from lodemap_index.languages.import_syntax.orders import Key, by_module
from lodemap_index.languages.import_syntax.written import (
    Parsed,
    Written,
    is_outermost,
    of_whole_module,
)
from lodemap_index.languages.spec import Modules
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import ImportedName

_PREPARES = re.compile(r"\b((spec_|test_|rails_)?helper|bundler/setup|rubygems|boot)(\.rb)?$")
_BLOCKS = ("program", "body_statement", "then", "else", "begin", "block_body")


class Requires(ImportSyntax):
    example = 'require "json"'
    keyword = re.compile(rb"\brequire(?:_relative)?\b")
    header = re.compile(
        rb"^# *(frozen[_-]string[_-]literal|(en)?coding|typed|warn_indent|shareable_\w+) *:"
    )
    orders = (lambda file, written: (written.form, *by_module(file, written)),)

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.type != "call" or node.parent is None or node.parent.type not in _BLOCKS:
            return
        method, arguments = file.of(node.children[0]), parts(node.child_by_field_name("arguments"))
        content = parts(arguments[0]) if [each.type for each in arguments] == ["string"] else []
        is_plain = [each.type for each in content] == ["string_content"]
        if is_plain and method in ("require", "require_relative"):
            module = content[0].byte_range
            yield Written(
                of_whole_module(file, module, node.byte_range, is_outermost(node)), method
            )

    def is_preamble(self, file: Parsed, piece: Piece) -> bool:
        return file.text.startswith((b"$:", b"$LOAD_PATH"), piece.start)

    def section(self, file: Parsed, written: Written, modules: Modules) -> int:
        if _PREPARES.search(written.statement.module):
            return FIRST
        return THIRD_PARTY if written.form == "require" else RELATIVE

    def origin(self, written: Written, name: ImportedName) -> Key:
        return written.form, written.statement.module.removeprefix("./").removesuffix(".rb")

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        return with_usual_quotes(file, others, given, new)


SYNTAX = Requires()
