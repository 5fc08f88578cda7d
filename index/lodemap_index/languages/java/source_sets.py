"""Tell which archive of sources has a package, and which of its files has a class."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.installed import Archive

_SOURCE_SET = re.compile(r"(?:(?:src/)?(?:main|[a-z]+Main)/(?:java/)?|[^/.]+\.[^/]+/)")
"""What may come before a package: a build's source set, or a module such as `java.base`."""


class Folder(NamedTuple):
    archive: Archive
    inner: str

    def file(self, name: str) -> str | None:
        is_there = name in self.archive.files(self.inner)
        return f"{self.archive.unpacked}/{self.inner}/{name}" if is_there else None

    def sources(self) -> Iterator[str]:
        names = (name for name in self.archive.files(self.inner) if name.endswith(".java"))
        return (f"{self.archive.unpacked}/{self.inner}/{name}" for name in names if "-" not in name)


def _package_of(inner: str) -> str:
    """Of a folder in an archive."""
    found = _SOURCE_SET.match(inner)
    return inner[found.end() if found else 0 :].replace("/", ".")


def _packages_in(archive: Archive) -> dict[str, list[Folder]]:
    """One that only has other packages in it has no folders."""
    found: dict[str, list[Folder]] = {}
    for inner in sorted(archive.folders):
        if (package := _package_of(inner)) and "-" not in package:
            found.setdefault(package, []).append(Folder(archive, inner))
            while (package := package.rpartition(".")[0]) not in found:
                found[package] = []
    return found


Listings = dict[str, dict[str, list[Folder]]]
"""The packages of each archive. Hundreds of projects may have much the same archives."""


class SourceSet:
    """Some archives, in the order of a class path. Several may have parts of one package."""

    def __init__(self, archives: Iterable[Archive], shared: Listings) -> None:
        self.archives = {archive.unpacked: archive for archive in archives}
        self._shared = shared

    @cached_property
    def _listings(self) -> list[dict[str, list[Folder]]]:
        for root, archive in self.archives.items():
            if root not in self._shared:
                self._shared[root] = _packages_in(archive)
        return [self._shared[root] for root in self.archives]

    def has(self, package: str) -> bool:
        return any(package in listing for listing in self._listings)

    def inner(self, package: str) -> list[str]:
        """The last names of the packages right inside one."""
        each = (name.rpartition(".") for listing in self._listings for name in listing if name)
        return [name for above, _, name in each if above == package]

    def folders(self, package: str) -> list[Folder]:
        return [
            each for listing in self._listings if package in listing for each in listing[package]
        ]

    def file(self, package: str, name: str) -> str | None:
        found = (folder.file(f"{name}.java") for folder in self.folders(package))
        return next(filter(None, found), None)
