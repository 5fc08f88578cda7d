"""Lower structs, classes, enums, templates and namespaces."""

from collections.abc import Callable
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.c import types
from lodemap_index.languages.c.declarations import introduce, link, qualified_by, take_template
from lodemap_index.languages.c.includes import AROUND, INCLUDED, LINKED, nested
from lodemap_index.languages.c.state import TAG, Lowering
from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Flag, Kind, Scope, SymbolKind
from lodemap_index.model.exprs import ANY_SPACE, NONE, TYPE, VALUE, Declared
from lodemap_index.model.facts import Role

TAGS = "(tags)"
"""Ends the key under which types are linked, which no bare name looks in."""

_SHOWN: dict[str, SymbolKind] = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "enum",
}
_HOLDERS = ("translation_unit", "declaration_list", "template_declaration", "compound_statement")


def _stands_alone(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.type in _HOLDERS:
        return True
    return parent.type == "field_declaration" and not parent.child_by_field_name("declarator")


def _record(w: Lowering, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if body is None and (name is None or not _stands_alone(node)):
        return NONE if name is None else w.typed(*types.reference(w, name, Role.READ, TAG))
    if name is None:
        return _unnamed(w, node, body or node)
    path = types.split(name)
    with qualified_by(w, path, node) as owner:
        index = _declare(w, path.last, node, body, TAG, owner)
        return _define(w, index, node, body)


def _declare(
    w: Lowering, name: Node, node: Node, body: Node | None, space: int, owner: int | None
) -> int:
    kind: Kind = "enum" if node.type == "enum_specifier" else "class"
    home, is_local = w.frame.home, w.frame.function != NONE
    if name.type in types.TEMPLATES:  # Its uses are the template's, so no lookup finds it.
        types.named(w, name)
        home = w.open_scope(Scope("block", w.scope, {}))
    with w.inside(replace(w.frame, home=home)):
        index = introduce(w, name, kind, _SHOWN[node.type], node, space, body)
    binding = w.bindings[index]
    take_template(w, index)
    if w.outer != NONE:
        w.list_in(w.outer, index)
    if body is None:
        binding.flags = Flag.FORWARD
    if not is_local and name.type not in types.TEMPLATES:
        binding.flags |= Flag.PART if body is not None and w.dialect == "cpp" else 0
        if w.is_internal:
            binding.twins = w.visible(binding.name) if w.frame.owner == NONE else NONE
        else:
            link(w, index, w.path + TAGS, owner)
        if w.frame.owner != NONE and owner is None and body is not None:
            binding.twins = w.linked(w.path + TAGS, binding.name)
            binding.flags &= ~Flag.PART
    return index


def _unnamed(w: Lowering, node: Node, body: Node) -> int:
    parent = node.parent
    if parent is not None and parent.type == "type_definition":
        names = parent.children_by_field_name("declarator")
        if name := next((n for n in names if n.type == "type_identifier"), None):
            w.named_records.add(name.start_byte)
            index = _declare(w, name, node, body, TYPE, None)
            if (number := w.bindings[index].symbol) != NONE:
                symbol = w.symbols[number]
                symbol.start, symbol.end = parent.byte_range
                symbol.signature = parent.start_byte, body.start_byte
                symbol.doc = comment_before(w.data, parent.start_byte)
            return _define(w, index, node, body)
    if node.type == "enum_specifier":
        _enumerators(w, body, w.builtin("_int"), ())
        return w.builtin("_int")
    if parent is not None and parent.type == "field_declaration" and _stands_alone(node):
        w.statements(parts(body))  # Its fields are those of the struct around it.
        return NONE
    index = w.anonymous("object", node)
    _define(w, index, node, body)
    return w.add(Declared(index))


def _define(w: Lowering, index: int, node: Node, body: Node | None) -> int:
    binding, around = w.bindings[index], w.home
    instance = w.typed(w.add(Declared(index)))
    if body is None:
        return instance
    for clause in node.named_children:
        if clause.type == "base_class_clause":
            bases = [part for part in parts(clause) if part.type != "access_specifier"]
            binding.bases = tuple([types.of(w, base) for base in bases])
    types.of(w, node.child_by_field_name("base"))
    outer, path, start = w.outer, w.path, node.start_byte
    if w.dialect != "cpp" and outer == NONE:
        w.outer = around
    w.path = nested(path, binding.name) if w.dialect == "cpp" else path
    with w.type_body(index, implicit=w.dialect == "cpp"):
        if node.type == "enum_specifier":
            is_scoped = has_token(node, "class") or has_token(node, "struct")
            _enumerators(w, body, instance, () if is_scoped else (around,))
        else:
            w.statements(parts(body))
        w.places.append((start, node.end_byte, w.scope))
    w.outer, w.path = outer, path
    return instance


def _enumerators(w: Lowering, body: Node, declared: int, also_in: tuple[int, ...]) -> None:
    for node in parts(body):
        if (name := node.child_by_field_name("name")) is None:
            w.mention(*node.byte_range)
            continue
        index = introduce(w, name, "constant", "constant", node, VALUE)
        w.bindings[index].type, w.bindings[index].flags = declared, Flag.PRIVATE
        for scope in {*also_in, w.outer} - {NONE}:
            w.list_in(scope, index)
        w.field(node, "value")


def _template(w: Lowering, node: Node) -> int:
    listed, *rest = parts(node)
    with w.block():
        found = tuple([_template_parameter(w, parameter) for parameter in parts(listed)])
        w.templates = [*w.templates, found]
        w.statements(rest)
    w.templates = []
    return NONE


def _template_parameter(w: Lowering, node: Node) -> int:
    if node.type == "template_template_parameter_declaration":
        node = parts(node)[-1]
    if "type_parameter" in node.type:
        first = next(iter(parts(node)), None)
        name = None if first == node.child_by_field_name("default_type") else first
    else:
        declared = types.of(w, node.child_by_field_name("type"))
        name = types.declarator(w, node.child_by_field_name("declarator"), declared).name
        w.field(node, "default_value")
    default = types.of(w, node.child_by_field_name("default_type"))
    if name is None:
        index = w.anonymous("type parameter", node)
    else:
        index = w.declare(name, "type parameter", w.scope)
    w.bindings[index].space, w.bindings[index].value = TYPE | VALUE, default
    return w.add(Declared(index))


def _namespace(w: Lowering, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    outer = w.namespace, w.path, w.is_internal
    with w.inside(w.frame):
        if name is None:
            w.is_internal = True
        else:
            path = types.split(name)
            for segment in *path.qualifiers, path.last:
                _open(w, segment, node, body)
        w.statements(parts(body))
        w.places.append((*node.byte_range, w.scope))
    w.namespace, w.path, w.is_internal = outer
    return NONE


def _open(w: Lowering, name: Node, node: Node, body: Node | None) -> None:
    """The name is bound apart, since what it holds depends on the includes of whoever asks."""
    index = w.declare(name, "namespace", w.open_scope(Scope("module", NONE, {})))
    w.share(types.NAMESPACES, index)
    w.share(LINKED + types.NAMESPACES, index)
    w.bindings[index].twins = w.linked(types.NAMESPACES, w.text(name))
    w.container = w.show_node(index, "namespace", node, body)
    if not has_token(node, "inline"):
        w.namespace = w.path = nested(w.namespace, w.text(name))
        w.enter_package(w.namespace, INCLUDED + w.namespace)
        w.bindings[index].value = w.module(INCLUDED + w.namespace)
        if (around := w.module(AROUND + w.namespace)) not in w.scopes[MODULE_SCOPE].stars:
            w.scopes[MODULE_SCOPE].stars += (around,)


def _namespace_named(w: Lowering, node: Node) -> int:
    path = types.split(node)
    return types.qualifiers(w, path._replace(qualifiers=[*path.qualifiers, path.last]))[-1]


def _using(w: Lowering, node: Node) -> int:
    if not parts(node):
        return NONE
    target = parts(node)[-1]
    if has_token(node, "namespace") or has_token(node, "enum"):
        # A scope of its own, so that finding the namespace does not look inside it.
        star = _namespace_named(w, target)
        w.scope = w.open_scope(Scope("sequence", w.scope, {}, stars=(star,)))
        return NONE
    value, _ = types.reference(w, target, Role.IMPORT, ANY_SPACE)
    if w.frame.owner == NONE or w.frame.function != NONE:  # A base's members are found without.
        _bind_alias(w, types.split(target).last, value, node)
    return NONE


def _bind_alias(w: Lowering, name: Node, value: int, node: Node) -> None:
    text = types.spelling(w, name)
    w.scope = w.open_scope(Scope("sequence", w.scope, {}))
    index = w.alias(text, name.byte_range, w.scope, value, text)
    if w.namespace and w.frame.function == NONE and not w.is_internal:
        w.list_in(w.frame.home, index)
        w.show_node(index, "namespace" if node.type.startswith("namespace") else "type", node, None)


def _namespace_alias(w: Lowering, node: Node) -> int:
    name, *_, target = parts(node)
    _bind_alias(w, name, _namespace_named(w, target), node)
    return NONE


def _instantiation(w: Lowering, node: Node) -> int:
    w.mention(node.children[0].end_byte, node.end_byte)
    return NONE


HANDLERS: dict[str, Callable[[Lowering, Node], int]] = {
    **dict.fromkeys(_SHOWN, _record),
    "template_declaration": _template,
    "template_instantiation": _instantiation,
    "namespace_definition": _namespace,
    "namespace_alias_definition": _namespace_alias,
    "using_declaration": _using,
}
