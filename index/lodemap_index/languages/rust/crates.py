"""The crates that Cargo.lock pins, and the folders that cargo has unpacked them in.

A lock and a manifest are a stranger's input. They choose among the folders of cargo's own cache
and of a `vendor` folder in the workspace, and can name no other.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from lodemap_index.languages.installed import Disk, is_within
from lodemap_index.lowering.manifests import Table, join, parse_toml, table

_FIELD = re.compile(r'(?m)^(name|version|source) = "([^"\n]*)"')
_DEPENDENCY = re.compile(r'(?m)^ "([\w-]+)(?: ([^ "]+))?')
_PLAIN = re.compile(r"[\w-]+ \d[\w.+-]*")
_DEPENDENCIES = re.compile(r"((dev|build)[-_])?dependencies")
_DEEPEST_MEMBER = 3


class Pin(NamedTuple):
    name: str
    version: str
    source: str
    """Empty for a package of the workspace, or one at a path."""
    needs: tuple[tuple[str, str], ...]
    """Names, with versions where the lock has several."""


class Crate(NamedTuple):
    folder: str
    package: str
    version: str
    name: str
    root: str
    """The file that its library starts in."""


class Lock:
    def __init__(self, disk: Disk, folder: str, store: "Store") -> None:
        self.folder, self._disk, self._store = folder, disk, store
        self._pins: dict[str, list[Pin]] = defaultdict(list)
        for block in disk.manifest(f"{folder}/Cargo.lock").split("[[package]]")[1:]:
            fields = dict(reversed(_FIELD.findall(block)))
            name, version = fields.get("name", ""), fields.get("version", "")
            if _PLAIN.fullmatch(f"{name} {version}"):
                needs = tuple(_DEPENDENCY.findall(block))
                self._pins[name].append(Pin(name, version, fields.get("source", ""), needs))

    @property
    def pins(self) -> list[Pin]:
        """Those of libraries."""
        return [pin for pins in self._pins.values() for pin in pins if pin.source]

    def pin(self, name: str, version: str = "") -> Pin | None:
        """With no version, a package of the workspace comes first."""
        fitting = [pin for pin in self._pins.get(name, ()) if version in ("", pin.version)]
        return min(fitting, key=lambda pin: bool(pin.source) == (not version), default=None)

    def crate(self, pin: Pin) -> Crate | None:
        found = (self._store.crate_at(folder) for folder in self._folders(pin))
        return next((c for c in found if c and c.package == pin.name and _is_at(c, pin)), None)

    def unpacked(self, pin: Pin) -> str | None:
        """A folder for a pin, found without reading any manifest."""
        return next(self._folders(pin), None)

    def dependency(self, user: Pin, entries: dict[str, Table], name: str) -> Crate | None:
        """The crate that a package knows by a name. `entries` are those of its manifest."""
        needed = [pin for each in user.needs if (pin := self.pin(*each)) and pin.source]
        if (entry := entries.get(name)) is not None:
            package = crate_name(entry.get("package", name))
            fitting = [pin for pin in needed if crate_name(pin.name) == package]
            best = max(fitting, key=lambda pin: _likeness(pin, entry), default=None)
            return best and self.crate(best)
        # Its library may be named otherwise than its package, as `md5` is in `md-5`.
        renamed = {crate_name(e["package"]) for e in entries.values() if "package" in e}
        crates = (self.crate(pin) for pin in needed if crate_name(pin.name) not in renamed)
        return next((crate for crate in crates if crate and crate.name == name), None)

    def _folders(self, pin: Pin) -> Iterator[str]:
        for vendor in self.vendors:
            names = f"{pin.name}-{pin.version}", pin.name
            yield from (f"{vendor}/{name}" for name in names if name in self._disk.folders(vendor))
        yield from self._store.folders(pin) if pin.source else ()

    @cached_property
    def vendors(self) -> list[str]:
        disk, places = self._disk, ["vendor"]
        for name in "config.toml", "config":
            sources = table(parse_toml(disk.manifest(f"{self.folder}/.cargo/{name}")), "source")
            places += [table(sources, key).get("directory", "") for key in sources]
        folders = [join(self.folder, p) for p in places if isinstance(p, str) and p]
        inside = [f for f in folders if is_within(disk.root, f) and disk.is_folder(f)]
        return [folder for folder in dict.fromkeys(inside) if disk.real(folder) == folder]


class Store:
    """Cargo's homes, with their registries' sources and their git checkouts."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        default = (
            disk.environ.get("CARGO_HOME", "").replace("\\", "/") or f"{disk.user_home}/.cargo"
        )
        places = [place for place in disk.named if _is_cargo_home(disk, place)]
        self.homes = list(dict.fromkeys(map(disk.real, [*places, default])))
        self._crates: dict[str, Crate | None] = {}

    def folders(self, pin: Pin) -> Iterator[str]:
        disk = self._disk
        for home in self.homes:
            if not pin.source.startswith("git+"):
                for registry in disk.folders(sources := f"{home}/registry/src"):
                    if f"{pin.name}-{pin.version}" in disk.folders(f"{sources}/{registry}"):
                        yield f"{sources}/{registry}/{pin.name}-{pin.version}"
                continue
            address, _, commit = pin.source.partition("#")
            project = posixpath.basename(address.partition("?")[0].rstrip("/")).removesuffix(".git")
            for clone in disk.folders(checkouts := f"{home}/git/checkouts"):
                if clone.lower().rpartition("-")[0] == project.lower():
                    for short in filter(commit.startswith, disk.folders(f"{checkouts}/{clone}")):
                        yield from self._members(f"{checkouts}/{clone}/{short}", _DEEPEST_MEMBER)

    def holder(self, path: str) -> str | None:
        """The unpacked crate, or the checkout, that a path lies in."""
        for home in self.homes:
            for base in f"{home}/registry/src/", f"{home}/git/checkouts/":
                if path.startswith(base) and len(steps := path[len(base) :].split("/")) > 1:
                    return base + "/".join(steps[:2])
        return None

    def crate_at(self, folder: str) -> Crate | None:
        if folder not in self._crates:
            self._crates[folder] = self._read(folder)
        return self._crates[folder]

    def _read(self, folder: str) -> Crate | None:
        disk, holder = self._disk, self.holder(folder)
        if holder is None and not disk.is_file(f"{folder}/.cargo-checksum.json"):
            return None
        # Cargo writes this last, and leaves the folder alone from then on.
        if holder and disk.is_file(f"{holder}/.cargo-ok"):
            disk.never_changes(holder)
        manifest = parse_toml(disk.manifest(f"{folder}/Cargo.toml"))
        package, library = table(manifest, "package"), table(manifest, "lib")
        name, version = package.get("name"), package.get("version")
        root = join(folder, str(library.get("path", "src/lib.rs")))
        if not isinstance(name, str) or not is_within(folder, root):
            return None
        stated = version if isinstance(version, str) else ""
        return Crate(folder, name, stated, crate_name(library.get("name", name)), root)

    def _members(self, folder: str, depth: int) -> Iterator[str]:
        if "Cargo.toml" in self._disk.files(folder):
            yield folder
        for name in self._disk.folders(folder) if depth else ():
            if not name.startswith(".") and name not in ("src", "target", "tests"):
                yield from self._members(f"{folder}/{name}", depth - 1)


