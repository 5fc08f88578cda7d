"""Fill memo entries so that each is a function of the code, and not of the order of questions.

An entry's computation asks for others, which are computed there and then. Three things could make
the result depend on what the memo already holds.

- **Cycles.** They are found as in Tarjan's algorithm: an entry stays *unsettled* while it rests on
  one that is still running. `cycles.py` iterates them, and they enter the memo together.
- **Depth.** `a().b().c()...` may be too deep for Python's stack, unless its start is known already.
  So depth is no limit. The running entries are also kept in a list; when the stack is deep it is
  unwound, and they are run again from the innermost out, each finding what it needed finished.
- **Runaways.** The code has only so many expressions and declarations, but lookups on values can go
  on for ever, as when `Wrap<T>` forwards its members to `Wrap<Wrap<T>>`. They are counted from the
  entry that began them, so a limit meets an endless run whatever is known. That entry is then
  unknown. Neither it nor what rests on it is memoized, and the same goes for a search of files that
  ran out of time.
"""

from collections.abc import Callable, Hashable
from typing import Any, Final, TypeVar

from lodemap_index.resolve import widening
from lodemap_index.resolve.cycles import ACYCLIC, Cycle, Entry
from lodemap_index.resolve.inputs import Input, Reads
from lodemap_index.resolve.memo import ENTRY_WEIGHT, Memo, Record, Token
from lodemap_index.resolve.tables import Table
from lodemap_index.resolve.values import Unit

T = TypeVar("T")

_DEEPEST: Final = 160
_LONGEST_RUN: Final = 160
_MOST_LOOKUPS: Final = 50_000

RECURSION_LIMIT: Final = _DEEPEST * 40
"""The interpreter frames that the deepest evaluation may need."""


class _TooDeep(Exception):
    """Unwinds Python's stack, while the entries on it stay running."""


