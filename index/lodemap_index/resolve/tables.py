"""A memo's tables, of which a later memo sifts only those that its queries open."""

from collections.abc import Hashable
from typing import Any

from lodemap_index.resolve.inputs import Reads

Table = dict[Any, tuple[Any, Reads]]
"""For a key, a result and what that rests on."""


class Tables(dict[Hashable, Table]):
    """By their owners: units, or the functions that fill them."""

    def __init__(self) -> None:
        self._unopened: dict[Hashable, tuple[Table, Reads]] = {}
        """Nothing adds to these. Each has the inputs that have changed since it was filled."""
        self._changed: Reads = 0
        """Those that have changed for all of them, beside that."""

    def __missing__(self, owner: Hashable) -> Table:
        earlier, changed = self._unopened.get(owner, ({}, 0))
        table, changed = earlier.copy(), changed | self._changed
        for key in [key for key, entry in earlier.items() if entry[1] & changed] if changed else ():
            del table[key]
        table = self.setdefault(owner, table)
        self._unopened.pop(owner, None)
        return table

    def successor(self) -> "Tables":
        later, changed = Tables(), self._changed
        unopened = self._unopened.copy().items()
        later._unopened = {owner: (table, reads | changed) for owner, (table, reads) in unopened}
        later._unopened |= {owner: (table.copy(), 0) for owner, table in self.copy().items()}
        return later

    def forget(self, changed: Reads, owners: "list[Any]") -> None:
        """For a successor of which nothing is open yet."""
        self._changed |= changed
        for owner in owners:
            self._unopened.pop(owner, None)

    def empty(self) -> None:
        self._unopened.clear()
        for table in self.copy().values():
            table.clear()

    @property
    def size(self) -> int:
        """Its entries, with those that have yet to be sifted out."""
        unopened = [table for table, _ in self._unopened.copy().values()]
        return sum(map(len, [*unopened, *self.copy().values()]))
