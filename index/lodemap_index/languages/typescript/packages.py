"""The workspace's packages, and what each declares as its dependencies."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.typescript.import_maps import DENO_FILES
from lodemap_index.lowering.manifests import Manifests, Table, join, table, upwards

_FILES = ("package.json", *DENO_FILES, "jsr.json")
_KINDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_NAME = re.compile(r'"name"\s*:\s*"([^"\n]+)"')
_PNPM_OVERRIDES = re.compile(r"(?m)^overrides:.*((?:\n(?:[ #].*)?)*)")
_YAML_ENTRY = re.compile(r"""(?m)^ +["']?([^\s"'#]+?)["']? *: +["']?([^\s"']+)""")
_OVERRIDDEN = re.compile(r"(?:^|[>/])((?:@[\w.-]+/)?[a-zA-Z][\w.-]*)(?:@[^/]*)?$")
"""The package in a key such as `a>b@1` or `**/b`."""


class Dependency(NamedTuple):
    home: str
    """The folder of the package that declares it."""
    source: str
    """A range of versions, or something like `workspace:*` or `link:../lib`."""


class WorkspacePackages:
    """A package is known by its folder."""

    def __init__(self, manifests: Manifests) -> None:
        self._manifests = manifests
        self._merged: dict[str, Table] = {}
        self._overrides: dict[str, dict[str, str]] = {}

    def manifest(self, home: str) -> Table:
        """Its package.json, with what only Deno's manifests say."""
        if home not in self._merged:
            first, *others = (self._manifests.read(join(home, name)) for name in _FILES)
            shared = {k: each[k] for each in others for k in ("name", "exports") if k in each}
            self._merged[home] = shared | first
        return self._merged[home]

    def exports(self, home: str) -> Table:
        """By the path inside the package, which is `.` for the package itself."""
        exports = self.manifest(home).get("exports")
        has_paths = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
        return table(exports) if has_paths else {".": exports}

    def files(self, folder: str) -> list[str]:
        """The manifests of the packages around a folder."""
        paths = [posixpath.join(home, name) for home in upwards(folder) for name in _FILES]
        return [path for path in paths if path in self._manifests]

    def around(self, folder: str) -> str:
        """The nearest folder that has a package.json, or else the root."""
        return next((up for up in upwards(folder) if join(up, _FILES[0]) in self._manifests), "")

    def named(self, name: str, folder: str) -> str | None:
        """Of the packages of a name, the nearest to a folder."""
        return max(
            self._homes.get(name, ()),
            key=lambda home: len(posixpath.commonprefix([home, folder])),
            default=None,
        )

    def dependency(self, folder: str, name: str) -> Dependency | None:
        """Node looks in every folder above, so their packages' dependencies count too."""
        types = f"@types/{name.removeprefix('@').replace('/', '__')}"
        for wanted in name, types:
            for home in upwards(folder):
                for kind in _KINDS:
                    if isinstance(source := table(self.manifest(home), kind).get(wanted), str):
                        return Dependency(home, source if wanted == name else "*")
        return None

    def lists_dependencies(self, folder: str) -> bool:
        return any(table(self.manifest(up), kind) for up in upwards(folder) for kind in _KINDS)

    def override(self, folder: str, name: str) -> Dependency | None:
        """What npm, Yarn or pnpm is told to install in place of a package."""
        for home in reversed(upwards(folder)):
            if home not in self._overrides:
                self._overrides[home] = {
                    found[1]: source
                    for key, source in self._overrides_in(home).items()
                    if isinstance(source, str) and (found := _OVERRIDDEN.search(key))
                }
            if source := self._overrides[home].get(name):
                return Dependency(home, source)
        return None

    def _overrides_in(self, home: str) -> Table:
        manifest, path = self.manifest(home), join(home, "pnpm-workspace.yaml")
        text = self._manifests.tree.text(path) if path in self._manifests else ""
        return (
            table(manifest, "resolutions")
            | table(manifest, "overrides")
            | table(manifest, "pnpm", "overrides")
            | dict(_YAML_ENTRY.findall("".join(_PNPM_OVERRIDES.findall(text))))
        )

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        homes, tree = defaultdict(list), self._manifests.tree
        for path in sorted(p for p in tree.paths if p.endswith(_FILES)):
            folder, _, file = path.rpartition("/")
            name = self._manifests.read(path).get("name")
            # A package with a broken manifest must not pass for a library.
            if self._manifests.problems([path]) and (found := _NAME.search(tree.text(path))):
                name = found[1]
            if file in _FILES and isinstance(name, str):
                homes[name].append(folder)
        return homes
