"""Lower paths, such as `super::a::B::<T>::new`."""

from tree_sitter import Node

from lodemap_index.languages.rust.standard import PRIMITIVES
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.exprs import TYPE, Declared, Either, Member, Module, Name, Project
from lodemap_index.model.facts import Role

NAMES = ("identifier", "type_identifier")
SCOPED = ("scoped_identifier", "scoped_type_identifier")
KEYWORDS = ("crate", "self", "super")


def path(w: RustWalker, node: Node, space: int, role: int = Role.READ) -> int:
    """What a path names: a value, a module, or a type as a class."""
    text = w.text(node)
    if text == "Self":
        return w.add(Project(w.frame.this, "class"))
    if all(step in KEYWORDS for step in text.split("::")):
        return module(w, text)
    if text in PRIMITIVES and space == TYPE:  # Unless a module of that name is imported.
        near = w.use(text, node, Name(text, w.scope, node.start_byte, space), role)
        return w.add(Either(near, near, w.add(Project(w.builtin(PRIMITIVES[text]), "class"))))
    if node.type in NAMES:
        return w.name(node, role, space)
    if node.type in SCOPED:
        prefix = node.child_by_field_name("path")
        if prefix is not None and (inner := first_part(prefix)) and inner.type == "qualified_type":
            return _of_trait(w, inner, node.children[-1], space, role)
        base = w.crates if prefix is None else path(w, prefix, TYPE, _of_prefix(role))
        if prefix is not None and not w.shape_of(w.text(prefix).partition("::")[0]):
            base = w.add(Project(base, "class"))
        return w.member(base, node.children[-1], role, space)
    if node.type == "bracketed_type":
        node = parts(node)[0]
    return w.add(Project(w.visit(node), "class"))


def _of_trait(w: RustWalker, qualified: Node, name: Node, space: int, role: int) -> int:
    """`<T as Trait>::name`, where the trait need not be imported."""
    holders = [w.add(Project(w.field(qualified, key), "class")) for key in ("type", "alias")]
    own, declared = (w.add(Member(each, w.text(name), space, scope=w.scope)) for each in holders)
    return w.use(w.text(name), name, Either(own, own, declared), role)


def module(w: RustWalker, keywords: str) -> int:
    """`crate`, `self`, or any number of `super`."""
    outside = keywords.count("super") - len(w.inline)
    if "crate" in keywords:
        return w.add(Module("crate"))
    if outside < 0:
        return w.add(Declared(w.inline[-outside - 1]))
    return w.add(Module("::".join(["self", *["super"] * outside])))


def last_name(node: Node) -> Node:
    while node.type in (*SCOPED, "reference_type") or node.type.startswith("generic_type"):
        node = node.children[0 if node.type.startswith("generic_type") else -1]
    return node


def _of_prefix(role: int) -> int:
    return role if role == Role.IMPORT else Role.READ
