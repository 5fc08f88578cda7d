"""When Python runs the code at a place: at load, in a call, or never."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lodemap_index.lowering.walker import parts

_TYPE_CHECKING = re.compile(rb"(\w+\.)?TYPE_CHECKING")
_IS_MAIN = re.compile(rb"""\(?\s*(__name__\s*==\s*.__main__.|.__main__.\s*==\s*__name__)\s*\)?""")
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
DEFINITIONS = ("function_definition", "class_definition", "decorated_definition")


def around(root: Node, offset: int) -> Iterator[Node]:
    """The innermost first."""
    node = root.descendant_for_byte_range(offset, offset + 1)
    while node is not None:
        yield node
        node = node.parent


def statement_at(root: Node, offset: int) -> Node:
    """The top-level one."""
    return list(around(root, offset))[-2:][0]


def _is_in(node: Node, field: str, offset: int) -> bool:
    part = node.child_by_field_name(field)
    return part is not None and part.start_byte <= offset < part.end_byte


def functions_around(root: Node, offset: int) -> list[Node]:
    """Those whose bodies hold an offset, the innermost first."""
    return [
        node
        for node in around(root, offset)
        if node.type == "function_definition" and _is_in(node, "body", offset)
    ]


def annotation_around(root: Node, offset: int) -> Node | None:
    for node in around(root, offset):
        if node.type == "type" and (owner := node.parent) is not None:
            is_own = _is_in(owner, "type", offset) or _is_in(owner, "return_type", offset)
            if is_own:
                return node
    return None


def annotations_in(node: Node) -> Iterator[Node]:
    """Those that are evaluated: a local variable's is not."""
    for field in "type", "return_type":
        found = node.child_by_field_name(field)
        if found is not None and not (node.type == "assignment" and _is_local(node)):
            yield found
    for child in node.named_children:
        yield from annotations_in(child)


def _is_local(node: Node) -> bool:
    above = node.parent
    while above is not None and above.type not in DEFINITIONS:
        above = above.parent
    return above is not None and above.type == "function_definition"


def _tests(node: Node, pattern: re.Pattern[bytes]) -> bool:
    condition = node.child_by_field_name("condition") if node.type == "if_statement" else None
    return condition is not None and bool(pattern.fullmatch(condition.text or b""))


def is_type_block(node: Node) -> bool:
    return _tests(node, _TYPE_CHECKING)


def is_main_guard(node: Node) -> bool:
    return _tests(node, _IS_MAIN)


def is_for_types(root: Node, offset: int) -> bool:
    return any(is_type_block(n) and _is_in(n, "consequence", offset) for n in around(root, offset))


def is_for_scripts(root: Node, offset: int) -> bool:
    return any(is_main_guard(n) and _is_in(n, "consequence", offset) for n in around(root, offset))


def is_docstring(node: Node) -> bool:
    kinds = [each.type for each in parts(node)] if node.type == "expression_statement" else []
    return kinds in (["string"], ["concatenated_string"])


def header_end(root: Node) -> int:
    """Where the docstring and the imports end that a module starts with."""
    end = 0
    for node in parts(root):
        if not (node.type in _IMPORTS or is_docstring(node) or is_type_block(node)):
            break
        end = node.end_byte
    return end


def is_always_bound(statement: Node, offsets: list[int]) -> bool:
    """Whether each way through a statement passes one of some bindings, or raises."""
    if statement.type == "raise_statement":
        return True
    if statement.type in ("module", "block"):
        return any(is_always_bound(each, offsets) for each in parts(statement))
    if statement.type not in ("if_statement", "try_statement"):
        return any(statement.start_byte <= at < statement.end_byte for at in offsets)
    clauses = {each.type for each in parts(statement)}
    if statement.type == "if_statement" and "else_clause" not in clauses:
        return False
    blocks = [
        (clause.type, clause if clause.type == "block" else parts(clause)[-1])
        for clause in parts(statement)
        if clause.type == "block" or clause.type.endswith("_clause")
    ]
    bound = [(kind, is_always_bound(block, offsets)) for kind, block in blocks]
    if statement.type == "if_statement":
        return all(is_bound for _, is_bound in bound)
    handlers = [is_bound for kind, is_bound in bound if kind.startswith("except")]
    return all(handlers) and any(b for kind, b in bound if not kind.startswith("except"))
