"""Lower Kotlin's classes and objects."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.kotlin import types
from lodemap_index.languages.kotlin.functions import (
    construction,
    gathered,
    given,
    note_compiled_names,
)
from lodemap_index.lowering.closures import ClosureWalker, after, child, children, keywords
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, Binding, Flag, Scope, SymbolKind
from lodemap_index.model.exprs import (
    CALLABLE,
    NONE,
    TYPE,
    VALUE,
    Builtin,
    Declared,
    Member,
    Project,
)
from lodemap_index.model.facts import Role

_BODIES = ("class_body", "enum_class_body")
_ANNOTATION_CLASS = re.compile(rb"\bannotation class ")
_TERM = VALUE | TYPE | CALLABLE


def _class(w: ClosureWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, child(node, *_BODIES)
    words = keywords(w, node)
    kind: SymbolKind = (
        "interface" if has_token(node, "interface") else "enum" if "enum" in words else "class"
    )
    with w.visibility("private" in words):
        index = w.define(name, kind, node, body, shown=kind, space=_TERM, flags=w.nested_flags)
    with w.block():
        types.type_parameters(w, node, index)
        calls = _supertypes(w, node, index)
        with w.class_body(index):
            if kind == "enum":
                w.bindings[index].bases += (w.add(Builtin("Enum", (w.frame.this,))),)
            primary = child(node, "primary_constructor")
            if primary is not None and w.text(primary) != " {":  # As `masks.prepare` adds one.
                _primary_constructor(w, primary, "data" in words)
            _members(w, body, calls)
    if _ANNOTATION_CLASS.search(w.data, node.start_byte, name.start_byte):
        for binding in w.bindings[index:]:  # Its properties are compiled to methods of their names.
            binding.space |= CALLABLE if binding.kind == "field" else 0
    if has_token(node, "fun"):
        names = w.scopes[w.members_of(index)].names
        methods = [n for listed in names.values() for n in listed if w.bindings[n].kind == "method"]
        names.setdefault("invoke", [n for n in methods if w.bindings[n].value == NONE])
    return NONE


def _supertypes(w: ClosureWalker, node: Node, owner: int) -> list[tuple[int, Node]]:
    """Returns the supertypes' names that have arguments or a delegate, to be lowered inside."""
    calls = []
    for specifier in parts(child(node, "delegation_specifiers")):
        if w.data.endswith(b" by ", 0, specifier.start_byte):
            calls.append((NONE, specifier))
            continue
        inner = child(specifier, "constructor_invocation", "explicit_delegation")
        named = child(inner or specifier, *types.NODES)
        if named is not None and inner is not None and inner.type == "constructor_invocation":
            head = types.reference(w, named, Role.CALL)
            base = w.typed(head, types.arguments(w, named))
        else:
            head, base = NONE, w.visit(named)
        w.bindings[owner].bases += (base,)
        calls += [(head, inner)] if inner else []
    return calls


def _members(w: ClosureWalker, body: Node | None, calls: list[tuple[int, Node]]) -> None:
    for head, node in calls:
        with construction(w, node):
            # The object does not exist yet, so its members do not hide the names around it.
            home = w.scopes[w.scopes[w.scope].parent].parent
            w.scopes[w.scopes[w.scope].parent].parent = w.scopes[home].parent
            w.see(w.add(Project(w.frame.this, "class")))
            w.call(head, given(node))
            w.visit(after(node, "by"))
            if node.type == "delegation_specifier":  # A delegate, as `prepare` has masked it.
                _masked_delegate(w, child(node, "constructor_invocation") or node)
    w.statements(parts(body))


def _masked_delegate(w: ClosureWalker, node: Node) -> None:
    value = NONE
    for name in children(child(node, "user_type"), "identifier"):
        value = w.name(name, space=_TERM) if value == NONE else w.member(value, name, space=_TERM)
    w.call(value, given(node))


