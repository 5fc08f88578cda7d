"""Lower Kotlin's functions, constructors and properties."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import tree_sitter_kotlin
from tree_sitter import Language, Node, Parser

from lodemap_index.languages.kotlin import masks, types
from lodemap_index.languages.spec import COMPILED_AS
from lodemap_index.lowering.closures import ClosureWalker, after, child, children, keywords
from lodemap_index.lowering.typed import Given
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, Binding, Flag, Scope
from lodemap_index.model.exprs import CALLABLE, NONE, Builtin, Declared, Member, Super
from lodemap_index.model.facts import Role

_JVM_NAME = re.compile(rb'@(?:[gs]et:)?(?:kotlin\.jvm\.)?JvmName\((?:name = )?"([\w$-]+)"')


def given(node: Node | None) -> list[Given]:
    """The arguments in the brackets of a call."""
    listed = children(child(node, "value_arguments"), "value_argument")
    return [
        Given(inner[-1], inner[0] if has_token(argument, "=") else None)
        for argument in listed
        if (inner := parts(argument))
    ]


@contextmanager
def construction(w: ClosureWalker, node: Node, symbol: int = NONE) -> Iterator[None]:
    """Inside code that sees the parameters of the primary constructor."""
    with w.initializer(node, symbol):
        names = w.constructor_names.get(w.frame.owner, {})
        w.scope = w.open_scope(Scope("sequence", w.scope, dict(names)))
        yield


def note_compiled_names(w: ClosureWalker, node: Node, index: int) -> None:
    """Those that `@JvmName` gives a function, or a property's accessors."""
    names = w.scopes[w.bindings[index].scope].names
    for holder in (node, *children(node, "getter", "setter")):
        for listed in children(holder, "modifiers"):
            for name in _JVM_NAME.findall(w.data, *listed.byte_range):
                names.setdefault(COMPILED_AS + name.decode(), []).append(index)


def gathered(w: ClosureWalker, declared: int, flags: int) -> int:
    return w.add(Builtin("Array", (declared,))) if flags & Flag.REST else declared


def _receiver(node: Node) -> Node | None:
    return child(node, *types.NODES) if has_token(node, ".") else None


def _enter_extension(w: ClosureWalker, node: Node, index: int) -> None:
    """Make a declaration a member of its receiver too, and see that receiver from here on."""
    if (receiver := _receiver(node)) is None:
        return
    binding, number = w.bindings[index], w.extension(node, "")
    extension = w.bindings[number]
    extension.type = w.visit(receiver)
    w.scopes[extension.members].names[binding.name] = [index]
    binding.kind = "method" if binding.kind == "method" else "property"
    binding.flags |= Flag.FILE_ONLY if binding.flags & Flag.PRIVATE else 0
    if w.frame.owner == NONE:
        binding.scope = extension.members
    # The receiver decides the type parameters that it mentions, and the arguments the rest.
    mentioned = set(re.findall(r"\w+", w.text(receiver)))
    for expr in binding.type_params:
        declared = w.exprs[expr]
        assert isinstance(declared, Declared)
        if (parameter := w.bindings[declared.binding]).name in mentioned:
            extension.type_params += (expr,)
            if parameter.type == NONE and not types.shape(w, receiver):
                parameter.type = w.builtin("Any")
    binding.type_params = tuple([p for p in binding.type_params if p not in extension.type_params])
    binding.shape += (f"{types.shape(w, receiver)}.",)
    w.symbols[binding.symbol].owner = types.shape(w, receiver)
    w.frame = replace(w.frame, this=extension.type)
    w.see(extension.type)


def _function(w: ClosureWalker, node: Node) -> int:
    name, words = node.child_by_field_name("name") or node, keywords(w, node)
    is_member = w.frame.owner != NONE and not w.is_local
    with w.visibility("private" in words):
        index = w.define(
            name,
            "method" if is_member or _receiver(node) else "function",
            node,
            child(node, "function_body"),
            shown="method" if is_member else "function",
            space=CALLABLE,
            flags=Flag.OVERLOAD | (Flag.PRIVATE if "private" in words else 0),
        )
    note_compiled_names(w, node, index)
    with w.function(index):
        types.type_parameters(w, node, index)
        _enter_extension(w, node, index)
        _context_parameters(w, node)
        _signature_and_body(w, node)
    return NONE


def _context_parameters(w: ClosureWalker, node: Node) -> None:
    """A mask has left an annotation in their place. They are parsed apart, as a function's."""
    for annotation in children(child(node, "modifiers"), "annotation"):
        if not (clause := masks.CONTEXT.match(w.data, annotation.start_byte)):
            continue
        code = b"fun f".rjust(clause.start() + len(b"context")) + clause[0][len(b"context") :]
        root = Parser(Language(tree_sitter_kotlin.language())).parse(code).root_node
        listed = child(child(root, "function_declaration"), "function_value_parameters")
        for parameter in children(listed, "parameter"):
            declared, name = w.visit(child(parameter, *types.NODES)), child(parameter, "identifier")
            if name is not None and w.text(name) != "_":
                w.local(name, NONE, declared)


