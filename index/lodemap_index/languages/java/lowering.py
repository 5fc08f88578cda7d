"""From a Java syntax tree to facts."""

import tree_sitter_java
from tree_sitter import Node

from lodemap_index.languages.java import (
    declarations,
    expressions,
    imports,
    masks,
    statements,
    types,
)
from lodemap_index.lowering.typed import TypedWalker, without_context
from lodemap_index.lowering.walker import Walker

GRAMMARS = {"java": tree_sitter_java.language}
MASKS = {"java": masks.MASKS}
HANDLERS = (
    without_context(expressions.CONTEXTUAL)
    | types.HANDLERS
    | expressions.HANDLERS
    | statements.HANDLERS
    | declarations.HANDLERS
)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = TypedWalker(data, HANDLERS, expressions.CONTEXTUAL | expressions.INFERRED)
    w.statements(imports.open_file(w, root))
    imports.close_file(w)
    return w
