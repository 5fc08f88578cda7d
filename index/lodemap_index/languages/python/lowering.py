"""From a Python syntax tree to facts."""

import tree_sitter_python
from tree_sitter import Node

from lodemap_index.languages.python import expressions, masks, statements
from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.lowering.walker import Walker

GRAMMARS = {"python": tree_sitter_python.language}
MASKS = {"python": masks.MASKS}
HANDLERS = expressions.HANDLERS | statements.HANDLERS


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = PythonWalker(data, HANDLERS)
    w.statements(root.named_children)
    return w
