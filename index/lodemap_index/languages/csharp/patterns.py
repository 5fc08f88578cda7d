"""Lower C#'s patterns, switches and deconstructions."""

from tree_sitter import Node

from lodemap_index.languages.csharp import calls, types
from lodemap_index.languages.csharp.state import Contextual, CSharpWalker, Handlers, after, children
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Either, Name
from lodemap_index.model.facts import Role

_DESIGNATIONS = ("identifier", "parenthesized_variable_designation")


def pattern(w: CSharpWalker, node: Node | None, subject: int) -> None:
    if node is None:
        return
    match node.type:
        case "constant_pattern":
            for part in parts(node):
                _type_or_constant(w, part)
        case "declaration_pattern" | "recursive_pattern" | "type_pattern" | "var_pattern":
            written, declared = node.child_by_field_name("type"), types.of(w, node)
            subject = subject if declared == NONE else declared
            for part in [each for each in parts(node) if each != written]:
                (_designate if part.type in _DESIGNATIONS else pattern)(w, part, subject)
        case "property_pattern_clause":
            for entry in children(node, "subpattern"):
                key = entry.children[0]
                pattern(w, after(entry, ":"), _property(w, key, subject))
        case "positional_pattern_clause":
            for position, entry in enumerate(children(node, "subpattern")):
                pattern(w, parts(entry)[-1], w.project(subject, "position", position))
        case "list_pattern":
            for part in parts(node):
                held = subject if part.type == "slice_pattern" else w.project(subject, "element")
                if part.type == "identifier":
                    w.local(part, subject)
                else:
                    pattern(w, part, held)
        case kind if kind.endswith("_pattern"):
            for part in parts(node):
                pattern(w, part, subject)
        case _:
            w.visit(node)


def _property(w: CSharpWalker, key: Node, subject: int) -> int:
    if key.type == "member_access_expression":
        subject = _property(w, key.children[0], subject)
    return w.member(subject, types.identifier(key), Role.READ, VALUE)


def _type_or_constant(w: CSharpWalker, node: Node) -> None:
    if node.type == "identifier":
        text = w.text(node)
        named, constant = (w.add(Name(text, w.scope, node.start_byte, s)) for s in (TYPE, VALUE))
        w.use(text, node, Either(named, named, constant))
    elif node.type == "qualified_name":
        types.reference(w, node, also=VALUE)
        types.arguments(w, node)
    else:
        w.visit(node)


def _designate(w: CSharpWalker, node: Node, value: int) -> None:
    if node.type == "identifier":
        w.local(node, value)
    for position, part in enumerate(parts(node)):
        _designate(w, part, w.project(value, "position", position))


def deconstruct(w: CSharpWalker, node: Node, value: int) -> None:
    if node.type == "declaration_expression":
        _declaration(w, node, value)
    elif node.type == "tuple_expression":
        for position, argument in enumerate(calls.given(node)):
            deconstruct(w, argument.value, w.project(value, "position", position))
    elif node.type in calls.NAMED:
        calls.access(w, node, Role.WRITE, VALUE)
    else:
        w.visit(node)


def _declaration(w: CSharpWalker, node: Node, expected: int) -> int:
    """As in `out var found`."""
    declared = types.of(w, node)
    for part in parts(node)[1:]:
        _designate(w, part, expected if declared == NONE else declared)
    return declared


def _is(w: CSharpWalker, node: Node) -> int:
    subject = w.visit(node.children[0])
    pattern(w, node.child_by_field_name("pattern"), subject)
    if (right := node.child_by_field_name("right")) is not None:
        _type_or_constant(w, right)
    return w.builtin("Boolean")


def _switch_expression(w: CSharpWalker, node: Node, expected: int) -> int:
    subject, results = w.visit(node.children[0]), []
    for arm in children(node, "switch_expression_arm"):
        with w.block():
            result = after(arm, "=>")
            for part in [each for each in parts(arm) if each != result]:
                pattern(w, part, subject)
            results.append(w.expecting(result, expected))
    return w.sample(results)


def _switch_statement(w: CSharpWalker, node: Node) -> int:
    subject = w.field(node, "value")
    with w.block():
        for section in parts(node.child_by_field_name("body")):
            label = after(section, "case") if has_token(section, "case") else None
            pattern(w, label, subject)
            w.statements([part for part in parts(section) if part != label])
    return NONE


CONTEXTUAL: Contextual = {
    "declaration_expression": _declaration,
    "switch_expression": _switch_expression,
}
HANDLERS: Handlers = {
    **dict.fromkeys(("is_expression", "is_pattern_expression"), _is),
    "switch_statement": _switch_statement,
}
