"""Find the ever larger stretches around a cursor that an editor can select, in any language."""

import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from lodemap_index.files.text.source import Source
from lodemap_index.syntax.enclosures import bracket_pairs, is_text
from lodemap_index.syntax.folding import Fold

Span = tuple[int, int]

_MOST = 60
"""They are sent nested in each other, and serializers recurse."""
_WORD = re.compile(rb"[\w\x80-\xff]+")
_QUOTED = re.compile(rb"""(?s)[\w@$#]*("{3}|'{3}|["'`])(.*)\1#*""")


def selections(
    root: Node, source: Source, offset: int, folds: Callable[[], Sequence[Fold]]
) -> list[Span]:
    """Each holds the one before it. Where the tree is broken or silent, lines and folds serve."""
    text = source.data
    start, end = source.line_around(offset)
    words = (found.span() for found in _WORD.finditer(text, start, end))
    word = next((span for span in words if span[0] <= offset <= span[1]), None)
    at = min(offset, word[1] - 1) if word else offset
    if not word and offset == end > start:
        at -= 1
    leaf = root.descendant_for_byte_range(at, min(at + 1, len(text))) or root
    spans = [*([word] if word else []), *_of_tree(leaf, text, offset), (0, len(text))]
    is_silent = leaf.parent is None or leaf.type == "text"
    if root.has_error or is_silent:
        spans += [_trimmed(text, span) for span in _of_layout(source, offset, folds())]
    chain: list[Span] = []
    for span in sorted(set(spans), key=lambda span: (span[1] - span[0], span)):
        inner = chain[-1] if chain else (offset, offset)
        if span[0] <= inner[0] and inner[1] <= span[1] and span[0] < span[1]:
            chain.append(span)
    return chain[: _MOST - 1] + chain[_MOST - 1 :][-1:] or [(offset, offset)]


def _of_tree(leaf: Node, text: bytes, offset: int) -> Iterator[Span]:
    node: Node | None = leaf
    for _ in range(4 * _MOST):
        if node is None or (parent := node.parent) is None:
            return
        is_reliable = not node.has_error or text.find(b"\n", *node.byte_range) < 0
        if is_reliable and (node.is_named or node.child_count):
            yield _trimmed(text, node.byte_range)
            if is_text(node) and (quoted := _QUOTED.fullmatch(text, *node.byte_range)):
                yield quoted.span(2)
            for opener, closer in bracket_pairs(node.children):
                if opener.start_byte <= offset <= closer.end_byte:
                    yield _trimmed(text, (opener.end_byte, closer.start_byte))
                    yield opener.start_byte, closer.end_byte
        node = parent


def _of_layout(source: Source, offset: int, folds: Sequence[Fold]) -> Iterator[Span]:
    yield source.line_around(offset)
    line = source.line_of(offset) - 1
    for first, last, _, is_closed in folds:
        is_closed = is_closed or source.line(last + 2).lstrip().startswith(("}", "</"))
        if first <= line <= last + is_closed:
            yield source.bounds(first + 2)[0], source.bounds(last + 1)[1]
            yield source.bounds(first + 1)[0], source.bounds(last + is_closed + 1)[1]


def _trimmed(text: bytes, span: Span) -> Span:
    inside = text[span[0] : span[1]]
    start = span[1] - len(inside.lstrip())
    return start, start + len(inside.strip())
