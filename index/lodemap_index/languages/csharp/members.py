"""Lower the members of C#'s types, and functions of every kind."""

import re

from tree_sitter import Node

from lodemap_index.languages.csharp import calls, types
from lodemap_index.languages.csharp.modules import OWN
from lodemap_index.languages.csharp.scanning import INDEXER
from lodemap_index.languages.csharp.state import (
    CONTRACT,
    STATIC,
    CSharpWalker,
    Handlers,
    after,
    child,
    children,
)
from lodemap_index.lowering.typed import Frame
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, Binding, Flag, Scope, SymbolKind
from lodemap_index.model.exprs import CALLABLE, NONE, VALUE, Declared, Member, Module
from lodemap_index.model.facts import Role

_NO_DELEGATE = re.compile(r"(?:[a-z]+|.*\]|I[A-Z][a-z].*|(?:List|Dictionary|HashSet)<.*)\??")
_BY_REFERENCE = {"ref", "out", "in"}


def modifiers(w: CSharpWalker, node: Node) -> set[str]:
    """Lowers the attributes, and returns the keywords."""
    w.statements(children(node, "attribute_list"))
    return {w.text(each) for each in children(node, "modifier")}


def data_space(w: CSharpWalker, node: Node) -> int:
    """A call passes over a field or a property that cannot be a delegate."""
    written = w.text(node.child_by_field_name("type") or node)
    return VALUE if _NO_DELEGATE.fullmatch(written) and written != "dynamic" else VALUE | CALLABLE


def join_parts(w: CSharpWalker, index: int, space: int) -> None:
    """Let the declarations of a partial type or member find each other."""
    binding = w.bindings[index]
    if w.enclosing != w.namespace:
        if w.enclosing not in w.shared:
            w.shared[w.enclosing] = w.open_scope(Scope("module", NONE, {}))
        w.scopes[w.shared[w.enclosing]].names.setdefault(binding.name, []).append(index)
    binding.twins = w.add(Member(w.add(Module(OWN + w.enclosing)), binding.name, space))


def _modify(w: CSharpWalker, index: int, node: Node, words: set[str]) -> None:
    """Settle what reaches a member and what it overrides."""
    binding = w.bindings[index]
    in_interface = w.frame.owner != NONE and w.bindings[w.frame.owner].kind == "interface"
    if words & {"static", "const"}:
        binding.space |= STATIC
    if (explicit := child(node, "explicit_interface_specifier")) is not None:
        types.lower(w, first_part(explicit))
        binding.space = CONTRACT
    elif in_interface:
        binding.space |= CONTRACT
    elif not words & {"virtual", "abstract", "override"} and (
        "public" not in words or "new" in words or node.type == "field_declaration"
    ):
        binding.flags |= Flag.PRIVATE
    is_private = not in_interface and not words & {"public", "protected", "internal"}
    if is_private and explicit is None and binding.kind == "method" and not _is_partial(w):
        binding.flags |= Flag.FILE_ONLY
    if "partial" in words:
        join_parts(w, index, binding.space)
        has_body = re.search(rb"=>|\{.*\{|\)\s*\{", w.data[binding.end : node.end_byte], re.DOTALL)
        binding.flags |= 0 if has_body or node.child_by_field_name("body") else Flag.FORWARD


def _is_partial(w: CSharpWalker) -> bool:
    return w.frame.owner != NONE and bool(w.bindings[w.frame.owner].flags & Flag.PART)


def parameters(w: CSharpWalker, listed: Node | None, expected: int = NONE) -> None:
    for node in parts(listed):
        if node.type == "parameter":
            _parameter(w, node, expected)
        elif node.type == "attribute_list":
            w.visit(node)
    # The grammar gives a `params` parameter no node of its own.
    if listed is not None and (name := listed.child_by_field_name("name")) is not None:
        w.parameter(name, types.of(w, listed), Flag.REST)
        w.bindings[w.frame.function].shape += (types.shape(w, listed.child_by_field_name("type")),)


