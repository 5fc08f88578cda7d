"""From a Rust syntax tree to terms. A reference is what it refers to, and `self` no parameter."""

import re

from tree_sitter import Node

from lodemap_index.languages.rust.fragments import parsed
from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term, TermKind

_PLACEHOLDER = re.compile(rb"\{\{|\}\}|\{(\w*)(?::[^{}]*)?\}")
_MACROS: dict[str, TermKind] = {"vec": "list", "concat": "join"}


def _string(b: TermBuilder, node: Node) -> Term:
    written = b.data[node.start_byte : node.end_byte]
    start, end = written.find(b'"') + 1, written.rfind(b'"')
    return b.string(node, node.start_byte + start, node.start_byte + max(start, end))


def _type(b: TermBuilder, node: Node, field: str) -> list[Term]:
    written = node.child_by_field_name(field)
    return [b.headed("type", written, b.term(written))] if written else []


def _call(b: TermBuilder, node: Node) -> Term:
    return b.headed("call", node, b.term(node.children[0]), b.terms(parts(node.children[-1])))


def _tokens(b: TermBuilder, tree: Node) -> list[Term]:
    """Those of a macro or an attribute, if they read as a list of expressions.

    Failing that, its words and its `key = "value"`.
    """
    root = parsed(tree.start_byte, b"[%b];" % b.data[tree.start_byte + 1 : tree.end_byte - 1])
    if not root.has_error:
        return b.terms(parts(parts(root)[0].children[0]))
    found: list[Term] = []
    for token in parts(tree):
        sign = token.prev_sibling
        if sign is not None and sign.type == "=" and found:
            found.append(b.make("assignment", token, [found.pop(), b.term(token)]))
        elif token.type == "identifier":
            found.append(b.term(token))
    return found


def _macro(b: TermBuilder, node: Node) -> Term:
    name, given = b.term(node.children[0]), _tokens(b, node.children[-1])
    if name.text == "format" and given and given[0].kind == "text":
        return b.make("join", node, _formatted(b, given[0], given[1:]))
    if name.text in _MACROS:
        return b.make(_MACROS[name.text], node, given)
    return b.headed("call", node, name, given)


def _formatted(b: TermBuilder, template: Term, given: list[Term]) -> list[Term]:
    named = {each.parts[0].text: each.value for each in given if each.kind == "assignment"}
    named.update({str(number): each for number, each in enumerate(given)})
    pieces, start, rest = [], template.at, iter(given)
    for found in _PLACEHOLDER.finditer(b.data, template.at, template.text_end):
        pieces.append(b.piece(start, found.start() + (found[1] is None)))
        start = found.end()
        if found[1] is not None:
            name = found[1].decode()
            captured = Term("name", *found.span(1), found.start(1), name)
            pieces.append((named.get(name) if name else next(rest, None)) or captured)
    pieces.append(b.piece(start, template.text_end))
    return [piece for piece in pieces if piece.start < piece.end or piece.kind != "text"]


def _block(b: TermBuilder, node: Node) -> Term:
    """Its value is that of its last expression, which the block's extent covers too."""
    inner = parts(node)
    has_value = inner and not b.data.startswith(b";", inner[-1].end_byte - 1)
    last = b.terms(inner[-1:]) if has_value else []
    body = b.make("block", node, b.statements(inner[: len(inner) - len(last)]))
    return b.make("choice", node, [b.make("condition", node, [body]), *last])


def _conditional(b: TermBuilder, node: Node) -> Term:
    test = b.make("condition", node, b.fields(node, "condition", "value"))
    arms = parts(node.child_by_field_name("body"))
    values = [value for arm in arms for value in b.fields(arm, "value")]
    return b.make("choice", node, [test, *values, *b.fields(node, "consequence", "alternative")])


def _parameter(b: TermBuilder, node: Node) -> Term:
    name = node.child_by_field_name("pattern") or node
    name = parts(name)[-1] if name.type == "mut_pattern" else name
    is_named = name.type == "identifier"
    return b.make("parameter", node, _type(b, node, "type"), name if is_named else None)


def _annotations(b: TermBuilder, item: Node) -> list[Term]:
    found, before = [], item.prev_named_sibling
    while before is not None and (before.type == "attribute_item" or before.is_extra):
        for attribute in parts(before)[:1] if not before.is_extra else ():
            head, tree = b.term(attribute.children[0]), attribute.child_by_field_name("arguments")
            call = b.headed("call", attribute, head, _tokens(b, tree) if tree else ())
            found.append(b.headed("annotation", before, call))
        before = before.prev_named_sibling
    return found[::-1]


def _function(b: TermBuilder, node: Node) -> Term:
    listed = parts(node.child_by_field_name("parameters"))
    inner = _annotations(b, node)
    inner += [
        _parameter(b, p) for p in listed if p.type not in ("self_parameter", "attribute_item")
    ]
    inner += _type(b, node, "return_type")
    if (body := node.child_by_field_name("body")) is not None:
        inner.append(b.make("return", body, [b.term(body)]))
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _module(b: TermBuilder, node: Node) -> Term:
    inner = _annotations(b, node) + b.statements([node.child_by_field_name("body")])
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _assignment(b: TermBuilder, node: Node) -> Term:
    inner = b.fields(node, "pattern", "name", "left") + _type(b, node, "type")
    made = b.make("assignment", node, inner + b.fields(node, "value", "right"))
    made.text = "="
    return made


def _struct(b: TermBuilder, node: Node) -> Term:
    return b.headed("call", node, _type(b, node, "name")[0], b.terms(parts(node.children[-1])))


def _statement(b: TermBuilder, node: Node) -> Term:
    return b.term(node.children[0])


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("identifier", "type_identifier", "field_identifier"), spelled("name")),
    **dict.fromkeys(("self", "primitive_type"), spelled("name")),
    **dict.fromkeys(("integer_literal", "float_literal", "boolean_literal"), spelled("constant")),
    **dict.fromkeys(("string_literal", "raw_string_literal"), _string),
    "field_expression": terms.member("value", "field"),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), terms.member("path", "name")),
    "call_expression": _call,
    "macro_invocation": _macro,
    "struct_expression": _struct,
    **dict.fromkeys(("field_initializer", "shorthand_field_initializer"), terms.pair),
    **dict.fromkeys(("array_expression", "tuple_expression", "tuple_pattern"), holding("list")),
    "index_expression": holding("item"),
    "binary_expression": terms.binary,
    **dict.fromkeys(("generic_function", "generic_type", "try_expression"), transparent(0)),
    **dict.fromkeys(("await_expression", "parenthesized_expression"), transparent(0)),
    **dict.fromkeys(("reference_expression", "reference_type", "mut_pattern"), transparent(-1)),
    **dict.fromkeys(("else_clause", "async_block"), transparent(-1)),
    "expression_statement": _statement,
    "block": _block,
    **dict.fromkeys(("if_expression", "match_expression"), _conditional),
    **dict.fromkeys(("function_item", "closure_expression"), _function),
    **dict.fromkeys(("mod_item", "struct_item"), _module),
    **dict.fromkeys(("let_declaration", "assignment_expression"), _assignment),
    **dict.fromkeys(("const_item", "static_item", "field_declaration"), _assignment),
    "return_expression": holding("return"),
    "for_expression": holding("loop", "pattern", "value", "body"),
    **dict.fromkeys(("use_declaration", "attribute_item", "macro_definition"), terms.ignored),
}
