"""From a Go syntax tree to facts."""

import re

import tree_sitter_go
from tree_sitter import Node

from lodemap_index.languages.go import declarations, expressions, masks, statements, types
from lodemap_index.languages.go.modules import OWN
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import Walker, parts
from lodemap_index.model.declarations import WHOLE
from lodemap_index.model.exprs import NONE, Module
from lodemap_index.model.facts import Role

GRAMMARS = {"go": tree_sitter_go.language}
MASKS = {"go": masks.MASKS}

_DECORATION = re.compile(r"^go-|[-.]go$|\.v\d+$")


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = TypedWalker(data, _HANDLERS, {})
    clause = next((node for node in parts(root) if node.type == "package_clause"), None)
    name = w.text(clause.children[-1]) if clause else ""
    w.enter_package(name, OWN + name)
    w.statements(root.named_children)
    declarations.link_variants(w, w.add(Module(OWN + name)))
    return w


def _import(w: TypedWalker, node: Node) -> int:
    name, path = node.child_by_field_name("name"), node.child_by_field_name("path") or node
    specifier = w.text(path).strip('"`')
    module = w.use(WHOLE, path, Module(specifier), Role.IMPORT)
    if name is None:
        last = re.sub(r"/v\d+$", "", specifier).rpartition("/")[2]
        w.alias(_DECORATION.sub("", last).replace("-", ""), path.byte_range, w.scope, module, WHOLE)
    elif name.type == "dot":
        w.see(module)
    elif name.type != "blank_identifier":
        w.alias_at(name, w.scope, module, WHOLE)
    return NONE


_HANDLERS = (
    types.HANDLERS
    | expressions.HANDLERS
    | statements.HANDLERS
    | declarations.HANDLERS
    | {"import_spec": _import}
)