def _parameter(w: CSharpWalker, node: Node, expected: int) -> None:
    words, default = modifiers(w, node), after(node, "=")
    declared = types.of(w, node)
    w.expecting(default, declared)
    binding = w.bindings[w.lambda_parameter(node.child_by_field_name("name"), declared, expected)]
    if "this" in words:
        binding.flags |= Flag.RECEIVER
    if default is not None:
        binding.flags |= Flag.OPTIONAL
    shape = types.shape(w, node.child_by_field_name("type"))
    w.bindings[w.frame.function].shape += (shape + ("&" if words & _BY_REFERENCE else ""),)


def body(w: CSharpWalker, node: Node | None, expected: int) -> int:
    """A block, or the expression after an arrow."""
    w.returning(expected)
    if node is not None and node.type == "arrow_expression_clause":
        node = after(node, "=>")
    with w.block():
        return w.expecting(node, expected)


def _function(w: CSharpWalker, node: Node, index: int, words: set[str]) -> None:
    with w.function(index) as binding:
        types.type_parameters(w, node, index)
        parameters(w, node.child_by_field_name("parameters"))
        written = node.child_by_field_name("returns") or node.child_by_field_name("type")
        binding.type = types.lower(w, written)
        with w.block():
            if (initializer := child(node, "constructor_initializer")) is not None:
                keyword = after(initializer, ":") or initializer
                callee = w.use(CONSTRUCT, keyword, Member(w.visit(keyword), CONSTRUCT), Role.CALL)
                calls.call(w, callee, child(initializer, "argument_list"))
            result = w.awaited(binding.type) if "async" in words else binding.type
            body(w, child(node, "block", "arrow_expression_clause"), result)
        _accessors(w, node, binding.type)


def _method(w: CSharpWalker, node: Node) -> int:
    words, name = modifiers(w, node), node.child_by_field_name("name") or node
    block = child(node, "block", "arrow_expression_clause", "accessor_list")
    shown: SymbolKind = "method"
    key = title = ""
    match node.type:
        case "constructor_declaration":
            shown, key = "constructor", "(static)" if "static" in words else CONSTRUCT
        case "destructor_declaration":
            key = title = f"~{w.text(name)}"
        case "indexer_declaration":
            name = next((each for each in node.children if each.type == "this"), node)
            shown, key, title = "property", INDEXER, "this[]"
        case "operator_declaration" | "conversion_operator_declaration":
            name = next((each for each in node.children if each.type == "operator"), node)
            key = title = f"operator {w.text(after(node, 'operator') or name)}"
    index = w.define(
        name, "method", node, block, shown=shown, space=CALLABLE, flags=Flag.OVERLOAD, key=key
    )
    binding = w.bindings[index]
    w.symbols[binding.symbol].name = title or w.text(name)
    _modify(w, index, node, words)
    _function(w, node, index, words)
    if binding.params and w.bindings[binding.params[0]].flags & Flag.RECEIVER:
        binding.space &= ~STATIC  # The type that it extends does not reach it.
        _extend(w, node, w.bindings[binding.params[0]].type, {binding.name: [index]})
    if binding.name == "Deconstruct" and "static" not in words:
        for position, parameter in enumerate(binding.params):
            w.scopes[w.frame.home].names.setdefault(str(position), [parameter])
    return NONE


def _extend(w: CSharpWalker, node: Node, target: int, names: dict[str, list[int]]) -> Binding:
    """Offer members of the current class to the values of another type."""
    extension = w.bindings[w.extension(node, "")]
    extension.type, extension.scope = target, w.frame.home
    w.scopes[extension.members].names = names
    return extension


