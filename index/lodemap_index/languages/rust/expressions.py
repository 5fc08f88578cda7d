"""Lower Rust's expressions."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.rust import holes, paths, patterns
from lodemap_index.languages.rust.standard import PRIMITIVES
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering import typed, walker
from lodemap_index.lowering.typed import Given
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import (
    NONE,
    OTHER,
    TYPE,
    VALUE,
    Argument,
    Builtin,
    Call,
    Declared,
    Either,
    Items,
    Member,
    Project,
)
from lodemap_index.model.facts import Role

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")
_UNTOLD = ("Vec<_>", "(Vec<_>, Vec<_>)")
_MAPPING = ("map", "and_then", "filter_map", "find_map", "flat_map", "map_while")
_SUFFIX = re.compile(r"[iuf](\d+|size)$")
_DIVERGING = ("return_expression", "break_expression", "continue_expression")


def _block(w: RustWalker, node: Node) -> int:
    statements = parts(node)
    is_open = bool(statements) and not w.data.endswith(b";", 0, statements[-1].end_byte)
    with w.block():
        w.statements(statements[:-1] if is_open else statements)
        return w.visit(statements[-1]) if is_open else w.null


def _let(w: RustWalker, node: Node) -> int:
    written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
    if written and given and w.data.endswith(b".collect()", 0, given.end_byte):
        value = holes.collected(w, written, w.visit(given))
    else:
        declared = w.visit(written)
        value = w.expecting(given, declared)
        if declared != NONE and written is not None and w.text(written) not in _UNTOLD:
            value = declared
    w.field(node, "alternative")
    patterns.bind(w, pattern := node.child_by_field_name("pattern"), value, node.end_byte)
    if written is None and pattern is not None and pattern.type == "identifier":
        holes.note_empty(w, pattern, given)
    return NONE


def _conditional(w: RustWalker, node: Node) -> int:
    """An `if` or a `while`, whose condition may declare variables."""
    with w.block():
        w.field(node, "condition")
        w.field(node, "body")
        chosen = w.field(node, "consequence")
    return w.union([chosen, w.field(node, "alternative")])


def _for(w: RustWalker, node: Node) -> int:
    element = w.add(Project(w.field(node, "value"), "element"))
    with w.block():
        patterns.bind(w, node.child_by_field_name("pattern"), element)
        w.field(node, "body")
    return w.null


def _match(w: RustWalker, node: Node) -> int:
    subject, results = w.field(node, "value"), []
    for arm in parts(node.child_by_field_name("body")):
        with w.block():
            if (pattern := arm.child_by_field_name("pattern")) is not None:
                patterns.bind(w, pattern.children[0], subject)
                w.field(pattern, "condition")
            results.append(w.visit(arm.child_by_field_name("value") or arm))
    return w.sample(results)


def _diverging(w: RustWalker, node: Node) -> int:
    (typed.returns if node.type == "return_expression" else walker.last_part)(w, node)
    return w.null


def _field(w: RustWalker, node: Node, role: int = Role.READ) -> int:
    base, name = w.visit(node.children[0]), node.children[-1]
    if name.type == "integer_literal":
        return w.add(Project(base, "position", int(w.text(name)) if w.text(name).isdigit() else 0))
    return w.member(base, name, role, VALUE if role == Role.CALL else OTHER)


def _named(w: RustWalker, node: Node) -> int:
    """The name of a unit struct is also its value."""
    value = paths.path(w, node, VALUE)
    is_capital = w.text(paths.last_name(node))[:1].isupper()
    return w.add(Project(value, "singleton")) if is_capital and value != NONE else value


def _callee(w: RustWalker, node: Node) -> int:
    if node.type == "field_expression":
        return _field(w, node, Role.CALL)
    if node.type in ("identifier", "scoped_identifier"):
        return paths.path(w, node, VALUE, Role.CALL)
    return w.visit(node)


def _call(w: RustWalker, node: Node) -> int:
    function, given = node.children[0], []
    if function.type == "generic_function":
        given = [part for part in parts(function.children[-1]) if part.type != "lifetime"]
        function = function.children[0]
    callee = _callee(w, function)
    arguments = [Given(part) for part in parts(node.children[-1]) if part.type != "attribute_item"]
    if given and w.data.endswith(b"collect", 0, function.end_byte):
        # The prelude has it give a `Vec`, which keeps the elements' type.
        return holes.collected(w, given[0], w.call(callee, arguments))
    if (
        function.type == "field_expression"
        and _is_given_a_path(w, function, arguments)
        and not given
    ):
        return _with_path(w, callee, arguments[0].value)
    type_args = [w.visit(argument) for argument in given]
    index = w.call(callee, arguments, () if NONE in type_args else type_args)
    if w.unfilled and function.type == "field_expression" and isinstance(c := w.exprs[index], Call):
        holes.called(w, function, c.args)
    return index


def _is_given_a_path(w: RustWalker, method: Node, arguments: list[Given]) -> bool:
    is_path = [each.value.type in ("identifier", "scoped_identifier") for each in arguments]
    return is_path == [True] and w.text(method.children[-1]) in _MAPPING


def _with_path(w: RustWalker, callee: int, path: Node) -> int:
    """`map(Result::ok)` as `map(|it| Result::ok(it))`, which works out its type arguments."""
    function, call = paths.path(w, path, VALUE), Call(callee)
    index, closure = w.add(call), w.anonymous("function", path)
    with w.function(closure) as binding:
        taken = w.bindings[w.lambda_parameter(None, NONE, w.add(Argument(index, 0)))].value
        binding.value = w.add(Call(function, (taken,)))
    call.args = (w.add(Declared(closure)),)
    return index


def _struct(w: RustWalker, node: Node) -> int:
    name = node.children[0]
    made = w.visit(name) if name.type.startswith("generic") else w.typed(paths.path(w, name, TYPE))
    for entry in parts(node.children[-1]):
        if entry.type == "shorthand_field_initializer":
            w.visit(entry.children[-1])
            w.member(made, entry.children[-1], Role.KEY, OTHER)
        elif (key := entry.child_by_field_name("field")) is not None:
            w.expecting(entry.child_by_field_name("value"), w.member(made, key, Role.KEY, OTHER))
        else:
            w.visit(entry)
    return made


def _closure(w: RustWalker, node: Node, expected: int) -> int:
    index = w.anonymous("function", node)
    with w.function(index) as binding:
        listed = node.child_by_field_name("parameters")
        for parameter in listed.children if listed else ():
            if parameter.type == "parameter":
                pattern = parameter.child_by_field_name("pattern")
                patterns.parameter(w, pattern, w.field(parameter, "type"), expected)
            elif parameter.type not in ("|", ",") and not parameter.is_extra:
                patterns.parameter(w, parameter, NONE, expected)
        binding.type = w.field(node, "return_type")
        binding.value = w.sample([w.field(node, "body"), *w.returns])
    return w.add(Declared(index))


def _assignment(w: RustWalker, node: Node) -> int:
    left = node.children[0]
    if left.type == "identifier":
        w.name(left, Role.WRITE, VALUE)
    elif left.type == "field_expression":
        _field(w, left, Role.WRITE)
    else:
        w.visit(left)
    value = w.field(node, "right")
    if left.type == "identifier":
        holes.assigned(w, left, value)
    return w.null


def _index(w: RustWalker, node: Node) -> int:
    base, *_, index = parts(node)
    value = w.visit(base)
    w.visit(index)
    return value if index.type == "range_expression" else w.add(Project(value, "item"))


def _binary(w: RustWalker, node: Node) -> int:
    left = w.field(node, "left")
    right = w.field(node, "right")
    if has_token(node, "-"):  # Unlike a sum, a difference is often of another type.
        method = w.add(Member(left, "sub", VALUE))
        return w.add(Either(method, w.add(Call(method, (right,))), left))
    return w.builtin("_Truth") if any(has_token(node, sign) for sign in _COMPARISONS) else left


def _array(w: RustWalker, node: Node) -> int:
    items = [w.visit(part) for part in parts(node)]
    return w.add(Builtin("_Slice", (w.sample(items[:1]),)))


def _range(w: RustWalker, node: Node) -> int:
    ends = [w.visit(part) for part in parts(node)]
    name = "RangeInclusive" if has_token(node, "..=") else "Range" if ends[1:] else "RangeFrom"
    return w.add(Builtin(name, (ends[-1] if ends else NONE,)))


def _number(w: RustWalker, node: Node) -> int:
    suffix = _SUFFIX.search(w.text(node))
    default = "_f64" if node.type == "float_literal" else "_Number"
    return w.builtin(PRIMITIVES.get(suffix[0], default) if suffix else default)


def _string(w: RustWalker, node: Node) -> int:
    is_bytes = w.data.startswith(b"b", node.start_byte)
    return w.add(Builtin("_Slice", (w.builtin("_u8"),))) if is_bytes else w.builtin("_Text")


CONTEXTUAL: dict[str, Callable[[RustWalker, Node, int], int]] = {
    "closure_expression": _closure,
    "reference_expression": lambda w, node, expected: w.expecting(node.children[-1], expected),
}
HANDLERS: dict[str, Callable[[RustWalker, Node], int]] = {
    **dict.fromkeys(("identifier", "scoped_identifier"), _named),
    **dict.fromkeys(("let_declaration", "let_condition"), _let),
    **dict.fromkeys(("if_expression", "while_expression"), _conditional),
    **dict.fromkeys(("assignment_expression", "compound_assignment_expr"), _assignment),
    **dict.fromkeys(_DIVERGING, _diverging),
    **dict.fromkeys(
        (
            "expression_statement",
            "parenthesized_expression",
            "unary_expression",
            "type_cast_expression",
            "else_clause",
            "unsafe_block",
            "async_block",
            "const_block",
        ),
        walker.last_part,
    ),
    "self": lambda w, node: w.frame.this if w.receiver == NONE else w.receiver,
    "block": _block,
    "for_expression": _for,
    "match_expression": _match,
    "field_expression": _field,
    "call_expression": _call,
    "generic_function": lambda w, node: next(iter([w.visit(part) for part in parts(node)])),
    "struct_expression": _struct,
    "index_expression": _index,
    "binary_expression": _binary,
    "array_expression": _array,
    "range_expression": _range,
    "tuple_expression": lambda w, node: w.add(
        Items(tuple([w.visit(part) for part in parts(node)]))
    ),
    "try_expression": lambda w, node: w.add(Project(walker.last_part(w, node), "entered")),
    "await_expression": lambda w, node: w.add(Project(walker.last_part(w, node), "awaited")),
    **dict.fromkeys(("integer_literal", "float_literal"), _number),
    **dict.fromkeys(("string_literal", "raw_string_literal"), _string),
    "char_literal": walker.literal("_Character"),
    "boolean_literal": walker.literal("_Truth"),
    "unit_expression": walker.null,
}
