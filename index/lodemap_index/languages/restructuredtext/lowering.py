"""From reStructuredText to sections. Its lines alone give them, so nothing is parsed."""

import re

import tree_sitter_markdown
from tree_sitter import Node

from lodemap_index.languages.restructuredtext.titles import titles
from lodemap_index.lowering.sections import LONGEST_TITLE, Heading, sections
from lodemap_index.lowering.walker import Walker

GRAMMARS = {"rst": tree_sitter_markdown.language}
"""It only gives the empty document that folding and selection start from."""

_MARKUP = re.compile(
    r"``(.+?)``|(?::[\w.:+-]{1,40}:)?`([^`]+?)(?: <[^`<>]*>)?`_{0,2}|\\(.)"
    r"|(?<![\w*])\*\*?([^\s*](?:[^*]*[^\s*\\])?)\*\*?(?![\w*])"
)


def prepare(dialect: str, text: bytes) -> bytes:
    return b""


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    levels: dict[bytes, int] = {}
    headings = []
    for start, words, style in titles(data):
        level = levels.setdefault(style, len(levels))
        headings.append(Heading(level, _plain(data[slice(*words)]), words, start, words[0]))
    return sections(data, headings)


def _plain(title: bytes) -> str:
    return _MARKUP.sub(r"\1\2\3\4", title[: 2 * LONGEST_TITLE].decode(errors="replace"))
