"""Lower imports and exports: ES modules, CommonJS and TypeScript's namespaces."""

import re

from tree_sitter import Node

from lodemap_index.languages.typescript import global_names, wrappers
from lodemap_index.languages.typescript.members import alias_references, initialise, unwrapped
from lodemap_index.languages.typescript.patterns import destructure
from lodemap_index.languages.typescript.state import ScriptFrame, ScriptWalker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import AMBIENT, MODULE_SCOPE, WHOLE, Binding, Scope
from lodemap_index.model.exprs import NONE, Declared, Member, Module, Name, Typed
from lodemap_index.model.facts import Role

OWN_EXPORTS = ("exports", "module.exports")
OWN_MODULE = Module("", whole=True)
ASYNC_IMPORTERS = ("import", "vi.importActual", "vi.importMock")
_IMPORTERS = ("require", "jest.requireActual", "jest.requireMock", *ASYNC_IMPORTERS)
_FREEZERS = ("Object.freeze", "Object.seal")
_HOLDS_A_TYPE = re.compile(r"^type_(?!assertion)|_type$|_annotation$|^constraint$")


def module(w: ScriptWalker, source: Node, whole: bool) -> int:
    w.is_module = w.is_module or not w.frame.ambient
    return w.use(WHOLE, source, Module(w.key(source)[0] or ".", whole), Role.IMPORT)


def import_(w: ScriptWalker, node: Node) -> int:
    source = node.child_by_field_name("source")
    clause = first_part(node)
    if clause is not None and clause.type == "import_require_clause":
        required = clause.child_by_field_name("source") or clause
        w.alias_at(clause.children[0], w.scope, module(w, required, whole=True), WHOLE)
    elif source is not None:
        imported = module(w, source, whole=False)
        for item in parts(clause) if clause is not None and clause.type == "import_clause" else []:
            if item.type == "identifier":
                default = w.use("default", item, Member(imported, "default"), Role.IMPORT)
                w.alias(w.text(item), item.byte_range, w.scope, default, "default")
            elif item.type == "namespace_import":
                w.alias_at(item.children[-1], w.scope, imported, WHOLE)
            else:
                _specifiers(w, item, imported, w.scope)
    return NONE


def import_alias(w: ScriptWalker, node: Node) -> int:
    name, *_, target = parts(node)
    w.alias_at(name, w.scope, w.visit(target), w.text(target).rpartition(".")[2])
    return NONE


def _specifiers(w: ScriptWalker, listed: Node, source: int | None, scope: int) -> None:
    """`{a, b as c}`, taken from a module or, with no source, from this file."""
    for specifier in parts(listed):
        if (name := specifier.child_by_field_name("name")) is None:
            continue
        text = w.key(name)[0]
        expr = Name(text, w.scope, name.start_byte) if source is None else Member(source, text)
        value = w.use(text, name, expr, Role.IMPORT)
        if (alias := specifier.child_by_field_name("alias")) is None:
            w.alias(text, name.byte_range, scope, value, text)
        else:
            w.alias_at(alias, scope, value, text)


def export(w: ScriptWalker, node: Node) -> int:
    exports = w.exports if w.frame.exports == NONE else w.frame.exports
    w.is_module = w.is_module or exports == w.exports
    source = node.child_by_field_name("source")
    origin = None if source is None else module(w, source, whole=False)
    default = next((child for child in node.children if child.type == "default"), None)
    is_es = not has_token(node, "=") and not has_token(node, "namespace")
    w.has_es_exports = w.has_es_exports or (exports == w.exports and is_es)
    if origin is not None and has_token(node, "*"):
        w.scopes[exports].stars += (origin,)
    for child in parts(node):
        if child == source:
            continue
        if child.type == "identifier" and has_token(node, "namespace"):
            shared = global_names.declared_scope(w)
            w.alias(w.text(child), child.byte_range, shared, w.add(OWN_MODULE), w.text(child))
        elif child.type == "export_clause":
            _specifiers(w, child, origin, exports)
        elif child.type == "namespace_export" and origin is not None:
            w.alias_at(child.children[-1], exports, origin, WHOLE)
        elif child == node.child_by_field_name("declaration"):
            _export_declared(w, child, exports, "default" if default else None)
        elif child.type != "decorator" and default is not None:
            export_value(w, "default", default.byte_range, child, node, exports)
        elif child.type != "decorator" and has_token(node, "=") and exports != w.exports:
            w.alias(WHOLE, (0, 0), exports, _exported_name(w, child), WHOLE)
        elif child.type != "decorator" and has_token(node, "="):
            export_whole(w, node.children[0], child, node)
        else:
            w.visit(child)
    return NONE


