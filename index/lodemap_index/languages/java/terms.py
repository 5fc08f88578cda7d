"""From a Java syntax tree to terms. A class or a method also holds its keywords, as constants."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term

_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")


def _string(b: TermBuilder, node: Node) -> Term:
    return b.string(node, node.children[0].end_byte, node.children[-1].start_byte)


def _dotted(b: TermBuilder, node: Node) -> Term:
    inner = parts(node)
    return b.make("member", node, b.terms(inner[:1]), inner[-1])


def _type(b: TermBuilder, node: Node) -> Term:
    """An array is of the type `[]`, whose argument is that of its elements."""
    inner = parts(node)
    if node.type == "generic_type":
        return b.headed("type", node, b.term(inner[0]), [_type(b, t) for t in parts(inner[-1])])
    if node.type == "array_type":
        array = Term("constant", *inner[-1].byte_range, inner[-1].start_byte, "[]")
        return b.headed("type", node, array, [_type(b, inner[0])])
    if node.type in ("annotated_type", "wildcard") and inner:
        return _type(b, inner[-1])
    return b.headed("type", node, b.term(node))


def _types(b: TermBuilder, node: Node) -> list[Term]:
    return [_type(b, each) for each in node.children_by_field_name("type")]


def _modifiers(b: TermBuilder, node: Node) -> list[Term]:
    listed = node.children[0].children if node.children[0].type == "modifiers" else []
    return [
        b.term(each) if each.is_named else b.make("constant", each, (), each)
        for each in listed
        if not each.is_extra
    ]


def _annotations(b: TermBuilder, node: Node) -> list[Term]:
    return [each for each in _modifiers(b, node) if each.kind == "annotation"]


def _arguments(b: TermBuilder, node: Node) -> list[Term]:
    return b.terms(parts(node.child_by_field_name("arguments")))


def _annotation(b: TermBuilder, node: Node) -> Term:
    name = b.term(node.child_by_field_name("name") or node.children[0])
    return b.headed("annotation", node, b.headed("call", node, name, _arguments(b, node)))


def _invocation(b: TermBuilder, node: Node) -> Term:
    callee = terms.member("object", "name")(b, node)
    callee.end = callee.text_end
    return b.headed("call", node, callee, _arguments(b, node))


def _creation(b: TermBuilder, node: Node) -> Term:
    head = _type(b, node.child_by_field_name("type") or node.children[0]).callee
    made = b.headed("call", node, head, _arguments(b, node))
    if (body := node.children[-1]).type == "class_body":
        return b.make("other", node, [made, b.make("class", body, b.statements([body]))])
    return made


def _parameter(b: TermBuilder, node: Node) -> Term:
    if node.type == "identifier":
        return b.make("parameter", node, (), node)
    named = node.children[-1] if node.type == "spread_parameter" else node
    inner = _annotations(b, node) + _types(b, node)
    return b.make("parameter", node, inner, named.child_by_field_name("name"))


def _parameters(b: TermBuilder, node: Node) -> list[Term]:
    listed = node.child_by_field_name("parameters")
    each = [listed] if listed is not None and listed.type == "identifier" else parts(listed)
    return [_parameter(b, parameter) for parameter in each]


def _method(b: TermBuilder, node: Node) -> Term:
    """An annotation's element returns its default."""
    inner = _modifiers(b, node) + _parameters(b, node) + _types(b, node)
    inner += b.statements([node.child_by_field_name("body")])
    inner += [b.make("return", node, [default]) for default in b.fields(node, "value")]
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _lambda(b: TermBuilder, node: Node) -> Term:
    body = node.children[-1]
    is_block = body.type == "block"
    inner = b.statements([body]) if is_block else [b.make("return", body, [b.term(body)])]
    return b.make("function", node, _parameters(b, node) + inner)


def _class(b: TermBuilder, node: Node) -> Term:
    clauses = [p for clause in node.children if clause.type in _HERITAGE for p in parts(clause)]
    bases = [_type(b, t) for p in clauses for t in (parts(p) if p.type == "type_list" else [p])]
    inner = _modifiers(b, node) + bases + _parameters(b, node)
    inner += b.statements([node.child_by_field_name("body")])
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _variables(b: TermBuilder, node: Node) -> Term:
    made = []
    for each in node.children_by_field_name("declarator") or [node]:
        attributes = _annotations(b, node) + _types(b, node)
        made.append(
            terms.assigning(node, b.fields(each, "name") + attributes + b.fields(each, "value"))
        )
    return b.make("other", node, made)


def _loop(b: TermBuilder, node: Node) -> Term:
    inner = b.statements([node.child_by_field_name("body")])
    return b.make("loop", node, b.fields(node, "name", "value") + inner)


def _method_reference(b: TermBuilder, node: Node) -> Term:
    return b.make("member", node, b.terms(node.children[:1]), node.children[-1])


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("identifier", "type_identifier", "this", "super"), spelled("name")),
    **dict.fromkeys(
        ("decimal_integer_literal", "true", "false", "null_literal"), spelled("constant")
    ),
    **dict.fromkeys(
        ("void_type", "boolean_type", "integral_type", "floating_point_type"), spelled("constant")
    ),
    "string_literal": _string,
    "field_access": terms.member("object", "field"),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), _dotted),
    "method_reference": _method_reference,
    "method_invocation": _invocation,
    "object_creation_expression": _creation,
    **dict.fromkeys(("annotation", "marker_annotation"), _annotation),
    "element_value_pair": terms.pair,
    **dict.fromkeys(("element_value_array_initializer", "array_initializer"), holding("list")),
    "array_access": holding("item"),
    "binary_expression": terms.binary,
    "ternary_expression": terms.conditional,
    **dict.fromkeys(
        ("parenthesized_expression", "cast_expression", "array_creation_expression"),
        transparent(-1),
    ),
    "class_literal": transparent(0),
    "lambda_expression": _lambda,
    **dict.fromkeys(
        ("method_declaration", "constructor_declaration", "annotation_type_element_declaration"),
        _method,
    ),
    **dict.fromkeys(
        [f"{k}_declaration" for k in ("class", "interface", "enum", "record", "annotation_type")],
        _class,
    ),
    **dict.fromkeys(
        ("field_declaration", "constant_declaration", "local_variable_declaration"), _variables
    ),
    "assignment_expression": terms.assignment,
    "return_statement": holding("return"),
    "enhanced_for_statement": _loop,
    **dict.fromkeys(("import_declaration", "package_declaration"), terms.ignored),
}
