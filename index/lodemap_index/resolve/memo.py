"""What has been worked out about a snapshot, shared by the queries on it.

An entry is the value or the resolution of one expression, or the result of one lookup. It is filled
by `evaluator.py`, and is the same whatever was asked first: a cycle's entries come in together, at
its fixed point, and a result that a limit cut short stays out.

Each entry has the inputs that it rests on (`inputs.py`), with those of every entry that it read.
The next snapshot's memo is a copy without the entries whose inputs differ (`db/invalidation.py`).
So a query that is still running keeps its own, and an editor's view starts from the disk's.

For example, `load().total()` in app.py rests on the facts of cart.py, which declares `load`.

- app.py is edited. Its own entries go, and those of cart.py stay.
- A method is added to cart.py. Its entries go, and those of `load().total()`. The others stay.
- A comment is added to cart.py. Its facts are the same but for offsets, so all entries stay.

A library never leads back into the workspace. So its units are in a memo of their own, which each
snapshot's memo shares for as long as the same libraries are installed.
"""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Final, NamedTuple

from lodemap_index.languages.spec import Language
from lodemap_index.model.terms import Terms
from lodemap_index.resolve.inputs import Inputs, Reads
from lodemap_index.resolve.tables import Table, Tables
from lodemap_index.resolve.values import Unit

Token = tuple[int, Hashable]
"""The id of a table, and a key in it."""
Results = dict[Token, tuple[Table, tuple[Any, Reads]]]
"""Each with its table, whose id must not be used again."""
_CyclicEntry = tuple[int, Hashable, Hashable, tuple[Any, Reads]]
"""The number of a group of tables, an owner, a key and the entry."""
RuleCall = tuple[Callable[..., Any], tuple[Any, ...]]
ModuleQuestion = tuple[Language, str, tuple[str, ...]]
"""With the name of a method of `Modules`, and its arguments."""

ENTRY_WEIGHT: Final = 800
"""With its share of the pages of facts that it had decoded."""
_EVICT_EVERY: Final = 80_000_000
_HEAVIEST_FACTS: Final = 70_000_000


class Record(NamedTuple):
    """The result of a function that `wiring/remembering.py` looks after."""

    call: RuleCall
    result: Any
    own_reads: Reads
    """The inputs that it read itself, or through the resolver."""
    used: "tuple[Record, ...]"
    """The records that it read, in order."""
    reads: Reads
    """With those of the records that it read."""


