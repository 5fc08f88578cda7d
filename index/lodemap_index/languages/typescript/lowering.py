"""From a TypeScript or JavaScript syntax tree to facts."""

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from lodemap_index.languages.typescript import (
    COMPONENTS,
    components,
    expressions,
    imports,
    masks,
    recovery,
    statements,
    types,
)
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import Walker

RECOVERY = recovery.RULES
GRAMMARS = {
    "typescript": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
    "javascript": tree_sitter_javascript.language,
    **dict.fromkeys(COMPONENTS, tree_sitter_typescript.language_typescript),
    "vue-jsx": tree_sitter_typescript.language_tsx,
}
MASKS = {
    **dict.fromkeys(("typescript", *COMPONENTS), masks.TYPESCRIPT),
    **dict.fromkeys(("tsx", "vue-jsx"), masks.TSX),
    "javascript": masks.JAVASCRIPT,
}
HANDLERS = expressions.HANDLERS | statements.HANDLERS | types.HANDLERS


def prepare(dialect: str, text: bytes) -> bytes:
    return masks.prepare(components.scripts_only(dialect, text) if dialect in COMPONENTS else text)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    typed = components.is_typed(dialect, data) if dialect in COMPONENTS else dialect != "javascript"
    w = ScriptWalker(data, HANDLERS, expressions.CONTEXTUAL, typed)
    if dialect in COMPONENTS:
        components.lower(w, root, dialect)
    else:
        w.statements(root.named_children)
    imports.finish(w)
    return w
