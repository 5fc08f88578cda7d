"""Which folder holds each module that a build uses: vendored, replaced, or in the module cache."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.go.manifests import GoManifest, beside
from lodemap_index.languages.go.toolchains import GoEnvironment
from lodemap_index.languages.installed import Disk, is_within

_STEP = r"[\w~+-][\w.~+-]{0,254}"
_PATH = rf"{_STEP}(?:/{_STEP})*"
_VERSION = r"v\d{1,18}\.\d{1,18}\.\d{1,18}[\w.+-]{0,200}"
IMPORT_PATH = re.compile(_PATH, re.ASCII)
"""It cannot climb out of a folder."""
_CACHED = re.compile(rf"([^@]+)@({_VERSION.replace('w', 'w!')})(?=/|$)")
_VENDORED = re.compile(rf"(?m)^# ({_PATH}) (?:\S+ => \S+ )?({_VERSION})(?= |\r?$)")
_SUMMED = re.compile(rf"(?m)^({_PATH}) ({_VERSION}) h1:")


class GoModule(NamedTuple):
    name: str
    version: str
    folder: str


def version_order(version: str) -> tuple[list[int], bool, str]:
    """A pre-release comes before its release. Pseudo-versions go by their dates."""
    release, _, trial = version.partition("+")[0].partition("-")
    return [int(part) for part in re.findall(r"\d{1,18}", release)], not trial, trial


def prefixes(path: str) -> Iterator[str]:
    """The modules that could hold a package, the longest first."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def cached_at(cache: str, path: str) -> GoModule | None:
    """The module whose folder in the cache a path lies in."""
    found = _CACHED.match(path, len(cache) + 1) if cache and is_within(cache, path) else None
    if found is None or found[1].startswith("cache/"):
        return None
    name, version = (re.sub("!(.)", lambda m: m[1].upper(), part) for part in found.groups())
    return GoModule(name, version, path[: found.end()])


def _escaped(text: str) -> str:
    """The cache has to work where file names ignore case."""
    return re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", text)


class BuildList:
    """Of a main module, or of all those of a go.work."""

    def __init__(
        self,
        disk: Disk,
        environment: GoEnvironment,
        folder: str,
        manifests: Mapping[str, GoManifest],
    ) -> None:
        """`manifests` are by absolute path, with the one whose replacements prevail first."""
        self._disk, self._environment = disk, environment
        self._folder, self.manifests = folder, manifests
        pairs = [pair for each in manifests.values() for pair in each.required.items()]
        self.required = dict(sorted(pairs, key=lambda pair: version_order(pair[1])))
        self._modules: dict[str, GoModule | None] = {}

    def package(self, path: str) -> Iterator[str]:
        """The folders that may hold a package, in order."""
        if self.vendor and any(name in self.vendored for name in prefixes(path)):
            yield f"{self.vendor}/{path}"
        for name in prefixes(path):
            if (name in self.required or name in self.places) and (module := self.module(name)):
                yield module.folder + path.removeprefix(name)
        # Before Go 1.17, go.mod left out what only its dependencies require.
        for name in prefixes(path):
            if name not in self.required and name in self._summed and (module := self.module(name)):
                yield module.folder + path.removeprefix(name)

    def installed(self, name: str) -> GoModule | None:
        if name in self.vendored:
            return GoModule(name, self.vendored[name], f"{self.vendor}/{name}")
        return self.module(name)

    def module(self, name: str) -> GoModule | None:
        """Its source outside the workspace."""
        if name not in self._modules:
            if name in self.places:
                self._modules[name] = self._in_folder(name, self.places[name])
            else:
                self._modules[name] = self._in_cache(*self.selected(name))
        return self._modules[name]

    def selected(self, name: str) -> tuple[str, str]:
        """The module and version that stand for a module, or a folder and no version."""
        version = self.required.get(name) or self._summed.get(name, "")
        for path, manifest in self.manifests.items():
            replacements = manifest.replacements
            if found := replacements.get((name, version)) or replacements.get((name, "")):
                place, new = found
                return (place, new) if new else (beside(path, place), "")
        return name, version

    def is_ours(self, name: str) -> bool:
        return name in self.places and is_within(self._disk.root, self.places[name])

    @cached_property
    def places(self) -> dict[str, str]:
        """The modules that are plain folders: the main ones, and those that are replaced so."""
        replaced = {name for each in self.manifests.values() for name, _ in each.replacements}
        chosen = {name: self.selected(name) for name in sorted(replaced)}
        places = {name: place for name, (place, version) in chosen.items() if not version}
        places = {name: self._disk.real(place) for name, place in places.items() if place != name}
        mains = {each.module: posixpath.dirname(p) for p, each in self.manifests.items()}
        return places | {name: self._disk.real(place) for name, place in mains.items() if name}

    @cached_property
    def vendor(self) -> str:
        is_passed_over = re.search(r"-mod=(mod|readonly)", self._environment.setting("GOFLAGS"))
        folder = f"{self._folder}/vendor"
        return folder if not is_passed_over and self._disk.is_file(f"{folder}/modules.txt") else ""

    @cached_property
    def vendored(self) -> dict[str, str]:
        text = self._disk.manifest(f"{self.vendor}/modules.txt") if self.vendor else ""
        return dict(_VENDORED.findall(text))

    @cached_property
    def _summed(self) -> dict[str, str]:
        texts = (self._disk.manifest(beside(path, "go.sum")) for path in self.manifests)
        pairs = [pair for text in texts for pair in _SUMMED.findall(text)]
        return dict(sorted(pairs, key=lambda pair: version_order(pair[1])))

    def _in_folder(self, name: str, folder: str) -> GoModule | None:
        """A manifest may name any folder, so that has to say itself that it is this module."""
        if is_within(self._disk.root, folder):
            return None
        clause = rf'(?m)^\s*module\s+"?{re.escape(name)}"?\s*(//|$)'
        is_real = re.search(clause, self._disk.manifest(f"{folder}/go.mod"))
        return GoModule(name, "", folder) if is_real else None

    def _in_cache(self, name: str, version: str) -> GoModule | None:
        disk, cache = self._disk, self._environment.cache
        if not cache or not IMPORT_PATH.fullmatch(name) or not re.fullmatch(_VERSION, version):
            return None
        path, release = _escaped(name), _escaped(version)
        folder = f"{cache}/{path}@{release}"
        # Go unpacks a module in its place, and marks it meanwhile.
        mark = f"{cache}/cache/download/{path}/@v/{release}.partial"
        if not disk.is_folder(folder) or disk.is_file(mark):
            return None
        disk.never_changes(folder)
        return GoModule(name, version, folder)
