"""Lower Python's functions, lambdas, classes and type aliases."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from lodemap_index.languages.python import fixtures
from lodemap_index.languages.python.annotations import annotation, head_name
from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.languages.python.targets import docstring
from lodemap_index.lowering.walker import code_end, first_part, parts
from lodemap_index.model.declarations import END, Binding, Flag, Scope, SymbolKind
from lodemap_index.model.exprs import (
    NONE,
    Builtin,
    Call,
    Declared,
    Keyword,
    Member,
    Project,
    Self,
    Super,
    Typed,
)
from lodemap_index.model.facts import Role

_IMPLICITLY_CLASS_BOUND = ("__new__", "__init_subclass__", "__class_getitem__")
_ENUMS = ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")
_EMPTY_BASES = ("object", "ABC", "Generic", "Protocol")


def decorated(w: PythonWalker, node: Node) -> int:
    *decorators, definition = parts(node)
    names, values = [], []
    for decorator in decorators:
        if (applied := first_part(decorator)) is not None:
            values.append(w.visit(applied))
            names.append(head_name(w, applied.children[0] if applied.type == "call" else applied))
    if definition.type == "function_definition":
        return function(w, definition, node, names, values)
    if definition.type == "class_definition":
        return class_(w, definition, node)
    return w.visit(definition)


def function(
    w: PythonWalker,
    node: Node,
    whole: Node | None = None,
    decorators: Sequence[str] = (),
    wrappers: Sequence[int] = (),
) -> int:
    is_method = w.scopes[w.scope].kind == "members"
    kind, flags = _traits(w, node, decorators) if is_method else ("function", 0)
    index, symbol = _define(w, node, whole or node, kind)
    binding = w.bindings[index]
    binding.flags = flags | (Flag.OVERLOAD if "overload" in decorators else 0)
    for wrapper in reversed(wrappers) if kind != "property" else ():
        wrapped = w.add(Declared(index)) if binding.decorated == NONE else binding.decorated
        binding.decorated = w.add(Call(wrapper, (wrapped,)))
    with _type_parameters(w, node, index):
        inner = w.function_scope(index)
        receiver = NONE
        if is_method and not flags & Flag.STATIC:
            receiver = w.add(Self(w.owner))
            if flags & Flag.CLASS_BOUND:
                receiver = w.add(Project(receiver, "class"))
        params = _parameters(w, node.child_by_field_name("parameters"), inner, receiver, NONE)
        binding.params = params
        if receiver != NONE and w.bindings[w.owner].bases and not binding.name.startswith("__"):
            _inherit_annotations(w, binding)
        binding.type = annotation(w, node.child_by_field_name("return_type"))
    fixtures.link(w, index, decorators)
    with _body(w, inner, symbol):
        if is_method:
            w.receiver = w.bindings[params[0]].name if params and receiver != NONE else ""
        elif any(w.bindings[param].name == w.receiver for param in params):
            w.receiver = ""
        w.statements(parts(node.child_by_field_name("body")))
        if w.yields:
            binding.value = w.add(Builtin("Generator", (w.sample(w.yields),)))
        else:
            binding.value = w.sample(w.returns)
    return NONE


def _inherit_annotations(w: PythonWalker, method: Binding) -> None:
    """An override takes what the method above it takes."""
    overridden = NONE
    for position, number in enumerate(method.params):
        parameter = w.bindings[number]
        if parameter.type == NONE and not parameter.flags:
            if overridden == NONE:
                overridden = w.add(Member(w.add(Super(w.owner)), method.name))
            parameter.value = w.add(Project(overridden, "annotation", position))


def _traits(w: PythonWalker, node: Node, decorators: Sequence[str]) -> tuple[SymbolKind, int]:
    name = node.child_by_field_name("name")
    flags = Flag.STATIC if "staticmethod" in decorators else 0
    if "classmethod" in decorators or (name and w.text(name) in _IMPLICITLY_CLASS_BOUND):
        flags |= Flag.CLASS_BOUND
    if "setter" in decorators or "deleter" in decorators:
        return "property", flags | Flag.SETTER
    if any(d.lower().endswith(("property", "enum_attr")) or d == "getter" for d in decorators):
        return "property", flags
    return "method", flags


def lambda_(w: PythonWalker, node: Node, expected: int) -> int:
    index = w.anonymous("function", node)
    inner = w.function_scope(index)
    binding = w.bindings[index]
    binding.params = _parameters(w, node.child_by_field_name("parameters"), inner, NONE, expected)
    with _body(w, inner, w.container):
        binding.value = w.visit(node.child_by_field_name("body"))
    return w.add(Declared(index))


def class_(w: PythonWalker, node: Node, whole: Node | None = None) -> int:
    arguments = parts(node.child_by_field_name("superclasses"))
    heads = [head_name(w, a.children[0] if a.type == "subscript" else a) for a in arguments]
    index, symbol = _define(w, node, whole or node, "class")
    binding = w.bindings[index]
    if any(head in _ENUMS for head in heads):
        binding.kind = "enum"
    elif "Protocol" in heads:
        binding.kind = "interface"
    with _type_parameters(w, node, index):
        for argument, head in zip(arguments, heads, strict=True):
            if argument.type in ("keyword_argument", "dictionary_splat"):
                value = w.visit(argument)
                if (key := w.text(argument.children[0])) == "metaclass":
                    binding.metaclass = value
                elif argument.type == "keyword_argument":
                    hook = w.add(Call(w.add(Member(w.add(Super(index)), "__init_subclass__"))))
                    w.use(key, argument.children[0], Keyword(hook, key), Role.KEY)
                continue
            base = annotation(w, argument)
            applied = w.exprs[base] if base != NONE else None
            if isinstance(applied, Typed) and applied.args:
                listed = head in ("Generic", "Protocol")
                binding.type_params = applied.args if listed else binding.type_params + applied.args
            if head not in _EMPTY_BASES:
                binding.bases += (base,)
        inner = w.members_of(index)
        w.scopes[inner].parent = w.enclosing()
    with _body(w, inner, symbol):
        w.owner, w.receiver = index, ""
        w.statements(parts(node.child_by_field_name("body")))
    return NONE


def type_alias(w: PythonWalker, node: Node) -> int:
    left = first_part(node.child_by_field_name("left"))
    name = left.children[0] if left is not None and left.type == "generic_type" else left
    if left is None or name is None or name.type != "identifier":
        # The grammar also reads `type(x).y = 1` this way.
        for child in parts(node):
            w.visit(child)
        return NONE
    index = w.declare(name, "type", w.scope)
    w.show(index, "type", node.byte_range, node.byte_range)
    with _type_parameters(w, left, index):
        w.bindings[index].denotes = annotation(w, node.child_by_field_name("right"))
    return NONE


def _define(w: PythonWalker, node: Node, whole: Node, kind: SymbolKind) -> tuple[int, int]:
    """Bind a `def` or a `class`; returns its binding and its symbol."""
    name = node.child_by_field_name("name") or node
    end = code_end(node)
    index = w.assign(name, kind, NONE, end)
    if index == NONE:
        index = w.declare(name, kind, w.function_scope(NONE))
    colon = next((child.start_byte for child in node.children if child.type == ":"), name.end_byte)
    doc = docstring(first_part(node.child_by_field_name("body")))
    return index, w.show(index, kind, (whole.start_byte, end), (node.start_byte, colon), doc)


@contextmanager
def _type_parameters(w: PythonWalker, node: Node, owner: int) -> Iterator[None]:
    """Declare `[T: Bound]` in a scope of its own, and work inside it."""
    outer = w.scope
    listed = next((child for child in node.named_children if child.type == "type_parameter"), None)
    if listed is not None:
        names: dict[str, list[int]] = {}
        w.scope = for_body = w.open_scope(Scope("block", w.enclosing(), names))
        if w.scopes[outer].kind == "members":
            w.scope = w.open_scope(Scope("block", outer, names))
            w.without_class[w.scope] = for_body
        for parameter in parts(listed):
            name, bound = first_part(parameter), None
            if name is not None and name.type == "constrained_type":
                bound, name = name.children[-1], first_part(name.children[0])
            if name is not None:
                index = w.declare(first_part(name) or name, "type parameter", w.scope)
                w.bindings[index].type = annotation(w, bound)
                w.bindings[owner].type_params += (w.add(Declared(index)),)
    yield
    w.scope = outer


@contextmanager
def _body(w: PythonWalker, scope: int, symbol: int) -> Iterator[None]:
    place = w.scope, w.container, w.owner, w.receiver, w.outer_names
    flow = w.block_end, w.loop_start, w.proofs, w.returns, w.yields
    w.scope, w.container, w.outer_names = scope, symbol, {}
    w.block_end, w.loop_start, w.proofs, w.returns, w.yields = END, END, {}, [], []
    try:
        yield
    finally:
        w.scope, w.container, w.owner, w.receiver, w.outer_names = place
        w.block_end, w.loop_start, w.proofs, w.returns, w.yields = flow


def _parameters(
    w: PythonWalker, listed: Node | None, scope: int, receiver: int, expected: int
) -> tuple[int, ...]:
    params: list[int] = []
    keyword_only = 0
    for node in parts(listed):
        name, flags, default, declared = node, keyword_only, NONE, NONE
        if node.type.endswith("_parameter"):
            name = node.children[0]
            declared = annotation(w, node.child_by_field_name("type"))
            if (value := node.child_by_field_name("value")) is not None:
                default, flags = w.union([w.visit(value), NONE]), flags | Flag.OPTIONAL
        if name.type == "keyword_separator":
            keyword_only = Flag.KEYWORD_ONLY
        elif name.type == "list_splat_pattern":
            name, flags, keyword_only = name.children[-1], Flag.REST, Flag.KEYWORD_ONLY
            declared = w.add(Builtin("tuple", (declared,)))
        elif name.type == "dictionary_splat_pattern":
            name, flags = name.children[-1], Flag.KEYWORD_REST
            declared = w.add(Builtin("dict", (w.builtin("str"), declared)))
        if name.type != "identifier":
            continue
        if not params and not flags and receiver != NONE:
            default, flags = receiver, Flag.RECEIVER
        elif expected != NONE and not flags:
            default = w.add(Project(expected, "parameter", len(params)))
        params.append(w.declare(name, "parameter", scope, default, flags))
        binding = w.bindings[params[-1]]
        binding.type, binding.certain_until = declared, END
    return tuple(params)
