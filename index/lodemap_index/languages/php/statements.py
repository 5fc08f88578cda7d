"""Lower PHP's statements."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.php import types
from lodemap_index.languages.php.expressions import condition, store
from lodemap_index.languages.php.names import PhpWalker
from lodemap_index.lowering import flow, typed, walker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import Binding
from lodemap_index.model.exprs import NONE, Project

_EXITS = (b"return", b"throw", b"continue", b"break")


def _run(w: PhpWalker, node: Node) -> int:
    outer = w.proofs
    w.statements(node.named_children)
    w.proofs = {name: proofs for name, proofs in outer.items() if name in w.proofs}
    return NONE


def _if(w: PhpWalker, node: Node) -> int:
    holds, fails = condition(w, node.child_by_field_name("condition"))
    body, outer = node.child_by_field_name("body"), w.proofs
    w.assume(holds)
    w.visit(body)
    w.proofs = {name: proofs for name, proofs in outer.items() if name in w.proofs}
    w.statements(node.children_by_field_name("alternative"))
    last = parts(body) if body is not None and body.type == "compound_statement" else [body]
    if last and last[-1] is not None and w.data.startswith(_EXITS, last[-1].start_byte):
        w.assume(fails if node.type == "if_statement" else ())
    return NONE


def _for_each(w: PhpWalker, node: Node) -> int:
    if len(parts(node)) < 2:
        return flow.loop(w, node)
    source, target, *body = parts(node)
    element = w.add(Project(w.visit(source), "element"))
    *keys, target = parts(target) if target.type == "pair" else [target]
    if doc := types.documented(types.tags(w, node), "var", w.text(target)):
        element = types.from_doc(w, doc)
    with w.repeating(node):
        for key in keys:
            store(w, key, NONE, target.end_byte, node.end_byte)
        store(w, target, element, target.end_byte, node.end_byte)
        w.statements(body)
    return NONE


def _catch(w: PhpWalker, node: Node) -> int:
    caught = w.field(node, "type")
    if (name := node.child_by_field_name("name")) is not None:
        w.assign(name, caught, name.end_byte, node.end_byte)
    return w.field(node, "body")


def _static(w: PhpWalker, node: Node) -> int:
    w.assign(node.children[0], w.union([w.field(node, "value"), NONE]), node.end_byte)
    return NONE


def _comment(w: PhpWalker, node: Node) -> int:
    """`@var Type $name` states what a variable holds from there on."""
    after = node.next_sibling
    if after is not None and b"@var" in w.data[node.start_byte : node.end_byte]:
        for tag in types.tags(w, after):
            is_local = node.parent is not None and not node.parent.type.endswith(("list", "ters"))
            if tag.name == "var" and tag.variable and is_local:
                classes = w.add(Project(types.from_doc(w, tag.type), "class"))
                w.assume([walker.Proof(tag.variable, "class", classes, True)])
                _expect(w, tag.variable, node, after)
    return NONE


def _expect(w: PhpWalker, name: str, comment: Node, after: Node) -> None:
    """A template's variables are declared by nothing but such a comment."""
    at = w.data.find(name.encode(), *comment.byte_range)
    is_assigned = after.type == "foreach_statement" or w.text(after).startswith(f"{name} =")
    if name not in w.variables and name != "$this" and at >= 0 and not is_assigned:
        w.variables[name] = w.scope
        w.bind(Binding(name, "variable", w.scope, at, at + len(name.encode())))


HANDLERS: dict[str, Callable[[PhpWalker, Node], int]] = {
    **dict.fromkeys(("compound_statement", "colon_block", "case_statement"), _run),
    **dict.fromkeys(("if_statement", "else_if_clause"), _if),
    **dict.fromkeys(("while_statement", "do_statement", "for_statement"), flow.loop),
    "foreach_statement": _for_each,
    "catch_clause": _catch,
    "static_variable_declaration": _static,
    "return_statement": typed.returns,
    "comment": _comment,
    **dict.fromkeys(("goto_statement", "named_label_statement"), walker.nothing),
}
