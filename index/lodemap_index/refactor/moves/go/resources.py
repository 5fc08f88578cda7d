"""Doubts about the files that Go code finds by a path from its own folder."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from lodemap_index.languages.go import LANGUAGE
from lodemap_index.lowering.manifests import join, upwards
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import GoFile, is_test_file

_ARGUMENT = re.compile(r'"([^"]*)"|`([^`]*)`|(\S+)')
_BUILT_IN = (".s", ".S", ".c", ".h", ".cc", ".cpp", ".m", ".syso")


def doubts(relocation: Relocation) -> Iterator[PossibleUse]:
    workspace, resources = relocation.workspace, _Resources(relocation)
    above = {folder for path in relocation.paths for folder in upwards(posixpath.dirname(path))}
    embedding = [
        path
        for path in workspace.query.mentioning("embed", LANGUAGE)
        if posixpath.dirname(path) in above
    ]
    for file in dict.fromkeys([*relocation.sources, *workspace.loaded(embedding)]):
        yield from resources.embedded(file)
    for file in relocation.sources:
        yield from resources.generators(file)
        if is_test_file(file.path):
            yield from resources.test_data(file)
    yield from resources.other_sources()


class _Resources:
    def __init__(self, relocation: Relocation) -> None:
        self._relocation, self._workspace = relocation, relocation.workspace

    def embedded(self, file: GoFile) -> Iterator[PossibleUse]:
        for start, end, arguments in file.directives("embed"):
            old, new = self._folders(file, start)
            for groups in _ARGUMENT.findall(arguments):
                pattern = "".join(groups).removeprefix("all:")
                before = [path for path in self._files if _matches(pattern, old, path)]
                if (old != new and not before) or any(
                    self._relocation.path_of(path) != join(new, path.removeprefix(old).lstrip("/"))
                    for path in before
                ):
                    why = "what it embeds is no longer at that path from it"
                    yield PossibleUse(file.path, start, end, why)

    def generators(self, file: GoFile) -> Iterator[PossibleUse]:
        package = file.package
        for start, end, command in file.directives("generate"):
            old, new = self._folders(file, start)
            is_renamed = self._relocation.package_at(file.path, start).name != package.name
            words = re.findall(r"[\w.\-/]+", command)
            if old != new and (
                package in self._relocation.split
                or (is_renamed and package.name in words)
                or any(self._is_lost(word, old, new) for word in words)
            ):
                yield PossibleUse(file.path, start, end, "now runs in another folder")

    def test_data(self, file: GoFile) -> Iterator[PossibleUse]:
        """Tests run in their package's folder. Each path is named once."""
        imports, seen = {each.path_start for each in file.imports}, set[str]()
        for start, end, literal in file.regions("string"):
            old, new = self._folders(file, start)
            path = literal[1:-1]
            head = path.lstrip("./").partition("/")[0]
            is_fresh = old != new and start not in imports and head not in seen
            if is_fresh and self._is_lost(path, old, new):
                seen.add(head)
                yield PossibleUse(file.path, start, end, "is a path from the old folder")

    def other_sources(self) -> Iterator[PossibleUse]:
        """Assembly and C are built with the package in their folder."""
        relocation = self._relocation
        for old, new in relocation.paths.items():
            files = (
                self._workspace.files_in(posixpath.dirname(old)) if old.endswith(_BUILT_IN) else []
            )
            for file in files:
                if relocation.package_of(file.path).folder != posixpath.dirname(new):
                    why = f"{posixpath.basename(old)} is no longer built with this package"
                    yield PossibleUse(file.path, *(file.clause or (0, 0)), why)
                    break

    def _folders(self, file: GoFile, offset: int) -> tuple[str, str]:
        return file.package.folder, self._relocation.package_at(file.path, offset).folder

    def _is_lost(self, path: str, old: str, new: str) -> bool:
        """Whether a path led somewhere from one folder, and does not lead there from another.

        One that ends in a pattern or a variable is judged by its folders.
        """
        while path and not path.startswith("/") and (target := join(old, path)) != old:
            if target in self._places:
                return join(new, path) not in self._places[target]
            path = path.rpartition("/")[0]
            if not path.strip("./"):
                break
        return False

    @cached_property
    def _files(self) -> list[str]:
        snapshot = self._workspace.query.snapshot
        skipped = [path.rstrip("/") for path in snapshot.skipped]
        moving = self._relocation.paths
        above = {folder for path in moving for folder in upwards(posixpath.dirname(path))}
        return [*{*snapshot.entries, *skipped, *moving} - above]

    @cached_property
    def _places(self) -> dict[str, set[str]]:
        """For each file and folder, where what it holds will be."""
        found: dict[str, set[str]] = {}
        for path in self._files:
            new = self._relocation.path_of(path)
            for up in upwards(path):
                if (rest := path[len(up) :]) and not up:
                    rest = f"/{rest}"
                if f"/{new}".endswith(rest):
                    found.setdefault(up, set()).add(f"/{new}".removesuffix(rest).lstrip("/"))
                else:
                    found.setdefault(up, set())
        return found


def _matches(pattern: str, folder: str, path: str) -> bool:
    """A pattern that fits a folder takes all that is in it."""
    if folder and not path.startswith(f"{folder}/"):
        return False
    wanted, steps = pattern.split("/"), path.removeprefix(folder).lstrip("/").split("/")
    return len(steps) >= len(wanted) and all(map(fnmatchcase, steps, wanted))
