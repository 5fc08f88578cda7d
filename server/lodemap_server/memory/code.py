"""The digests by which anchors know their code."""

import hashlib
from collections import defaultdict
from functools import cached_property

from lodemap_index.model.declarations import Symbol
from lodemap_index.navigation.paths import is_folder
from lodemap_index.query import Query
from lodemap_index.snapshot import Snapshot


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def covered(snapshot: Snapshot, folder: str) -> dict[str, str]:
    """The content of each file under a folder, but for the team's notes."""
    start = f"{folder}/" if folder else ""
    return {
        path[len(start) :]: snapshot.entries[path].digest[:4].hex()
        for path in (snapshot.ordered if is_folder(snapshot, folder) else ())
        if path.startswith(start) and not path.startswith(".lodemap/")
    }


class File:
    """A name stands for all the symbols that have it, such as overloads. No name is the file."""

    def __init__(self, query: Query, path: str) -> None:
        self._query, self.path = query, path
        self.entry, self._outline = query.snapshot.entries[path], query.outline(path)

    @cached_property
    def symbols(self) -> dict[str, list[Symbol]]:
        named = defaultdict(list)
        for symbol in self._outline.symbols:
            named[self._outline.qualified(symbol)].append(symbol)
        return dict(named)

    @cached_property
    def data(self) -> bytes:
        return self._query.snapshot.source(self.path).data

    @cached_property
    def _imprints(self) -> list[str]:
        return self._query.imprints(self.path) if self.entry.dialect else []

    def text(self, name: str) -> bytes:
        return b"\n".join(self.data[s.start : s.end] for s in self.symbols[name])

    def exact(self, name: str) -> str:
        return _digest(self.text(name)) if name else self.entry.digest[:8].hex()

    def imprint(self, name: str) -> str:
        if len(self._imprints) != len(self._outline.symbols) + 1:
            return _digest(b" ".join((self.text(name) if name else self.data).split()))
        numbers = map(self._outline.number_of, self.symbols[name]) if name else [-1]
        return _digest(" ".join(self._imprints[number] for number in numbers).encode())

    def names_with(self, imprint: str) -> list[str]:
        return [name for name in self.symbols if name and self.imprint(name) == imprint]

    def lines(self, name: str) -> tuple[int, int]:
        if not name:
            return 1, max(1, self.entry.lines)
        return self.symbols[name][0].line, max(symbol.end_line for symbol in self.symbols[name])