def _export_declared(w: ScriptWalker, node: Node, exports: int, rename: str | None) -> None:
    first = len(w.bindings)
    w.visit(node)
    scopes = w.scope, w.frame.hoisting
    for binding in [b for b in w.bindings[first:] if b.name and b.scope in scopes]:
        name = rename or binding.name
        if name not in w.scopes[exports].names and exports not in scopes:
            value = w.add(Name(binding.name, w.scope, binding.at))
            w.alias(name, (binding.at, binding.end), exports, value, binding.name)


def export_value(
    w: ScriptWalker, name: str, span: tuple[int, int], value: Node, node: Node, scope: int
) -> int:
    """Export an expression: as another name for it if it is one, else as a declaration."""
    if (original := _original(w, value)) is not None:
        result = _exported_name(w, value)
        index = w.alias(name, span, scope, result, original)
        if name not in ("default", WHOLE):
            w.sites[name] += (*span, index, Role.DECLARE)
        return result
    component = wrappers.wrapped(w, value) if name in ("default", WHOLE) else None
    if (
        component is not None
        and component.parent
        and component.parent.type != "function_expression"
    ):
        result, original = w.visit(value), w.text(component)
        w.alias(name, span, scope, w.add(Name(original, w.scope, component.start_byte)), original)
        return result
    own = component or (value.child_by_field_name("name") if value.type != "object" else None)
    if own is not None and name in ("default", WHOLE):
        # `module.exports = function f() {}` is known as `f`.
        index = w.declare(own, "variable", w.open_scope(Scope("members", NONE, {})))
        w.alias(
            name, span, scope, w.add(Name(w.text(own), w.bindings[index].scope, 0)), w.text(own)
        )
    else:
        index = w.declare_as(name, span, "variable", scope, NONE)
    result = initialise(w, index, node, value, None if name == WHOLE else "constant")
    if (symbol := w.bindings[index].symbol) != NONE and w.symbols[symbol].name == WHOLE:
        w.symbols[symbol].name = "exports"
    return result


def _exported_name(w: ScriptWalker, value: Node) -> int:
    """A name is exported as a type too."""
    return w.name(value) if value.type == "identifier" else w.visit(value)


def _original(w: ScriptWalker, value: Node) -> str | None:
    """The name that an expression is only another spelling of."""
    if value.type in ("identifier", "shorthand_property_identifier"):
        return w.text(value)
    if value.type == "member_expression" and is_require(w, value.children[0]):
        return w.text(value.children[-1])
    return WHOLE if is_require(w, value) else None


def export_whole(w: ScriptWalker, target: Node, value: Node, node: Node) -> int:
    """`module.exports = value`. A literal's entries become exports of their own."""
    w.is_module = True
    if value.type == "call_expression" and w.text(value.children[0]) in _FREEZERS:
        value = first_part(value.children[-1]) or value
    if value.type != "object" or not parts(value):
        return export_value(w, WHOLE, target.byte_range, value, node, w.exports)
    return export_entries(w, value)


def export_entries(w: ScriptWalker, value: Node) -> int:
    w.is_module = True
    literal = w.visit(value)
    made = w.bindings[w.declared_by(literal)]
    w.scopes[w.exports].stars += made.bases
    for entry in parts(value):
        key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
        if key.type not in ("property_identifier", "shorthand_property_identifier"):
            continue
        name = w.text(key)
        for index in w.scopes[made.members].names.get(name, ()):
            binding = w.bindings[index]
            w.scopes[w.exports].names.setdefault(name, []).append(index)
            given = entry if key == entry else entry.child_by_field_name("value")
            if given is not None and (original := _original(w, given)) is not None:
                binding.kind, binding.scope = "alias", w.exports
                if original != name:
                    w.renames[original].append(index)
    return literal


def is_require(w: ScriptWalker, node: Node) -> bool:
    if node.type == "await_expression":
        node = node.children[-1]
    if node.type != "call_expression":
        return False
    if w.text(node.children[0]).removeprefix("await ") not in _IMPORTERS:
        return False
    source = first_part(node.child_by_field_name("arguments"))
    return source is not None and source.type == "string"


def is_in_a_type(node: Node) -> bool:
    """The grammar reads the type `import("./a").A` as it does an expression."""
    parent = node.parent
    while parent is not None and parent.type == "member_expression":
        parent = parent.parent
    return parent is not None and bool(_HOLDS_A_TYPE.search(parent.type))


