"""Each use of a package-level name that a move bears on, and where that name will be."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_base.errors import Refusal
from lodemap_index.languages.go import packages
from lodemap_index.languages.go.name_rules import PREDECLARED
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import (
    DOT,
    FreeName,
    GoFile,
    Import,
    Package,
    is_exported,
)
from lodemap_index.refactor.moves.go.workspace import Workspace
from lodemap_index.refactor.revision import Place


class Library(NamedTuple):
    """A package that is not among the workspace's indexed files."""

    path: str
    name: str


class Reference(NamedTuple):
    file: GoFile
    head: FreeName
    """The qualifier, or the name if it has none."""
    name: str
    at: int
    through: Import | None
    target: Package | Library | None
    """After the move. None for a name that is predeclared, or whose declaration is not found."""
    holder: str
    declared: tuple[Place, ...] = ()
    """Known only in the packages that code moves in, from or to."""

    @property
    def place(self) -> Place:
        return self.file.path, self.at


class References:
    def __init__(self, relocation: Relocation) -> None:
        self._relocation, self._workspace = relocation, relocation.workspace
        self._changed = {file.package for file in relocation.sources}
        self._changed.update(new for _, new in relocation.crossings)
        self.files = self._workspace.loaded(dict.fromkeys(self._affected()))
        self.local_names = {f.path: _local_names(self._workspace, f) for f in self.files}
        """What each file calls its imports."""
        self._by_file = {file.path: list(self._in(file)) for file in self.files}
        self.all = [each for found in self._by_file.values() for each in found]

    def of(self, file: GoFile) -> list[Reference]:
        return self._by_file.get(file.path, [])

    def used(self, file: GoFile) -> set[Import]:
        return {each.through for each in self.of(file) if each.through}

    def target_of(self, file: GoFile, imported: Import) -> Package | Library:
        """What an import leads to after the move, if its package goes as a whole or stays."""
        if package := self._workspace.imported(file.path, imported.path):
            return self._relocation.successors.get(package, package)
        path = self._relocation.unindexed.get(imported.path, imported.path)
        return Library(path, "" if imported.alias else self.local_names[file.path][imported])

    def _affected(self) -> Iterator[str]:
        relocation, workspace = self._relocation, self._workspace
        yield from filter(None, [relocation.destination])
        for package in sorted(self._changed):
            yield from (file.path for file in workspace.files_of(package))
        for file in relocation.sources:
            holder = relocation.destination or file.path
            if relocation.build_changes(file.path, holder) and file.package not in relocation.left:
                yield from (each.path for each in workspace.importers(file.package.folder))
        folders = [old.folder for old in relocation.left if not old.is_external_test]
        for folder in dict.fromkeys([*folders, *relocation.unindexed_folders]):
            yield from (file.path for file in workspace.importers(folder))

    def _in(self, file: GoFile) -> Iterator[Reference]:
        workspace, relocation = self._workspace, self._relocation
        named = {name: each for each, name in self.local_names[file.path].items()}
        dotted = [each for each in file.imports if each.alias == DOT]
        own = workspace.declared(file.package) if file.package in self._changed or dotted else {}
        for head in file.free_names:
            name, at, through = head.name, head.start, None
            if head.selected and name in named:
                name, at, through = file.spelled(head.selected), head.selected.start, named[name]
            elif name not in own and is_exported(name):
                through = self._dot_import(file, dotted, name)
            target: Package | Library | None
            if through is not None:
                origin, target = (
                    workspace.imported(file.path, through.path),
                    self.target_of(file, through),
                )
            else:
                origin = target = file.package if name in own else None
            declared = workspace.declared(origin).get(name, []) if origin in self._changed else []
            if declared:
                target = self._package_of(name, declared)
            holder = relocation.holder(file.path, at)
            yield Reference(file, head, name, at, through, target, holder, tuple(declared))

    def _package_of(self, name: str, declared: list[Place]) -> Package:
        homes = {self._relocation.package_at(*place): place for place in declared}
        if len(homes) > 1:
            places = " and ".join(self._workspace.where(*place) for place in homes.values())
            raise Refusal(
                f"{name} is declared for different builds, at {places}, and has to stay in one"
                " package; move those files together, in one call"
            )
        return next(iter(homes))

    def _dot_import(self, file: GoFile, dotted: list[Import], name: str) -> Import | None:
        has = {each: self._workspace.exports(file.path, each.path, name) for each in dotted}
        unknown = [each for each in dotted if has[each] is None]
        found = [each for each in dotted if has[each]] or unknown
        return found[0] if len(found) == 1 else None


def _local_names(workspace: Workspace, file: GoFile) -> dict[Import, str]:
    """Go lets no import go unused, so one whose likely name nothing uses has another."""
    names, guessed = {}, []
    for each in file.imports:
        if each.alias:
            names[each] = each.alias
        elif package := workspace.imported(file.path, each.path):
            names[each] = package.name
        else:
            names[each] = packages.likely_name(each.path)
            guessed.append(each)
    qualifiers = {head.name for head in file.free_names if head.selected}
    misnamed = [each for each in guessed if names[each] not in qualifiers]
    if misnamed:
        spare = qualifiers - {*names.values(), *workspace.declared(file.package), *PREDECLARED}
        for each in misnamed:
            spelled = each.path.replace("-", "").replace("_", "").lower()
            fitting = [name for name in spare if name.replace("_", "").lower() in spelled]
            if fitting or len(spare) == len(misnamed) == 1:
                names[each] = max(sorted(fitting or spare), key=len)
                spare.remove(names[each])
    return names
