"""Lower Rust's items. Fields have a space of their own, since a method may share a field's name."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.rust import paths, patterns, types
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.typed import Frame
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, MODULE_SCOPE, Binding, Flag, SymbolKind
from lodemap_index.model.exprs import NONE, OTHER, TYPE, VALUE, Builtin, Declared

_DEREFS = re.compile(r"\bderive\([^)]*\bDeref\b")


def _name(node: Node) -> Node:
    return node.child_by_field_name("name") or node


def _struct(w: RustWalker, node: Node) -> int:
    body = node.child_by_field_name("body")
    has_names = body is not None and body.type == "field_declaration_list"
    space = TYPE if has_names else TYPE | VALUE
    index = w.define(
        _name(node), "class", node, body if has_names else None, shown="struct", space=space
    )
    w.bindings[index].decorated = types.derived(w, node)
    with w.block(), w.type_body(index, implicit=False):
        types.generics(w, node, index)
        if has_names:
            _fields(w, body)
        elif body is not None:
            constructor = w.bind(Binding(CONSTRUCT, "method", w.frame.home, 0, 0))
            fields = body.children_by_field_name("type")
            for position, declared in enumerate(_positional(w, body, constructor)):
                field = Binding(str(position), "field", w.frame.home, 0, 0, type=declared)
                field.flags = _privacy(w, fields[position].prev_named_sibling)
                w.bind(field)
        if w.is_library and any(_DEREFS.search(w.text(each)) for each in w.attributes(node)):
            _derive_deref(w, _name(node))
    return NONE


def _derive_deref(w: RustWalker, name: Node) -> None:
    """A wrapper that derives `Deref` leads to its field."""
    members = [w.bindings[numbers[0]] for numbers in w.scopes[w.frame.home].names.values()]
    for field in [each for each in members if each.kind == "field"][:1]:
        w.bind(Binding("deref", "method", w.frame.home, *name.byte_range, type=field.type))


def _privacy(w: RustWalker, visibility: Node | None) -> int:
    """Other crates look past a library's private field, to that of what it wraps."""
    is_public = visibility is not None and w.text(visibility) == "pub"
    return Flag.FILE_ONLY if w.is_library and not is_public else 0


def _fields(w: RustWalker, body: Node | None, of_variant: bool = False) -> None:
    for field in parts(body):
        if field.type == "attribute_item":
            w.visit(field)
        elif field.type == "field_declaration":
            flags = Flag.PRIVATE | (0 if of_variant else _privacy(w, field.children[0]))
            index = w.define(_name(field), "field", field, shown="field", space=OTHER, flags=flags)
            w.bindings[index].type = w.field(field, "type")


def _positional(w: RustWalker, body: Node, constructor: int) -> list[int]:
    declared = [w.visit(field) for field in body.children_by_field_name("type")]
    with w.function(constructor):
        for each in declared:
            w.parameter(None, each)
    return declared


def _enum(w: RustWalker, node: Node) -> int:
    body = node.child_by_field_name("body")
    index = w.define(_name(node), "enum", node, body, shown="enum", space=TYPE)
    w.bindings[index].decorated = types.derived(w, node)
    with w.block(), w.type_body(index, implicit=False):
        types.generics(w, node, index)
        for variant in parts(body):
            if variant.type == "enum_variant":
                _variant(w, variant)
            else:
                w.visit(variant)
    return NONE


def _variant(w: RustWalker, node: Node) -> None:
    """By its form, a variant is a constant, a function, or a struct that is also the enum."""
    body, enum = node.child_by_field_name("body"), w.frame.this
    has_names = body is not None and body.type == "field_declaration_list"
    kind: SymbolKind = "constant" if body is None else "class" if has_names else "function"
    index = w.define(
        _name(node), kind, node, shown="constant", space=TYPE | VALUE, flags=Flag.PRIVATE
    )
    w.bindings[index].type = enum
    w.field(node, "value")
    if has_names:
        w.bindings[index].bases = (enum,)
        with w.inside(Frame(w.members_of(index), index, enum), w.bindings[index].symbol):
            _fields(w, body, of_variant=True)
            held = {key: w.bindings[n[0]].type for key, n in w.scopes[w.frame.home].names.items()}
    else:
        held = {str(n): t for n, t in enumerate(_positional(w, body, index) if body else ())}
    # As fields of the enum, they take their type arguments from the value that is matched.
    for key, declared in held.items():
        w.bind(
            Binding(f"{w.bindings[index].name}.{key}", "field", w.frame.home, 0, 0, type=declared)
        )


