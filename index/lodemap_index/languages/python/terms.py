"""From a Python syntax tree to terms."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.terms import Term


def _string(b: TermBuilder, node: Node) -> Term:
    holes = [child for child in node.children if child.type == "interpolation"]
    return b.string(node, node.children[0].end_byte, node.children[-1].start_byte, holes)


def _call(b: TermBuilder, node: Node) -> Term:
    function, arguments = node.children[0], node.children[-1]
    given = parts(arguments) if arguments.type == "argument_list" else [arguments]
    return b.headed("call", node, b.term(function), b.terms(given))


def _binary(b: TermBuilder, node: Node) -> Term:
    if not has_token(node, "%") or len(operands := b.terms(parts(node))) != 2:
        return terms.binary(b, node)
    template, given = operands
    formats = Term("member", template.start, template.end, template.end, "%", (template,))
    return b.headed("call", node, formats, given.parts if given.kind == "list" else [given])


def _type(b: TermBuilder, node: Node) -> Term:
    written = b.term(inner[0] if node.type == "type" and (inner := parts(node)) else node)
    if written.kind == "item" and written.parts:
        return b.headed("type", node, written.parts[0], written.parts[1:])
    return b.headed("type", node, written)


def _generic(b: TermBuilder, node: Node) -> Term:
    head, *rest = parts(node)
    given = [inner for each in rest for typed in parts(each) for inner in parts(typed)[:1]]
    return b.make("item", node, b.terms([head, *given]))


def _parameter(b: TermBuilder, node: Node) -> Term:
    name = node
    while name.named_child_count:
        name = name.named_children[0]
    return b.make("parameter", node, b.fields(node, "type", "value"), name)


def _function(b: TermBuilder, node: Node) -> Term:
    listed = parts(node.child_by_field_name("parameters"))
    inner = [_parameter(b, each) for each in listed if not each.type.endswith("_separator")]
    inner += b.fields(node, "return_type")
    if (body := node.child_by_field_name("body")) is not None and node.type == "lambda":
        inner.append(b.make("return", body, [b.term(body)]))
    else:
        inner += b.statements([body])
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _class(b: TermBuilder, node: Node) -> Term:
    bases = [
        b.term(each) if each.type == "keyword_argument" else _type(b, each)
        for each in parts(node.child_by_field_name("superclasses"))
    ]
    inner = bases + b.statements([node.child_by_field_name("body")])
    return b.make("class", node, inner, node.child_by_field_name("name"))


def _decorated(b: TermBuilder, node: Node) -> Term:
    *decorators, definition = parts(node)
    made = b.term(definition)
    applied = [b.headed("annotation", d, b.term(each)) for d in decorators for each in parts(d)[:1]]
    made.start, made.parts = node.start_byte, (*applied, *made.parts)
    return made


def _bound(b: TermBuilder, node: Node) -> Term:
    """`with make() as name` mostly binds what was made."""
    inner = b.terms(parts(node))
    return Term("assignment", *node.byte_range, node.start_byte, "=", (inner[-1], inner[0]))


def _loop(b: TermBuilder, node: Node) -> Term:
    inner = b.statements([node.child_by_field_name("body")])
    return b.make("loop", node, b.fields(node, "left", "right") + inner)


def _conditional(b: TermBuilder, node: Node) -> Term:
    inner = b.terms(parts(node))
    return b.make("choice", node, [*inner[::2], b.make("condition", node, inner[1:2])])


def _comprehension(b: TermBuilder, node: Node) -> Term:
    clauses = b.terms(parts(node)[1:])
    return b.make("list", node, [*b.fields(node, "body"), b.make("condition", node, clauses)])


HANDLERS: dict[str, Handler] = {
    "identifier": spelled("name"),
    **dict.fromkeys(("integer", "float", "true", "false", "none"), spelled("constant")),
    "string": _string,
    "concatenated_string": holding("join"),
    "interpolation": transparent(0),
    "attribute": terms.member("object", "attribute"),
    "call": _call,
    **dict.fromkeys(("keyword_argument", "pair"), terms.pair),
    **dict.fromkeys(("list", "tuple", "set", "expression_list"), holding("list")),
    **dict.fromkeys(("pattern_list", "tuple_pattern"), holding("list")),
    **dict.fromkeys(("list_comprehension", "generator_expression"), _comprehension),
    "dictionary": holding("map"),
    **dict.fromkeys(("list_splat", "dictionary_splat"), holding("spread")),
    "subscript": holding("item"),
    "generic_type": _generic,
    "type": _type,
    "binary_operator": _binary,
    "boolean_operator": terms.binary,
    "conditional_expression": _conditional,
    **dict.fromkeys(("parenthesized_expression", "await", "as_pattern_target"), transparent(-1)),
    **dict.fromkeys(("function_definition", "lambda"), _function),
    "class_definition": _class,
    "decorated_definition": _decorated,
    **dict.fromkeys(("assignment", "augmented_assignment"), terms.assignment),
    "as_pattern": _bound,
    **dict.fromkeys(("return_statement", "yield"), holding("return")),
    **dict.fromkeys(("for_statement", "for_in_clause"), _loop),
    **dict.fromkeys(("import_statement", "import_from_statement"), terms.ignored),
}
