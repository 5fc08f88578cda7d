"""Lower Scala's types, paths and imports."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import ClosureWalker, child, children
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.exprs import (
    ANY_SPACE,
    NONE,
    TYPE,
    VALUE,
    Builtin,
    Either,
    Items,
    Member,
    Module,
    Project,
    Super,
)
from lodemap_index.model.facts import Role

NAMES = ("identifier", "operator_identifier")
_STANDARD = ("scala", "collection", "mutable", "immutable", "util", "concurrent")
"""The packages that the prelude stands for, by the last part of their names."""


def term(w: ClosureWalker, node: Node, role: int = Role.READ, space: int = VALUE) -> int:
    match w.text(node):
        case "this":
            return w.frame.this
        case "super":
            return NONE if w.frame.owner == NONE else w.add(Super(w.frame.owner))
        case "_root_":
            return w.add(Module(""))
    return w.name(node, role, space)


def reference(w: ClosureWalker, node: Node | None, role: int = Role.READ, space: int = TYPE) -> int:
    """A name or a path, without type arguments."""
    if node is None:
        return NONE
    if node.type == "generic_type":
        return reference(w, first_part(node), role, space)
    if node.type in ("type_identifier", *NAMES):
        return term(w, node, role, space)
    if node.type in ("stable_type_identifier", "stable_identifier"):
        return w.member(reference(w, node.children[0], space=VALUE), node.children[-1], role, space)
    if node.type == "projected_type":
        return w.member(w.visit(node.children[0]), node.children[-1], role, space)
    return w.add(Project(w.visit(node), "class"))


def arguments(w: ClosureWalker, node: Node) -> list[int]:
    return [w.visit(arg) for arg in parts(child(node, "type_arguments"))]


def _function(w: ClosureWalker, node: Node) -> int:
    params = [w.visit(part) for part in parts(child(node, "parameter_types"))]
    return w.function_type(node, params, w.field(node, "return_type"))


def _combined(w: ClosureWalker, node: Node) -> int:
    """An intersection or a union; a member is looked for in each part of both."""
    operator = node.child_by_field_name("operator")
    options = [w.visit(part) for part in parts(node) if part != operator]
    if operator is None or w.text(operator) in ("|", "&"):
        return w.union(options)
    return w.typed(reference(w, operator), options)


def shape(w: ClosureWalker, node: Node | None) -> str:
    """A type's name after erasure."""
    if node is None:
        return ""
    if node.type in ("generic_type", "lazy_parameter_type", "repeated_parameter_type"):
        name = shape(w, first_part(node))
        return f"{name}*" if name and node.type == "repeated_parameter_type" else name
    if node.type == "function_type":
        return f"Function{len(parts(child(node, 'parameter_types')))}"
    if node.type == "stable_type_identifier":
        return w.text(node.children[-1])
    return w.shape_of(w.text(node)) if node.type == "type_identifier" else node.type


def type_parameters(w: ClosureWalker, node: Node, owner: int) -> None:
    listed = [
        inner
        for part in parts(child(node, "type_parameters"))
        for inner in (parts(part) if part.type.endswith("variant_type_parameter") else [part])
    ]
    declared = {p.id: w.type_parameter(p, owner) for p in listed if p.type in NAMES}
    current = None
    for part in listed:
        current = declared.get(part.id, current)
        if part.type == "upper_bound" and current is not None:
            current.type = walker.last_part(w, part)
        elif part.type.endswith("_bound"):
            w.visit(part)


def _import(w: ClosureWalker, node: Node) -> int:
    """An import holds from here to the end of its block; an export makes members."""
    names: list[Node] = []
    has_selectors = False
    for part in [*node.children[1:], None]:
        if part is not None and part.type in NAMES:
            names.append(part)
        elif part is not None and part.is_named and not part.is_extra:
            value, has_selectors = _prefix(w, names), True
            _select(w, node, value, parts(part) if part.type == "namespace_selectors" else [part])
        elif part is None or part.type == ",":
            if names[1:] and not has_selectors:
                _select(w, node, _prefix(w, names[:-1]), names[-1:])
            names, has_selectors = [], False
    return w.null


def _prefix(w: ClosureWalker, names: list[Node]) -> int:
    if not names:
        return w.add(Module(""))
    value = term(w, names[0], Role.IMPORT)
    is_standard = all(w.text(name) in _STANDARD for name in names)
    head = value
    for name in names[1:]:
        value = w.member(value, name, Role.IMPORT, VALUE)
    return w.add(Either(head, value, w.add(Module("(standard)")))) if is_standard else value


def _select(w: ClosureWalker, node: Node, source: int, selectors: list[Node]) -> None:
    is_export = node.type == "export_declaration"
    w.open_block()
    scope = w.frame.home if is_export else w.scope
    for selector in selectors:
        names = [selector] if selector.type in NAMES else children(selector, *NAMES)
        if selector.type in ("namespace_wildcard", "wildcard"):
            if w.text(selector) != "given":
                w.see(source)
        elif not names:
            w.visit(selector)
        else:
            value = w.member(source, names[0], Role.IMPORT, ANY_SPACE)
            if (original := w.text(names[0])) in _STANDARD:
                value = w.add(Either(w.add(Member(source, original)), value, source))
            if names[1:]:
                w.alias_at(names[-1], scope, value, original)
            elif selector == names[0]:
                w.alias(original, selector.byte_range, scope, value, original)


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    **dict.fromkeys(
        ("type_identifier", "stable_type_identifier", "generic_type", "projected_type"),
        lambda w, node: w.typed(reference(w, node), arguments(w, node)),
    ),
    **dict.fromkeys(("compound_type", "infix_type"), _combined),
    **dict.fromkeys(("import_declaration", "export_declaration"), _import),
    "stable_identifier": lambda w, node: reference(w, node, space=VALUE),
    "function_type": _function,
    "tuple_type": lambda w, node: (
        w.add(Items(tuple(map(w.visit, parts(node)))))
        if parts(node)[1:]
        else walker.last_part(w, node)
    ),
    "repeated_parameter_type": lambda w, node: w.add(Builtin("Seq", (walker.last_part(w, node),))),
    "annotated_type": lambda w, node: next(iter([w.visit(part) for part in parts(node)]), NONE),
    **dict.fromkeys(("lazy_parameter_type", "singleton_type"), walker.last_part),
}
