"""Lower declarations of variables, and the assignments that JavaScript declares members with."""

from functools import partial

from tree_sitter import Node

from lodemap_index.languages.typescript import functions, global_names, imports, wrappers
from lodemap_index.languages.typescript.members import initialise
from lodemap_index.languages.typescript.patterns import destructure
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import Binding, Flag, SymbolKind
from lodemap_index.model.exprs import NONE, VALUE, Constant, Name
from lodemap_index.model.facts import Role

_PLUG_IN_TABLES = ("fn", "methods", "statics", "prototype")


def variables(w: ScriptWalker, node: Node) -> int:
    scope = w.frame.hoisting if node.type == "variable_declaration" else w.scope
    shown = w.frame.exports != NONE and scope == w.frame.hoisting
    kind: SymbolKind = "constant" if has_token(node, "const") else "variable"
    declarators = parts(node)
    for declarator in declarators:
        whole = node if len(declarators) == 1 else declarator
        if declarator.type == "variable_declarator":
            _variable(w, declarator, whole, scope, kind if shown else None)
        else:
            w.visit(declarator)
    return NONE


def _variable(
    w: ScriptWalker, node: Node, whole: Node, scope: int, kind: SymbolKind | None
) -> None:
    name, value = node.children[0], node.child_by_field_name("value")
    annotated = node.child_by_field_name("type")
    if value is not None and annotated is None and imports.declare_required(w, name, value, scope):
        return
    declared = w.visit(annotated)
    if value is not None and name.type == "identifier" and (lazy := wrappers.lazy_source(w, value)):
        w.visit(value)
        loaded = w.use("default", name, imports.default_of(w, lazy), Role.IMPORT)
        index = w.alias(w.text(name), name.byte_range, scope, loaded, "default")
        if kind is not None:
            w.show_node(index, kind, whole, None)
        return
    if name.type != "identifier":

        def bind(part: Node, given: int) -> None:
            index = local(w, part, given, scope)
            if kind is not None:
                w.show_node(index, kind, whole, None)

        given = w.expecting(value, declared)
        destructure(w, name, given if annotated is None else declared, bind)
        return
    index = local(w, name, NONE, scope)
    binding = w.bindings[index]
    initialise(w, index, whole, value, kind, declared)
    if annotated is not None:
        binding.type = declared
        binding.value = NONE if declared == NONE else binding.value
    elif value is None or binding.value == w.null:
        binding.value = w.null
        w.unset.add(index)
    elif value.type == "string" and has_token(whole, "const"):
        binding.value = w.add(Constant(w.key(value)[0][:80]))


def local(w: ScriptWalker, name: Node, value: int, scope: int) -> int:
    w.forget(w.text(name))
    index = w.declare(name, "variable", scope, value)
    w.bindings[index].space = VALUE
    return index


def assignment(w: ScriptWalker, node: Node) -> int:
    left, right = node.children[0], node.children[-1]
    if left.type == "member_expression":
        return _to_member(w, node, left, right)
    if left.type == "identifier":
        target = write(w, left)
        value = w.expecting(right, target if w.typed else NONE)
        _widen(w, left, value)
    elif left.type.endswith("_pattern"):
        value = w.visit(right)
        destructure(w, left, value, partial(_reassign, w))
    else:
        target = w.visit(left)
        value = w.expecting(right, target)
    return value


def write(w: ScriptWalker, name: Node) -> int:
    w.forget(w.text(name))
    return w.name(name, Role.WRITE, VALUE)


def _reassign(w: ScriptWalker, name: Node, value: int) -> None:
    write(w, name)
    _widen(w, name, value)


def _widen(w: ScriptWalker, name: Node, value: int) -> None:
    index = w.lookup(w.text(name))
    if index == NONE:
        return
    binding = w.bindings[index]
    if index in w.unset or (not w.typed and binding.kind == "variable"):
        binding.value = value if binding.value == w.null else w.union([binding.value, value])


