"""Find GOROOT and the module cache as the `go` command would, without running it."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.installed import Disk

_USUAL_ROOTS = ("/usr/local/go", "/opt/homebrew/opt/go/libexec", "C:/Program Files/Go")
"""An editor's PATH may lack `go`, or have only a version manager's shim."""
_CONFIG_FOLDERS = (".config", "Library/Application Support", "AppData/Roaming")
_RELEASE = re.compile(r"(?:go)?(1)\.(\d{1,4})(?:\.(\d{1,4})|(beta|rc)(\d{1,4}))?")
_DOWNLOADED = re.compile(r"toolchain@v0\.0\.1-go(.+)\.\w+-\w+")
_STAGES = {"beta": 1, "rc": 2}


class Toolchain(NamedTuple):
    folder: str
    source: str
    """The real path of its `src`."""
    version: str


def release_order(version: str) -> tuple[int, ...]:
    """1.21 comes before 1.21rc1, and that before 1.21.0."""
    if (found := _RELEASE.match(version)) is None:
        return ()
    _, minor, patch, stage, trial = found.groups()
    return int(minor), 3 if patch else _STAGES.get(stage, 0), int(patch or trial or 0)


class GoEnvironment:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk

    def setting(self, name: str) -> str:
        """A variable, or else what `go env -w` wrote."""
        return self._disk.environ.get(name) or self._written.get(name, "")

    @cached_property
    def _written(self) -> dict[str, str]:
        disk = self._disk
        if named := disk.environ.get("GOENV"):
            paths = [] if named == "off" else [named]
        else:
            moved = disk.environ.get("XDG_CONFIG_HOME") or disk.environ.get("APPDATA")
            folders = [moved] if moved else [f"{disk.user_home}/{f}" for f in _CONFIG_FOLDERS]
            paths = [f"{folder}/go/env" for folder in folders]
        text = next(filter(None, map(disk.manifest, paths)), "")
        return dict(re.findall(r"(?m)^(GO\w+)=(.*?)\r?$", text))

    @cached_property
    def cache(self) -> str:
        """The real path of the module cache; empty if there is none."""
        disk = self._disk
        named = [cache for place in disk.named for cache in (place, f"{place}/pkg/mod")]
        first = self.setting("GOPATH").split(os.pathsep)[0] or f"{disk.user_home}/go"
        usual = self.setting("GOMODCACHE") or f"{first}/pkg/mod"
        place = next((each for each in named if disk.is_folder(f"{each}/cache/download")), usual)
        return disk.real(place) if os.path.isabs(place) and disk.is_folder(place) else ""

    def toolchain(self, wanted: str) -> Toolchain | None:
        """The one that builds modules which ask for a release; another is better than none."""
        if named := next(filter(None, map(self._toolchain_at, self._disk.named)), None):
            return named
        local = next(filter(None, map(self._toolchain_at, self._local_roots())), None)
        default, _, mode = (self.setting("GOTOOLCHAIN") or "auto").partition("+")
        chosen = default if release_order(default) else local.version if local else ""
        if "auto" in (default, mode):
            chosen = max(chosen, wanted, key=release_order)
        if local and release_order(chosen) == release_order(local.version):
            return local
        downloaded = self._downloaded()
        order = release_order(chosen)
        exact = (order[0], 3, 0) if order[1:] == (0, 0) else order  # `go 1.23` fetches 1.23.0.
        fallback = "" if local or not downloaded else downloaded[max(downloaded)]
        folder = downloaded.get(exact, fallback)
        return (self._toolchain_at(folder) if folder else None) or local

    def _local_roots(self) -> Iterator[str]:
        if stated := self.setting("GOROOT"):
            yield stated
            return
        if program := self._disk.program("go"):
            yield posixpath.dirname(posixpath.dirname(self._disk.real(program)))
        yield from _USUAL_ROOTS

    def _downloaded(self) -> dict[tuple[int, ...], str]:
        folder = f"{self.cache}/golang.org"
        names = self._disk.folders(folder) if self.cache else ()
        found = filter(None, map(_DOWNLOADED.fullmatch, names))
        return {release_order(each[1]): f"{folder}/{each[0]}" for each in found}

    def _toolchain_at(self, folder: str) -> Toolchain | None:
        disk = self._disk
        if not os.path.isabs(folder) or not disk.is_file(f"{folder}/src/builtin/builtin.go"):
            return None
        source = disk.real(f"{folder}/src")
        release = _RELEASE.match(disk.manifest(f"{folder}/VERSION"))
        if release:  # An upgrade changes that file. A checkout of Go itself has none.
            disk.never_changes(source)
        return Toolchain(disk.real(folder), source, release[0][2:] if release else "")
