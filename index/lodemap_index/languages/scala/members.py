"""Lower Scala's methods, values, type members and extensions."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.scala import types
from lodemap_index.languages.scala.patterns import pattern
from lodemap_index.languages.scala.state import ScalaWalker
from lodemap_index.lowering.closures import child, children, keywords
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, Flag, Scope, SymbolKind
from lodemap_index.model.exprs import CALLABLE, NONE, OTHER, TYPE, VALUE, Declared


def modifiers(w: ScalaWalker, node: Node) -> int:
    """Lowers the annotations, and returns the flags."""
    w.statements(children(node, "annotation"))
    return Flag.PRIVATE if keywords(w, node) & {"private", "private[this]"} else 0


def is_implicit(listed: Node) -> bool:
    return child(listed, "implicit", "using") is not None


def parameter_flags(node: Node) -> int:
    is_repeated = child(node, "repeated_parameter_type") is not None
    return (Flag.REST if is_repeated else 0) | (Flag.OPTIONAL if has_token(node, "=") else 0)


def _parameters(w: ScalaWalker, listed: Node) -> None:
    function = w.bindings[w.frame.function]
    for node in children(listed, "parameter"):
        modifiers(w, node)
        declared = w.field(node, "type")
        w.expecting(node.child_by_field_name("default_value"), declared)
        w.parameter(node.child_by_field_name("name"), declared, parameter_flags(node))
        function.shape += (types.shape(w, node.child_by_field_name("type")),)
    w.statements([part for part in parts(listed) if part.type != "parameter"])


def implicit_parameters(w: ScalaWalker, listed: Node) -> None:
    """Calls leave them out, so they are no more than variables of the body."""
    for node in parts(listed):
        if node.type != "parameter":
            w.visit(node)
        elif (name := node.child_by_field_name("name")) is not None:
            w.local(name, NONE, w.field(node, "type"))


def _method(w: ScalaWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    lists = children(node, "parameters")
    explicit = [listed for listed in lists if not is_implicit(listed)]
    constructs, flags = w.text(name) == "this", modifiers(w, node)
    kind: SymbolKind = "function" if w.frame.owner == NONE or w.is_local else "method"
    space = CALLABLE if w.text(name) in w.data_names else CALLABLE | VALUE
    index = w.define(
        name,
        kind if explicit else "property",
        node,
        child(node, "=") or body,
        shown="constructor" if constructs else kind,
        space=space if explicit else VALUE | OTHER,
        flags=flags | (Flag.OVERLOAD if explicit else 0),
        key=CONSTRUCT if constructs else "",
    )
    with ExitStack() as nested:
        binding = nested.enter_context(w.function(index))
        types.type_parameters(w, node, index)
        for listed in lists:
            if listed in explicit[1:]:  # Each further list is that of the function returned.
                inner = w.anonymous("function", listed)
                binding.type = w.add(Declared(inner))
                binding = nested.enter_context(w.function(inner))
            (_parameters if listed in explicit else implicit_parameters)(w, listed)
        binding.type = w.field(node, "return_type")
        binding.value = w.expecting(body, binding.type)
    return w.null


def _values(w: ScalaWalker, node: Node) -> int:
    flags, declared = modifiers(w, node), w.field(node, "type")
    targets = [
        inner
        for field in ("pattern", "name")
        for target in node.children_by_field_name(field)
        for inner in (parts(target) if target.type == "identifiers" else [target])
        if inner.is_named
    ]
    initial, is_local = node.child_by_field_name("value"), w.is_local

    def bind(name: Node, value: int) -> int:
        if is_local:
            return w.local(name, value, after=node.start_byte)
        index = w.stored(name, node, None, "property", flags)
        w.bindings[index].value = value
        return index

    # Declared first, since a value may be recursive, and is the symbol that holds its classes.
    plain = [w.bindings[bind(name, NONE)] for name in targets if name.type in types.NAMES]
    with w.initializer(node, plain[0].symbol if plain else NONE):
        value = w.expecting(initial, declared)
    for binding in plain:
        binding.type, binding.value = declared, value
    for target in targets:
        if target.type not in types.NAMES:
            pattern(w, target, value if declared == NONE else declared, bind)
    return w.null


def _type_member(w: ScalaWalker, node: Node) -> int:
    modifiers(w, node)
    index = w.define(
        node.child_by_field_name("name") or node, "type", node, shown="type", space=TYPE
    )
    with w.block():
        types.type_parameters(w, node, index)
        w.statements(children(node, "lower_bound", "context_bound"))
        bound = child(node, "upper_bound")
        above = NONE if bound is None else w.field(bound, "type")
        is_abstract = has_token(node, "opaque_modifier") or not has_token(node, "=")
        denoted = w.field(node, "type")
    if has_token(node, "opaque_modifier"):  # A type of its own, which extensions give members.
        w.bindings[index].kind, w.bindings[index].bases = "class", (denoted,)
    w.bindings[index].denotes = above if is_abstract else denoted
    return w.null


def _extension(w: ScalaWalker, node: Node) -> int:
    index, home = w.extension(node, ""), w.scopes[w.frame.home]
    extension, lists = w.bindings[index], children(node, "parameters")
    frame = replace(w.frame, home=extension.members, owner=index, function=NONE)
    with w.inside(frame), w.block():
        types.type_parameters(w, node, index)
        for listed in lists:
            implicit_parameters(w, listed)
        receivers = [child(p, "parameter") for p in lists if not is_implicit(p)]
        if receivers and receivers[0] and (name := receivers[0].child_by_field_name("name")):
            extension.type = w.bindings[w.find(w.text(name))].type
        w.scope = w.open_scope(Scope("block", w.scope, {}))
        w.statements([part for part in node.children_by_field_name("body") if part.is_named])
    # Imports, and calls without a receiver, find them by name.
    for key, numbers in w.scopes[extension.members].names.items():
        home.names.setdefault(key, []).extend(numbers)
    return w.null


HANDLERS: dict[str, Callable[[ScalaWalker, Node], int]] = {
    **dict.fromkeys(("function_definition", "function_declaration"), _method),
    **dict.fromkeys(
        ("val_definition", "var_definition", "val_declaration", "var_declaration"), _values
    ),
    "type_definition": _type_member,
    "extension_definition": _extension,
}
