"""Lower Swift's calls, closures and other expressions."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.swift import types
from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import CALLED, ClosureWalker, after, child, children
from lodemap_index.lowering.typed import Given, giving
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import CONSTRUCT
from lodemap_index.model.exprs import (
    NONE,
    VALUE,
    Argument,
    Builtin,
    Declared,
    Items,
    Member,
    Project,
    Super,
)
from lodemap_index.model.facts import Role

_SHORTHAND = re.compile(rb"\$(\d)\b")
_CHAINS = ("navigation_expression", "call_expression", "prefix_expression", "postfix_expression")
_TESTS = tuple(f"{n}_expression" for n in ("comparison", "equality", "conjunction", "disjunction"))
_ARITHMETIC = ("additive_expression", "multiplicative_expression", "bitwise_operation")
_BINARY = (
    *_TESTS,
    *_ARITHMETIC,
    "nil_coalescing_expression",
    "range_expression",
    "infix_expression",
)
_PREFIXES = ("try_expression", "await_expression")


def _in_context(w: ClosureWalker, node: Node, expected: int) -> int:
    value, root = _link(w, node, expected), node
    while root.type in _CHAINS and root.child_count:
        root = root.children[0]
    # `.name` takes its type from the overload, so it cannot help to choose one.
    is_argument = expected != NONE and isinstance(w.exprs[expected], Argument)
    return NONE if is_argument and root.type in (".", "key_path_expression") else value


def _link(
    w: ClosureWalker, node: Node | None, expected: int, role: int = Role.READ, space: int = VALUE
) -> int:
    """Part of a chain of members and calls, of all of which `expected` is expected."""
    if node is None or not node.child_count:
        is_name = node is not None and node.type == "simple_identifier"
        return _name(w, node, role, space) if node and is_name else w.visit(node)
    first, last = node.children[0], node.children[-1]
    match node.type:
        case "simple_identifier":
            return _name(w, node, role, space)
        case "call_expression":
            return _call(w, node, expected)
        case "navigation_expression":
            base = w.qualifier(_link(w, first, expected))
            if first.type in types.HANDLERS:
                base = w.add(Project(base, "class"))
            return _member(w, base, last.children[-1] if last.children else last, role, space)
        case "prefix_expression" if first.type == ".":
            if last.type != "simple_identifier":
                return w.visit(last)
            return _member(w, w.add(Project(expected, "class")), last, role, space)
        case "postfix_expression" | "directly_assignable_expression":
            return _link(w, first, expected, role, space)
        case "key_path_expression" if (root := child(node, "type_identifier")) is not None:
            return w.typed(types.reference(w, [root]))
        case "key_path_expression":
            return w.add(Project(expected, "parameter", 0))
        case kind if kind == "prefix_expression" or kind in _PREFIXES:
            return _link(w, last, expected, role, space)
        case kind if kind in _BINARY and role == Role.CALL:
            # The grammar reads `a + b.c()` as a call of the sum.
            left = w.visit(first)
            return _link(w, last, left, role, space)
    return w.visit(node)


def _name(w: ClosureWalker, node: Node, role: int = Role.READ, space: int = VALUE) -> int:
    if w.text(node) == "Self":
        return w.add(Project(w.frame.this, "class"))
    return w.name(node, role, space)


def _member(w: ClosureWalker, base: int, name: Node, role: int, space: int) -> int:
    match text := w.text(name):
        case "self":
            return base
        case "init" if _is_receiver(w, base):
            return w.use(CONSTRUCT, name, Member(base, CONSTRUCT), role)
        case "init":
            made = w.add(Project(base, "instance"))
            w.use(CONSTRUCT, name, Member(made, CONSTRUCT), role)
            return base
    return (
        w.part(base, int(text))
        if re.fullmatch(r"[0-9]", text)
        else w.member(base, name, role, space)
    )


def _is_receiver(w: ClosureWalker, base: int) -> bool:
    return base != NONE and (base == w.frame.this or isinstance(w.exprs[base], Super))


def _apply(w: ClosureWalker, callee: int, suffixes: list[Node], type_args: list[int]) -> int:
    given, trailing, label = [], None, None
    for part in [part for suffix in suffixes for part in parts(suffix)]:
        if part.type == "value_arguments":
            given += [
                Given(value, first_part(child(argument, "value_argument_label")))
                for argument in parts(part)
                if (value := argument.child_by_field_name("value")) is not None
            ]
        elif part.type == "simple_identifier":
            label = part
        elif trailing is None:
            trailing = part
        else:
            given.append(Given(part, label))
    return w.apply(callee, given, type_args, trailing)


def _call(w: ClosureWalker, node: Node, expected: int) -> int:
    head, suffixes = node.children[0], children(node, "call_suffix")
    brackets = child(child(node, "call_suffix"), "value_arguments")
    if brackets is not None and has_token(brackets, "["):
        subscript = w.add(Member(_link(w, head, expected), "subscript"))
        return _apply(w, subscript, suffixes, [])
    if brackets is None and head.type == "call_expression":
        head, suffixes = head.children[0], children(head, "call_suffix") + suffixes
    if head.type in ("array_literal", "dictionary_literal"):  # `[Element]()`
        held = tuple([w.add(Project(w.qualifier(w.visit(p)), "instance")) for p in parts(head)])
        _apply(w, NONE, suffixes, [])
        return w.add(Builtin("Array" if head.type == "array_literal" else "Dictionary", held))
    return _apply(w, _link(w, head, expected, Role.CALL, CALLED), suffixes, [])


def _construction(w: ClosureWalker, node: Node) -> int:
    named, suffixes = node.children[0], children(node, "constructor_suffix")
    if named.type != "user_type":
        _apply(w, NONE, suffixes, [])
        return w.visit(named)
    head, names = NONE, children(named, "type_identifier")
    for name in names:
        role, space = (Role.CALL, CALLED) if name == names[-1] else (Role.READ, VALUE)
        head = _name(w, name, role, space) if head == NONE else w.member(head, name, role, space)
    return _apply(w, head, suffixes, types.arguments(w, named))


def _closure(w: ClosureWalker, node: Node, expected: int) -> int:
    index, signature = w.anonymous("function", node), child(node, "lambda_function_type")
    with w.function(index) as binding:
        for capture in parts(child(node, "capture_list")):
            name, value = child(capture, "simple_identifier"), after(capture, "=")
            if name is not None and value is not None:
                with_value = w.visit(value)
                w.open_block()
                w.local(name, with_value, after=capture.end_byte)
            elif name is not None and w.text(name) != "self":
                w.name(name)
        for parameter in parts(child(signature, "lambda_function_type_parameters")):
            declared = w.visit(types.inner(parameter))
            names = children(parameter, "simple_identifier")
            w.lambda_parameter(names[-1] if names else None, declared, expected)
        used = _SHORTHAND.findall(w.data, *node.byte_range) if signature is None else []
        for position in range(int(max(used)) + 1 if used else 0):
            given = w.add(Project(expected, "parameter", position))
            w.implied_parameter(f"${position}", node, given)
        types.thrown(w, signature)
        binding.type = w.visit(after(signature, "->"))
        w.closure_body(children(node, "statements", "ERROR"), expected)
    return w.add(Declared(index))


def _array(w: ClosureWalker, node: Node, expected: int) -> int:
    element = w.add(Project(expected, "element"))
    items = [w.expecting(part, element) for part in parts(node)]
    is_plain = expected == NONE or not any(_is_implicit(w, part) for part in parts(node))
    return w.add(Builtin("Array", (w.sample(items) if is_plain else NONE,)))


def _is_implicit(w: ClosureWalker, node: Node) -> bool:
    return w.data.startswith(b".", node.start_byte)


def _dictionary(w: ClosureWalker, node: Node, expected: int) -> int:
    entry = w.add(Project(expected, "element"))
    for position, part in enumerate(parts(node)):
        w.expecting(part, w.part(entry, position % 2))
    return w.builtin("Dictionary")


def _tuple(w: ClosureWalker, node: Node, expected: int) -> int:
    values = node.children_by_field_name("value")
    if len(values) == 1:
        return w.expecting(values[0], expected)
    return w.add(Items(tuple(map(w.visit, values))))


def _ternary(w: ClosureWalker, node: Node, expected: int) -> int:
    w.field(node, "condition")
    branches = [node.child_by_field_name(name) for name in ("if_true", "if_false")]
    values = [w.expecting(branch, expected) for branch in branches]
    return (
        NONE if any(branch and _is_implicit(w, branch) for branch in branches) else w.union(values)
    )


def _binary(w: ClosureWalker, node: Node) -> int:
    left = w.visit(node.children[0])
    w.expecting(node.children[-1], left)
    if node.type == "range_expression":
        return w.add(Builtin("Range", (left,)))
    if node.type == "infix_expression":  # A custom operator, as the grammar takes `!=` to be.
        return NONE
    return w.builtin("Bool") if node.type in _TESTS else left


def _assignment(w: ClosureWalker, node: Node) -> int:
    w.expecting(node.child_by_field_name("result"), _link(w, node.children[0], NONE, Role.WRITE))
    return w.null


CONTEXTUAL: dict[str, Callable[[ClosureWalker, Node, int], int]] = {
    **dict.fromkeys((*_CHAINS, *_PREFIXES), _in_context),
    "lambda_literal": _closure,
    "array_literal": _array,
    "dictionary_literal": _dictionary,
    "tuple_expression": _tuple,
    "ternary_expression": _ternary,
}
HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    **dict.fromkeys(_BINARY, _binary),
    "simple_identifier": _name,
    "self_expression": lambda w, node: w.frame.this,
    "super_expression": lambda w, n: NONE if w.frame.owner == NONE else w.add(Super(w.frame.owner)),
    "constructor_expression": _construction,
    "assignment": _assignment,
    "as_expression": walker.last_part,
    "check_expression": giving("Bool"),
    **dict.fromkeys(("line_string_literal", "multi_line_string_literal"), giving("String")),
    "interpolated_expression": lambda w, node: w.field(node, "value"),
    "integer_literal": walker.literal("_integer"),
    "real_literal": walker.literal("Double"),
    "boolean_literal": walker.literal("Bool"),
    "nil_literal": walker.null,
    "value_argument_label": walker.nothing,
    "attribute": lambda w, node: w.visit(child(node, "user_type")),
}
