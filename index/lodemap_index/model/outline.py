"""A file's symbols, arranged for lookup by name and by place."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property

from lodemap_index.model.declarations import Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import unpack_names, unpack_surface


class Outline:
    """Most files are only ever searched by name, so their symbols stay packed."""

    def __init__(self, surface: bytes) -> None:
        self.surface = surface
        names, self.problem, self.extended = unpack_names(surface)
        self.count = len(names)
        self.names = "\n".join(["", *names, ""]).lower()
        """Each symbol's name in lower case, on a line of its own."""

    @cached_property
    def symbols(self) -> list[Symbol]:
        # Symbols are told apart by identity, so two threads must get the same ones.
        found: list[Symbol] = vars(self).setdefault("symbols", unpack_surface(self.surface).symbols)
        return found

    def passing(self) -> "Outline":
        """A copy, for a pass over every file that should not leave them all unpacked."""
        return self if "symbols" in vars(self) else copy(self)

    def named(self, name: str, fold: Callable[[str], str] = str) -> list[Symbol]:
        if f"\n{name.lower()}\n" not in self.names:
            return []
        return [
            symbol for symbol in self.containing(name.lower()) if fold(symbol.name) == fold(name)
        ]

    def containing(self, piece: str) -> Iterator[Symbol]:
        """The symbols whose name in lower case holds a piece."""
        names, number, start = self.names, 0, 1
        while 0 <= (at := names.find(piece, start)) < len(names):
            number += names.count("\n", start, at)
            yield self.symbols[number]
            number, start = number + 1, names.index("\n", at) + 1

    def number_of(self, symbol: Symbol) -> int:
        return self._numbers[id(symbol)]

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {id(symbol): number for number, symbol in enumerate(self.symbols)}

    def parent(self, symbol: Symbol) -> Symbol | None:
        return None if symbol.parent == NONE else self.symbols[symbol.parent]

    def qualified(self, symbol: Symbol) -> str:
        """The symbol's name with those of the symbols around it."""
        names = [symbol.name, symbol.owner]
        while symbol.parent != NONE:
            symbol = self.symbols[symbol.parent]
            names += symbol.name, symbol.owner
        return ".".join(filter(None, reversed(names)))

    def tree(self) -> Iterator[tuple[Symbol, int]]:
        """Each symbol with its depth, followed by those inside it."""
        children = defaultdict(list)
        for number, symbol in sorted(enumerate(self.symbols), key=lambda pair: -pair[1].at):
            children[symbol.parent].append(number)
        pending = [(number, 0) for number in children[NONE]]
        while pending:
            number, depth = pending.pop()
            yield self.symbols[number], depth
            pending += [(child, depth + 1) for child in children.get(number, ())]

    def around(self, offset: int) -> Symbol | None:
        """The innermost symbol that holds an offset."""
        starts, innermost = self._stretches
        return innermost[bisect_right(starts, offset) - 1]

    @cached_property
    def _stretches(self) -> tuple[list[int], list[Symbol | None]]:
        starts: list[int] = [0]
        innermost: list[Symbol | None] = [None]
        enclosing: list[Symbol] = []

        def leave_until(offset: float) -> None:
            while enclosing and enclosing[-1].end <= offset:
                starts.append(max(starts[-1], enclosing.pop().end))
                innermost.append(enclosing[-1] if enclosing else None)

        # `self.x = f()` declares a field, but the call belongs to the method that it is in.
        holders = [s for s in self.symbols if not (s.attached and s.kind in ("field", "constant"))]
        for symbol in sorted(holders, key=lambda symbol: (symbol.start, -symbol.end)):
            leave_until(symbol.start)
            enclosing.append(symbol)
            starts.append(symbol.start)
            innermost.append(symbol)
        leave_until(float("inf"))
        return starts, innermost