def _trait(w: RustWalker, node: Node) -> int:
    body = node.child_by_field_name("body")
    index = w.define(_name(node), "interface", node, body, shown="interface", space=TYPE)
    with w.block(), w.type_body(index, implicit=False):
        types.generics(w, node, index)
        w.bindings[index].bases = tuple(types.bounds(w, node.child_by_field_name("bounds")))
        w.statements(parts(body))
    return NONE


def _associated_type(w: RustWalker, node: Node) -> int:
    index = w.define(_name(node), "type parameter", node, shown="type", space=TYPE)
    w.bindings[index].type = w.union(types.bounds(w, node.child_by_field_name("bounds")) or [NONE])
    if w.frame.owner != NONE:
        w.bindings[w.frame.owner].type_params += (w.add(Declared(index)),)
    return NONE


def _impl(w: RustWalker, node: Node) -> int:
    written, trait = node.child_by_field_name("type") or node, node.child_by_field_name("trait")
    name, body = paths.last_name(written), node.child_by_field_name("body")
    index = w.extension(name, "", 0 if trait else Flag.PART)
    binding = w.bindings[index]
    with w.block():
        types.generics(w, node, index)
        binding.type, binding.end = w.visit(written), name.end_byte
        if target := _target(w, name, binding.type):
            binding.name = target
            w.extended.append(target)
        if target.startswith("_") and w.is_library and trait is None:  # For `read str::split`.
            w.bind(Binding(target, "type", MODULE_SCOPE, *name.byte_range, denotes=binding.type))
        if written.type in ("reference_type", "pointer_type"):
            binding.flags |= Flag.INDIRECT
        w.symbols[w.show_node(index, "extension", node, body)].name = " ".join(w.text(name).split())
        with w.type_body(index, implicit=False):
            w.statements(parts(body))
            members = [w.bindings[numbers[0]] for numbers in w.scopes[w.frame.home].names.values()]
            if trait is not None:
                associated = {each.name: each.denotes for each in members if each.kind == "type"}
                implemented = types.named(w, trait, associated)
                binding.bases = () if has_token(node, "!") else (implemented,)
                for member in members:
                    member.shape = (w.text(trait),)
    return NONE


def _target(w: RustWalker, name: Node, lowered: int) -> str:
    """The name by which a type finds an `impl`. Ours for primitives are found by their members."""
    if w.is_library and lowered != NONE and isinstance(builtin := w.exprs[lowered], Builtin):
        return builtin.name
    while w.is_library and name.type in ("dynamic_type", "bounded_type"):
        name = paths.last_name(parts(name)[0])
    return w.shape_of(w.text(name)) if name.type == "type_identifier" else ""


def _function(w: RustWalker, node: Node) -> int:
    body = node.child_by_field_name("body")
    is_member = w.frame.owner != NONE and w.frame.function == NONE
    kind: SymbolKind = "method" if is_member else "function"
    index = w.define(_name(node), kind, node, body, shown=kind, space=VALUE)
    outer, w.receiver = w.receiver, NONE
    with w.function(index) as binding:
        types.generics(w, node, index)
        for parameter in parts(node.child_by_field_name("parameters")):
            pattern = parameter.child_by_field_name("pattern")
            if parameter.type == "self_parameter" or (pattern and pattern.type == "self"):
                w.receiver = w.field(parameter, "type")
                w.parameter(None, w.frame.this if w.receiver == NONE else w.receiver, Flag.RECEIVER)
            elif parameter.type == "parameter":
                patterns.parameter(w, pattern, w.field(parameter, "type"), NONE)
        result = node.child_by_field_name("return_type")
        binding.type = w.null if result is None else w.visit(result)
        w.returning(binding.type)
        w.visit(body)
    w.receiver = outer
    return NONE


def _alias(w: RustWalker, node: Node) -> int:
    index = w.define(_name(node), "type", node, shown="type", space=TYPE | VALUE)
    with w.block():
        types.generics(w, node, index)
        w.bindings[index].denotes = w.field(node, "type")
    return NONE


def _constant(w: RustWalker, node: Node) -> int:
    binding = w.bindings[w.define(_name(node), "constant", node, shown="constant", space=VALUE)]
    with w.inside(w.frame, binding.symbol):
        binding.type = w.field(node, "type")
        w.field(node, "value")
    return NONE


HANDLERS: dict[str, Callable[[RustWalker, Node], int]] = {
    "struct_item": _struct,
    "union_item": _struct,
    "enum_item": _enum,
    "trait_item": _trait,
    "associated_type": _associated_type,
    "impl_item": _impl,
    "function_item": _function,
    "function_signature_item": _function,
    "type_item": _alias,
    "const_item": _constant,
    "static_item": _constant,
}
