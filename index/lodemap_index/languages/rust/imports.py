"""Lower `use`, `mod` and `extern crate`."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.rust import macros, paths
from lodemap_index.languages.rust.modules import (
    AT_PATH,
    CHILD,
    EXPORTED_MACROS,
    MACROS,
    USED_MACROS,
)
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.typed import Frame
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import ANY_SPACE, NONE, OTHER, TYPE, Either, Member, Module, Name
from lodemap_index.model.facts import Role

_PATH_ATTRIBUTE = re.compile(r'#\[path\s*=\s*"([^"]+)"')


def _use(w: RustWalker, node: Node) -> int:
    _tree(w, node.child_by_field_name("argument") or node, NONE, "")
    return NONE


def _tree(w: RustWalker, node: Node, prefix: int, prefix_name: str) -> None:
    first = first_part(node)
    if node.type == "use_list":
        for branch in parts(node):
            _tree(w, branch, prefix, prefix_name)
    elif node.type == "scoped_use_list":
        inner = node.child_by_field_name("path")
        base = w.crates if inner is None else _path(w, inner, prefix, TYPE)
        _tree(w, node.children[-1], base, w.text(paths.last_name(inner)) if inner else "")
    elif node.type == "use_wildcard":
        source = prefix if first is None else _path(w, first, prefix, TYPE)
        w.see(source if w.is_library else w.public_part(source))
    else:
        imported = node.children[0] if node.type == "use_as_clause" else node
        name = paths.last_name(imported)
        is_prefix = imported.type == "self" and prefix != NONE
        value = prefix if is_prefix else _path(w, imported, prefix, ANY_SPACE)
        original = prefix_name if is_prefix else w.text(name)
        if imported == node:
            index = w.alias(original, name.byte_range, w.scope, value, original)
        else:
            index = w.alias_at(node.children[-1], w.scope, value, original)
        w.bindings[index].space = TYPE if is_prefix else ANY_SPACE


def _path(w: RustWalker, node: Node, prefix: int, space: int) -> int:
    text = w.text(node)
    if all(step in paths.KEYWORDS for step in text.split("::")):
        return paths.module(w, text) if prefix == NONE or text != "self" else prefix
    if node.type in paths.SCOPED:
        before = node.child_by_field_name("path")
        base = w.crates if before is None else _path(w, before, prefix, TYPE)
        return w.member(base, node.children[-1], Role.IMPORT, space)
    if prefix != NONE:
        return w.member(prefix, node, Role.IMPORT, space)
    # Before the 2018 edition, a `use` starts at the crate's root.
    near = w.add(Name(text, w.scope, node.start_byte, space))
    rooted = w.add(Member(paths.module(w, "crate"), text, space))
    if w.is_library and space == ANY_SPACE:  # It may be a macro of another file.
        rooted = w.add(Either(rooted, rooted, w.add(Member(w.module(MACROS), text, OTHER))))
    return w.use(text, node, Either(near, near, w.add(Either(rooted, rooted, near))), Role.IMPORT)


def _extern_crate(w: RustWalker, node: Node) -> int:
    name = node.child_by_field_name("name") or node
    text = w.text(name)
    value = paths.module(w, "crate") if text == "self" else w.member(w.crates, name, Role.IMPORT)
    alias = node.child_by_field_name("alias") or name
    w.bindings[w.alias(w.text(alias), alias.byte_range, w.scope, value, text)].space = TYPE
    if any(w.text(each).startswith("#[macro_use") for each in w.attributes(node)):
        w.bind(Binding(USED_MACROS, "alias", w.scope, 0, 0, w.optional(value, EXPORTED_MACROS)))
    return NONE


def _module(w: RustWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    if body is None:
        steps = [*(w.bindings[index].name for index in w.inline), w.text(name).removeprefix("r#")]
        given = next(
            filter(None, (_PATH_ATTRIBUTE.match(w.text(a)) for a in w.attributes(node))), None
        )
        file = Module(AT_PATH + given[1] if given else CHILD + "/".join(steps))
        value = w.use(w.text(name), name, file, Role.IMPORT)
        index = w.alias(w.text(name), name.byte_range, w.scope, value, w.text(name))
        w.bindings[index].space = TYPE
        w.show_node(index, "namespace", node, None)
        return NONE
    if w.data.endswith(b"macro ", 0, name.start_byte):  # As `masks.py` has rewritten it.
        macros.declare(w, name, node)
        return NONE
    index = w.define(name, "namespace", node, body, shown="namespace", space=TYPE)
    with w.inside(Frame(w.members_of(index)), w.bindings[index].symbol):
        w.scope = w.frame.home
        w.scopes[w.scope].parent = w.outermost
        w.inline.append(index)
        w.statements(parts(body))
        w.inline.pop()
    return NONE


HANDLERS: dict[str, Callable[[RustWalker, Node], int]] = {
    "use_declaration": _use,
    "extern_crate_declaration": _extern_crate,
    "mod_item": _module,
}
