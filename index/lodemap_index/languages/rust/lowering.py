"""From a Rust syntax tree to facts."""

import tree_sitter_rust
from tree_sitter import Node

from lodemap_index.languages.rust import (
    attributes,
    expressions,
    imports,
    items,
    macros,
    masks,
    recovery,
    types,
)
from lodemap_index.languages.rust.library import LibraryWalker
from lodemap_index.languages.rust.modules import OF_LIBRARY
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker

RECOVERY = recovery.RULES
GRAMMARS = dict.fromkeys(("rust", OF_LIBRARY), tree_sitter_rust.language)
MASKS = dict.fromkeys(GRAMMARS, masks.MASKS)
HANDLERS = (
    without_context(expressions.CONTEXTUAL)
    | types.HANDLERS
    | expressions.HANDLERS
    | items.HANDLERS
    | imports.HANDLERS
    | macros.HANDLERS
    | {"attribute_item": attributes.lower}
)


def prepare(dialect: str, text: bytes) -> bytes:
    return masks.without_nightly_syntax(text) if dialect == OF_LIBRARY else text


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = (LibraryWalker if dialect == OF_LIBRARY else RustWalker)(
        data, HANDLERS, expressions.CONTEXTUAL
    )
    w.statements(root.named_children)
    w.finish()
    return w
