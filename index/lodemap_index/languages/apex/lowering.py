"""From Apex, parsed as Java, to facts. Java's handlers see the text in lower case."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.apex.mask import QUERY, as_java
from lodemap_index.languages.java import declarations, expressions
from lodemap_index.languages.java import lowering as java
from lodemap_index.lowering import typed, walker
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.lowering.walker import Walker, parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import NONE, OTHER, Builtin, Expr, Name

_QUERY_WORD = re.compile(rb"(?i)select|find")

GRAMMARS = {"apex": java.GRAMMARS["java"]}

_BUILTINS = {"_int": "integer", "_double": "decimal", "_float": "decimal", "_array": "list"}
_BUILTINS |= {"_char": "string", "_byte": "integer", "_short": "integer", "Class": "type"}


class _ApexWalker(TypedWalker):
    accessors_end = 0
    """Where the last property ends; the blocks before that have been lowered with it."""

    def add(self, expr: Expr) -> int:
        if isinstance(expr, Builtin):
            expr.name = _BUILTINS.get(expr.name, expr.name.lstrip("_").lower())
        return super().add(expr)


def _field(w: _ApexWalker, node: Node) -> int:
    first = len(w.symbols)
    java.HANDLERS[node.type](w, node)
    if not w.data.endswith(b"{", 0, node.end_byte) or first == len(w.symbols):
        return NONE
    symbol, after = w.symbols[first], node.next_sibling
    symbol.kind, symbol.signature = "property", (symbol.signature[0], node.end_byte - 1)
    while after is not None and after.type == "block":
        with w.inside(w.frame, first), w.function(w.anonymous("function", after)):
            declared = w.bindings[symbol.binding].type
            w.bind(Binding("value", "variable", w.scope, symbol.at, symbol.name_end, declared))
            typed.block(w, after)
        symbol.end, after = after.end_byte, after.next_sibling
    if after is not None and after.type == ";":
        symbol.end = after.end_byte
    w.accessors_end = symbol.end
    return NONE


def _block(w: _ApexWalker, node: Node) -> int:
    return NONE if node.start_byte < w.accessors_end else typed.block(w, node)


def _method(w: _ApexWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    if w.frame.owner == NONE and w.data.startswith(b"trigger", node.start_byte):
        # No code can name a trigger, and a class may share its name.
        with w.function(w.define(name, "function", node, body, shown="function", space=OTHER)):
            return w.visit(body)
    first = len(w.symbols)
    declarations.HANDLERS[node.type](w, node)
    binding = w.bindings[w.symbols[first].binding]
    # Type arguments are not erased, so they tell overloads apart.
    written = [p.child_by_field_name("type") for p in parts(node.child_by_field_name("parameters"))]
    if len(written) == len(binding.shape):
        binding.shape = tuple(
            [
                old and _shape(w.text(t)) if t else old
                for t, old in zip(written, binding.shape, strict=True)
            ]
        )
    return NONE


def _shape(written: str) -> str:
    return re.sub(r"(\w+)\[\]", r"list<\1>", re.sub(r"\w+\.|\s", "", written))


def _invocation(w: _ApexWalker, node: Node) -> int:
    start, end = node.children[0].byte_range
    if end - start != len(QUERY) or not _QUERY_WORD.match(w.data, start):
        return java.HANDLERS[node.type](w, node)
    w.field(node, "arguments")
    # Records are the platform's. A query gives one or a list, so it cannot choose an overload.
    is_argument = node.parent is not None and node.parent.type == "argument_list"
    return NONE if is_argument else w.typed(w.add(Name("(query)", w.scope, node.start_byte)))


def _assignment(w: _ApexWalker, node: Node) -> int:
    """In `new Account(Name = x)`, the name is a field of the record."""
    call = node.parent.parent if node.parent and node.parent.type == "argument_list" else None
    if call is not None and call.type == "object_creation_expression":
        return w.field(node, "right")
    return java.HANDLERS[node.type](w, node)


def _identifier(w: _ApexWalker, node: Node) -> int:
    """A bare name after `when` is only ever a constant of the subject's enum."""
    is_label = node.parent is not None and node.parent.type == "switch_label"
    return NONE if is_label else java.HANDLERS[node.type](w, node)


HANDLERS: dict[str, Callable[[_ApexWalker, Node], int]] = {
    **java.HANDLERS,
    "field_declaration": _field,
    "block": _block,
    "method_declaration": _method,
    "constructor_declaration": _method,
    "method_invocation": _invocation,
    "assignment_expression": _assignment,
    "identifier": _identifier,
    "marker_annotation": walker.nothing,
}


def prepare(dialect: str, text: bytes) -> bytes:
    return as_java(text)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = _ApexWalker(data.lower(), HANDLERS, expressions.CONTEXTUAL)
    w.enter_package("")
    with w.block():
        w.statements(parts(root))
    for symbol in w.symbols:
        symbol.name = data[symbol.at : symbol.name_end].decode(errors="replace")
        scope = w.scopes[w.bindings[symbol.binding].scope]
        if scope.kind == "members" and (listed := scope.names.get(symbol.name.lower())):
            scope.names[symbol.name] = listed  # A query may ask an heir for it as it is written.
    return w
