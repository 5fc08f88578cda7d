"""The architecture as plain data, so that it can be cached and sent as it is."""

from typing import Literal

from msgspec import Struct

WIKI_MARK = "<!-- Made by `lodemap wiki`"
"""Starts each page that is made from the architecture, and so must not become part of it."""


class SymbolNode(Struct, omit_defaults=True):
    """A symbol or, with no name, a file."""

    path: str
    line: int = 1
    name: str = ""
    kind: str = ""
    users: int = 0
    """The other files that use it."""
    communities: int = 0
    """How many communities those are in."""


class FileNode(Struct):
    path: str
    lines: int
    community: int
    users: int


class Link(Struct):
    source: int
    target: int
    weight: int


class EntryPoint(Struct, omit_defaults=True):
    kind: Literal["route", "command", "main"]
    label: str
    path: str
    line: int
    handler: str = ""


class Community(Struct):
    id: int
    name: str
    files: int
    lines: int
    symbols: list[SymbolNode]


class Area(Struct):
    name: str
    entry_points: list[EntryPoint]
    files: list[str]
    communities: list[int]


class Surprise(Struct):
    source: str
    target: SymbolNode
    why: str


class Cycle(Struct):
    files: int
    """How many files all depend on each other."""
    example: list[str]


class Unused(Struct):
    symbol: SymbolNode
    certainty: Literal["likely", "uncertain"]
    doubt: str


class Architecture(Struct):
    files: list[FileNode]
    links: list[Link]
    """Between files. The weight is the number of symbols used."""
    symbols: list[SymbolNode]
    """Every symbol that another file uses, the most used first."""
    communities: list[Community]
    areas: list[Area]
    surprises: list[Surprise]
    cycles: list[Cycle]
    unused: list[Unused]
    unresolved: int
    """The sampled uses that may be links, but whose receiver is unknown."""
