"""Lower Scala's calls, lambdas and other expressions."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from lodemap_index.languages.scala import types
from lodemap_index.languages.scala.state import ScalaWalker
from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import CALLED, child, children
from lodemap_index.lowering.typed import Given
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import CONSTRUCT
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Declared, Items, Member
from lodemap_index.model.facts import Role

_CHAINS = (
    "field_expression",
    "call_expression",
    "generic_function",
    "infix_expression",
    "prefix_expression",
    "postfix_expression",
)
_POSITION = re.compile(r"_[1-9]")
_TESTS = ("==", "!=", "&&", "||")


def given(node: Node | None) -> list[Given]:
    """The arguments in brackets, or the block that stands for the only one."""
    if node is None or node.type not in ("arguments", "tuple_expression"):
        return [] if node is None else [Given(node)]
    found = []
    for argument in parts(node):
        match argument.type, parts(argument):
            case "assignment_expression", [name, value] if name.type == "identifier":
                found.append(Given(value, name))
            case _:
                found.append(Given(argument))
    return found


def _target(w: ScalaWalker, node: Node | None, role: int = Role.READ, space: int = VALUE) -> int:
    if node is not None and node.type in types.NAMES:
        return types.term(w, node, role, space)
    if node is None or node.type not in ("field_expression", "postfix_expression"):
        return w.visit(node)
    base, name = node.children[0], node.children[-1]
    if w.text(name) == "this":
        return w.typed(_target(w, base, space=TYPE))
    value = w.qualifier(w.visit(base))
    if _POSITION.fullmatch(w.text(name)):
        return w.part(value, int(w.text(name)[1]) - 1)
    return w.member(value, name, role, space)


def _generic(w: ScalaWalker, node: Node) -> int:
    """`name[T]` without a call."""
    head, args = node.children[0], types.arguments(w, node)
    value = w.visit(head)
    is_cast = w.data.endswith(
        (b".asInstanceOf", b"super", b"summon", b"implicitly"), 0, head.end_byte
    )
    return args[0] if is_cast and args else value


def _call(w: ScalaWalker, node: Node) -> int:
    head, listed, type_args = node.children[0], node.child_by_field_name("arguments"), []
    if head.type == "generic_function":
        head, type_args = head.children[0], types.arguments(w, head)
    if w.text(head) == "this":
        callee = w.use(CONSTRUCT, head, Member(w.frame.this, CONSTRUCT), Role.CALL)
    else:
        callee = _target(w, head, Role.CALL, CALLED)
    return w.apply(callee, given(listed), type_args)


def _infix(w: ScalaWalker, node: Node) -> int:
    left, name, right = (node.child_by_field_name(f) for f in ("left", "operator", "right"))
    if left is None or name is None or right is None:
        w.statements(parts(node))
        return NONE
    if w.text(name) == "->":
        return w.add(Items((w.visit(left), w.visit(right))))
    if w.text(name).endswith(":"):
        left, right = right, left
    call = w.call(w.member(w.visit(left), name, Role.CALL, CALLED), given(right))
    return w.builtin("Boolean") if w.text(name) in _TESTS else call


def _placeholders(node: Node) -> Iterator[Node]:
    """The underscores that make an expression a function."""
    for part in parts(node):
        if part.type == "wildcard":
            yield part
        elif part.type == "arguments":
            yield from children(part, "wildcard")
        elif part.type in _CHAINS:
            yield from _placeholders(part)


def _chain(w: ScalaWalker, node: Node, expected: int) -> int:
    found = list(_placeholders(node)) if w.data.find(b"_", *node.byte_range) >= 0 else []
    if not found:
        return w.visit(node)
    index = w.anonymous("function", node)
    with w.function(index) as binding:
        for underscore in found:
            parameter = w.bindings[w.lambda_parameter(None, NONE, expected)]
            w.placeholders[underscore.start_byte] = parameter.value
        binding.value = w.visit(node)
    return w.add(Declared(index))


def _lambda(w: ScalaWalker, node: Node, expected: int) -> int:
    arrow = child(node, "=>", "?=>")
    head = [part for part in parts(node) if arrow and part.end_byte <= arrow.start_byte]
    body = parts(node)[len(head) :]
    if arrow is None:
        return w.sequence(body, expected)
    index = w.anonymous("function", node)
    with w.function(index):
        types.type_parameters(w, node, index)
        head = [part for part in head if part.type != "type_parameters"]
        listed = (
            [parts(p) for p in parts(head[0])] if head and head[0].type == "bindings" else [head]
        )
        for parameter in listed:
            name = next((part for part in parameter[:1] if part.type == "identifier"), None)
            w.lambda_parameter(name, w.visit(parameter[-1]) if parameter[1:] else NONE, expected)
        w.closure_body(body, expected)
    return w.add(Declared(index))


def _if(w: ScalaWalker, node: Node, expected: int) -> int:
    w.statements([part for part in node.children_by_field_name("condition") if part.is_named])
    branches = [node.child_by_field_name(name) for name in ("consequence", "alternative")]
    return w.union([w.expecting(branch, expected) for branch in branches if branch])


def _assignment(w: ScalaWalker, node: Node) -> int:
    target = _target(w, node.child_by_field_name("left"), Role.WRITE)
    w.expecting(node.child_by_field_name("right"), target)
    return w.null


def _interpolated(w: ScalaWalker, node: Node) -> int:
    w.statements(children(child(node, "interpolated_string"), "interpolation"))
    return w.builtin("String") if w.text(node.children[0]) in ("s", "f", "raw") else NONE


def _jump(w: ScalaWalker, node: Node) -> int:
    w.statements(parts(node))
    return w.null


CONTEXTUAL: dict[str, Callable[[ScalaWalker, Node, int], int]] = {
    **dict.fromkeys(_CHAINS, _chain),
    **dict.fromkeys(("lambda_expression", "colon_argument"), _lambda),
    **dict.fromkeys(
        ("block", "indented_block", "parenthesized_expression"),
        lambda w, node, expected: w.sequence(parts(node), expected),
    ),
    "if_expression": _if,
}
HANDLERS: dict[str, Callable[[ScalaWalker, Node], int]] = {
    **dict.fromkeys((*types.NAMES, "field_expression", "postfix_expression"), _target),
    **dict.fromkeys(("prefix_expression", "ascription_expression"), walker.last_part),
    **dict.fromkeys(("return_expression", "throw_expression"), _jump),
    "call_expression": _call,
    "generic_function": _generic,
    "infix_expression": _infix,
    "assignment_expression": _assignment,
    "method_value": lambda w, node: w.visit(first_part(node)),
    "wildcard": lambda w, node: w.placeholders.get(node.start_byte, NONE),
    "tuple_expression": lambda w, node: w.add(Items(tuple(map(w.visit, parts(node))))),
    "interpolated_string_expression": _interpolated,
    "string": walker.literal("String"),
    "integer_literal": lambda w, node: w.builtin("Long" if "L" in w.text(node) else "_integer"),
    "floating_point_literal": walker.literal("Double"),
    "boolean_literal": walker.literal("Boolean"),
    "character_literal": walker.literal("Char"),
    "null_literal": walker.null,
    "access_qualifier": walker.nothing,
}
