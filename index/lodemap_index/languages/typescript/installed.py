"""Where TypeScript's and JavaScript's libraries are: `node_modules`, and the compiler's own.

An import is a package's (`node_modules.py`), or a module that some `.d.ts` file declares by name,
as those of `@types/node` do. The global names are those of the compiler's `lib.*.d.ts` files and of
the `@types` that any project of the workspace asks for (`projects.py`).
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.installed import Disk, Installed, Library, is_within
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import FileTree, Language, Missing, is_library
from lodemap_index.languages.typescript import declaration_files
from lodemap_index.languages.typescript.declaration_files import Declarations
from lodemap_index.languages.typescript.node_modules import (
    FOLDER,
    TYPED,
    UNTYPED,
    Endings,
    Mode,
    NodeModules,
    described_package,
    installed_name,
    is_package_name,
    package_around,
    parsed,
    types_package,
)
from lodemap_index.languages.typescript.packages import WorkspacePackages
from lodemap_index.languages.typescript.projects import Project, lib_name, projects
from lodemap_index.languages.typescript.specifiers import is_path, is_standard, split
from lodemap_index.lowering.manifests import Manifests, Table, join, strings, table, upwards
from lodemap_index.model.declarations import AMBIENT, WHOLE

_CONFIGS = ("tsconfig.json", "jsconfig.json")
_MOST_PROJECTS = 200
_MOST_DEPENDENCIES = 400
_MOST_GLOBAL_FILES = 2000
_DECLARATION = re.compile(r"\.d\.([cm]?)ts$")
_VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})[\w.+-]{0,60}")
_GENERATED = ("next-env.d.ts", "env.d.ts", "src/env.d.ts", "src/vite-env.d.ts")
"""Where frameworks refer to their global types."""
_ALIASES = word_set(
    "Pick Omit Partial Exclude Extract Parameters ConstructorParameters Function IterableIterator"
    " AsyncIterable AsyncIterableIterator AsyncGenerator ReadonlyArray ArrayLike ReadonlyMap"
    " ReadonlySet"
)
"""Those of the prelude that only come near the compiler's own, and so give way to them."""


class _Shared(NamedTuple):
    """The files that declare each global name and each module, or add to a module's file."""

    names: dict[str, list[str]]
    modules: dict[str, list[str]]
    additions: list[tuple[str, str]]