def _to_member(w: ScriptWalker, node: Node, left: Node, right: Node) -> int:
    base, name = left.children[0], left.children[-1]
    statement = node.parent if node.parent and node.parent.type == "expression_statement" else node
    if w.text(left) == "module.exports":
        return imports.export_whole(w, name, right, statement)
    if w.text(base) in imports.OWN_EXPORTS:
        w.is_module = True
        if w.text(right) in ("void 0", "undefined"):
            return w.null
        return imports.export_value(w, w.text(name), name.byte_range, right, statement, w.exports)
    if w.text(name) == "prototype" and (owner := _holder(w, base)) != NONE:
        w.visit(base)
        value = w.visit(right)
        w.bindings[owner].bases += (value,)
        return value
    w.forget(w.text(left))
    if global_names.is_global_object(w, base):
        target = global_names.read(w, name, Role.WRITE)
        if (index := global_names.assigned(w, name)) == NONE:
            return w.expecting(right, target)
        return initialise(w, index, statement, right, "variable" if w.is_first(index) else None)
    target = w.member(w.visit(base), name, Role.WRITE)
    owner, flags = owner_of(w, base)
    if owner == NONE and right.type in functions.FUNCTION_VALUES and _takes_plug_ins(w, base):
        return _plug_in(w, statement, left, right, target)
    if owner == NONE:
        return w.expecting(right, target)
    scope = w.members_of(owner)
    index = w.bind(Binding(w.text(name), "field", scope, *name.byte_range, NONE, flags))
    listed = w.bindings[owner].symbol != NONE and w.is_first(index)
    if right.type == "identifier" and base.type != "this":
        w.references.append(index)
    return initialise(w, index, statement, right, "field" if listed else None, NONE, owner)


def _takes_plug_ins(w: ScriptWalker, base: Node) -> bool:
    return base.type == "member_expression" and w.text(base.children[-1]) in _PLUG_IN_TABLES


def _plug_in(w: ScriptWalker, statement: Node, left: Node, right: Node, target: int) -> int:
    """`$.fn.name = function () {}` adds a method to a type that is declared elsewhere."""
    table, name = left.children[0], left.children[-1]
    holder = w.anonymous("object", left)
    index = w.declare(name, "field", w.members_of(holder))
    w.bindings[index].implements = target
    named = table.children[0]
    is_prototype = w.text(table.children[-1]) == "prototype" and named.type == "identifier"
    original = w.add(Name(w.text(named), w.scope, named.start_byte)) if is_prototype else NONE
    global_names.extend(w, holder, original)
    value = initialise(w, index, statement, right, None)
    w.symbols[w.bindings[index].symbol].owner = w.text(named if is_prototype else table)[:80]
    return value


def owner_of(w: ScriptWalker, base: Node) -> tuple[int, int]:
    """What `base.name = ...` adds a member to, and that member's flags."""
    if base.type == "this":
        static = Flag.STATIC if w.frame.static else 0
        return NONE if w.typed else w.frame.owner, Flag.ATTACHED | static
    if base.type == "member_expression" and w.text(base.children[-1]) == "prototype":
        return NONE if w.typed else _holder(w, base.children[0]), Flag.ATTACHED
    holder = _holder(w, base)
    if holder == NONE or (w.typed and w.bindings[holder].kind != "function"):
        return NONE, 0
    return holder, Flag.ATTACHED | (0 if w.bindings[holder].kind == "object" else Flag.STATIC)


def _holder(w: ScriptWalker, node: Node) -> int:
    """The function, class or object literal that a name was declared as."""
    index = w.lookup(w.text(node)) if node.type == "identifier" else NONE
    if index == NONE:
        return NONE
    binding = w.bindings[index]
    if binding.kind in ("function", "class"):
        return index
    plain = binding.kind == "variable" and binding.type == NONE
    return w.declared_by(binding.value) if plain else NONE
