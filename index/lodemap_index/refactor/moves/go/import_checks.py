"""Refuse an import that Go forbids: of a program, of another's `internal`, or in a cycle."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from lodemap_base.errors import Refusal
from lodemap_index.refactor.moves.cycles import import_chain, spelled
from lodemap_index.refactor.moves.go.constraints import is_never_built
from lodemap_index.refactor.moves.go.name_checks import listed
from lodemap_index.refactor.moves.go.qualifiers import Qualifiers, Target
from lodemap_index.refactor.moves.go.references import References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import GoFile, Package, is_test_file


class ImportChecks:
    def __init__(
        self, relocation: Relocation, references: References, plans: Mapping[str, Qualifiers]
    ) -> None:
        self._relocation, self._references, self._plans = relocation, references, plans
        self._workspace = relocation.workspace
        self._imports, self._built_in = cache(self._imports_of), cache(self._package_in)

    def run(self) -> None:
        gained = defaultdict[tuple[Package, Package], list[GoFile]](list)
        for plan in self._plans.values():
            file, package = plan.file, self._relocation.package_of(plan.file.path)
            has_moved = file.path in self._relocation.packages
            for target in plan.imported if has_moved or plan.redirected else plan.gained:
                self._check_is_visible(plan, package, target)
            for target in self._new_edges(plan):
                if isinstance(target, Package) and package == self._built_in(package.folder):
                    gained[package, target].append(file)
        for (package, target), files in gained.items():
            self._check_has_no_cycle(package, target, files)

    def _new_edges(self, plan: Qualifiers) -> list[Target]:
        relocation, file = self._relocation, plan.file
        has_changed = is_test_file(file.path) != is_test_file(relocation.path_of(file.path)) or (
            file.package != relocation.package_of(file.path)
            and not relocation.is_renamed(file.package)
        )
        merged = [
            relocation.successors[old]
            for each in plan.redirected
            if (old := self._workspace.imported(file.path, each.path))
            and not relocation.is_renamed(old)
        ]
        return plan.imported if has_changed else [*plan.gained, *merged]

    def _check_is_visible(self, plan: Qualifiers, package: Package, target: Target) -> None:
        if isinstance(target, Package):
            path = self._relocation.modules.import_path(target.folder)
            is_own_test = package.is_external_test and package.folder == target.folder
            is_program = target.name == "main" and not is_own_test
            if target.is_external_test or (is_program and not self._pins_programs(plan.file)):
                kind = "a package of tests" if target.is_external_test else "a program"
                raise Refusal(
                    f"{package} would need {self._needed(plan.file, target)} of {target}, but"
                    f" {kind} cannot be imported; move what both need to a package of its own"
                )
        else:
            path = target.path
        importer = self._relocation.modules.import_path(package.folder)
        old = self._workspace.modules.import_path(plan.file.package.folder)
        was_forbidden = any(
            e.path == path and not _may_import(old, path) for e in plan.file.imports
        )
        if importer and not _may_import(importer, path) and not was_forbidden:
            raise Refusal(
                f"{self._relocation.path_of(plan.file.path)} would import {path}, which is internal"
                f" to {_owner(path)}; choose a place that it may import"
            )

    def _pins_programs(self, file: GoFile) -> bool:
        """Whether it imports some already, as a tools.go does to keep them in go.mod."""
        imported = (self._workspace.imported(file.path, each.path) for each in file.imports)
        return any(package and package.name == "main" for package in imported)

    def _check_has_no_cycle(self, package: Package, target: Package, files: list[GoFile]) -> None:
        def imports(folder: str) -> list[str]:
            return self._imports(folder, False)

        here, there, path_of = package.folder, target.folder, self._relocation.path_of
        built = [file for file in files if not is_test_file(path_of(file.path))]
        cycle = [here, *chain[:-1]] if (chain := import_chain(there, here, imports)) else []
        kind = "" if built else f" in the tests of {package}"
        # A package's own tests are compiled into it, so what they import may not lead back to it.
        reached = [there] if built and not cycle else []
        for folder in reached:
            reached += [each for each in imports(folder) if each not in reached]
            for tested in self._imports(folder, True):
                if not cycle and (lead := import_chain(tested, here, imports)):
                    cycle = [folder, *lead, *import_chain(there, folder, imports)[:-1]]
                    kind = f" in the tests of {folder or '.'}"
        if cycle:
            file = (built or files)[0]
            raise Refusal(
                f"this would make an import cycle{kind}: {spelled([f or '.' for f in cycle])},"
                f" as {package} would need {self._needed(file, target)};"
                f"{self._way_back(package, target)} choose another package"
            )

    def _way_back(self, package: Package, target: Package) -> str:
        uses = [
            (use.name, use.place)
            for use in self._references.all
            if use.target == package and self._relocation.package_of(use.holder) == target
        ]
        return f" the other needs {listed(self._relocation, uses)};" if uses else ""

    def _needed(self, file: GoFile, target: Package) -> str:
        uses = [
            (use.name, use.place)
            for use in self._references.all
            if use.holder == file.path and use.target == target
        ]
        return listed(self._relocation, uses) or f"the import in {file.path}"

    def _package_in(self, folder: str) -> Package | None:
        """The one that can be imported. External tests and generators are in no cycle."""
        relocation, files = self._relocation, self._workspace.files
        arriving = (
            new
            for path, new in relocation.packages.items()
            if new.folder == folder and not new.is_external_test
            if not is_never_built(relocation.path_of(path), files[path].text)
        )
        return self._workspace.package_in(folder, relocation.paths) or next(arriving, None)

    def _imports_of(self, folder: str, of_tests: bool) -> list[str]:
        """The folders that a folder's package will import, or that its own tests will."""
        relocation, workspace = self._relocation, self._workspace
        package = self._built_in(folder)
        holders = relocation.holders_in(package) if package else []
        paths = [f.path for f in holders if is_test_file(relocation.path_of(f.path)) == of_tests]
        targets = [
            target
            for file in workspace.loaded(paths)
            for target in (
                self._plans[file.path].imported
                if file.path in self._plans
                else [workspace.imported(file.path, each.path) for each in file.imports]
            )
        ]
        return sorted({target.folder for target in targets if isinstance(target, Package)})


def _owner(path: str) -> str | None:
    """The tree that alone may import a path, if the path is an internal one."""
    owner, found, _ = f"{path}/".rpartition("/internal/")
    return owner if found else None


def _may_import(importer: str, path: str) -> bool:
    return (owner := _owner(path)) is None or f"{importer}/".startswith(f"{owner}/")
