"""Lower Kotlin's types."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import ClosureWalker, after, child, children
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Flag
from lodemap_index.model.exprs import NONE, TYPE, Declared, Name
from lodemap_index.model.facts import Role

NODES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")
HAS_RECEIVER = "(receiver)"
TAKES_NOTHING = "(nullary)"
"""Members of a function type, by which a lambda learns what `this` and `it` are."""


def reference(w: ClosureWalker, node: Node, role: int = Role.READ) -> int:
    """The name of a type, without its arguments."""
    head, names = NONE, children(node, "identifier")
    for name in names:
        use = role if name == names[-1] else Role.READ
        head = w.name(name, use, TYPE) if head == NONE else w.member(head, name, use, TYPE)
    return head


def arguments(w: ClosureWalker, node: Node) -> list[int]:
    return [w.visit(arg) for arg in parts(child(node, "type_arguments"))]


def signature(
    w: ClosureWalker, node: Node, params: Sequence[int], result: int, receiver: int | None
) -> int:
    made = w.function_type(node, params, result)
    declared = w.exprs[made]
    assert isinstance(declared, Declared)
    # An undeclared name is a library's, and so brings none of our members into scope.
    nobody = w.add(Name(HAS_RECEIVER, MODULE_SCOPE, 0))
    w.bindings[declared.binding].receiver = nobody if receiver is None else receiver
    for mark, holds in (HAS_RECEIVER, receiver is not None), (TAKES_NOTHING, not params):
        if holds:
            w.bind(Binding(mark, "field", w.members_of(declared.binding), 0, 0, flags=Flag.STATIC))
    return made


def _function(w: ClosureWalker, node: Node) -> int:
    params = [
        w.visit(child(part, *NODES) if part.type == "parameter" else part)
        for part in parts(child(node, "function_type_parameters"))
    ]
    receiver = w.visit(child(node, *NODES)) if child(node, ".") else None
    return signature(w, node, params, w.visit(after(node, "->")), receiver)


def shape(w: ClosureWalker, node: Node | None) -> str:
    """A type's name after erasure."""
    if node is None:
        return ""
    if node.type == "function_type":
        return f"Function{len(parts(child(node, 'function_type_parameters')))}"
    names = children(node, "identifier")
    return w.shape_of(w.text(names[-1])) if names else shape(w, child(node, *NODES))


def type_parameters(w: ClosureWalker, node: Node, owner: int) -> None:
    listed = children(child(node, "type_parameters"), "type_parameter")
    declared = [w.type_parameter(child(p, "identifier") or p, owner) for p in listed]
    for binding, parameter in zip(declared, listed, strict=True):
        binding.type = w.visit(child(parameter, *NODES))
    for constraint in parts(child(node, "type_constraints")):
        name, bound = child(constraint, "identifier"), w.visit(child(constraint, *NODES))
        for binding in declared:
            if name is not None and binding.name == w.text(name):
                w.name(name, space=TYPE)
                binding.type = bound if binding.type == NONE else w.union([binding.type, bound])


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "user_type": lambda w, node: w.typed(reference(w, node), arguments(w, node)),
    "function_type": _function,
    "non_nullable_type": lambda w, node: w.visit(child(node, *NODES)),
    **dict.fromkeys(("nullable_type", "parenthesized_type", "type_projection"), walker.last_part),
}
