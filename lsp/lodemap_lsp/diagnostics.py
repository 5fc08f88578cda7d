"""Syntax errors and undefined names in open documents."""

from lodemap_lsp.editor import Editor


def follow(ls: Editor) -> None:
    """Not built yet."""
