"""Lower Swift's control flow."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.swift.patterns import conditions, partition, pattern
from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import ClosureWalker, after, child, children
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import NONE, Project


def _conditional(w: ClosureWalker, node: Node) -> int:
    """`if` or `while`."""
    then, otherwise = partition(node.children[1:], "else")
    tests, body = partition(then, "{")
    with w.block():
        conditions(w, tests)
        w.statements(body)
    w.statements(otherwise)
    return NONE


def _guard(w: ClosureWalker, node: Node) -> int:
    tests, otherwise = partition(node.children[1:], "else")
    w.statements(otherwise)
    w.open_block()
    conditions(w, tests)
    return NONE


def _for(w: ClosureWalker, node: Node) -> int:
    collection = node.child_by_field_name("collection") or node.children[-1]
    element = w.add(Project(w.visit(collection), "element"))
    target = children(node, "pattern", "type_annotation")
    with w.block():
        pattern(w, target, element, not has_token(node, "case"), collection.end_byte)
        w.statements(children(node, "where_clause", "statements"))
    return NONE


def _switch(w: ClosureWalker, node: Node, expected: int) -> int:
    subject = w.field(node, "expr")
    for entry in children(node, "switch_entry", "ERROR"):
        with w.block():
            patterns = children(entry, "switch_pattern")
            for each in patterns:
                pattern(w, [each], subject, False, each.end_byte)
            for part in parts(entry):
                if part not in patterns:
                    w.expecting(part, expected)
    return NONE


def _catch(w: ClosureWalker, node: Node) -> int:
    with w.block():
        if (caught := child(node, "pattern")) is not None:
            pattern(w, [caught], NONE, False, caught.end_byte)
        else:
            w.implied_local("error", node, w.builtin("Error"))
        w.statements(children(node, "where_clause", "statements"))
    return NONE


def _transfer(w: ClosureWalker, node: Node) -> int:
    if has_token(node, "return"):
        return w.expecting(after(node, "return"), w.frame.result)
    if not child(node, "break", "continue"):
        w.statements(parts(node))
    return w.null


CONTEXTUAL: dict[str, Callable[[ClosureWalker, Node, int], int]] = {
    "statements": lambda w, node, expected: w.sequence(parts(node), expected),
    "switch_statement": _switch,
}
HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "if_statement": _conditional,
    "while_statement": _conditional,
    "guard_statement": _guard,
    "for_statement": _for,
    "catch_block": _catch,
    "control_transfer_statement": _transfer,
    **dict.fromkeys(
        (
            "import_declaration",
            "operator_declaration",
            "precedence_group_declaration",
            "availability_condition",
            "directive",
        ),
        walker.nothing,
    ),
}
