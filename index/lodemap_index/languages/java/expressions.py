"""Lower Java's expressions."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.java import declarations, types
from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import Given, TypedWalker, giving
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, Flag
from lodemap_index.model.exprs import (
    CALLABLE,
    NONE,
    TYPE,
    VALUE,
    Builtin,
    Call,
    Declared,
    Member,
    Project,
    Super,
)
from lodemap_index.model.facts import Role

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")
_STATEMENTS = (
    "method_invocation",
    "object_creation_expression",
    "assignment_expression",
    "update_expression",
)
_ENDLESS = ("throw_statement", "while_statement", "for_statement", "do_statement")


def _given(node: Node) -> list[Given]:
    return [Given(argument) for argument in parts(node.child_by_field_name("arguments"))]


def _invocation(w: TypedWalker, node: Node) -> int:
    name, receiver = node.child_by_field_name("name") or node, node.child_by_field_name("object")
    if receiver is None and (keyword := w.text(name)) in ("this", "super"):  # See `masks.py`.
        callee = w.use(CONSTRUCT, name, Member(HANDLERS[keyword](w, name), CONSTRUCT), Role.CALL)
    elif receiver is None:
        callee = w.name(name, Role.CALL, CALLABLE)
    else:
        callee = w.member(w.visit(receiver), name, Role.CALL, CALLABLE)
    type_args = [w.visit(arg) for arg in parts(node.child_by_field_name("type_arguments"))]
    return w.call(callee, _given(node), type_args)


def _creation(w: TypedWalker, node: Node) -> int:
    named, outer = node.child_by_field_name("type") or node, node.children[0]
    if outer.is_named and named.type == "type_identifier":
        head = w.member(w.visit(outer), named, Role.CALL, TYPE)
    else:
        head = types.reference(w, named, Role.CALL)
    args = types.arguments(w, named)
    made = w.typed(head, args)
    is_diamond = named.type == "generic_type" and not args
    call = w.call(head if is_diamond else w.add(Project(made, "class")), _given(node), head=head)
    if node.children[-1].type == "class_body":
        return declarations.anonymous_class(w, node.children[-1], made)
    return call if is_diamond else made


def _delegation(w: TypedWalker, node: Node) -> int:
    """`this(...)` or `super(...)`."""
    keyword = node.child_by_field_name("constructor") or node
    w.field(node, "object")
    callee = w.use(CONSTRUCT, keyword, Member(w.visit(keyword), CONSTRUCT), Role.CALL)
    return w.call(callee, _given(node))


def _access(w: TypedWalker, node: Node, role: int = Role.READ) -> int:
    base, field = w.field(node, "object"), node.children[-1]
    if field.type == "this":
        return w.add(Project(base, "instance"))
    return w.member(base, field, role, VALUE | TYPE)


def _assignment(w: TypedWalker, node: Node) -> int:
    left = node.children[0]
    if left.type == "identifier":
        target = w.name(left, Role.WRITE, VALUE)
    else:
        target = _access(w, left, Role.WRITE) if left.type == "field_access" else w.visit(left)
    w.expecting(node.child_by_field_name("right"), target)
    return target


def _lambda(w: TypedWalker, node: Node, expected: int) -> int:
    index, listed = w.anonymous("function", node), node.children[0]
    with w.function(index) as binding:
        for parameter in [listed] if listed.type == "identifier" else parts(listed):
            if parameter.type == "identifier":
                w.lambda_parameter(parameter, NONE, expected)
            else:
                declarations.formal(w, parameter, expected)
        w.returning(NONE if expected == NONE else w.add(Project(expected, "result")))
        body = node.children[-1]
        with w.block():
            value = w.expecting(body, w.frame.result)
        binding.value = w.sample(w.returns) if body.type == "block" else value
        binding.flags |= _result_shown(body, bool(w.returns))
    return w.add(Declared(index))


def _result_shown(body: Node, returns_a_value: bool) -> int:
    """An expression that is a statement too may give a value or not, as may a block that throws."""
    if body.type != "block":
        return 0 if body.type in _STATEMENTS else Flag.HAS_RESULT
    if returns_a_value:
        return Flag.HAS_RESULT
    return 0 if any(last.type in _ENDLESS for last in parts(body)[-1:]) else Flag.HAS_NO_RESULT


def _method_reference(w: TypedWalker, node: Node) -> int:
    first, name = node.children[0], node.children[-1]
    base = w.visit(first)
    w.statements([part for part in parts(node) if part.type == "type_arguments"])
    if name.type == "new":
        return (
            base if first.type in ("identifier", "field_access") else w.add(Project(base, "class"))
        )
    return w.member(base, name, space=CALLABLE)


def _cast(w: TypedWalker, node: Node) -> int:
    target = w.union([w.visit(part) for part in node.children_by_field_name("type")])
    w.expecting(node.child_by_field_name("value"), target)
    return target


def _instance_of(w: TypedWalker, node: Node) -> int:
    w.field(node, "left")
    w.field(node, "pattern")
    declared = w.field(node, "right")
    if (name := node.child_by_field_name("name")) is not None:
        w.local(name, NONE, declared)
    return w.builtin("_boolean")


def _binary(w: TypedWalker, node: Node) -> int:
    left, right = w.field(node, "left"), w.field(node, "right")
    if any(has_token(node, sign) for sign in _COMPARISONS):
        return w.builtin("_boolean")
    wider = (w.builtin(name) for name in ("String", "_double", "_float", "_long"))
    return next((each for each in wider if each in (left, right)), left)


def _ternary(w: TypedWalker, node: Node, expected: int) -> int:
    w.field(node, "condition")
    branches = (node.child_by_field_name(name) for name in ("consequence", "alternative"))
    return w.union([w.expecting(branch, expected) for branch in branches])


def _array_creation(w: TypedWalker, node: Node) -> int:
    made = w.field(node, "type")
    for dimension in node.children_by_field_name("dimensions"):
        w.visit(dimension)
        is_sized = dimension.type == "dimensions_expr"
        made = (
            w.add(Builtin("_array", (made,)))
            if is_sized
            else types.with_dimensions(w, made, dimension)
        )
    w.field(node, "value")
    return made


def _array_access(w: TypedWalker, node: Node) -> int:
    w.field(node, "index")
    return w.add(Project(w.field(node, "array"), "element"))


def _integer(w: TypedWalker, node: Node) -> int:
    return w.builtin("_long" if w.text(node)[-1] in "lL" else "_int")


def _fraction(w: TypedWalker, node: Node) -> int:
    return w.builtin("_float" if w.text(node)[-1] in "fF" else "_double")


def _in_context(w: TypedWalker, node: Node, expected: int) -> int:
    """Its place may tell a call its type arguments, and a method's reference its overload."""
    lowered = HANDLERS[node.type](w, node)
    match w.exprs[lowered] if lowered != NONE else None:
        case Call() as call:
            call.expected = expected
        case Member(space=space) as member if space == CALLABLE:
            member.context = expected
    return lowered