def _primary_constructor(w: ClosureWalker, node: Node, is_data: bool) -> None:
    keywords(w, node)
    plain = w.open_scope(Scope("function", w.scope, {}))
    w.constructor_names[w.frame.owner] = w.scopes[plain].names
    params, shape = [], []
    for parameter in children(child(node, "class_parameters"), "class_parameter"):
        name, named = child(parameter, "identifier") or parameter, child(parameter, *types.NODES)
        words, default = keywords(w, parameter), after(parameter, "=")
        flags = (Flag.OPTIONAL if default else 0) | (Flag.REST if "vararg" in words else 0)
        if child(parameter, "val", "var"):
            flags |= Flag.PRIVATE if "private" in words else 0
            index = w.stored(name, parameter, None, "property", flags)
            w.scopes[plain].names[w.text(name)] = [index]
            note_compiled_names(w, parameter, index)
        else:
            index = w.declare(name, "parameter", plain, flags=flags)
        declared = w.visit(named)
        w.annotate(index, name, gathered(w, declared, flags))
        with construction(w, parameter):
            w.expecting(default, declared)
        params.append(index)
        shape.append(types.shape(w, named))
    w.bindings[w.implied_method(CONSTRUCT, params)].shape = tuple(shape)
    if is_data:
        w.implied_method("copy", params, w.frame.this)
        w.unpacks_into(params)


def _object(w: ClosureWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), child(node, *_BODIES)
    with w.visibility("private" in keywords(w, node)):
        if name is not None:
            index = w.singleton(name, node, body, _TERM, w.nested_flags)
        else:
            span = (child(node, "object") or node).byte_range
            index = w.bind(Binding("Companion", "object", w.frame.home, *span, flags=Flag.STATIC))
            w.show_node(index, "class", node, body)
    _object_body(w, node, index)
    if node.type == "companion_object" and w.frame.owner != NONE:
        _lend_members(w, index)
    return NONE


def _object_body(w: ClosureWalker, node: Node, index: int) -> None:
    calls = _supertypes(w, node, index)
    with w.class_body(index):
        _members(w, child(node, *_BODIES), calls)


def _lend_members(w: ClosureWalker, companion: int) -> None:
    """A companion's members are reached through its class."""
    instance = w.add(Declared(companion))
    for name, numbers in w.scopes[w.members_of(companion)].names.items():
        first, member = w.bindings[numbers[0]], w.add(Member(instance, name))
        alias = w.alias(name, (first.at, first.end), w.frame.home, member, name)
        w.bindings[alias].flags = Flag.STATIC


def _object_literal(w: ClosureWalker, node: Node) -> int:
    index = w.anonymous("class", node)
    _object_body(w, node, index)
    return w.add(Project(w.add(Declared(index)), "instance"))


def _enum_entry(w: ClosureWalker, node: Node) -> int:
    keywords(w, node)
    body = child(node, *_BODIES)
    index = w.stored(child(node, "identifier") or node, node, body, "constant", Flag.STATIC)
    w.bindings[index].type = w.frame.this
    with w.initializer(node, w.bindings[index].symbol):
        w.call(w.add(Project(w.frame.this, "class")), given(node))
        if body is not None:
            heir = w.anonymous("class", body)
            w.bindings[heir].bases = (w.frame.this,)
            with w.class_body(heir):
                w.statements(parts(body))
    return NONE


def _type_alias(w: ClosureWalker, node: Node) -> int:
    with w.visibility("private" in keywords(w, node)):
        name = child(node, "identifier") or node
        index = w.define(name, "type", node, shown="type", space=_TERM, flags=w.nested_flags)
    with w.block():
        types.type_parameters(w, node, index)
        w.bindings[index].denotes = w.visit(after(node, "="))
    return NONE


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "class_declaration": _class,
    "object_declaration": _object,
    "companion_object": _object,
    "object_literal": _object_literal,
    "enum_entry": _enum_entry,
    "type_alias": _type_alias,
}