def imported_type(w: ScriptWalker, node: Node) -> int:
    """In a type, `import("./a")` is the module itself and no promise of it."""
    names, root = [], node
    while root.type == "member_expression":
        names.append(root.children[-1])
        root = root.children[0]
    source = first_part(root.child_by_field_name("arguments"))
    was_module = w.is_module
    value = NONE if source is None else module(w, source, whole=not names)
    w.is_module = was_module
    for name in reversed(names):
        value = w.member(value, name)
    return value if node.parent and node.parent.type == "type_query" else w.add(Typed(value))


def declare_required(w: ScriptWalker, pattern: Node, value: Node, scope: int) -> bool:
    """Lower `const pattern = require(...)` as an import, if that is what it is."""
    inner = unwrapped(value) or value
    original = None if inner.type == "identifier" else _original(w, inner)
    if original is None:
        return False

    def bind(name: Node, part: int) -> None:
        expr = w.exprs[part] if part != NONE else None
        source = expr.name if isinstance(expr, Member) else original
        if name.type == "identifier":
            w.alias_at(name, scope, part, source)
        else:
            w.alias(w.text(name), name.byte_range, scope, part, source)

    result = w.visit(value)
    if inner.type == "await_expression":
        result = w.again(
            lambda w, call: module(w, parts(call.children[-1])[0], False), inner.children[-1]
        )
    destructure(w, pattern, result, bind)
    return True


def default_of(w: ScriptWalker, source: Node) -> Member:
    return Member(w.add(Module(w.key(source)[0] or ".")), "default")


def namespace(w: ScriptWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    names = []
    while name is not None and name.type in ("nested_identifier", "member_expression"):
        names.append(name.children[-1])
        name = name.children[0]
    scope, outer = w.scope, (w.scope, w.container)
    for part in reversed([*names, name or node]):
        text, span = w.key(part)
        index = w.bind(Binding("", "namespace", scope, *span))
        w.bindings[index].name = text
        if part.type != "string":
            w.scopes[scope].names.setdefault(text, []).append(index)
            w.sites[text] += (*span, index, Role.DECLARE)
        w.container = w.show_node(index, "namespace", node, body)
        if part.type == "string":  # A file's blocks for one module are one.
            w.bindings[index].members = w.shared.get(AMBIENT + text, NONE)
            w.shared[AMBIENT + text] = w.members_of(index)
            w.scopes[scope].names.setdefault(AMBIENT + text, [index])
        scope = w.members_of(index)
    ambient = w.frame.ambient or (name is not None and name.type == "string")
    # An ambient namespace exports all that it declares.
    w.scope = scope if ambient else w.open_scope(Scope("block", w.scope, {}))
    if not ambient:
        w.scopes[w.scope].stars = (w.add(Declared(index)),)
    with w.inside(ScriptFrame(w.scope, scope, ambient=ambient), NONE):
        w.statements(parts(body))
    w.scope, w.container = outer
    return NONE


def ambient(w: ScriptWalker, node: Node) -> int:
    outer, first = (w.scope, w.frame.ambient), len(w.bindings)
    w.frame.ambient = True
    if has_token(node, "global"):
        w.scope = global_names.declared_scope(w)
        with w.inside(ScriptFrame(w.scope, w.scope, ambient=True), NONE):
            w.statements(parts(node.children[-1]))
        global_names.augment(w, first, None)
    else:
        w.statements(parts(node))
        w.ambient.update(range(first, len(w.bindings)))
        name = parts(node)[0].child_by_field_name("name") if parts(node) else None
        if name is not None and name.type == "string":
            global_names.augment(w, first, w.add(Module(w.key(name)[0] or ".")))
    w.scope, w.frame.ambient = outer
    return NONE


def labelled(w: ScriptWalker, node: Node) -> int:
    """`global { ... }` inside `declare module` comes as a label, by way of `masks.py`."""
    label, body = node.children[0], node.children[-1]
    if not w.frame.ambient or w.text(label) != "global":
        return w.visit(body)
    first, shared = len(w.bindings), w.scopes[global_names.declared_scope(w)].names
    with w.block(), w.inside(ScriptFrame(w.scope, w.scope, ambient=True), NONE):
        w.statements(parts(body))
        for name, listed in w.scopes[w.scope].names.items():
            shared.setdefault(name, []).extend(listed)
    global_names.augment(w, first, None)
    return NONE


def finish(w: ScriptWalker) -> None:
    """A script's names are global, and a CommonJS module is its own default export."""
    alias_references(w)
    global_names.share(w)
    if not w.is_module:
        global_names.augment_installed(w)
        w.exports = MODULE_SCOPE
    if not w.has_es_exports and "default" not in w.scopes[w.exports].names:
        w.alias("default", (0, 0), w.exports, w.add(OWN_MODULE), WHOLE)
