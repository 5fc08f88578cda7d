"""Lower Scala's packages, classes, traits, objects, enums and givens."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.scala import types
from lodemap_index.languages.scala.expressions import given
from lodemap_index.languages.scala.members import (
    implicit_parameters,
    is_implicit,
    modifiers,
    parameter_flags,
)
from lodemap_index.languages.scala.state import ScalaWalker
from lodemap_index.lowering.closures import child, children
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, SymbolKind
from lodemap_index.model.exprs import CALLABLE, NONE, OTHER, TYPE, VALUE, Declared, Either, Project
from lodemap_index.model.facts import Role

_KINDS: dict[str, SymbolKind] = {"trait_definition": "interface", "enum_definition": "enum"}
_BODIES = ("template_body", "enum_body", "with_template_body")
_APPLY = re.compile(rb"\bdef +(?:un)?apply")


def _package(w: ScalaWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, child(node, "template_body")
    outer = w.package, w.frame, w.scope
    segments = parts(name) if name.type == "package_identifier" else [name]
    w.package = ".".join(filter(None, [w.package, *map(w.text, segments)]))
    if node.type == "package_object":
        holder = w.anonymous("namespace", name)
        w.bindings[holder].name, w.bindings[holder].end = w.text(name), name.end_byte
        w.show_node(holder, "namespace", node, body)
    w.enter_package(w.package)
    for base in _supertypes(w, child(node, "extends_clause"))[1]:
        w.see(base)
    if body is not None or node.type == "package_object":
        w.statements(parts(body))
        w.package, w.frame, w.scope = outer
    return w.null


def _supertypes(w: ScalaWalker, clause: Node | None) -> tuple[int, tuple[int, ...]]:
    """The name of the first, which arguments construct, and all of them."""
    listed = [
        inner
        for part in parts(clause)
        for inner in (parts(part) if part.type == "compound_type" else [part])
        if inner.type not in ("arguments", *_BODIES)
    ]
    is_called = clause is not None and (has_token(clause, "arguments") or has_token(clause, "new"))
    heads = [
        types.reference(w, named, Role.CALL if is_called and named == listed[0] else Role.READ)
        for named in listed
    ]
    bases = [w.typed(h, types.arguments(w, n)) for h, n in zip(heads, listed, strict=True)]
    return heads[0] if heads else NONE, tuple(bases)


def _construct(w: ScalaWalker, clause: Node | None, head: int) -> int:
    lists = children(clause, "arguments")
    w.statements(lists[1:])
    return w.call(head, given(lists[0] if lists else None), head=head)


def _template(w: ScalaWalker, node: Node, index: int, implied: tuple[int, ...] = ()) -> None:
    clause = child(node, "extends_clause")
    with w.block():
        types.type_parameters(w, node, index)
        head, bases = _supertypes(w, clause)
        w.bindings[index].bases += bases or implied
        w.statements(children(node, "derives_clause"))
        with w.type_body(index):
            fields = _class_parameters(w, node)
        if children(clause, "arguments"):
            with w.block():  # The arguments see the parameters, but no other member.
                w.scopes[w.scope].names.update({w.bindings[n].name: [n] for n in fields})
                _construct(w, clause, head)
        with w.type_body(index):
            w.statements(parts(child(node, *_BODIES)))


def _class_parameters(w: ScalaWalker, node: Node) -> list[int]:
    """All are visible throughout the class, so all are its members."""
    fields: list[int] = []
    is_case = has_token(node, "case") or node.type == "full_enum_case"
    for position, listed in enumerate(children(node, "class_parameters")):
        first, shape = len(fields), []
        for parameter in children(listed, "class_parameter"):
            name = parameter.child_by_field_name("name") or parameter
            flags = modifiers(w, parameter) | parameter_flags(parameter)
            fields.append(w.stored(name, parameter, None, "property", flags))
            w.annotate(fields[-1], name, w.field(parameter, "type"))
            w.expecting(parameter.child_by_field_name("default_value"), w.bindings[fields[-1]].type)
            shape.append(types.shape(w, parameter.child_by_field_name("type")))
        if position == 0 and not is_implicit(listed):
            w.bindings[w.implied_method(CONSTRUCT, fields[first:])].shape = tuple(shape)
            if is_case:
                w.implied_method("copy", fields, w.frame.this)
                w.unpacks_into(fields)
    return fields


def _class(w: ScalaWalker, node: Node) -> int:
    name, kind = node.child_by_field_name("name") or node, _KINDS.get(node.type, "class")
    modifiers(w, node)
    has_companion = w.text(name) in w.objects
    is_made = has_token(node, "case") or not has_companion
    space = TYPE | (CALLABLE if is_made else 0) | (0 if has_companion and kind != "enum" else VALUE)
    index = w.define(name, kind, node, child(node, *_BODIES), shown=kind, space=space)
    _template(w, node, index, (w.frame.this,) if node.type == "full_enum_case" else ())
    if has_token(child(node, "modifiers") or node, "implicit"):
        _extend_with(w, node, index)
    return w.null


def _extend_with(w: ScalaWalker, node: Node, index: int) -> None:
    """An implicit class lends its members to the type of its parameter."""
    wrapper = w.bindings[index]
    names = w.scopes[wrapper.members].names
    wrapped = [p for number in names.get(CONSTRUCT, ())[:1] for p in w.bindings[number].params]
    if len(wrapped) == 1:
        extension = w.bindings[w.extension(node, "")]
        extension.type, extension.type_params = w.bindings[wrapped[0]].type, wrapper.type_params
        lent = {key: found for key, found in names.items() if found != wrapped}
        w.scopes[extension.members].names.update(lent)


def _object(w: ScalaWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, child(node, *_BODIES)
    modifiers(w, node)
    is_called = w.text(name) not in w.case_classes or _APPLY.search(w.data, *node.byte_range)
    _template(w, node, w.singleton(name, node, body, VALUE | (OTHER if is_called else 0), 0))
    return w.null


def _enum_value(w: ScalaWalker, node: Node) -> int:
    index = w.stored(node.child_by_field_name("name") or node, node, None, "constant")
    w.bindings[index].type = w.frame.this
    if (clause := child(node, "extends_clause")) is not None:
        _construct(w, clause, _supertypes(w, clause)[0])
    return w.null


def _anonymous_class(w: ScalaWalker, body: Node, bases: tuple[int, ...]) -> int:
    index = w.anonymous("class", body)
    w.bindings[index].bases = bases
    with w.type_body(index):
        w.statements(parts(body))
    return w.add(Project(w.add(Declared(index)), "instance"))


def _new(w: ScalaWalker, node: Node) -> int:
    head, bases = _supertypes(w, node)
    call = _construct(w, node, head)
    if (body := child(node, *_BODIES)) is not None:
        return _anonymous_class(w, body, bases)
    if len(bases) != 1 or has_token(node, "generic_type"):
        return w.union(bases)
    return w.add(Either(head, call, bases[0]))


def _given(w: ScalaWalker, node: Node) -> int:
    flags, name = modifiers(w, node), node.child_by_field_name("name")
    body = node.child_by_field_name("body")
    index = w.anonymous("variable", node)
    if name is not None:
        index = w.local(name, NONE) if w.is_local else w.stored(name, node, body, "property", flags)
    binding = w.bindings[index]
    with w.initializer(node, binding.symbol):
        types.type_parameters(w, node, w.frame.function)
        for listed in children(node, "parameters"):
            implicit_parameters(w, listed)
        declared = [w.visit(p) for p in node.children_by_field_name("return_type") if p.is_named]
        binding.type = w.union(declared) if declared else NONE
        if body is not None and body.type in _BODIES:
            binding.type = _anonymous_class(w, body, tuple(declared))
        else:
            w.expecting(body, binding.type)
    return w.null


def _self_type(w: ScalaWalker, node: Node) -> int:
    required = [w.visit(part) for part in parts(node)[1:]]
    for each in required:
        w.see(each)
    name = child(node, "identifier")
    if name is not None and w.text(name) != "this":
        w.local(name, w.union([w.frame.this, *required]))
    return w.null


HANDLERS: dict[str, Callable[[ScalaWalker, Node], int]] = {
    **dict.fromkeys(("package_clause", "package_object"), _package),
    **dict.fromkeys((*_KINDS, "class_definition", "full_enum_case"), _class),
    "object_definition": _object,
    "simple_enum_case": _enum_value,
    "instance_expression": _new,
    "given_definition": _given,
    "self_type": _self_type,
}
