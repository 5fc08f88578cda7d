"""Which installed package a Go import names: the standard library's, or a required module's.

A library's own imports are found at the main module's versions, as the compiler finds them.
"""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from lodemap_index.languages.go import manifests, packages
from lodemap_index.languages.go.build_lists import (
    IMPORT_PATH,
    BuildList,
    GoModule,
    cached_at,
    prefixes,
)
from lodemap_index.languages.go.library_files import PREDECLARED, LibraryFiles, is_named_as_usual
from lodemap_index.languages.go.manifests import GoManifest
from lodemap_index.languages.go.packages import OWN, UNNAMED
from lodemap_index.languages.go.toolchains import GoEnvironment, Toolchain, release_order
from lodemap_index.languages.installed import Disk, Installed, Library, is_within
from lodemap_index.languages.spec import PACKAGE, FileTree, Language, Missing, is_library

_ITERATORS = ("Seq", "Seq2")
_NOT_IMPORTED = ("testdata", "vendor")


class GoInstalled(Installed):
    def __init__(self, tree: FileTree, language: Language, disk: Disk) -> None:
        super().__init__(tree, language, disk)
        self._environment, self._files = GoEnvironment(disk), LibraryFiles(disk)
        self._found: dict[tuple[str, str], str | Missing] = {}
        self._build_of_folder: dict[str, BuildList | None] = {}
        self._build_at: dict[str, BuildList] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        folder = posixpath.dirname(importer)
        if specifier.startswith(OWN):
            # A file outside the usual build has its own view of its package.
            place = folder if self._files.is_usual(importer) else f"{importer}/"
            return packages.package(place, specifier.removeprefix(OWN))
        if specifier.startswith(UNNAMED):
            found = self.find(importer, specifier.removeprefix(UNNAMED))
            return Missing.LIBRARY if isinstance(found, Missing) else found + UNNAMED
        if (key := (self.absolute(folder), specifier)) not in self._found:
            self._found[key] = self._imported(key[0], specifier, is_library(importer))
        return self._found[key]

    def child(self, module: str, name: str) -> str | None:
        return packages.held_by(module, name)

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        return packages.split(package)[1], ()

    def parts_for(self, package: str, name: str) -> tuple[str, Collection[str]]:
        place, own = packages.split(package)
        if own.endswith(UNNAMED):
            return own, ()
        asker = place.removesuffix("/") if place.endswith("/") else ""
        return own, self._files.declaring(posixpath.dirname(asker) or place, own, name, asker)

    def is_variant(self, path: str) -> bool:
        return not path.startswith(PACKAGE) and not self._files.is_usual(path)

    def extenders(self, path: str, name: str) -> Sequence[str]:
        return self._files.extending(path, name)

    def implementation(self, path: str) -> str | None:
        return self._files.front(*packages.split(path)) if path.startswith(PACKAGE) else None

    def standard(self, name: str) -> Sequence[str]:
        return self._standard_packages("builtin") if name in PREDECLARED else ()

    def home_of(self, name: str) -> Sequence[str]:
        return self._standard_packages("iter") if name in _ITERATORS else self.standard(name)

    def root_of(self, path: str) -> str | None:
        return self._placed(path)[0] or None

    def library_of(self, path: str) -> Library | None:
        return self._placed(packages.split(path)[0] if path.startswith(PACKAGE) else path)[1]

    def libraries(self) -> Sequence[Library]:
        found = (build.installed(name) for build in self._builds for name in build.required)
        modules = [_library(module) for module in dict.fromkeys(found) if module]
        return [self._standard_library, *modules] if self._standard_library else modules

    def library_named(self, name: str) -> Library | None:
        """A module or a package, by its path or by the end of that."""
        paths = [name, *self._unabbreviated(name)]
        for path in paths:
            for module in filter(None, (b.installed(path) for b in self._builds)):
                return _library(module)
            for package in self._packages(path):
                if owner := self.library_of(package):
                    return owner._replace(places=(packages.split(package)[0],))
        return super().library_named(name)

    def sources(self, library: Library) -> list[str]:
        return list(filter(is_named_as_usual, super().sources(library)))

    def is_walked(self, name: str) -> bool:
        return not name.startswith((".", "_")) and name not in _NOT_IMPORTED

    def readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        for path, names in _cuts(qualified):
            yield from ((package, names) for package in self._packages(path))

    def loose_readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        for short, names in _cuts(qualified):
            for path in self._unabbreviated(short):
                yield from ((package, names) for package in self._packages(path))

    def environments(self) -> Sequence[str]:
        toolchain, cache = self._toolchain, self._environment.cache
        found = [f"{b.vendor} ({len(b.vendored)} modules)" for b in self._builds if b.vendor]
        count = sum(bool(cached_at(cache, each.places[0])) for each in self.libraries())
        if count:
            found.append(f"{cache} ({count} modules)")
        if toolchain:
            found.append(f"{toolchain.folder} (Go {toolchain.version or 'of no release'})")
        return found

    def advice(self) -> str:
        if self._toolchain is None:
            return "install Go, or name its folder in GOROOT or in the settings"
        for build in self._builds:
            for path, manifest in build.manifests.items():
                wanted = [name for name in manifest.required if name not in manifest.indirect]
                if any(name not in build.places and not build.installed(name) for name in wanted):
                    folder = posixpath.relpath(posixpath.dirname(path), self.disk.root)
                    return "run `go mod download`" + ("" if folder == "." else f" in {folder}")
        return ""

    def package_of(self, specifier: str) -> str:
        required = (n for n in prefixes(specifier) if any(n in b.required for b in self._builds))
        return next(required, specifier if "." in specifier.partition("/")[0].strip(".") else "")

    # Imports

    def _imported(self, folder: str, path: str, is_theirs: bool) -> str | Missing:
        if not IMPORT_PATH.fullmatch(path):
            return Missing.LIBRARY
        source = self._toolchain.source if self._toolchain else ""
        if is_theirs and source and is_within(source, folder):
            top = f"{source}/cmd" if is_within(f"{source}/cmd", folder) else source
            found = self._standard_packages(path) or self._package_in(f"{top}/vendor/{path}")
            return found[0] if found else Missing.LIBRARY
        if found := self._standard_packages(path):
            return found[0]
        build = self._user_of(folder) if is_theirs else self._build_of(folder)
        if build is None:
            return Missing.LIBRARY
        # A dependency may import a module of ours, whose copies are not what is built.
        holder = next((n for n in prefixes(path) if n in build.required or n in build.places), "")
        if build.is_ours(holder):
            return Missing.UNKNOWN if is_theirs else Missing.LIBRARY
        return next((p for f in build.package(path) for p in self._package_in(f)), Missing.LIBRARY)

    def _standard_packages(self, path: str) -> list[str]:
        if self._toolchain is None or "." in path.partition("/")[0]:
            return []
        return self._package_in(f"{self._toolchain.source}/{path}")

    def _package_in(self, folder: str) -> list[str]:
        name = self._files.package_in(folder) if self.root_of(folder) else ""
        return [packages.package(folder, name)] if name else []

    def _packages(self, path: str) -> list[str]:
        """What an import path means to any of the workspace's modules."""
        homes = [posixpath.dirname(p) for build in self._builds for p in build.manifests]
        found = (self._imported(home, path, False) for home in homes or [self.disk.root])
        return [each for each in dict.fromkeys(found) if not isinstance(each, Missing)]

    def _unabbreviated(self, short: str) -> list[str]:
        """The import paths that `http`, `gin` or `gin/binding` may be short for."""
        first, slash, rest = short.partition("/")
        listed = [manifest for build in self._builds for manifest in build.manifests.values()]
        direct = [name for each in listed for name in each.required if name not in each.indirect]
        indirect = [name for each in listed for name in each.required]
        paths = dict.fromkeys([*direct, *self._standard_paths, *indirect])
        return [
            path + slash + rest
            for path in paths
            if first in (packages.likely_name(path), posixpath.basename(path))
        ]

    @cached_property
    def _standard_paths(self) -> list[str]:
        """The shortest first."""
        if self._toolchain is None:
            return []
        found = [""]
        for above in found:
            names = self.disk.folders(f"{self._toolchain.source}/{above}")
            found += [
                f"{above}{name}/"
                for name in names
                if self.is_walked(name) and name not in ("cmd", "internal") and above.count("/") < 3
            ]
        return [path.rstrip("/") for path in found[1:]]

    # Places

    def _placed(self, path: str) -> tuple[str, Library | None]:
        """The root that holds a path, if any, and whose it is."""
        if (standard := self._standard_library) and is_within(standard.places[0], path):
            return standard.places[0], standard
        if module := cached_at(self._environment.cache, path):
            return module.folder, _library(module)
        for build in self._builds:
            if build.vendor and is_within(build.vendor, path):
                names = prefixes(path.removeprefix(f"{build.vendor}/"))
                module = next((build.installed(n) for n in names if n in build.vendored), None)
                return (build.vendor, _library(module)) if module else ("", None)
        if is_within(self.disk.root, path):
            return "", None
        held = [(b, n) for b in self._builds for n, at in b.places.items() if is_within(at, path)]
        modules = filter(None, (build.module(name) for build, name in held))
        module = max(modules, key=lambda each: len(each.folder), default=None)
        return (module.folder, _library(module)) if module else ("", None)

    @cached_property
    def _toolchain(self) -> Toolchain | None:
        """One for the workspace, as `error` is to be one type."""
        listed = [manifest for build in self._builds for manifest in build.manifests.values()]
        wanted = [release for each in listed for release in each.releases]
        return self._environment.toolchain(max(wanted, key=release_order, default=""))

    @cached_property
    def _standard_library(self) -> Library | None:
        found = self._toolchain
        return found and Library("go", found.version, (found.source,), True)

    # Builds

    @cached_property
    def _builds(self) -> list[BuildList]:
        """Those of the workspace's modules, the outermost first."""
        homes = [posixpath.dirname(path) for path in self._ours if path.endswith("/go.mod")]
        homes.sort(key=lambda home: (home.count("/"), home))
        return list(dict.fromkeys(filter(None, map(self._build_of, [self.disk.root, *homes]))))

    @cached_property
    def _ours(self) -> dict[str, GoManifest]:
        named = [path for path in self.tree.paths if path.endswith(manifests.NAMES)]
        return {
            self.absolute(path): manifests.parse(path, self.tree.text(path))
            for path in named
            if posixpath.basename(path) in manifests.NAMES
        }

    def _user_of(self, folder: str) -> BuildList | None:
        """The first build that has a library's folder."""
        builds = self._builds
        if len(builds) > 1:
            root, library = self._placed(folder)
            for build in builds:
                if root == build.vendor or root in build.places.values():
                    return build
            for build in builds:
                if library and library[:2] in map(build.selected, build.required):
                    return build
        return builds[0] if builds else None

    def _build_of(self, folder: str) -> BuildList | None:
        if folder not in self._build_of_folder:
            path = self._nearest(folder, "go.mod")
            self._build_of_folder[folder] = self._build_with(path) if path else None
        return self._build_of_folder[folder]

    def _build_with(self, path: str) -> BuildList:
        stated = self._environment.setting("GOWORK").replace("\\", "/")
        work = stated if stated not in ("", "auto") else self._nearest(path, "go.work")
        top, paths = path, [path]
        if work.endswith(".work"):
            used = (manifests.beside(work, f"{place}/go.mod") for place in self._read(work).members)
            if path in (members := list(used)):
                top, paths = work, [work, *members]
        if top not in self._build_at:
            read = {each: self._read(each) for each in paths}
            made = BuildList(self.disk, self._environment, posixpath.dirname(top), read)
            self._build_at.setdefault(top, made)
        return self._build_at[top]

    def _nearest(self, place: str, name: str) -> str:
        """A workspace may be one folder of a module, whose manifest then lies above it."""
        for folder in prefixes(place):
            path = f"{folder}/{name}"
            is_inside = is_within(self.disk.root, folder)
            # A go.work is often one that git ignores.
            may_be_unlisted = not is_inside or (folder == self.disk.root and name == "go.work")
            if path in self._ours or (may_be_unlisted and self.disk.is_file(path)):
                return path
        return ""

    def _read(self, path: str) -> GoManifest:
        return self._ours.get(path) or manifests.parse(path, self.disk.manifest(path))


def _library(module: GoModule) -> Library:
    return Library(module.name, module.version, (module.folder,))


def _cuts(qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
    """A path may have dots of its own, even in its last step: `gopkg.in/yaml.v3.Node`."""
    start, slash, last = qualified.rpartition("/")
    names = last.split(".")
    for count in range(1, len(names) + 1):
        yield start + slash + ".".join(names[:count]), names[count:]
