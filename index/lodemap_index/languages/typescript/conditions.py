"""What a TypeScript or JavaScript condition proves of the names in it."""

from tree_sitter import Node

from lodemap_index.languages.typescript.state import ScriptWalker
from lodemap_index.lowering.walker import Proof, first_part, parts
from lodemap_index.model.exprs import Constant, Project

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})
_SUBJECTS = ("identifier", "member_expression", "this")
_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean"}


def proofs(w: ScriptWalker, node: Node | None, holds: bool) -> list[Proof]:
    """What follows from a condition being true (`holds`) or false."""
    if node is None:
        return []
    operator = node.child_by_field_name("operator")
    match node.type, operator.type if operator else "", parts(node):
        case "parenthesized_expression", _, _:
            return proofs(w, first_part(node), holds)
        case "unary_expression", "!", [argument]:
            return proofs(w, argument, not holds)
        case "binary_expression", "&&" | "||" as joint, [left, right]:
            first, second = proofs(w, left, holds), proofs(w, right, holds)
            return first + second if (joint == "&&") == holds else _either(w, first, second)
        case "binary_expression", "instanceof", [left, right] if left.type in _SUBJECTS:
            return [Proof(w.text(left), "class", w.again(ScriptWalker.visit, right), holds)]
        case "binary_expression", "===" | "==" | "!==" | "!=" as sign, [left, right]:
            if left.children and left.children[0].type == "typeof":
                return _of_type(w, left.children[-1], right, holds == sign.startswith("="))
            return tag(w, left, [right], holds == sign.startswith("="))
        case "call_expression", _, [callee, *_, arguments] if _is_chain(callee):
            subject = first_part(arguments)
            if subject is not None and subject.type in _SUBJECTS:
                return [Proof(w.text(subject), "guard", w.again(ScriptWalker.visit, callee), holds)]
        case "member_expression", _, [subject, *_, name]:
            return [Proof(w.text(subject), "tag", w.add(Constant("true")), holds, w.text(name))]
    return []


def _of_type(w: ScriptWalker, subject: Node, name: Node, holds: bool) -> list[Proof]:
    primitive = _PRIMITIVES.get(w.text(name)[1:-1]) if name.type == "string" else None
    if primitive is None or subject.type not in _SUBJECTS:
        return []
    return [Proof(w.text(subject), "class", w.add(Project(w.builtin(primitive), "class")), holds)]


def tag(w: ScriptWalker, tested: Node | None, values: list[Node], holds: bool) -> list[Proof]:
    """What `subject.member` being one of some constants, or none of them, shows."""
    if tested is None or tested.type != "member_expression" or not w.typed:
        return []
    constants = []
    for value in values:
        if value.type in ("string", "number", "true", "false"):
            constants.append(w.add(Constant(w.key(value)[0])))
        elif _is_chain(value):
            constants.append(w.again(ScriptWalker.visit, value))
        else:
            return []
    subject, name = tested.children[0], tested.children[-1]
    return [Proof(w.text(subject), "tag", w.union(constants), holds, w.text(name))]


def _either(w: ScriptWalker, first: list[Proof], second: list[Proof]) -> list[Proof]:
    """One of two proofs holds, which says something only if they are of the same test."""
    if len(first) == len(second) == 1:
        (one,), (other,) = first, second
        if one.holds and one._replace(operand=other.operand) == other:
            return [one._replace(operand=w.union([one.operand, other.operand]))]
    return []


def _is_chain(node: Node) -> bool:
    while node.type == "member_expression":
        node = node.children[0]
    return node.type in ("identifier", "this")


def exits(statement: Node | None) -> bool:
    """Whether control never leaves a statement by its end."""
    while statement is not None and statement.type in ("statement_block", "else_clause"):
        statement = next(reversed(parts(statement)), None)
    return statement is not None and statement.type in _EXITS
