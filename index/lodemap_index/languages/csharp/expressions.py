"""Lower C#'s operators, literals and queries."""

from tree_sitter import Node

from lodemap_index.languages.csharp import calls, members, patterns, types
from lodemap_index.languages.csharp.state import Contextual, CSharpWalker, Handlers, after, child
from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import giving
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.exprs import NONE, VALUE, Items, Super
from lodemap_index.model.facts import Role

_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")
_WIDER = ("String", "Decimal", "Double", "Single", "UInt64", "Int64")
_SUFFIXES = {"u": "UInt32", "l": "Int64", "ul": "UInt64", "lu": "UInt64"}


def _assignment(w: CSharpWalker, node: Node) -> int:
    left, right = node.children[0], node.child_by_field_name("right")
    if left.type in ("declaration_expression", "tuple_expression"):
        patterns.deconstruct(w, left, value := w.visit(right))
        return value
    is_named = left.type in calls.NAMED
    target = calls.access(w, left, Role.WRITE, VALUE) if is_named else w.visit(left)
    w.expecting(right, target)
    return target


def _binary(w: CSharpWalker, node: Node) -> int:
    """A long chain, as of concatenations, is lowered without recursion."""
    chain = [node]
    while chain[-1].children[0].type == "binary_expression":
        chain.append(chain[-1].children[0])
    left = w.visit(chain[-1].children[0])
    for link in reversed(chain):
        sign = (link.child_by_field_name("operator") or link).type
        right = w.expecting(link.child_by_field_name("right"), left)
        if sign in _COMPARISONS:
            left = w.builtin("Boolean")
        elif sign == "??":
            left = left if right == NONE else w.union([left, right])
        else:
            wider = [each for each in map(w.builtin, _WIDER) if each in (left, right)]
            left = wider[0] if wider else right if left == w.builtin("_Constant") else left
    return left


def _prefix(w: CSharpWalker, node: Node) -> int:
    value = walker.last_part(w, node) if parts(node) else w.visit(node.children[-1])
    return w.builtin("Boolean") if has_token(node, "!") else value


def _conditional(w: CSharpWalker, node: Node, expected: int) -> int:
    w.field(node, "condition")
    branches = (node.child_by_field_name(name) for name in ("consequence", "alternative"))
    return w.union([w.expecting(branch, expected) for branch in branches])


def _parenthesized(w: CSharpWalker, node: Node, expected: int) -> int:
    return w.expecting(after(node, "("), expected)


def _cast(w: CSharpWalker, node: Node) -> int:
    target = types.of(w, node)
    w.expecting(node.child_by_field_name("value"), target)
    return target


def _as(w: CSharpWalker, node: Node) -> int:
    w.field(node, "left")
    return types.lower(w, node.child_by_field_name("right"))


def _about_type(w: CSharpWalker, node: Node) -> int:
    types.of(w, node)
    return w.builtin("Type" if node.type == "typeof_expression" else "Int32")


def _array(w: CSharpWalker, node: Node) -> int:
    made = types.of(w, node)
    calls.initializer(w, child(node, "initializer_expression"), made)
    return made


def _implicit_array(w: CSharpWalker, node: Node) -> int:
    elements = [w.visit(each) for each in parts(child(node, "initializer_expression"))]
    return types.array(w, w.sample(elements))


def _collection(w: CSharpWalker, node: Node, expected: int) -> int:
    element, items = w.project(expected, "element"), []
    for entry in parts(node):
        inner = first_part(entry) or entry
        value = w.expecting(first_part(inner), element)
        items.append(value if inner.type == "expression_element" else w.project(value, "element"))
    return w.add(Items((w.sample(items),)))


def _inferred_name(node: Node) -> Node | None:
    name = node.child_by_field_name("name") if node.type == "member_access_expression" else node
    return name if name is not None and name.type == "identifier" else None


