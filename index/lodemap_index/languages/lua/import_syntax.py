"""Lua's `local name = require "module"`, with or without a name or a member."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages.import_syntax import ImportSyntax, with_usual_quotes
from lodemap_index.languages.import_syntax.orders import by_line, by_module
from lodemap_index.languages.import_syntax.written import (
    Parsed,
    Span,
    Written,
    child,
    is_outermost,
    of_whole_module,
)
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import ImportedName, ImportStatement


class LuaRequires(ImportSyntax):
    example = 'local json = require("json")'
    keyword = re.compile(rb"\brequire\b")
    preamble = ("hash_bang_line",)
    header = re.compile(rb"@meta|@diagnostic disable(?!-)|luacheck:|^--!")
    orders = (by_module, by_line)

    def read(self, file: Parsed, node: Node) -> Iterator[Written]:
        if node.parent is None or node.parent.type not in ("chunk", "block"):
            return
        if span := _required_by(file, node):
            yield Written(
                of_whole_module(file, span, node.byte_range, is_outermost(node)), "effect"
            )
        assignment = (
            child(node, "assignment_statement") if node.type == "variable_declaration" else None
        )
        names, values = (
            child(assignment, "variable_list"),
            parts(child(assignment, "expression_list")),
        )
        if names is None or len(values) != 1 or len(names.children_by_field_name("name")) != 1:
            return
        value, member = values[0], ""
        if value.type == "dot_index_expression":
            value, member = value.children[0], file.of(value.children[-1])
        if span := _required_by(file, value):
            name = ImportedName(member, file.of(names.children[0]), *names.children[0].byte_range)
            place = node.start_byte, node.end_byte, is_outermost(node)
            yield Written(ImportStatement(file.between(*span), span, (name,), *place))

    def spelled(
        self, file: Parsed, others: Sequence[Written], given: Parsed, new: Written
    ) -> bytes:
        return with_usual_quotes(file, others, given, new)


def _required_by(file: Parsed, call: Node) -> Span | None:
    if call.type != "function_call" or file.of(call.children[0]) != "require":
        return None
    arguments = parts(call.child_by_field_name("arguments"))
    content = child(arguments[0], "string_content") if len(arguments) == 1 else None
    return content.byte_range if content else None


SYNTAX = LuaRequires()
