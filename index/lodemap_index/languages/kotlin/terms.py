"""From a Kotlin syntax tree to terms, in the shapes that Java's have."""

import re

from tree_sitter import Node

from lodemap_index.languages.kotlin.types import NODES
from lodemap_index.lowering import terms
from lodemap_index.lowering.closures import after, child, children
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term

_SIMPLE_HOLE = re.compile(rb"\\.|\$([A-Za-z_]\w*)")
_LISTS = ("arrayOf", "listOf", "setOf", "mutableListOf")
_MAPS = ("mapOf", "mutableMapOf", "hashMapOf")


def _string(b: TermBuilder, node: Node) -> Term:
    """The grammar leaves `$name` as text."""
    quotes = 1 if node.type == "string_literal" else 3
    start, end = node.start_byte + quotes, node.end_byte - quotes
    whole = b.string(node, start, end, children(node, "interpolation"))
    pieces = [
        each
        for piece in whole.parts or [whole]
        for each in (_split(b, piece) if piece.kind == "text" else [piece])
    ]
    is_plain = all(piece.kind == "text" for piece in pieces)
    return whole if is_plain else b.make("join", node, pieces)


def _split(b: TermBuilder, text: Term) -> list[Term]:
    start, pieces = text.at, []
    for hole in _SIMPLE_HOLE.finditer(b.data, text.at, text.text_end):
        if hole[1]:
            pieces.append(b.piece(start, hole.start()))
            pieces.append(Term("name", *hole.span(1), hole.start(1), hole[1].decode()))
            start = hole.end()
    return [piece for piece in (*pieces, b.piece(start, text.text_end)) if piece.text]


def _name(b: TermBuilder, node: Node) -> Term:
    return b.make(
        "constant" if b.text(node) in ("null", "true", "false") else "name", node, (), node
    )


def _dotted(b: TermBuilder, node: Node) -> Term:
    first, *rest = children(node, "identifier") or [node]
    made = b.make("name", first, (), first)
    for name in rest:
        made = b.make("member", node, [made], name)
        made.end = name.end_byte
    return made


def _type(b: TermBuilder, node: Node) -> Term:
    if node.type != "user_type":
        inner = child(node, *NODES)
        return _type(b, inner) if inner else b.headed("type", node, b.make("other", node))
    given = [_type(b, each) for each in parts(child(node, "type_arguments"))]
    return b.headed("type", node, _dotted(b, node), given)


def _types(b: TermBuilder, node: Node | None) -> list[Term]:
    return [_type(b, each) for each in children(node, *NODES)[-1:]]


def _navigation(b: TermBuilder, node: Node) -> Term:
    """`Book::class.java` is the class, as `Book.class` is in Java."""
    inner = parts(node)
    if b.data.endswith((b"::class", b"::class.java"), 0, node.end_byte):
        return b.term(inner[0])
    return b.make("member" if inner[1:] else "name", node, b.terms(inner[:-1][:1]), inner[-1])


def _argument(b: TermBuilder, node: Node) -> Term:
    return terms.pair(b, node) if child(node, "=") else transparent(-1)(b, node)


def _call(b: TermBuilder, node: Node) -> Term:
    """A trailing lambda is the last argument."""
    head = b.term(node.children[0])
    given = b.terms(parts(child(node, "value_arguments")))
    given += b.terms(children(child(node, "annotated_lambda"), "lambda_literal"))
    if head.kind == "call" and not child(node, "value_arguments"):
        return b.headed("call", node, head.parts[0], [*head.parts[1:], *given])
    if head.kind == "name" and head.text in (*_LISTS, *_MAPS):
        return b.make("list" if head.text in _LISTS else "map", node, given)
    return b.headed("call", node, head, given)


def _infix(b: TermBuilder, node: Node) -> Term:
    is_pair = [b.text(each) for each in parts(node)[1:2]] == ["to"]
    return terms.pair(b, node) if is_pair else holding("other")(b, node)


def _binary(b: TermBuilder, node: Node) -> Term:
    return holding("choice")(b, node) if child(node, "?:") else terms.binary(b, node)


def _annotation(b: TermBuilder, node: Node) -> Term:
    called = child(node, "constructor_invocation") or node
    name = _dotted(b, child(called, "user_type") or called)
    given = b.terms(parts(child(called, "value_arguments")))
    return b.headed("annotation", node, b.headed("call", node, name, given))


def _annotations(b: TermBuilder, node: Node) -> list[Term]:
    """The grammar may take those of a declaration for an expression before it."""
    found, before = [], node.prev_named_sibling
    while before is not None and before.type == "annotated_expression":
        *annotations, before = parts(before)
        found += b.terms(annotations)
        if found and before.type == "parenthesized_expression":
            call = found[-1].parts[0]
            call.parts += tuple(b.terms(parts(before)))
    return found + b.terms(children(child(node, "modifiers"), "annotation"))


