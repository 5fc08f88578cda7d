"""From a Lua syntax tree to facts. A table is an object, and its metatable is its base."""

import re
from collections.abc import Callable
from itertools import zip_longest

import tree_sitter_lua
from tree_sitter import Node

from lodemap_index.languages.lua import recovery
from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import Walker, first_part, last_part, nothing, null, parts
from lodemap_index.model.declarations import MODULE_SCOPE, WHOLE, Binding, Flag, Scope, SymbolKind
from lodemap_index.model.exprs import NONE, Call, Declared, Member, Module, Name
from lodemap_index.model.facts import Role

RECOVERY = recovery.RULES
GRAMMARS = {"lua": tree_sitter_lua.language}

_INDEXES = ("dot_index_expression", "method_index_expression")
_STANDARD = re.compile(
    "coroutine|debug|io|math|os|package|string|table|utf8|vim|ngx|love|assert|error|i?pairs|next"
    "|[gs]etmetatable|x?pcall|print|raw(?:get|set|equal|len)|require|select|to(?:number|string)|type"
)
_LIBRARY = Module("(standard)")


class LuaWalker(Walker):
    def __init__(self, data: bytes) -> None:
        super().__init__(data, _HANDLERS)
        self.depth = 0
        """How many functions are around here."""
        # Any file that has run before this one may have set a global.
        self.scopes[MODULE_SCOPE].stars = (NONE,)
        self.shared["_G"] = MODULE_SCOPE
        self.exports = self.open_scope(Scope("members", NONE, {}))

    def enter(self) -> int:
        outer, self.scope = self.scope, self.open_scope(Scope("sequence", self.scope, {}))
        return outer

    def lookup(self, name: str) -> int:
        scope = self.scope
        while scope != NONE:
            if found := self.scopes[scope].names.get(name):
                return found[-1]
            scope = self.scopes[scope].parent
        return NONE

    def declared_by(self, value: int) -> int:
        expr = self.exprs[value] if value != NONE else None
        return expr.binding if isinstance(expr, Declared) else NONE

    def local(self, name: Node, visible_from: int, value: int = NONE) -> int:
        index = self.declare(name, "variable", self.scope, value)
        self.bindings[index].visible_from = visible_from
        return index


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = LuaWalker(data)
    w.enter()
    w.statements(root.named_children)
    for value in w.returns:
        expr = w.exprs[value] if value != NONE else None
        w.alias(WHOLE, (0, 0), w.exports, value, expr.name if isinstance(expr, Name) else WHOLE)
    return w


def _name(w: LuaWalker, node: Node, role: int = Role.READ) -> int:
    if node.type in _INDEXES:
        return w.member(w.visit(node.children[0]), node.children[-1], role)
    if node.type != "identifier":
        return w.visit(node)
    if _STANDARD.fullmatch(text := w.text(node)) and w.lookup(text) == NONE:
        return w.use(text, node, Member(w.add(_LIBRARY), text), role)
    return w.name(node, role)


def _holder(w: LuaWalker, node: Node) -> int:
    """The binding that a name or a chain of fields is known to be."""
    if node.type == "identifier":
        return w.lookup(w.text(node))
    if node.type not in _INDEXES:
        return NONE
    outer = _holder(w, node.children[0])
    table = NONE if outer == NONE else w.declared_by(w.bindings[outer].value)
    names = w.scopes[w.members_of(table)].names if table != NONE else {}
    return names.get(w.text(node.children[-1]), [NONE])[0]


def _table_of(w: LuaWalker, node: Node) -> int:
    """The table that takes the fields set on `node`. What that held before is its base."""
    holder = _holder(w, node)
    if holder == NONE or w.bindings[holder].kind not in ("variable", "field"):
        return NONE
    binding = w.bindings[holder]
    if (table := w.declared_by(binding.value)) == NONE:
        table = w.anonymous("object", node)
        w.bindings[table].bases, w.bindings[table].symbol = (binding.value,), binding.symbol
        binding.value = w.add(Declared(table))
    return table if w.bindings[table].kind == "object" else NONE


def _show(w: LuaWalker, index: int, kind: SymbolKind, node: Node, head: Node | None = None) -> int:
    parameters = head.child_by_field_name("parameters") if head else None
    signature = node.start_byte, (parameters or node).end_byte
    return w.show(index, kind, node.byte_range, signature, comment_before(w.data, node.start_byte))


