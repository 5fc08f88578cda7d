"""Markdown, as an outline of its headings."""

from lodemap_index.languages.rules import EditRules
from lodemap_index.languages.spec import Language

LANGUAGE = Language(
    name="markdown",
    package=__name__,
    dialects={"markdown": (".md", ".markdown", ".mdx")},
    distributions=("tree-sitter-markdown",),
    is_program=False,
    edit_rules=EditRules(accepts_any_text=True),
)
