"""Parse one text and lower it to facts."""

from functools import cache
from importlib import import_module
from types import ModuleType

from tree_sitter import Language, Node, Parser

from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.facts import Packed, blank


@cache
def _lowering(dialect: str) -> tuple[ModuleType, Language]:
    module = import_module(f"{BY_DIALECT[dialect].package}.lowering")
    return module, Language(module.GRAMMARS[dialect]())


def extract(dialect: str, text: bytes) -> Packed:
    lowering, grammar = _lowering(dialect)
    root = Parser(grammar).parse(text).root_node
    try:
        walker = lowering.lower(root, text, dialect)
        if root.has_error and not walker.problem:
            line = text.count(b"\n", 0, _first_error(root).start_byte) + 1
            walker.problem = f"syntax error at line {line}"
        packed: Packed = walker.pack()
    except Exception as error:  # noqa: BLE001  One file must not take the others with it.
        return blank(f"not parsed: {type(error).__name__}: {error}")
    return packed


def _first_error(node: Node) -> Node:
    while (inner := next((c for c in node.children if c.has_error), None)) is not None:
        node = inner
    return node
