"""Where a symbol, a file or a folder may sensibly go.

A destination is chosen among a file's peers: the source files of its language under the same
manifest and source root, which are tests if it is one. So a test stays where its runner looks, and
nothing leaves its build. A new name keeps what tools go by, such as `test_`, `_linux` or `.spec`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from random import Random

from bench.editing.trial.sources import SUFFIXES, is_test

MARK = re.compile(r"_?[Mm]oved\d+_?")
"""What a new name has, and no old one."""

_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "go.mod", "pom.xml", "build.gradle")
_SOURCE_ROOT = re.compile(r"(?:.*/)?src/(?:[^/]+/java/)?")
_TEST_ENDING = re.compile(r"(?:_test|Tests?|TestCase|IT)?$")

Choices = dict[str, Sequence[PurePosixPath]]
"""Destinations, by the kind of move that leads there."""


class Destinations:
    def __init__(self, sources: Sequence[str], all_paths: Collection[str]) -> None:
        self._taken = {*map(PurePosixPath, all_paths)}
        self._projects = {each.parent for each in self._taken if each.name.startswith(_MANIFESTS)}
        self._peers = defaultdict[object, list[PurePosixPath]](list)
        for path in map(PurePosixPath, sources):
            self._peers[self._area(path)].append(path)

    def for_symbol(
        self, path: PurePosixPath, name: str, number: int, rng: Random
    ) -> tuple[str, str]:
        """The kind of move, and the destination."""
        folders = self._other_folders(path)
        new_folders = [folder / f"moved{number}" for folder in [path.parent, *folders]]
        if path.suffix == ".java":
            return _choose(
                rng,
                {
                    "to another package": self._free(folders, f"{name}.java"),
                    "to a new package": self._free(new_folders, f"{name}.java"),
                },
            )
        peers = [p for p in self._peers[self._area(path)] if p.suffix == path.suffix and p != path]
        new = marked(path.name, number)
        return _choose(
            rng,
            {
                "to a file beside it": [p for p in peers if p.parent == path.parent],
                "to a file elsewhere": [p for p in peers if p.parent != path.parent],
                "to a new file beside it": [path.with_name(new)],
                "to a new file elsewhere": self._free(folders, new),
                "to a new folder": self._free(new_folders, new),
            },
        )

    def for_file(self, path: PurePosixPath, number: int, rng: Random) -> tuple[str, str]:
        folders = self._other_folders(path)
        new_folders = [folder / f"moved{number}" for folder in [path.parent, *folders]]
        return _choose(
            rng,
            {
                "to a new name": [path.with_name(marked(path.name, number))],
                "to another folder": self._free(folders, path.name),
                "to a new folder": self._free(new_folders, path.name),
            },
        )

    def can_move_folder_of(self, path: PurePosixPath) -> bool:
        """A build names its roots, and a runner the folder of the tests."""
        folder = path.parent
        is_root = folder == PurePosixPath() or _SOURCE_ROOT.fullmatch(f"{folder}/")
        return not (is_root or folder in self._projects or is_test(f"{folder.name}/"))

    def for_folder_of(self, path: PurePosixPath, number: int, rng: Random) -> tuple[str, str]:
        folder = path.parent
        outside = [f for f in self._other_folders(path) if not f.is_relative_to(folder)]
        used = {parent for each in self._taken for parent in each.parents}
        return _choose(
            rng,
            {
                "to a new name": [folder.with_name(f"{folder.name}moved{number}")],
                "to another folder": [p for p in self._free(outside, folder.name) if p not in used],
            },
        )

    def _area(self, path: PurePosixPath) -> object:
        language = next(name for name, suffixes in SUFFIXES.items() if path.suffix in suffixes)
        project = next((folder for folder in path.parents if folder in self._projects), None)
        root = _SOURCE_ROOT.match(str(path))
        return language, project, root and root[0], is_test(str(path))

    def _other_folders(self, path: PurePosixPath) -> list[PurePosixPath]:
        return sorted({each.parent for each in self._peers[self._area(path)]} - {path.parent})

    def _free(self, folders: Sequence[PurePosixPath], name: str) -> list[PurePosixPath]:
        return [folder / name for folder in folders if folder / name not in self._taken]


def marked(name: str, number: int) -> str:
    """A new name for a file. The number keeps one move from hiding another's error."""
    if name.endswith(".go"):
        return f"moved{number}_{name}"
    stem, dot, suffixes = name.partition(".")
    mark = f"_moved{number}" if suffixes == "py" else f"Moved{number}"
    stem = _TEST_ENDING.sub(lambda ending: mark + ending[0], stem.strip("_"), count=1)
    return stem + dot + suffixes


def _choose(rng: Random, choices: Choices) -> tuple[str, str]:
    """Each kind of move that is possible is as likely as another."""
    kind = rng.choice([kind for kind, paths in choices.items() if paths])
    return kind, str(rng.choice(choices[kind]))
