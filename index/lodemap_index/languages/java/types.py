"""Lower Java's types."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.java.imports import qualified, segments
from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import WILDCARD
from lodemap_index.model.exprs import NONE, TYPE, Builtin, Member, Name
from lodemap_index.model.facts import Role


def reference(w: TypedWalker, node: Node, role: int = Role.READ) -> int:
    """The name of a type, without its arguments."""
    if node.type == "generic_type":
        return reference(w, node.children[0], role)
    if node.type in ("type_identifier", "identifier"):
        return _joined(w, node) if "." in w.text(node) else w.name(node, role, TYPE)
    if not node.type.startswith("scoped_"):
        return w.visit(node)
    names = segments(node)
    if w.text(names[0]) == "java":
        return qualified(w, names, len(names) - 1, role, TYPE)
    return w.member(reference(w, node.children[0]), node.children[-1], role, TYPE)


def _joined(w: TypedWalker, node: Node) -> int:
    """A qualified name that a mask has made one word."""
    found, start = NONE, node.start_byte
    for name in w.text(node).split("."):
        end = start + len(name.encode())
        is_first = start == node.start_byte
        found = w.add(Name(name, w.scope, start, TYPE) if is_first else Member(found, name, TYPE))
        w.sites[name] += (start, end, found, Role.READ)
        start = end + 1
    return found


def arguments(w: TypedWalker, node: Node) -> list[int]:
    return [w.visit(arg) for arg in parts(node.children[-1])] if node.type == "generic_type" else []


def _named(w: TypedWalker, node: Node) -> int:
    is_inferred = w.text(node) in ("var", "val")  # The second is Lombok's.
    return NONE if is_inferred else w.typed(reference(w, node), arguments(w, node))


def with_dimensions(w: TypedWalker, element: int, dimensions: Node | None) -> int:
    for _ in range(w.text(dimensions).count("[") if dimensions else 0):
        element = w.add(Builtin("_array", (element,)))
    return element


def _array(w: TypedWalker, node: Node) -> int:
    return with_dimensions(w, w.field(node, "element"), node.child_by_field_name("dimensions"))


def _wildcard(w: TypedWalker, node: Node) -> int:
    bound = walker.last_part(w, node)
    return bound if has_token(node, "extends") or has_token(node, "super") else w.builtin(WILDCARD)


def shape(w: TypedWalker, node: Node | None) -> str:
    """A type's name after erasure."""
    if node is None:
        return ""
    if node.type == "array_type":
        element = shape(w, node.children[0])
        return element and element + "[]" * w.text(node).count("[")
    while node.type in ("generic_type", "scoped_type_identifier", "annotated_type"):
        node = node.children[0 if node.type == "generic_type" else -1]
    return w.shape_of(w.text(node))


def type_parameters(w: TypedWalker, node: Node, owner: int) -> None:
    listed = parts(node.child_by_field_name("type_parameters"))
    names = [next((c for c in p.children if c.type == "type_identifier"), p) for p in listed]
    for binding, parameter in [
        (w.type_parameter(n, owner), p) for n, p in zip(names, listed, strict=True)
    ]:
        if (bound := parameter.children[-1]).type == "type_bound":
            binding.type = w.union([w.visit(part) for part in parts(bound)])


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    **dict.fromkeys(("type_identifier", "scoped_type_identifier", "generic_type"), _named),
    **dict.fromkeys(
        ("integral_type", "floating_point_type", "boolean_type"),
        lambda w, node: w.builtin(f"_{w.text(node)}"),
    ),
    "void_type": walker.null,
    "array_type": _array,
    "annotated_type": walker.last_part,
    "wildcard": _wildcard,
    "catch_type": lambda w, node: w.union([w.visit(part) for part in parts(node)]),
}
