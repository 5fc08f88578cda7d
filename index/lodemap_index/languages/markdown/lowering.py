"""From a Markdown syntax tree to sections. Prose holds no uses of names."""

import re
from collections.abc import Iterator

import tree_sitter_markdown
from tree_sitter import Node

from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import MODULE_SCOPE, Binding
from lodemap_index.model.exprs import NONE

GRAMMARS = {"markdown": tree_sitter_markdown.language}

_DEEP_NESTING = re.compile(rb"(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){20,}+|^[ \t]{120,}.?")
_TRAILER = re.compile(rb"(?:^|[ \t])(?:#+|\{#[\w-]+\})$")
_MARKUP = re.compile(r"`|\*\*|<(?:img|a|span)\s[^<>]*>|</(?:a|span)>|!?\[([^][]*)\]\([^()]*\)")
_LONGEST_TITLE = 500


def prepare(dialect: str, text: bytes) -> bytes:
    """The grammar fails on some tables, and on lists and quotes nested some 250 deep."""
    text = text.replace(b"|", b"x")
    return _DEEP_NESTING.sub(lambda found: b"x" * len(found[0]), text)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = Walker(data, {})
    around: list[tuple[int, int]] = []
    for heading, level, title in _headings(root):
        while around and around[-1][0] >= level:
            _end(w, around.pop()[1], heading.start_byte)
        w.container = around[-1][1] if around else NONE
        written = data[title.start_byte : title.end_byte].rstrip()
        written = _TRAILER.sub(b"", written).rstrip()
        name = " ".join(_MARKUP.sub(r"\1", written.decode(errors="replace")).split())
        if name:
            span = title.start_byte, title.start_byte + len(written)
            index = w.bind(Binding("", "section", MODULE_SCOPE, *span))
            w.bindings[index].name = name[:_LONGEST_TITLE]
            line = heading.start_byte, span[1]
            around.append((level, w.show(index, "section", line, line)))
    for _, number in around:
        _end(w, number, len(data))
    return w


def _end(w: Walker, number: int, before: int) -> None:
    symbol = w.symbols[number]
    symbol.end += len(w.data[symbol.end : before].rstrip())


def _headings(root: Node) -> Iterator[tuple[Node, int, Node]]:
    """Each with its level and its title. One in a quote or a list starts no section."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("document", "section", "ERROR"):
            pending += reversed(node.named_children)
        elif title := node.child_by_field_name("heading_content"):
            marks = (re.search(r"_h(\d)_", child.type) for child in node.children)
            yield node, next((int(mark[1]) for mark in marks if mark), 1), title
