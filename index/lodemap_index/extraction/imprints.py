"""Digests of a file's symbols that reformatting leaves alone, made from the shape of the tree.

Layout, comments, separators, redundant parentheses, the style of quotes and the symbol's own name
are left out. No type of node goes in, so a grammar's new names change nothing.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from lodemap_index.model.declarations import Symbol

_SEPARATORS = frozenset({b"(", b")", b",", b";"})
_LAYOUT = ("line_continuation", "empty_statement")
_STRING = re.compile(rb"""([A-Za-z]{0,2})('{3}|"{3}|'|")(.*)\2""", re.DOTALL)
_ESCAPED_QUOTE = re.compile(rb"""\\(['"])""")


def imprints(root: Node, text: bytes, symbols: Sequence[Symbol]) -> list[str]:
    """One for each symbol, and last the whole file's."""
    spans = [(s.start, s.end, text[s.at : s.name_end]) for s in symbols] + [(0, len(text), b"")]
    return [
        hashlib.sha256(
            _Shape(text, start, end, name).of(root.descendant_for_byte_range(start, end) or root)
        ).hexdigest()[:16]
        for start, end, name in spans
    ]


class _Shape:
    def __init__(self, text: bytes, start: int, end: int, name: bytes) -> None:
        self._text, self._start, self._end, self._name = text, start, end, name

    def of(self, node: Node) -> bytes:
        start, end = max(node.start_byte, self._start), min(node.end_byte, self._end)
        if start >= end or "comment" in node.type or node.type in _LAYOUT:
            return b""
        if "string" in node.type and node.type != "concatenated_string":
            return _string(self._text[start:end])
        if not node.child_count:
            word = b" ".join(self._text[start:end].split())
            return b"" if word in _SEPARATORS else b"\1" if word == self._name else word
        parts = [part for part in self._parts(node, start, end) if part]
        # `f()` is not `f`, and `(1,)` is not `(1)`.
        is_list = node.type.endswith(("arguments", "argument_list")) or node.type == "tuple"
        if len(parts) == 1 and not is_list:
            return parts[0]
        return b"\2" + b"\0".join(parts) + b"\3" if parts or is_list else b""

    def _parts(self, node: Node, at: int, end: int) -> Iterable[bytes]:
        """Some grammars leave text between the children, or hide a keyword."""
        for child in node.children:
            if child.end_byte > at and child.start_byte < end:
                yield self._between(at, child.start_byte)
                yield self.of(child)
                at = child.end_byte
        yield self._between(at, end)

    def _between(self, start: int, end: int) -> bytes:
        return b" ".join(self._text[start:end].split()).strip(b";\\ ")


def _string(literal: bytes) -> bytes:
    found = _STRING.fullmatch(literal)
    prefix, content = (found[1].lower(), found[3]) if found else (b"", literal)
    if b"\n" in content or (found and len(found[2]) == 3):  # Formatters indent docstrings anew.
        content = b" ".join(content.split())
    return prefix + b'"' + _ESCAPED_QUOTE.sub(rb"\1", content)