class Evaluator:
    """Serves one query, on one thread."""

    def __init__(self, memo: Memo) -> None:
        self.memo = memo
        self.reads: Reads = 0
        """The inputs that the innermost running entry, or record, has read so far."""
        self.records_used: dict[int, Record] = {}
        """Those that the innermost record has read, by their ids."""
        self._running: list[Entry] = []
        self._unwound = 0
        """How many of the running entries are not on Python's stack."""
        self._unsettled: dict[Token, Entry] = {}
        self._cycles: list[Cycle] = []
        """Those being iterated, the innermost last."""
        self._cut_short: dict[Token, tuple[Any, Reads]] = {}
        """The results that must stay out of the memo."""

    def read(self, kind: Input, subject: str | bytes = "") -> None:
        """Note that what is being worked out rests on an input."""
        self.reads |= self.memo.inputs[kind, subject]

    def once(
        self,
        compute: Callable[[Any, Any], T],
        key: Hashable,
        on_cycle: T,
        on_limit: T,
        about: Unit | None = None,
    ) -> T:
        """`compute(self, key)`, memoized. The code has only so many keys.

        What is `about` a library's unit alone is remembered for as long as that is installed.
        """
        memo = self.memo if about is None else self.memo.of(about)
        table: dict[Hashable, tuple[T, Reads]] = memo.tables[compute]
        known = table.get(key)
        if known is None:
            return self.guarded(compute, table, key, on_cycle, on_limit, lambda: compute(self, key))
        self.reads |= known[1]
        return known[0]

    def look_up(
        self, compute: Callable[[Any, Any], T], key: Hashable, on_cycle: T, on_limit: T
    ) -> T:
        """As `once`, for a key that is made of values, of which there is no end."""
        table: dict[Hashable, tuple[T, Reads]] = self.memo.tables[compute]
        known = table.get(key)
        if known is None:
            return self.guarded(
                compute, table, key, on_cycle, on_limit, lambda: compute(self, key), True
            )
        self.reads |= known[1]
        return known[0]

    def waits_for_values(self) -> bool:
        """Whether the running entry, having found no values, may expect some in a later round."""
        entry = self._running[-1]
        if entry.low == ACYCLIC or any(entry.token in cycle.overdue for cycle in self._cycles):
            return False
        entry.is_waiting = True
        return True

    def guarded(
        self,
        owner: Unit | Callable[..., T],
        table: Table,
        key: Hashable,
        on_cycle: T,
        on_limit: T,
        compute: Callable[[], T],
        may_run_away: bool = False,
    ) -> T:
        """Fill an entry that a table lacks. The owner is the table's unit, or its function.

        `on_cycle` is what a cycle first assumes of the entry, and `on_limit` its form of *unknown*.
        """
        running, token = self._running, (id(table), key)
        while (known := self._known(token)) is None:
            entry = Entry(owner, table, token, on_cycle, on_limit, compute, len(self._unsettled))
            height = len(running)
            if may_run_away and height and _runs_away(entry, running[-1]):
                return on_limit
            self._start(entry)
            if not height:
                self._run_all()
            elif height - self._unwound >= _DEEPEST:
                raise _TooDeep
            while len(running) > height:  # More than once, for the rounds of a cycle.
                self._finish(running[-1].compute())
            if entry.low == ACYCLIC:
                known = entry.result
                break
            if (settled := table.get(key)) is not None:
                known = self._taken(settled)
                break
        result: T = known
        return result

    def _mark_cut_short(self) -> None:
        """Keep the running entry's result, and all that rests on it, to this query."""
        if self._running:
            self._running[-1].is_cut = True

    def _known(self, token: Token) -> Any:
        if (entry := self._unsettled.get(token)) is not None:
            reader = self._running[-1]
            reader.low = min(reader.low, entry.index)
            entry.was_assumed = entry.was_assumed or entry.is_running
            return entry.result
        if self._cut_short and token in self._cut_short:
            self._mark_cut_short()
            return self._taken(self._cut_short[token])
        kept = self.memo.cyclic.get(token)
        return None if kept is None else self._taken(kept[1])

    def _taken(self, known: tuple[Any, Reads]) -> Any:
        self.reads |= known[1]
        return known[0]

    def _start(self, entry: Entry) -> None:
        for cycle in self._cycles:
            if entry.token in cycle.members:
                entry.low = cycle.head.index
                entry.result = entry.assumed = cycle.assumed.get(entry.token, entry.on_cycle)
        entry.outer_reads, self.reads = self.reads, 0
        self._running.append(entry)
        self._unsettled[entry.token] = entry

    def _run_all(self) -> None:
        running = self._running
        try:
            while running:
                self._unwound = len(running) - 1
                try:
                    self._finish(running[-1].compute())
                except _TooDeep:
                    continue
        except BaseException:
            for entry in running:
                self.reads |= entry.outer_reads
            for state in running, self._unsettled, self._cycles:
                state.clear()
            raise

    def _finish(self, result: Any) -> None:
        running, cycles = self._running, self._cycles
        entry, reads = running.pop(), self.reads
        self.reads |= entry.outer_reads
        if entry.low != ACYCLIC and widening.is_evaluated(entry.on_limit):
            result = widening.bounded(result)
        entry.result, entry.is_running = result, False
        cycle = cycles.pop() if cycles and cycles[-1].head is entry else None
        if entry.is_cut:
            entry.result = entry.on_limit if _ran_away(entry.anchor or entry) else result
            self._mark_cut_short()
        if entry.low == ACYCLIC:
            self._unsettled.popitem()
            if not entry.is_cut:
                made = result, self.memo.shared(reads)
                entry.result = entry.table.setdefault(entry.token[1], made)[0]
                owner = entry.owner
                memo = self.memo.of(owner) if isinstance(owner, Unit) else self.memo
                memo.weight += ENTRY_WEIGHT
            elif entry.anchor is None or not _ran_away(entry.anchor):
                self._cut_short[entry.token] = entry.result, reads
        elif entry.low < entry.index:
            running[-1].low = min(running[-1].low, entry.low)
        else:
            cycle = cycle or Cycle(entry)
            cycle.reads |= reads
            self._end_round(cycle)

    def _end_round(self, cycle: Cycle) -> None:
        unsettled, last = self._unsettled, cycle.head
        entries = [unsettled.popitem()[1] for _ in range(len(unsettled) - last.index)]
        if (head := cycle.better_head(entries)) is not None:
            cycle = Cycle(head, cycle.reads)
        elif cycle.ends_with(entries):
            results = {
                e.token: (e.table, (e.on_limit if e.is_waiting else e.result, cycle.reads))
                for e in entries
            }
            if last.is_cut:
                self._cut_short.update({token: kept[1] for token, kept in results.items()})
            else:
                self.memo.add_cycle(results)
            return
        cycle.head = cycle.head.again(last.index)
        cycle.head.is_cut = last.is_cut
        self._cycles.append(cycle)
        self._start(cycle.head)


def _runs_away(lookup: Entry, reader: Entry) -> bool:
    """Count a lookup against its anchor. Once one is too many, so are all that follow."""
    lookup.anchor = anchor = reader.anchor or reader
    lookup.distance = reader.distance + 1
    anchor.lookups += 1 if lookup.distance <= _LONGEST_RUN else _MOST_LOOKUPS
    reader.is_cut = reader.is_cut or _ran_away(anchor)
    return _ran_away(anchor)


def _ran_away(anchor: Entry) -> bool:
    return anchor.lookups > _MOST_LOOKUPS
