"""Lower C#'s type declarations and attributes."""

from tree_sitter import Node

from lodemap_index.languages.csharp import calls, members, types
from lodemap_index.languages.csharp.modules import INSIDE
from lodemap_index.languages.csharp.state import (
    STATIC,
    CSharpWalker,
    Handlers,
    child,
    children,
    type_space,
)
from lodemap_index.lowering.typed import Given
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CALL, CONSTRUCT, Binding, Flag, SymbolKind
from lodemap_index.model.exprs import CALLABLE, NONE, TYPE, VALUE, Either, Member, Name, Super
from lodemap_index.model.facts import Role

_KINDS: dict[str, SymbolKind] = {
    "class_declaration": "class",
    "struct_declaration": "class",
    "record_declaration": "class",
    "union_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
}


def _define(w: CSharpWalker, node: Node, kind: SymbolKind, shown: SymbolKind) -> int:
    words = members.modifiers(w, node)
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    space = type_space(len(parts(child(node, "type_parameter_list"))))
    nested = STATIC if w.frame.owner != NONE and space == TYPE else 0
    index = w.define(name, kind, node, body, shown=shown, space=space | nested)
    w.bindings[index].flags |= Flag.FILE_ONLY if "file" in words else 0
    if "partial" in words:
        w.bindings[index].flags |= Flag.PART
        members.join_parts(w, index, space)
    return index


def _type(w: CSharpWalker, node: Node) -> int:
    kind = _KINDS[node.type]
    index = _define(w, node, kind, "struct" if has_token(node, "struct") else kind)
    binding, outer = w.bindings[index], (w.enclosing, w.primary)
    with w.block():
        types.type_parameters(w, node, index)
        listed = parts(child(node, "base_list")) + parts(child(node, "union_case_list"))
        heads = [base for base in listed if base.type != "argument_list"]
        bases = [types.lower(w, base.child_by_field_name("type") or base) for base in heads]
        binding.bases = (w.builtin("Enum"),) if kind == "enum" else tuple(bases)
        w.enclosing += f"{INSIDE}{binding.name}`{len(binding.type_params)}"
        with w.type_body(index, implicit=False), w.block():
            around = w.scope
            # Through the type, so that no receiver fills an extension method's first parameter.
            with w.block(w.static(w.frame.this)):
                w.primary = _primary_constructor(w, node, index)
                # A member hides the parameter, except in an initialiser.
                w.scopes[around].names = {} if node.type == "record_declaration" else w.primary
                w.statements(parts(node.child_by_field_name("body")))
    w.enclosing, w.primary = outer
    return NONE


def _primary_constructor(w: CSharpWalker, node: Node, owner: int) -> dict[str, list[int]]:
    listed, name = child(node, "parameter_list"), node.child_by_field_name("name") or node
    if listed is None:
        return {}
    home = w.frame.home
    index = w.bind(Binding(CONSTRUCT, "method", home, *name.byte_range, flags=Flag.OVERLOAD))
    with w.function(index) as constructor:
        members.parameters(w, listed)
        names = w.scopes[w.scope].names
        for position, parameter in enumerate(children(listed, "parameter")):
            if node.type == "record_declaration" and position < len(constructor.params):
                _component(w, constructor.params[position], parameter, home, position)
        bases = child(node, "base_list")
        given = child(child(bases, "primary_constructor_base_type") or bases, "argument_list")
        if given is not None:
            callee = Member(w.add(Super(owner)), CONSTRUCT)
            with w.block():
                calls.call(w, w.use(CONSTRUCT, given.children[0], callee, Role.CALL), given)
    return dict(names)


def _component(w: CSharpWalker, index: int, node: Node, home: int, position: int) -> None:
    """A record's parameter is a property, and what the record deconstructs into."""
    binding, names = w.bindings[index], w.scopes[home].names
    binding.kind, binding.scope, binding.space = "field", home, members.data_space(w, node)
    names.setdefault(binding.name, []).append(index)
    names[str(position)] = [index]
    w.show_node(index, "property", node, None)


def _delegate(w: CSharpWalker, node: Node) -> int:
    index = _define(w, node, "class", "type")
    w.bindings[index].bases = (w.builtin("Delegate"),)
    with w.block():
        types.type_parameters(w, node, index)
        home, span = w.members_of(index), (w.bindings[index].at, w.bindings[index].end)
        invoke = w.bind(Binding(CALL, "method", home, *span, space=CALLABLE))
        w.scopes[home].names["Invoke"] = [invoke]
        with w.function(invoke) as binding:
            members.parameters(w, node.child_by_field_name("parameters"))
            binding.type = types.of(w, node)
    return NONE


def _enum_member(w: CSharpWalker, node: Node) -> int:
    members.modifiers(w, node)
    name = node.child_by_field_name("name") or node
    index = w.define(name, "field", node, shown="constant", space=VALUE | STATIC)
    w.bindings[index].type = w.frame.this
    w.field(node, "value")
    return NONE


def _attribute(w: CSharpWalker, node: Node) -> int:
    """`[Foo]` is `FooAttribute`, or else `Foo`."""
    named = node.child_by_field_name("name") or node
    name, base = types.identifier(named), types.qualifier(w, named)
    short, space = w.text(name), type_space(types.arity(named))
    full = short.removesuffix("Attribute") + "Attribute"

    def lookup(text: str) -> Name | Member:
        at = name.start_byte
        return Name(text, w.scope, at, space) if base is None else Member(base, text, space)

    head = meant = w.use(full, name, lookup(full), Role.CALL)
    if short != full:
        plain = w.add(lookup(short))
        w.use(short, name, Either(head, w.null, plain), Role.CALL)
        meant = w.add(Either(head, head, plain))
    made = w.typed(meant, types.arguments(w, named))
    given = []
    for argument in parts(child(node, "attribute_argument_list")):
        key, value = argument.child_by_field_name("name"), (parts(argument) or [argument])[-1]
        if key is not None and has_token(argument, "="):
            w.expecting(value, w.member(made, key, Role.WRITE, VALUE))
        else:
            given.append(Given(value, key))
    w.call(w.static(made), given, head=head)
    return NONE


HANDLERS: Handlers = {
    **dict.fromkeys(_KINDS, _type),
    "delegate_declaration": _delegate,
    "enum_member_declaration": _enum_member,
    "attribute": _attribute,
}
