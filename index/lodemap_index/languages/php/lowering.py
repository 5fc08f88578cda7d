"""From a PHP syntax tree to facts."""

import tree_sitter_php
from tree_sitter import Node

from lodemap_index.languages.php import (
    declarations,
    expressions,
    masks,
    names,
    recovery,
    statements,
    types,
)
from lodemap_index.lowering.walker import Walker

RECOVERY = recovery.RULES
GRAMMARS = {"php": tree_sitter_php.language_php}
MASKS = {"php": masks.MASKS}
HANDLERS = (
    names.HANDLERS
    | types.HANDLERS
    | expressions.HANDLERS
    | statements.HANDLERS
    | declarations.HANDLERS
)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = names.PhpWalker(data, HANDLERS)
    w.current = names.Class()
    w.enter_namespace("")
    w.statements(root.named_children)
    return w
