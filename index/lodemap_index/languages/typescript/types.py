"""Lower TypeScript's type syntax."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.typescript import functions, members
from lodemap_index.languages.typescript.state import ScriptFrame, ScriptWalker
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import CONSTRUCT, WHOLE, Binding
from lodemap_index.model.exprs import (
    NONE,
    TYPE,
    Builtin,
    Constant,
    Declared,
    Items,
    Module,
    Project,
    Typed,
)
from lodemap_index.model.facts import Role

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "symbol": "Number"}


def _reference(w: ScriptWalker, node: Node) -> int:
    if node.type == "type_identifier":
        return w.name(node, space=TYPE)
    if node.type == "identifier" and w.text(node).startswith("import("):  # See `masks.py`.
        return w.use(WHOLE, node, Module(w.text(node)[len("import('") : -2]), Role.IMPORT)
    if node.type == "identifier":
        return w.name(node)
    if node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
        return w.member(_reference(w, node.children[0]), node.children[-1])
    return w.visit(node)


def _named(w: ScriptWalker, node: Node) -> int:
    if node.type == "type_identifier" and w.text(node) in ("undefined", "bigint"):
        return w.null
    return w.add(Typed(_reference(w, node)))


def _generic(w: ScriptWalker, node: Node) -> int:
    name = _reference(w, node.children[0])
    args = [w.visit(arg) for arg in parts(node.child_by_field_name("type_arguments"))]
    match w.text(node.children[0]), args:
        case "ReturnType", [function]:
            return w.add(Project(function, "result"))
        case "InstanceType", [constructor]:
            return w.add(Project(constructor, "instance"))
        case "Awaited", [promise]:
            return w.add(Project(promise, "awaited"))
    return w.add(Typed(name, tuple(args)))


def _predefined(w: ScriptWalker, node: Node) -> int:
    text = w.text(node)
    if text in _PRIMITIVES:
        return w.builtin(_PRIMITIVES[text])
    return w.null if text in ("void", "never") else NONE


def _literal(w: ScriptWalker, node: Node) -> int:
    inner = first_part(node) or node
    return w.null if inner.type in ("null", "undefined") else w.add(Constant(w.key(inner)[0]))


def _options(w: ScriptWalker, node: Node) -> int:
    """A union, or an intersection: either way a member is looked for in every part."""
    options, rest = [], [node]
    while rest:
        part = rest.pop()
        if part.type == node.type:
            rest += reversed(parts(part))
        else:
            options.append(w.visit(part))
    return w.union(options)


def _tuple(w: ScriptWalker, node: Node) -> int:
    items, exact = [], True
    for item in parts(node):
        labelled = item.type.endswith("_parameter")
        value = w.field(item, "type") if labelled else w.visit(item)
        if w.data.startswith(b"...", item.start_byte):
            value, exact = w.add(Project(value, "element")), False
        items.append(value)
    return w.add(Items(tuple(items)) if exact else Builtin("Array", (w.union(items),)))


def _function(w: ScriptWalker, node: Node) -> int:
    index = w.anonymous("function", node)
    functions.lower(w, node, index, ScriptFrame(NONE, this=w.frame.this), NONE)
    return w.add(Declared(index))


def _constructor(w: ScriptWalker, node: Node) -> int:
    index = w.anonymous("object", node)
    signature = w.bind(Binding(CONSTRUCT, "method", w.members_of(index), 0, 0))
    functions.lower(w, node, signature, ScriptFrame(NONE), NONE)
    return w.add(Declared(index))


def _lookup(w: ScriptWalker, node: Node) -> int:
    children = parts(node)
    base = w.visit(children[0])
    w.quoted_member(base, first_part(children[-1]))
    return w.add(Project(base, "item", w.visit(children[-1])))


def _conditional(w: ScriptWalker, node: Node) -> int:
    w.field(node, "left")
    with w.block():
        w.field(node, "right")
        chosen = w.field(node, "consequence")
    return w.union([chosen, w.field(node, "alternative")])


def _infer(w: ScriptWalker, node: Node) -> int:
    name, *bound = parts(node)
    scope = w.scope
    while w.scopes[scope].kind == "function":
        scope = w.scopes[scope].parent
    index = w.declare(name, "type parameter", scope)
    w.bindings[index].space, w.bindings[index].type = TYPE, w.visit(bound[0] if bound else None)
    return NONE


def _string(w: ScriptWalker, node: Node) -> int:
    walker.last_part(w, node)
    return w.builtin("String")


def alias(w: ScriptWalker, node: Node) -> int:
    value = node.child_by_field_name("value")
    index = w.declare(node.child_by_field_name("name") or node, "type", w.scope)
    w.bindings[index].space = TYPE
    body = value if value is not None and value.type == "object_type" else None
    with w.block(), w.inside(ScriptFrame(w.scope), w.show_node(index, "type", node, body)):
        functions.type_parameters(w, node, index)
        w.bindings[index].denotes = w.visit(value)
    return NONE


HANDLERS: dict[str, Callable[[ScriptWalker, Node], int]] = {
    "type_identifier": _named,
    "nested_type_identifier": _named,
    "nested_identifier": _reference,
    "generic_type": _generic,
    "predefined_type": _predefined,
    "literal_type": _literal,
    "union_type": _options,
    "intersection_type": _options,
    "array_type": lambda w, node: w.add(Builtin("Array", (walker.last_part(w, node),))),
    "tuple_type": _tuple,
    "function_type": _function,
    "constructor_type": _constructor,
    "object_type": members.object_type,
    "lookup_type": _lookup,
    "conditional_type": _conditional,
    "infer_type": _infer,
    "this_type": lambda w, node: functions.receiver(w, w.frame.owner),
    "index_type_query": _string,
    "template_literal_type": _string,
    "type_alias_declaration": alias,
    "interface_declaration": members.interface,
    "enum_declaration": members.enum,
    **dict.fromkeys(
        (
            "type_annotation",
            "opting_type_annotation",
            "omitting_type_annotation",
            "adding_type_annotation",
            "parenthesized_type",
            "readonly_type",
            "optional_type",
            "rest_type",
            "type_query",
            "constraint",
            "default_type",
        ),
        walker.last_part,
    ),
}
