"""Markdown, as an outline of its headings.

This file has its switches and its rules for edits. For its syntax, start with `lowering.py`.
"""

from lodemap_index.languages.rules import EditRules
from lodemap_index.languages.spec import Language

LANGUAGE = Language(
    name="markdown",
    package=__name__,
    dialects={"markdown": (".md", ".markdown", ".mdx")},
    distributions=("tree-sitter-markdown",),
    is_program=False,
    is_prose=True,
    edit_rules=EditRules(comment_marks=lambda dialect: [("<!--", "-->")], accepts_any_text=True),
)
