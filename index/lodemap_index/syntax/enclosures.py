"""Tell the brackets and the texts of a tree, by the names that all grammars give them."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_TEXT = re.compile(
    r"(?!concatenated|chained)\w*(string|string_literal|doc_body|doc_redirect|nowdoc|heredoc|text_block|comment)"
    r"|interpolated_string_expression|regex|fenced_code_block|block_quote|html_block|\w+_metadata"
)


def is_text(node: Node) -> bool:
    """Whether it is a string, a comment or the like, whose layout is not the code's."""
    return node.is_named and _TEXT.fullmatch(node.type) is not None


def bracket_pairs(siblings: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    opened: list[Node] = []
    for node in siblings:
        if node.is_named:
            continue
        if node.type[-1:] in ("(", "[", "{", "<"):
            opened.append(node)
        elif opened and opened[-1].type[-1] == _CLOSERS.get(node.type.lstrip("/")[:1]):
            yield opened.pop(), node