def _function(w: LuaWalker, node: Node, symbol: int = NONE, receiver: int | None = None) -> int:
    index = w.anonymous("function", node)
    outer = w.scope, w.container, w.returns
    w.scope, w.returns = w.open_scope(Scope("function", w.scope, {}, index)), []
    w.container = w.container if symbol == NONE else symbol
    if receiver is not None:
        w.bind(Binding("self", "variable", w.scope, node.start_byte, node.start_byte, receiver))
    for parameter in parts(node.child_by_field_name("parameters")):
        if parameter.type == "identifier":
            w.declare(parameter, "parameter", w.scope)
    w.depth += 1
    try:
        w.visit(node.child_by_field_name("body"))
    finally:
        w.depth -= 1
    w.bindings[index].value = w.sample(w.returns)
    w.scope, w.container, w.returns = outer
    return w.add(Declared(index))


def _function_declaration(w: LuaWalker, node: Node) -> int:
    if (name := node.child_by_field_name("name")) is None:
        return NONE
    is_local = node.children[0].type == "local"
    index, base = (w.local(name, name.end_byte), NONE) if is_local else _target(w, name, True)
    is_method = name.type == "method_index_expression"
    if is_method and (table := _table_of(w, name.children[0])) != NONE:
        base = w.add(Declared(table))
    symbol = _show(w, index, "method" if is_method else "function", node, node)
    _name_owner(w, symbol, name)
    function = _function(w, node, symbol, base if is_method else None)
    if w.bindings[index].kind != "alias":
        w.bindings[index].value = function
    return NONE


def _name_owner(w: LuaWalker, number: int, target: Node) -> None:
    symbol = w.symbols[number]
    if target.type in _INDEXES and symbol.parent == NONE:
        symbol.owner = w.text(target.children[0])[:80]


def _target(w: LuaWalker, node: Node, is_function: bool) -> tuple[int, int]:
    """The binding that an assignment declares, if it does, and the table that it is a field of."""
    if node.type == "identifier":
        known = w.lookup(w.text(node))
        if known == NONE:
            return w.declare(node, "variable", MODULE_SCOPE), NONE
        w.name(node, Role.WRITE)
        # `local f` and then `function f()` are one thing.
        return (_stand_in(w, node) if is_function else NONE), NONE
    if node.type not in _INDEXES:
        w.visit(node)
        return NONE, NONE
    holder, name = node.children[0], node.children[-1]
    base = w.visit(holder)
    if (table := _table_of(w, holder)) == NONE:
        w.member(base, name, Role.WRITE)
        if not is_function:
            return NONE, base
        table = w.anonymous("object", node)
    return w.declare(name, "field", w.members_of(table), NONE, Flag.ATTACHED), base


def _stand_in(w: LuaWalker, name: Node) -> int:
    """A binding for a further symbol of a variable, which no lookup finds."""
    text, hidden = w.text(name), w.open_scope(Scope("block", w.scope, {}))
    value = w.add(Name(text, w.scope, name.start_byte))
    return w.alias(text, name.byte_range, hidden, value, text)


def _give(w: LuaWalker, index: int, node: Node, value: Node | None, shown: bool) -> int:
    """Give a binding its value. It is a symbol if that is a function, or if `shown`."""
    binding, symbol, container = w.bindings[index], NONE, w.container
    if value is not None and value.type == "function_definition":
        result = _function(w, value, _show(w, index, "function", node, value))
    else:
        if shown and not _is_require(w, value):
            symbol = _show(w, index, "field" if binding.kind == "field" else "variable", node)
        w.container = container if symbol == NONE else symbol
        result = w.visit(value)
        w.container = container
    if binding.kind != "alias":
        binding.value = result
    if (made := w.declared_by(result)) != NONE and w.bindings[made].symbol == NONE:
        w.bindings[made].symbol = symbol
    if (original := _original(w, binding, value)) is not None:
        binding.kind = "alias"
        w.renames[original].append(index)
    return result


def _original(w: LuaWalker, binding: Binding, value: Node | None) -> str | None:
    """The name of the module, its export or the function that a binding is another name for."""
    if value is None or binding.kind == "alias":
        return None
    if _is_require(w, value):
        return WHOLE
    if value.type == "dot_index_expression" and binding.kind == "variable":
        source = _holder(w, value.children[0])
        imported = source != NONE and w.bindings[source].kind == "alias"
        name = w.text(value.children[-1])
        if _is_require(w, value.children[0]) or (imported and name == binding.name):
            return name
    source = _holder(w, value) if binding.kind == "field" else NONE
    made = NONE if source == NONE else w.declared_by(w.bindings[source].value)
    is_function = made != NONE and w.bindings[made].kind == "function"
    return w.bindings[source].name if is_function else None


def _sides(node: Node) -> list[tuple[Node | None, Node | None]]:
    lists = {child.type: parts(child) for child in parts(node)}
    names = [name for name in lists.get("variable_list", ()) if name.type != "attribute"]
    return list(zip_longest(names, lists.get("expression_list", ())))


