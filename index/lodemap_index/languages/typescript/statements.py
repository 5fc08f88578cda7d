"""Lower TypeScript and JavaScript statements."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.typescript import assignments, functions, imports, members
from lodemap_index.languages.typescript.conditions import exits, proofs, tag
from lodemap_index.languages.typescript.patterns import destructure
from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.exprs import NONE, Project


def _block(w: ScriptWalker, node: Node) -> int:
    with w.block():
        w.statements(node.named_children)
    return NONE


def _return(w: ScriptWalker, node: Node) -> int:
    value = first_part(node)
    w.returns.append(w.null if value is None else w.expecting(value, w.frame.result))
    return NONE


def _if(w: ScriptWalker, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    w.visit(condition)
    before = w.proofs
    branches = {
        holds: node.child_by_field_name(field)
        for holds, field in ((True, "consequence"), (False, "alternative"))
    }
    for holds, branch in branches.items():
        if branch is not None:
            w.assume(proofs(w, condition, holds))
            w.visit(branch)
            w.proofs = before
    for holds, branch in branches.items():
        if exits(branch):
            w.assume(proofs(w, condition, not holds))
    return NONE


def _while(w: ScriptWalker, node: Node) -> int:
    condition, before = node.child_by_field_name("condition"), w.proofs
    w.visit(condition)
    w.assume(proofs(w, condition, True))
    w.field(node, "body")
    w.proofs = before
    return NONE


def _for_in(w: ScriptWalker, node: Node) -> int:
    source = w.field(node, "right")
    item = w.add(Project(source, "element")) if has_token(node, "of") else w.builtin("String")
    if has_token(node, "await"):
        item = w.add(Project(item, "awaited"))
    keyword = node.child_by_field_name("kind")
    with w.block():
        scope = w.frame.hoisting if keyword is not None and keyword.type == "var" else w.scope

        def bind(name: Node, value: int) -> int:
            return (
                assignments.local(w, name, value, scope) if keyword else assignments.write(w, name)
            )

        destructure(w, node.child_by_field_name("left"), item, bind)
        w.field(node, "body")
    return NONE


def _catch(w: ScriptWalker, node: Node) -> int:
    with w.block():
        caught, parameter = w.field(node, "type"), node.child_by_field_name("parameter")
        destructure(w, parameter, caught, lambda n, v: assignments.local(w, n, v, w.scope))
        w.field(node, "body")
    return NONE


def _switch(w: ScriptWalker, node: Node) -> int:
    tested = node.child_by_field_name("value")
    w.visit(tested)
    with w.block():
        before = w.proofs
        labels: list[Node] = []
        for case in parts(node.child_by_field_name("body")):
            label, body = case.child_by_field_name("value"), case.children_by_field_name("body")
            w.visit(label)
            if label is not None:
                labels.append(label)
                w.assume(tag(w, first_part(tested), labels, True) if body else [])
            w.statements(body)
            w.proofs = before
            if body and exits(body[-1]):
                labels = []
    return NONE


HANDLERS: dict[str, Callable[[ScriptWalker, Node], int]] = {
    "statement_block": _block,
    "for_statement": _block,
    "for_in_statement": _for_in,
    "while_statement": _while,
    "if_statement": _if,
    "switch_statement": _switch,
    "catch_clause": _catch,
    "return_statement": _return,
    "lexical_declaration": assignments.variables,
    "variable_declaration": assignments.variables,
    "using_declaration": assignments.variables,
    "function_declaration": functions.declaration,
    "generator_function_declaration": functions.declaration,
    "function_signature": functions.declaration,
    "class_declaration": members.class_,
    "abstract_class_declaration": members.class_,
    "import_statement": imports.import_,
    "import_alias": imports.import_alias,
    "export_statement": imports.export,
    "internal_module": imports.namespace,
    "module": imports.namespace,
    "labeled_statement": imports.labelled,
    "ambient_declaration": imports.ambient,
}
