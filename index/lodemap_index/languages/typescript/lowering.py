"""From a TypeScript or JavaScript syntax tree to facts."""

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from lodemap_index.languages.typescript import expressions, linking, masks, statements, types
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.languages.walker import Walker

GRAMMARS = {
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
    "javascript": tree_sitter_javascript.language,
}
MASKS = {"typescript": masks.MASKS, "tsx": masks.MASKS}
HANDLERS = expressions.HANDLERS | statements.HANDLERS | types.HANDLERS


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = ScriptWalker(data, HANDLERS, expressions.CONTEXTUAL, typed=dialect != "javascript")
    w.statements(root.named_children)
    linking.finish(w)
    return w
