"""Lower Python expressions."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.python.annotations import annotation, constant, head_name
from lodemap_index.languages.python.conditions import proofs
from lodemap_index.languages.python.definitions import lambda_
from lodemap_index.languages.python.imports import full_name
from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.languages.python.targets import assign
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Scope
from lodemap_index.model.exprs import (
    NONE,
    Argument,
    Builtin,
    Call,
    Constant,
    Expr,
    Items,
    Keyword,
    Member,
    Project,
    Super,
)
from lodemap_index.model.facts import Role

_OPERATORS = {
    "+": "__add__",
    "-": "__sub__",
    "*": "__mul__",
    "/": "__truediv__",
    "//": "__floordiv__",
    "%": "__mod__",
    "**": "__pow__",
    "@": "__matmul__",
    "|": "__or__",
    "&": "__and__",
    "^": "__xor__",
    "<<": "__lshift__",
    ">>": "__rshift__",
}
_COMPREHENSIONS = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "Generator",
}
_LONGEST_TUPLE = 16
_NO_LITERALS = frozenset({"identifier", "attribute", "call", "subscript", "list", "dictionary"})
_COPIERS = ("dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve")
_BINDERS = ("functools.partial", "functools.partialmethod")


def _attribute(w: PythonWalker, node: Node, role: int = Role.READ) -> int:
    children = node.children
    base = w.visit(children[0])
    index = w.member(base, children[-1], role)
    if w.data.endswith(b".__class__", 0, node.end_byte):
        return w.add(Project(base, "class"))
    return w.narrowed(w.text(node), index) if w.proofs else index


def _call(w: PythonWalker, node: Node) -> int:
    children = node.children
    function, arguments = children[0], children[-1]
    kind = function.type
    if kind == "attribute":
        callee = _attribute(w, function, Role.CALL)
    else:
        callee = w.name(function, Role.CALL) if kind == "identifier" else w.visit(function)
    given = parts(arguments) if arguments.type == "argument_list" else [arguments]
    named = w.exprs[callee] if callee != NONE else None
    name = getattr(named, "name", "")
    if name == "cast" and len(given) == 2 and w.text(function).removesuffix("cast") in _TYPING:
        result = annotation(w, given[0])
        w.visit(given[1])
        return result
    call = Call(callee)
    index = w.add(call)
    _arguments(w, call, index, given, function)
    if name == "__new__" and call.args:
        return w.add(Project(call.args[0], "instance"))
    if kind == "identifier":
        if name == "super" and w.owner != NONE:
            return w.add(Super(w.owner))
        if name == "type":
            return w.add(Project(call.args[0], "class")) if len(call.args) == 1 else NONE
    return index


_TYPING = ("", "t.", "typing.", "typing_extensions.")


def _arguments(w: PythonWalker, call: Call, index: int, given: list[Node], function: Node) -> None:
    args: list[int] = []
    keywords: list[str] = []
    for argument in given:
        kind = argument.type
        if kind == "keyword_argument":
            children = argument.children
            key, argument = children[0], children[-1]
            keywords.append(w.text(key))
            named = _passed_on(w, call, function, args, keywords[-1])
            w.use(keywords[-1], key, named or Keyword(index, keywords[-1]), Role.KEY)
            kind = argument.type
        elif kind in ("list_splat", "dictionary_splat") or call.spreads or keywords:
            call.spreads = True
            w.visit(argument)
            continue
        if kind == "lambda":
            args.append(lambda_(w, argument, w.add(Argument(index, len(args)))))
        elif kind in _NO_LITERALS:
            args.append(w.visit(argument))
        else:
            args.append(constant(w, argument, w.visit(argument)))
    call.args, call.keywords = tuple(args), tuple(keywords)


def _passed_on(
    w: PythonWalker, call: Call, function: Node, args: list[int], name: str
) -> Expr | None:
    """What a keyword names where the standard library hands it on, as `partial` does."""
    callee = w.exprs[call.callee] if call.callee != NONE else None
    if isinstance(callee, Member) and callee.name == "_replace":
        return Member(callee.base, name)
    known_as = full_name(w, function) if args else ""
    if known_as in _COPIERS:
        return Member(args[0], name)
    return Keyword(w.add(Call(args[0])), name) if known_as in _BINDERS else None


def _subscript(w: PythonWalker, node: Node) -> int:
    value, *keys = parts(node)
    if head_name(w, value) in ("Union", "Optional", "List", "Dict", "Tuple", "Type", "Callable"):
        annotation(w, node)
        return NONE
    base = w.visit(value)
    operands = [w.visit(key) for key in keys]
    if len(keys) != 1:
        return w.add(Project(base, "item"))
    if keys[0].type == "slice":
        return base
    if keys[0].type == "integer":
        operands[0] = w.add(Constant(w.text(keys[0])))
    elif keys[0].type == "string" and (name := w.text(keys[0])[1:-1]).isidentifier():
        operands[0] = w.add(Constant(f'"{name}"'))
    return w.add(Project(base, "item", operands[0]))


def _string(w: PythonWalker, node: Node) -> int:
    if w.data[node.start_byte] in b"'\"" and not node.has_error:  # No prefix, so no parts matter.
        return w.builtin("str")
    for child in node.named_children:
        if child.type == "interpolation":
            w.visit(child)
    return w.builtin(
        "bytes" if b"b" in w.data[slice(*node.children[0].byte_range)].lower() else "str"
    )


def _typed_as(name: str) -> Callable[[PythonWalker, Node], int]:
    def lower(w: PythonWalker, node: Node) -> int:
        for child in node.named_children:
            w.visit(child)
        return w.builtin(name)

    return lower


def _elements(w: PythonWalker, nodes: list[Node]) -> list[int]:
    return [
        w.add(Project(w.visit(first_part(node)), "element"))
        if node.type == "list_splat"
        else w.visit(node)
        for node in nodes
    ]


def _collection(w: PythonWalker, node: Node) -> int:
    return w.add(Builtin(node.type, (w.sample(_elements(w, parts(node))),)))


def tuple_(w: PythonWalker, node: Node) -> int:
    nodes = parts(node)
    items = _elements(w, nodes)
    if len(items) > _LONGEST_TUPLE or any(item.type == "list_splat" for item in nodes):
        return w.add(Builtin("tuple", (w.sample(items),)))
    return w.add(Items(tuple(items)))


def _pair(w: PythonWalker, node: Node) -> tuple[int, int]:
    if node.type != "pair":
        w.visit(node)
        return NONE, NONE
    children = node.children
    return w.visit(children[0]), w.visit(children[-1])


def _dictionary(w: PythonWalker, node: Node) -> int:
    pairs = [_pair(w, child) for child in parts(node)]
    keys, values = w.sample([key for key, _ in pairs]), w.sample([value for _, value in pairs])
    return w.add(Builtin("dict", (keys, values)))


def _comprehension(w: PythonWalker, node: Node) -> int:
    body, *clauses = parts(node)
    outer, known = w.scope, w.proofs
    inner = w.open_scope(Scope("block", w.enclosing(), {}))
    for clause in clauses:
        if clause.type == "for_in_clause":
            # The first iterable is evaluated outside, where a class's names are still visible.
            sources = [w.visit(source) for source in clause.children_by_field_name("right")]
            w.scope = inner
            element = w.add(Project(sources[0] if len(sources) == 1 else NONE, "element"))
            assign(w, clause.child_by_field_name("left"), element, clause)
        else:
            w.visit(clause)
            w.assume(proofs(w, first_part(clause), True))
    args = _pair(w, body) if body.type == "pair" else (w.visit(body),)
    w.scope, w.proofs = outer, known
    return w.add(Builtin(_COMPREHENSIONS[node.type], args))


def _named(w: PythonWalker, node: Node) -> int:
    value = w.visit(node.child_by_field_name("value"))
    scope = w.scope
    while w.scopes[w.scope].kind == "block":
        w.scope = w.scopes[w.scope].parent
    assign(w, node.child_by_field_name("name"), value, node)
    w.scope = scope
    return value


def _given(w: PythonWalker, condition: Node, holds: bool, node: Node) -> int:
    known = w.proofs
    w.assume(proofs(w, condition, holds))
    value = w.visit(node)
    w.proofs = known
    return value


def _conditional(w: PythonWalker, node: Node) -> int:
    if len(children := parts(node)) != 3:
        return walker.last_part(w, node)
    chosen, condition, other = children
    w.visit(condition)
    return w.union([_given(w, condition, True, chosen), _given(w, condition, False, other)])


def _boolean(w: PythonWalker, node: Node) -> int:
    left, right = node.children[0], node.children[-1]
    both = walker.has_token(node, "and")
    first, second = w.visit(left), _given(w, left, both, right)
    return second if both else w.union([first, second])


def _binary(w: PythonWalker, node: Node) -> int:
    children = node.children
    left, right = w.visit(children[0]), w.visit(children[-1])
    if left != NONE and isinstance(literal := w.exprs[left], Builtin) and literal.name == "str":
        return left
    operator = node.child_by_field_name("operator")
    method = _OPERATORS.get(operator.type if operator else "", "")
    return w.add(Call(w.add(Member(left, method)), (right,)))


def _await(w: PythonWalker, node: Node) -> int:
    return w.add(Project(walker.last_part(w, node), "awaited"))


def _yield(w: PythonWalker, node: Node) -> int:
    value = walker.last_part(w, node) if parts(node) else w.null
    w.yields.append(w.add(Project(value, "element")) if walker.has_token(node, "from") else value)
    scope = w.scopes[w.scope]
    declared = (
        w.bindings[scope.owner].type if scope.kind == "function" and scope.owner != NONE else NONE
    )
    return NONE if declared == NONE else w.add(Call(w.add(Member(declared, "__sent__"))))


HANDLERS: dict[str, Callable[[PythonWalker, Node], int]] = {
    "identifier": PythonWalker.name,
    "attribute": _attribute,
    "call": _call,
    "subscript": _subscript,
    "string": _string,
    "concatenated_string": _typed_as("str"),
    "comparison_operator": _typed_as("bool"),
    "not_operator": _typed_as("bool"),
    "integer": walker.literal("int"),
    "float": walker.literal("float"),
    "true": walker.literal("bool"),
    "false": walker.literal("bool"),
    "none": walker.null,
    "comment": walker.nothing,
    "list": _collection,
    "set": _collection,
    "tuple": tuple_,
    "expression_list": tuple_,
    "dictionary": _dictionary,
    **dict.fromkeys(_COMPREHENSIONS, _comprehension),
    "parenthesized_expression": walker.last_part,
    "unary_operator": walker.last_part,
    "named_expression": _named,
    "conditional_expression": _conditional,
    "boolean_operator": _boolean,
    "binary_operator": _binary,
    "keyword_argument": lambda w, node: w.visit(node.child_by_field_name("value")),
    "lambda": lambda w, node: lambda_(w, node, NONE),
    "await": _await,
    "yield": _yield,
}
