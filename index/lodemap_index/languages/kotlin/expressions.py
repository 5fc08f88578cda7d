"""Lower Kotlin's calls, lambdas and other expressions."""

import re
from collections.abc import Callable
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.kotlin import types
from lodemap_index.languages.kotlin.functions import bind_variables, given
from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import CALLED, ClosureWalker, after, child, children
from lodemap_index.lowering.typed import Given, giving
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.exprs import (
    ANY_SPACE,
    CALLABLE,
    NONE,
    TYPE,
    VALUE,
    Builtin,
    Declared,
    Either,
    Member,
    Name,
    Project,
    Self,
    Super,
)
from lodemap_index.model.facts import Role

_IT = re.compile(rb"\bit\b")
_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
# These apply to any value, so they are followed here, where the value's type need not be known.
_GIVING_RESULT = ("let", "run", "use", "with")
_GIVING_SUBJECT = ("also", "apply", "takeIf", "takeUnless")
_WITH_RECEIVER = ("run", "apply", "with")


def _identifier(w: ClosureWalker, node: Node) -> int:
    match w.text(node):
        case "true" | "false":
            return w.builtin("Boolean")
        case "null" | "break" | "continue":
            return w.null
    return w.name(node)


def _navigation(w: ClosureWalker, node: Node, role: int = Role.READ, space: int = VALUE) -> int:
    base, name = first_part(node), node.children[-1]
    if has_token(node, "::"):
        return _reference(w, node)
    value = w.qualifier(w.visit(base))
    return w.member(value, name, role, space) if name.type == "identifier" else NONE


def _reference(w: ClosureWalker, node: Node) -> int:
    """`A::name`, `value::name` or `::name`."""
    base, name = node.children[0], node.children[-1]
    if not base.is_named:
        return w.name(name, space=ANY_SPACE)
    names = children(base, "identifier") if base.type == "user_type" else []
    value = w.name(names[0]) if names else w.visit(base)
    for inner in names[1:]:
        value = w.member(value, inner)
    if w.text(name) == "class":
        return w.add(Builtin("KClass", (w.add(Project(value, "instance")),)))
    if w.text(base).rpartition(".")[2][:1].isupper():
        on_instance = w.add(Project(value, "instance"))
        value = w.add(Either(w.add(Member(value, w.text(name))), value, on_instance))
    return w.member(value, name, space=ANY_SPACE)


def _target(w: ClosureWalker, node: Node | None, role: int, space: int) -> int:
    if node is not None and node.type == "identifier":
        return w.name(node, role, space)
    if node is not None and node.type == "navigation_expression":
        return _navigation(w, node, role, space)
    if node is not None and node.type == "unary_expression" and not node.children[0].is_named:
        return _target(w, node.children[-1], role, space)  # The grammar binds `!` too tightly.
    return w.visit(node)


def _call(w: ClosureWalker, node: Node) -> int:
    trailing = child(child(node, "annotated_lambda"), "lambda_literal")
    head = node.children[0]
    if head.type == "call_expression" and not child(node, "value_arguments"):
        node, head = head, head.children[0]
        w.visit(child(node, "annotated_lambda"))
    callee, listed = _target(w, head, Role.CALL, CALLED), given(node)
    type_args = types.arguments(w, node)
    named = w.exprs[callee] if callee != NONE else None
    if trailing and isinstance(named, Name | Member) and named.name not in w.function_names:
        if isinstance(named, Name) and named.name == "with" and len(listed) == 1:
            return _scoped(w, named.name, w.visit(listed[0].value), trailing)
        is_scoping = named.name in _GIVING_RESULT + _GIVING_SUBJECT
        if isinstance(named, Member) and is_scoping and not listed:
            return _scoped(w, named.name, named.base, trailing)
    return w.apply(callee, listed, type_args, trailing)


def _scoped(w: ClosureWalker, name: str, subject: int, block: Node) -> int:
    if name in _WITH_RECEIVER:
        expected = types.signature(w, block, [], NONE, subject)
    else:
        expected = types.signature(w, block, [subject], NONE, None)
    closure = _lambda(w, block, expected)
    return w.add(Project(closure, "result")) if name in _GIVING_RESULT else subject


def _lambda(w: ClosureWalker, node: Node, expected: int) -> int:
    index, listed = w.anonymous("function", node), child(node, "lambda_parameters")
    outer_it = w.add(Name("it", w.scope, node.start_byte, VALUE))
    with w.function(index):
        if expected != NONE:
            receiver = w.add(Project(expected, "receiver"))
            has_receiver = w.add(Member(expected, types.HAS_RECEIVER))
            w.frame = replace(w.frame, this=w.add(Either(has_receiver, receiver, w.frame.this)))
            w.see(receiver)
        for parameter in parts(listed):
            name, declared = child(parameter, "identifier"), child(parameter, *types.NODES)
            number = w.lambda_parameter(name, w.visit(declared), expected)
            if name is None:
                bind_variables(w, parameter, w.bindings[number].value)
        if listed is None and _IT.search(w.data, *node.byte_range):
            is_nullary = w.add(Member(expected, types.TAKES_NOTHING))
            first = w.add(Project(expected, "parameter", 0))
            w.implied_parameter("it", node, w.add(Either(is_nullary, outer_it, first)))
        w.closure_body([part for part in parts(node) if part != listed], expected)
    return w.add(Declared(index))


def _infix(w: ClosureWalker, node: Node) -> int:
    match parts(node):
        case [left, name, right]:
            return w.call(w.member(w.visit(left), name, Role.CALL, CALLABLE), [Given(right)])
        case others:
            w.statements(others)
            return NONE


