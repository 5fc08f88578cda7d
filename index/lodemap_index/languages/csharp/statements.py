"""Lower C#'s statements."""

from tree_sitter import Node

from lodemap_index.languages.csharp import patterns, types
from lodemap_index.languages.csharp.state import CSharpWalker, Handlers, after, children
from lodemap_index.lowering import typed, walker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import NONE

_DIRECTIVES = ("if", "else", "define", "undef", "pragma", "line", "region", "nullable")


def _variables(w: CSharpWalker, node: Node) -> int:
    declared = types.of(w, node)
    for declarator in children(node, "variable_declarator"):
        name = declarator.child_by_field_name("name") or declarator
        binding = w.bindings[w.local(name, NONE, declared)]
        value = w.expecting(after(declarator, "="), declared)
        is_constant = value == w.builtin("_Constant")
        binding.value = NONE if declared != NONE else w.builtin("Int32") if is_constant else value
    return NONE


def _for_each(w: CSharpWalker, node: Node) -> int:
    element = w.project(w.field(node, "right"), "element")
    with w.block():
        left = node.child_by_field_name("left")
        if left is not None and left.type == "identifier":
            w.local(left, element, types.of(w, node))
        elif left is not None:
            patterns.deconstruct(w, left, element)
        w.field(node, "body")
    return NONE


def _caught(w: CSharpWalker, node: Node) -> int:
    declared = types.of(w, node)
    if (name := node.child_by_field_name("name")) is not None:
        w.local(name, NONE, declared)
    return NONE


def _return(w: CSharpWalker, node: Node) -> int:
    if (value := after(node, "return")) is not None and value.type != ";":
        expected = w.frame.result
        is_yielded = node.type == "yield_statement"
        w.returns.append(
            w.expecting(value, w.project(expected, "element") if is_yielded else expected)
        )
    return NONE


def _goto(w: CSharpWalker, node: Node) -> int:
    return walker.last_part(w, node) if has_token(node, "case") else NONE


HANDLERS: Handlers = {
    **dict.fromkeys(("block", "catch_clause"), typed.block),
    **{f"{kind}_statement": typed.block for kind in ("for", "while", "using", "fixed")},
    **{f"preproc_{kind}": walker.nothing for kind in _DIRECTIVES},
    **dict.fromkeys(("return_statement", "yield_statement"), _return),
    "variable_declaration": _variables,
    "foreach_statement": _for_each,
    "catch_declaration": _caught,
    "goto_statement": _goto,
    "labeled_statement": lambda w, node: w.visit(parts(node)[-1]),
    "documentation_comment": walker.nothing,
}
