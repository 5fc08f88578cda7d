"""Lower C#'s types."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from lodemap_index.languages.csharp.state import CSharpWalker, Handlers, child, children, type_space
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.exprs import CALLABLE, NONE, VALUE, Declared, Either, Module
from lodemap_index.model.facts import Role

KEYWORDS = {
    **{name.lower(): name for name in ("Object", "String", "Char", "Byte", "SByte", "Double")},
    "bool": "Boolean",
    "float": "Single",
    "decimal": "Decimal",
    "short": "Int16",
    "int": "Int32",
    "long": "Int64",
    "nint": "IntPtr",
    "ushort": "UInt16",
    "uint": "UInt32",
    "ulong": "UInt64",
    "nuint": "UIntPtr",
}
NAMES = ("identifier", "generic_name", "qualified_name", "alias_qualified_name")
_NULLABLE = ("Boolean", "Char", "Int32", "Int64", "Single", "Double", "Decimal")


def last_name(node: Node) -> Node:
    """The last segment of a name, with its type arguments."""
    is_dotted = node.type in ("qualified_name", "alias_qualified_name", "member_access_expression")
    return (node.child_by_field_name("name") or node) if is_dotted else node


def identifier(node: Node) -> Node:
    node = last_name(node)
    return node.children[0] if node.type == "generic_name" else node


def arity(node: Node) -> int:
    listed = child(last_name(node), "type_argument_list")
    return 0 if listed is None else 1 + sum(each.type == "," for each in listed.children)


def arguments(w: CSharpWalker, node: Node) -> list[int]:
    given = [lower(w, each) for each in parts(child(last_name(node), "type_argument_list"))]
    return given or [NONE] * arity(node)


def qualifier(w: CSharpWalker, node: Node) -> int | None:
    """What stands before the last segment of a name."""
    if node == last_name(node):
        return None
    first = parts(node)[0]
    return w.add(Module("")) if node.type == "alias_qualified_name" else holder(w, first)


def holder(w: CSharpWalker, node: Node) -> int:
    """A namespace or a type, as what has static members."""
    return w.static(lower(w, node)) if arity(node) else reference(w, node)


def reference(w: CSharpWalker, node: Node, role: int = Role.READ, also: int = 0) -> int:
    """The name of a type, without its arguments; or a name in one of the spaces `also`."""
    base, name, space = qualifier(w, node), identifier(node), type_space(arity(node)) | also
    return w.name(name, role, space) if base is None else w.member(base, name, role, space)


def lower(w: CSharpWalker, node: Node | None) -> int:
    """The values of a type."""
    if node is None or w.text(node) in ("var", "dynamic"):
        return NONE
    inner = node.child_by_field_name("type")
    match node.type:
        case "predefined_type":
            return w.builtin(KEYWORDS[w.text(node)]) if w.text(node) in KEYWORDS else w.null
        case "nullable_type" if inner and KEYWORDS.get(w.text(inner)) in _NULLABLE:
            return w.builtin(f"_Nullable{KEYWORDS[w.text(inner)]}")
        case "nullable_type" if inner and w.find(w.text(inner)) in w.structs:
            return w.generic("Nullable", lower(w, inner))
        case "nullable_type" | "ref_type" | "scoped_type" | "pointer_type":
            return lower(w, inner)
        case "array_type":
            w.field(node, "rank")
            return array(w, lower(w, inner))
        case "tuple_type":
            fields = [(p.child_by_field_name("name"), of(w, p)) for p in parts(node)]
            return record(w, node, fields)
        case kind if kind in NAMES or kind == "member_access_expression":
            head, given = reference(w, node), arguments(w, node)
            made = w.typed(head, given)
            if len(given) == 1 and w.text(identifier(node)) == "Expression":
                # A lambda converts to an expression tree as it does to the delegate.
                return w.add(Either(head, made, given[0]))
            return made
        case "function_pointer_type":
            for parameter in children(node, "function_pointer_parameter"):
                of(w, parameter)
            lower(w, node.child_by_field_name("returns"))
    return NONE


def of(w: CSharpWalker, node: Node) -> int:
    """The type that a declaration or an expression names."""
    return lower(w, node.child_by_field_name("type"))


def array(w: CSharpWalker, element: int) -> int:
    return w.generic("_Array", element)


def record(w: CSharpWalker, node: Node, fields: Sequence[tuple[Node | None, int]]) -> int:
    """A tuple or an anonymous object. A name that is part of a value is no declaration."""
    index = w.anonymous("object", node)
    w.bindings[index].bases = (NONE,)  # It converts to others of its shape.
    members = w.members_of(index)
    names = w.scopes[members].names
    for position, (name, value) in enumerate(fields):
        field = w.anonymous("field", name or node)
        binding = w.bindings[field]
        binding.scope, binding.type, binding.space = members, value, VALUE | CALLABLE
        names[str(position)] = [field]
        if name is not None:
            binding.name, binding.end = w.text(name), name.end_byte
            names[binding.name] = [field]
            if w.sites[binding.name][-4:-3] != [name.start_byte]:
                w.sites[binding.name] += (*name.byte_range, field, Role.DECLARE)
        names.setdefault(f"Item{position + 1}", [field])
    return w.add(Declared(index))


def shape(w: CSharpWalker, node: Node | None) -> str:
    """A type as overloads are told apart by it. `?` starts one that holds a type parameter."""
    if node is None:
        return ""
    text = re.sub(r"\w+(?:\.|::)|(?<=[\w>\]?])\s+\w+(?=\s*[,)])|\s", "", w.text(node))
    text = re.sub(r"\w+", lambda word: KEYWORDS.get(word[0], word[0]), text)
    is_open = any(not w.shape_of(word) for word in re.findall(r"\w+", text))
    return ("?" if is_open else "") + text


def type_parameters(w: CSharpWalker, node: Node, owner: int) -> None:
    declared = {}
    for parameter in parts(child(node, "type_parameter_list")):
        w.statements(children(parameter, "attribute_list"))
        if (name := parameter.child_by_field_name("name")) is not None:
            declared[w.text(name)] = w.type_parameter(name, owner)
    for clause in children(node, "type_parameter_constraints_clause"):
        name = first_part(clause) or clause
        reference(w, name)
        if any(w.text(each) in ("struct", "unmanaged") for each in parts(clause)):
            w.structs |= {w.find(w.text(name))} - {NONE}
        listed = [each.child_by_field_name("type") for each in parts(clause)[1:]]
        bounds = [lower(w, each) for each in listed if each and w.text(each) != "notnull"]
        if bounds and w.text(name) in declared:
            declared[w.text(name)].type = w.union(bounds)


def _as_value(w: CSharpWalker, node: Node) -> int:
    return w.static(lower(w, node))


HANDLERS: Handlers = {
    **dict.fromkeys(("qualified_name", "alias_qualified_name"), holder),
    **dict.fromkeys(("predefined_type", "nullable_type", "array_type", "tuple_type"), _as_value),
}