def _is_cargo_home(disk: Disk, place: str) -> bool:
    return disk.is_folder(f"{place}/registry/src") or disk.is_folder(f"{place}/git/checkouts")


def entries_of(manifest: Table, above: Iterable[Table]) -> dict[str, Table]:
    """A manifest's dependencies by their keys, with what a workspace `above` it says of them."""
    workspaces = (table(each, "workspace", "dependencies") for each in above if "workspace" in each)
    shared = cache(lambda: next(workspaces, {}))
    found = {}
    for holder in manifest, *table(manifest, "target").values():
        for kind in filter(_DEPENDENCIES.fullmatch, table(holder)):
            for key, entry in table(holder, kind).items():
                stated = shared().get(key) if table(entry).get("workspace") else entry
                found[crate_name(key)] = table(stated) or {"version": stated}
    return found


def crate_name(name: object) -> str:
    return str(name).replace("-", "_")


def _is_at(crate: Crate, pin: Pin) -> bool:
    return crate.version in ("", pin.version)


def _likeness(pin: Pin, entry: Table) -> int:
    """Of two versions in one lock, a requirement shares more of its start with the one it takes."""
    asked = str(entry.get("version", "")).lstrip("^~=> ").split(".")
    pairs = zip(asked, pin.version.split("."), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(asked))
