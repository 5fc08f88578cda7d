"""Lower Java's classes and their members."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.java import lombok, types
from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import Given, TypedWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import CALL, CONSTRUCT, Binding, Flag, SymbolKind
from lodemap_index.model.exprs import (
    CALLABLE,
    NONE,
    OTHER,
    TYPE,
    VALUE,
    Builtin,
    Declared,
    Member,
    Project,
)
from lodemap_index.model.facts import Role

_KINDS: dict[str, SymbolKind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_OF_EVERY_OBJECT = (("equals", ("Object",)), ("hashCode", ()), ("toString", ()))
_HERITAGE = ("superclass", "super_interfaces", "extends_interfaces")


def modifiers(w: TypedWalker, node: Node) -> set[str]:
    """Lowers the annotations, and returns the keywords."""
    listed = node.children[0]
    if listed.type != "modifiers":
        return set()
    w.visit(listed)
    return {child.type for child in listed.children}


def _access(w: TypedWalker, words: set[str]) -> int:
    if "private" in words:
        return Flag.FILE_ONLY
    in_interface = w.frame.owner != NONE and w.bindings[w.frame.owner].kind == "interface"
    return 0 if in_interface or words & {"public", "protected"} else Flag.PACKAGE_ONLY


def _type(w: TypedWalker, node: Node) -> int:
    kind, body = _KINDS[node.type], node.child_by_field_name("body")
    name, flags = node.child_by_field_name("name") or node, _access(w, modifiers(w, node))
    index = w.define(name, kind, node, body, shown=kind, space=TYPE, flags=flags)
    binding = w.bindings[index]
    with w.block():
        types.type_parameters(w, node, index)
        for clause in node.named_children:
            named = [t for p in parts(clause) for t in (parts(p) if p.type == "type_list" else [p])]
            if clause.type in _HERITAGE:
                binding.bases += tuple([w.visit(base) for base in named])
            elif clause.type == "permits":
                w.visit(clause)
        with w.type_body(index):
            if kind == "enum":
                binding.bases += (w.add(Builtin("Enum", (w.frame.this,))),)
            _components(w, node.child_by_field_name("parameters"))
            w.statements(parts(body))
            lombok.generate(w, node, index)
    if kind == "interface":
        _mark_functional(w, binding)
    return NONE


def _mark_functional(w: TypedWalker, interface: Binding) -> None:
    """A lambda stands for an interface's one abstract method."""
    names = w.scopes[interface.members].names
    abstract = [
        number
        for name, numbers in names.items()
        for number in numbers
        if w.bindings[number].kind == "method"
        and w.bindings[number].value == NONE
        and (name, w.bindings[number].shape) not in _OF_EVERY_OBJECT
    ]
    if len(abstract) == 1:
        names[CALL] = abstract


def _components(w: TypedWalker, listed: Node | None) -> None:
    """Each component of a record is a field and its own accessor."""
    for component in parts(listed):
        if (name := component.child_by_field_name("name")) is not None:
            modifiers(w, component)
            field = w.bindings[
                w.define(name, "field", component, shown="field", space=VALUE | CALLABLE)
            ]
            field.type = w.field(component, "type")


def anonymous_class(w: TypedWalker, body: Node, base: int) -> int:
    index = w.anonymous("class", body)
    w.bindings[index].bases = (base,)
    with w.type_body(index):
        w.statements(parts(body))
    return w.typed(w.add(Declared(index)))


def _method(w: TypedWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    words, constructs = modifiers(w, node), "constructor" in node.type
    flags = Flag.OVERLOAD | _access(w, words) | (Flag.STATIC if "static" in words else 0)
    index = w.define(
        name,
        "method",
        node,
        body,
        shown="constructor" if constructs else "method",
        space=CALLABLE,
        flags=flags | (Flag.PRIVATE if words & {"private", "static"} else 0),
        key=CONSTRUCT if constructs else "",
    )
    with w.function(index) as binding:
        types.type_parameters(w, node, index)
        for parameter in parts(node.child_by_field_name("parameters")):
            formal(w, parameter)
        binding.type = types.with_dimensions(
            w, w.field(node, "type"), node.child_by_field_name("dimensions")
        )
        binding.value = NONE if body is None else w.null
        w.returning(binding.type)
        for child in node.named_children:
            if child.type == "throws" or child in (body, node.child_by_field_name("value")):
                w.visit(child)
    return NONE


def formal(w: TypedWalker, node: Node, expected: int = NONE) -> None:
    modifiers(w, node)
    function = w.bindings[w.frame.function]
    if node.type == "spread_parameter":
        *_, element, declarator = parts(node)
        declared = w.add(Builtin("_array", (w.visit(element),)))
        w.parameter(declarator.children[0], declared, Flag.REST)
        function.shape += ((written := types.shape(w, element)) and f"{written}[]",)
    elif node.type == "formal_parameter":
        named, dimensions = node.child_by_field_name("type"), node.child_by_field_name("dimensions")
        w.lambda_parameter(
            node.child_by_field_name("name"),
            types.with_dimensions(w, w.visit(named), dimensions),
            expected,
        )
        function.shape += (types.shape(w, named) + ("[]" if dimensions else ""),)


def _fields(w: TypedWalker, node: Node) -> int:
    words = modifiers(w, node)
    is_constant = node.type == "constant_declaration" or {"static", "final"} <= words
    flags = Flag.PRIVATE | _access(w, words)
    declared = w.field(node, "type")
    for declarator in node.children_by_field_name("declarator"):
        shown: SymbolKind = "constant" if is_constant else "field"
        index = w.define(
            declarator.children[0], "field", node, shown=shown, space=VALUE, flags=flags
        )
        binding = w.bindings[index]
        binding.type = types.with_dimensions(
            w, declared, declarator.child_by_field_name("dimensions")
        )
        with w.inside(w.frame, binding.symbol):
            w.expecting(declarator.child_by_field_name("value"), binding.type)
    return NONE


def _enum_constant(w: TypedWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    modifiers(w, node)
    space = VALUE | OTHER  # A `case` reaches no other member of its subject.
    binding = w.bindings[w.define(name, "field", node, body, shown="constant", space=space)]
    binding.type = w.frame.this
    with w.inside(w.frame, binding.symbol):
        given = [Given(argument) for argument in parts(node.child_by_field_name("arguments"))]
        w.call(w.add(Project(w.frame.this, "class")), given)
        if body is not None:
            anonymous_class(w, body, w.frame.this)
    return NONE


def _annotation(w: TypedWalker, node: Node) -> int:
    annotation = types.reference(w, node.child_by_field_name("name") or node)
    for argument in parts(node.child_by_field_name("arguments")):
        if argument.type == "element_value_pair":
            key, argument = argument.children[0], argument.children[-1]
            w.use(w.text(key), key, Member(annotation, w.text(key), CALLABLE), Role.KEY)
        w.visit(argument)
    return NONE


def _initializer(w: TypedWalker, node: Node) -> int:
    with w.function(w.anonymous("function", node)):
        w.statements(parts(node))
    return NONE


HANDLERS: dict[str, Callable[[TypedWalker, Node], int]] = {
    **dict.fromkeys(_KINDS, _type),
    "method_declaration": _method,
    "constructor_declaration": _method,
    "compact_constructor_declaration": _method,
    "annotation_type_element_declaration": _method,
    "field_declaration": _fields,
    "constant_declaration": _fields,
    "enum_constant": _enum_constant,
    "annotation": _annotation,
    "marker_annotation": _annotation,
    "static_initializer": _initializer,
    "module_declaration": walker.nothing,
}