def _extension_block(w: CSharpWalker, node: Node) -> int:
    index = len(w.bindings)
    extension = _extend(w, node, NONE, {})
    with w.block():
        types.type_parameters(w, node, index)
        if (receiver := child(node, "receiver_parameter")) is not None:
            extension.type = types.of(w, receiver)
            if (name := receiver.child_by_field_name("name")) is not None:
                w.local(name, NONE, extension.type)
        with w.inside(Frame(extension.members, index)):
            w.statements(parts(child(node, "extension_body")))
    return NONE


def _local_function(w: CSharpWalker, node: Node) -> int:
    name, block = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    index = w.define(name, "function", node, block, shown="function", space=CALLABLE)
    _function(w, node, index, modifiers(w, node))
    return NONE


def _property(w: CSharpWalker, node: Node) -> int:
    words, name = modifiers(w, node), node.child_by_field_name("name") or node
    block = child(node, "accessor_list", "arrow_expression_clause")
    index = w.define(name, "field", node, block, shown="property", space=data_space(w, node))
    binding = w.bindings[index]
    binding.type = types.of(w, node)
    _modify(w, index, node, words)
    with w.inside(w.frame, binding.symbol):
        _accessors(w, node, binding.type)
        if block is not None and block.type == "arrow_expression_clause":
            with w.function(w.anonymous("function", block)):
                body(w, block, binding.type)
        _initial_value(w, after(node, "="), binding.type)
    return NONE


def _accessors(w: CSharpWalker, node: Node, declared: int) -> None:
    for accessor in children(child(node, "accessor_list"), "accessor_declaration"):
        modifiers(w, accessor)
        keyword = accessor.child_by_field_name("name") or accessor
        if (block := accessor.child_by_field_name("body")) is not None:
            with w.function(w.anonymous("function", accessor)):
                if keyword.type != "get":
                    w.bind(Binding("value", "variable", w.scope, *keyword.byte_range, declared))
                body(w, block, declared)


def _fields(w: CSharpWalker, node: Node) -> int:
    words, listed = modifiers(w, node), child(node, "variable_declaration") or node
    declared, space = types.of(w, listed), data_space(w, listed)
    for declarator in children(listed, "variable_declarator"):
        name = declarator.child_by_field_name("name") or declarator
        shown: SymbolKind = "constant" if "const" in words else "field"
        index = w.define(name, "field", node, shown=shown, space=space)
        w.bindings[index].type = declared
        _modify(w, index, node, words)
        w.visit(child(declarator, "bracketed_argument_list"))
        with w.inside(w.frame, w.bindings[index].symbol):
            _initial_value(w, after(declarator, "="), declared)
    return NONE


def _initial_value(w: CSharpWalker, node: Node | None, declared: int) -> None:
    if node is not None:
        with w.block():
            w.inner_scope(w.primary)
            w.expecting(node, declared)


def anonymous_function(w: CSharpWalker, node: Node, expected: int) -> int:
    words, index = modifiers(w, node), w.anonymous("function", node)
    listed = node.child_by_field_name("parameters")
    with w.function(index) as binding:
        if listed is not None and listed.type == "implicit_parameter":
            w.lambda_parameter(listed, NONE, expected)
        else:
            parameters(w, listed, expected)
        binding.type = types.of(w, node)
        result = w.project(expected, "result")
        block = after(node, "=>") if has_token(node, "=>") else child(node, "block")
        value = body(w, block, w.awaited(result) if "async" in words else result)
        if block is None or block.type == "block":
            value = w.sample(w.returns) if w.returns else w.null
        if "async" in words:
            value = w.builtin("_Task") if value == w.null else w.generic("Task", value)
        binding.value = value
    return w.add(Declared(index))


HANDLERS: Handlers = {
    **{
        f"{kind}_declaration": _method
        for kind in ("method", "constructor", "destructor", "indexer", "operator")
    },
    "conversion_operator_declaration": _method,
    "local_function_statement": _local_function,
    "extension_declaration": _extension_block,
    **dict.fromkeys(("property_declaration", "event_declaration"), _property),
    **dict.fromkeys(("field_declaration", "event_field_declaration"), _fields),
}
