"""Lower Java's statements and patterns."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.java import declarations, types
from lodemap_index.lowering import typed, walker
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.exprs import NONE, OTHER, Project

_HOLDERS_OF_VALUES = (
    *("variable_declarator", "argument_list", "return_statement", "yield_statement"),
    *(
        f"{kind}_expression"
        for kind in ("assignment", "binary", "cast", "lambda", "parenthesized", "ternary")
    ),
)


def _variables(w: TypedWalker, node: Node) -> int:
    declarations.modifiers(w, node)
    declared = w.field(node, "type")
    for declarator in node.children_by_field_name("declarator"):
        _variable(w, declarator, declared)
    return NONE


def _variable(w: TypedWalker, node: Node, declared: int) -> None:
    declared = types.with_dimensions(w, declared, node.child_by_field_name("dimensions"))
    binding = w.bindings[w.local(node.child_by_field_name("name") or node, NONE, declared)]
    value = w.expecting(node.child_by_field_name("value"), declared)
    binding.value = value if declared == NONE else NONE


def _resource(w: TypedWalker, node: Node) -> int:
    if node.child_by_field_name("name") is None:
        return walker.last_part(w, node)
    _variable(w, node, w.field(node, "type"))
    return NONE


def _for_each(w: TypedWalker, node: Node) -> int:
    element = w.add(Project(w.field(node, "value"), "element"))
    with w.block():
        declarations.modifiers(w, node)
        w.local(node.child_by_field_name("name") or node, element, w.field(node, "type"))
        w.field(node, "body")
    return NONE


def _typed_name(w: TypedWalker, node: Node) -> int:
    """A caught exception, or a pattern's variable."""
    *before, name = parts(node)
    declared = [w.visit(part) for part in before]
    if name.type == "identifier":
        w.local(name, NONE, declared[-1] if declared else NONE)
    return NONE


def _record_pattern(w: TypedWalker, node: Node) -> int:
    head, *rest = parts(node)
    types.reference(w, head)
    types.arguments(w, head)
    w.statements(rest)
    return NONE


def _switch(w: TypedWalker, node: Node) -> int:
    subject = w.field(node, "condition")
    results, earlier = [], len(w.returns)
    with w.block():
        for case in parts(node.child_by_field_name("body")):
            for part in parts(case):
                if part.type == "switch_label":
                    _label(w, part, subject)
                elif case.type == "switch_rule" and part.type == "expression_statement":
                    results.append(walker.last_part(w, part))
                else:
                    w.statements([part])
    if node.parent is not None and node.parent.type in _HOLDERS_OF_VALUES:
        # Nothing can return from inside an expression, so these were yielded.
        results += w.returns[earlier:]
        del w.returns[earlier:]
    return w.sample(results)


def _yield(w: TypedWalker, node: Node) -> int:
    value = walker.last_part(w, node)
    w.returns.append(value)
    return NONE


def _label(w: TypedWalker, label: Node, subject: int) -> None:
    """A bare name is a constant of the subject's enum, or else one that is in scope."""
    for value in parts(label):
        if value.type == "identifier":
            w.member(subject, value, space=OTHER)
        w.visit(value)


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    **dict.fromkeys(
        (
            "block",
            "constructor_body",
            "for_statement",
            "catch_clause",
            "try_with_resources_statement",
        ),
        typed.block,
    ),
    **dict.fromkeys(
        ("catch_formal_parameter", "type_pattern", "record_pattern_component"), _typed_name
    ),
    "local_variable_declaration": _variables,
    "resource": _resource,
    "enhanced_for_statement": _for_each,
    "record_pattern": _record_pattern,
    "switch_expression": _switch,
    "return_statement": typed.returns,
    "yield_statement": _yield,
    "labeled_statement": lambda w, node: w.visit(node.children[-1]),
    "break_statement": walker.nothing,
    "continue_statement": walker.nothing,
}
