"""What an editor can fold and select in a file."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from lodemap_index.db.query import Query
from lodemap_index.languages.registry import BY_DIALECT

if TYPE_CHECKING:
    from tree_sitter import Node

    from lodemap_index.syntax.folding import Fold

_LARGEST = 1_000_000
"""Bytes. The tree is made in this process, which can do nothing else meanwhile."""


def folds_of(query: Query, path: str, limit: int | None = None) -> "list[Fold] | None":
    """None for a file that is not parsed."""
    from lodemap_index.syntax.folding import outermost

    if (root := _tree(query, path)) is None:
        return None
    found = _folds(query, path, root)
    return found if limit is None else outermost(found, limit)


def selections_at(
    query: Query, path: str, offsets: Sequence[int]
) -> list[list[tuple[int, int]]] | None:
    from lodemap_index.syntax.selection import selections

    if (root := _tree(query, path)) is None:
        return None
    folds = cache(lambda: _folds(query, path, root))
    return [selections(root, query.source(path), offset, folds) for offset in offsets]


def _folds(query: Query, path: str, root: "Node") -> "list[Fold]":
    from lodemap_index.syntax.folding import folds

    symbols = query.outline(path).symbols
    sections = [(symbol.start, symbol.end) for symbol in symbols if symbol.kind == "section"]
    return folds(root, query.source(path).data, sections)


def _tree(query: Query, path: str) -> "Node | None":
    from lodemap_index.syntax.tree import SyntaxTree

    entry = query.snapshot.entry(path)
    language = BY_DIALECT.get(entry.dialect)
    # An editor shows a notebook as JSON, or as cells that are no files.
    if language is None or language.notebook_dialect == entry.dialect or entry.size > _LARGEST:
        return None
    if query.outline(path).problem.startswith("not parsed"):  # It hung or crashed a worker.
        return None
    return SyntaxTree(entry.dialect, query.source(path).data).root
