"""Which installed file a Python import names, in the order that type checkers go by (PEP 561).

The standard library's stubs come with lodemap. After them come stub packages, and then the
packages themselves, where a stub beside a source is preferred.
"""

import builtins
import posixpath
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec

from lodemap_base.wording import counted
from lodemap_index.languages.installed import Disk, Installed, Library, is_within
from lodemap_index.languages.python import environments
from lodemap_index.languages.python.distributions import SitePackages, normal
from lodemap_index.languages.python.environments import Environment
from lodemap_index.languages.python.manifests import PythonProjects
from lodemap_index.languages.spec import FileTree, Language, Missing, is_library
from lodemap_index.lowering.manifests import upwards

_HOMES = {
    name: module
    for module, names in {
        "typing": "Any Type Callable NoReturn Never LiteralString TypedDict List Tuple Dict Set"
        " FrozenSet Deque DefaultDict Iterable Iterator Generator AsyncIterable AsyncIterator"
        " AsyncGenerator Awaitable Coroutine Collection Sequence MutableSequence Mapping"
        " MutableMapping NamedTuple TypeGuard TypeIs",
        "collections": "deque defaultdict",
        "types": "FunctionType",
        "pickle": "load loads",
        "copy": "copy deepcopy",
        "dataclasses": "replace",
        "functools": "partial reduce",
        "importlib": "import_module",
        "itertools": "chain cycle islice groupby product zip_longest",
        "queue": "Queue",
        "contextvars": "ContextVar",
        "_typeshed": "MaybeNone",
    }.items()
    for name in names.split()
}
"""Where the prelude's names are that need an import."""
_PROJECT_FILES = ("pyproject.toml", "setup.py", "Pipfile", "requirements.txt", "environment.yml")
_NOT_STANDARD = ("site-packages", "dist-packages")


