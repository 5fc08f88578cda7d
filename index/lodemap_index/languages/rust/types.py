"""Lower Rust's types and generics. A reference is what it refers to."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.rust import paths
from lodemap_index.languages.rust.standard import PRIMITIVES
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import (
    ANY_SPACE,
    NONE,
    TYPE,
    Builtin,
    Declared,
    Either,
    Items,
    Member,
    Name,
    Project,
    Union,
)
from lodemap_index.model.facts import Role

_NO_TYPES = ("lifetime", "removed_trait_bound", "use_bounds")
_DERIVE = re.compile(r"\bderive(?:_const)?\(([^()]*)\)")
_MARKERS = ("Send", "Sync", "Sized", "Unpin", "Copy", "Destruct", "PointeeSized", "MetaSized")


def named(w: RustWalker, node: Node, associated: dict[str, int] | None = None) -> int:
    """A type by its name. A trait's associated types are lowered as further arguments."""
    is_generic = node.type.startswith("generic_type")
    name = node.children[0] if is_generic else node
    text = w.text(name)
    if text in ("_", "Self"):
        return w.holes.get(node.start_byte, NONE) if text == "_" else w.frame.this
    if text in PRIMITIVES and w.find(text) == NONE:  # The grammar lacks `f16` and `f128`.
        return w.builtin(PRIMITIVES[text])
    if (of_another := _associated(w, name)) is not None:
        w.visit(node.children[-1] if is_generic else None)
        return of_another
    head = paths.path(w, name, TYPE)
    if (bound := _function_bound(w, text)) != NONE:
        return bound
    if text.endswith("Result"):  # A library's own `Result` is the standard one with its error.
        head = w.add(Either(head, head, w.add(Name("_Result", w.outermost, 0, TYPE))))
    args, keywords = [], dict(associated or {})
    for argument in parts(node.children[-1]) if is_generic else ():
        if argument.type == "type_binding":
            key = argument.children[0]
            w.use(w.text(key), key, Member(head, w.text(key), TYPE), Role.KEY)
            keywords[w.text(key)] = w.field(argument, "type")
        elif argument.type not in _NO_TYPES:
            args.append(w.visit(argument))
    return w.typed(head, [*args, *keywords.values()], list(keywords))


def _associated(w: RustWalker, node: Node) -> int | None:
    """`T::Item`, `Self::Item` or `<T as Trait>::Item`, which depends on what `T` is."""
    prefix = node.child_by_field_name("path") if node.type in paths.SCOPED else None
    if prefix is None:
        return None
    text, name = w.text(prefix), node.children[-1]
    inner = parts(prefix)[0] if prefix.type == "bracketed_type" else prefix
    if inner.type == "qualified_type":
        subject, holder = w.field(inner, "type"), w.add(Project(w.field(inner, "alias"), "class"))
    elif text == "Self" or not w.shape_of(text):
        subject = w.frame.this if text == "Self" else w.typed(paths.path(w, prefix, TYPE))
        holder = w.add(Project(subject, "class"))
    else:
        return None
    member = w.typed(w.member(holder, name, space=TYPE))
    own = w.scopes[w.frame.home].names.get(w.text(name)) if text == "Self" else None
    if own and w.bindings[own[0]].kind == "type":
        return w.bindings[own[0]].denotes
    return w.add(Project(subject, "associated", member))


def _function_bound(w: RustWalker, name: str) -> int:
    """With `F: Fn(A)`, an `F` is that function, which gives a closure its parameters."""
    found = w.find(name)
    bound = (
        w.bindings[found].type
        if found != NONE and w.bindings[found].kind == "type parameter"
        else NONE
    )
    options = w.exprs[bound] if bound != NONE else None
    listed = options.options if isinstance(options, Union) else (bound,)
    return next((n for n in listed if n != NONE and isinstance(w.exprs[n], Declared)), NONE)