def _binary(w: ClosureWalker, node: Node) -> int:
    left, sign, right = (node.child_by_field_name(f) for f in ("left", "operator", "right"))
    if left is None or sign is None or right is None:
        w.statements(parts(node))
        return NONE
    is_lambda = right.type == "lambda_literal"
    is_applied = is_lambda or right.type == "parenthesized_expression"
    if sign.type == ">" and is_applied and has_token(left, "<"):
        # The grammar reads `f<A> { }` and `f<A>(a)` as two comparisons.
        callee, argument = _target(w, left.children[0], Role.CALL, CALLED), left.children[-1]
        type_args = [w.typed(_target(w, argument, Role.READ, TYPE))]
        if is_lambda:
            return w.apply(callee, [], type_args, right)
        return w.apply(callee, map(Given, parts(right)), type_args)
    first, proofs = w.visit(left), w.proofs
    if sign.type in ("&&", "||"):
        assume(w, left, sign.type == "&&")
    second, w.proofs = w.visit(right), proofs
    if sign.type == "?:":
        return w.union([first, second])
    if sign.type in _OPERATORS:
        return w.invoke(first, _OPERATORS[sign.type], second)
    return w.builtin("Boolean")


def assume(w: ClosureWalker, condition: Node | None, holds: bool) -> None:
    """Apply the smart casts that follow from a condition's outcome."""
    if condition is None:
        return
    left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
    if condition.type == "parenthesized_expression":
        assume(w, first_part(condition), holds)
    elif condition.type == "unary_expression" and has_token(condition, "!"):
        assume(w, first_part(condition), not holds)
    elif condition.type == "binary_expression" and has_token(condition, "&&" if holds else "||"):
        assume(w, left, holds)
        assume(w, right, holds)
    elif left and right and has_token(condition, "is" if holds else "!is"):
        cast(w, left, w.again(ClosureWalker.visit, right))


def cast(w: ClosureWalker, subject: Node, proven: int) -> None:
    w.assume([walker.Proof(w.text(subject), "class", w.add(Project(proven, "class")), True)])


def _as(w: ClosureWalker, node: Node) -> int:
    w.field(node, "left")
    return w.field(node, "right")


def _assignment(w: ClosureWalker, node: Node) -> int:
    target = _target(w, node.child_by_field_name("left"), Role.WRITE, VALUE)
    w.expecting(node.child_by_field_name("right"), target)
    return w.null


def _unary(w: ClosureWalker, node: Node) -> int:
    if has_token(node, "++") or has_token(node, "--"):
        return _target(w, first_part(node), Role.WRITE, VALUE)
    return walker.last_part(w, node)


def _index(w: ClosureWalker, node: Node) -> int:
    base, *keys = [w.visit(part) for part in parts(node)] or [NONE]
    return w.invoke(base, "get", *keys)


def _this(w: ClosureWalker, node: Node) -> int:
    if (label := child(node, "identifier")) is None:
        return w.narrowed("this", w.frame.this)
    for number in range(len(w.bindings) - 1, 0, -1):
        binding = w.bindings[number]
        if binding.name == w.text(label) and binding.members != NONE:
            w.use(binding.name, label, Name(binding.name, w.scope, label.start_byte, TYPE))
            return w.add(Self(number))
        if binding.kind == "extension" and w.text(label) in w.scopes[binding.members].names:
            return binding.type
    return NONE


def _super(w: ClosureWalker, node: Node) -> int:
    if (named := child(node, "user_type")) is not None:
        return w.visit(named)
    return NONE if w.frame.owner == NONE or after(node, "@") else w.add(Super(w.frame.owner))


def _string(w: ClosureWalker, node: Node) -> int:
    for part in parts(node):
        if part.type == "interpolation":
            w.visit(part)
        # The grammar leaves `$name` as text.
        elif w.text(part) == "$" and (word := _WORD.match(w.data, part.end_byte)):
            name = word[0].decode(errors="replace")
            expr = w.add(Name(name, w.scope, word.start(), VALUE))
            w.sites[name] += (*word.span(), expr, Role.READ)
    return w.builtin("String")


def _range(w: ClosureWalker, node: Node) -> int:
    return w.add(Builtin("Iterable", (walker.last_part(w, node),)))


CONTEXTUAL: dict[str, Callable[[ClosureWalker, Node, int], int]] = {"lambda_literal": _lambda}
HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "identifier": _identifier,
    "navigation_expression": lambda w, node: (
        w.narrowed(w.text(node), _navigation(w, node)) if w.proofs else _navigation(w, node)
    ),
    "callable_reference": _reference,
    "call_expression": _call,
    "infix_expression": _infix,
    "binary_expression": _binary,
    "as_expression": _as,
    "assignment": _assignment,
    "index_expression": _index,
    "this_expression": _this,
    "super_expression": _super,
    "range_expression": _range,
    **dict.fromkeys(("string_literal", "multiline_string_literal"), _string),
    **dict.fromkeys(("is_expression", "in_expression"), giving("Boolean")),
    "unary_expression": _unary,
    **dict.fromkeys(("parenthesized_expression", "annotated_expression"), walker.last_part),
    "number_literal": lambda w, node: w.builtin("Long" if "L" in w.text(node) else "_integer"),
    "float_literal": lambda w, node: w.builtin("Float" if w.text(node)[-1:] in "fF" else "Double"),
    "character_literal": walker.literal("Char"),
}
