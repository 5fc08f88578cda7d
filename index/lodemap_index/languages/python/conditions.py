"""What a Python condition proves of the names in it."""

from tree_sitter import Node

from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.lowering.walker import Proof, first_part, parts

_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


def proofs(w: PythonWalker, node: Node | None, holds: bool) -> list[Proof]:
    """What follows from a condition being true (`holds`) or false."""
    if node is None or w.data.find(b"isinstance", node.start_byte, node.end_byte) < 0:
        return []
    match node.type, parts(node):
        case "parenthesized_expression", _:
            return proofs(w, first_part(node), holds)
        case "not_operator", _:
            return proofs(w, first_part(node), not holds)
        case "boolean_operator", [left, right]:
            operator = node.child_by_field_name("operator")
            if operator is not None and (operator.type == "and") == holds:
                return proofs(w, left, holds) + proofs(w, right, holds)
        case "call", [callee, arguments] if w.text(callee) == "isinstance":
            if len(given := parts(arguments)) == 2:
                classes = w.again(PythonWalker.visit, given[1])
                return [Proof(w.text(given[0]), "class", classes, holds)]
    return []


def exits(block: Node | None) -> bool:
    """Whether control never leaves a block by its end."""
    statements = parts(block)
    return bool(statements) and statements[-1].type in _EXITS
