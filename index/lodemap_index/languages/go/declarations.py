"""Lower Go's types, functions, methods, variables and constants."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.go import masks, types
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Binding, Flag, SymbolKind
from lodemap_index.model.exprs import NONE, Declared, Member, Project, Typed

_KINDS: dict[str, SymbolKind] = {"struct_type": "struct", "interface_type": "interface"}
_WITH_OK = ("type_assertion_expression", "index_expression", "unary_expression")


def _whole(spec: Node) -> Node:
    """A declaration with its keyword, unless it is one of a group."""
    parent = spec.parent
    return (
        parent
        if parent and parent.type.endswith("_declaration") and parent.child_count == 2
        else spec
    )


def _type(w: TypedWalker, node: Node) -> int:
    name, underlying = node.children[0], node.child_by_field_name("type") or node
    shown = _KINDS.get(underlying.type, "type")
    kind: SymbolKind = (
        "type" if node.type == "type_alias" else "interface" if shown == "interface" else "class"
    )
    body = underlying.children[1] if shown != "type" else None
    index = w.define(name, kind, _whole(node), body, shown=shown)
    binding = w.bindings[index]
    with w.block():
        types.type_parameters(w, node, index)
        if kind == "type":
            binding.denotes = w.visit(underlying)
        elif shown == "type":
            binding.bases = (w.visit(underlying),)
        else:
            _members(w, underlying, index)
    return NONE


def _literal_type(w: TypedWalker, node: Node) -> int:
    if node.type == "interface_type" and not parts(node):
        return NONE
    index = w.anonymous("interface" if node.type == "interface_type" else "class", node)
    symbols = len(w.symbols)
    _members(w, node, index)
    if w.frame.function != NONE:  # The fields of a test's table would only crowd the outline.
        w.hide_symbols_from(symbols)
    return w.add(Typed(w.add(Declared(index))))


def _members(w: TypedWalker, node: Node, owner: int) -> None:
    with w.type_body(owner, implicit=False):
        for member in parts(first_part(node) if node.type == "struct_type" else node):
            if member.type == "method_elem":
                with w.function(w.define(member.children[0], "method", member, shown="method")):
                    types.signature(w, member)
            elif member.type == "field_declaration":
                _fields(w, member, owner)
            else:
                w.bindings[owner].bases += (w.visit(member),)


def _fields(w: TypedWalker, node: Node, owner: int) -> None:
    written, names = node.child_by_field_name("type") or node, node.children_by_field_name("name")
    declared = NONE if names else w.visit(written)
    fields = [
        w.bindings[w.define(name, "field", node, shown="field", flags=Flag.PRIVATE)]
        for name in names or [types.head(written)]
    ]
    if names:
        with w.inside(w.frame, fields[0].symbol):
            declared = w.visit(written)
    else:
        w.bindings[owner].bases += (declared,)
        w.bind(Binding(types.EMBEDS, "constant", w.frame.home, 0, 0))
    for field in fields:
        field.type = declared


def _function(w: TypedWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    index = w.define(name, "function", node, body, shown="function")
    with w.function(index):
        types.type_parameters(w, node, index)
        types.signature(w, node)
        w.visit(body)
    return NONE


def _method(w: TypedWalker, node: Node) -> int:
    receiver = first_part(node.child_by_field_name("receiver"))
    written = receiver.child_by_field_name("type") if receiver else None
    if receiver is None or written is None:
        return _function(w, node)
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    owner = w.text(types.head(written))
    with w.block():
        extension = _extension(w, written, owner)
        with w.inside(replace(w.frame, home=w.members_of(extension))):
            index = w.define(name, "method", node, body, shown="method")
        w.symbols[w.bindings[index].symbol].owner = owner
        with w.function(index):
            _own_type_parameters(w, name, index)
            types.signature(w, node)
            own = w.parameter(
                receiver.child_by_field_name("name"),
                NONE,
                Flag.RECEIVER,
                w.bindings[extension].type,
            )
            w.bindings[index].params = (own, *w.bindings[index].params[:-1])
            w.visit(body)
    return NONE


def _own_type_parameters(w: TypedWalker, name: Node, method: int) -> None:
    """The grammar knows them only on a function, so they are parsed as one's, in their place."""
    if listed := masks.TYPE_PARAMETERS.match(w.data, name.end_byte):
        root = masks.parse(b"func f".rjust(listed.start()) + listed[0] + b"()\n")
        types.type_parameters(w, root.children[0], method)


def _extension(w: TypedWalker, written: Node, owner: str) -> int:
    """A file's methods of one type share an extension, unless each names type parameters."""
    arguments = types.head(written).next_named_sibling
    if arguments is None and owner in w.extensions:
        w.visit(written)
        return w.extensions[owner]
    index = w.extensions[owner] = w.extension(written, owner, Flag.PART)
    for argument in parts(arguments):
        w.type_parameter(argument, index)
    w.bindings[index].type = w.visit(written)
    return index


def spread(w: TypedWalker, count: int, nodes: Sequence[Node]) -> list[int]:
    """A value for each of `count` names."""
    values = [w.visit(node) for node in nodes]
    if len(nodes) == 1 and count > 1 and nodes[0].type not in _WITH_OK:
        return [w.add(Project(values[0], "position", position)) for position in range(count)]
    return (values + [NONE] * count)[:count]


def _variables(w: TypedWalker, node: Node) -> int:
    shown: SymbolKind = "constant" if node.type == "const_declaration" else "variable"
    specs = [
        spec
        for part in parts(node)
        for spec in (parts(part) if part.type.endswith("_list") else [part])
    ]
    repeated = NONE
    for spec in specs:
        names = [name for name in spec.children_by_field_name("name") if name.is_named]
        at_top = w.frame.function == NONE
        named = [name for name in names if w.text(name) != "_"]
        indexes = [
            w.define(name, "variable", _whole(spec), shown=shown) for name in named if at_top
        ]
        with w.inside(w.frame, w.bindings[indexes[0]].symbol if indexes else NONE):
            declared, given = w.field(spec, "type"), parts(spec.child_by_field_name("value"))
            values = dict(zip(names, spread(w, len(names), given), strict=True))
        if given or declared != NONE:
            repeated = next(iter(values.values()), NONE) if declared == NONE else declared
        for position, name in enumerate(named):
            binding = w.bindings[
                indexes[position] if at_top else w.local(name, NONE, after=spec.end_byte)
            ]
            is_typed = spec.child_by_field_name("type") is not None
            binding.value = declared if is_typed else values[name] if given else repeated
    return NONE


def link_variants(w: TypedWalker, package: int) -> None:
    """Files for different platforms declare the same things."""
    for name, numbers in w.scopes[w.frame.home].names.items():
        if name not in ("init", "main"):
            w.bindings[numbers[0]].twins = w.add(Member(package, name))


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    "type_spec": _type,
    "type_alias": _type,
    "struct_type": _literal_type,
    "interface_type": _literal_type,
    "function_declaration": _function,
    "method_declaration": _method,
    "var_declaration": _variables,
    "const_declaration": _variables,
}
