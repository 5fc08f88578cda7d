"""From a shell syntax tree to functions, variables and their uses."""

import re
from collections.abc import Callable

import tree_sitter_bash
from tree_sitter import Node

from lodemap_index.languages.shell import recovery
from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import Walker, nothing, parts
from lodemap_index.model.declarations import MODULE_SCOPE, WHOLE, Binding, Scope
from lodemap_index.model.exprs import CALLABLE, NONE, VALUE, Member, Module, Name
from lodemap_index.model.facts import Role

RECOVERY = recovery.RULES
GRAMMARS = {"shell": tree_sitter_bash.language}

_NAME = re.compile(rb"[A-Za-z_][\w:.+-]*")
_SOURCED = re.compile(r"(?:.*(?:[)}`]|\$\w+)/)?([\w./+-]+)")
_HANDLER = re.compile(rb"""["']?([A-Za-z_][\w:.-]*)(?:[\s;"']|$)""")
_DECLARERS = ("local", "declare", "typeset")
_NEVER_CALL = ("echo", "printf", "command", "builtin", "cd", "read")


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = Walker(data, _HANDLERS)
    # Whoever sources this file may have defined any name that it lacks.
    w.scopes[MODULE_SCOPE].stars = (NONE,)
    w.statements(root.named_children)
    return w


def _function(w: Walker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if name is None or body is None:
        return NONE
    index = w.declare(name, "function", MODULE_SCOPE)
    w.bindings[index].space = CALLABLE
    outer, doc = (w.scope, w.container), comment_before(w.data, node.start_byte)
    w.container = w.show(
        index, "function", node.byte_range, (node.start_byte, body.start_byte), doc
    )
    w.scope = w.open_scope(Scope("function", w.scope, {}, index))
    w.statements(child for child in parts(node) if child != name)
    w.scope, w.container = outer
    return NONE


def _variables(w: Walker, name: str, scope: int) -> list[Binding]:
    namesakes = [w.bindings[number] for number in w.scopes[scope].names.get(name, ())]
    return [binding for binding in namesakes if binding.space == VALUE]


def _assign(w: Walker, name: Node, scope: int, statement: Node | None) -> None:
    """The first assignment declares a variable; a statement outside functions makes it a symbol."""
    known = _variables(w, w.text(name), w.scope) or _variables(w, w.text(name), scope)
    is_shown = statement is not None and w.scope == MODULE_SCOPE
    if known and not (is_shown and all(binding.symbol == NONE for binding in known)):
        w.name(name, Role.WRITE, VALUE)
        return
    index = w.declare(name, "variable", scope)
    w.bindings[index].space = VALUE
    if statement is not None and is_shown:
        is_fixed = re.match(r"readonly|(declare|typeset) -\w*r", w.text(statement))
        extent, doc = statement.byte_range, comment_before(w.data, statement.start_byte)
        w.show(index, "constant" if is_fixed else "variable", extent, extent, doc)


def _assignment(
    w: Walker, node: Node, scope: int = MODULE_SCOPE, statement: Node | None = None
) -> int:
    name = node.child_by_field_name("name")
    w.visit(node.child_by_field_name("value"))
    if name is None or name.type != "variable_name":
        w.visit(name)
    elif node.parent is not None and node.parent.type == "command":  # For that command alone.
        w.name(name, Role.WRITE, VALUE)
    else:
        _assign(w, name, scope, statement or node)
    return NONE


def _declaration(w: Walker, node: Node) -> int:
    options = "".join(w.text(child) for child in parts(node) if child.type == "word")
    is_local = node.children[0].type in _DECLARERS and "g" not in options
    scope = w.scope if is_local else MODULE_SCOPE
    for child in parts(node):
        if child.type == "variable_assignment":
            _assignment(w, child, scope, node)
        elif child.type == "variable_name" and "f" in options.lower():
            w.name(child, Role.READ, CALLABLE)
        elif child.type == "variable_name" and node.children[0].type in _DECLARERS:
            _assign(w, child, scope, node)
        else:
            w.visit(child)
    return NONE


def _for(w: Walker, node: Node) -> int:
    for child in parts(node):
        if child.type == "variable_name":
            _assign(w, child, MODULE_SCOPE, None)
        else:
            w.visit(child)
    return NONE


def _command(w: Walker, node: Node) -> int:
    name, arguments = node.child_by_field_name("name"), node.children_by_field_name("argument")
    command = "" if name is None else w.text(name)
    if command in (".", "source") and arguments:
        _source(w, arguments[0])
    elif command == "trap" and arguments:
        if found := _HANDLER.match(w.data, *arguments[0].byte_range):
            handler = w.add(Name(found[1].decode(), w.scope, found.start(1), CALLABLE))
            w.sites[found[1].decode()] += (*found.span(1), handler, Role.READ)
    elif name is not None and _NAME.fullmatch(w.data, *name.byte_range):
        w.name(name, Role.CALL, CALLABLE)
        # As in `retry deploy`: the command may run a word that it is given.
        for word in arguments if command not in _NEVER_CALL else ():
            if _NAME.fullmatch(w.data, *word.byte_range):
                w.use(w.text(word), word, Member(NONE, w.text(word), CALLABLE))
    for child in parts(node):
        w.visit(child)
    return NONE


def _source(w: Walker, path: Node) -> None:
    """Of `"$(dirname "$0")/lib.sh"`, the end is enough to go by."""
    if found := _SOURCED.fullmatch(re.sub("[\"']", "", w.text(path))):
        w.scopes[MODULE_SCOPE].stars += (w.use(WHOLE, path, Module(found[1]), Role.IMPORT),)


def _variable(w: Walker, node: Node) -> int:
    return NONE if w.text(node).isdigit() else w.name(node, Role.READ, VALUE)


_HANDLERS: dict[str, Callable[[Walker, Node], int]] = {
    "function_definition": _function,
    "variable_assignment": _assignment,
    "declaration_command": _declaration,
    "for_statement": _for,
    "command": _command,
    "variable_name": _variable,
    "comment": nothing,
}
