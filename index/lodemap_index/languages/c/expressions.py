"""Lower expressions and statements."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.c import declarations, qt, types
from lodemap_index.languages.c.state import Lowering
from lodemap_index.lowering import typed, walker
from lodemap_index.lowering.typed import Given, giving
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.exprs import (
    ANY_SPACE,
    CALLABLE,
    NONE,
    VALUE,
    Builtin,
    Call,
    Constant,
    Declared,
    Either,
    Member,
    Name,
    Project,
)
from lodemap_index.model.facts import Role

_LABEL = CALLABLE
_NAMES = ("identifier", "qualified_identifier", "template_function")
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_TESTS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")
_BUILT_IN = ("&&", "||", "and", "or")


def _named(w: Lowering, node: Node, role: int = Role.READ) -> int:
    if node.type == "identifier":
        return w.name(node, role, w.value_space)
    return types.reference(w, node, role, w.value_space)[0]


def _member(w: Lowering, node: Node, role: int) -> tuple[int, list[int]]:
    base, field = w.field(node, "argument"), node.children[-1]
    if w.dialect != "cpp" or node.children[-2].type == "->":
        base = w.pointee(base)
    path = types.split(field)
    base = types.qualifiers(w, path)[-1] if path.qualifiers else base
    space = VALUE if w.dialect != "objc" else ANY_SPACE
    found = types.step(w, base, path.last, role, space)
    if w.in_macro and role != Role.CALL:  # Taken once the macro's arguments are known.
        found = w.add(Project(base, "item", w.add(Constant(w.text(field)))))
    return found, types.arguments(w, path.last)


def _call(w: Lowering, node: Node) -> int:
    function = node.children[0]
    if (name := _connected_name(w, node)) is not None:
        return _connection(w, node, name)
    given = [Given(argument) for argument in parts(node.child_by_field_name("arguments"))]
    w.mention_masked(node.child_by_field_name("arguments"))
    type_args: list[int] = []
    if function.type == "template_function" and w.text(function.children[0]) in _CASTS:
        w.field(node, "arguments")
        return next(iter(types.arguments(w, function)), NONE)
    if function.type == "field_expression":
        callee, type_args = _member(w, function, Role.CALL)
    elif function.type in _NAMES:
        callee, type_args = types.reference(w, function, Role.CALL, w.value_space)
    else:
        callee = w.visit(function)
    call = w.call(callee, given, type_args)
    if w.dialect == "c" and isinstance(head := w.exprs[callee], Name | Member):
        head.applied = NONE  # There are no overloads to choose among.
    return call


def _connected_name(w: Lowering, call: Node) -> Node | None:
    """The member in Qt's `SIGNAL(name(int))`, which `qt.py` has rewritten as a sum."""
    if call.children[0].type != "identifier" or w.text(call.children[0]) not in qt.CONNECTORS:
        return None
    signature = first_part(call.children[-1])
    if signature is None or signature.type != "binary_expression":
        return None
    return signature.children[0] if w.text(signature.children[1]) == "(" else None


def _connection(w: Lowering, call: Node, name: Node) -> int:
    """A member of the argument before it. Qt looks it up as it runs, so an heir may declare it."""
    w.name(call.children[0], Role.CALL)
    before = call.prev_named_sibling
    if before is not None and before.type == "call_expression" and _connected_name(w, before):
        head = call.parent and call.parent.prev_sibling  # With no receiver, `connect` has its own.
        is_ours = head is not None and w.text(head) == "connect"
        receiver = w.frame.this if is_ours else NONE
    else:
        receiver = w.pointee(w.again(Lowering.visit, before)) if before else NONE
    declared, unknown = (w.add(Member(base, w.text(name), VALUE)) for base in (receiver, NONE))
    member = Member(w.add(Either(declared, receiver, unknown)), w.text(name), VALUE)
    found = w.use(member.name, name, member)
    member.applied = w.add(Call(found, (NONE,) * qt.parameter_count(w.source.code, name.end_byte)))
    return w.pointer(w.builtin("_char"))


def _new(w: Lowering, node: Node) -> int:
    w.field(node, "placement")
    w.field(node, "declarator")
    written, listed = node.child_by_field_name("type"), node.child_by_field_name("arguments")
    if written is None or written.type not in ("type_identifier", "template_type", *_NAMES):
        w.visit(listed)
        return w.pointer(w.visit(written))
    head, args = types.reference(w, written, Role.CALL, w.type_space)
    made = w.typed(head, args)
    if listed is not None and any(part.type == "initializer_pair" for part in parts(listed)):
        w.expecting(listed, made)
    else:
        w.call(w.add(Project(made, "class")), map(Given, parts(listed)), head=head)
    return w.pointer(made)


