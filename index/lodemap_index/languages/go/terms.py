"""From a Go syntax tree to terms. A pointer is what it points at; a method has no receiver."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, block, holding, spelled, transparent
from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term

_SEQUENCES = ("slice_type", "array_type", "implicit_length_array_type")


def _type(b: TermBuilder, node: Node | None) -> list[Term]:
    return [b.headed("type", node, b.term(node))] if node else []


def _call(b: TermBuilder, node: Node) -> Term:
    callee, given = b.term(node.children[0]), parts(node.children[-1])
    if callee.kind == "name" and callee.text == "append" and given:
        added = b.make("list", node.children[-1], b.terms(given[1:]))
        return b.make("join", node, [b.term(given[0]), added])
    if callee.kind == "name" and callee.text in ("new", "make") and given:
        return _literal(b, node, given[0], [])
    return b.headed("call", node, callee, b.terms(given))


def _conversion(b: TermBuilder, node: Node) -> Term:
    """The grammar takes every `f[x](a)` for one."""
    target, *_, operand = parts(node)
    if target.type == "generic_type":
        return b.headed("call", node, b.term(target), [b.term(operand)])
    return b.term(operand)


def _composite(b: TermBuilder, node: Node) -> Term:
    return _literal(b, node, node.children[0], b.terms(parts(node.children[-1])))


def _literal(b: TermBuilder, node: Node, written: Node, inner: list[Term]) -> Term:
    if written.type in (*_SEQUENCES, "map_type"):
        return b.make("map" if written.type == "map_type" else "list", node, inner)
    return b.headed("call", node, _type(b, written)[0], inner)


def _untyped(b: TermBuilder, node: Node) -> Term:
    inner = b.terms(parts(node))
    return b.make("map" if inner and inner[0].kind == "pair" else "list", node, inner)


def _several(b: TermBuilder, node: Node) -> Term:
    inner = b.terms(parts(node))
    return inner[0] if len(inner) == 1 else b.make("list", node, inner)


def _function(b: TermBuilder, node: Node) -> Term:
    inner = []
    for group in parts(node.child_by_field_name("parameters")):
        names: list[Node | None] = [*group.children_by_field_name("name")]
        written = group.child_by_field_name("type")
        inner += [b.make("parameter", n or group, _type(b, written), n) for n in names or [None]]
    result = node.child_by_field_name("result")
    if result is not None and result.type == "parameter_list":
        result = next((each.child_by_field_name("type") for each in parts(result)), None)
    inner += _type(b, result) + b.fields(node, "body")
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _struct(b: TermBuilder, node: Node) -> Term:
    return b.make("class", node, b.statements(parts(node)))


def _named_type(b: TermBuilder, node: Node) -> Term:
    written = node.child_by_field_name("type")
    is_struct = written is not None and written.type == "struct_type"
    inner = b.statements(parts(written)) if is_struct else _type(b, written)
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _declared(b: TermBuilder, node: Node) -> Term:
    """Variables, constants or fields. A field that is embedded is a base."""
    names = [b.term(n) for n in node.children_by_field_name("name") if n.is_named]
    written = _type(b, node.child_by_field_name("type"))
    if not names:
        return b.make("other", node, written)
    target = b.make("list", node, names) if names[1:] else names[0]
    made = b.make("assignment", node, [target, *written, *b.fields(node, "value")])
    made.text = "="
    return made


def _loop(b: TermBuilder, node: Node) -> Term:
    clause = parts(node)[0]
    names = parts(clause.child_by_field_name("left")) if clause.type == "range_clause" else []
    if len(names) != 2:
        return block(b, node)
    key, value = b.terms(names)
    return b.make("loop", node, [value, *b.fields(clause, "right"), key, *b.fields(node, "body")])


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(
        ("identifier", "type_identifier", "field_identifier", "package_identifier"), spelled("name")
    ),
    **dict.fromkeys(("int_literal", "float_literal", "true", "false", "nil"), spelled("constant")),
    **dict.fromkeys(
        ("interpreted_string_literal", "raw_string_literal"),
        lambda b, node: b.string(node, node.start_byte + 1, node.end_byte - 1),
    ),
    "selector_expression": terms.member("operand", "field"),
    "qualified_type": terms.member("package", "name"),
    "call_expression": _call,
    "type_conversion_expression": _conversion,
    "variadic_argument": holding("spread"),
    "composite_literal": _composite,
    "literal_value": _untyped,
    "keyed_element": terms.pair,
    "expression_list": _several,
    "index_expression": holding("item"),
    "binary_expression": terms.binary,
    **dict.fromkeys(
        ("literal_element", "parenthesized_expression", "unary_expression"), transparent(0)
    ),
    **dict.fromkeys(("pointer_type", "generic_type", "type_assertion_expression"), transparent(0)),
    **dict.fromkeys(("function_declaration", "method_declaration", "func_literal"), _function),
    "struct_type": _struct,
    "type_spec": _named_type,
    **dict.fromkeys(("var_spec", "const_spec", "field_declaration"), _declared),
    **dict.fromkeys(("short_var_declaration", "assignment_statement"), terms.assignment),
    "return_statement": holding("return"),
    "for_statement": _loop,
    **dict.fromkeys(("block", "expression_case", "default_case", "type_case"), block),
    **dict.fromkeys(("import_declaration", "package_clause", "interface_type"), terms.ignored),
}
