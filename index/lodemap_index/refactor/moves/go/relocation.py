"""`Relocation`: the file, the package and the builds that each piece of code is about to be in."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.go import LANGUAGE
from lodemap_index.languages.go.packages import likely_name
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.refactor.moves.go.constraints import are_same, constraint_of
from lodemap_index.refactor.moves.go.sources import GoFile, Package, is_test_file
from lodemap_index.refactor.moves.go.workspace import Modules, Workspace
from lodemap_index.refactor.revision import Place


@dataclass
class Relocation:
    """Files are known by the paths that they have before the move."""

    workspace: Workspace
    paths: Mapping[str, str] = field(default_factory=dict)
    """The new paths of files of any kind."""
    packages: dict[str, Package] = field(default_factory=dict)
    """Those of the Go files that move."""
    constraints: dict[str, str] = field(default_factory=dict)
    """Likewise."""
    successors: dict[Package, Package] = field(default_factory=dict)
    """For a package whose files, but for tests, all go to one other."""
    cuts: Sequence[Cut] = ()
    destination: str = ""
    """Of the cuts."""

    def holder(self, path: str, offset: int) -> str:
        """The file that will hold the code at a place."""
        return self.destination if any(cut.holds(path, offset) for cut in self.cuts) else path

    def moves(self, path: str, offset: int) -> bool:
        return path in self.packages or self.holder(path, offset) != path

    def path_of(self, holder: str) -> str:
        return self.paths.get(holder, holder)

    def package_of(self, holder: str) -> Package:
        return self.packages.get(holder) or self.workspace.files[holder].package

    def package_at(self, path: str, offset: int) -> Package:
        return self.package_of(self.holder(path, offset))

    def constraint_before(self, path: str) -> str:
        return constraint_of(path, self.workspace.files[path].text)

    def constraint_of(self, holder: str) -> str:
        known = self.constraints.get(holder)
        return self.constraint_before(holder) if known is None else known

    def build_changes(self, path: str, holder: str) -> bool:
        """Whether code that goes from one file to another is in other builds, a test's included."""
        return is_test_file(path) != is_test_file(self.path_of(holder)) or not are_same(
            self.constraint_before(path), self.constraint_of(holder)
        )

    def holders_in(self, package: Package) -> list[GoFile]:
        arriving = [self.workspace.files[p] for p, new in self.packages.items() if new == package]
        return [
            f for f in self.workspace.files_of(package) if f.path not in self.packages
        ] + arriving

    @cached_property
    def sources(self) -> list[GoFile]:
        """The files that move, or that code is cut from."""
        paths = [*self.packages, *(cut.path for cut in self.cuts)]
        return self.workspace.loaded(dict.fromkeys(paths))

    @property
    def receivers(self) -> list[str]:
        """The files that will hold the code that moves."""
        return [self.destination] if self.destination else list(self.packages)

    @cached_property
    def crossings(self) -> list[tuple[Package, Package]]:
        """Each package that code leaves, with the one that it enters."""
        pairs = [
            (file.package, self.package_of(self.destination or file.path)) for file in self.sources
        ]
        return [(old, new) for old, new in dict.fromkeys(pairs) if old != new]

    @cached_property
    def left(self) -> list[Package]:
        return list(dict.fromkeys(old for old, _ in self.crossings))

    @cached_property
    def split(self) -> list[Package]:
        """Those whose code will be in several packages."""
        files_of = self.workspace.files_of
        return [
            old
            for old in self.left
            if self.cuts or len({self.package_of(file.path) for file in files_of(old)}) > 1
        ]

    def is_renamed(self, package: Package) -> bool:
        """Whether it only gets another path: all of it goes, and meets no other code there."""
        new = self.successors.get(package)
        return new is not None and self._origins[new] == {package}

    @cached_property
    def _origins(self) -> dict[Package, set[Package]]:
        return {new: {f.package for f in self.holders_in(new)} for new in self.successors.values()}

    @cached_property
    def unindexed_folders(self) -> dict[str, str]:
        """Those that move with Go files of which none is indexed, as generated ones may not be."""
        return {
            folder: posixpath.dirname(new)
            for old, new in self.paths.items()
            if old.endswith(".go") and not self.workspace.files_in(folder := posixpath.dirname(old))
        }

    @cached_property
    def unindexed(self) -> dict[str, str]:
        """Their import paths, old and new."""
        before, after = self.workspace.modules.import_path, self.modules.import_path
        return {
            before(old): after(new) for old, new in self.unindexed_folders.items() if after(new)
        }

    @cached_property
    def declared(self) -> "_Declared":
        return _Declared(self)

    @cached_property
    def modules(self) -> Modules:
        return Modules({self.home_of(home): p for home, p in self.workspace.modules.paths.items()})

    def home_of(self, module: str) -> str:
        """The folder that a go.mod's folder becomes."""
        return posixpath.dirname(self.path_of(posixpath.join(module, "go.mod")))

    def import_path(self, folder: str) -> str:
        if not (path := self.modules.import_path(folder)):
            raise Refusal(
                f"the import path of {quoted(folder or '.')} is not known, as no go.mod in the"
                " workspace names its module; give the module's folder as the root"
            )
        if not re.fullmatch(r"[\w.~+/-]+", path, re.ASCII):
            raise Refusal(
                f"{quoted(path)} is not a valid import path; name the folder with ASCII letters,"
                " digits and -._~"
            )
        return path


class _Declared(dict[Package, dict[str, list[Place]]]):
    """The names that each package will have, with their places before the move."""

    def __init__(self, relocation: Relocation) -> None:
        self._relocation = relocation

    def __missing__(self, package: Package) -> dict[str, list[Place]]:
        relocation, found = self._relocation, self.setdefault(package, {})
        for origin in [package, *(old for old, new in relocation.crossings if new == package)]:
            for name, places in relocation.workspace.declared(origin).items():
                if arriving := [p for p in places if relocation.package_at(*p) == package]:
                    found.setdefault(name, []).extend(arriving)
        return found


def check_module(relocation: Relocation, old: str, new: str) -> None:
    before = relocation.workspace.modules.home_of(posixpath.dirname(old))
    after = relocation.modules.home_of(posixpath.dirname(new))
    if (None if before is None else relocation.home_of(before)) != after:
        homes = [
            "no module" if home is None else f"the module of {posixpath.join(home, 'go.mod')}"
            for home in (before, after)
        ]
        raise Refusal(
            f"{quoted(old)} is in {homes[0]}, and {quoted(new)} would be in {homes[1]}, which has"
            " other requirements; choose a place in the same module"
        )


def name_for(modules: Modules, folder: str) -> str:
    """What a package in a folder is usually called; empty if the folder's name gives no name."""
    name = re.sub(r"\W", "", likely_name(modules.import_path(folder) or folder))
    return name if name.isidentifier() and name not in LANGUAGE.edit_rules.reserved else ""


def new_package(modules: Modules, folder: str) -> Package:
    if not (name := name_for(modules, folder)):
        raise Refusal(
            f"no package can be named after the folder {quoted(folder or '.')}; choose another,"
            " or first create a file there with the package clause"
        )
    return Package(folder, name)
