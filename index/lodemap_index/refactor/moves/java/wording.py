"""Pieces of this mover's refusals."""

from lodemap_index.db.query import Query
from lodemap_index.model.locations import printable


def place(query: Query, path: str, offset: int) -> str:
    return f"{printable(path)}:{query.source(path).line_of(offset)}"


def package_title(package: str) -> str:
    return package or "the unnamed package"
