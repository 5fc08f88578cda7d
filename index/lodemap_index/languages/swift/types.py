"""Lower Swift's types."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import ClosureWalker, after, child, children
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, TYPE, Builtin, Items, Project
from lodemap_index.model.facts import Role

_WRAPPERS = (
    "optional_type",
    "opaque_type",
    "existential_type",
    "type_annotation",
    "type_pack_expansion",
    "type_parameter_pack",
)


def inner(node: Node | None) -> Node | None:
    """The first type among a node's children."""
    return child(node, *HANDLERS)


def reference(w: ClosureWalker, names: list[Node], role: int = Role.READ) -> int:
    """The name of a type, without its arguments."""
    head = NONE
    for name in names:
        use = role if name == names[-1] else Role.READ
        if w.text(name) == "Self":
            head = w.add(Project(w.frame.this, "class"))
        else:
            head = w.name(name, use, TYPE) if name == names[0] else w.member(head, name, use, TYPE)
    return head


def arguments(w: ClosureWalker, node: Node) -> list[int]:
    listed = [[w.visit(arg) for arg in parts(group)] for group in children(node, "type_arguments")]
    return listed[-1] if listed else []


def _named(w: ClosureWalker, node: Node) -> int:
    names, args = children(node, "type_identifier"), arguments(w, node)
    match [w.text(name) for name in names]:
        case ["Self"]:
            return w.frame.this
        case ["Optional"] if args:
            return args[0]
        case [_, *_, "Type"]:
            return w.add(Project(w.typed(reference(w, names[:-1]), args), "class"))
    return w.typed(reference(w, names), args)


def _items(w: ClosureWalker, node: Node | None) -> list[int]:
    if node is None or node.type != "tuple_type":
        return [w.visit(node)]
    return [w.visit(inner(item)) for item in parts(node)]


def _tuple(w: ClosureWalker, node: Node) -> int:
    items = _items(w, node)
    return items[0] if len(items) == 1 else w.add(Items(tuple(items)))


def thrown(w: ClosureWalker, node: Node | None) -> None:
    """The error's type in a signature's `throws(Failure)`."""
    w.visit(child(node, "throws_clause"))


def _function(w: ClosureWalker, node: Node) -> int:
    thrown(w, node)
    params = _items(w, node.child_by_field_name("params"))
    return w.function_type(node, params, w.visit(after(node, "->")))


def _container(name: str) -> Callable[[ClosureWalker, Node], int]:
    return lambda w, node: w.add(Builtin(name, tuple(map(w.visit, children(node, *HANDLERS)))))


def shape(w: ClosureWalker, node: Node | None) -> str:
    """A type's name without its arguments; empty where it may differ between overrides."""
    if node is None:
        return ""
    if node.type == "user_type":
        name = "".join(map(w.text, children(node, "type_identifier")[-1:]))
        return "" if name == "Self" else w.shape_of(name)
    if node.type == "array_type":
        return (element := shape(w, inner(node))) and f"[{element}]"
    if node.type == "function_type":
        return f"({len(parts(node.child_by_field_name('params')))})"
    return shape(w, inner(node)) if node.type in _WRAPPERS else node.type


def _declared_name(parameter: Node) -> Node:
    """That of `T`, or of `each T`."""
    packed = child(child(parameter, "type_parameter_pack"), "user_type")
    return child(packed or parameter, "type_identifier") or parameter


def type_parameters(w: ClosureWalker, node: Node, owner: int) -> None:
    listed = children(child(node, "type_parameters"), "type_parameter")
    declared = [w.type_parameter(_declared_name(p), owner) for p in listed]
    for binding, parameter in zip(declared, listed, strict=True):
        binding.type, binding.flags = w.visit(after(parameter, ":")), Flag.STATIC
    for clause in children(child(node, "type_constraints"), "type_constraint"):
        constraint = first_part(clause)
        names = children(first_part(constraint), "simple_identifier")
        reference(w, names)
        bound = w.visit(inner(constraint))
        for binding in declared:
            if [binding.name] == list(map(w.text, names)) and constraint:
                is_further = binding.type != NONE and has_token(constraint, ":")
                binding.type = w.union([binding.type, bound]) if is_further else bound


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "user_type": _named,
    "tuple_type": _tuple,
    "function_type": _function,
    "array_type": _container("Array"),
    "dictionary_type": _container("Dictionary"),
    "metatype": lambda w, node: w.add(Project(walker.last_part(w, node), "class")),
    "protocol_composition_type": lambda w, node: w.union(map(w.visit, parts(node))),
    **dict.fromkeys(_WRAPPERS, lambda w, node: w.visit(inner(node))),
}
