"""What a syntax tree says that the index does not keep: each error, string and comment."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node, Parser

from lodemap_index.refactor.splices import line_end
from lodemap_index.syntax.grammars import grammar_of
from lodemap_index.syntax.recovery.trees import masked_parse

_STRING = re.compile(
    r"(?!concatenated|chained|string_array)\w*(string|heredoc|nowdoc|text_block|text_interp)|regex"
)
_STATEMENT = re.compile(r"(?!empty)\w+_statement|block|short_var_declaration")


class SyntaxTree:
    """Parsing may hang or crash, so this is only for a text that a worker has survived."""

    def __init__(self, dialect: str, text: bytes) -> None:
        grammar = grammar_of(dialect)
        parse = Parser(grammar.language).parse
        self.text = text
        read = grammar.prepare(dialect, text)
        self.root = masked_parse(parse, read, grammar.masks)[0].root_node

    @cached_property
    def errors(self) -> list[tuple[int, int]]:
        return [node.byte_range for node in _errors(self.root)]

    @property
    def damage(self) -> int:
        return _damage(self.root)

    def outermost_statements(self) -> list[int]:
        """Where those outside any declaration start."""
        return [node.start_byte for node in self.root.children if _STATEMENT.fullmatch(node.type)]

    def string_around(self, offset: int) -> Node | None:
        """The outermost string that holds an offset, and started before it."""
        found = [n for n in self._around(offset) if n.is_named and _STRING.match(n.type)]
        return found[-1] if found and found[-1].start_byte < offset else None

    def comment_around(self, offset: int) -> int | None:
        """Where the comment that holds an offset starts."""
        found = [node.start_byte for node in self._around(offset) if "comment" in node.type]
        return found[-1] if found else None

    def is_name(self, start: int, end: int) -> bool:
        """Whether some letters are a word of the code, and not of a comment, string or markup."""
        node = self.root.descendant_for_byte_range(start, end)
        return node is not None and node.byte_range == (start, end) and "identifier" in node.type

    def kinds_at(self, start: int, end: int) -> list[str]:
        """The types of the nodes that span exactly this."""
        return [node.type for node in self._around(start) if node.byte_range == (start, end)]

    def starts_around(self, offset: int) -> list[int]:
        """Those of the nodes that hold an offset, but for the root."""
        return [node.start_byte for node in self._around(offset) if node.parent]

    def end_around(self, start: int, end: int) -> int:
        """That of the smallest node which holds a stretch."""
        return (self.root.descendant_for_byte_range(start, end) or self.root).end_byte

    def past_heredocs(self, offset: int) -> int:
        """The end of the here documents that follow the line of an offset, else that offset."""
        while True:
            end = line_end(self.text, offset)
            node = self.string_around(end + 1) if end < len(self.text) else None
            if node is None or node.type != "heredoc_body" or node.end_byte <= offset:
                return offset
            offset = node.end_byte

    def _around(self, offset: int) -> Iterator[Node]:
        node = self.root.descendant_for_byte_range(offset, offset + 1)
        while node is not None:
            yield node
            node = node.parent


def _errors(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        pending += reversed(inner)
        if node.is_error or not inner:
            yield node


def _damage(root: Node) -> int:
    return sum(100 + node.end_byte - node.start_byte for node in _errors(root))
