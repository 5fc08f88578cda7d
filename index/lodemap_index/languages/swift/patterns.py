"""Lower Swift's patterns and conditions, which the grammar leaves as flat runs of nodes."""

from collections.abc import Sequence

from tree_sitter import Node

from lodemap_index.lowering.closures import ClosureWalker
from lodemap_index.model.exprs import NONE, VALUE, Project


def split(nodes: Sequence[Node]) -> list[list[Node]]:
    """The runs between the commas that are outside brackets."""
    runs: list[list[Node]] = [[]]
    depth = 0
    for node in nodes:
        depth += (node.type == "(") - (node.type == ")")
        if node.type == "," and not depth:
            runs.append([])
        elif not node.is_extra or node.is_error:
            runs[-1].append(node)
    return [run for run in runs if run]


def partition(nodes: Sequence[Node], *marks: str) -> tuple[list[Node], list[Node]]:
    """What comes before the first of some marks, and what comes after it."""
    at = next((n for n, node in enumerate(nodes) if node.type in marks), len(nodes))
    return list(nodes[:at]), list(nodes[at + 1 :])


def pattern(w: ClosureWalker, nodes: Sequence[Node], subject: int, binds: bool, end: int) -> None:
    """Match `subject`. With `binds`, names are new variables, visible from `end`."""
    binds = binds or any(node.type == "value_binding_pattern" for node in nodes)
    nodes = [n for n in nodes if n.type not in ("value_binding_pattern", "case", "?")]
    (before, cast), (head, payload) = partition(nodes, "as"), partition(nodes, "(")
    if cast or (nodes[1:] and nodes[-1].type == "type_annotation"):
        pattern(w, before if cast else nodes[:-1], w.visit(nodes[-1]), binds, end)
    elif payload:
        case = _case(w, head, subject)
        for position, item in enumerate(split(payload[:-1])):
            held = (
                w.add(Project(case, "annotation", position)) if head else w.part(subject, position)
            )
            is_optional = bool(head) and w.text(head[-1]) == "some"
            pattern(w, item[-1:], subject if is_optional else held, binds, end)
    elif len(nodes) != 1:
        _case(w, nodes, subject)
    elif nodes[0].type in ("pattern", "switch_pattern"):
        pattern(w, nodes[0].children, subject, binds, end)
    elif binds and nodes[0].type == "simple_identifier":
        if w.text(nodes[0]) != "self":
            w.local(nodes[0], subject, after=end)
    else:
        w.expecting(nodes[0], subject)


def _case(w: ClosureWalker, nodes: Sequence[Node], subject: int) -> int:
    qualifier, name = partition(nodes, ".")
    if not name:
        w.statements(nodes)
        return NONE
    enum = w.visit(qualifier[0]) if qualifier else subject
    return w.member(w.add(Project(enum, "class")), name[0], space=VALUE)


def conditions(w: ClosureWalker, nodes: Sequence[Node]) -> None:
    for clause in split(nodes):
        target, value = partition(clause, "=")
        if value:
            pattern(w, target, w.visit(value[0]), False, value[0].end_byte)
            w.statements(value[1:])
        else:  # `if let name` unwraps a variable, which stays the same thing to its reader.
            w.statements(clause)