def _modifiers(b: TermBuilder, node: Node) -> list[Term]:
    words = [each for each in parts(child(node, "modifiers")) if each.type != "annotation"]
    return _annotations(b, node) + [b.make("constant", each, (), each) for each in words]


def _parameter(b: TermBuilder, node: Node) -> Term:
    before = node.prev_named_sibling
    marks = children(
        before if before and before.type == "parameter_modifiers" else None, "annotation"
    )
    inner = b.terms(marks) + _annotations(b, node) + _types(b, node) + b.terms([after(node, "=")])
    return b.make("parameter", node, inner, child(node, "identifier"))


def _returning(b: TermBuilder, nodes: list[Node]) -> list[Term]:
    """Statements of which the last is the result."""
    return b.statements(nodes[:-1]) + [b.make("return", n, [b.term(n)]) for n in nodes[-1:]]


def _function(b: TermBuilder, node: Node) -> Term:
    listed, body = child(node, "function_value_parameters"), child(node, "function_body")
    inner = _modifiers(b, node) + [_parameter(b, each) for each in children(listed, "parameter")]
    inner += [_type(b, result)] if (result := after(node, ":")) else []
    inner += _returning(b, parts(body)) if child(body, "=") else b.statements([body])
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _lambda(b: TermBuilder, node: Node) -> Term:
    listed = child(node, "lambda_parameters")
    inner = [_parameter(b, each) for each in children(listed, "variable_declaration")]
    return b.make("function", node, inner + _returning(b, [p for p in parts(node) if p != listed]))


def _class(b: TermBuilder, node: Node) -> Term:
    bases = [
        base
        for each in parts(child(node, "delegation_specifiers"))
        for base in _types(b, child(each, "constructor_invocation", "explicit_delegation") or each)
    ]
    listed = children(
        child(child(node, "primary_constructor"), "class_parameters"), "class_parameter"
    )
    inner = _modifiers(b, node) + bases + [_parameter(b, each) for each in listed]
    inner += b.statements([child(node, "class_body", "enum_class_body")])
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _property(b: TermBuilder, node: Node) -> Term:
    declared = child(node, "variable_declaration")
    if declared is None:
        return holding("other")(b, node)
    target = b.terms([child(declared, "identifier")])
    value = b.terms([after(node, "=")])
    return terms.assigning(node, target + _annotations(b, node) + _types(b, declared) + value)


def _loop(b: TermBuilder, node: Node) -> Term:
    inner = parts(node)
    return b.make("loop", node, b.terms(inner[:2]) + b.statements(inner[2:]))


def _choice(b: TermBuilder, node: Node) -> Term:
    """An `if` or a `when` has the value of the last statement of a branch."""
    if node.type == "if_expression":
        tests, branches = parts(node)[:1], parts(node)[1:]
    else:
        entries = [parts(entry) for entry in children(node, "when_entry")]
        tests = children(node, "when_subject") + [test for each in entries for test in each[:-1]]
        branches = [last for each in entries for last in each[-1:]]
    blocks = [parts(each) if each.type == "block" else [each] for each in branches]
    earlier = b.terms(tests) + b.statements(node for block in blocks for node in block[:-1])
    values = b.terms(last for block in blocks for last in block[-1:])
    return b.make("choice", node, [b.make("condition", node, earlier), *values])


HANDLERS: dict[str, Handler] = {
    "identifier": _name,
    "this_expression": spelled("name"),
    "number_literal": spelled("constant"),
    **dict.fromkeys(("string_literal", "multiline_string_literal"), _string),
    **dict.fromkeys(("navigation_expression", "callable_reference"), _navigation),
    "user_type": _dotted,
    "value_argument": _argument,
    "call_expression": _call,
    "infix_expression": _infix,
    "binary_expression": _binary,
    "collection_literal": holding("list"),
    "index_expression": holding("item"),
    **dict.fromkeys(
        ("interpolation", "parenthesized_expression", "as_expression", "variable_declaration"),
        transparent(0),
    ),
    **dict.fromkeys(("unary_expression", "annotated_expression"), transparent(-1)),
    **dict.fromkeys(("if_expression", "when_expression"), _choice),
    "annotation": _annotation,
    "function_declaration": _function,
    "lambda_literal": _lambda,
    **dict.fromkeys(
        ("class_declaration", "object_declaration", "companion_object", "object_literal"), _class
    ),
    "property_declaration": _property,
    "assignment": terms.assignment,
    "return_expression": holding("return"),
    "for_statement": _loop,
    **dict.fromkeys(("import", "package_header"), terms.ignored),
}
