"""From a Go syntax tree to facts."""

import tree_sitter_go
from tree_sitter import Node

from lodemap_index.languages.go import declarations, expressions, masks, recovery, statements, types
from lodemap_index.languages.go.packages import OWN, UNNAMED, likely_name
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import Walker, parts
from lodemap_index.model.declarations import WHOLE
from lodemap_index.model.exprs import NONE, Module, Name
from lodemap_index.model.facts import Role

RECOVERY = recovery.RULES
GRAMMARS = {"go": tree_sitter_go.language}
MASKS = {"go": masks.MASKS}


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = TypedWalker(data, _HANDLERS, {})
    clause = next((node for node in parts(root) if node.type == "package_clause"), None)
    name = w.text(clause.children[-1]) if clause else ""
    w.enter_package(name, OWN + name)
    w.statements(root.named_children)
    _see_misnamed_imports(w)
    declarations.link_variants(w, w.add(Module(OWN + name)))
    return w


def _import(w: TypedWalker, node: Node) -> int:
    name, path = node.child_by_field_name("name"), node.child_by_field_name("path") or node
    specifier = w.text(path).strip('"`')
    module = w.use(WHOLE, path, Module(specifier), Role.IMPORT)
    if name is None:
        w.alias(likely_name(specifier), path.byte_range, w.scope, module, WHOLE)
    elif name.type == "dot":
        w.see(module)
    elif name.type != "blank_identifier":
        w.alias_at(name, w.scope, module, WHOLE)
    return NONE


def _see_misnamed_imports(w: TypedWalker) -> None:
    """Go lets no import go unused, so one whose likely name nothing uses has another."""
    for name, numbers in w.scopes[w.scope].names.items():
        if numbers[1:] or not _is_used(w, name):
            for alias in [w.bindings[number] for number in numbers]:
                module = w.exprs[alias.value] if alias.kind == "alias" else None
                if isinstance(module, Module) and w.data.startswith((b'"', b"`"), alias.at):
                    w.see(w.add(Module(UNNAMED + module.specifier)))


def _is_used(w: TypedWalker, name: str) -> bool:
    """Whether a name is used where no local hides the file's own."""
    sites = w.sites.get(name, [])
    for number, role in zip(sites[2::4], sites[3::4], strict=True):
        if role == Role.READ and isinstance(use := w.exprs[number], Name):
            scope = use.scope
            while scope != NONE and name not in w.scopes[scope].names:
                scope = w.scopes[scope].parent
            if scope == w.scope:
                return True
    return False


_HANDLERS = (
    types.HANDLERS
    | expressions.HANDLERS
    | statements.HANDLERS
    | declarations.HANDLERS
    | {"import_spec": _import}
)
