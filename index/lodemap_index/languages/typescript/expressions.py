"""Lower TypeScript and JavaScript expressions, with test titles."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from lodemap_index.languages.typescript import (
    assignments,
    functions,
    global_names,
    imports,
    jsx,
    members,
    reflection,
    wrappers,
)
from lodemap_index.languages.typescript.conditions import proofs
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import (
    NONE,
    TYPE,
    VALUE,
    Argument,
    Builtin,
    Call,
    Constant,
    Declared,
    Either,
    Items,
    Member,
    Name,
    Project,
    Super,
    Typed,
)
from lodemap_index.model.facts import Role

_TEST = re.compile(r"[xf]?(describe|it|test|suite|context|specify)(\.\w+)*($|[(`])")
_LONGEST_CALLEE = 24
_LONGEST_TUPLE = 12
_MOST_OPTIONS = 100
_LONGEST_TITLE = 200
_ARITHMETIC = ("-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", ">>>")
_LINKS = ("member_expression", "call_expression")
_UNARY = {"!": "Boolean", "delete": "Boolean", "typeof": "String"}


def _member(w: ScriptWalker, node: Node, role: int = Role.READ) -> int:
    if w.data.startswith(b"import(", node.start_byte) and imports.is_in_a_type(node):
        return imports.imported_type(w, node)
    children = node.children
    if global_names.is_global_object(w, children[0]):
        w.visit(children[0])
        return global_names.read(w, children[-1], role)
    base, name = w.visit(children[0]), children[-1]
    if w.text(name) == "prototype":
        return w.add(Project(base, "instance"))
    if children[0].end_byte - node.start_byte < 15 and w.text(children[0]) in imports.OWN_EXPORTS:
        base = w.add(imports.OWN_MODULE)
    index = w.member(base, name, role, VALUE)
    return w.narrowed(w.text(node), index) if w.proofs else index


def _callee(w: ScriptWalker, node: Node | None) -> int:
    if node is not None and node.type == "identifier":
        return w.name(node, Role.CALL, VALUE)
    if node is not None and node.type == "member_expression":
        return _member(w, node, Role.CALL)
    if node is not None and node.type == "super":
        return w.add(Member(w.visit(node), "constructor"))
    return w.visit(node)


def _call(w: ScriptWalker, node: Node, expected: int) -> int:
    function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    if not w.data.startswith(b"await ", node.start_byte):
        return _call_of(w, node, function, expected)
    # The grammar reads `await f<T>()` as a call of `await f`, which a chain may then go on from.
    is_first = function is not None and function.type == "await_expression"
    value = _call_of(w, node, function.children[-1] if function and is_first else function, NONE)
    parent = node.parent
    goes_on = parent and parent.type in _LINKS and parent.start_byte == node.start_byte
    return value if goes_on else w.add(Project(value, "awaited"))


def _call_of(w: ScriptWalker, node: Node, function: Node | None, expected: int) -> int:
    constructs = node.type == "new_expression"
    arguments = node.child_by_field_name("arguments")
    given = parts(arguments) if arguments is not None and arguments.type == "arguments" else []
    if function is not None and imports.is_require(w, node):
        if imports.is_in_a_type(node):
            return imports.imported_type(w, node)
        is_async = w.text(function) in imports.ASYNC_IMPORTERS
        w.field(node, "type_arguments")
        required = imports.module(w, given[0], whole=not is_async)
        return w.add(Builtin("Promise", (required,))) if is_async else required
    is_short = function is not None and function.end_byte - function.start_byte < _LONGEST_CALLEE
    spelled = w.text(function) if function and is_short else ""
    if given[1:] and spelled.startswith("Object."):
        declared = reflection.declaration(w, node, spelled, given)
        if declared is not None:
            return declared
    generic = node
    if function is not None and function.type == "non_null_expression":  # See `masks.py`.
        inner = function.children[0]
        if inner.type == "instantiation_expression":
            generic, function = inner, inner.children[0]
    call = Call(_callee(w, function), constructs=constructs, expected=expected)
    index = w.add(call)
    if call.callee != NONE and isinstance(head := w.exprs[call.callee], Name | Member):
        head.applied = index
    call.type_args = tuple(
        [w.visit(a) for a in parts(generic.child_by_field_name("type_arguments"))]
    )
    if arguments is not None and arguments.type == "template_string":
        call.spreads = True  # The strings, and then each value.
        w.visit(arguments)
    container = w.container
    if len(given) > 1 and function is not None:
        w.container = _test(w, node, function, given)
    args: list[int] = []
    for argument in given:
        if argument.type == "spread_element" or call.spreads:
            call.spreads = True
            w.visit(argument)
        elif argument.type in w.contextual:
            args.append(w.expecting(argument, w.add(Argument(index, len(args)))))
        elif argument.type == "string" and argument.end_byte - argument.start_byte < 40:
            args.append(w.add(Constant(w.key(argument)[0])))
        else:
            args.append(w.visit(argument))
    call.args, w.container = tuple(args), container
    reflection.pass_arguments(w, call.callee, args)
    if given and given[0].type == "arrow_function" and (lazy := wrappers.lazy_source(w, node)):
        return w.use("default", lazy, imports.default_of(w, lazy), Role.IMPORT)
    return (reflection.inheritance(w, node, spelled, given, args) if args else None) or index


def _test(w: ScriptWalker, node: Node, function: Node, given: list[Node]) -> int:
    """The symbol of a `describe`, `it` or `test` call; for another call, the one around it."""
    titled = given[0].type in ("string", "template_string")
    if not titled or not any(a.type in functions.FUNCTION_VALUES for a in given[1:]):
        return w.container
    title, span = w.key(given[0])
    if not title or not _TEST.match(w.text(function)):
        return w.container
    index = w.bind(Binding("", "test", w.scope, *span))
    w.bindings[index].name = title[:_LONGEST_TITLE]
    whole = node.parent if node.parent and node.parent.type == "expression_statement" else node
    return w.show(index, "test", whole.byte_range, (node.start_byte, given[0].end_byte))


def _subscript(w: ScriptWalker, node: Node) -> int:
    base, key = w.field(node, "object"), node.child_by_field_name("index")
    if key is not None and key.type in ("string", "number"):
        w.quoted_member(base, key)
        return w.add(Project(base, "item", w.add(Constant(w.key(key)[0]))))
    operand = w.visit(key)
    if key is not None and key.type == "identifier":  # It may be a symbol that names a member.
        operand = w.union([operand, w.add(Constant(f"[{w.text(key)}]"))])
    return w.add(Project(base, "item", operand))


def _array(w: ScriptWalker, node: Node, expected: int) -> int:
    items, exact = [], True
    for position, item in enumerate(parts(node)):
        if item.type == "spread_element":
            items.append(w.add(Project(w.visit(first_part(item)), "element")))
            exact = False
        elif expected != NONE and item.type in w.contextual:
            items.append(w.expecting(item, w.add(Project(expected, "position", position))))
        elif expected != NONE and w.typed and item.type == "string":
            items.append(w.add(Constant(w.key(item)[0][:80])))
        else:
            items.append(w.visit(item))
    if exact and 1 < len(items) <= _LONGEST_TUPLE:
        return w.add(Items(tuple(items)))
    # What a call is given may be the options of a schema, of which each counts.
    is_whole = expected != NONE and w.typed and 0 < len(items) <= _MOST_OPTIONS
    return w.add(Builtin("Array", (w.union(items) if is_whole else w.sample(items),)))


def _assuming(
    w: ScriptWalker, condition: Node | None, holds: bool, node: Node | None, expected: int
) -> int:
    known = w.proofs
    w.assume(proofs(w, condition, holds))
    value = w.expecting(node, expected)
    w.proofs = known
    return value


def _ternary(w: ScriptWalker, node: Node, expected: int) -> int:
    condition = node.child_by_field_name("condition")
    w.visit(condition)
    chosen = _assuming(w, condition, True, node.child_by_field_name("consequence"), expected)
    other = _assuming(w, condition, False, node.child_by_field_name("alternative"), expected)
    return w.union([chosen, other])


def _binary(w: ScriptWalker, node: Node, expected: int) -> int:
    children, operator = node.children, node.child_by_field_name("operator")
    left, right, sign = children[0], children[-1], operator.type if operator else ""
    if sign == "&&":
        w.visit(left)
        return _assuming(w, left, True, right, expected)
    if sign in ("||", "??"):
        first = w.expecting(left, expected)
        condition = left if sign == "||" else None
        return w.union([first, _assuming(w, condition, False, right, expected)])
    if left.type == "private_property_identifier":  # `#name in value`
        w.member(_class_holding(w), left, Role.READ, VALUE)
    sides = w.visit(left), w.visit(right)
    if sign != "+":
        return w.builtin("Number" if sign in _ARITHMETIC else "Boolean")
    string, number = w.builtin("String"), w.builtin("Number")
    if string in sides:
        return string
    return w.union([number, string] if number in sides else [string, number])


def _unary(w: ScriptWalker, node: Node) -> int:
    walker.last_part(w, node)
    return w.builtin(_UNARY.get(node.children[0].type, "Number"))


def _class_holding(w: ScriptWalker) -> int:
    """A private name belongs to the class around it, or to its instances, whatever is tested."""
    if w.frame.owner == NONE:
        return NONE
    made_by = w.add(Declared(w.frame.owner))
    return w.union([w.add(Project(made_by, "instance")), made_by])


def _cast(w: ScriptWalker, node: Node, expected: int) -> int:
    children = parts(node)
    if len(children) < 2:  # `as const`
        if children[0].type == "string":
            return w.add(Constant(w.key(children[0])[0][:80]))
        return w.expecting(children[0], expected)
    value, declared = children[:2]
    if node.type == "type_assertion":
        value, declared = declared, first_part(value) or value
    target = w.visit(declared)
    result = w.expecting(value, target)
    return result if node.type == "satisfies_expression" else target


def _wrapper(w: ScriptWalker, node: Node, expected: int) -> int:
    result = NONE
    for child in parts(node):
        result = w.expecting(child, expected)
    return result


def _augmented(w: ScriptWalker, node: Node) -> int:
    left, right = node.children[0], node.children[-1]
    if left.type == "member_expression":
        target = _member(w, left, Role.WRITE)
    else:
        target = assignments.write(w, left) if left.type == "identifier" else w.visit(left)
    return w.union([target, w.expecting(right, target)])


def _primitive(name: str) -> Callable[[ScriptWalker, Node], int]:
    def lower(w: ScriptWalker, node: Node) -> int:
        walker.last_part(w, node)
        return w.builtin(name)

    return lower


def _instantiation(w: ScriptWalker, node: Node) -> int:
    function, *_ = [w.visit(child) for child in parts(node)]
    return function


def _yield(w: ScriptWalker, node: Node) -> int:
    is_expected = w.frame.result != NONE and not walker.has_token(node, "*")
    expected = w.add(Project(w.frame.result, "element")) if is_expected else NONE
    value = w.expecting(first_part(node), expected)
    w.yields.append(w.add(Project(value, "element")) if walker.has_token(node, "*") else value)
    return NONE


def _meta_property(w: ScriptWalker, node: Node) -> int:
    if not w.text(node).startswith("import"):
        return NONE
    meta = w.add(Name("ImportMeta", w.global_scope, 0, TYPE))
    return w.add(Either(meta, w.add(Typed(meta)), NONE))


CONTEXTUAL: dict[str, Callable[[ScriptWalker, Node, int], int]] = {
    **dict.fromkeys(functions.FUNCTION_VALUES, functions.value),
    "call_expression": _call,
    "new_expression": _call,
    "object": members.object_literal,
    "array": _array,
    "ternary_expression": _ternary,
    "binary_expression": _binary,
    "as_expression": _cast,
    "satisfies_expression": _cast,
    "type_assertion": _cast,
    "parenthesized_expression": _wrapper,
    "sequence_expression": _wrapper,
    "non_null_expression": _wrapper,
    "jsx_expression": _wrapper,
}


def _unexpected(w: ScriptWalker, node: Node) -> int:
    return CONTEXTUAL[node.type](w, node, NONE)


HANDLERS: dict[str, Callable[[ScriptWalker, Node], int]] = {
    **dict.fromkeys(CONTEXTUAL, _unexpected),
    "identifier": lambda w, node: w.name(node, Role.READ, VALUE),
    "this": lambda w, node: w.narrowed("this", w.frame.this),
    "meta_property": _meta_property,
    "super": lambda w, node: NONE if w.frame.owner == NONE else w.add(Super(w.frame.owner)),
    "member_expression": _member,
    "subscript_expression": _subscript,
    "assignment_expression": assignments.assignment,
    "augmented_assignment_expression": _augmented,
    "await_expression": lambda w, node: w.add(Project(walker.last_part(w, node), "awaited")),
    "instantiation_expression": _instantiation,
    "yield_expression": _yield,
    "class": members.class_,
    "string": walker.literal("String"),
    "template_string": _primitive("String"),
    "unary_expression": _unary,
    "update_expression": _primitive("Number"),
    "number": walker.literal("Number"),
    "regex": walker.literal("RegExp"),
    "true": walker.literal("Boolean"),
    "false": walker.literal("Boolean"),
    "null": walker.null,
    "undefined": walker.null,
    "comment": walker.nothing,
    "jsx_element": partial(jsx.element, callee=_callee),
    "jsx_self_closing_element": partial(jsx.element, callee=_callee),
    "jsx_opening_element": partial(jsx.element, callee=_callee),
    "jsx_closing_element": partial(jsx.element, callee=_callee),
}
