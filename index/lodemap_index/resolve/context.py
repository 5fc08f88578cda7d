"""The state of one query: the program that it sees, and the memo that it shares."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Protocol

from lodemap_index.languages.installed import Installed
from lodemap_index.languages.spec import Language, Modules, is_library
from lodemap_index.model.declarations import MODULE_SCOPE, Scope
from lodemap_index.model.exprs import ANY_SPACE, Projection
from lodemap_index.model.facts import Facts
from lodemap_index.resolve.asked_modules import AskedModules
from lodemap_index.resolve.evaluator import Evaluator
from lodemap_index.resolve.inputs import Input
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.values import Decl, Origin, Resolution, Unit, Values, origin_of


class Extension(Protocol):
    """A framework's say in what our code means. Each method may return what it was given."""

    def resolution(self, unit: Unit, expr: int, found: Resolution) -> Resolution: ...

    def member(self, receivers: Values, name: str, found: Resolution) -> Resolution: ...

    def value(self, unit: Unit, expr: int, found: Values) -> Values: ...


class Program(Protocol):
    """The code of one snapshot."""

    def facts(self, path: str, language: Language) -> Facts:
        """The facts of a file, a folder that is a module, or the language's prelude."""

    def digest(self, path: str) -> bytes:
        """Empty for what is no file of the workspace."""

    def modules(self, language: Language) -> Modules: ...

    def installed(self, language: Language) -> Installed: ...

    def extensions(self, language: Language) -> Sequence[Extension]: ...

    def peers(self, language: Language) -> Sequence[Language]:
        """The other languages of its platform that have files here."""

    def language_of(self, path: str) -> Language | None:
        """None for what is no code file."""

    def word_of(self, name: str) -> bytes:
        """That by which files are shortlisted for a name."""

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


class Context(Evaluator, ABC):
    """The parts of the resolver reach each other through the abstract methods."""

    def __init__(self, program: Program, memo: Memo) -> None:
        super().__init__(memo)
        self.program = program
        self.lasting = memo.lasting or memo
        self.extensions: dict[Language, Sequence[Extension]] = {}
        self._peers: dict[Language, Sequence[Language]] = {}

    @property
    def is_evaluating(self) -> bool:
        return bool(self._running)

    def peers_of(self, language: Language) -> Sequence[Language]:
        if (known := self._peers.get(language)) is None:
            known = self._peers[language] = self.program.peers(language)
        return known

    def extensions_of(self, language: Language) -> Sequence[Extension]:
        if (known := self.extensions.get(language)) is None:
            known = self.extensions[language] = self.program.extensions(language)
        return known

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

    @abstractmethod
    def builtin(self, language: Language, name: str) -> Decl:
        """A class of the prelude or, where that is installed, the one that it stands for."""

    @abstractmethod
    def standard(self, language: Language, name: str, is_bare: bool) -> Resolution:
        """The installed declarations of a name that needs no import, or of one of the prelude's."""

    def unit(self, path: str, language: Language) -> Unit:
        """A file that is in a peer of the language is read as what it is."""
        memo = self.memo
        if origin_of(path) is not Origin.WORKSPACE:
            memo = self.lasting
        else:
            self.reads |= memo.inputs[Input.FACTS, path]
            if not self._running:  # An entry holds no offsets, but any other result may.
                self.reads |= memo.inputs[Input.TEXT, path]
        unit = memo.units.get((path, language))
        if unit is None:
            peers = self.peers_of(language)
            if peers and (own := self.program.language_of(path)) and own in peers:
                return self.unit(path, own)
            made = Unit(
                path, language, self.program.facts(path, language), self.program.digest(path)
            )
            unit = memo.units.setdefault((path, language), made)
        if unit not in memo.weighed:
            self.memo.evict_if_large()
            memo.weigh(unit)
        return unit

    def modules(self, language: Language) -> Modules:
        """Those of the workspace."""
        return AskedModules(self.program.modules(language), self)

    def modules_of(self, unit: Unit) -> Modules:
        """What finds a unit's imports, its sub-modules and its parts."""
        find = self.program.installed if unit.origin is Origin.LIBRARY else self.modules
        return find(unit.language)

    def units(self, paths: Iterable[str], language: Language) -> Iterator[Unit]:
        """Units in order, with those that are not parsed yet parsed side by side."""
        wanted, given = list(paths), 0
        for path in self.program.each(wanted):
            self.memo.evict_if_large()
            given += 1
            yield self.unit(path, language)
        if given < len(wanted):
            self._mark_cut_short()

    def mentioning(self, name: str, language: Language) -> Sequence[str]:
        self.read(Input.CODE_WITH_WORD, self.program.word_of(name))
        return self.program.mentioning(name, language)

    def may_use(self, name: str, language: Language) -> Sequence[str]:
        """As `mentioning`, with the files of the language's peers."""
        own, peers = self.mentioning(name, language), self.peers_of(language)
        return [*own, *(p for peer in peers for p in self.mentioning(name, peer))] if peers else own

    def declaring(self, name: str, among: Collection[str]) -> Sequence[str]:
        self._note_outlined(name, among)
        return self.program.declaring(name, among)

    def extending(self, name: str, among: Sequence[str]) -> Sequence[str]:
        self._note_outlined(name, among)
        return self.program.extending(name, among)

    def _note_outlined(self, name: str, among: Collection[str]) -> None:
        if not is_library(next(iter(among), "")):
            self.read(Input.CODE_WITH_WORD, word := self.program.word_of(name))
            self.read(Input.DECLARERS, word.lower())
