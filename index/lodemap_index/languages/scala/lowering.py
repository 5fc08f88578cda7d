"""From a Scala syntax tree to facts."""

import tree_sitter_scala
from tree_sitter import Node

from lodemap_index.languages.scala import classes, expressions, members, patterns, recovery, types
from lodemap_index.languages.scala.state import ScalaWalker
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker, parts

RECOVERY = recovery.RULES
GRAMMARS = {"scala": tree_sitter_scala.language}
CONTEXTUAL = expressions.CONTEXTUAL | patterns.CONTEXTUAL
HANDLERS = (
    without_context(CONTEXTUAL)
    | types.HANDLERS
    | patterns.HANDLERS
    | expressions.HANDLERS
    | members.HANDLERS
    | classes.HANDLERS
)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = ScalaWalker(data, HANDLERS, CONTEXTUAL)
    w.enter_package("")
    w.statements(parts(root))
    return w
