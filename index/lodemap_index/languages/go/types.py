"""Lower Go's types and signatures. A pointer is what it points at."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import Flag, Scope
from lodemap_index.model.exprs import NONE, Builtin, Declared, Items
from lodemap_index.model.facts import Role

EMBEDS = "(embeds)"
"""A hidden member of a struct that embeds a type: if that is a map, the struct is still none."""

_WRAPPERS = ("pointer_type", "parenthesized_type", "qualified_type", "type_elem")
_SPELLINGS = {"interface{}": "any", "uint8": "byte", "int32": "rune"}


def head(node: Node) -> Node:
    """The name in `*pkg.Name[T]`."""
    while node.type in _WRAPPERS or node.type == "generic_type":
        node = node.children[0] if node.type == "generic_type" else parts(node)[-1]
    return node


def reference(w: TypedWalker, node: Node, role: int = Role.READ) -> int:
    if node.type == "qualified_type":
        return w.member(w.name(node.children[0]), node.children[-1], role)
    return w.name(node, role)


def _named(w: TypedWalker, node: Node) -> int:
    if node.type != "generic_type":
        name = reference(w, node)
        return NONE if w.text(node) == "any" else w.typed(name)
    return w.typed(reference(w, node.children[0]), [w.visit(a) for a in parts(node.children[-1])])


def _sequence(w: TypedWalker, node: Node) -> int:
    w.field(node, "length")
    return w.add(Builtin("_slice", (w.field(node, "element"),)))


def type_parameters(w: TypedWalker, node: Node, owner: int) -> None:
    groups = parts(node.child_by_field_name("type_parameters"))
    declared = [
        [w.type_parameter(n, owner) for n in g.children_by_field_name("name")] for g in groups
    ]
    for group, bindings in zip(groups, declared, strict=True):
        bound = w.field(group, "type")
        for binding in bindings:
            binding.type = bound


def signature(w: TypedWalker, node: Node) -> None:
    """The parameters and results of the function that the walk is in."""
    function = w.bindings[w.frame.function]
    result = node.child_by_field_name("result")
    inputs = parts(node.child_by_field_name("parameters"))
    outputs = parts(result) if result is not None and result.type == "parameter_list" else []
    declared = {group: w.field(group, "type") for group in inputs + outputs}
    results = [w.visit(result)] if result is not None and result.type != "parameter_list" else []
    # The names get a scope below that of the types: in `f(url *url.URL)` the package is not hidden.
    w.scope = w.open_scope(Scope("function", w.scope, {}, w.frame.function))
    for group, value in declared.items():
        is_rest = group.type.startswith("variadic")
        names: list[Node | None] = [*group.children_by_field_name("name")]
        for name in names or [None]:
            function.shape += (_shape(w, group.child_by_field_name("type") or group),)
            if group in inputs:
                held = w.add(Builtin("_slice", (value,))) if is_rest else value
                w.parameter(name, held, Flag.REST if is_rest else 0)
            else:
                results.append(value)
                if name is not None:
                    w.local(name, NONE, value)
    if result is not None and not outputs:
        function.shape += (_shape(w, result),)
    function.type = (
        w.add(Items(tuple(results))) if results[1:] else results[0] if results else w.null
    )


def _shape(w: TypedWalker, node: Node) -> str:
    """Enough of a type to tell two methods of one name apart."""
    name = head(node)
    text = _SPELLINGS.get(w.text(name), w.text(name))
    return w.shape_of(text) if name.type == "type_identifier" or text == "any" else name.type


def _function(w: TypedWalker, node: Node) -> int:
    index = w.anonymous("function", node)
    with w.function(index):
        signature(w, node)
        w.field(node, "body")
    return w.add(Declared(index))


def _options(w: TypedWalker, node: Node) -> int:
    return w.union([w.visit(part) for part in parts(node)])


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    **dict.fromkeys(("type_identifier", "qualified_type", "generic_type"), _named),
    **dict.fromkeys(("pointer_type", "parenthesized_type", "negated_type"), walker.last_part),
    **dict.fromkeys(("slice_type", "array_type", "implicit_length_array_type"), _sequence),
    **dict.fromkeys(("type_elem", "type_constraint"), _options),
    "map_type": lambda w, node: w.add(
        Builtin("_map", (w.field(node, "key"), w.field(node, "value")))
    ),
    "channel_type": lambda w, node: w.add(Builtin("_channel", (w.field(node, "value"),))),
    "function_type": _function,
    "func_literal": _function,
}
