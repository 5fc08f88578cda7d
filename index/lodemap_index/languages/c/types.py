"""Lower names, types and declarators."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.c.includes import INCLUDED, STANDARD
from lodemap_index.languages.c.state import TAG, Lowering
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Declared, Either, Member, Name
from lodemap_index.model.facts import Role

NAMESPACES = "(namespaces)"
"""The package of the places where namespaces are opened."""
TEMPLATES = ("template_type", "template_function", "template_method")

_WRAPPERS = ("parenthesized", "reference", "attributed", "variadic", "init", "struct")
_NO_DECLARATORS = (
    "type_qualifier",
    "ms_call_modifier",
    "ms_pointer_modifier",
    "attribute_specifier",
)
_NUMBERS = (
    ("_float", re.compile("float|double")),
    ("_bool", re.compile("bool")),
    ("_char", re.compile("char")),
    ("_long", re.compile("long|64|size_t|ptr")),
    ("_unsigned", re.compile("unsigned|uint")),
)


class Path(NamedTuple):
    """A name with its qualifiers. `is_global` is for a leading `::`."""

    qualifiers: list[Node]
    last: Node
    is_global: bool = False


class Declarator(NamedTuple):
    """`type` is the result, where `function` holds the parameters of what is declared."""

    name: Node | None
    type: int
    function: Node | None = None
    suffix: str = ""
    """A `*` for each level of indirection."""


def split(node: Node) -> Path:
    if node.type == "nested_namespace_specifier":
        *heads, tail = parts(node)
        inner = split(tail)
        return Path(heads + inner.qualifiers, inner.last)
    qualifiers: list[Node] = []
    is_global = False
    while node.type in ("qualified_identifier", "dependent_name") and node.named_child_count:
        if (scope := node.child_by_field_name("scope")) is not None:
            qualifiers.append(
                (first_part(scope) or scope) if scope.type == "dependent_name" else scope
            )
        elif node.type == "qualified_identifier":
            is_global = True
        node = node.named_children[-1]
    return Path(qualifiers, node, is_global)


def bare(node: Node) -> Node:
    """A name without its template arguments."""
    return node.children[0] if node.type in TEMPLATES else node


def spelling(w: Lowering, node: Node) -> str:
    """A name as it is bound: `operator ==` and `operator==` are one."""
    if node.type == "operator_cast":
        return " ".join(w.text(node).partition("(")[0].split())
    text = w.text(bare(node))
    if node.type in ("operator_name", "destructor_name"):
        return re.sub(r"\s+(?!\w)|(?<!\w)\s+", "", text)
    return text


def arguments(w: Lowering, node: Node) -> list[int]:
    listed = parts(node.children[-1]) if node.type in TEMPLATES else []
    return [w.visit(argument) for argument in listed]


def step(w: Lowering, base: int | None, node: Node, role: int, space: int) -> int:
    name, span = spelling(w, node), bare(node).byte_range
    expr = Name(name, w.scope, span[0], space) if base is None else Member(base, name, space)
    return w.site(name, span, expr, role)


def qualifier(w: Lowering, base: int | None, node: Node) -> int:
    """The class or the namespace before a `::`."""
    name = spelling(w, node)
    if name == STANDARD and base is None:
        return w.module(STANDARD)
    if node.type == "decltype":
        return w.visit(node)
    if node.type in TEMPLATES:
        return w.typed(step(w, base, node, Role.READ, TYPE | TAG), arguments(w, node))
    space = TYPE | TAG
    found = w.add(
        Name(name, w.scope, node.start_byte, space) if base is None else Member(base, name, space)
    )
    opening = w.add(Member(w.module(INCLUDED + NAMESPACES), name))
    w.site(name, node.byte_range, Either(opening, opening, found))
    return found


def qualifiers(w: Lowering, path: Path) -> list[int]:
    found = [w.module(INCLUDED)] if path.is_global else []
    for node in path.qualifiers:
        found.append(qualifier(w, found[-1] if found else None, node))
    return found


def reference(w: Lowering, node: Node, role: int, space: int) -> tuple[int, list[int]]:
    """What a name stands for, and its template arguments."""
    path = split(node)
    base = next(reversed(qualifiers(w, path)), None)
    return step(w, base, path.last, role, space), arguments(w, path.last)


def named(w: Lowering, node: Node) -> int:
    return w.typed(*reference(w, node, Role.READ, w.type_space))


def of(w: Lowering, node: Node | None) -> int:
    """The values of a type."""
    is_name = node is not None and node.type in ("qualified_identifier", "identifier")
    return named(w, node) if node is not None and is_name else w.visit(node)


def inner(node: Node) -> Node | None:
    found = node.child_by_field_name("declarator")
    if found is None and node.type.removeprefix("abstract_").startswith(_WRAPPERS):
        return next((part for part in parts(node) if part.type not in _NO_DECLARATORS), None)
    return found


def declarator(w: Lowering, node: Node | None, declared: int) -> Declarator:
    """Read a declarator from the outside in. A pointer to a function stands for the function."""
    function, suffix = None, ""
    while node is not None and node.type.endswith("_declarator"):
        if node.type == "structured_binding_declarator":
            break
        if node.type.endswith("function_declarator"):
            declared = declared if function is None else function_type(w, function, declared)
            function = node
        elif "pointer" in node.type or "array" in node.type:
            w.field(node, "size")
            if function is None:
                declared = w.pointer(declared)
            else:
                declared, function = function_type(w, function, declared), None
            suffix += "*"
        node = inner(node)
    if node is not None and (last := split(node).last).type == "operator_cast":
        return Declarator(node, of(w, last.child_by_field_name("type")), _call_part(last))
    return Declarator(None if node is None or node.is_missing else node, declared, function, suffix)


def _call_part(cast: Node) -> Node | None:
    found = inner(cast)
    while found is not None and found.type != "abstract_function_declarator":
        found = inner(found)
    return found


def value_type(w: Lowering, found: Declarator) -> int:
    return found.type if found.function is None else function_type(w, found.function, found.type)


def function_type(w: Lowering, function: Node, result: int) -> int:
    index = w.anonymous("function", function)
    with w.function(index) as binding:
        parameters(w, function.child_by_field_name("parameters"))
        binding.type = result
    return w.add(Declared(index))


def parameters(w: Lowering, listed: Node | None, expected: int = NONE) -> None:
    function = w.bindings[w.frame.function]
    w.mention_masked(listed)
    for node in listed.children if listed is not None else ():
        if node.type in ("...", "variadic_parameter"):
            w.parameter(None, NONE, Flag.REST)
            function.shape += ("...",)
        elif node.type == "identifier":  # Its type follows the list.
            w.parameter(node, NONE)
            function.shape += ("",)
        elif node.type.endswith("parameter_declaration") and w.text(node) != "void":
            written = node.child_by_field_name("type")
            found = declarator(w, node.child_by_field_name("declarator"), of(w, written))
            is_deduced = written is not None and written.type == "placeholder_type_specifier"
            declared = NONE if is_deduced else value_type(w, found)
            index = w.lambda_parameter(found.name, declared, expected if is_deduced else NONE)
            if (default := node.child_by_field_name("default_value")) is not None:
                w.expecting(default, declared)
                w.bindings[index].flags = Flag.OPTIONAL
            elif node.type.startswith("variadic"):
                w.bindings[index].flags, w.bindings[index].type = Flag.REST, NONE
            function.shape += (_shape(w, written) + found.suffix,)
        elif node.is_error:
            w.mention(*node.byte_range)


def _shape(w: Lowering, node: Node | None) -> str:
    """A type's name without the qualifiers, which a definition may write differently."""
    if node is None:
        return ""
    if node.type.endswith("_specifier"):
        node = node.child_by_field_name("name") or node
    words = re.findall(r"\w+", re.sub(r"\w+\s*::|\b(?:const|typename)\b", "", w.text(node)))
    return " ".join([w.shape_of(word) or "?" for word in words])


