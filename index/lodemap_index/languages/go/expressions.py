"""Lower Go's expressions."""

from collections.abc import Callable

from msgspec.structs import replace
from tree_sitter import Node

from lodemap_index.languages.go import types
from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import Given, TypedWalker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Either, Member, Name, Project, Typed
from lodemap_index.model.facts import Role


def _selector(w: TypedWalker, node: Node, role: int = Role.READ) -> int:
    return w.member(w.visit(node.children[0]), node.children[-1], role)


def _call(w: TypedWalker, node: Node) -> int:
    function, arguments = node.children[0], parts(node.children[-1])
    if function.type == "identifier" and w.text(function) in ("make", "new") and arguments:
        w.name(function, Role.CALL)
        return _allocation(w, arguments)
    if function.type == "identifier" and w.text(function) == "append" and w.find("append") == NONE:
        # Its declaration in the standard library is only documentation, and not generic.
        w.name(function, Role.CALL)
        return _first(w, node.children[-1])
    if function.type == "index_expression":
        callee, index = _callee(w, function.children[0]), w.field(function, "index")
        is_named = index != NONE and isinstance(w.exprs[index], Name | Member)
        return _bracketed_call(w, callee, [w.add(Typed(index))] if is_named else [], arguments)
    callee = _callee(w, function)
    type_args = [w.visit(arg) for arg in parts(node.child_by_field_name("type_arguments"))]
    return w.call(callee, map(Given, arguments), type_args)


def _callee(w: TypedWalker, node: Node) -> int:
    if node.type == "selector_expression":
        return _selector(w, node, Role.CALL)
    return w.name(node, Role.CALL) if node.type == "identifier" else w.visit(node)


def _conversion(w: TypedWalker, node: Node) -> int:
    """The grammar takes every `f[x](a)` with one argument for a conversion."""
    target, *operands = parts(node)
    if target.type != "generic_type":
        return _first(w, node)
    callee = types.reference(w, target.children[0], Role.CALL)
    return _bracketed_call(w, callee, [w.visit(a) for a in parts(target.children[-1])], operands)


def _bracketed_call(w: TypedWalker, head: int, type_args: list[int], arguments: list[Node]) -> int:
    """In `f[x](a)`, only what `f` is can say whether `x` is an index or a type argument."""
    is_container, item = w.add(Member(head, "_item")), w.add(Project(head, "item"))
    return w.call(w.add(Either(is_container, item, head)), map(Given, arguments), type_args)


def _allocation(w: TypedWalker, arguments: list[Node]) -> int:
    """`make` and `new` take a type, and `new` a value too. A pointer is what it points at."""
    made, *_ = [w.visit(argument) for argument in arguments]
    typed = w.exprs[made] if made != NONE else None
    named = w.exprs[typed.name] if isinstance(typed, Typed) and typed.name != NONE else None
    if isinstance(named, Name | Member):  # Syntax cannot tell whether this is a type's name.
        as_type, value = (w.add(replace(named, space=space)) for space in (TYPE, VALUE))
        return w.add(Either(as_type, made, w.add(Either(value, value, made))))
    return made


def _composite(w: TypedWalker, node: Node) -> int:
    made = w.field(node, "type")
    is_imported = node.children[0].type == "qualified_type"
    _elements(w, node.children[-1], made, is_imported)
    return made


def _elements(w: TypedWalker, body: Node, made: int, is_imported: bool = False) -> None:
    element = w.add(Project(made, "element"))
    embeds, has_keys = w.add(Member(made, types.EMBEDS)), w.add(Member(made, "_key"))
    is_container = w.add(Either(embeds, NONE, has_keys))
    for entry in parts(body):
        key, value = (
            (entry.children[0], entry.children[-1])
            if entry.type == "keyed_element"
            else (None, entry)
        )
        name = first_part(key)
        if name is not None and is_imported and w.text(name)[:1].islower():
            w.visit(name)  # Another package's fields can be set only if exported.
        elif name is not None and name.type == "identifier":
            # In a map or a slice, a key is a value; only the type can say which this is.
            text = w.text(name)
            field, variable = w.add(Member(made, text)), w.add(Name(text, w.scope, name.start_byte))
            w.use(text, name, Either(is_container, variable, field), Role.KEY)
        elif name is not None:
            _element(w, name, w.invoke(made, "_key") if name.type == "literal_value" else NONE)
        _element(w, first_part(value) or value, element)


def _element(w: TypedWalker, node: Node, expected: int) -> None:
    if node.type == "literal_value":
        _elements(w, node, expected)
    else:
        w.visit(node)


def _index(w: TypedWalker, node: Node) -> int:
    operand = w.field(node, "operand")
    w.field(node, "index")
    return w.add(Project(operand, "item"))


def _first(w: TypedWalker, node: Node) -> int:
    """A slice, a sum or a conversion has the type of its first part."""
    first, *_ = [w.visit(part) for part in parts(node)] or [NONE]
    return first


def _unary(w: TypedWalker, node: Node) -> int:
    operand = walker.last_part(w, node)
    return w.add(Project(operand, "element")) if has_token(node, "<-") else operand


def _binary(w: TypedWalker, node: Node) -> int:
    left, right = w.field(node, "left"), w.field(node, "right")
    return right if left == w.builtin("int") else left


def _predeclared(w: TypedWalker, node: Node) -> int:
    """The grammar has these for keywords, but they are names."""
    w.name(node)
    return w.null if node.type == "nil" else w.builtin("int") if node.type == "iota" else NONE


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    "identifier": TypedWalker.name,
    "selector_expression": _selector,
    "call_expression": _call,
    "composite_literal": _composite,
    "index_expression": _index,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "type_conversion_expression": _conversion,
    **dict.fromkeys(("slice_expression", "type_instantiation_expression"), _first),
    **dict.fromkeys(("parenthesized_expression", "type_assertion_expression"), walker.last_part),
    **dict.fromkeys(("int_literal", "float_literal", "rune_literal"), walker.literal("int")),
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), walker.literal("string")),
    **dict.fromkeys(("nil", "iota", "true", "false"), _predeclared),
}