def _target(w: Lowering, node: Node) -> int:
    if node.type == "field_expression":
        return _member(w, node, Role.WRITE)[0]
    return _named(w, node, Role.WRITE) if node.type in _NAMES else w.visit(node)


def _assignment(w: Lowering, node: Node) -> int:
    target = _target(w, node.children[0])
    value = w.expecting(node.child_by_field_name("right"), target)
    _operator(w, node.child_by_field_name("operator"), target, (value,))
    return target


def _operator(w: Lowering, sign: Node | None, left: int, args: tuple[int, ...]) -> int:
    """The call of a member operator. With none, any free operator of that sign is possible."""
    if w.dialect != "cpp" or sign is None or left == NONE or sign.type in _BUILT_IN:
        return NONE
    if isinstance(w.exprs[left], Builtin):
        return NONE
    name = f"operator{'[]' if sign.type == '[' else sign.type}"
    method = Member(left, name, VALUE)
    found = w.add(method)
    method.applied = w.add(Call(found, args))
    otherwise = w.null
    if args and sign.type not in ("=", "["):
        is_plain = w.add(Member(left, "_plain"))
        otherwise = w.add(Either(is_plain, w.null, w.any_function(name)))
    w.use(name, sign, Either(found, found, otherwise), Role.CALL)
    return method.applied


def _binary(w: Lowering, node: Node) -> int:
    chain = [node]
    while (inner := chain[-1].children[0]).type == "binary_expression":
        chain.append(inner)
    left = w.visit(inner)
    for link in reversed(chain):
        sign, right = link.child_by_field_name("operator"), w.field(link, "right")
        call = w.exprs[called := _operator(w, sign, left, (right,))]
        if sign is not None and sign.type in _TESTS:
            left = w.builtin("_bool")
        elif called != NONE and isinstance(call, Call):
            left = w.add(Either(call.callee, called, left))
    return left


def _update(w: Lowering, node: Node) -> int:
    target = _target(w, node.child_by_field_name("argument") or node.children[0])
    _operator(w, node.child_by_field_name("operator"), target, ())
    return target


def _pointer(w: Lowering, node: Node) -> int:
    operand = w.field(node, "argument")
    if node.children[0].type == "&":
        return w.pointer(operand)
    _operator(w, node.children[0], operand, ())
    return w.add(Project(operand, "entered"))


def _subscript(w: Lowering, node: Node) -> int:
    base, listed = w.field(node, "argument"), node.child_by_field_name("indices")
    index = w.field(node, "index") if listed is None else walker.last_part(w, listed)
    _operator(w, listed and listed.children[0], base, (index,))
    element = w.add(Project(base, "item"))
    # An Objective-C collection is itself behind a pointer, and may hold anything.
    return NONE if w.dialect == "objc" else element


def _cast(w: Lowering, node: Node) -> int:
    declared = types.of(w, node.child_by_field_name("type"))
    w.expecting(node.child_by_field_name("value"), declared)
    return declared


def _initializers(w: Lowering, node: Node, expected: int) -> int:
    element = NONE
    for part in parts(node):
        if part.type == "initializer_pair":
            place = expected
            for designator in part.children_by_field_name("designator"):
                if designator.type.startswith("field_"):
                    place = w.member(place, first_part(designator) or designator, Role.KEY, VALUE)
                else:
                    w.visit(designator)
                    place = w.add(Project(place, "item"))
            w.expecting(part.child_by_field_name("value"), place)
        elif part.type == "initializer_list":
            element = w.add(Project(expected, "item")) if element == NONE else element
            _initializers(w, part, element)
        elif part.type != "number_literal":
            w.visit(part)
    return NONE


def _conditional(w: Lowering, node: Node) -> int:
    w.field(node, "condition")
    return w.union([w.field(node, "consequence"), w.field(node, "alternative")])


def closure(w: Lowering, node: Node, listed: Node | None, expected: int) -> int:
    index = w.anonymous("function", node)
    with w.function(index) as binding:
        types.parameters(w, listed, expected)
        after = listed.parent if listed is not None else None
        for part in parts(after):
            if part.type == "trailing_return_type":
                binding.type = w.visit(part)
        declarations.function_body(w, node.children[-1])
        binding.value = w.sample(w.returns)
    return w.add(Declared(index))


def _lambda(w: Lowering, node: Node, expected: int) -> int:
    declarator = node.child_by_field_name("declarator")
    with w.block():
        for capture in parts(node.child_by_field_name("captures")):
            if (name := capture.child_by_field_name("left")) is not None:
                w.local(name, w.field(capture, "right"), after=capture.end_byte)
            else:
                w.visit(capture)
        return closure(
            w, node, declarator and declarator.child_by_field_name("parameters"), expected
        )


def _offset(w: Lowering, node: Node) -> int:
    w.member(w.field(node, "type"), node.child_by_field_name("member") or node, space=VALUE)
    return w.builtin("_long")


