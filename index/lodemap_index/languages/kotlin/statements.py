"""Lower Kotlin's control flow, with the smart casts that it brings."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.kotlin.expressions import assume, cast
from lodemap_index.languages.kotlin.functions import bind_variables
from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import ClosureWalker, after, child, children
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import NONE, Project


def _if(w: ClosureWalker, node: Node) -> int:
    condition, otherwise = node.child_by_field_name("condition"), after(node, "else")
    w.visit(condition)
    then, results = after(node, ")"), []
    for branch, holds in (None if then == otherwise else then, True), (otherwise, False):
        with w.block():
            assume(w, condition, holds)
            results.append(w.visit(branch))
    if results[0] == w.null and _jumps(w, then):
        assume(w, condition, False)
    return w.union(results)


def _jumps(w: ClosureWalker, node: Node | None) -> bool:
    if node is None:
        return False
    if node.type == "block":
        return any(_jumps(w, last) for last in parts(node)[-1:])
    is_jump = node.type in ("return_expression", "throw_expression")
    return is_jump or w.text(node) in ("break", "continue")


def _when(w: ClosureWalker, node: Node) -> int:
    head, results = child(node, "when_subject"), []
    variable = child(head, "variable_declaration")
    subject = after(head, "=" if variable else "(")
    with w.block():
        bind_variables(w, variable, w.visit(subject), head.end_byte if head else 0)
        subject = child(variable, "identifier") or subject
        for entry in children(node, "when_entry"):
            with w.block():
                conditions = entry.children_by_field_name("condition")
                tested = [walker.last_part(w, c) for c in conditions if has_token(c, "is")]
                if subject is not None and tested and (not conditions[1:] or _is_guarded(w, entry)):
                    cast(w, subject, tested[0])
                w.statements([c for c in conditions if not has_token(c, "is")])
                if subject is None and len(conditions) == 1:
                    assume(w, conditions[0], True)
                results.append(w.visit(after(entry, "->")))
    return w.sample(results)


def _is_guarded(w: ClosureWalker, entry: Node) -> bool:
    """A mask has made a comma of the guard's `if`."""
    comma = child(entry, ",")
    return comma is not None and w.data.startswith(b"if", comma.start_byte)


def _for(w: ClosureWalker, node: Node) -> int:
    element = w.add(Project(w.visit(after(node, "in")), "element"))
    with w.block():
        variable = child(node, "variable_declaration", "multi_variable_declaration")
        bind_variables(w, variable, element, (child(node, ")") or node).start_byte)
        w.visit(after(node, ")"))
    return w.null


def _catch(w: ClosureWalker, node: Node) -> int:
    with w.block():
        bind_variables(w, node, NONE)
        return w.visit(child(node, "block"))


def _try(w: ClosureWalker, node: Node) -> int:
    result = w.sample([w.visit(part) for part in children(node, "block", "catch_block")])
    w.visit(child(node, "finally_block"))
    return result


def _jump(w: ClosureWalker, node: Node) -> int:
    for part in parts(node):
        if part != node.child_by_field_name("label"):
            w.expecting(part, w.frame.result)
    return w.null


def _labeled(w: ClosureWalker, node: Node) -> int:
    is_jump = w.text(node.children[0]) in ("break@", "continue@")
    return w.null if is_jump else walker.last_part(w, node)


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "block": lambda w, node: w.sequence(parts(node)),
    "if_expression": _if,
    "when_expression": _when,
    "for_statement": _for,
    "catch_block": _catch,
    "try_expression": _try,
    "return_expression": _jump,
    "throw_expression": _jump,
    "labeled_expression": _labeled,
}
