"""Lower JSX. A component's tag is a call, whose one argument is an object of the attributes."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.typescript import functions
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import (
    NONE,
    Argument,
    Call,
    Constant,
    Declared,
    Either,
    Member,
    Module,
    Name,
    Project,
    Typed,
)
from lodemap_index.model.facts import Role

Callee = Callable[[ScriptWalker, Node], int]


def element(w: ScriptWalker, node: Node, callee: Callee) -> int:
    tag, *children = parts(node) if node.type == "jsx_element" else [node]
    name = tag.child_by_field_name("name")
    if name is not None and name.type != "member_expression" and w.text(name)[:1].islower():
        _intrinsic(w, tag, name)
    elif name is not None and tag.type == "jsx_closing_element":
        callee(w, name)
    elif name is not None:
        _component(w, tag, callee(w, name), children)
        return NONE
    for child in children:
        w.visit(child)
    return NONE


def _attributes(tag: Node) -> list[tuple[Node | None, Node | None]]:
    """Each key with its value. One that is spread has no key."""
    return [
        (each.children[0], parts(each)[-1] if parts(each)[1:] else None)
        if each.type == "jsx_attribute"
        else (None, each)
        for each in tag.children_by_field_name("attribute")
    ]


def _intrinsic(w: ScriptWalker, tag: Node, name: Node) -> None:
    text = w.text(name)
    props = w.use(text, name, _of_jsx(w, "IntrinsicElements", text)) if w.typed else NONE
    for key, value in _attributes(tag):
        context = _key(w, key, _of_html(w, props, w.text(key))) if key and w.typed else NONE
        w.expecting(value, context)


def _component(w: ScriptWalker, tag: Node, component: int, children: list[Node]) -> None:
    literal = w.anonymous("object", tag)
    w.bindings[literal].captures, scope = w.generics, w.members_of(literal)
    given = [w.visit(arg) for arg in parts(tag.child_by_field_name("type_arguments"))]
    call = w.add(Call(component, (w.add(Declared(literal)),), type_args=tuple(given)))
    declared = w.add(Project(component, "parameter", 0))

    def props(entry: int) -> int:
        return w.add(Either(component, w.add(Argument(call, 0, entry)), declared))

    plain, with_others = props(NONE), props(tag.start_byte)
    for key, value in _attributes(tag):
        inner = first_part(value) if value and value.type == "jsx_expression" else value
        if key is None:
            is_spread = inner is not None and inner.type == "spread_element"
            spread = w.visit(first_part(inner) if is_spread else value)
            w.bindings[literal].bases = (spread, *w.bindings[literal].bases)
            continue
        name = w.text(key)
        # Other attributes may tell what there is, as `component={Link}` does for `to`.
        own, inferred = w.add(Member(plain, name)), w.add(Member(with_others, name))
        _key(w, key, Either(own, own, w.add(Either(inferred, inferred, own))))
        if functions.takes_from_context(inner):
            own = w.add(Member(props(key.start_byte), name))
        is_text = inner is not None and inner.type == "string"
        held = (
            w.add(Constant(w.key(inner)[0][:80])) if inner and is_text else w.expecting(value, own)
        )
        w.bind(Binding(name, "field", scope, *key.byte_range, held))
    if children[:-1]:
        w.bind(Binding("children", "field", scope, tag.start_byte, tag.start_byte))
    for child in children:
        inner = first_part(child) if child.type == "jsx_expression" else None
        if functions.takes_from_context(inner):
            w.expecting(child, w.add(Member(props(child.start_byte), "children")))
        else:
            w.visit(child)


def _key(w: ScriptWalker, key: Node, member: Either) -> int:
    index = w.use(w.text(key), key, member, Role.KEY)
    if w.typed and w.text(key) == "key":
        w.use("key", key, _of_jsx(w, "IntrinsicAttributes", "key"), Role.KEY)
    return index


def _of_jsx(w: ScriptWalker, interface: str, name: str) -> Either:
    """A member of one of the interfaces in React's `JSX`, or else in the global one."""
    if not w.jsx:
        own, shared = Member(w.add(Module("react")), "JSX"), Name("JSX", w.global_scope, 0)
        for each in "IntrinsicElements", "IntrinsicAttributes":
            first, second = (w.add(Member(w.add(space), each)) for space in (own, shared))
            w.jsx[each] = w.add(Typed(w.add(Either(first, first, second))))
    return _of_html(w, w.jsx[interface], name)


def _of_html(w: ScriptWalker, holder: int, name: str) -> Either:
    member = w.add(Member(holder, name))
    return Either(member, member, w.add(Member(w.builtin("__Markup"), "__any")))
