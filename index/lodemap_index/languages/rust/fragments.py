"""Parse a piece of a file, such as what a macro is given."""

from functools import cache

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Range


@cache
def _grammar() -> Language:
    return Language(tree_sitter_rust.language())


def parsed(start: int, text: bytes) -> Node:
    """Parse a text as if it stood at an offset of the file."""
    span = Range((0, start), (0, start + len(text)), start, start + len(text))
    parser = Parser(_grammar(), included_ranges=[span])
    return parser.parse(lambda at, point: text[at - start :] if at >= start else b" ").root_node