class ScriptInstalled(Installed):
    def __init__(self, tree: FileTree, language: Language, disk: Disk) -> None:
        super().__init__(tree, language, disk)
        self._packages, self._ours = NodeModules(disk), Manifests(tree)
        self._found: dict[tuple[str, str, Mode], str | None] = {}
        self._scanned: dict[str, Declarations] = {}
        self._configured: dict[str, list[Project]] = {}
        self._augmented: dict[str, list[str]] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        if not specifier:
            return importer if is_library(importer) else Missing.LIBRARY
        key = posixpath.dirname(importer), specifier, self._mode(importer)
        if key not in self._found:
            found = self._find(*key)
            self._found[key] = found if found and self.root_of(found) else None
        return self._found[key] or Missing.LIBRARY

    def root_of(self, path: str) -> str | None:
        package, disk = package_around(path), self.disk
        if package is None or not any(is_within(store, package) for store in self._roots(package)):
            return None
        if not disk.is_file(f"{package}/package.json"):
            return None
        # A package of the workspace's own is linked into `node_modules`, but is no library.
        return package if disk.real(package) == package else None

    def library_of(self, path: str) -> Library | None:
        package = self.root_of(path)
        return self._library(package) if package else None

    def inner_path(self, path: str) -> str:
        package = package_around(path) or ""
        return described_package(installed_name(package)) + path.removeprefix(package)

    def libraries(self) -> Sequence[Library]:
        named = [(store, name) for store in self._stores for name in self._packages.names(store)]
        found = [self._package([store], name) for store, name in named] + [self._compiler]
        return [self._library(package) for package in dict.fromkeys(found) if package]

    def library_named(self, name: str) -> Library | None:
        """With the package of its types, if it has one."""
        own = self._compiler if name == "typescript" else self._package(self._stores, name)
        found = [each for each in (own, self._package(self._stores, types_package(name))) if each]
        places = tuple(place for each in found for place in self._library(each).places)
        return self._library(found[0])._replace(places=places) if found else None

    def environments(self) -> Sequence[str]:
        found = [f"{s} ({len(self._packages.names(s))} packages)" for s in self._stores]
        if self._compiler:
            found.append(f"the lib files of TypeScript {self._library(self._compiler).version}")
        return found

    def advice(self) -> str:
        ours = WorkspacePackages(self._ours)
        for home in self._homes:
            if ours.lists_dependencies(home) and not self._stores_for(home):
                return f"install the dependencies of {join(home, 'package.json')} in `{FOLDER}`"
        if self._stores and not self._compiler:
            return "install `typescript`, whose files declare `Array`, `Promise` and the DOM"
        return ""

    def package_of(self, specifier: str) -> str:
        name = split(specifier)[0]
        return name if is_package_name(name) and not is_standard(specifier) else ""

    def standard(self, name: str) -> Sequence[str]:
        return [*self._of_compiler.names.get(name, ()), *self._of_types.names.get(name, ())]

    def global_names(self) -> list[str]:
        return [*self._of_compiler.names, *self._of_types.names]

    def importable(self) -> list[str]:
        """The installed packages, and the modules that those of types declare."""
        names = [name for store in self._stores for name in self._packages.names(store)]
        return [
            *map(described_package, names),
            *(m for m in self._of_types.modules if "*" not in m),
        ]

    def home_of(self, name: str) -> Sequence[str]:
        return () if name in _ALIASES else self._of_compiler.names.get(name, ())

    def readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        names = qualified.split(".")
        # In `lodash.debounce`, the dot may be the package's own.
        for count in range(min(len(names), 3), 0, -1):
            found = (
                self.find(join(home, "index.ts"), ".".join(names[:count])) for home in self._homes
            )
            for path in dict.fromkeys(each for each in found if isinstance(each, str)):
                spelled = ".".join(names[:count])
                is_declared = path in self._of_types.modules.get(spelled, ())
                yield path, [AMBIENT + spelled, *names[count:]] if is_declared else names[count:]
        yield from ((path, names) for path in self.standard(names[0]) if names[1:])

    def implementation(self, path: str) -> str | None:
        package, ending = self.root_of(path), _DECLARATION.search(path)
        if package is None or ending is None:
            return None
        folder, stem = posixpath.dirname(path), path[: ending.start()]
        mapping = parsed(self.disk.manifest(f"{path}.map"))
        base = join(folder, next(strings(mapping.get("sourceRoot")), ""))
        sources = [join(base, source) for source in strings(mapping.get("sources"))]
        candidates = [*(sources if len(sources) == 1 else ()), f"{stem}.{ending[1]}js"]
        inside = (each for each in candidates if is_within(package, each))
        return next(filter(self.disk.is_file, inside), None) or self._described(package, stem)

    def extenders(self, path: str, name: str) -> Sequence[str]:
        """For `WHOLE`, those that add to its package; for a declared module, all its parts."""
        if name.startswith(AMBIENT):
            bare = name.removeprefix(AMBIENT)
            added = [file for file, specifier in self._additions if specifier == bare]
            return [*self._of_types.modules.get(bare, [path]), *added]
        if name != WHOLE or (package := package_around(path)) is None:
            return (path,)
        if package not in self._augmented:
            entry = self._packages.module(package, "", Mode(compiler=self._version), TYPED)
            additions = dict.fromkeys([*self._shared([entry]).additions, *self._additions])
            self._augmented[package] = [
                file
                for file, specifier in additions
                if isinstance(target := self.find(file, specifier), str)
                and package_around(target) == package
            ]
        return self._augmented[package]

    def is_walked(self, name: str) -> bool:
        return name != FOLDER and super().is_walked(name)

    # Packages

    @cached_property
    def _homes(self) -> list[str]:
        """The folders of the workspace's projects, the outermost first."""
        names = (*_CONFIGS, "package.json")
        manifests = (path.rpartition("/") for path in self.tree.paths if path.endswith(names))
        homes = {"", *(home for home, _, name in manifests if name in names)}
        return sorted(homes, key=lambda home: (home.count("/"), home))[:_MOST_PROJECTS]

    @cached_property
    def _stores(self) -> list[str]:
        return list(dict.fromkeys(s for home in self._homes for s in self._stores_for(home)))

    @cached_property
    def _named(self) -> list[str]:
        """The settings may name a `node_modules`, or the folder that holds it."""
        places = [place.rstrip("/").removesuffix(f"/{FOLDER}") for place in self.disk.named]
        return list(filter(self.disk.is_folder, [f"{place}/{FOLDER}" for place in places]))

    def _stores_for(self, folder: str) -> list[str]:
        if is_library(folder):
            return self._packages.stores_above(package_around(folder) or folder)
        home = next((up for up in upwards(folder) if join(up, "package.json") in self._ours), "")
        return self._named + self._packages.stores_above(self.absolute(home))

    def _roots(self, package: str) -> Iterator[str]:
        """The folders whose packages may be read."""
        root = self.disk.root
        if is_within(root, package):
            yield from [root] if f"/{FOLDER}/" in package.removeprefix(root) else []
        else:
            yield from (r for r in map(self.disk.real, self._stores) if r.endswith(f"/{FOLDER}"))
            yield from filter(None, [self._global_compiler])

    def _package(self, stores: Iterable[str], name: str) -> str | None:
        found = self._packages.package(stores, name)
        return found if found and self.root_of(found) == found else None

    def _library(self, package: str) -> Library:
        name, version = installed_name(package), self._packages.manifest(package).get("version")
        is_valid = isinstance(version, str) and _VERSION.fullmatch(version)
        is_standard = name in ("typescript", "@types/node")
        return Library(name, str(version) if is_valid else "", (package,), is_standard)

    def _described(self, package: str, stem: str) -> str | None:
        """The JavaScript of a module whose declarations lie elsewhere."""
        name, mode = described_package(installed_name(package)), Mode()
        source = self._package([*self._stores_for(package), *self._stores], name)
        if source is None or package == self._compiler:
            return None
        is_entry = (self._packages.module(package, "", mode, TYPED) or "").startswith(f"{stem}.")
        inside = "" if is_entry else stem.removeprefix(f"{package}/")
        return self._packages.module(source, inside, mode, UNTYPED)

    # Imports

    def _mode(self, importer: str) -> Mode:
        folder = "" if is_library(importer) else posixpath.dirname(importer)
        project = self._projects_in(folder)[0]
        requires = importer.endswith((".cts", ".cjs"))
        if project.follows_node and not importer.endswith((".mts", ".mjs")):
            requires = requires or self._manifest_for(importer).get("type") != "module"
        return Mode("require" if requires else "import", project.reads_exports, self._version)

    def _manifest_for(self, importer: str) -> Table:
        if is_library(importer):
            return self._packages.manifest(package_around(importer) or "")
        paths = (join(up, "package.json") for up in upwards(posixpath.dirname(importer)))
        return self._ours.read(next((path for path in paths if path in self._ours), ""))

    def _find(self, folder: str, specifier: str, mode: Mode) -> str | None:
        package = package_around(folder) if is_library(folder) else None
        if is_path(specifier):
            path = join(folder, specifier) + ("/index" if specifier.endswith((".", "/")) else "")
            if package is None or not is_within(package, path):
                return None
            at = self._packages.at
            return at(path, mode, TYPED) or at(path, mode, UNTYPED)
        if specifier.startswith("#") and package is not None:
            entries = table(self._packages.manifest(package), "imports")
            targets = [t for t in self._packages.targets(entries, specifier, mode) if t[:1] != "#"]
            return next(filter(None, (self._find(package, t, mode) for t in targets)), None)
        if is_standard(specifier) and (declared := self._of_types.modules.get(specifier)):
            return declared[0]
        return (
            self._in_packages(folder, specifier, mode, TYPED)
            or next(iter(self._of_types.modules.get(specifier, ())), None)
            or self._in_packages(folder, specifier, mode, UNTYPED)
        )

    def _in_packages(self, folder: str, specifier: str, mode: Mode, endings: Endings) -> str | None:
        (name, inside), stores = split(specifier), self._stores_for(folder)
        # With pnpm, the types that a package needs are often only its user's.
        stores += self._stores if is_library(folder) else []
        for each in (name, types_package(name)) if endings is TYPED else (name,):
            package = self._package(stores, each)
            if package and (found := self._packages.module(package, inside, mode, endings)):
                return found
        return None

    # Projects

    def _projects_in(self, folder: str) -> list[Project]:
        if folder not in self._configured:
            configs = [path for name in _CONFIGS if (path := join(folder, name)) in self._ours]
            if configs:
                found = projects(self.absolute(configs[0]), self._config, self._config_in_package)
            elif folder:
                found = self._projects_in(posixpath.dirname(folder))
            else:
                found = [Project(self.disk.root, {})]
            self._configured[folder] = found
        return self._configured[folder]

    def _config(self, path: str) -> Table:
        if (inner := path.removeprefix(f"{self.disk.root}/")) in self._ours:
            return self._ours.read(inner) if path.endswith(".json") else {}
        return parsed(self.disk.manifest(path)) if path.endswith(".json") else {}

    def _config_in_package(self, folder: str, specifier: str) -> str | None:
        name, inside = split(specifier)
        package = self._packages.package(self._packages.stores_above(folder), name)
        return package and join(package, inside)

    @cached_property
    def _projects(self) -> list[Project]:
        """A root that has no config is no project, unless there is no other."""
        found = [project for home in self._homes for project in self._projects_in(home)]
        configured = [project for project in found if project.options]
        return list({id(project): project for project in configured or found}.values())

    # The compiler

    @cached_property
    def _compiler(self) -> str | None:
        own = (self._package([store], "typescript") for store in self._stores)
        return next(filter(self._has_libs, own), None) or self._global_compiler

    @cached_property
    def _global_compiler(self) -> str | None:
        disk, places = self.disk, []
        for program in filter(None, map(disk.program, ("tsc", "node"))):
            for folder in dict.fromkeys(map(posixpath.dirname, (disk.real(program), program))):
                prefix = posixpath.dirname(folder)
                places += [prefix, f"{prefix}/lib/{FOLDER}/typescript"]
                places.append(f"{folder}/{FOLDER}/typescript")
        found = (disk.real(place) for place in places if self._has_libs(place))
        return next((place for place in found if package_around(place) == place), None)

    def _has_libs(self, package: str | None) -> bool:
        return package is not None and self.disk.is_file(f"{package}/lib/lib.es5.d.ts")

    @cached_property
    def _version(self) -> tuple[int, int]:
        found = self._compiler and _VERSION.fullmatch(self._library(self._compiler).version)
        return (int(found[1]), int(found[2])) if found else Mode().compiler

    def _lib(self, name: str) -> str | None:
        file = f"lib.{name}.d.ts" if name else "lib.d.ts"
        folder = f"{self._compiler}/lib"
        return f"{folder}/{file}" if self._compiler and file in self.disk.files(folder) else None

    # Global names

    @cached_property
    def _of_compiler(self) -> _Shared:
        if self._compiler and self._version:  # An upgrade changes its manifest, which is now read.
            self.disk.never_changes(f"{self._compiler}/lib")
        names = dict.fromkeys(name for project in self._projects for name in project.libs)
        # The language's own come before the browser's, and so their parts are the first.
        ordered = sorted(names, key=lambda name: not name.startswith("es"))
        return self._shared(self._lib(name) or self._lib("esnext.full") for name in ordered)

    @cached_property
    def _of_types(self) -> _Shared:
        mode, entries = Mode(compiler=self._version), []
        for project in self._projects:
            home = project.folder.removeprefix(self.disk.root).removeprefix("/")
            wanted = project.types
            if wanted is None:
                stores = self._stores_for(home)
                wanted = [name for s in stores for name in self.disk.folders(f"{s}/@types")]
            for name in _GENERATED:
                text = self.disk.manifest(f"{project.folder}/{name}")
                references = declaration_files.references_of(text)
                wanted += [target for kind, target in references if kind == "types"]
            # Many a package refers to Node's, which brings them in whatever the config says.
            entries += [self._types(home, name, mode) for name in dict.fromkeys([*wanted, "node"])]
        shared = self._shared(entries)
        known = {path for paths in self._of_compiler.names.values() for path in paths}
        for paths in shared.names.values():
            paths[:] = [path for path in paths if path not in known]
        return shared

    def _types(self, folder: str, name: str, mode: Mode) -> str | None:
        own = self._in_packages(folder, f"@types/{name}", mode, TYPED)
        return own or self._in_packages(folder, name, mode, TYPED)

    def _shared(self, entries: Iterable[str | None]) -> _Shared:
        shared = _Shared(defaultdict(list), defaultdict(list), [])
        for path in self._with_references(entries):
            found = self._declarations(path)
            for name in dict.fromkeys(found.names):
                shared.names[name].append(path)
            for specifier in dict.fromkeys(found.modules):
                if found.is_module:
                    shared.additions.append((path, specifier))
                else:
                    shared.modules[specifier].append(path)
        return shared

    @cached_property
    def _additions(self) -> list[tuple[str, str]]:
        """A plug-in that a project depends on may add to another package's types."""
        named = dict.fromkeys(
            (home, name)
            for home in self._homes
            for kind in ("dependencies", "devDependencies")
            for name in table(self._ours.read(join(home, "package.json")), kind)
            if not name.startswith("@types/") and name != "typescript"
        )
        mode = Mode(compiler=self._version)
        packages = dict.fromkeys(self._package(self._stores_for(home), n) for home, n in named)
        listed = list(filter(None, packages))[:_MOST_DEPENDENCIES]
        entries = [self._packages.module(package, "", mode, TYPED) for package in listed]
        return list(dict.fromkeys(self._of_types.additions + self._shared(entries).additions))

    def _with_references(self, entries: Iterable[str | None]) -> list[str]:
        """In the compiler's order, where a file comes after those that it refers to."""
        found, seen = [], set[str]()
        pending = [(path, False) for path in entries if path][::-1]
        while pending and len(seen) < _MOST_GLOBAL_FILES:
            path, is_done = pending.pop()
            if is_done:
                found.append(path)
            elif path not in seen and self.root_of(path):
                seen.add(path)
                referred = [self._referred(path, *r) for r in self._declarations(path).references]
                pending += [(path, True), *((each, False) for each in referred[::-1] if each)]
        return found

    def _referred(self, path: str, kind: str, target: str) -> str | None:
        folder = posixpath.dirname(path)
        if kind == "lib":
            return self._lib(lib_name(target))
        if kind == "types" and not is_path(target):
            return self._types(folder, target, Mode(compiler=self._version))
        referred = join(folder, target)
        is_inside = is_within(package_around(path) or path, posixpath.dirname(referred))
        return self._packages.file(referred, TYPED) if is_inside else None

    def _declarations(self, path: str) -> Declarations:
        if path not in self._scanned:
            is_lib = path.startswith(f"{self._compiler}/lib/lib.")
            scan = declaration_files.of_compilers_lib if is_lib else declaration_files.declarations
            self._scanned[path] = scan(self.disk.manifest(path))
        return self._scanned[path]