def bounds(w: RustWalker, node: Node | None) -> list[int]:
    found = []
    for part in parts(node):
        if part.type == "bounded_type":
            found += bounds(w, part)
        elif part.type not in _NO_TYPES and w.text(part) not in _MARKERS:
            found.append(w.visit(part))
    return found


def generics(w: RustWalker, node: Node, owner: int) -> None:
    declared = []
    for parameter in parts(node.child_by_field_name("type_parameters")):
        name = parameter.child_by_field_name("name")
        if name is not None and parameter.type != "lifetime_parameter":
            declared.append((w.type_parameter(name, owner), parameter))
    for binding, parameter in declared:
        if parameter.type == "const_parameter":
            binding.space = ANY_SPACE
        binding.value = w.field(parameter, "default_type")
        _constrain(w, binding, bounds(w, parameter.child_by_field_name("bounds")))
    for clause in node.named_children:
        for predicate in parts(clause) if clause.type == "where_clause" else ():
            w.visit(left := predicate.children[0])
            listed = bounds(w, predicate.child_by_field_name("bounds"))
            found = w.find(w.text(left))
            if found != NONE and w.bindings[found].kind == "type parameter":
                _constrain(w, w.bindings[found], listed)


def _constrain(w: RustWalker, parameter: Binding, listed: list[int]) -> None:
    if listed:
        parameter.type = w.union(listed if parameter.type == NONE else [parameter.type, *listed])


def _function(w: RustWalker, node: Node) -> int:
    if (trait := node.child_by_field_name("trait")) is not None:
        paths.path(w, trait, TYPE)
    index = w.anonymous("function", node)
    with w.function(index) as binding:
        for parameter in parts(node.child_by_field_name("parameters")):
            w.parameter(None, w.visit(parameter.child_by_field_name("type") or parameter))
        binding.type = w.field(node, "return_type")
    return w.add(Declared(index))


def _array(w: RustWalker, node: Node) -> int:
    w.field(node, "length")
    return w.add(Builtin("_Slice", (w.field(node, "element"),)))


def _tuple(w: RustWalker, node: Node) -> int:
    items = [w.visit(part) for part in parts(node)]
    return items[0] if len(items) == 1 and not has_token(node, ",") else w.add(Items(tuple(items)))


def _qualified(w: RustWalker, node: Node) -> int:
    """`<T as Trait>`."""
    subject = w.field(node, "type")
    w.field(node, "alias")
    return subject


def derived(w: RustWalker, node: Node) -> int:
    """The traits that `#[derive(..)]` names. Their macros are named after them."""
    lists = [found for each in w.attributes(node) for found in _DERIVE.findall(w.text(each))]
    traits = []
    for path in re.findall(r"\w[\w:]*", ",".join(lists)):
        first, *rest = path.split("::")
        head = w.add(Name(first, w.scope, node.start_byte, TYPE))
        for step in rest:
            head = w.add(Member(head, step, TYPE))
        traits.append(w.typed(head))
    return w.add(Union(tuple(traits))) if traits else NONE


def _primitive(w: RustWalker, node: Node) -> int:
    return w.builtin(PRIMITIVES.get(w.text(node), "_Number"))


HANDLERS: dict[str, Callable[[RustWalker, Node], int]] = {
    **dict.fromkeys(
        (
            "type_identifier",
            "scoped_type_identifier",
            "generic_type",
            "generic_type_with_turbofish",
        ),
        named,
    ),
    **dict.fromkeys(
        (
            "reference_type",
            "pointer_type",
            "dynamic_type",
            "abstract_type",
            "higher_ranked_trait_bound",
        ),
        walker.last_part,
    ),
    **dict.fromkeys(
        ("lifetime", "label", "inner_attribute_item", "visibility_modifier"),
        walker.nothing,
    ),
    "bounded_type": lambda w, node: w.union(bounds(w, node) or [NONE]),
    "tuple_type": _tuple,
    "array_type": _array,
    "function_type": _function,
    "qualified_type": _qualified,
    "primitive_type": _primitive,
    "unit_type": walker.null,
    "never_type": walker.null,
}