class PythonInstalled(Installed):
    leads_to_source = True

    def __init__(self, tree: FileTree, language: Language, disk: Disk) -> None:
        super().__init__(tree, language, disk)
        spec = find_spec("typeshed_client")
        package = posixpath.dirname(disk.real(spec.origin)) if spec and spec.origin else ""
        self._stubs = f"{package}/typeshed"
        disk.never_changes(self._stubs)
        self._of_folder: dict[str, Environment | None] = {}
        self._sites: dict[str, SitePackages] = {}
        self._on_path: dict[Environment | None, list[SitePackages]] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier.startswith("."):
            found = self._relative(importer, specifier) if is_library(importer) else None
        else:
            found = self._absolute(self._environment_of(importer), specifier.split("."))
        return found or Missing.LIBRARY

    def child(self, module: str, name: str) -> str | None:
        is_package = "/__init__." in module or not module.endswith((".py", ".pyi"))
        names = [*self._names(module), name]
        return self._absolute(self._environment_of(module), names) if is_package else None

    def root_of(self, path: str) -> str | None:
        return self._placed(path)[0] or None

    def inner_path(self, path: str) -> str:
        return "/".join(self._names(path))

    def is_standard(self, path: str) -> bool:
        root, _, site = self._placed(path)
        return bool(root) and site is None

    def library_of(self, path: str) -> Library | None:
        root, _, site = self._placed(path)
        return site.library_of(path) if site else self._standard_library if root else None

    def libraries(self) -> Sequence[Library]:
        sites = [site for each in self._environments for site in self._sites_of(each)]
        return [self._standard_library, *(each for site in sites for each in site.libraries)]

    def dependents(self) -> Sequence[Library]:
        is_own = PythonProjects(self.tree).is_own
        sites = [site for each in self._environments for site in self._sites_of(each)]
        return [each for site in sites for each in site.requiring(is_own) if not is_own(each.name)]

    def library_named(self, name: str) -> Library | None:
        """By the name that it is installed under, or that of one of its modules."""
        found = super().library_named(normal(name))
        module = next((path for path, rest in self.readings(name) if not rest), None)
        if found is not None or module is None:
            return found
        source = self.implementation(module) or module
        place = posixpath.dirname(source) if "/__init__." in source else source
        owner = self.library_of(source)
        return owner and owner._replace(places=(place,))

    def environments(self) -> Sequence[str]:
        counts = {e.folder: sum(s.count for s in self._sites_of(e)) for e in self._environments}
        found = [f"{folder} ({counted(count, 'package')})" for folder, count in counts.items()]
        return [*found, "the standard library's stubs"]

    def advice(self) -> str:
        named = [p for p in self.disk.named if not environments.environment_at(self.disk, p)]
        if named:
            return f"{named[0]} is no Python environment; mend the setting that names it"
        if self._environments or not PythonProjects(self.tree).lists_dependencies:
            return ""
        return "install the dependencies in `.venv`, or name their environment in the settings"

    def package_of(self, specifier: str) -> str:
        top = specifier.partition(".")[0]
        return top if top.isidentifier() and top not in sys.stdlib_module_names else ""

    def standard(self, name: str) -> Sequence[str]:
        # The stub also imports names, which it does not pass on.
        return [f"{self._stubs}/builtins.pyi"] if name in vars(builtins) else []

    def home_of(self, name: str) -> Sequence[str]:
        if (home := _HOMES.get(name)) is None:
            return self.standard(name)
        homes = [home, "typing_extensions"] if home == "typing" else [home]
        return [module for each in homes if (module := self._module(self._stubs, [each]))]

    def readings(self, qualified: str) -> Iterator[tuple[str, Sequence[str]]]:
        names = qualified.split(".")
        places: Sequence[Environment | None] = self._environments
        for environment in places or [None]:
            for count in range(len(names), 0, -1):
                if module := self._absolute(environment, names[:count]):
                    yield module, names[count:]
        yield from ((module, names) for module in self.standard(names[0]) if names[1:])

    def implementation(self, path: str) -> str | None:
        if not path.endswith(".pyi"):
            return None
        names = self._names(path)
        if self.is_standard(path):
            folders = [self._standard_source] if self._standard_source else []
        else:
            folders = [site.folder for site in self._sites_of(self._environment_of(path))]
        found = (self._module(folder, names, (".py",)) for folder in folders)
        beside = path.removesuffix("i")
        return next((p for p in (beside, *found) if p and self.disk.is_file(p)), None)

    def is_walked(self, name: str) -> bool:
        return name.isidentifier() and name != "test"

    # Environments

    @cached_property
    def _environments(self) -> list[Environment]:
        """Those of the workspace's projects, the root's first."""
        homes = {posixpath.dirname(p) for p in self.tree.paths if p.endswith(_PROJECT_FILES)}
        found = (self._in_folder(home) for home in sorted({"", *homes}))
        return list(dict.fromkeys(filter(None, found)))

    def _environment_of(self, importer: str) -> Environment | None:
        if is_library(importer):
            return self._placed(importer)[1]
        folder = posixpath.dirname(importer)
        manifests = (f"{up}/{n}" for up in upwards(folder) for n in _PROJECT_FILES if up)
        home = next((posixpath.dirname(p) for p in manifests if p in self.tree.paths), "")
        # Scripts beside `backend/` have no environment but that one's.
        return self._in_folder(home) or next(iter(self._environments), None)

    def _in_folder(self, home: str) -> Environment | None:
        if home not in self._of_folder:
            disk, found = self.disk, None
            places = [
                *disk.named,
                *(p for up in upwards(home) for p in self._places_of_project(up)),
                *environments.places_above(disk),
                *environments.active_places(disk),
            ]
            for place in places:
                if found := environments.environment_at(disk, place.replace("\\", "/")):
                    break
            self._of_folder[home] = found
        return self._of_folder[home]

    def _places_of_project(self, folder: str) -> Iterator[str]:
        return environments.places_of_project(self.disk, self.absolute(folder))

    def _sites_of(self, environment: Environment | None) -> list[SitePackages]:
        if environment not in self._on_path:
            own = [self._site(folder) for folder in (environment.sites if environment else ())]
            added = [self._site(folder) for site in own for folder in site.added]
            self._on_path[environment] = list(dict.fromkeys(own + added))
        return self._on_path[environment]

    def _site(self, folder: str) -> SitePackages:
        return self._sites.setdefault(folder, SitePackages(self.disk, folder))

    @cached_property
    def _standard_source(self) -> str:
        """With no environment, any Python's source is better than none."""
        if self._environments:
            return self._environments[0].standard
        return self.disk.real(sysconfig.get_path("stdlib"))

    @cached_property
    def _standard_library(self) -> Library:
        own = "{}.{}".format(*sys.version_info)
        version = self._environments[0].version if self._environments else own
        return Library("python", version, (self._standard_source or self._stubs,), True)

    def _placed(self, path: str) -> tuple[str, Environment | None, SitePackages | None]:
        """The root that holds a path, if any; and whose it is, unless the standard library's."""
        if is_within(self._stubs, path):
            return self._stubs, None, None
        for environment in self._environments:
            for site in reversed(self._sites_of(environment)):
                if is_within(site.folder, path):
                    return site.folder, environment, site
        for environment in self._environments:
            for site in self._sites_of(environment):
                if place := next((p for p in site.editable.values() if is_within(p, path)), ""):
                    return place, environment, site
        source = self._standard_source
        top = path.removeprefix(f"{source}/").partition("/")[0].partition(".")[0]
        is_standard = source and is_within(source, path) and top not in _NOT_STANDARD
        return source if is_standard and self._module(self._stubs, [top]) else "", None, None

    # Modules

    def _names(self, path: str) -> list[str]:
        """The parts of a module's dotted name."""
        root, _, site = self._placed(path)
        base = posixpath.dirname(root) if site and root != site.folder else root
        top, *rest = path.removeprefix(f"{base}/").partition(".")[0].split("/")
        return [name for name in (top.removesuffix("-stubs"), *rest) if name != "__init__"]

    def _relative(self, importer: str, specifier: str) -> str | None:
        name, names = specifier.lstrip("."), self._names(importer)
        kept = len(names) - (len(specifier) - len(name)) + ("/__init__." in importer)
        names = names[:kept] + (name.split(".") if name else [])
        return self._absolute(self._environment_of(importer), names) if kept > 0 else None

    def _absolute(self, environment: Environment | None, names: list[str]) -> str | None:
        if not all(map(str.isidentifier, names)):
            return None
        top, *rest = names
        stub = self._module(self._stubs, names)
        # The stubs also cover modules that newer Pythons have left to packages.
        if stub and (top in sys.stdlib_module_names or top in ("_typeshed", "typing_extensions")):
            return stub
        sites = self._sites_of(environment)
        found = [self._module(site.folder, [f"{top}-stubs", *rest]) for site in sites]
        found += [self._module(site.folder, names) for site in sites]
        if not any(found):
            places = filter(None, (site.editable.get(top) for site in sites))
            found = [self._module(posixpath.dirname(place), names) for place in places]
        # A namespace package, which is a folder, gives way to any other.
        files = (path for path in found if path and path.endswith((".py", ".pyi")))
        return next(files, None) or next(filter(None, found), stub)

    def _module(
        self, folder: str, names: list[str], endings: Sequence[str] = (".pyi", ".py")
    ) -> str | None:
        disk = self.disk
        for name in names[:-1]:
            if name not in disk.folders(folder):
                return None
            folder = f"{folder}/{name}"
        base, is_folder = f"{folder}/{names[-1]}", names[-1] in disk.folders(folder)
        for ending in endings if is_folder else ():
            if f"__init__{ending}" in disk.files(base):
                return f"{base}/__init__{ending}"
        files = (base + ending for ending in endings if names[-1] + ending in disk.files(folder))
        return next(files, base if is_folder else None)
