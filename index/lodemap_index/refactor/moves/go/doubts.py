"""What a move may break that no compiler's rule foretells: directives, paths, start-up order."""

import re
from collections.abc import Iterator, Mapping

from lodemap_index.languages.go import LANGUAGE
from lodemap_index.languages.go.name_rules import PREDECLARED
from lodemap_index.model.declarations import CLASS_KINDS, Symbol
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.go import constraints, resources
from lodemap_index.refactor.moves.go.qualifiers import Qualifiers
from lodemap_index.refactor.moves.go.references import References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import (
    BLANK,
    FOR_DIRECTIVES,
    GoFile,
    Package,
    is_test_file,
)

_TEST = re.compile(r"(Test|Benchmark|Example|Fuzz)([^a-z]\w*)?")
_GENERATED = re.compile(rb"(?m)^// Code generated .* DO NOT EDIT\.$")
_FOR_EFFECT = re.compile(rb"(?m)^var (_) = (?!\()[\w.]+\(")


class Doubts:
    def __init__(
        self, relocation: Relocation, references: References, plans: Mapping[str, Qualifiers]
    ) -> None:
        self._relocation, self._references, self._plans = relocation, references, plans
        self._workspace = relocation.workspace

    def found(self) -> Iterator[PossibleUse]:
        relocation = self._relocation
        yield from self._unknown_names()
        yield from resources.doubts(relocation)
        for file in relocation.sources:
            yield from self._of_file(file)
            for symbol in file.symbols:
                if relocation.moves(file.path, symbol.at):
                    yield from (_at(file, symbol, why) for why in self._of_symbol(file, symbol))
        for package in relocation.left:
            yield from self._names_in_strings(package)
        for package in relocation.split:
            yield from self._start_up(package)

    def _unknown_names(self) -> Iterator[PossibleUse]:
        relocation = self._relocation
        for use in self._references.all:
            package, place = relocation.package_of(use.holder), (*use.place, use.head.end)
            if use.head.may_be_field:
                if use.declared and use.target != package:
                    yield PossibleUse(*place, "needs its package's name, unless it is a field")
            elif use.target is None and use.name not in PREDECLARED:
                is_parted = use.file.package in relocation.split and package != use.file.package
                if is_parted or (
                    use.holder != use.file.path and self._has_unknown_import(use.file)
                ):
                    yield PossibleUse(
                        *place, "its declaration was not found, and may be left behind"
                    )

    def _has_unknown_import(self, file: GoFile) -> bool:
        used = self._references.used(file)
        return any(each.alias != BLANK and each not in used for each in file.imports)

    def _of_file(self, file: GoFile) -> Iterator[PossibleUse]:
        relocation, text = self._relocation, file.text
        holder, clause = relocation.destination or file.path, file.clause or (0, 0)
        old, new = relocation.constraint_before(file.path), relocation.constraint_of(holder)
        if not constraints.are_same(old, new):
            start = next((cut.start for cut in relocation.cuts if cut.path == file.path), clause[0])
            yield PossibleUse(file.path, start, start, f"was in {_builds(old)}, now {_builds(new)}")
        if relocation.cuts and (mark := _GENERATED.search(text, 0, clause[0])):
            yield PossibleUse(file.path, *mark.span(), "its generator will write it here again")
        if relocation.package_of(holder) == file.package:
            return
        for start, end, _ in file.directives("linkname"):
            if relocation.moves(file.path, start):
                yield PossibleUse(file.path, start, end, "is linked by its package's path")
        if not relocation.is_renamed(file.package):
            for each in file.imports:
                if each.path == "C" and not relocation.cuts:
                    yield PossibleUse(file.path, each.start, each.end, "cgo builds by package")

    def _of_symbol(self, file: GoFile, symbol: Symbol) -> Iterator[str]:
        relocation = self._relocation
        holder = relocation.holder(file.path, symbol.at)
        was_test, is_test = is_test_file(file.path), is_test_file(relocation.path_of(holder))
        is_run = was_test and not symbol.owner and bool(_TEST.fullmatch(symbol.name))
        if is_run and not is_test:
            yield "is no longer run, outside a _test.go file"
        if is_test and not was_test and (symbol.owner or symbol.name in ("init", "main")):
            yield "is now built only for tests"
        if symbol.title == "init" and was_test and not is_test:
            yield "now runs outside tests too"
        if relocation.package_of(holder) == file.package:
            if symbol.title == "init" and self._is_reordered(file, holder):
                yield "runs in another order: init functions go by their files' names"
        elif symbol.kind == "function" and symbol.signature[1] == symbol.end:
            if not relocation.is_renamed(file.package):
                yield "has its body elsewhere, in assembly or by a link"
        elif is_run and symbol.name != "TestMain" and self._changes_test_main(file, holder):
            yield "runs under another TestMain, or under none"

    def _is_reordered(self, file: GoFile, holder: str) -> bool:
        old, new = file.path, self._relocation.path_of(holder)
        return any(
            symbol.title == "init"
            and not self._relocation.moves(other.path, symbol.at)
            and (other.path in (old, new) or (other.path < old) != (other.path < new))
            for other in self._workspace.files_of(file.package)
            for symbol in other.symbols
        )

    def _changes_test_main(self, file: GoFile, holder: str) -> bool:
        relocation = self._relocation
        folders = file.package.folder, relocation.package_of(holder).folder
        return any(
            (other.package.folder == folders[0])
            != (relocation.package_at(other.path, symbol.at).folder == folders[1])
            for folder in folders
            for other in self._workspace.files_in(folder)
            if is_test_file(other.path) and b"TestMain" in other.text
            for symbol in other.symbols
            if symbol.title == "TestMain"
        )

    def _start_up(self, package: Package) -> Iterator[PossibleUse]:
        """What runs as a package is loaded may be needed by code that no longer loads it."""
        relocation = self._relocation
        movers = [f.path for f in relocation.sources if f.package == package]
        leaving = {relocation.destination or path for path in movers}
        for file in self._workspace.files_of(package):
            for start, end in _effects(file):
                if relocation.package_at(file.path, start) != package:
                    yield PossibleUse(file.path, start, end, "now runs with another package")
                elif any(self._loses(holder, package, file) for holder in leaving):
                    why = "no longer runs before the code that moved"
                    yield PossibleUse(file.path, start, end, why)
            for symbol in file.symbols if is_test_file(file.path) else ():
                if symbol.title == "TestMain" and relocation.moves(file.path, symbol.at):
                    yield _at(file, symbol, "now sets up another package's tests")

    def _loses(self, holder: str, package: Package, effective: GoFile) -> bool:
        """Whether code that goes to a file no longer has a file of its old package loaded first."""
        if is_test_file(effective.path):
            return is_test_file(self._relocation.path_of(holder))
        return package not in self._plans[holder].imported

    def _names_in_strings(self, package: Package) -> Iterator[PossibleUse]:
        """`%T` and `reflect` spell a type with its package's name."""
        relocation = self._relocation
        types = [
            symbol.name
            for file in self._workspace.files_of(package)
            for symbol in file.symbols
            if symbol.kind in (*CLASS_KINDS, "type")
            and relocation.package_at(file.path, symbol.at).name != package.name
        ]
        spelled = re.compile(rf"\b{package.name}\.(?:{'|'.join(types)})\b".encode())
        suspects = self._workspace.query.mentioning(package.name, LANGUAGE) if types else ()
        for file in self._workspace.loaded([path for path in suspects if is_test_file(path)]):
            for start, end, _ in file.regions("string") if spelled.search(file.text) else ():
                if found := spelled.search(file.text, start, end):
                    yield PossibleUse(file.path, *found.span(), "spells the type's old package")


def _effects(file: GoFile) -> list[tuple[int, int]]:
    """The places of what is there only to be run as the package is loaded."""
    return [
        *((s.at, s.name_end) for s in file.symbols if s.title == "init"),
        *(
            (e.start, e.end)
            for e in file.imports
            if e.alias == BLANK and e.path not in FOR_DIRECTIVES
        ),
        *(found.span(1) for found in _FOR_EFFECT.finditer(file.text)),
    ]


def _at(file: GoFile, symbol: Symbol, why: str) -> PossibleUse:
    return PossibleUse(file.path, symbol.at, symbol.name_end, why)


def _builds(constraint: str) -> str:
    return f"builds with `{constraint}`" if constraint else "every build"
