"""The events of a connection's read log, which tell what it has seen of each symbol."""

from msgspec import Struct

Key = tuple[str, str, int]
"""A path, a qualified name, and which of the symbols of that name it is."""


class LinesRead(Struct, array_like=True, tag=0):
    """Some of a symbol's lines were shown. They count from 0."""

    key: Key
    digest: str
    lines: int
    first: int
    last: int
    is_cut: bool
    is_incidental: bool
    """Whether it was only around the symbol that was read."""


class Rewrite(Struct, array_like=True, tag=1):
    """The connection changed a symbol itself: the text of digest `old` or, with none, all of it."""

    key: Key
    old: str
    new: str


class FileRestored(Struct, array_like=True, tag=2):
    """The connection put a file back."""

    path: str


Event = LinesRead | Rewrite | FileRestored
