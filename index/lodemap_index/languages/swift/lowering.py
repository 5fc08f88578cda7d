"""From a Swift syntax tree to facts."""

import re

import tree_sitter_swift
from tree_sitter import Node

from lodemap_index.languages.swift import declarations, expressions, statements, types
from lodemap_index.lowering.closures import ClosureWalker
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker, parts

GRAMMARS = {"swift": tree_sitter_swift.language}
CONTEXTUAL = expressions.CONTEXTUAL | statements.CONTEXTUAL
HANDLERS = (
    without_context(CONTEXTUAL)
    | types.HANDLERS
    | expressions.HANDLERS
    | statements.HANDLERS
    | declarations.HANDLERS
)

_FUNCTION = re.compile(rb"\bfunc +(\w+)")
_DATA = re.compile(rb"\b(?:var|let) +(\w+)")
_EFFECT = re.compile(rb"(?<![\w.])(?:try[?!]?|await)(?= +[\w(])")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#(?:if|elseif|else|endif)\b[^\n]*")


def prepare(dialect: str, text: bytes) -> bytes:
    """Blanks `try` and `await`: after `if let a = try? b`, the body would be read as a closure."""
    return _EFFECT.sub(lambda word: b" " * len(word[0]), text)


def _without_directives(text: bytes) -> bytes:
    """The grammar allows `#if` only between statements; both branches are kept."""
    return _DIRECTIVE.sub(lambda line: b" " * len(line[0]), text)


MASKS = {"swift": (_without_directives,)}


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = ClosureWalker(data, HANDLERS, CONTEXTUAL)
    w.function_names = {name.decode() for name in _FUNCTION.findall(data)}
    w.data_names = {name.decode() for name in _DATA.findall(data)}
    w.enter_package("")
    w.file_scope = w.scope
    w.statements(parts(root))
    return w
