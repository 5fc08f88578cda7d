"""From a Ruby syntax tree to facts."""

import tree_sitter_ruby
from tree_sitter import Node

from lodemap_index.languages.ruby import declarations, expressions, recovery
from lodemap_index.languages.ruby.constants import RubyWalker
from lodemap_index.lowering.walker import Walker

RECOVERY = recovery.RULES
GRAMMARS = {"ruby": tree_sitter_ruby.language}
HANDLERS = expressions.HANDLERS | declarations.HANDLERS


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = RubyWalker(data, HANDLERS)
    with declarations.anonymous_class(w, root) as w.main, w.at(on_class=False):
        w.statements(root.named_children)
    return w
