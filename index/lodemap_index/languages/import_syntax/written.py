"""An import statement as it stands in its file, and the helpers that read one from a tree."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import ImportedName, ImportStatement

Span = tuple[int, int]
T = TypeVar("T")


class Parsed(NamedTuple):
    path: str
    dialect: str
    text: bytes
    root: Node

    def of(self, node: Node | None) -> str:
        return self.between(*self.span(node)) if node else ""

    def between(self, start: int, end: int) -> str:
        return self.text[start:end].decode(errors="replace")

    def span(self, node: Node) -> Span:
        """Without a line break at its end, or a semicolon that is unwritten or opens a line."""
        start, end = node.byte_range
        last = node.child(node.child_count - 1) if node.child_count > 1 else None
        if last and last.type == ";" and (before := last.prev_sibling):
            is_own = self.text[end - 1 : end] == b";" and before.end_point.row == last.end_point.row
            end = end if is_own else before.end_byte
        while end > start and self.text[end - 1 : end].isspace():
            end -= 1
        return start, end


class NameList(NamedTuple):
    """Items with commas between them. Its extent is inside any brackets."""

    start: int
    end: int
    items: tuple[Span, ...]
    has_brackets: bool = True


class Written(NamedTuple):
    """A statement, with what it takes to change it."""

    statement: ImportStatement
    form: str = ""
    """Which of the language's kinds of statement it is."""
    names: NameList | None = None
    """The list that another name of its module would join."""
    outer: tuple[NameList, ...] = ()
    """The lists around that one, the outermost first."""
    group: Span | None = None
    """The declaration in which it is one line, and that goes with its last: Go's `import (…)`."""
    block: tuple[Span, ...] = ()
    """The statements of its block, if that may not be left empty."""
    is_certain: bool = False
    """Whether it holds for the whole file although it is nested, as in a `try`."""

    @property
    def span(self) -> Span:
        return self.statement.start, self.statement.end

    @property
    def declaration(self) -> Span:
        return self.group or self.span


def of_whole_module(file: Parsed, module: Span, span: Span, is_top_level: bool) -> ImportStatement:
    """One that binds no one name, such as an `#include`."""
    names = (ImportedName("", "", *module),)
    return ImportStatement(file.between(*module), module, names, *span, is_top_level)


def child(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent is not None:
        node = node.parent
        yield node


def is_outermost(node: Node) -> bool:
    return node.parent is not None and node.parent.parent is None


def inside(node: Node) -> Span:
    """Between its quotes or its brackets."""
    return node.start_byte + 1, node.end_byte - 1


def bare_list(items: Sequence[Node]) -> NameList:
    spans = tuple(item.byte_range for item in items)
    return NameList(spans[0][0], spans[-1][1], spans, has_brackets=False)


def bracketed_list(node: Node) -> NameList:
    return NameList(*inside(node), tuple(item.byte_range for item in parts(node)))


def with_semicolon(statement: bytes) -> bytes:
    """For one line that was given without it."""
    return statement if re.search(rb";\Z|\n|\s//|/\*", statement) else statement + b";"


def usual(found: Iterable[T], default: T) -> T:
    """The most frequent, and of those the first."""
    listed = list(found)
    return max(dict.fromkeys(listed), key=listed.count, default=default)
