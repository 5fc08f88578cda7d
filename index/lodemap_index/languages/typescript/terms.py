"""From a TypeScript or JavaScript syntax tree to terms. Of a component, only its scripts count."""

from tree_sitter import Node

from lodemap_index.lowering import terms
from lodemap_index.lowering.terms import Handler, TermBuilder, holding, spelled, transparent
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import WHOLE
from lodemap_index.model.terms import Term, TermKind

_GIVING_BACK = {"useCallback": "function", "freeze": "map", "Map": "list", "Set": "list"}
"""Their call stands for their first argument, if that is of this kind."""


def _string(b: TermBuilder, node: Node) -> Term:
    holes = [child for child in node.children if child.type == "template_substitution"]
    return b.string(node, node.start_byte + 1, max(node.start_byte + 1, node.end_byte - 1), holes)


def _call(b: TermBuilder, node: Node) -> Term:
    callee = b.fields(node, "function", "constructor")[0]
    listed = node.child_by_field_name("arguments")
    given = b.terms(parts(listed) if listed and listed.type == "arguments" else [listed])
    first = given[0] if given else None
    if first is None:
        return b.headed("call", node, callee)
    if callee.kind == "name" and callee.text in ("require", "import") and first.kind == "text":
        return Term("name", *node.byte_range, first.start, WHOLE)  # It names what is exported.
    if _GIVING_BACK.get(callee.text) == first.kind:
        return first
    if callee.text == "forEach" and callee.kind == "member" and first.of_kind("parameter"):
        return _for_each(b, node, callee.parts[0], first)
    return b.headed("call", node, callee, given)


def _for_each(b: TermBuilder, node: Node, listed: Term, function: Term) -> Term:
    item = function.parts[0]
    name = Term("name", item.start, item.end, item.at, item.text)
    function.parts = function.parts[1:]
    target = next(iter(item.of_kind("pattern")), name)
    return b.make("loop", node, [next(iter(target.of_kind("list")), target), listed, function])


def _type(b: TermBuilder, node: Node) -> Term:
    written = (first_part(node) or node) if node.type == "type_annotation" else node
    if written.type != "generic_type":
        return b.headed("type", node, b.term(written))
    given = b.terms(parts(written.child_by_field_name("type_arguments")))
    return b.headed("type", node, b.term(written.children[0]), given)


def _annotations(b: TermBuilder, nodes: list[Node]) -> list[Term]:
    decorators = [node for node in nodes if node.type == "decorator"]
    return [b.headed("annotation", d, b.term(each)) for d in decorators for each in parts(d)[:1]]


def _parameter(b: TermBuilder, node: Node) -> Term:
    target = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
    inner = _annotations(b, node.children) + b.fields(node, "type")
    if target.type == "object_pattern":
        inner.append(b.term(target))
    elif target.type == "array_pattern":
        inner.append(b.make("pattern", target, [b.term(target)]))
    name = target if target.type == "identifier" else None
    return b.make("parameter", node, inner + b.fields(node, "value", "right"), name)


def _function(b: TermBuilder, node: Node) -> Term:
    single = node.child_by_field_name("parameter")
    listed = [single] if single else parts(node.child_by_field_name("parameters"))
    inner = _annotations(b, node.children)
    inner += [_parameter(b, each) for each in listed if not b.text(each).startswith("this:")]
    inner += b.fields(node, "return_type")
    if (body := node.child_by_field_name("body")) is not None and body.type != "statement_block":
        inner.append(b.make("return", body, [b.term(body)]))
    else:
        inner += b.statements([body])
    return b.make("function", node, inner, node.child_by_field_name("name"))


def _class(b: TermBuilder, node: Node) -> Term:
    is_exported = node.parent is not None and node.parent.type == "export_statement"
    inner = _annotations(b, node.parent.children if node.parent and is_exported else [])
    inner += _annotations(b, node.children)
    for heritage in (child for child in node.children if child.type == "class_heritage"):
        base = first_part(heritage)
        if base is not None and base.type != "implements_clause":
            inner.append(_type(b, base.child_by_field_name("value") or base))
    decorators: list[Node] = []
    for child in parts(node.child_by_field_name("body")):
        if child.type == "decorator":  # TypeScript's grammar has a method's beside it.
            decorators.append(child)
            continue
        made = b.term(child)
        if decorators:
            made.start = decorators[0].start_byte
            made.parts, decorators = (*_annotations(b, decorators), *made.parts), []
        inner.append(made)
    made = b.make("class", node, inner, node.child_by_field_name("name"))
    made.start = min([made.start, *(each.start for each in inner[:1])])
    return made


