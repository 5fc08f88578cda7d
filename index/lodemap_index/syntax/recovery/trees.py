"""Parse with a language's masks, and say what is wrong with the tree."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from tree_sitter import Node, Tree

from lodemap_index.lowering.masks import Mask
from lodemap_index.lowering.recovery_rules import RecoveryRules
from lodemap_index.model.regions import Span

Parse = Callable[[bytes], Tree]
Read = Callable[[bytes, bool], tuple[Tree, bytes]]
"""Parses with the masks, or without. It also gives the text that it has parsed."""

_ENOUGH = 20
_HEADS = 8
"""A node's opening bracket is among this many of its first children."""


def masked_parse(
    parse: Parse, text: bytes, masks: Sequence[Mask], may_move_lines: bool = True
) -> tuple[Tree, bytes]:
    """The tree and the text after those masks that help. They hide what the grammar lacks."""
    tree, lines = parse(text), text
    unhelpful = []
    for mask in masks:
        if not tree.root_node.has_error or (masked := mask(text)) == text:
            continue
        other = parse(masked)
        is_sound = not other.root_node.has_error
        is_allowed = may_move_lines or is_sound or masked.count(b"\n") == text.count(b"\n")
        if is_allowed and damage(other, lines) < damage(tree, lines):
            tree, text = other, masked
        else:
            unhelpful.append(mask)
    # One error may cover several constructs, and need them all.
    if tree.root_node.has_error and unhelpful and (len(unhelpful) > 1 or text is not lines):
        masked = reduce(lambda code, mask: mask(code), unhelpful, text)
        if not (other := parse(masked)).root_node.has_error:
            return other, masked
    return tree, text


def error_nodes(root: Node) -> Iterator[Node]:
    """The outermost errors, and the tokens that the parser has made up."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += reversed(inner)
        if not inner:
            yield node


def damage(tree: Tree, text: bytes) -> int:
    """The lines that errors cover."""
    return sum(1 + text.count(b"\n", *node.byte_range) for node in error_nodes(tree.root_node))


def error_spans(tree: Tree, text: bytes, rules: RecoveryRules) -> list[Span]:
    """Also of the operators after which the grammar has wrongly gone on with the next line."""
    root = tree.root_node
    spans = [node.byte_range for node in error_nodes(root)]
    for found in rules.dangling.finditer(text) if rules.dangling else ():
        token = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if token is not None and not token.is_named and not _is_in_brackets(root, token):
            spans.append(token.byte_range)
            if len(spans) >= _ENOUGH:
                break
    return spans


def _is_in_brackets(root: Node, token: Node) -> bool:
    """From the top, since the way to a parent is long in a deep tree."""
    node: Node | None = root
    while node is not None and node != token:
        heads = (node.child(number) for number in range(min(node.child_count, _HEADS)))
        kinds = [each.type for each in heads if each and each.start_byte < token.start_byte]
        if sum(map(kinds.count, "([{")) > sum(map(kinds.count, ")]}")):
            return True
        node = node.child_with_descendant(token)
    return False
