"""From a Rust syntax tree to facts."""

import tree_sitter_rust
from tree_sitter import Node

from lodemap_index.languages.rust import expressions, imports, items, macros, masks, types
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker

GRAMMARS = {"rust": tree_sitter_rust.language}
MASKS = {"rust": masks.MASKS}
HANDLERS = (
    without_context(expressions.CONTEXTUAL)
    | types.HANDLERS
    | expressions.HANDLERS
    | items.HANDLERS
    | imports.HANDLERS
    | macros.HANDLERS
)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = RustWalker(data, HANDLERS, expressions.CONTEXTUAL)
    w.statements(root.named_children)
    return w
