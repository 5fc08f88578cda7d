"""Lower C#'s names, member accesses, calls and object creations."""

from tree_sitter import Node

from lodemap_index.languages.csharp import types
from lodemap_index.languages.csharp.scanning import INDEXER
from lodemap_index.languages.csharp.state import (
    STATIC,
    Contextual,
    CSharpWalker,
    Handlers,
    child,
    children,
    type_space,
)
from lodemap_index.lowering.typed import Given
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import CONSTRUCT
from lodemap_index.model.exprs import CALLABLE, NONE, TYPE, VALUE, Either, Member, Name, Typed
from lodemap_index.model.facts import Role

NAMED = ("identifier", "generic_name", "member_access_expression", "member_binding_expression")
# A bit that no member has: in `CALLABLE` alone, a field would be its own accessor, not a delegate.
_INVOKED = CALLABLE | 1 << 30
_UNWRAPS = ("Value", "GetValueOrDefault")


def given(listed: Node | None) -> list[Given]:
    arguments = [each for each in children(listed, "argument") if each.child_count]
    return [Given(_value(each), each.child_by_field_name("name")) for each in arguments]


def _value(argument: Node) -> Node:
    return next((each for each in reversed(argument.children) if not each.is_extra), argument)


def call(w: CSharpWalker, callee: int, listed: Node | None) -> int:
    return w.call(callee, given(listed))


def _last(node: Node) -> Node:
    return node.child_by_field_name("name") or node


def access(w: CSharpWalker, node: Node, role: int, space: int) -> int:
    """One of `NAMED`, without its type arguments."""
    name = types.identifier(_last(node))
    if node.type in ("identifier", "generic_name"):
        return w.name(name, role, space)
    is_bound = node.type == "member_binding_expression"
    base = w.conditional if is_bound else _receiver(w, node.children[0], w.text(name))
    index = w.use(w.text(name), name, Member(base, w.text(name), space, scope=w.scope), role)
    if w.text(name) in _UNWRAPS and role == Role.READ:
        # `T?` is lowered as `T`, since syntax does not tell a struct from a class.
        return w.add(Either(index, index, w.union([base, index])))
    owner = w.exprs[base] if role == Role.READ and base != NONE else None
    if isinstance(owner, Either) and isinstance(w.exprs[owner.then], Name):
        # A static member of a library's type, such as an enum's, is often of that type.
        return w.add(Either(base, index, w.union([index, w.add(Typed(owner.then))])))
    return index


def _receiver(w: CSharpWalker, node: Node, member: str) -> int:
    if node.type not in NAMED:
        return w.visit(node)
    if count := types.arity(_last(node)):
        head = access(w, node, Role.READ, type_space(count))
        return w.static(w.typed(head, types.arguments(w, _last(node))))
    text = w.text(node) if node.type == "identifier" else ""
    if not text[:1].isupper():
        return access(w, node, Role.READ, VALUE | TYPE)
    # In `Color Color`, the member after the dot decides between the type and the property.
    named, either = (w.add(Name(text, w.scope, node.start_byte, s)) for s in (TYPE, VALUE | TYPE))
    return w.use(text, node, Either(w.add(Member(named, member, STATIC)), named, either))


def _read(w: CSharpWalker, node: Node) -> int:
    count = types.arity(_last(node))
    space = CALLABLE | (type_space(count) if count else VALUE | TYPE)
    value = access(w, node, Role.READ, space)
    types.arguments(w, _last(node))
    return value


def _invocation(w: CSharpWalker, node: Node) -> int:
    function, listed = node.children[0], node.child_by_field_name("arguments")
    if function.type not in NAMED:
        return call(w, w.visit(function), listed)
    if function.type == "identifier" and w.text(function) == "nameof":
        w.visit(listed)
        return w.builtin("String")
    space = VALUE | CALLABLE if function.type == "identifier" else _INVOKED
    callee = access(w, function, Role.CALL, space)
    return w.call(callee, given(listed), types.arguments(w, _last(function)))


def _conditional_access(w: CSharpWalker, node: Node) -> int:
    outer, value = w.conditional, w.field(node, "condition")
    w.conditional = value
    result = w.visit(parts(node)[-1])
    w.conditional = outer
    return result


def _indexed(w: CSharpWalker, base: int, listed: Node) -> int:
    arguments = given(listed)
    if any(each.value.type == "range_expression" for each in arguments):
        w.statements([each.value for each in arguments])
        return base
    return w.call(w.use(INDEXER, listed.children[0], Member(base, INDEXER, _INVOKED)), arguments)


def _element(w: CSharpWalker, node: Node) -> int:
    return _indexed(w, w.field(node, "expression"), node.child_by_field_name("subscript") or node)


def _creation(w: CSharpWalker, node: Node) -> int:
    named, listed = node.child_by_field_name("type") or node, child(node, "argument_list")
    if named.type in types.NAMES:
        head = types.reference(w, named, Role.CALL)
        made = w.typed(head, types.arguments(w, named))
        w.call(w.static(made), given(listed), head=head)
    else:
        made = types.lower(w, named)
        w.visit(listed)
    initializer(w, child(node, "initializer_expression"), made)
    return made


def _implicit_creation(w: CSharpWalker, node: Node, expected: int) -> int:
    """Its value stays unknown, since it fits whichever overload it is passed to."""
    callee = w.use(CONSTRUCT, node.children[0], Member(expected, CONSTRUCT), Role.CALL)
    call(w, callee, child(node, "argument_list"))
    initializer(w, child(node, "initializer_expression"), expected)
    return NONE


def initializer(w: CSharpWalker, node: Node | None, made: int) -> int:
    for entry in parts(node):
        key = entry.child_by_field_name("left") if entry.type == "assignment_expression" else None
        if key is not None and key.type == "identifier":
            w.expecting(entry.child_by_field_name("right"), w.member(made, key, Role.WRITE, VALUE))
        elif key is not None and key.type == "element_binding_expression":
            w.expecting(entry.child_by_field_name("right"), _indexed(w, made, key))
        elif entry.type in w.contextual:
            values = parts(entry) if entry.type == "initializer_expression" else [entry]
            w.call(w.add(Member(made, "Add", _INVOKED, scope=w.scope)), map(Given, values))
        else:
            w.visit(entry)
    return NONE


def _with(w: CSharpWalker, node: Node) -> int:
    value = w.visit(node.children[0])
    for entry in children(node, "with_initializer"):
        w.expecting(_value(entry), w.member(value, entry.children[0], Role.WRITE, VALUE))
    return value


CONTEXTUAL: Contextual = {
    "implicit_object_creation_expression": _implicit_creation,
    "initializer_expression": initializer,
}
HANDLERS: Handlers = {
    **dict.fromkeys(NAMED, _read),
    "invocation_expression": _invocation,
    "conditional_access_expression": _conditional_access,
    "element_access_expression": _element,
    "element_binding_expression": lambda w, node: _indexed(w, w.conditional, node),
    "object_creation_expression": _creation,
    "with_expression": _with,
    "argument": lambda w, node: w.visit(_value(node)),
}
