"""What a move may break that no compiler's rule foretells: builds, directives, unread code."""

import re
from collections.abc import Iterator, Mapping

from lodemap_index.languages.go.name_rules import PREDECLARED
from lodemap_index.model.declarations import Symbol
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.go import constraints, resources, spellings
from lodemap_index.refactor.moves.go.qualifiers import Qualifiers
from lodemap_index.refactor.moves.go.references import References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import BLANK, GoFile, is_test, is_test_file
from lodemap_index.refactor.moves.go.start_up import StartUp

_GENERATED = re.compile(rb"(?m)^// Code generated .* DO NOT EDIT\.$")


class Doubts:
    def __init__(
        self, relocation: Relocation, references: References, plans: Mapping[str, Qualifiers]
    ) -> None:
        self._relocation, self._references, self._plans = relocation, references, plans

    def found(self) -> Iterator[PossibleUse]:
        relocation = self._relocation
        yield from self._unknown_names()
        yield from resources.doubts(relocation)
        for file in relocation.sources:
            yield from self._of_file(file)
            for symbol in file.symbols:
                if relocation.moves(file.path, symbol.at):
                    yield from (file.doubt(symbol, why) for why in self._of_symbol(file, symbol))
        yield from spellings.doubts(relocation)
        yield from StartUp(relocation, self._plans).doubts()
        yield from self._examples()
        yield from self._syntax_errors()

    def _unknown_names(self) -> Iterator[PossibleUse]:
        relocation = self._relocation
        for use in self._references.all:
            package, place = relocation.package_of(use.holder), (*use.place, use.head.end)
            if use.head.may_be_field:
                if use.declared and use.target != package:
                    yield PossibleUse(*place, "needs its package's name, unless it is a field")
            elif use.target is None and use.name not in PREDECLARED:
                is_parted = use.file.package in relocation.split and package != use.file.package
                is_cut = use.holder != use.file.path
                if is_parted or (is_cut and self._has_unknown_import(use.file)):
                    yield PossibleUse(*place, "its declaration was not found, and may stay behind")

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
        if not relocation.cuts and not relocation.is_renamed(file.package):
            for each in [each for each in file.imports if each.path == "C"]:
                why = "cgo takes its flags and C files from the package, which is now another"
                yield PossibleUse(file.path, each.start, each.end, why)

    def _of_symbol(self, file: GoFile, symbol: Symbol) -> Iterator[str]:
        relocation = self._relocation
        holder = relocation.holder(file.path, symbol.at)
        was_in_test, is_in_test = map(is_test_file, (file.path, relocation.path_of(holder)))
        if is_test(file.path, symbol) and not is_in_test:
            yield "is no longer run, outside a _test.go file"
        if is_in_test and not was_in_test and (symbol.owner or symbol.name in ("init", "main")):
            yield "is now built only for tests"
        if symbol.title == "init" and was_in_test and not is_in_test:
            yield "now runs outside tests too"
        has_no_body = symbol.kind == "function" and symbol.signature[1] == symbol.end
        is_parted = relocation.package_of(holder) != file.package
        if has_no_body and is_parted and not relocation.is_renamed(file.package):
            yield "has its body elsewhere, in assembly or by a link"

    def _examples(self) -> Iterator[PossibleUse]:
        """`ExampleCart_Total` documents the `Cart` of its own folder."""
        relocation, workspace = self._relocation, self._relocation.workspace
        for folder in dict.fromkeys(package.folder for package in relocation.split):
            package = workspace.package_in(folder)
            declared = workspace.declared(package) if package else {}
            tests = [f.path for f in workspace.files_in(folder) if is_test_file(f.path)]
            for file in workspace.loaded(tests):
                for example in [s for s in file.symbols if s.title.startswith("Example")]:
                    name = example.name.removeprefix("Example").partition("_")[0]
                    home = relocation.package_at(file.path, example.at).folder
                    if any(
                        relocation.package_at(*p).folder != home for p in declared.get(name, ())
                    ):
                        yield file.doubt(example, f"is an example of {name}, now in another folder")

    def _syntax_errors(self) -> Iterator[PossibleUse]:
        """A use that the grammar could not read is not mended."""
        relocation = self._relocation
        for file in self._references.files if relocation.crossings else relocation.sources:
            problem = relocation.workspace.query.outline(file.path).problem
            if problem and (relocation.crossings or relocation.cuts):
                yield PossibleUse(file.path, 0, 0, f"may not be fully mended: {problem}")


def _builds(constraint: str) -> str:
    return f"builds with `{constraint}`" if constraint else "every build"
