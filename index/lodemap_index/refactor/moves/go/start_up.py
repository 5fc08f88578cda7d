"""Doubts about what runs before other code does: `init`, imports for effect, and `TestMain`."""

import re
from collections.abc import Iterator, Mapping

from lodemap_index.model.declarations import Symbol
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.go.qualifiers import Qualifiers
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import (
    BLANK,
    FOR_DIRECTIVES,
    GoFile,
    Package,
    is_test,
    is_test_file,
)

_FOR_EFFECT = re.compile(rb"(?m)^var (_) = [\w.]+\(")
_RUNNING = ("function", "method", "variable")


class StartUp:
    def __init__(self, relocation: Relocation, plans: Mapping[str, Qualifiers]) -> None:
        self._relocation, self._workspace, self._plans = relocation, relocation.workspace, plans
        self._moving = [
            (file, symbol)
            for file in relocation.sources
            for symbol in file.symbols
            if relocation.moves(file.path, symbol.at)
        ]

    def doubts(self) -> Iterator[PossibleUse]:
        for file, symbol in self._moving:
            if symbol.title == "init" and self._is_reordered(file, symbol):
                yield file.doubt(symbol, "runs in another order, which goes by the files' names")
        for package in self._relocation.split:
            yield from self._parted_effects(package)
        for old, new in self._relocation.crossings:
            if old.folder != new.folder:
                yield from self._test_mains(old.folder, new.folder)

    def _is_reordered(self, file: GoFile, init: Symbol) -> bool:
        relocation = self._relocation
        holder = relocation.holder(file.path, init.at)
        old, new = file.path, relocation.path_of(holder)
        return relocation.package_of(holder) == file.package and any(
            symbol.title == "init"
            and not relocation.moves(other.path, symbol.at)
            and (other.path in (old, new) or (other.path < old) != (other.path < new))
            for other in self._workspace.files_of(file.package)
            for symbol in other.symbols
        )

    def _parted_effects(self, package: Package) -> Iterator[PossibleUse]:
        for file in self._workspace.files_of(package):
            for start, end in _effects(file):
                if self._relocation.package_at(file.path, start) != package:
                    yield PossibleUse(file.path, start, end, "now runs with another package")
                elif self._is_missed(package, file):
                    why = "no longer runs for the code that moved, or for its users"
                    yield PossibleUse(file.path, start, end, why)

    def _is_missed(self, package: Package, effective: GoFile) -> bool:
        """Whether some code had a file of a package loaded before it, and may now not."""
        relocation = self._relocation
        leaving = [
            (relocation.holder(file.path, symbol.at), symbol)
            for file, symbol in self._moving
            if file.package == package != relocation.package_at(file.path, symbol.at)
        ]
        if is_test_file(effective.path):
            return any(is_test_file(relocation.path_of(holder)) for holder, _ in leaving)
        parted = [s for holder, s in leaving if package not in self._plans[holder].imported]
        return any(symbol.kind in _RUNNING for symbol in parted) or (
            bool(parted)
            and any(
                self._workspace.imported(path, each.path) == package
                for path, plan in self._plans.items()
                for each in plan.dropped
            )
        )

    def _test_mains(self, old: str, new: str) -> Iterator[PossibleUse]:
        """One serves all the tests of a folder."""
        relocation = self._relocation
        files = [f for folder in (old, new) for f in self._workspace.files_in(folder)]
        ways = {
            (file, symbol.at): (
                file.package.folder,
                relocation.package_at(file.path, symbol.at).folder,
            )
            for file in self._workspace.loaded([f.path for f in files if is_test_file(f.path)])
            for symbol in file.symbols
            if is_test(file.path, symbol)
        }
        for file in files:
            for main in file.symbols if is_test_file(file.path) else ():
                if main.title == "TestMain":
                    before, after = ways[file, main.at]
                    if any((was == before) != (now == after) for was, now in ways.values()):
                        yield file.doubt(main, "no longer sets up the same tests")


def _effects(file: GoFile) -> list[tuple[int, int]]:
    """The places of what is there only to be run as the package is loaded."""
    imports = [e for e in file.imports if e.alias == BLANK and e.path not in FOR_DIRECTIVES]
    return [
        *((symbol.at, symbol.name_end) for symbol in file.symbols if symbol.title == "init"),
        *((each.start, each.end) for each in imports),
        *(found.span(1) for found in _FOR_EFFECT.finditer(file.text)),
    ]