def _number(w: Lowering, node: Node) -> int:
    return w.builtin("_float" if b"." in w.data[node.start_byte : node.end_byte] else "_int")


def _constant(w: Lowering, node: Node) -> int:
    """The grammar takes `NULL`, `TRUE` and `FALSE` for keywords, though they are macros."""
    if w.text(node).isupper():
        w.name(node)
    return w.null if node.type == "null" else w.builtin("_bool")


def _text(w: Lowering, node: Node) -> int:
    if node.type == "concatenated_string":
        w.mention(*node.byte_range)
    return w.pointer(w.builtin("_char"))


def _range_for(w: Lowering, node: Node) -> int:
    with w.block():
        w.field(node, "initializer")
        element = w.add(Project(w.field(node, "right"), "element"))
        written = node.child_by_field_name("type")
        found = types.declarator(w, node.child_by_field_name("declarator"), types.of(w, written))
        if found.name is not None and found.name.type == "structured_binding_declarator":
            declarations.unpack(w, found.name, element)
        elif found.name is not None:
            is_deduced = written is not None and written.type == "placeholder_type_specifier"
            w.local(
                found.name,
                element,
                NONE if is_deduced else found.type,
                node.children[-1].start_byte,
            )
        w.field(node, "body")
    return NONE


def _catch(w: Lowering, node: Node) -> int:
    with w.block():
        for part in parts(node):
            for caught in parts(part) if part.type == "parameter_list" else [part]:
                declared = w.visit(caught) if caught.type != "parameter_declaration" else None
                if declared is None:
                    declared = types.of(w, caught.child_by_field_name("type"))
                    found = types.declarator(w, caught.child_by_field_name("declarator"), declared)
                    if found.name is not None:
                        w.local(found.name, NONE, found.type)
    return NONE


def _block(w: Lowering, node: Node) -> int:
    """A block's value is its last statement's, where it is used as an expression."""
    with w.block():
        children, value = node.named_children, NONE
        if w.mention_masked(node):
            line = w.data.count(b"\n", 0, node.start_byte) + 1
            w.problem = w.problem or f"syntax error in the body at line {line}"
        if w.frame.function == NONE:  # A body whose head was not understood.
            with w.function(w.anonymous("function", node)):
                w.statements(children)
        elif children and children[-1].type == "expression_statement":
            w.statements(children[:-1])
            value = walker.last_part(w, children[-1])
        else:
            w.statements(children)
        w.places.append((*node.byte_range, w.scope))
    return value


def _label(w: Lowering, node: Node) -> int:
    parent = node.parent
    if parent is not None and parent.type == "labeled_statement":
        if w.labels != NONE:
            w.bindings[w.declare(node, "constant", w.labels)].space = _LABEL
    else:
        w.name(node, space=_LABEL)
    return NONE


def _if(w: Lowering, node: Node) -> int:
    """A chain of `else if`s is walked in a loop, since it may be very long."""
    with w.block():
        link: Node | None = node
        while link is not None and link.type == "if_statement":
            w.field(link, "condition")
            w.field(link, "consequence")
            link = first_part(link.child_by_field_name("alternative"))
        w.visit(link)
    return NONE


CONTEXTUAL: dict[str, Callable[[Lowering, Node, int], int]] = {
    "initializer_list": _initializers,
    "lambda_expression": _lambda,
}
HANDLERS: dict[str, Callable[[Lowering, Node], int]] = {
    **dict.fromkeys(_NAMES, _named),
    **dict.fromkeys(("cast_expression", "compound_literal_expression"), _cast),
    **dict.fromkeys(("parenthesized_expression", "comma_expression"), walker.last_part),
    **dict.fromkeys(("string_literal", "concatenated_string"), _text),
    **dict.fromkeys(("for_statement", "while_statement", "switch_statement"), typed.block),
    "this": lambda w, node: w.pointer(w.frame.this),
    "field_identifier": lambda w, node: w.member(NONE, node),
    "field_expression": lambda w, node: _member(w, node, Role.READ)[0],
    "call_expression": _call,
    "new_expression": _new,
    "assignment_expression": _assignment,
    "binary_expression": _binary,
    "update_expression": _update,
    "unary_expression": lambda w, node: giving("_bool" if node.children[0].type == "!" else "_int")(
        w, node
    ),
    "pointer_expression": _pointer,
    "subscript_expression": _subscript,
    "conditional_expression": _conditional,
    "offsetof_expression": _offset,
    "sizeof_expression": giving("_long"),
    "number_literal": _number,
    "char_literal": walker.literal("_char"),
    "true": _constant,
    "false": _constant,
    "null": _constant,
    "compound_statement": _block,
    "if_statement": _if,
    "for_range_loop": _range_for,
    "catch_clause": _catch,
    "return_statement": typed.returns,
    "statement_identifier": _label,
}
