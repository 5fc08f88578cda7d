"""Keep one broken line from costing the rest of a file.

After an unclosed bracket, tree-sitter may take everything below for one error. The indentation
still shows where the bracket should have closed, so the culprit is blanked and the text parsed
again. Blanking keeps every position.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.lowering.masks import Mask

Parse = Callable[[bytes], Node]

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_MOST_ROUNDS = 6
_BUDGET_BYTES = 3_000_000


class ParseResult(NamedTuple):
    root: Node
    error: int | None
    """The offset of the first syntax error."""


def masked_parse(
    parse: Parse, text: bytes, masks: Sequence[Mask], may_move_lines: bool = True
) -> tuple[Node, bytes]:
    """The tree and the text after those masks that help. They hide what the grammar lacks."""
    root, lines = parse(text), text
    unhelpful = []
    for mask in masks:
        if not root.has_error or (masked := mask(text)) == text:
            continue
        other = parse(masked)
        is_allowed = (
            may_move_lines or not other.has_error or masked.count(b"\n") == text.count(b"\n")
        )
        if is_allowed and _damage(other, lines) < _damage(root, lines):
            root, text = other, masked
        else:
            unhelpful.append(mask)
    if root.has_error and unhelpful:  # One error may cover several constructs, and need them all.
        masked = reduce(lambda code, mask: mask(code), unhelpful, text)
        if not (other := parse(masked)).has_error:
            return other, masked
    return root, text


def best_parse(parse: Parse, text: bytes, masks: Sequence[Mask]) -> ParseResult:
    # A mask that joins lines would hide the indentation that the rest goes by.
    root, text = masked_parse(parse, text, masks, may_move_lines=False)
    blanked: list[int] = []
    budget = _BUDGET_BYTES
    while root.has_error and len(blanked) < _MOST_ROUNDS:
        least, best = _damage(root, text), None
        for start, end, gain in dict.fromkeys(_suspects(root, text)):
            if (budget := budget - len(text)) < 0 or not least:
                break
            masked = text[:start] + b" " * (end - start) + text[end:]
            if gain * (damage := _damage(other := parse(masked), masked)) + gain - 1 < least:
                least, best = damage, (other, masked, start)
        if best is None:
            break
        root, text = best[:2]
        blanked.append(best[2])
    return ParseResult(root, min([*blanked, *(e.start_byte for e in _errors(root))], default=None))


def _errors(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += reversed(inner)
        if not inner:
            yield node


def _damage(root: Node, text: bytes) -> int:
    """The lines that errors cover."""
    return sum(1 + text.count(b"\n", e.start_byte, e.end_byte) for e in _errors(root))


def _suspects(root: Node, text: bytes) -> Iterator[tuple[int, int, int]]:
    """Stretches to blank, each with the factor by which that must lessen the damage."""
    for at in _unbalanced(root, text):
        start, end = _line_around(text, at)
        yield at, end, 1
        yield start, end, 1
    first = next(_errors(root))
    above = max(0, _line_around(text, first.start_byte)[0] - 1)
    for at in first.start_byte, above, max(0, first.end_byte - 1):
        yield *_line_around(text, at), 2


def _unbalanced(root: Node, text: bytes) -> list[int]:
    """The first brackets that disagree with the indentation."""
    found: list[int] = []
    opened: list[tuple[int, int]] = []
    indent, line_end, closed = 0, -1, None
    for token in _tokens(root):
        at, kind = token.start_byte, token.type
        if at > line_end:
            start, line_end = _line_around(text, at)
            if not text[start:at].strip():
                indent = at - start
                while opened and indent < opened[-1][1] + (kind not in _CLOSERS + _OPENERS[2:]):
                    found.append(opened.pop()[0])
                if kind in _CLOSERS and (not opened or indent > opened[-1][1]):
                    found.append(at)
                    continue
        if kind in _OPENERS:
            # In `a,\n  b) {` the brace belongs to the line where the parenthesis opened.
            opened.append((at, closed[1] if closed and closed[0] == line_end else indent))
        elif kind in _CLOSERS and opened:
            closed = line_end, min(indent, opened.pop()[1])
        if len(found) > 1:
            break
    return (found + [at for at, _ in reversed(opened)])[:2]


def _tokens(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.child_count:
            pending += reversed(node.children)
        elif not node.is_missing and (node.is_error or not node.is_extra):
            yield node


def _line_around(text: bytes, at: int) -> tuple[int, int]:
    end = text.find(b"\n", at)
    return text.rfind(b"\n", 0, at) + 1, len(text) if end < 0 else end
