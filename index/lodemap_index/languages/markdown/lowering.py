"""From a Markdown syntax tree to sections."""

import re
from collections.abc import Iterator

import tree_sitter_markdown
from tree_sitter import Node

from lodemap_index.lowering.sections import Heading, sections
from lodemap_index.lowering.walker import Walker

GRAMMARS = {"markdown": tree_sitter_markdown.language}

_DEEP_NESTING = re.compile(rb"(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){20,}+|^[ \t]{120,}.?")
_TRAILER = re.compile(rb"(?:^|[ \t])(?:#+|\{#[\w-]+\})$")
_MARKUP = re.compile(r"`|\*\*|<(?:img|a|span)\s[^<>]*>|</(?:a|span)>|!?\[([^][]*)\]\([^()]*\)")


def prepare(dialect: str, text: bytes) -> bytes:
    """The grammar fails on some tables, and on lists and quotes nested some 250 deep."""
    text = text.replace(b"|", b"x")
    return _DEEP_NESTING.sub(lambda found: b"x" * len(found[0]), text)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    headings = []
    for heading, level, title in _headings(root):
        written = data[title.start_byte : title.end_byte].rstrip()
        written = _TRAILER.sub(b"", written).rstrip()
        name = _MARKUP.sub(r"\1", written.decode(errors="replace"))
        words = title.start_byte, title.start_byte + len(written)
        headings.append(Heading(level, name, words, heading.start_byte, heading.start_byte))
    return sections(data, headings)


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
