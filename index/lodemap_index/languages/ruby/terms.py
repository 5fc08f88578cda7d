"""From a Ruby syntax tree to terms. A symbol is a text, and a block is its call's last argument."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term

_NAMES = ("identifier", "constant", "instance_variable", "class_variable", "global_variable")
_RESULTS = (*_NAMES, "string", "simple_symbol", "call", "array", "hash", "conditional", "binary")


def _string(b: TermBuilder, node: Node) -> Term:
    holes = [child for child in node.children if child.type == "interpolation"]
    if node.type.startswith("bare_"):
        return b.string(node, node.start_byte, node.end_byte, holes)
    return b.string(node, node.children[0].end_byte, node.children[-1].start_byte, holes)


def _symbol(b: TermBuilder, node: Node) -> Term:
    return b.string(node, node.start_byte + (node.type == "simple_symbol"), node.end_byte)


def _pair(b: TermBuilder, node: Node) -> Term:
    """`name:` with no value passes the variable or the method of that name."""
    match parts(node):
        case [key]:
            return b.headed("pair", node, b.term(key), [b.make("name", key, (), key)])
    return terms.pair(b, node)


def _call(b: TermBuilder, node: Node) -> Term:
    method, base = node.child_by_field_name("method"), b.fields(node, "receiver")
    callee = b.make("member" if base else "name", node, base, method)
    callee.end = (method or node).end_byte
    given = b.terms(parts(node.child_by_field_name("arguments")))
    return b.headed("call", node, callee, given + b.fields(node, "block"))


def _parameters(b: TermBuilder, listed: Node | None) -> list[Term]:
    found = []
    for each in parts(listed):
        if each.type == "destructured_parameter":
            found += _parameters(b, each)
        elif name := each if each.type == "identifier" else each.child_by_field_name("name"):
            found.append(b.make("parameter", each, b.fields(each, "value"), name))
    return found


def _function(b: TermBuilder, node: Node) -> Term:
    body = node.child_by_field_name("body")
    if body is not None and node.type == "lambda":
        body = body.child_by_field_name("body")
    run = parts(body) if body and body.type in ("body_statement", "block_body") else [body]
    inner = _parameters(b, node.child_by_field_name("parameters"))
    last = run[-1] if run and node.type.endswith("method") else None
    if last is not None and last.type in _RESULTS:
        inner += [*b.statements(run[:-1]), b.make("return", last, [b.term(last)])]
    else:
        inner += b.statements(run)
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _class(b: TermBuilder, node: Node) -> Term:
    name, above = node.child_by_field_name("name"), node.child_by_field_name("superclass")
    inner = [b.headed("type", base, b.term(base)) for base in parts(above)]
    inner += b.statements([node.child_by_field_name("body")])
    return b.make("class", node, inner, name.children[-1] if name and name.children else name)


def _loop(b: TermBuilder, node: Node) -> Term:
    inner = b.statements([node.child_by_field_name("body")])
    return b.make("loop", node, b.fields(node, "pattern", "value") + inner)


def _return(b: TermBuilder, node: Node) -> Term:
    return b.make("return", node, b.terms(each for given in parts(node) for each in parts(given)))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys((*_NAMES, "self"), spelled("name")),
    **dict.fromkeys(("integer", "float", "true", "false", "nil"), spelled("constant")),
    **dict.fromkeys(("string", "delimited_symbol", "bare_string", "bare_symbol"), _string),
    **dict.fromkeys(("simple_symbol", "hash_key_symbol"), _symbol),
    "chained_string": holding("join"),
    **dict.fromkeys(("interpolation", "in"), transparent(0)),
    "parenthesized_statements": lambda b, node: (
        b.term(inner[0])
        if len(inner := parts(node)) == 1
        else b.make("other", node, b.terms(inner))
    ),
    "scope_resolution": terms.member("scope", "name"),
    "call": _call,
    "pair": _pair,
    **dict.fromkeys(("array", "string_array", "symbol_array"), holding("list")),
    **dict.fromkeys(("left_assignment_list", "right_assignment_list"), holding("list")),
    "hash": holding("map"),
    **dict.fromkeys(("splat_argument", "hash_splat_argument", "block_argument"), holding("spread")),
    "element_reference": holding("item"),
    "binary": terms.binary,
    "conditional": terms.conditional,
    **dict.fromkeys(("method", "singleton_method", "lambda", "block", "do_block"), _function),
    **dict.fromkeys(("class", "module"), _class),
    **dict.fromkeys(("assignment", "operator_assignment"), terms.assignment),
    "return": _return,
    "for": _loop,
}
