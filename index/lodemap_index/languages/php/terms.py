"""From a PHP syntax tree to terms. An array with a key is a map, and `require` is a call."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.terms import Term

_CONTENT = ("string_content", "escape_sequence")
_LOADS = ("require", "require_once", "include", "include_once")


def _string(b: TermBuilder, node: Node) -> Term:
    inner = node.children[1:-1]
    made = b.string(
        node,
        node.children[0].end_byte,
        node.children[-1].start_byte,
        [child for child in inner if child.type not in _CONTENT],
    )
    # The braces around a hole are no part of the text.
    made.parts = tuple([p for p in made.parts if p.kind != "other" or p.end - p.start > 1])
    return made


def _member(b: TermBuilder, node: Node) -> Term:
    name = node.child_by_field_name("name") or node.children[-1]
    if name.type == "name" or node.type == "scoped_property_access_expression":
        made = b.make("member", node, [b.term(node.children[0])], name)
    else:
        made = b.make("other", node, b.terms([node.children[0], name]))
    made.end = name.end_byte
    return made


def _arguments(b: TermBuilder, node: Node) -> list[Term]:
    return b.terms(each for c in node.children if c.type == "arguments" for each in parts(c))


def _call(b: TermBuilder, node: Node) -> Term:
    """Also for `new` and for an attribute."""
    head = b.terms(parts(node)[:1])
    return b.headed("call", node, head[0], _arguments(b, node)) if head else b.make("other", node)


def _keyed(b: TermBuilder, node: Node) -> Term:
    """An argument, or an element of an array."""
    is_pair = has_token(node, "=>") or node.child_by_field_name("name") is not None
    return terms.pair(b, node) if is_pair else transparent(-1)(b, node)


def _array(b: TermBuilder, node: Node) -> Term:
    inner = b.terms(parts(node))
    return b.make("map" if any(each.kind == "pair" for each in inner) else "list", node, inner)


def _binary(b: TermBuilder, node: Node) -> Term:
    operands, left = [], node
    # A long concatenation nests to the left, too deeply to recurse into.
    while left.type == "binary_expression" and has_token(left, "."):
        operands.append(left.children[-1])
        left = left.children[0]
    if operands:
        return b.make("join", node, b.terms([left, *reversed(operands)]))
    return terms.binary(b, node) if has_token(node, "??") else holding("other")(b, node)


def _conditional(b: TermBuilder, node: Node) -> Term:
    if node.child_by_field_name("body") is None:
        return holding("choice")(b, node)
    test = b.make("condition", node, b.fields(node, "condition"))
    return b.make("choice", node, [*b.fields(node, "body", "alternative"), test])


def _type(b: TermBuilder, node: Node | None) -> list[Term]:
    while node is not None and node.type in ("optional_type", "named_type"):
        node = next(iter(parts(node)), None)
    return [b.headed("type", node, b.term(node))] if node else []


def _annotations(b: TermBuilder, node: Node) -> list[Term]:
    listed = [a for group in parts(node.child_by_field_name("attributes")) for a in parts(group)]
    return [b.headed("annotation", each, _call(b, each)) for each in listed]


def _parameter(b: TermBuilder, node: Node) -> Term:
    inner = _annotations(b, node) + _type(b, node.child_by_field_name("type"))
    inner += b.fields(node, "default_value")
    return b.make("parameter", node, inner, node.child_by_field_name("name"))


def _function(b: TermBuilder, node: Node) -> Term:
    listed, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
    inner = _annotations(b, node) + [_parameter(b, each) for each in parts(listed)]
    inner += _type(b, node.child_by_field_name("return_type"))
    if body is not None and node.type == "arrow_function":
        inner.append(b.make("return", body, [b.term(body)]))
    else:
        inner += b.statements([body])
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _class(b: TermBuilder, node: Node) -> Term:
    clauses = [c for c in node.children if c.type in ("base_clause", "class_interface_clause")]
    inner = _annotations(b, node) + [t for c in clauses for n in parts(c) for t in _type(b, n)]
    inner += b.statements([node.child_by_field_name("body")])
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _assignment(b: TermBuilder, node: Node) -> Term:
    made = b.make("assignment", node, b.terms(parts(node)))
    made.text = "+=" if has_token(node, ".=") else "="
    return made


def _loop(b: TermBuilder, node: Node) -> Term:
    """With a key, its variable is a pair."""
    inner = parts(node)
    return b.make("loop", node, b.terms(inner[1::-1]) + b.statements(inner[2:]))


def _load(b: TermBuilder, node: Node) -> Term:
    keyword = node.children[0]
    callee = Term("constant", *keyword.byte_range, keyword.start_byte, "require")
    return b.headed("call", node, callee, b.terms(parts(node)))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("name", "variable_name", "relative_scope"), spelled("name")),
    **dict.fromkeys(
        ("qualified_name", "relative_name"), lambda b, n: b.make("name", n, (), n.children[-1])
    ),
    **dict.fromkeys(("integer", "float", "boolean", "null"), spelled("constant")),
    **dict.fromkeys(("string", "encapsed_string"), _string),
    **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), _member),
    **dict.fromkeys(
        ("scoped_property_access_expression", "class_constant_access_expression"), _member
    ),
    **dict.fromkeys(
        ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"),
        lambda b, node: b.headed("call", node, _member(b, node), _arguments(b, node)),
    ),
    **dict.fromkeys(("function_call_expression", "object_creation_expression"), _call),
    **dict.fromkeys(("argument", "array_element_initializer"), _keyed),
    "pair": terms.pair,
    "array_creation_expression": _array,
    "list_literal": holding("list"),
    "variadic_unpacking": holding("spread"),
    "subscript_expression": holding("item"),
    "binary_expression": _binary,
    "conditional_expression": _conditional,
    **dict.fromkeys(("parenthesized_expression", "cast_expression", "by_ref"), transparent(-1)),
    **dict.fromkeys(("function_definition", "method_declaration"), _function),
    **dict.fromkeys(("anonymous_function", "arrow_function"), _function),
    **dict.fromkeys([f"{k}_declaration" for k in ("class", "trait", "interface", "enum")], _class),
    "anonymous_class": _class,
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), _assignment),
    **dict.fromkeys(("const_element", "property_element"), _assignment),
    "return_statement": holding("return"),
    "foreach_statement": _loop,
    **dict.fromkeys([f"{load}_expression" for load in _LOADS], _load),
    **dict.fromkeys(("namespace_use_declaration", "namespace_name"), terms.ignored),
}
