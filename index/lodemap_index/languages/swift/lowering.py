"""From a Swift syntax tree to facts."""

import re

import tree_sitter_swift
from tree_sitter import Node

from lodemap_index.languages.swift import (
    declarations,
    expressions,
    masks,
    recovery,
    statements,
    types,
)
from lodemap_index.lowering.closures import ClosureWalker
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker, parts

RECOVERY = recovery.RULES
GRAMMARS = {"swift": tree_sitter_swift.language}
MASKS = {"swift": masks.MASKS}
prepare = masks.prepare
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


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = ClosureWalker(data, HANDLERS, CONTEXTUAL)
    w.function_names = {name.decode() for name in _FUNCTION.findall(data)}
    w.data_names = {name.decode() for name in _DATA.findall(data)}
    w.enter_package("")
    w.file_scope = w.scope
    w.statements(parts(root))
    return w
