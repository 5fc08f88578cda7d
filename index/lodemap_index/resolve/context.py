"""The state of one query: the program it sees, the memo it shares, and its guard on cycles."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import Any, Final, Protocol, TypeVar

from lodemap_index.languages.spec import PRELUDE, Language, Modules
from lodemap_index.model.declarations import MODULE_SCOPE, Scope
from lodemap_index.model.exprs import ANY_SPACE, Projection
from lodemap_index.model.facts import Facts
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.values import Decl, Resolution, Unit, Values

T = TypeVar("T")

_DEEPEST: Final = 160
_MOST_STEPS: Final = 50_000
_ENTRY_WEIGHT: Final = 800
"""With its share of the pages of facts that it had decoded."""
_CLEAN: Final = _DEEPEST + 1

RECURSION_LIMIT: Final = _DEEPEST * 40
"""The interpreter frames that the deepest evaluation may need."""


class Program(Protocol):
    """The code of one snapshot."""

    def facts(self, path: str, language: Language) -> Facts:
        """The facts of a file, a folder that is a module, or the language's prelude."""

    def modules(self, language: Language) -> Modules: ...

    def mentioning(self, name: str, language: Language) -> Sequence[str]:
        """Every file that may mention a name, in order."""

    def declaring(self, name: str, among: Collection[str]) -> Sequence[str]:
        """Those of some files that have a symbol of a name."""

    def extending(self, name: str, among: Sequence[str]) -> Sequence[str]:
        """Those of some files that extend a type of a name."""

    def each(self, paths: Sequence[str]) -> Iterator[str]:
        """The paths, as their facts become ready; fewer if the query runs out of time."""


def prelude_scope(prelude: Unit) -> Scope:
    """A prelude declares into its file's scope or, as its language's files do, into a package."""
    shared = (prelude.scopes[number] for number in prelude.facts.shared.values())
    return next((scope for scope in shared if scope.names), prelude.scopes[MODULE_SCOPE])


class Context(ABC):
    """The parts of the resolver reach each other through the abstract methods."""

    def __init__(self, program: Program, memo: Memo) -> None:
        self.program, self.memo = program, memo
        self._active: dict[tuple[int, Hashable], tuple[int, Any]] = {}
        self._provisional: list[tuple[int, Hashable]] = []
        self._depth = self._steps = 0
        self._relies_on = _CLEAN
        """The shallowest unfinished evaluation that the current one has leant on."""

    @abstractmethod
    def value(self, unit: Unit, expr: int) -> Values: ...

    @abstractmethod
    def resolve(self, unit: Unit, expr: int) -> Resolution: ...

    @abstractmethod
    def member(self, receivers: Values, name: str, space: int = ANY_SPACE) -> Resolution: ...

    @abstractmethod
    def values_of(self, resolved: Resolution) -> Values: ...

    @abstractmethod
    def project(self, values: Values, how: Projection, operand: Values | int = ()) -> Values: ...

    def unit(self, path: str, language: Language) -> Unit:
        if self._depth:
            self.memo.files_read.add(path)
        unit = self.memo.units.get((path, language))
        if unit is None:
            self.memo.evict_if_large()
            facts = self.program.facts(path, language)
            self.memo.weight += facts.weight
            unit = self.memo.units.setdefault((path, language), Unit(path, language, facts))
        return unit

    def units(self, paths: Iterable[str], language: Language) -> Iterator[Unit]:
        """Units in order, with those that are not parsed yet parsed side by side."""
        for path in self.program.each(list(paths)):
            self.memo.evict_if_large()
            yield self.unit(path, language)

    def mentioning(self, name: str, language: Language) -> Sequence[str]:
        if self._depth:
            self.memo.names_listed.add(name)
        return self.program.mentioning(name, language)

    def declaring(self, name: str, among: Collection[str]) -> Sequence[str]:
        if self._depth:
            self.memo.names_outlined.add(name)
        return self.program.declaring(name, among)

    def extending(self, name: str, among: Sequence[str]) -> Sequence[str]:
        if self._depth:
            self.memo.names_outlined.add(name)
        return self.program.extending(name, among)

    def builtin(self, language: Language, name: str) -> Decl:
        prelude = self.unit(PRELUDE, language)
        return Decl(prelude, prelude_scope(prelude).names[name][0])

    def once(self, compute: Callable[[Any, Any], T], key: Hashable, on_cycle: T, on_limit: T) -> T:
        """`compute(self, key)`, remembered for the snapshot."""
        table: dict[Hashable, T] = self.memo.tables[compute]
        known = table.get(key)
        if known is None:
            return self.guarded(table, key, on_cycle, on_limit, lambda: compute(self, key))
        return known

    def guarded(
        self, table: dict[Any, T], key: Hashable, on_cycle: T, on_limit: T, compute: Callable[[], T]
    ) -> T:
        """Fill a memo entry. A result that leant on an unfinished one lasts until that ends."""
        token, depth = (id(table), key), self._depth
        if (active := self._active.get(token)) is not None:
            self._relies_on = min(self._relies_on, active[0])
            partial: T = active[1]
            return partial
        self._steps = self._steps + 1 if depth else 0
        if depth >= _DEEPEST or self._steps > _MOST_STEPS:
            self._relies_on = 0
            return on_limit
        outer, mark = self._relies_on, len(self._provisional)
        self._active[token] = depth, on_cycle
        self._depth, self._relies_on = depth + 1, _CLEAN
        result = compute()
        self._depth = depth
        if self._relies_on < depth:
            self._active[token] = self._relies_on, result
            self._provisional.append(token)
            self._relies_on = min(outer, self._relies_on)
            return result
        del self._active[token]
        while len(self._provisional) > mark:
            del self._active[self._provisional.pop()]
        self._relies_on = outer
        table[key] = result
        self.memo.weight += _ENTRY_WEIGHT
        return result
