"""Markdown, as an outline of its headings."""

from lodemap_index.languages.spec import Language

LANGUAGE = Language(
    name="markdown",
    package=__name__,
    dialects={"markdown": (".md", ".markdown", ".mdx")},
    distributions=("tree-sitter-markdown",),
    is_program=False,
)