def _assignment(b: TermBuilder, node: Node) -> Term:
    inner = b.fields(node, "left", "name", "property") + _annotations(b, node.children)
    made = b.make("assignment", node, inner + b.fields(node, "type", "right", "value"))
    made.text = operator.type if (operator := node.child_by_field_name("operator")) else "="
    return made


def _export(b: TermBuilder, node: Node) -> Term:
    """What is exported with no name is declared at a keyword."""
    keyword = next((child for child in node.children if child.type == "default"), node.children[0])
    value = node.child_by_field_name("value") or (has_token(node, "=") and first_part(node))
    if not value:
        return b.make("other", node, b.fields(node, "declaration"))
    inner = b.make("name", keyword, (), keyword), b.term(value)
    return Term("assignment", *node.byte_range, node.start_byte, "=", inner)


def _entries(kind: TermKind) -> Handler:
    return lambda b, node: b.make(kind, node, [_entry(b, each) for each in parts(node)])


def _entry(b: TermBuilder, node: Node) -> Term:
    if node.type == "method_definition" and (name := node.child_by_field_name("name")):
        return b.headed("pair", node, b.term(name), [b.term(node)])
    if node.type.startswith("shorthand_") or node.type == "object_assignment_pattern":
        return b.headed("pair", node, b.term(node), [b.term(node)])
    return b.term(node)


def _binary(b: TermBuilder, node: Node) -> Term:
    if not has_token(node, "&&"):
        return terms.binary(b, node)
    condition = b.make("condition", node, b.fields(node, "left"))
    return b.make("choice", node, [condition, *b.fields(node, "right")])


def _loop(b: TermBuilder, node: Node) -> Term:
    inner = b.fields(node, "left", "right") + b.statements([node.child_by_field_name("body")])
    return b.make("loop" if has_token(node, "of") else "other", node, inner)


def _element(b: TermBuilder, node: Node) -> Term:
    """Its attributes are keywords."""
    tag, *children = parts(node) if node.type == "jsx_element" else [node]
    inner = b.fields(tag, "attribute") + b.statements(children[:-1])
    name = b.fields(tag, "name")
    return b.headed("call", node, name[0], inner) if name else b.make("other", node, inner)


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(
        (
            *("identifier", "type_identifier", "this", "import"),
            *("property_identifier", "private_property_identifier"),
            *("shorthand_property_identifier", "shorthand_property_identifier_pattern"),
        ),
        spelled("name"),
    ),
    **dict.fromkeys(("number", "true", "false", "null", "undefined", "regex"), spelled("constant")),
    **dict.fromkeys(("string", "template_string"), _string),
    "member_expression": terms.member("object", "property"),
    "nested_type_identifier": terms.member("module", "name"),
    **dict.fromkeys(("call_expression", "new_expression"), _call),
    **dict.fromkeys(("pair", "pair_pattern", "jsx_attribute", "enum_assignment"), terms.pair),
    **dict.fromkeys(("array", "array_pattern"), holding("list")),
    "object": _entries("map"),
    "object_pattern": _entries("pattern"),
    "spread_element": holding("spread"),
    "subscript_expression": holding("item", "object", "index"),
    "type_annotation": _type,
    "binary_expression": _binary,
    "ternary_expression": terms.conditional,
    **dict.fromkeys(
        (
            *("as_expression", "satisfies_expression", "non_null_expression", "jsx_expression"),
            *("instantiation_expression", "assignment_pattern", "object_assignment_pattern"),
        ),
        transparent(0),
    ),
    **dict.fromkeys(
        ("parenthesized_expression", "await_expression", "type_assertion", "template_substitution"),
        transparent(-1),
    ),
    **dict.fromkeys(
        (
            *("function_declaration", "function_expression", "arrow_function", "method_definition"),
            *("generator_function_declaration", "generator_function"),
        ),
        _function,
    ),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "class"), _class),
    **dict.fromkeys(
        (
            *("variable_declarator", "assignment_expression", "augmented_assignment_expression"),
            *("public_field_definition", "field_definition"),
        ),
        _assignment,
    ),
    "export_statement": _export,
    "return_statement": holding("return"),
    "for_in_statement": _loop,
    **dict.fromkeys(("jsx_element", "jsx_self_closing_element"), _element),
    **dict.fromkeys(
        ("import_statement", "interface_declaration", "type_alias_declaration", "object_type"),
        terms.ignored,
    ),
}
