"""Calls that give back, in effect, the component that they are given."""

import re

from tree_sitter import Node

from lodemap_index.languages.typescript.members import unwrapped
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import first_part

_WRAPPER = re.compile(r"(\w+\.)?(memo|forwardRef|observer|injectIntl|with[A-Z]\w*)")
_LOADER = re.compile(r"(\w+\.)?(lazy|dynamic|loadable|defineAsyncComponent)")
_COMPONENT = re.compile(r"[A-Z]\w*[a-z]\w*|[A-Z]")


def _call(node: Node | None) -> tuple[Node, Node] | None:
    """A call's function and its first argument."""
    if (node := unwrapped(node)) is None or node.type != "call_expression":
        return None
    argument = unwrapped(first_part(node.child_by_field_name("arguments")))
    return None if argument is None else (node.children[0], argument)


def wrapped(w: ScriptWalker, node: Node) -> Node | None:
    """The name in `memo(Name)`, `connect(...)(Name)` or `memo(function Name() {})`."""
    inner = node
    while call := _call(inner):
        if call[0].type != "call_expression" and not _WRAPPER.fullmatch(w.text(call[0])):
            return None
        inner = call[1]
    name = inner.child_by_field_name("name") if inner.type == "function_expression" else inner
    is_named = inner != node and name is not None and name.type == "identifier"
    return name if name and is_named and _COMPONENT.fullmatch(w.text(name)) else None


def lazy_source(w: ScriptWalker, node: Node) -> Node | None:
    """The string in `lazy(() => import("./Page"))`."""
    call = _call(node)
    if not call or call[1].type != "arrow_function" or not _LOADER.fullmatch(w.text(call[0])):
        return None
    loaded = _call(call[1].child_by_field_name("body"))
    return (
        loaded[1] if loaded and loaded[0].type == "import" and loaded[1].type == "string" else None
    )
