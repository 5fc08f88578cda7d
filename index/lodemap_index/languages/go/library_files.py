"""Which of the files in a library's folder have a part in a name. None is parsed to tell."""

import posixpath
from collections.abc import Iterator
from itertools import islice

from lodemap_index.languages.go.builds import is_named_for_elsewhere
from lodemap_index.languages.go.skimming import Skim, skim
from lodemap_index.languages.installed import Disk
from lodemap_index.languages.rules import word_set

PREDECLARED = word_set(
    "any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64"
    " rune string uint uint8 uint16 uint32 uint64 uintptr true false iota nil append cap clear"
    " close complex copy delete imag len make max min new panic print println real recover"
)
_TEST = "_test.go"


class LibraryFiles:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._usual: dict[tuple[str, str], list[str]] = {}

    def package_in(self, folder: str) -> str:
        """The name of the package that importers get; empty if there is none."""
        paths = self._sources(folder)
        if usual := next(filter(self.is_usual, paths), None):
            return self._skim(usual).package
        names = (self._skim(path).package for path in paths if not path.endswith(_TEST))
        return next((name for name in names if name not in ("", "main")), "")

    def is_usual(self, path: str) -> bool:
        return is_named_as_usual(path) and not self._skim(path).is_constrained_out

    def declaring(self, folder: str, package: str, name: str, asker: str = "") -> list[str]:
        """Only where the usual build lacks a name is it taken from another platform's file.

        `asker` is a file outside the usual build, such as a test, which sees its own names first.
        """
        word = f" {name} "
        own = [asker] if asker else []
        found = [p for p in (*own, *self._usual_in(folder, package)) if word in self._skim(p).names]
        if found or name in PREDECLARED:
            return found
        others = self._others(folder, package, asker.endswith(_TEST))
        return list(islice((path for path in others if word in self._skim(path).names), 1))

    def extending(self, path: str, name: str) -> list[str]:
        """The files with methods of a type that a file declares."""
        folder, package = posixpath.dirname(path), self._skim(path).package
        paths = self._usual_in(folder, package)
        if not self.is_usual(path):
            paths = [*paths, *self._others(folder, package, path.endswith(_TEST))]
        return [each for each in paths if f" {name} " in self._skim(each).receivers]

    def front(self, folder: str, package: str) -> str | None:
        """The file that introduces a package."""
        paths = self._usual_in(folder, package) or list(self._others(folder, package, False))
        stems = "/doc.go", f"/{package}.go"
        return min(
            paths,
            key=lambda path: (not self._skim(path).is_documented, not path.endswith(stems)),
            default=None,
        )

    def _usual_in(self, folder: str, package: str) -> list[str]:
        if (key := (folder, package)) not in self._usual:
            paths = filter(self.is_usual, self._sources(folder))
            self._usual[key] = [path for path in paths if self._skim(path).package == package]
        return self._usual[key]

    def _others(self, folder: str, package: str, with_tests: bool) -> Iterator[str]:
        """Those of the commonest platforms first."""
        paths = [p for p in self._sources(folder) if with_tests or not p.endswith(_TEST)]
        paths.sort(key=lambda p: ("_windows" not in (n := p[len(folder) :]), "_darwin" not in n))
        return (p for p in paths if not self.is_usual(p) and self._skim(p).package == package)

    def _sources(self, folder: str) -> list[str]:
        names = self._disk.files(folder)
        return [f"{folder}/{n}" for n in names if n.endswith(".go") and n[0] not in "._"]

    def _skim(self, path: str) -> Skim:
        return self._disk.summary(path, skim)


def is_named_as_usual(path: str) -> bool:
    return not path.endswith(_TEST) and not is_named_for_elsewhere(path)
