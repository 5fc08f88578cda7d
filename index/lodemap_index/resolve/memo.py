"""What the resolver has worked out about a snapshot, shared by the queries on it.

An entry is the value or the resolution of one expression, or the result of one lookup. It is filled
by `evaluator.py`, and is the same whatever was asked first: a cycle's entries come in together, at
its fixed point, and a result that a limit cut short stays out. The memo also notes what its entries
rest on, so that `db/analysis.py` can tell whether it outlasts an edit.

For example, resolving `load().total()` in app.py looks into cart.py, which goes into `files_read`.

- app.py is edited. No other file's entry looked into it, so `forget` drops its entries alone. The
  next snapshot takes over the rest, unless a query is still running on this one.
- cart.py is edited. It is in `files_read`, so the next snapshot starts with an empty memo.

In Swift, any file may extend `Cart`, so looking up its members also lists the files that mention it
(`names_listed`), and reads their outlines (`names_outlined`). The first makes it matter whether an
edit adds or removes that word. With the second, any edit to a file that holds it empties the memo.

A library never leads back into the workspace. So its units are in a memo of their own, which each
snapshot's memo shares for as long as the same libraries are installed.
"""

import threading
from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import Any, Final

from lodemap_index.languages.spec import Language
from lodemap_index.resolve.values import Unit

Token = tuple[int, Hashable]
"""The id of a table, and a key in it."""
Results = dict[Token, tuple[dict[Any, Any], Any]]
"""Each with its table, whose id must not be used again."""

ENTRY_WEIGHT: Final = 800
"""With its share of the pages of facts that it had decoded."""
_EVICT_EVERY: Final = 80_000_000


class Memo:
    """What queries have worked out, and what that rests on. Entries are added, never changed."""

    def __init__(self, lasting: "Memo | None" = None) -> None:
        self.lasting = lasting
        """Has the units of libraries and preludes, and what rests on those alone."""
        self.units: dict[tuple[str, Language], Unit] = {}
        self.tables: dict[object, dict[Any, Any]] = defaultdict(dict)
        self.cyclic: Results = {}
        """The entries of cycles. They outlast eviction, or a part of one might start anew."""
        self._lock = threading.Lock()
        self.weight = 0
        """Roughly the bytes that it holds, or held before entries were evicted."""
        self._evicted_at = 0
        self.files_read: set[str] = set()
        """The files that some entry has looked into, other than the entry's own."""
        self.names_listed: set[str] = set()
        """The names whose lists of files some entry went by."""
        self.names_outlined: set[str] = set()
        """Those for which it also went by the outlines of such files."""

    def of(self, unit: Unit) -> "Memo":
        return self if unit.is_ours else self.lasting or self

    def add_cycle(self, results: Results) -> None:
        """Add all of a cycle's entries, or none if another query got there first."""
        with self._lock:
            if self.cyclic.keys().isdisjoint(results):
                self.cyclic.update(results)
                for (_, key), (table, result) in results.items():
                    table[key] = result
                self.weight += ENTRY_WEIGHT * len(results)

    def forget(self, paths: Collection[str]) -> None:
        """Drop the units of files that no other file's entry rests on."""
        for key in [key for key in self.units if key[0] in paths]:
            self.units.pop(key).clear()

    def evict_if_large(self) -> None:
        """Bound the memory of a long query, which has to keep this memo: drop files' entries."""
        if self.weight > self._evicted_at + _EVICT_EVERY:
            self._evicted_at = self.weight
            for unit in list(self.units.values()):
                unit.clear()
            self.drop_decoded_pages()

    def drop_decoded_pages(self) -> None:
        for unit in list(self.units.values()):
            unit.facts.drop_decoded_pages()

    def __del__(self) -> None:
        # Units point at each other, and the cycle collector would take long to get to them.
        for unit in self.units.values():
            unit.clear()
