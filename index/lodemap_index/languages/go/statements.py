"""Lower Go's statements."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from lodemap_index.languages.go.declarations import spread
from lodemap_index.lowering import typed
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import Proof, has_token, parts
from lodemap_index.model.exprs import NONE, Project
from lodemap_index.model.facts import Role

_BLOCKS = (
    "block",
    "if_statement",
    "for_statement",
    "expression_switch_statement",
    "expression_case",
    "default_case",
    "communication_case",
)


def _assign(w: TypedWalker, node: Node, targets: Sequence[Node], values: Sequence[int]) -> None:
    """`:=` declares only the names that its own scope lacks."""
    scope = w.scopes[w.scope]
    outer = w.scopes[scope.parent]
    known = [scope.names, outer.names] if outer.kind == "function" else [scope.names]
    for target, value in zip(targets, values, strict=False):
        if target.type == "selector_expression":
            w.member(w.field(target, "operand"), target.children[-1], Role.WRITE)
        elif target.type != "identifier":
            w.visit(target)
        elif (name := w.text(target)) == "_":
            continue
        elif has_token(node, ":=") and not any(name in names for names in known):
            w.local(target, value, after=node.end_byte)
        else:
            w.name(target, Role.WRITE)


def _assignment(w: TypedWalker, node: Node) -> int:
    targets, right = parts(node.child_by_field_name("left")), node.child_by_field_name("right")
    sources = parts(right) if right is None or right.type == "expression_list" else [right]
    _assign(w, node, targets, spread(w, len(targets), sources))
    return NONE


def _range(w: TypedWalker, node: Node) -> int:
    source = w.field(node, "right")
    values = w.invoke(source, "_key"), w.add(Project(source, "element"))
    _assign(w, node, parts(node.child_by_field_name("left")), values)
    return NONE


def _type_switch(w: TypedWalker, node: Node) -> int:
    with w.block():
        w.field(node, "initializer")
        value = node.child_by_field_name("value") or node.children[0]
        subject, aliases = w.visit(value), parts(node.child_by_field_name("alias"))
        cases = [case for case in parts(node) if case.type in ("type_case", "default_case")]
        # The types that the cases list do not see the variable.
        shown = [[w.visit(each) for each in _listed(case)] for case in cases]
        with w.block():
            for alias in aliases:
                w.local(alias, subject, after=value.end_byte)
            for case, listed in zip(cases, shown, strict=True):
                _case(w, case, listed, aliases)
    return NONE


def _listed(case: Node) -> list[Node]:
    return [node for node in case.children_by_field_name("type") if node.is_named]


def _case(w: TypedWalker, case: Node, shown: list[int], aliases: list[Node]) -> None:
    with w.block():
        if len(shown) == 1 and aliases:
            w.assume([Proof(w.text(aliases[0]), "class", w.add(Project(shown[0], "class")), True)])
        listed = _listed(case)
        w.statements(node for node in parts(case) if node not in listed)


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    **dict.fromkeys(_BLOCKS, typed.block),
    **dict.fromkeys(
        ("short_var_declaration", "assignment_statement", "receive_statement"), _assignment
    ),
    "range_clause": _range,
    "type_switch_statement": _type_switch,
}
