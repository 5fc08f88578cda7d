"""Go's packages and predeclared names, for completion."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

from lodemap_index.languages.go import packages
from lodemap_index.languages.go.library_files import PREDECLARED
from lodemap_index.languages.go.modules import GoModules
from lodemap_index.languages.go.name_rules import STANDARD_PATHS
from lodemap_index.languages.listing import Listing
from lodemap_index.languages.spec import is_library

_SPECIFIER = re.compile(
    rb'(?m)^import\s*(?:\([^()]*?^)?[ \t]*(?:[\w.]+ +)?"((?:[^"\n]*/)?)([^"/\n]*)\Z'
)
_LONGEST_IMPORTS = 10_000


class GoListing(Listing):
    modules: GoModules

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        if not is_library(package):
            return super().parts(package)
        folder, name = packages.split(package)
        paths = [f"{folder}/{each}" for each in self.entries(folder) if each.endswith(".go")]
        return name, [path for path in paths if not self.installed.is_variant(path)]

    def standard_names(self) -> Iterable[str]:
        return PREDECLARED

    def importable_names(self) -> Iterable[str]:
        return map(packages.likely_name, STANDARD_PATHS)

    def specifier_before(self, text: bytes, cursor: int) -> tuple[str, int] | None:
        found = _SPECIFIER.search(text, max(0, cursor - _LONGEST_IMPORTS), cursor)
        return (found[1].decode(errors="replace"), found.start(2)) if found else None

    def steps(self, importer: str, written: str) -> Iterator[str]:
        roots = list(self.modules.homes)
        for library in self.installed.libraries():
            roots += [(library.name, place) for place in library.places if not library.is_standard]
        for path in *STANDARD_PATHS, *(name for name, _ in roots):
            if path.startswith(written):
                yield path[len(written) :]
        for name, home in roots:
            if written.startswith(f"{name}/") and ".." not in written:
                folder = posixpath.join(home, written[len(name) + 1 :]).rstrip("/")
                inner = (each[:-1] for each in self.entries(folder) if each.endswith("/"))
                yield from (each for each in inner if each[0] not in "._" and each != "testdata")


LISTING = GoListing