class Memo:
    """What queries have worked out, and what that rests on. Entries are added, never changed."""

    def __init__(self, lasting: "Memo | None" = None, inputs: Inputs | None = None) -> None:
        self.lasting = lasting
        """Has the units of libraries and preludes, and what rests on those alone."""
        self.inputs = Inputs() if inputs is None else inputs
        self.units: dict[tuple[str, Language], Unit] = {}
        self.values, self.resolutions, self.tables = Tables(), Tables(), Tables()
        self.cyclic: Results = {}
        """The entries of cycles. They outlast eviction, or a part of one might start anew."""
        self.records: dict[RuleCall, Record] = {}
        self.doubtful: dict[RuleCall, Record] = {}
        """Those that still hold if the records that they read come out as they did."""
        self.terms: set[Terms] = set()
        """All that its records may hold terms of."""
        self.module_answers: dict[ModuleQuestion, object] = {}
        self.other_shortlists: dict[bytes, list[str]] = {}
        """For a word, the files that have it and are no program."""
        self.extending: dict[Language, list[Any]] = {}
        """The frameworks that have a say in every entry of a language."""
        self.is_checked = True
        """Whether those are known to be the ones that this snapshot's code uses."""
        self.weight = 0
        """Roughly the bytes that its entries take, or took before some were evicted."""
        self.weighed: set[Unit] = set()
        self.facts_weight = 0
        """Of those units, which have been read since their pages were last dropped."""
        self._distinct_reads: dict[Reads, Reads] = {}
        self._earlier_cycles: list[_CyclicEntry] = []
        self._evicted_at = 0
        self._lock = threading.Lock()

    def of(self, unit: Unit) -> "Memo":
        return self if unit.is_ours else self.lasting or self

    @property
    def terms_weight(self) -> int:
        return sum(terms.weight for terms in self.terms.copy())

    def weigh(self, unit: Unit) -> None:
        if self.facts_weight > _HEAVIEST_FACTS:
            self.drop_decoded_pages()
        self.weighed.add(unit)
        self.facts_weight += unit.facts.weight

    def shared(self, reads: Reads) -> Reads:
        """One object for each set of inputs, which many entries have in common."""
        return self._distinct_reads.setdefault(reads, reads)

    def add_cycle(self, results: Results) -> None:
        """Add all of a cycle's entries, or none if another query got there first."""
        with self._lock:
            if self.cyclic.keys().isdisjoint(results):
                self.cyclic.update(results)
                for (_, key), (table, entry) in results.items():
                    table[key] = entry
                self.weight += ENTRY_WEIGHT * len(results)

    def successor(self, with_entries: bool = True) -> "Memo":
        """A copy, which is ready once `forget` has told it what has changed.

        Queries may be adding to this one, so what a result refers to is copied after the result.
        """
        later = Memo(self.lasting, self.inputs)
        later.records, later.doubtful = self.records.copy(), self.doubtful.copy()
        if with_entries:
            with self._lock:
                later.values, later.resolutions, later.tables = map(Tables.successor, self._groups)
                later._earlier_cycles = self._cycles_by_owner()
            later.weight = ENTRY_WEIGHT * sum(group.size for group in later._groups)
        later.units, later.module_answers = self.units.copy(), self.module_answers.copy()
        later.other_shortlists, later.terms = self.other_shortlists.copy(), self.terms.copy()
        later.weighed, later.facts_weight = self.weighed.copy(), self.facts_weight
        later.extending, later.is_checked = self.extending.copy(), self.is_checked
        return later

    @property
    def _groups(self) -> tuple[Tables, ...]:
        return self.values, self.resolutions, self.tables

    def _cycles_by_owner(self) -> list[_CyclicEntry]:
        """Those in a library's tables are left to it."""
        homes = {
            id(table): (number, owner)
            for number, group in enumerate(self._groups if self.cyclic else ())
            for owner, table in group.copy().items()
        }
        return [
            (*homes[table], key, entry)
            for (table, key), (_, entry) in self.cyclic.items()
            if table in homes
        ]

    def forget(self, changed: Reads, units: list[Unit]) -> None:
        """Drop some units, and all that rests on some inputs. Once, before any query has it."""
        for unit in units:
            del self.units[unit.path, unit.language]
            self.weighed.discard(unit)
        for group in self._groups:
            group.forget(changed, units)
        for number, owner, key, entry in self._earlier_cycles:
            if not entry[1] & changed and owner not in units:
                table = self._groups[number][owner]
                self.cyclic[id(table), key] = table, entry
        self._earlier_cycles = []
        for record in [each for each in self.records.values() if each.reads & changed]:
            self.doubtful[record.call] = self.records.pop(record.call)
        for record in [each for each in self.doubtful.values() if each.own_reads & changed]:
            del self.doubtful[record.call]

    def evict_if_large(self) -> None:
        """Bound the memory of a long query, which has to keep this memo: drop files' entries."""
        if self.weight > self._evicted_at + _EVICT_EVERY:
            self._evicted_at = self.weight
            self.values.empty()
            self.resolutions.empty()
            self._distinct_reads.clear()
            self.drop_decoded_pages()

    def drop_decoded_pages(self) -> None:
        self.weighed, self.facts_weight = set(), 0
        for unit in list(self.units.values()):
            unit.facts.drop_decoded_pages()
