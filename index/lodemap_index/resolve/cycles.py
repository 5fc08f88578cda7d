"""Entries that depend on each other, and the rounds that take them to a fixed point.

    x = A()
    while c:
        x = x.step()        # A.step gives a B, and B.step a B

The values of `x` in the loop need those of `x.step()`, which need those of `x`. An entry that is
asked for while it runs gives what is *assumed* of it: nothing in the first round, and then its
result of the round before. Here that is {A}, then {A, B}, which the third round confirms.

Choosing an overload or narrowing can take back an earlier result, so where the rounds start could
decide where they end. They therefore always start at the same entry, the *head*, whichever one the
question came in by. They always end: types stop growing (`widening.py`), later rounds only add to
what is assumed, and the last one adds *unknown*.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final

from lodemap_index.resolve import widening
from lodemap_index.resolve.inputs import Reads
from lodemap_index.resolve.memo import Token
from lodemap_index.resolve.tables import Table
from lodemap_index.resolve.values import Resolution, Unit

ACYCLIC: Final = 1 << 29
_FREE_ROUNDS: Final = 4
_MOST_ROUNDS: Final = 24


class Entry:
    """One evaluation of a memo entry."""

    __slots__ = (
        "anchor",
        "assumed",
        "compute",
        "distance",
        "index",
        "is_cut",
        "is_running",
        "is_waiting",
        "lookups",
        "low",
        "on_cycle",
        "on_limit",
        "outer_reads",
        "owner",
        "result",
        "table",
        "token",
        "was_assumed",
    )

    def __init__(
        self,
        owner: Unit | Callable[..., Any],
        table: Table,
        token: Token,
        on_cycle: Any,
        on_limit: Any,
        compute: Callable[[], Any],
        index: int,
    ) -> None:
        self.owner, self.table, self.token, self.compute = owner, table, token, compute
        self.on_limit = on_limit
        self.on_cycle = self.assumed = self.result = on_cycle
        self.index = index
        """Its place among the unsettled entries."""
        self.low = ACYCLIC
        """The least index of the unsettled entries that it has read, directly or not."""
        self.outer_reads: Reads = 0
        """What its reader had read when it started."""
        self.is_running = True
        self.was_assumed = False
        """Whether it was read while it ran."""
        self.is_waiting = False
        """Whether it gave nothing, in the hope of values in a later round."""
        self.is_cut = False
        """Whether a limit cut it short, or something that it read."""
        self.anchor: Entry | None = None
        """For a lookup on values: the nearest entry that led to it and is no such lookup."""
        self.distance = self.lookups = 0
        """How far below its anchor it is; and for an anchor, how many lookups it has led to."""

    def again(self, index: int) -> "Entry":
        return Entry(
            self.owner, self.table, self.token, self.on_cycle, self.on_limit, self.compute, index
        )


def _first_of(entries: Sequence[Entry]) -> Entry:
    """By an order that rests on the code alone. Most cycles pass through an expression."""
    places = {
        (unit.path, entry.token[1], not isinstance(entry.on_limit, Resolution)): entry
        for entry in entries
        if isinstance(unit := entry.owner, Unit)
    }
    if places:
        return places[min(places)]
    return min(entries, key=_description)


def _description(entry: Entry) -> tuple[int, str]:
    text = f"{getattr(entry.owner, '__name__', '')} {entry.token[1]!r}"
    return len(text), text


class Cycle:
    """The rounds that start at one head."""

    def __init__(self, head: Entry, reads: Reads = 0) -> None:
        self.head = head
        self.reads = reads
        """Of all its rounds. Its entries share them, so that they are dropped together."""
        self.members: set[Token] = set()
        """Those of any round so far. They stay in the cycle, even if a round has no need to."""
        self.assumed: dict[Token, Any] = {}
        self.overdue: set[Token] = set()
        """The entries that waited for values which never came."""
        self._nesting: dict[Token, int] = {}
        self._rounds = 0

    def better_head(self, entries: Sequence[Entry]) -> Entry | None:
        first = _first_of(entries)
        return None if first.token == self.head.token else first

    def ends_with(self, entries: Sequence[Entry]) -> bool:
        """Whether a round's results are final. If not, the next round is prepared."""
        self._rounds += 1
        if self._rounds > _MOST_ROUNDS:
            return True
        self.members.update([entry.token for entry in entries])
        is_stable = True
        for entry in entries:
            if entry.was_assumed and entry.result != entry.assumed:
                self.assumed[entry.token] = assumed = self._widened(entry)
                is_stable = is_stable and assumed == entry.assumed
        waiting = [entry.token for entry in entries if entry.is_waiting]
        if is_stable and not waiting:
            return True
        if is_stable:
            self.overdue.update(waiting)
        if self._rounds == _MOST_ROUNDS:
            self._give_up(entries)
        return False

    def _widened(self, entry: Entry) -> Any:
        result, token = entry.result, entry.token
        if not widening.is_evaluated(entry.on_limit):
            return result
        if token not in self._nesting:
            self._nesting[token] = widening.nesting_allowed(result)
        result = widening.truncated(result, self._nesting[token])
        return result if self._rounds <= _FREE_ROUNDS else widening.joined(entry.assumed, result)

    def _give_up(self, entries: Sequence[Entry]) -> None:
        self.overdue |= self.members
        for entry in entries:
            assumed = entry.on_limit
            if widening.is_evaluated(assumed):
                assumed = widening.joined(self.assumed.get(entry.token, entry.assumed), assumed)
            self.assumed[entry.token] = assumed
