"""Lower what Python assigns to: names, attributes, unpacking and `case` patterns."""

import re

from tree_sitter import Node

from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.lowering.walker import code_end, first_part, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Flag, SymbolKind
from lodemap_index.model.exprs import NONE, Builtin, Member, Project, Self, Typed
from lodemap_index.model.facts import Role

_STRING_NEXT = re.compile(rb"""[\s;\\]*+[A-Za-z]{0,2}["']""")
_SEQUENCES = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
)


def assign(w: PythonWalker, target: Node | None, value: int, statement: Node) -> int:
    """Bind a target to a value; returns the binding if it is a single one."""
    if target is None:
        return NONE
    kind = target.type
    if kind == "identifier":
        return _assign_name(w, target, value, statement)
    if kind == "attribute":
        return _assign_attribute(w, target, value, statement)
    if kind in ("as_pattern_target", "parenthesized_expression"):
        return assign(w, first_part(target), value, statement)
    if kind not in _SEQUENCES:
        w.visit(target)
        return NONE
    exact = True
    for position, item in enumerate(parts(target)):
        part = w.add(Project(value, "position", position) if exact else Project(value, "element"))
        if item.type in ("list_splat_pattern", "list_splat"):
            exact = False
            assign(w, first_part(item), w.add(Builtin("list", (part,))), statement)
        else:
            assign(w, item, part, statement)
    return NONE


def _assign_name(w: PythonWalker, name: Node, value: int, statement: Node) -> int:
    in_class = w.scopes[w.scope].kind == "members"
    kind: SymbolKind = "field" if in_class else "variable"
    index = w.assign(name, kind, value, statement.end_byte)
    if index != NONE and statement.type == "assignment":
        binding = w.bindings[index]
        if (in_class or w.scope == MODULE_SCOPE) and w.is_first(index):
            _show(w, index, "constant" if binding.name.isupper() else kind, statement)
    return index


def _assign_attribute(w: PythonWalker, target: Node, value: int, statement: Node) -> int:
    base, name = target.children[0], target.children[-1]
    receiver = w.visit(base)
    w.forget(w.text(target))
    w.use(w.text(name), name, Member(receiver, w.text(name), applied=value), Role.WRITE)
    if not w.receiver or w.text(base) != w.receiver:
        return NONE
    scope = w.members_of(w.owner)
    index = w.bind(Binding(w.text(name), "field", scope, *name.byte_range, value, Flag.ATTACHED))
    if w.is_first(index):
        _show(w, index, "field", statement)
    return index


def listed_members(w: PythonWalker, node: Node | None) -> None:
    """Each string in a class's `__slots__` or `__match_args__` names an attribute."""
    if node is None or node.type in ("call", "subscript"):
        return
    if node.type == "pair":  # The value documents the slot.
        listed_members(w, node.children[0])
    elif node.type != "string":
        for child in parts(node):
            listed_members(w, child)
    elif node.child_count == 3 and (name := w.text(node.children[1])).isidentifier():
        w.use(name, node.children[1], Member(w.add(Self(w.owner)), name), Role.KEY)


def _show(w: PythonWalker, index: int, kind: SymbolKind, statement: Node) -> None:
    extent = statement.start_byte, code_end(statement)
    # Tree-sitter finds a parent or a sibling by a search from the root.
    parent = statement.parent if _STRING_NEXT.match(w.data, statement.end_byte) else None
    following = parent.next_named_sibling if parent else None
    w.show(index, kind, extent, extent, docstring(following))


def docstring(statement: Node | None) -> tuple[int, int] | None:
    if statement is None or statement.type != "expression_statement":
        return None
    literal = statement.children[0]
    return literal.byte_range if literal.type == "string" else None


def pattern(w: PythonWalker, node: Node, subject: int) -> int:
    """Lower a `case` pattern; returns what it shows the subject to be."""
    children = parts(node)
    match node.type:
        case "identifier":
            w.assign(node, "variable", subject, node.end_byte)
        case "dotted_name" if len(children) == 1:
            pattern(w, children[0], subject)
        case "dotted_name":
            _dotted(w, children)
        case "case_pattern" | "union_pattern":
            return w.union([pattern(w, child, subject) for child in children] or [subject])
        case "as_pattern" if len(children) == 2:
            return pattern(w, children[1], pattern(w, children[0], subject))
        case "class_pattern":
            instance = w.add(Typed(_dotted(w, parts(children[0]))))
            for argument in children[1:]:
                _class_argument(w, first_part(argument) or argument, instance)
            return instance
        case "list_pattern" | "tuple_pattern":
            for position, child in enumerate(children):
                pattern(w, child, w.add(Project(subject, "position", position)))
        case "dict_pattern" | "splat_pattern":
            for child in children:
                pattern(w, child, NONE)
    return subject


def _class_argument(w: PythonWalker, node: Node, instance: int) -> None:
    children = parts(node)
    if node.type == "as_pattern" and len(children) == 2:
        # The grammar reads `C(key=p as x)` as `(key=p) as x`.
        _class_argument(w, first_part(children[0]) or children[0], instance)
        pattern(w, children[1], NONE)
    elif node.type == "keyword_pattern":
        name = w.text(children[0])
        field = w.use(name, children[0], Member(instance, name))
        for child in children[1:]:
            pattern(w, child, field)
    else:
        pattern(w, node, NONE)


def _dotted(w: PythonWalker, names: list[Node]) -> int:
    value = w.name(names[0]) if names else NONE
    for name in names[1:]:
        value = w.member(value, name)
    return value