def _anonymous_function(w: ClosureWalker, node: Node) -> int:
    index = w.anonymous("function", node)
    with w.function(index):
        if (receiver := _receiver(node)) is not None:
            w.frame = replace(w.frame, this=w.visit(receiver))
            w.see(w.frame.this)
        _signature_and_body(w, node)
    return w.add(Declared(index))


def _signature_and_body(w: ClosureWalker, node: Node) -> None:
    binding = w.bindings[w.frame.function]
    _parameters(w, node)
    binding.type = w.visit(after(node, ":"))
    binding.value = _body(w, child(node, "function_body"), binding.type)


def _body(w: ClosureWalker, body: Node | None, declared: int) -> int:
    w.returning(declared)
    value = w.sequence(parts(body), declared)
    return NONE if body is None else value if has_token(body, "=") else w.null


def _parameters(w: ClosureWalker, node: Node) -> None:
    function, flags, declared = w.bindings[w.frame.function], 0, NONE
    for part in parts(child(node, "function_value_parameters")):
        if part.type == "parameter_modifiers":
            w.visit(part)
            flags = Flag.REST if "vararg" in w.text(part).split() else 0
        elif part.type == "parameter":
            named = child(part, *types.NODES)
            declared = w.visit(named)
            w.parameter(child(part, "identifier"), gathered(w, declared, flags), flags)
            function.shape += (types.shape(w, named),)
            flags = 0
        else:
            w.expecting(part, declared)
            for number in function.params[-1:]:
                w.bindings[number].flags |= Flag.OPTIONAL


def _constructor(w: ClosureWalker, node: Node) -> int:
    keywords(w, node)
    name, body = child(node, "constructor") or node, child(node, "block")
    index = w.define(
        name, "method", node, body, shown="constructor", flags=Flag.OVERLOAD, key=CONSTRUCT
    )
    with w.function(index):
        _parameters(w, node)
        delegation = child(node, "constructor_delegation_call")
        if (keyword := child(delegation, "this", "super")) and w.frame.owner != NONE:
            base = w.frame.this if keyword.type == "this" else w.add(Super(w.frame.owner))
            w.call(w.use(CONSTRUCT, keyword, Member(base, CONSTRUCT), Role.CALL), given(delegation))
        w.visit(body)
    return NONE


def bind_variables(w: ClosureWalker, node: Node | None, value: int, visible_from: int = 0) -> None:
    """A local variable, or several that take a value apart."""
    if node is not None and node.type == "multi_variable_declaration":
        for position, inner in enumerate(parts(node)):
            bind_variables(w, inner, w.part(value, position), visible_from)
    elif (name := child(node, "identifier")) is not None:
        w.local(name, value, w.visit(child(node, *types.NODES)), visible_from)


def _initial(w: ClosureWalker, node: Node, declared: int) -> int:
    if (delegate := child(node, "property_delegate")) is not None:
        return w.invoke(w.visit(after(delegate, "by")), "getValue", NONE, NONE)
    return w.expecting(after(node, "="), declared)


def _property(w: ClosureWalker, node: Node) -> int:
    words = keywords(w, node)
    variable = child(node, "variable_declaration", "multi_variable_declaration")
    name, named = child(variable, "identifier"), child(variable, *types.NODES)
    if name is None:
        bind_variables(w, variable, _initial(w, node, NONE), node.end_byte)
        return NONE
    if w.is_local:
        declared = w.visit(named)
        w.local(name, _initial(w, node, declared), declared, node.end_byte)
        return NONE
    with w.visibility("private" in words):
        index = w.stored(
            name,
            node,
            child(node, "getter", "setter", "property_delegate"),
            "constant" if "const" in words else "property",
            Flag.PRIVATE if "private" in words else 0,
        )
    note_compiled_names(w, node, index)
    binding = w.bindings[index]
    with w.initializer(node, binding.symbol):
        types.type_parameters(w, node, index)
        _enter_extension(w, node, index)
        _context_parameters(w, node)
        w.annotate(index, name, w.visit(named))
        with construction(w, node):
            binding.value = _initial(w, node, binding.type)
        for accessor in children(node, "getter", "setter"):
            _accessor(w, accessor, binding)
    return NONE


def _accessor(w: ClosureWalker, node: Node, held: Binding) -> None:
    keywords(w, node)
    value = held.value if held.type == NONE else held.type
    with w.initializer(node):
        w.implied_parameter("field", node, value)
        w.statements(children(node, *types.NODES))
        w.parameter(child(node, "identifier"), value)
        result = _body(w, child(node, "function_body"), held.type)
    if node.type == "getter" and held.value == NONE:
        held.value = result


def _initializer(w: ClosureWalker, node: Node) -> int:
    with construction(w, node):
        w.statements(parts(node))
    return NONE


def _annotation_call(w: ClosureWalker, node: Node) -> int:
    return w.call(types.reference(w, child(node, "user_type") or node), given(node))


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "function_declaration": _function,
    "anonymous_function": _anonymous_function,
    "secondary_constructor": _constructor,
    "property_declaration": _property,
    "anonymous_initializer": _initializer,
    "constructor_invocation": _annotation_call,
}
