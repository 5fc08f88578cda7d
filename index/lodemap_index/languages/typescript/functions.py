"""Lower functions of every form: declared, anonymous, methods, signatures and function types."""

from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.typescript.patterns import destructure
from lodemap_index.languages.typescript.state import ScriptFrame, ScriptWalker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import Flag, Scope
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Builtin, Declared, Member, Project, Self

FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_PROPERTY_MODIFIERS = ("accessibility_modifier", "override_modifier", "readonly")


def declaration(w: ScriptWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None:
        return NONE
    index = w.declare(name, "function", w.scope, flags=0 if body else Flag.OVERLOAD)
    w.bindings[index].space = VALUE
    symbol = w.show_node(index, "function", node, body)
    # A capital letter is the only sign of a constructor function.
    owner = index if not w.typed and w.text(name)[:1].isupper() else NONE
    lower(w, node, index, ScriptFrame(NONE, this=receiver(w, owner), owner=owner), symbol)
    return NONE


def value(w: ScriptWalker, node: Node, expected: int, owner: int = NONE) -> int:
    """A function as an expression. `owner` is the object or class that it is a method of."""
    index = w.anonymous("function", node)
    declared = w.add(Declared(index))
    if not w.typed and _is_called_at_once(w, node):
        w.called_at_once.add(index)
    if node.type == "arrow_function":
        lower(w, node, index, replace(w.frame, exports=NONE), NONE, expected)
        return declared
    frame = ScriptFrame(NONE, this=receiver(w, owner), owner=owner)
    if owner == NONE and expected != NONE:
        frame.this = w.add(Project(expected, "receiver"))
    with w.block():
        if (name := node.child_by_field_name("name")) is not None:
            w.declare(name, "variable", w.scope, declared)
        lower(w, node, index, frame, NONE, expected)
    return declared


def _is_called_at_once(w: ScriptWalker, node: Node) -> bool:
    return w.data[node.end_byte : node.end_byte + 2].removeprefix(b")").startswith(b"(")


def receiver(w: ScriptWalker, owner: int) -> int:
    return NONE if owner == NONE else w.add(Self(owner))


def lower(
    w: ScriptWalker, node: Node, index: int, frame: ScriptFrame, symbol: int, expected: int = NONE
) -> None:
    """Fill in the binding of a function, and lower its body in `frame`."""
    binding = w.bindings[index]
    outer, mark = (w.scope, w.proofs, w.generics), w.mark()
    w.scope = frame.hoisting = w.open_scope(Scope("function", w.scope, {}, index))
    with w.inside(frame, symbol):
        type_parameters(w, node, index)
        single = node.child_by_field_name("parameter")
        listed = [single] if single else parts(node.child_by_field_name("parameters"))
        for parameter in listed:
            _parameter(w, parameter, index, expected)
        declared = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        _result(w, declared, index)
        frame.result = binding.type
        if declared is None and expected != NONE:
            frame.result = w.add(Project(expected, "result"))
        if (body := node.child_by_field_name("body")) is not None:
            binding.value = _body(w, node, body)
    w.scope, w.proofs, w.generics = outer
    binding.captures = w.captured_since(mark) if body is None else w.generics


def _body(w: ScriptWalker, node: Node, body: Node) -> int:
    is_async = has_token(node, "async")
    if is_async and w.frame.result != NONE:
        w.frame.result = w.add(Project(w.frame.result, "awaited"))
    if body.type == "statement_block":
        w.statements(body.named_children)
    else:
        w.returns.append(w.expecting(body, w.frame.result))
    if has_token(node, "*"):
        return w.add(Builtin("Generator", (w.sample(w.yields),)))
    result = w.sample(w.returns) if w.returns else w.null
    return w.add(Builtin("Promise", (w.add(Project(result, "awaited")),))) if is_async else result


def _result(w: ScriptWalker, declared: Node | None, index: int) -> None:
    predicate = declared
    while predicate is not None and predicate.type.startswith(("type_predicate_", "asserts")):
        predicate = first_part(predicate)
    if predicate is not None and predicate.type == "type_predicate":
        w.field(predicate, "name")
        w.bindings[index].denotes = w.field(predicate, "type")
        w.bindings[index].type = w.builtin("Boolean")
    else:
        w.bindings[index].type = w.visit(declared)


def type_parameters(w: ScriptWalker, node: Node, owner: int) -> None:
    declared = {
        w.declare(name, "type parameter", w.scope): parameter
        for parameter in parts(node.child_by_field_name("type_parameters"))
        if (name := parameter.child_by_field_name("name")) is not None
    }
    w.generics += tuple(declared)
    for index, parameter in declared.items():
        binding = w.bindings[index]
        binding.space = TYPE
        binding.type = w.field(parameter, "constraint")
        binding.value = w.field(parameter, "value")
        w.bindings[owner].type_params += (w.add(Declared(index)),)


def takes_from_context(node: Node | None) -> bool:
    """Whether it is a function with a parameter whose type is not written."""
    if node is None or node.type not in (*FUNCTION_VALUES, "method_definition"):
        return False
    listed = parts(node.child_by_field_name("parameters"))
    return node.child_by_field_name("parameter") is not None or any(
        parameter.child_by_field_name("type") is None for parameter in listed
    )


def _parameter(w: ScriptWalker, node: Node, function: int, expected: int) -> None:
    pattern, default, declared = node, None, None
    if node.type in ("required_parameter", "optional_parameter"):
        pattern = node.child_by_field_name("pattern") or node
        default, declared = node.child_by_field_name("value"), node.child_by_field_name("type")
        for child in node.named_children:
            if child.type == "decorator":
                w.visit(child)
    elif node.type == "assignment_pattern":
        pattern, default = node.children[0], node.child_by_field_name("right")
    types = w.visit(declared)
    if pattern.type == "this":
        w.frame.this = w.bindings[function].receiver = types
        return
    flags = Flag.OPTIONAL if default is not None or node.type == "optional_parameter" else 0
    given = NONE
    if pattern.type == "rest_pattern":
        pattern, flags = first_part(pattern) or pattern, Flag.REST
        given = w.add(Builtin("Array", (NONE,)))
    elif expected != NONE:
        given = w.add(Project(expected, "parameter", len(w.bindings[function].params)))
    if default is not None:
        fallback = w.expecting(default, types)
        given = fallback if w.typed and given == NONE else w.union([given, fallback])
    if pattern.type != "identifier":
        index = w.anonymous("parameter", pattern)
        source = types if declared is not None else given
        destructure(w, pattern, source, lambda name, part: _local(w, name, part))
    elif w.frame.owner != NONE and any(c.type in _PROPERTY_MODIFIERS for c in node.children):
        index = _parameter_property(w, node, pattern, types, given)
    else:
        index = _local(w, pattern, given)
    binding = w.bindings[index]
    binding.flags = flags
    if declared is not None:
        binding.type = types
        binding.value = binding.value if binding.kind == "alias" else NONE
    w.bindings[function].params += (index,)


def _local(w: ScriptWalker, name: Node, given: int) -> int:
    w.forget(w.text(name))
    index = w.declare(name, "parameter", w.scope, given)
    w.bindings[index].space = VALUE
    return index


def _parameter_property(w: ScriptWalker, node: Node, name: Node, types: int, given: int) -> int:
    """`constructor(private x)` declares one thing, which both `x` and `this.x` name."""
    field = w.declare(name, "field", w.members_of(w.frame.owner), given, Flag.ATTACHED)
    w.bindings[field].type = types
    w.show(field, "field", node.byte_range, node.byte_range)
    text = w.text(name)
    return w.alias(text, name.byte_range, w.scope, w.add(Member(w.frame.this, text)), text)