def _descriptor(w: Lowering, node: Node) -> int:
    if node.child_count == 1 and node.children[0].type in (
        "type_identifier",
        "qualified_identifier",
    ):
        # In `Box<size>` and `(size) - 1`, the grammar cannot know that it is a value.
        return w.typed(*reference(w, node.children[0], Role.READ, w.type_space | VALUE))
    declared = of(w, node.child_by_field_name("type"))
    return value_type(w, declarator(w, node.child_by_field_name("declarator"), declared))


def _primitive(w: Lowering, node: Node) -> int:
    text = w.text(node)
    if text == "void":
        return NONE
    if (alias := node.child_by_field_name("type")) is not None:
        w.visit(alias)
    elif text.endswith("_t") or text == "bool":  # Portable code declares these itself.
        w.name(node, space=TYPE)
    return w.builtin(next((name for name, words in _NUMBERS if words.search(text)), "_int"))


def _macro_type(w: Lowering, node: Node) -> int:
    return w.typed(
        w.name(node.children[0], space=TYPE), [w.visit(part) for part in parts(node)[1:]]
    )


HANDLERS: dict[str, Callable[[Lowering, Node], int]] = {
    "type_identifier": named,
    "template_type": named,
    "dependent_type": lambda w, node: of(w, first_part(node)),
    "type_descriptor": _descriptor,
    "primitive_type": _primitive,
    "sized_type_specifier": _primitive,
    "macro_type_specifier": _macro_type,
    "decltype": walker.last_part,
    "trailing_return_type": walker.last_part,
    "attribute_declaration": walker.nothing,
}
