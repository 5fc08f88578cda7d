"""Which exports code takes from a module that it holds as a value."""

import re

from tree_sitter import Node

from lodemap_index.languages.import_syntax.written import ancestors
from lodemap_index.lowering.walker import parts
from lodemap_index.refactor.moves.typescript.literals import Literal
from lodemap_index.refactor.moves.typescript.script_file import DEFAULT, ScriptFile, descendants

_MEMBERS = ("member_expression", "nested_type_identifier", "nested_identifier")
_TRANSPARENT = ("await_expression", "parenthesized_expression", "non_null_expression")
_DOTTED = re.compile(rb""".\s*\)\s*\.\s*(?!then\b|catch\b|finally\b)([\w$]+)""")
_LAZY = re.compile(
    rb"\b(?:lazy|dynamic|defineAsyncComponent|loadable)\(\s*\(\)\s*=>\s*import\([^()]*\Z"
)
_NEAR = 200


def member_after(file: ScriptFile, node: Node) -> tuple[str, Node] | None:
    """For the `a` of `a.b`, the name `b` and the whole."""
    holder = node.parent
    if holder is None or holder.type not in _MEMBERS or holder.children[0] != node:
        return None
    return file.of(holder.children[-1]), holder


def is_enumerated(use: Node) -> bool:
    """Whether a variable's use may go through all of its keys."""
    holder = use.parent
    if holder is not None and holder.type == "arguments":
        following = use.next_named_sibling
        return following is None or following.type != "string"  # As in `spyOn(module, "name")`.
    return holder is not None and holder.type in (
        "spread_element",
        "for_in_statement",
        "type_query",
    )


def taken_from(file: ScriptFile, module: Node | Literal) -> set[str] | None:
    """Of a variable's use, or of the call that has a specifier. None if it may be any."""
    if isinstance(module, Node):
        return _taken(file, module)
    if dotted := _DOTTED.match(file.text, module.end):  # Types and comments have no such tree.
        return {dotted[1].decode()}
    around = ancestors(file.node_at(module.start, module.end))
    call = next((each for each in around if each.type == "call_expression"), None)
    if call is None or file.of(call.children[0]).endswith("resolve"):
        return None
    is_lazy = _LAZY.search(file.text, max(0, module.start - _NEAR), module.start)
    return {DEFAULT} if is_lazy and not member_after(file, call) else _taken(file, call)


def _taken(file: ScriptFile, node: Node) -> set[str] | None:
    while node.parent is not None and node.parent.type in _TRANSPARENT:
        node = node.parent
    holder = node.parent
    if holder is None or holder.type == "expression_statement":
        return set()
    if member := member_after(file, node):
        name, whole = member
        if name != "then":
            return None if name in ("catch", "finally") else {name}
        arguments = parts(whole.parent.child_by_field_name("arguments")) if whole.parent else []
        return _taken_by_callback(file, arguments[0]) if arguments else None
    if holder.type == "variable_declarator" and holder.parent and holder.parent.parent:
        block = holder.parent.parent
        is_exported = block.type == "export_statement"
        return None if is_exported else _bound(file, holder.children[0], block)
    return None


def _taken_by_callback(file: ScriptFile, callback: Node) -> set[str] | None:
    if callback.type not in ("arrow_function", "function_expression"):
        return None
    listed = parts(callback.child_by_field_name("parameters"))
    first = callback.child_by_field_name("parameter") or (listed[0] if listed else None)
    if first is None:
        return set()
    return _bound(file, first.child_by_field_name("pattern") or first, callback)


def _bound(file: ScriptFile, pattern: Node, scope: Node) -> set[str] | None:
    if pattern.type == "object_pattern":
        keys = [
            each.child_by_field_name("key") or each.child_by_field_name("left") or each
            for each in parts(pattern)
        ]
        return {file.of(key) for key in keys} if all("identifier" in k.type for k in keys) else None
    if pattern.type != "identifier":
        return None
    name = file.of(pattern)
    uses = [e for e in descendants(scope) if not e.children and e != pattern and file.of(e) == name]
    members = [member_after(file, use) for use in uses if use.type != "property_identifier"]
    return {each[0] for each in members if each} if all(members) else None
