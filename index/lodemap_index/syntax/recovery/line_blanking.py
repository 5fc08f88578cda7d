"""The last resort, which needs no rules: blank lines for as long as that lessens the damage."""

from collections.abc import Iterator

from tree_sitter import Node, Tree

from lodemap_index.model.regions import Span
from lodemap_index.syntax.recovery.trees import Parse, damage, error_nodes

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_MOST_ROUNDS = 6
_BUDGET_BYTES = 3_000_000


def blank_lines(parse: Parse, tree: Tree, text: bytes) -> tuple[Tree, list[Span]]:
    blanked: list[Span] = []
    budget = _BUDGET_BYTES
    while len(blanked) < _MOST_ROUNDS and _spills(tree, text):
        least, best = damage(tree, text), None
        for start, end, gain in dict.fromkeys(_suspects(tree.root_node, text)):
            if (budget := budget - len(text)) < 0 or not least:
                break
            masked = text[:start] + b" " * (end - start) + text[end:]
            if gain * (left := damage(other := parse(masked), masked)) + gain - 1 < least:
                least, best = left, (other, masked, (start, end))
        if best is None:
            break
        tree, text = best[:2]
        blanked.append(best[2])
    return tree, blanked


def _spills(tree: Tree, text: bytes) -> bool:
    """Whether an error covers several lines, or the parser has closed a block by itself."""
    return any(
        node.type == "}" or text.find(b"\n", *node.byte_range) >= 0
        for node in error_nodes(tree.root_node)
    )


def _suspects(root: Node, text: bytes) -> Iterator[tuple[int, int, int]]:
    """Stretches to blank, each with the factor by which that must lessen the damage."""
    for at in _unbalanced(root, text):
        start, end = _line_around(text, at)
        yield at, end, 1
        yield start, end, 1
    first = next(error_nodes(root))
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