def _tuple(w: CSharpWalker, node: Node, expected: int) -> int:
    fields = [
        (key or _inferred_name(value), w.expecting(value, w.project(expected, "position", n)))
        for n, (value, key) in enumerate(calls.given(node))
    ]
    return types.record(w, node, fields)


def _anonymous_object(w: CSharpWalker, node: Node) -> int:
    fields, key = [], None
    for part in parts(node):
        if part.next_sibling is not None and part.next_sibling.type == "=":
            key = part
        else:
            fields.append((key or _inferred_name(part), w.visit(part)))
            key = None
    return types.record(w, node, fields)


def _query(w: CSharpWalker, node: Node) -> int:
    selected = NONE
    with w.block():
        for clause in parts(node):
            name = clause.child_by_field_name("name")
            if clause.type == "identifier":  # After `into`.
                w.local(clause, selected)
            elif clause.type in ("from_clause", "join_clause") and name is not None:
                source = after(clause, "in") or clause
                element = w.project(w.visit(source), "element")
                w.local(name, element, types.of(w, clause))
                for part in [each for each in parts(clause) if each.start_byte >= source.end_byte]:
                    if part.type == "join_into_clause":
                        w.local(parts(part)[-1], w.generic("IEnumerable", element))
                    else:
                        w.visit(part)
            elif clause.type == "let_clause" and name is not None:
                w.local(name, w.visit(after(clause, "=")))
            elif clause.type == "group_clause":
                selected = w.generic("IGrouping", *reversed([w.visit(p) for p in parts(clause)]))
            elif clause.type == "select_clause":
                selected = walker.last_part(w, clause)
            else:
                w.visit(clause)
    return w.generic("IEnumerable", selected)


def _integer(w: CSharpWalker, node: Node) -> int:
    text = w.text(node).lower()
    return w.builtin(_SUFFIXES.get(text[len(text.rstrip("ul")) :], "_Constant"))


def _real(w: CSharpWalker, node: Node) -> int:
    return w.builtin({"f": "Single", "m": "Decimal"}.get(w.text(node)[-1:].lower(), "Double"))


def _throw(w: CSharpWalker, node: Node) -> int:
    walker.last_part(w, node)
    return w.null


CONTEXTUAL: Contextual = {
    "lambda_expression": members.anonymous_function,
    "anonymous_method_expression": members.anonymous_function,
    "conditional_expression": _conditional,
    "parenthesized_expression": _parenthesized,
    "collection_expression": _collection,
    "tuple_expression": _tuple,
}
HANDLERS: Handlers = {
    "this": lambda w, node: w.frame.this,
    "base": lambda w, node: NONE if w.frame.owner == NONE else w.add(Super(w.frame.owner)),
    "assignment_expression": _assignment,
    "binary_expression": _binary,
    "prefix_unary_expression": _prefix,
    "cast_expression": _cast,
    "as_expression": _as,
    "await_expression": lambda w, node: w.awaited(walker.last_part(w, node)),
    "default_expression": types.of,
    "throw_expression": _throw,
    "anonymous_object_creation_expression": _anonymous_object,
    "query_expression": _query,
    **dict.fromkeys(("typeof_expression", "sizeof_expression"), _about_type),
    **dict.fromkeys(("array_creation_expression", "stackalloc_expression"), _array),
    "implicit_array_creation_expression": _implicit_array,
    "implicit_stackalloc_expression": _implicit_array,
    **{f"{kind}_expression": walker.last_part for kind in ("checked", "ref", "unary")},
    "postfix_unary_expression": lambda w, node: w.visit(node.children[0]),
    "integer_literal": _integer,
    "real_literal": _real,
    "boolean_literal": walker.literal("Boolean"),
    "character_literal": walker.literal("Char"),
    **{f"{kind}string_literal": walker.literal("String") for kind in ("", "verbatim_", "raw_")},
    "interpolated_string_expression": giving("String"),
    "null_literal": walker.null,
}
