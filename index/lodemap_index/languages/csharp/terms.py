"""From a C# syntax tree to terms. A modifier is an annotation that holds a constant."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, block, holding, spelled, transparent
from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term

_MODIFIERS = ("modifier", "parameter_modifier", "this")


def _children(node: Node, *kinds: str) -> list[Node]:
    return [child for child in node.children if child.type in kinds]


def _string(b: TermBuilder, node: Node) -> Term:
    written = b.data[node.start_byte : node.end_byte]
    opened = written.lstrip(b"$@")
    quotes = len(opened) - len(opened.lstrip(b'"')) if _children(node, "raw_string_end") else 1
    start = node.end_byte - len(opened) + quotes
    made = b.string(node, start, node.end_byte - quotes, _children(node, "interpolation"))
    for piece in (*made.of_kind("text"), made) if written.startswith((b"$", b"@$")) else ():
        piece.text = piece.text.replace("{{", "{").replace("}}", "}")
    return made


def _hole(b: TermBuilder, node: Node) -> Term:
    inner = [each for each in parts(node) if not each.type.startswith("interpolation_")]
    return b.term(inner[0]) if inner else b.make("other", node)


def _type(b: TermBuilder, node: Node) -> Term:
    return b.headed("type", node, b.term(node), _type_arguments(b, node))


def _type_arguments(b: TermBuilder, node: Node) -> list[Term]:
    while node.type != "generic_name" and (name := node.child_by_field_name("name")):
        node = name
    listed = _children(node, "type_argument_list")
    return [_type(b, each) for arguments in listed for each in parts(arguments)]


def _types(b: TermBuilder, node: Node, *fields: str) -> list[Term]:
    written = [each for field in fields for each in node.children_by_field_name(field)]
    return [_type(b, each) for each in written if each.type != "implicit_type"]


def _member(b: TermBuilder, node: Node) -> Term:
    base = b.fields(node, "expression", "qualifier")
    if node.type == "member_binding_expression":
        above = node.parent
        while above is not None and above.type != "conditional_access_expression":
            above = above.parent
        # The receiver of `a?.b`, if it is short enough to be repeated.
        tested = above.child_by_field_name("condition") if above else None
        is_plain = tested is not None and tested.type == "identifier"
        base = b.terms([tested]) if is_plain else [b.make("other", node)]
    name = node.child_by_field_name("name") or node
    return b.make("member", node, base, name.children[0] if name.type == "generic_name" else name)


def _arguments(b: TermBuilder, node: Node) -> list[Term]:
    listed = _children(node, "argument_list", "attribute_argument_list", "initializer_expression")
    return [_argument(b, each) for arguments in listed for each in parts(arguments)]


def _argument(b: TermBuilder, node: Node) -> Term:
    inner = parts(node)
    if node.type in ("argument", "attribute_argument") and len(inner) == 1:
        return _argument(b, inner[0])
    is_named = node.type in ("argument", "attribute_argument", "assignment_expression")
    return terms.pair(b, node) if is_named else b.term(node)


def _call(b: TermBuilder, node: Node) -> Term:
    """Its type arguments follow the others."""
    callee, given = b.term(node.children[0]), _arguments(b, node)
    if callee.text == "nameof" and given:
        return Term("text", node.start_byte, node.end_byte, given[0].at, given[0].text, (*given,))
    return b.headed("call", node, callee, given + _type_arguments(b, node.children[0]))


def _creation(b: TermBuilder, node: Node) -> Term:
    head = next(iter(_types(b, node, "type")), b.make("other", node))
    return b.headed("call", node, head, _arguments(b, node))


def _anonymous(b: TermBuilder, node: Node) -> Term:
    found, key = [], None
    for each in parts(node):
        if each.next_sibling is not None and each.next_sibling.type == "=":
            key = b.term(each)
            continue
        value = b.term(each)
        found.append(b.headed("pair", each, key or value, [value]))
        key = None
    return b.make("map", node, found)


def _array(b: TermBuilder, node: Node) -> Term:
    return b.make("list", node, _arguments(b, node))


def _annotations(b: TermBuilder, node: Node) -> list[Term]:
    found = []
    for listed in _children(node, "attribute_list"):
        for each in _children(listed, "attribute"):
            call = b.headed("call", each, b.term(each.children[0]), _arguments(b, each))
            found.append(b.headed("annotation", each, call))
    words = [b.make("constant", each, (), each) for each in _children(node, *_MODIFIERS)]
    return found + [Term("annotation", w.start, w.end, w.at, w.text, (w,)) for w in words]


def _parameter(b: TermBuilder, node: Node) -> Term:
    name = node.child_by_field_name("name") or node
    inner = _annotations(b, node) + _types(b, node, "type") + _initial(b, node)
    return b.make("parameter", node, inner, name)


def _initial(b: TermBuilder, node: Node) -> list[Term]:
    return b.terms(parts(node)[-1:]) if _children(node, "=") else []


def _parameters(b: TermBuilder, node: Node) -> list[Term]:
    listed = [p for each in _children(node, "parameter_list") for p in _children(each, "parameter")]
    return [_parameter(b, each) for each in listed + _children(node, "implicit_parameter")]


def _function(b: TermBuilder, node: Node) -> Term:
    inner = _annotations(b, node) + _parameters(b, node) + _types(b, node, "returns", "type")
    for first in _children(node, "constructor_initializer"):
        inner.append(b.headed("call", first, b.make("other", first), _arguments(b, first)))
    for body in (node.child_by_field_name(field) for field in ("body", "accessors", "value")):
        if body is not None and body.type in ("block", "accessor_list"):
            inner += b.statements([body])
        elif body is not None:
            inner.append(b.make("return", body, [b.term(body)]))
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _accessor(b: TermBuilder, node: Node) -> Term:
    body = b.fields(node, "body")
    is_result = _children(node, "get") and _children(node, "arrow_expression_clause")
    return b.make("return" if is_result else "other", node, body)


def _class(b: TermBuilder, node: Node) -> Term:
    bases = [each for listed in _children(node, "base_list") for each in parts(listed)]
    inner = _annotations(b, node) + [_type(b, e) for e in bases if e.type != "argument_list"]
    inner += _parameters(b, node) + b.statements(_children(node, "declaration_list"))
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _variables(b: TermBuilder, node: Node) -> Term:
    found = []
    for each in _children(node, "variable_declarator"):
        inner = [b.term(each.children[0]), *_types(b, node, "type"), *_initial(b, each)]
        found.append(Term("assignment", *each.byte_range, each.start_byte, "=", tuple(inner)))
    return b.make("other", node, found)


def _assignment(b: TermBuilder, node: Node) -> Term:
    made = b.make("assignment", node, b.fields(node, "left", "right"))
    made.text = b.text(node.children[1])
    return made


def _if_not_null(b: TermBuilder, node: Node) -> Term:
    tested, *_, access = b.terms(parts(node))
    return b.make("choice", node, [b.make("condition", node, [tested]), access])


def _words(text: str, handler: Handler) -> dict[str, Handler]:
    return dict.fromkeys(text.split(), handler)


HANDLERS: dict[str, Handler] = {
    **_words("identifier predefined_type this this_expression", spelled("name")),
    **_words("integer_literal real_literal boolean_literal null_literal", spelled("constant")),
    **_words("string_literal verbatim_string_literal raw_string_literal", _string),
    "interpolated_string_expression": _string,
    "interpolation": _hole,
    **_words("member_access_expression member_binding_expression qualified_name", _member),
    "conditional_access_expression": _if_not_null,
    "invocation_expression": _call,
    **_words("object_creation_expression implicit_object_creation_expression", _creation),
    "anonymous_object_creation_expression": _anonymous,
    **_words("array_creation_expression implicit_array_creation_expression", _array),
    **_words("collection_expression initializer_expression tuple_expression", holding("list")),
    "spread_element": holding("spread"),
    "element_access_expression": holding("item"),
    "binary_expression": terms.binary,
    "conditional_expression": terms.conditional,
    **_words("generic_name nullable_type postfix_unary_expression", transparent(0)),
    **_words("parenthesized_expression primary_constructor_base_type", transparent(0)),
    **_words("await_expression cast_expression arrow_expression_clause argument", transparent(-1)),
    **_words("collection_element expression_element bracketed_argument_list", transparent(-1)),
    **_words("method_declaration constructor_declaration property_declaration", _function),
    **_words("local_function_statement lambda_expression", _function),
    "accessor_declaration": _accessor,
    **_words("class_declaration record_declaration struct_declaration", _class),
    **_words("interface_declaration enum_declaration", _class),
    "variable_declaration": _variables,
    "assignment_expression": _assignment,
    "return_statement": holding("return"),
    "foreach_statement": holding("loop", "left", "right", "body"),
    **_words("block if_statement switch_section", block),
    **_words("using_directive attribute_list", terms.ignored),
}
