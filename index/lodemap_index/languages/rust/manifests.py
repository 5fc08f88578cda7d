"""Which crates each Cargo package can name, and which of those are the workspace's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.spec import FileTree, Missing
from lodemap_index.lowering.manifests import Manifests, Table, join, table, upwards

_DEPENDENCIES = re.compile(r"((dev|build)[-_])?dependencies")
_NAME = re.compile(r"""(?m)^[ \t]*name\s*=\s*["']([\w-]+)""")

_Crate = str | Missing | None
"""A root file of ours; or unknown, where it may be ours; or None."""


class _Library(NamedTuple):
    crate: str
    root: str


class Cargo:
    """A package is known by its folder."""

    def __init__(self, tree: FileTree, sources: Collection[str]) -> None:
        self._manifests, self._sources = Manifests(tree), sources
        self._homes: set[str] = set()
        self._libraries: dict[str, _Library] = {}
        self._by_package: dict[str, list[_Library]] = defaultdict(list)
        self._unparsed_names: set[str] = set()
        self._unparsed_words: dict[str, set[str]] = {}
        """For a package with a broken manifest, all that it may call a dependency."""
        self._externs: dict[str, dict[str, _Crate]] = {}
        for path in sorted(p for p in tree.paths if p.endswith("Cargo.toml")):
            if posixpath.basename(path) == "Cargo.toml":
                self._add(path)

    def home(self, path: str) -> str:
        """The package of a file, or the root if it is in none."""
        return next((up for up in upwards(posixpath.dirname(path)) if up in self._homes), "")

    def crate(self, home: str, name: str) -> _Crate:
        """The crate that a package knows by a name."""
        if home not in self._homes and (namesake := self._nearest(home, name)):
            return namesake.root
        if home not in self._externs:
            self._externs[home] = dict(self._named_in(home))
        if name in self._externs[home]:
            return self._externs[home][name]
        if name in self._unparsed_words.get(home, ()):
            return Missing.UNKNOWN
        namesakes = {library.root for library in self._by_package.get(name, ())}
        is_renamed = not namesakes.isdisjoint(self._externs[home].values())
        return Missing.UNKNOWN if name in self._possible_names and not is_renamed else None

    def names(self, home: str) -> list[str]:
        """Those of the crates that a package knows."""
        return [name for name, _ in self._named_in(home)] if home in self._homes else []

    def problems(self, folder: str) -> dict[str, str]:
        return self._manifests.problems(join(up, "Cargo.toml") for up in upwards(folder))

    def _add(self, path: str) -> None:
        home, manifest = posixpath.dirname(path), self._manifests.read(path)
        if self._manifests.problems([path]):
            self._homes.add(home)
            text = self._manifests.tree.text(path)
            self._unparsed_names.update(map(_crate, _NAME.findall(text)))
            self._unparsed_words[home] = set(re.findall(r"\w+", _crate(text)))
        elif package := _crate(table(manifest, "package").get("name", "")):
            self._homes.add(home)
            root = join(home, str(table(manifest, "lib").get("path", "src/lib.rs")))
            if root in self._sources:
                library = _Library(_crate(table(manifest, "lib").get("name", package)), root)
                self._libraries[home] = library
                self._by_package[package].append(library)

    def _named_in(self, home: str) -> Iterator[tuple[str, _Crate]]:
        if own := self._libraries.get(home):
            yield own
        manifest = self._read(home)
        for holder in manifest, *table(manifest, "target").values():
            for kind in filter(_DEPENDENCIES.fullmatch, table(holder)):
                for key in table(holder, kind):
                    yield self._dependency(home, key, table(holder, kind, key))

    def _dependency(self, home: str, key: str, entry: Table) -> tuple[str, _Crate]:
        base, is_explained = home, True
        if entry.get("workspace") is True:
            base = self._workspace(home)
            shared = table(self._read(base), "workspace", "dependencies")
            entry, is_explained = table(shared, key), key in shared
        package, library = _crate(entry.get("package", key)), None
        if isinstance(place := entry.get("path"), str):
            library = self._libraries.get(join(base, place))
            is_explained = join(base, place) not in self._homes
        # By its name too, as a `[patch]` may turn a registry's package into ours.
        if library := library or self._nearest(home, package):
            return _crate(key) if "package" in entry else library.crate, library.root
        is_library = is_explained and package not in self._unparsed_names
        return _crate(key), None if is_library else Missing.UNKNOWN

    def _workspace(self, home: str) -> str:
        if isinstance(given := table(self._read(home), "package").get("workspace"), str):
            return join(home, given)
        return next((up for up in upwards(home) if "workspace" in self._read(up)), home)

    def _nearest(self, home: str, package: str) -> _Library | None:
        return max(
            self._by_package.get(package, ()),
            key=lambda library: len(posixpath.commonprefix([library.root, home])),
            default=None,
        )

    def _read(self, home: str) -> Table:
        return self._manifests.read(join(home, "Cargo.toml"))

    @cached_property
    def _possible_names(self) -> set[str]:
        """What our libraries may be called. Bazel and Buck name one after its folder."""
        roots = {library.root for library in self._libraries.values()}
        others = [p for p in self._sources if p.endswith("/lib.rs") and p not in roots]
        folders = [posixpath.dirname(path).removesuffix("/src") for path in others]
        return {
            *(library.crate for library in self._libraries.values()),
            *(_crate(posixpath.basename(folder)) for folder in folders),
            *self._unparsed_names,
        }


def _crate(name: object) -> str:
    return str(name).replace("-", "_")
