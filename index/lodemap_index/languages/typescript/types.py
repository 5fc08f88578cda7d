"""Lower TypeScript's type syntax."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.typescript import functions, members, operators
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
    Intersect,
    Items,
    Module,
    Project,
    Typed,
)
from lodemap_index.model.facts import Role

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "symbol": "Symbol"}


def _reference(w: ScriptWalker, node: Node) -> int:
    if node.type == "type_identifier":
        if (w.generics or w.pattern) and (parameter := operators.parameter(w, node)) != NONE:
            w.mentioned.append(parameter)
        return w.name(node, space=TYPE)
    if node.type == "identifier" and w.text(node).startswith("import("):  # See `masks.py`.
        return w.use(WHOLE, node, Module(w.text(node)[len("import('") : -2]), Role.IMPORT)
    if node.type == "identifier":  # It names a namespace, whatever value has its name too.
        return w.name(node, space=TYPE)
    if node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
        return w.member(_reference(w, node.children[0]), node.children[-1])
    return w.visit(node)


def _named(w: ScriptWalker, node: Node) -> int:
    if node.type == "type_identifier" and w.text(node) in ("undefined", "bigint"):
        return w.null if w.text(node) == "undefined" else w.builtin("Number")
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
    if text == "object" and w.pattern:
        return w.builtin("__Object")
    return w.null if text in ("void", "never") else NONE


def _literal(w: ScriptWalker, node: Node) -> int:
    inner = first_part(node) or node
    return w.null if inner.type in ("null", "undefined") else w.add(Constant(w.key(inner)[0]))


def _options(w: ScriptWalker, node: Node) -> int:
    """A union, or an intersection."""
    options, rest = [], [node]
    while rest:
        part = rest.pop()
        if part.type == node.type:
            rest += reversed(parts(part))
        elif node.type == "union_type" or part.type != "predefined_type" or _says_more(w, part):
            options.append(w.visit(part))
    if node.type == "union_type" or len(options) < 2:
        return w.union(options or [NONE])
    return w.add(Intersect(tuple(options)))


def _says_more(w: ScriptWalker, part: Node) -> bool:
    return w.text(part) not in ("unknown", "object")


def _tuple(w: ScriptWalker, node: Node) -> int:
    items, exact = [], True
    for item in parts(node):
        labelled = item.type.endswith("_parameter")
        value = w.field(item, "type") if labelled else w.visit(item)
        if w.data.startswith(b"...", item.start_byte):
            value, exact = w.add(Project(value, "element")), False
        items.append(value)
    if w.pattern and not exact:
        w.pattern.is_rough = True
    return w.add(Items(tuple(items)) if exact else Builtin("Array", (w.union(items),)))


def _function(w: ScriptWalker, node: Node) -> int:
    index = w.anonymous("function", node)
    functions.lower(w, node, index, ScriptFrame(NONE, this=w.frame.this), NONE)
    return w.add(Declared(index))


def _constructor(w: ScriptWalker, node: Node) -> int:
    index = w.anonymous("object", node)
    signature = w.bind(Binding(CONSTRUCT, "method", w.members_of(index), 0, 0))
    functions.lower(w, node, signature, ScriptFrame(NONE), NONE)
    w.bindings[index].captures = w.bindings[signature].captures
    return w.add(Declared(index))


def _this(w: ScriptWalker, node: Node) -> int:
    owners = [n for n in w.generics if w.bindings[n].kind != "type parameter"][-1:]
    w.mentioned += owners
    return functions.receiver(w, owners[0] if owners else w.frame.owner)


def _query(w: ScriptWalker, node: Node) -> int:
    w.mentioned += w.generics  # The type of a value may hold any of them.
    return walker.last_part(w, node)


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
    "object_type": lambda w, node: operators.mapped(w, node) or members.object_type(w, node),
    "lookup_type": operators.lookup,
    "conditional_type": operators.conditional,
    "infer_type": operators.infer,
    "this_type": _this,
    "type_query": _query,
    "index_type_query": operators.keys_of,
    "template_literal_type": operators.template,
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
            "constraint",
            "default_type",
        ),
        walker.last_part,
    ),
}
