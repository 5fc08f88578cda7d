"""Lower Scala's patterns, and the expressions that are made of them."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.scala import types
from lodemap_index.lowering.closures import CALLED, ClosureWalker, child, children
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.exprs import NONE, Declared, Project

Bind = Callable[[Node, int], object]
"""Declares a pattern's variable, given its name and its value."""

_CONTAINERS = ("Some", "Success", "Right", "List", "Seq", "Vector", "Array")


def pattern(w: ClosureWalker, node: Node | None, subject: int, bind: Bind) -> int:
    """Returns what the subject is known to be once it has matched."""
    if node is None:
        return subject
    inner = parts(node)
    match node.type, inner:
        case "identifier", _ if _is_variable(w, node):
            bind(node, subject)
        case "typed_pattern", [first, *_, declared]:
            return pattern(w, first, w.visit(declared), bind)
        case "capture_pattern", [name, *_, rest]:
            bind(name, subject := pattern(w, rest, subject, bind))
        case "tuple_pattern", [only]:
            return pattern(w, only, subject, bind)
        case "tuple_pattern", _:
            for position, item in enumerate(inner):
                pattern(w, item, w.part(subject, position), bind)
        case "case_class_pattern", [head, *items]:
            made = w.add(Project(types.reference(w, head, space=CALLED), "instance"))
            is_container = w.text(head) in _CONTAINERS
            for position, item in enumerate(items):
                held = (
                    w.add(Project(subject, "element")) if is_container else w.part(made, position)
                )
                pattern(w, item, held, bind)
            return subject if is_container else made
        case "infix_pattern", [left, operator, right]:
            w.visit(operator)
            is_list = w.text(operator) in ("::", "+:", "#::")
            pattern(w, left, w.add(Project(subject, "element")) if is_list else NONE, bind)
            pattern(w, right, subject if is_list else NONE, bind)
        case (("alternative_pattern" | "repeat_pattern"), _):
            for option in inner:
                pattern(w, option, subject if node.type == "alternative_pattern" else NONE, bind)
        case _:
            w.visit(node)
    return subject


def _is_variable(w: ClosureWalker, node: Node) -> bool:
    return not w.text(node)[:1].isupper() and not w.data.startswith(b"`", node.start_byte)


def cases(w: ClosureWalker, node: Node | None, subject: int, expected: int) -> int:
    clauses = children(node, "case_clause")
    return w.sample([_case(w, clause, subject, expected) for clause in clauses])


def _case(w: ClosureWalker, node: Node, subject: int, expected: int) -> int:
    matched = node.child_by_field_name("pattern")
    with w.block():
        pattern(w, matched, subject, w.local)
        return w.sequence([part for part in parts(node) if part != matched], expected)


def _partial_function(w: ClosureWalker, node: Node, expected: int) -> int:
    index = w.anonymous("function", node)
    with w.function(index) as binding:
        subject = w.bindings[w.lambda_parameter(None, NONE, expected)].value
        binding.value = cases(w, node, subject, NONE)
    return w.add(Declared(index))


def _match(w: ClosureWalker, node: Node, expected: int) -> int:
    return cases(w, node.child_by_field_name("body"), w.field(node, "value"), expected)


def _catch(w: ClosureWalker, node: Node) -> int:
    if node.child_by_field_name("pattern") is not None:
        return _case(w, node, NONE, NONE)
    w.statements(parts(node))
    return NONE


def _for(w: ClosureWalker, node: Node) -> int:
    sources = []
    with w.block():
        for enumerator in parts(child(node, "enumerators")):
            inner = parts(enumerator)
            if inner[1:] and inner[0].type != "guard":
                source = inner.pop(1)
                value = w.visit(source)
                if not has_token(enumerator, "="):
                    sources.append(value)
                    value = w.add(Project(value, "element"))
                pattern(w, inner.pop(0), value, _visible_from(w, source.end_byte))
            w.statements(inner)
        result = w.sequence([part for part in parts(node) if part.type != "enumerators"])
    return w.invoke(sources[0], "_yield", result) if sources else NONE


def _visible_from(w: ClosureWalker, offset: int) -> Bind:
    return lambda name, value: w.local(name, value, after=offset)


CONTEXTUAL: dict[str, Callable[[ClosureWalker, Node, int], int]] = {
    **dict.fromkeys(("case_block", "indented_cases"), _partial_function),
    "match_expression": _match,
}
HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    "catch_clause": _catch,
    "for_expression": _for,
}
