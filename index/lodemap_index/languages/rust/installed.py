"""Which installed file a Rust path leads to: in a crate that Cargo.lock pins, or in rust-src."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from lodemap_index.languages.installed import Disk, Installed, Library, is_within
from lodemap_index.languages.rust import standard, toolchains
from lodemap_index.languages.rust.contents import Contents
from lodemap_index.languages.rust.crates import Crate, Lock, Pin, Store, crate_name, entries_of
from lodemap_index.languages.rust.modules import (
    AT_PATH,
    CHILD,
    CRATES,
    EXPORTED_MACROS,
    MACROS,
    OF_LIBRARY,
    STANDARD,
    module_files,
)
from lodemap_index.languages.rust.toolchains import StandardSource, ancestors
from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing, is_library
from lodemap_index.lowering.manifests import Table, parse_toml, table

_IN_SYSROOT = (*STANDARD, "proc_macro", "test")
_NOT_COMPILED = ("tests", "benches", "examples", "target")


class RustInstalled(Installed):
    """The name of a package is a crate's folder, a space, and the specifier that it answers."""

    dialect = OF_LIBRARY

    def __init__(self, tree: FileTree, language: Language, disk: Disk) -> None:
        super().__init__(tree, language, disk)
        self._store = Store(disk)
        self._manifests: dict[str, Table] = {}
        self._contents: dict[str, Contents] = {}
        self._named: dict[tuple[str, str], Crate | None] = {}
        self._entries: dict[str, dict[str, Table]] = {}

    # Modules

    def find(self, importer: str, specifier: str) -> str | Missing:
        if not is_library(importer):
            found = self._dependency(self._home_of(importer), specifier)
            return found.root if found else Missing.LIBRARY
        if (crate := self._crate_of(importer)) is None:
            return Missing.LIBRARY
        if specifier == EXPORTED_MACROS and importer != crate.root:
            return f"{PACKAGE}{crate.folder} nothing"
        if specifier in (CRATES, MACROS, EXPORTED_MACROS):
            return f"{PACKAGE}{crate.folder} {specifier}"
        if specifier.startswith((CHILD, AT_PATH)):
            root = self.root_of(importer) or crate.folder
            options = (each for each in module_files(importer, specifier) if is_within(root, each))
            return next(filter(self.disk.is_file, options), Missing.LIBRARY)
        for _ in range(specifier.count("super")):
            importer = self._parent(crate, importer)
        return crate.root if specifier == "crate" else importer

    def child(self, module: str, name: str) -> str | None:
        if not module.startswith(PACKAGE) or not module.endswith(f" {CRATES}"):
            return None
        if found := self._dependency(module[1:].rpartition(" ")[0], name):
            return found.root
        return PRELUDE if name in STANDARD else None

    def rest_of(self, package: str) -> str | None:
        kind, _, home = package[1:].partition(" ")
        return f"{PACKAGE}{self.absolute(home)} {CRATES}" if kind == CRATES else None

    def parts_for(self, package: str, name: str) -> tuple[str, Collection[str]]:
        folder, _, kind = package[1:].rpartition(" ")
        crate = self._crate_of(folder) if kind in (MACROS, EXPORTED_MACROS) else None
        if crate is None or name.startswith("("):
            return MACROS, ()
        contents = self._contents_of(crate)
        return MACROS, contents.defining(name) if kind == MACROS else contents.exporting(name)

    def exporters(self, package: str) -> list[str]:
        """The files that have the macros of such a package."""
        folder, _, kind = package[1:].rpartition(" ")
        crate = self._crate_of(folder) if kind == EXPORTED_MACROS else None
        return list(dict.fromkeys(self._contents_of(crate).exporters())) if crate else []

    def _parent(self, crate: Crate, path: str) -> str:
        folder = posixpath.dirname(path.removesuffix("/mod.rs"))
        while folder != posixpath.dirname(crate.root) and is_within(crate.folder, folder):
            if found := next(filter(self.disk.is_file, (f"{folder}/mod.rs", f"{folder}.rs")), None):
                return found
            folder = posixpath.dirname(folder)
        return crate.root

    def standard(self, name: str) -> Sequence[str]:
        if self._source is None:
            return ()
        if name in standard.MACROS:
            crates = [c for c in self._standard_crates if self._contents_of(c).exporting(name)]
            return [f"{PACKAGE}{crate.folder} {EXPORTED_MACROS}" for crate in crates[:1]]
        return self.home_of(name) if name in standard.UNIMPORTED else ()

    def home_of(self, name: str) -> Sequence[str]:
        path = standard.SKETCHED.get(name)
        return [f"{self._source.folder}/{path}"] if self._source and path else ()

    def extenders(self, path: str, name: str) -> Sequence[str]:
        return self.implementers(path, "", name)

    def implementers(self, path: str, trait: str, name: str) -> Sequence[str]:
        crate = None if path == PRELUDE else self._crate_of(path)
        # The standard library's crates may each add to the primitives.
        crates = [crate] if crate else self._standard_crates if path == PRELUDE else []
        found = [p for each in crates for p in self._contents_of(each).implementing(trait, name)]
        return list(dict.fromkeys([path, *found] if crate else found))

    def _contents_of(self, crate: Crate) -> Contents:
        if crate.folder not in self._contents:
            files = self.sources(Library("", "", (posixpath.dirname(crate.root),)))
            compiled = [path for path in files if not path.endswith("/tests.rs")]
            self._contents[crate.folder] = Contents(self.disk, compiled)
        return self._contents[crate.folder]

    def is_walked(self, name: str) -> bool:
        return super().is_walked(name) and name not in _NOT_COMPILED

    # What the tools show

    def root_of(self, path: str) -> str | None:
        if self._source and is_within(self._source.folder, path):
            return self._source.folder
        return crate.folder if (crate := self._crate_of(path)) else None

    def library_of(self, path: str) -> Library | None:
        crate = self._crate_of(path[1:].rpartition(" ")[0] if path.startswith(PACKAGE) else path)
        return crate and self._library(crate)

    def _library(self, crate: Crate) -> Library:
        is_standard = bool(self._source and is_within(self._source.folder, crate.folder))
        version = crate.version or next((pin.version for _, pin in self._pinned(crate)), "")
        return Library(crate.package, version, (posixpath.dirname(crate.root),), is_standard)

    def inner_path(self, path: str) -> str:
        if (crate := self._crate_of(path)) is None:
            return super().inner_path(path)
        inside = "lib.rs" if path == crate.root else posixpath.relpath(path, crate.root + "/..")
        return f"{crate.name}/{inside}"

    def libraries(self) -> Sequence[Library]:
        pinned = [lock.crate(pin) for lock in self._locks for pin in lock.pins]
        crates = dict.fromkeys([*self._standard_crates, *filter(None, pinned)])
        return list(map(self._library, crates))

    def library_named(self, name: str) -> Library | None:
        return next(map(self._library, self._crates_named(crate_name(name))), None)

    def readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        first, *rest = qualified.split(".")
        yield from ((crate.root, rest) for crate in self._crates_named(crate_name(first)))
        if primitive := standard.PRIMITIVES.get(first, "_Slice" if first == "slice" else ""):
            yield from (
                (path, [primitive, *rest])
                for path in self.extenders(PRELUDE, primitive)[:1]
                if rest
            )
        yield from ((module, [first, *rest]) for module in self.standard(first) if rest)

    def _crates_named(self, name: str) -> Iterator[Crate]:
        """What our packages mean by a name, and then what only their dependencies use."""
        yield from filter(None, (self._dependency(home, name) for home in self._homes))
        for lock in self._locks:
            pins = [pin for pin in lock.pins if crate_name(pin.name) == name]
            yield from filter(None, map(lock.crate, reversed(pins)))

    def environments(self) -> Sequence[str]:
        counts: dict[str, set[str]] = {}
        for lock in self._locks:
            for folder in filter(None, map(lock.unpacked, lock.pins)):
                holders = (*lock.vendors, *self._store.homes)
                counts.setdefault(next(h for h in holders if is_within(h, folder)), set()).add(
                    folder
                )
        found = [f"{place} ({len(folders)} crates)" for place, folders in counts.items()]
        if source := self._source:
            found.append(f"{source.folder} (rust-src {source.version}".rstrip() + ")")
        return found

    def advice(self) -> str:
        wanted = any(self._entries_at(home) for home in self._homes)
        pins = [(lock, pin) for lock in self._locks for pin in lock.pins]
        is_fetched = any(lock.unpacked(pin) for lock, pin in pins) or (self._locks and not pins)
        steps = ["`cargo fetch`"] if wanted and not is_fetched else []
        steps += [] if self._source else ["`rustup component add rust-src`"]
        return f"run {' and '.join(steps)}" if steps else ""

    def package_of(self, specifier: str) -> str:
        if specifier in STANDARD:
            return "rust-src"
        entries = (self._entries_at(home).get(specifier) for home in self._homes)
        return next((specifier for entry in entries if entry and "path" not in entry), "")

    def needs_no_import(self, name: str) -> bool:
        return bool(self.package_of(name))

    # Crates

    @cached_property
    def _source(self) -> StandardSource | None:
        return toolchains.standard_source(self.disk)

    @cached_property
    def _standard_crates(self) -> list[Crate]:
        return [crate for name in STANDARD if (crate := self._in_sysroot(name))]

    def _in_sysroot(self, name: str) -> Crate | None:
        if self._source is None or name not in self.disk.folders(self._source.folder):
            return None
        folder = f"{self._source.folder}/{name}"
        return Crate(folder, name, self._source.version, name, f"{folder}/src/lib.rs")

    @cached_property
    def _homes(self) -> list[str]:
        """The folders of our manifests, the outermost first."""
        found = [p for p in self.tree.paths if posixpath.basename(p) == "Cargo.toml"]
        folders = {self.absolute(posixpath.dirname(path)) for path in found}
        return sorted(folders | {self.disk.root}, key=lambda folder: (folder.count("/"), folder))

    def _home_of(self, path: str) -> str:
        folders = ancestors(self.absolute(path))
        return next((folder for folder in folders if folder in self._homes), self.disk.root)

    @cached_property
    def _locks(self) -> list[Lock]:
        """A lock is often ignored by git, and may lie above the workspace."""
        found = (
            next((up for up in ancestors(home) if self.disk.is_file(f"{up}/Cargo.lock")), None)
            for home in self._homes
        )
        return [Lock(self.disk, each, self._store) for each in dict.fromkeys(found) if each]

    def _crate_of(self, path: str) -> Crate | None:
        if self._source and is_within(folder := self._source.folder, path):
            return self._in_sysroot(path[len(folder) + 1 :].partition("/")[0])
        if holder := self._store.holder(path):
            folders = [up for up in ancestors(path) if is_within(holder, up) and up[-3:] != ".rs"]
            # A checkout holds many crates. A registry's crate may hold its tests' manifests.
            inner = folders if "/git/checkouts/" in holder else [holder]
            return next(filter(None, map(self._store.crate_at, inner)), None)
        for vendor in (each for lock in self._locks for each in lock.vendors):
            if path.startswith(f"{vendor}/"):
                folder = f"{vendor}/{path[len(vendor) + 1 :].partition('/')[0]}"
                return self._store.crate_at(folder)
        return None

    def _dependency(self, folder: str, name: str) -> Crate | None:
        """The crate that the package in a folder knows by a name."""
        if (folder, name) not in self._named:
            self._named[folder, name] = self._find_dependency(folder, name)
        return self._named[folder, name]

    def _find_dependency(self, folder: str, name: str) -> Crate | None:
        entries = self._entries_at(folder)
        if name in STANDARD or (name in _IN_SYSROOT and name not in entries):
            return self._in_sysroot(name)
        if name not in entries and (not name.islower() or name in standard.PRIMITIVES):
            return None
        found = (lock.dependency(pin, entries, name) for lock, pin in self._users(folder))
        return next(found, None)

    def _users(self, folder: str) -> Iterator[tuple[Lock, Pin]]:
        if folder not in self._homes:
            crate = self._crate_of(folder)
            yield from self._pinned(crate) if crate else ()
            return
        name = str(table(self._manifest(folder), "package").get("name"))
        for lock in sorted(self._locks, key=lambda lock: -len(lock.folder)):
            if is_within(lock.folder, folder) and (pin := lock.pin(name)):
                yield lock, pin

    def _pinned(self, crate: Crate) -> Iterator[tuple[Lock, Pin]]:
        return ((k, pin) for k in self._locks if (pin := k.pin(crate.package, crate.version)))

    def _entries_at(self, folder: str) -> dict[str, Table]:
        if folder not in self._entries:
            above = map(self._manifest, ancestors(folder))
            self._entries[folder] = entries_of(self._manifest(folder), above)
        return self._entries[folder]

    def _manifest(self, folder: str) -> Table:
        if folder not in self._manifests:
            self._manifests[folder] = parse_toml(self.disk.manifest(f"{folder}/Cargo.toml"))
        return self._manifests[folder]