def _locals(w: LuaWalker, node: Node) -> int:
    inner = first_part(node)
    for name, value in _sides(inner if inner and inner.type == "assignment_statement" else node):
        if name is None or not w.text(name):
            w.visit(value)
            continue
        # The value still sees any earlier variable of this name.
        index = w.local(name, node.end_byte)
        names = w.scopes[w.scope].names[w.bindings[index].name]
        names.pop()
        _give(w, index, node, value, not w.depth)
        names.append(index)
    return NONE


def _assignment(w: LuaWalker, node: Node) -> int:
    for name, value in _sides(node):
        is_function = value is not None and value.type == "function_definition"
        index = NONE if name is None else _target(w, name, is_function)[0]
        if name is not None and index != NONE:
            _give(w, index, node, value, not w.depth and w.is_first(index))
            if (symbol := w.bindings[index].symbol) != NONE:
                _name_owner(w, symbol, name)
            continue
        result = w.visit(value)
        if name is not None and name.type == "identifier":
            binding = w.bindings[w.lookup(w.text(name))]
            if binding.kind == "variable":
                binding.value = w.union([binding.value, result])
    return NONE


def _table(w: LuaWalker, node: Node) -> int:
    table = w.anonymous("object", node)
    is_named = w.container != NONE and w.symbols[w.container].kind == "variable"
    for field in parts(node):
        name, value = field.child_by_field_name("name"), field.child_by_field_name("value")
        if name is None or field.children[0].type == "[":
            last_part(w, field)
            continue
        index = w.declare(name, "field", w.members_of(table))
        is_listed = node.parent is not None and node.parent.type == "expression_list"
        result = _give(w, index, field, value, is_named and is_listed)
        if w.text(name) == "__index":
            w.bindings[table].bases = (result,)
    return w.add(Declared(table))


def _is_require(w: LuaWalker, node: Node | None) -> bool:
    if node is None or node.type != "function_call" or w.text(node.children[0]) != "require":
        return False
    source = first_part(node.child_by_field_name("arguments"))
    return source is not None and source.type == "string"


def _call(w: LuaWalker, node: Node) -> int:
    arguments = parts(node.child_by_field_name("arguments"))
    if _is_require(w, node):
        specifier = w.text(arguments[0].child_by_field_name("content") or arguments[0])
        return w.use(WHOLE, arguments[0], Module(specifier, whole=True), Role.IMPORT)
    callee = _name(w, node.children[0], Role.CALL)
    args = tuple([w.visit(argument) for argument in arguments])
    if len(args) == 2 and w.text(node.children[0]) == "setmetatable":
        if (table := w.declared_by(args[0])) == NONE:
            table = _table_of(w, arguments[0])
        if table == NONE:
            return NONE
        w.bindings[table].bases += (args[1],)
        return w.add(Declared(table))
    return w.add(Call(callee, args))


def _block(w: LuaWalker, node: Node) -> int:
    outer = w.enter()
    w.statements(node.named_children)
    w.scope = outer
    return NONE


def _repeat(w: LuaWalker, node: Node) -> int:
    """The condition sees the body's locals."""
    outer = w.enter()
    w.statements(parts(node.child_by_field_name("body")))
    w.visit(node.child_by_field_name("condition"))
    w.scope = outer
    return NONE


def _loop_clause(w: LuaWalker, node: Node) -> int:
    for position, child in enumerate(parts(node)):
        for name in () if position else parts(child) or [child]:
            w.local(name, node.end_byte)
        if position:
            w.visit(child)
    return NONE


def _return(w: LuaWalker, node: Node) -> int:
    values = [w.visit(value) for value in parts(first_part(node))]
    w.returns += values[:1]
    return NONE


def _binary(w: LuaWalker, node: Node) -> int:
    values = [w.visit(operand) for operand in parts(node)]
    return w.union(values) if any(child.type == "or" for child in node.children) else NONE


_HANDLERS: dict[str, Callable[[LuaWalker, Node], int]] = {
    **dict.fromkeys(("identifier", *_INDEXES), _name),
    **dict.fromkeys(("comment", "goto_statement", "label_statement"), nothing),
    "function_declaration": _function_declaration,
    "function_definition": _function,
    "variable_declaration": _locals,
    "assignment_statement": _assignment,
    "table_constructor": _table,
    "function_call": _call,
    "block": _block,
    "for_statement": _block,
    "repeat_statement": _repeat,
    "for_generic_clause": _loop_clause,
    "for_numeric_clause": _loop_clause,
    "return_statement": _return,
    "binary_expression": _binary,
    "parenthesized_expression": last_part,
    "string": lambda w, node: w.add(Member(w.add(_LIBRARY), "string")),
    "nil": null,
}
