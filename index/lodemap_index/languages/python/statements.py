"""Lower Python statements."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.python import definitions, imports
from lodemap_index.languages.python.annotations import TYPING_FORMS, annotation, head_name
from lodemap_index.languages.python.conditions import exits, proofs
from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.languages.python.targets import assign, listed_members, pattern
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import Proof, first_part, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Binding
from lodemap_index.model.exprs import NONE, Project, Self
from lodemap_index.model.facts import Role


def _block(w: PythonWalker, node: Node) -> int:
    outer = w.block_end, w.proofs
    w.block_end = node.end_byte
    w.statements(node.named_children)
    w.block_end, w.proofs = outer
    return NONE


def _assignment(w: PythonWalker, node: Node) -> int:
    left = node.children[0]
    declared, right = node.child_by_field_name("type"), node.child_by_field_name("right")
    if w.scopes[w.scope].kind == "function":
        value = w.null if right is None else w.visit(right)
        index = assign(w, left, value, node)
        _annotate(w, index, declared)
        return value
    if w.scope == MODULE_SCOPE and w.text(left) == "__all__":
        imports.export_list(w, right, extends=False)
    if w.scopes[w.scope].kind == "members" and w.text(left) in ("__slots__", "__match_args__"):
        listed_members(w, right)
    is_alias = declared is not None and w.text(declared).strip("'\"").endswith("TypeAlias")
    if right is not None and (is_alias or _is_typing_form(w, right)):
        value, denotes = NONE, annotation(w, right)
    else:
        value = w.null if right is None else w.visit(right)
        denotes = NONE if right is None else _as_type(w, right)
    index = assign(w, left, value, node)
    _annotate(w, index, declared)
    if index != NONE:
        binding = w.bindings[index]
        binding.denotes = denotes
        if right is not None and right.type == "call":
            _type_variable(w, binding, right)
        if binding.kind == "field" and _is_enum_member(w, binding):
            binding.value = w.add(Self(w.owner))
    return value


def _annotate(w: PythonWalker, index: int, declared: Node | None) -> None:
    if declared is not None:
        values = annotation(w, declared)
        if index != NONE and not w.text(declared).endswith(("Final", "ClassVar", "TypeAlias")):
            w.bindings[index].type = values


def _is_typing_form(w: PythonWalker, node: Node) -> bool:
    return node.type == "subscript" and head_name(w, node.children[0]) in TYPING_FORMS


def _as_type(w: PythonWalker, node: Node) -> int:
    """What `X = A | B` or `X = A[B]` would mean, should X turn out to be used as a type."""
    head = node
    while head.type in ("binary_operator", "subscript"):
        if head.type == "binary_operator" and not walker.has_token(head, "|"):
            return NONE
        head = head.children[0]
    return w.again(annotation, node) if head is not node and head_name(w, head) else NONE


def _type_variable(w: PythonWalker, binding: Binding, call: Node) -> None:
    maker, arguments = head_name(w, call.children[0]), parts(call.children[-1])[1:]
    if maker == "NewType" and arguments:
        binding.denotes = w.again(annotation, arguments[0])
    elif maker in ("TypeVar", "ParamSpec", "TypeVarTuple"):
        binding.kind = "type parameter"
        bounds = [
            argument.children[-1] if argument.type == "keyword_argument" else argument
            for argument in arguments
            if argument.type != "keyword_argument" or w.text(argument.children[0]) == "bound"
        ]
        options = [
            annotation(w, bound) if bound.type == "string" else w.again(annotation, bound)
            for bound in bounds
        ]
        binding.type = w.union(options) if options else NONE
        defaults = [a.children[-1] for a in arguments if re.match(r"default\s*=", w.text(a))]
        binding.value = w.again(annotation, defaults[0]) if defaults else NONE


def _is_enum_member(w: PythonWalker, binding: Binding) -> bool:
    return w.bindings[w.owner].kind == "enum" and not binding.name.startswith("_")


def _augmented(w: PythonWalker, node: Node) -> int:
    left, right = node.children[0], node.children[-1]
    if left.type == "identifier":
        w.name(left, Role.WRITE)
        if w.text(left) == "__all__":
            imports.export_list(w, right, extends=True)
    elif left.type == "attribute":
        w.member(w.visit(left.children[0]), left.children[-1], Role.WRITE)
    else:
        w.visit(left)
    w.visit(right)
    return NONE


def _expression(w: PythonWalker, node: Node) -> int:
    if w.data.startswith(b"__all__.", node.start_byte):
        if w.data.startswith(b"__all__.extend(", node.start_byte):
            imports.export_list(w, first_part(node.children[0].children[-1]), extends=True)
        else:
            w.public = None  # Changed by a call: any public name may be in it.
    for child in node.named_children:
        w.visit(child)
    return NONE


def _return(w: PythonWalker, node: Node) -> int:
    w.returns.append(walker.last_part(w, node) if node.named_child_count else w.null)
    return NONE


def _if(w: PythonWalker, node: Node) -> int:
    before = after = w.proofs
    all_exit = True
    for branch in (node, *node.children_by_field_name("alternative")):
        condition = branch.child_by_field_name("condition")
        body = branch.child_by_field_name("consequence") or branch.child_by_field_name("body")
        w.visit(condition)
        otherwise = w.proofs
        w.assume(proofs(w, condition, True))
        w.visit(body)
        w.proofs = otherwise
        w.assume(proofs(w, condition, False))
        if w.proofs is not before and (all_exit := all_exit and exits(body)):
            after = w.proofs
    _stray_errors(w, node)
    w.proofs = after
    return NONE


def _stray_errors(w: PythonWalker, node: Node) -> None:
    if node.has_error:
        w.statements(child for child in node.named_children if child.is_error)


def _assert(w: PythonWalker, node: Node) -> int:
    walker.last_part(w, node)
    w.assume(proofs(w, first_part(node), True))
    return NONE


def _loop(w: PythonWalker, node: Node) -> int:
    outer = w.loop_start, w.block_end
    body = node.child_by_field_name("body")
    source = node.child_by_field_name("right")
    element = NONE if source is None else w.add(Project(w.visit(source), "element"))
    w.loop_start = min(w.loop_start, source.end_byte if source else node.start_byte)
    w.block_end = body.end_byte if body else node.end_byte
    if source is not None:
        assign(w, node.child_by_field_name("left"), element, source)
    known, condition = w.proofs, node.child_by_field_name("condition")
    w.visit(condition)
    w.assume(proofs(w, condition, True))
    w.visit(body)
    w.loop_start, w.block_end = outer
    w.proofs = known
    w.visit(node.child_by_field_name("alternative"))
    _stray_errors(w, node)
    return NONE


def _with(w: PythonWalker, node: Node) -> int:
    for child in node.named_children:
        if child.type == "block":
            w.statements(child.named_children)  # It always runs, so its bindings last.
        else:
            w.visit(child)
    return NONE


def _as(w: PythonWalker, node: Node) -> int:
    value = w.visit(node.children[0])
    caught = (parent := node.parent) is not None and parent.type == "except_clause"
    bound = w.add(Project(value, "instance" if caught else "entered"))
    assign(w, node.child_by_field_name("alias"), bound, node)
    return value


def _match(w: PythonWalker, node: Node) -> int:
    subjects = node.children_by_field_name("subject")
    values = [w.visit(subject) for subject in subjects]
    subject = values[0] if len(values) == 1 else NONE
    for case in parts(node.child_by_field_name("body")):
        outer = w.block_end, w.proofs
        w.block_end = case.end_byte
        for child in parts(case):
            if child.type != "case_pattern":
                w.visit(child)
            elif (shown := pattern(w, child, subject)) != subject and len(subjects) == 1:
                classes = w.add(Project(shown, "class"))
                w.assume([Proof(w.text(subjects[0]), "class", classes, True)])
        w.block_end, w.proofs = outer
    return NONE


def _outer_names(w: PythonWalker, node: Node) -> int:
    for name in parts(node):
        if w.scope != MODULE_SCOPE:
            w.outer_names[w.text(name)] = node.children[0].type
        w.name(name)
    return NONE


HANDLERS: dict[str, Callable[[PythonWalker, Node], int]] = {
    "block": _block,
    "expression_statement": _expression,
    "assignment": _assignment,
    "augmented_assignment": _augmented,
    "return_statement": _return,
    "if_statement": _if,
    "assert_statement": _assert,
    "for_statement": _loop,
    "while_statement": _loop,
    "with_statement": _with,
    "as_pattern": _as,
    "except_clause": _block,
    "match_statement": _match,
    "global_statement": _outer_names,
    "nonlocal_statement": _outer_names,
    "import_statement": imports.import_,
    "import_from_statement": imports.import_from,
    "future_import_statement": imports.future,
    "decorated_definition": definitions.decorated,
    "function_definition": definitions.function,
    "class_definition": definitions.class_,
    "type_alias_statement": definitions.type_alias,
}
