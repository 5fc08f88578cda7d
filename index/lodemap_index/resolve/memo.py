"""What the resolver has worked out about a snapshot, shared by the queries on it.

An entry is the value or the resolution of one expression, or the result of one lookup. It is filled
by `Context.guarded`, which leaves out a result that leant on an unfinished cycle. The memo also
notes what its entries rest on, so that `db/analysis.py` can tell whether it outlasts an edit.

For example, resolving `load().total()` in app.py looks into cart.py, so `opened` holds cart.py.

- app.py is edited. No other file's entry looked into it, so `forget` drops its entries alone, and
  the next snapshot takes over the rest.
- cart.py is edited. It is in `opened`, so the next snapshot starts with an empty memo.
- Some entry went by the list of files that mention `Cart`, as a search for subclasses does, so
  `listed` holds that name. An edit that adds the word to a file, or removes it, empties the memo.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, Final

from lodemap_index.languages.spec import Language
from lodemap_index.resolve.values import Unit

_LIGHTEN_EVERY: Final = 80_000_000


class Memo:
    """What queries have worked out, and what that rests on. Entries are added, never changed."""

    def __init__(self) -> None:
        self.units: dict[tuple[str, Language], Unit] = {}
        self.tables: dict[object, dict[Any, Any]] = defaultdict(dict)
        self.weight = 0
        """Roughly the bytes that it holds, or held before it was lightened."""
        self._lightened_at = 0
        self.opened: set[str] = set()
        """The files that some entry has looked into, other than the entry's own."""
        self.listed: set[str] = set()
        """The names whose lists of files some entry went by."""
        self.sifted: set[str] = set()
        """Those for which it also went by the outlines of such files."""

    def forget(self, paths: Collection[str]) -> None:
        """Drop the units of files that no other file's entry rests on."""
        for key in [key for key in self.units if key[0] in paths]:
            self.units.pop(key).clear()

    def lighten(self) -> None:
        """A query that goes through most files cannot change memos, so it drops what it can."""
        if self.weight > self._lightened_at + _LIGHTEN_EVERY:
            self._lightened_at = self.weight
            for unit in list(self.units.values()):
                unit.clear()
            self.deflate()

    def deflate(self) -> None:
        for unit in list(self.units.values()):
            unit.facts.deflate()

    def __del__(self) -> None:
        # Units point at each other, and the cycle collector would take long to get to them.
        for unit in self.units.values():
            unit.clear()
