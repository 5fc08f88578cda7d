"""Lower PHP's expressions. A property's name, like a variable's, starts with `$`."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.php import callables, declarations, types
from lodemap_index.languages.php.names import NAMES, PhpWalker
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import Proof, first_part, has_token, parts
from lodemap_index.model.exprs import CALLABLE, NONE, VALUE, Builtin, Call, Keyword, Project, Self
from lodemap_index.model.facts import Role

_ACCESSES = ("member_access_expression", "nullsafe_member_access_expression")
_SUPERGLOBALS = ("$GLOBALS", "$_GET", "$_POST", "$_SERVER", "$_SESSION", "$_COOKIE", "$_FILES")


def _variable(w: PhpWalker, node: Node) -> int:
    name = w.text(node)
    if name == "$this":
        return w.frame.this
    if name in w.variables:
        return w.name(node)
    if name not in _SUPERGLOBALS:  # It is filled through a reference, or by the including file.
        w.assign(node, NONE, node.start_byte)
    return NONE


def _arguments(w: PhpWalker, callee: int, listed: Node | None, constructs: bool = False) -> Call:
    call = Call(callee, constructs=constructs)
    for argument in parts(listed):
        keyword, inner = argument.child_by_field_name("name"), parts(argument)
        call.args += (w.visit(inner[-1] if inner else None),)
        call.spreads = call.spreads or any(part.type == "variadic_unpacking" for part in inner)
        if keyword is not None:
            call.keywords += (name := f"${w.text(keyword)}",)
            w.use(name, keyword, Keyword(w.add(call), name), Role.KEY)
    return call


def _called(w: PhpWalker, callee: int, node: Node) -> int:
    listed = node.child_by_field_name("arguments")
    if [part.type for part in parts(listed)] == ["variadic_placeholder"]:
        return callee
    return w.result(callee, _arguments(w, callee, listed))


def _function_call(w: PhpWalker, node: Node) -> int:
    function = node.children[0]
    if function.type not in NAMES:
        return _called(w, w.visit(function), node)
    first = first_part(first_part(node.child_by_field_name("arguments")))
    if w.text(function).lstrip("\\") == "define" and first and first.type.endswith("string"):
        match parts(first):
            case [name] if w.text(name).isidentifier():
                declarations.defined_constant(w, node, name)
    if w.text(function).lstrip("\\") == "assert":
        w.assume(condition(w, first)[0])
        return NONE
    callee = w.reference(function, CALLABLE, Role.CALL)
    if first and w.text(function) in ("describe", "it", "test") and w.frame.owner == NONE:
        with w.inside(w.frame, declarations.pest_test(w, node, first)):
            return _called(w, callee, node)
    return _called(w, callee, node)


def _method_call(w: PhpWalker, node: Node) -> int:
    first, name = node.children[0], node.child_by_field_name("name")
    base = w.instance(first) if node.type == "scoped_call_expression" else w.visit(first)
    if name is None or name.type != "name":
        w.visit(name)
        return _called(w, NONE, node)
    return _called(w, w.method(base, name, Role.CALL), node)


def _creation(w: PhpWalker, node: Node) -> int:
    if (named := first_part(node)) is None:
        return NONE
    if named.type == "anonymous_class":
        index = w.anonymous("class", named)
        declarations.class_body(w, named, index)
        made, node = w.add(Self(index)), named
    else:
        made = w.instance(named, Role.CALL)
        if w.relative(w.text(named)) is not None:
            w.access(made, "__construct", named, Role.CALL)
    listed = next((child for child in node.children if child.type == "arguments"), None)
    _arguments(w, w.add(Project(made, "class")), listed, constructs=True)
    return made


def _property(w: PhpWalker, node: Node, role: int = Role.READ, value: int = NONE) -> int:
    first, name = node.children[0], node.child_by_field_name("name")
    is_static = node.type not in _ACCESSES
    base = w.instance(first) if is_static else w.visit(first)
    if name is None or name.type != ("variable_name" if is_static else "name"):
        w.visit(name)
        return NONE
    if role == Role.WRITE and w.text(first) == "$this" and w.frame.owner != NONE and not is_static:
        w.current.assigned.append((name, value))
    return w.access(base, "$" + w.text(name).removeprefix("$"), name, role, value)


def _class_constant(w: PhpWalker, node: Node) -> int:
    base, name = w.instance(node.children[0]), node.children[-1]
    if w.text(name).lower() == "class":
        return w.add(Project(base, "class"))
    if name.type == "name" and not name.named_child_count:
        return w.member(base, name, space=VALUE)
    w.statements(name.named_children)
    return NONE


def store(w: PhpWalker, target: Node, value: int, after: int, until: int = 0) -> None:
    if target.type == "variable_name" and w.text(target) != "$this":
        w.assign(target, value, after, until)
    elif target.type in (*_ACCESSES, "scoped_property_access_expression"):
        _property(w, target, Role.WRITE, value)
    elif target.type in ("list_literal", "by_ref"):
        for part in parts(target):
            if part.next_sibling is not None and part.next_sibling.type == "=>":
                w.visit(part)
            else:
                store(w, part, value if target.type == "by_ref" else NONE, after, until)
    else:
        w.visit(target)


def _assignment(w: PhpWalker, node: Node) -> int:
    target, value = node.children[0], w.field(node, "right")
    until, statement = 0, node.parent
    if statement is not None and statement.type == "expression_statement":
        if doc := types.documented(types.tags(w, statement), "var", "", w.text(target)):
            value = types.from_doc(w, doc)
        if node.type == "assignment_expression" and (run := statement.parent) is not None:
            is_run = run.type in ("compound_statement", "program", "colon_block", "case_statement")
            until = run.end_byte if is_run else 0
    store(w, target, value, node.end_byte, until)
    return value


def condition(w: PhpWalker, node: Node | None) -> tuple[list[Proof], list[Proof]]:
    """Lowers a test, and returns what it proves where it holds and where it fails."""
    if node is None:
        return [], []
    if node.type == "parenthesized_expression":
        return condition(w, first_part(node))
    if node.type == "unary_op_expression" and has_token(node, "!"):
        holds, fails = condition(w, node.children[-1])
        return fails, holds
    sign = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if sign is None or left is None or right is None:
        w.visit(node)
    elif sign.type == "instanceof":
        w.visit(left)
        classes = w.add(Project(w.instance(right), "class"))
        return [Proof(w.text(left), "class", classes, True)] if right.type in NAMES else [], []
    elif sign.type in ("&&", "and", "||", "or"):
        side, outer = sign.type in ("||", "or"), w.proofs
        w.assume(proved := condition(w, left)[side])
        proved += condition(w, right)[side]
        w.proofs = outer
        return ([], proved) if side else (proved, [])
    else:
        w.visit(node)
    return [], []


def _binary(w: PhpWalker, node: Node) -> int:
    if any(has_token(node, sign) for sign in ("instanceof", "&&", "and", "||", "or")):
        condition(w, node)
        return w.null
    operands = []
    # A long concatenation nests to the left, too deeply to recurse into.
    while (left := node.children[0]).type == "binary_expression" and has_token(left, "."):
        operands.append(node.children[-1])
        node = left
    values = [w.visit(operand) for operand in (left, node.children[-1], *reversed(operands))]
    return w.union(values) if has_token(node, "??") else w.null


def _conditional(w: PhpWalker, node: Node) -> int:
    body, outer = node.child_by_field_name("body"), w.proofs
    if body is None:
        return w.union([w.field(node, "condition"), w.field(node, "alternative")])
    w.assume(condition(w, node.child_by_field_name("condition"))[0])
    value, w.proofs = w.visit(body), outer
    return w.union([value, w.field(node, "alternative")])


def _subscript(w: PhpWalker, node: Node) -> int:
    base, *keys = parts(node)
    value = w.visit(base)
    if node.parent is None or node.parent.type not in ("encapsed_string", "heredoc_body"):
        w.statements(keys)
    else:  # In a string, a bare key is text.
        w.statements(key for key in keys if key.type != "name")
    return w.add(Project(value, "item"))


def _array(w: PhpWalker, node: Node) -> int:
    # More may be put in it later, so the elements that it starts with are not all.
    elements = [walker.last_part(w, element) for element in parts(node)]
    if len(elements) == 2:
        callables.in_array(w, node, elements[0])
    return w.add(Builtin("_array", (w.sample([*elements, NONE]),)))


def _string(w: PhpWalker, node: Node) -> int:
    callables.in_string(w, node)
    if node.type == "string":
        return w.null
    w.statements(node.named_children)
    return NONE


HANDLERS: dict[str, Callable[[PhpWalker, Node], int]] = {
    "variable_name": _variable,
    "function_call_expression": _function_call,
    **dict.fromkeys(
        ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"),
        _method_call,
    ),
    **dict.fromkeys(("object_creation_expression", "attribute"), _creation),
    **dict.fromkeys((*_ACCESSES, "scoped_property_access_expression"), _property),
    "class_constant_access_expression": _class_constant,
    **dict.fromkeys(
        [f"{how}assignment_expression" for how in ("", "reference_", "augmented_")], _assignment
    ),
    "binary_expression": _binary,
    "conditional_expression": _conditional,
    "subscript_expression": _subscript,
    "array_creation_expression": _array,
    **dict.fromkeys(
        ("parenthesized_expression", "clone_expression", "error_suppression_expression"),
        walker.last_part,
    ),
    **dict.fromkeys(("null", "boolean", "integer", "float"), walker.null),
    **dict.fromkeys(("string", "encapsed_string"), _string),
}