def _parenthesized(w: TypedWalker, node: Node, expected: int) -> int:
    inner = parts(node)
    return w.expecting(inner[0], expected) if len(inner) == 1 else walker.last_part(w, node)


INFERRED: dict[str, Callable[[TypedWalker, Node, int], int]] = dict.fromkeys(
    ("method_invocation", "object_creation_expression", "method_reference"), _in_context
) | {"parenthesized_expression": _parenthesized}
"""What depends on its context in Java, but not in Apex."""
CONTEXTUAL: dict[str, Callable[[TypedWalker, Node, int], int]] = {
    "lambda_expression": _lambda,
    "ternary_expression": _ternary,
}
HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    "identifier": lambda w, node: w.name(node, space=VALUE | TYPE),
    "this": lambda w, node: w.frame.this,
    "super": lambda w, node: NONE if w.frame.owner == NONE else w.add(Super(w.frame.owner)),
    "method_invocation": _invocation,
    "object_creation_expression": _creation,
    "explicit_constructor_invocation": _delegation,
    "field_access": _access,
    "assignment_expression": _assignment,
    "method_reference": _method_reference,
    "cast_expression": _cast,
    "instanceof_expression": _instance_of,
    "binary_expression": _binary,
    "array_creation_expression": _array_creation,
    "array_access": _array_access,
    "class_literal": lambda w, node: w.add(Builtin("Class", (walker.last_part(w, node),))),
    **dict.fromkeys(
        ("parenthesized_expression", "unary_expression", "update_expression"), walker.last_part
    ),
    **dict.fromkeys(
        [f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")], _integer
    ),
    **dict.fromkeys(("decimal_floating_point_literal", "hex_floating_point_literal"), _fraction),
    **dict.fromkeys(("true", "false"), walker.literal("_boolean")),
    "character_literal": walker.literal("_char"),
    "string_literal": giving("String"),
    "null_literal": walker.null,
}
