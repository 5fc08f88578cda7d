"""Which folder an import path names. A package is a folder together with a package name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from lodemap_index.languages.go import manifests, packages
from lodemap_index.languages.go.builds import is_named_for_elsewhere
from lodemap_index.languages.go.packages import OWN, UNNAMED
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import PRELUDE, FileTree, Language, Missing, Modules
from lodemap_index.lowering.manifests import join, upwards

VARIANT = "!"
"""Among a file's packages, says that a constraint leaves it out of the usual build."""

_STANDARD = word_set(
    "C archive bufio bytes cmp compress container context crypto database debug embed encoding"
    " errors expvar flag fmt go hash html image index io iter log maps math mime net os path plugin"
    " reflect regexp runtime slices sort strconv strings structs sync syscall testing text time"
    " unicode unique unsafe weak"
)
"""How the standard library's paths start. A module's need have no dot either."""
_IN_PRELUDE = ("iter", "slices", "maps", "sync/atomic")
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")


class GoModules(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._files: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._packages = tree.files(language)
        for path, names in self._packages.items():
            for name in sorted(set(names) - {VARIANT}):
                self._files[posixpath.dirname(path)][name].append(path)
        self._manifests = {
            path: manifests.parse(path, tree.text(path))
            for path in sorted(p for p in tree.paths if p.endswith(manifests.NAMES))
            if posixpath.basename(path) in manifests.NAMES
        }
        self.homes = [
            (manifest.module, posixpath.dirname(path))
            for path, manifest in self._manifests.items()
            if manifest.module
        ]
        self._replaced = [pair for each in self._manifests.values() for pair in each.replaced]
        self._replaced += [
            (name, home)
            for each in self._manifests.values()
            for name, place in each.redirected
            for module, home in self.homes
            if place == module or (_is_absolute(place) and place.endswith(f"/{home or tree.name}"))
        ]
        self._by_last_step: dict[str, list[str]] = defaultdict(list)
        for folder in self._files:
            self._by_last_step[posixpath.basename(folder) or tree.name].append(folder)
        self._found: dict[tuple[str, str], str | Missing] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        key = posixpath.dirname(importer), specifier
        if specifier.startswith(OWN):
            return packages.package(key[0], specifier.removeprefix(OWN))
        if specifier.startswith(UNNAMED):
            found = self.find(importer, specifier.removeprefix(UNNAMED))
            if isinstance(found, Missing):
                return found
            return Missing.LIBRARY if found == PRELUDE else found + UNNAMED
        if key not in self._found:
            folder = next((f for f in self._folders(*key) if f in self._files), None)
            self._found[key] = self._missing(*key) if folder is None else self._package(folder)
        return self._found[key]

    def child(self, module: str, name: str) -> str | None:
        return packages.held_by(module, name)

    def broken_manifests(self, folder: str) -> Mapping[str, str]:
        paths = [self._nearest(folder, name) for name in manifests.NAMES]
        return {p: cause for p in paths if p and (cause := self._manifests[p].problem)}

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        folder, name = packages.split(package)
        return name, self._files[folder].get(name, ()) if folder in self._files else ()

    def is_variant(self, path: str) -> bool:
        return VARIANT in self._packages.get(path, ()) or is_named_for_elsewhere(path)

    def may_extend(self, path: str, declared_in: str) -> bool:
        return posixpath.dirname(path) == posixpath.dirname(declared_in)

    def _folders(self, here: str, specifier: str) -> list[str]:
        """Where an import may be: in a module of ours, vendored, or in a tree with no go.mod."""
        if specifier.startswith("."):
            return [posixpath.normpath(posixpath.join(here, specifier)).removeprefix(".")]
        around = [home for _, home in self.homes if f"{here}/".startswith(f"{home}/") or not home]
        own = sorted(self.homes, key=lambda module: (module[1] not in around, module[1]))
        folders = _inside([*self._replacements(here), *own], specifier)
        folders += [posixpath.join(home, "vendor", specifier) for home in reversed(around)]
        folders += [posixpath.join(home, specifier) for name, home in self.homes if name == "std"]
        if not self.homes:
            inside = f"/{specifier}/".partition(f"/{self.tree.name}/")
            folders += [inside[2].rstrip("/")] if inside[0] and inside[1] else []
            folders += [
                f for f in self._files if "." in specifier and f"/{f}".endswith(f"/{specifier}")
            ]
        return folders

    def _replacements(self, here: str) -> list[tuple[str, str]]:
        """Those in force in a folder: its workspace's, its module's, then the other members'."""
        module, work = (self._nearest(here, name) for name in manifests.NAMES)
        used = self._manifests[work].members if work else []
        members = [join(join(posixpath.dirname(work), place), "go.mod") for place in used]
        paths = [work, module, *members] if module in members else [module]
        return [p for at in paths if at in self._manifests for p in self._manifests[at].replaced]

    def _missing(self, here: str, specifier: str) -> str | Missing:
        if specifier.partition("/")[0] in _STANDARD:
            return PRELUDE if specifier in _IN_PRELUDE else Missing.LIBRARY
        # Another module's replacement holds here too, whenever that module is the one built.
        if any(folder in self._files for folder in _inside(self._replaced, specifier)):
            return Missing.UNKNOWN
        module = self._nearest(here, "go.mod")
        required = self._manifests[module].required if module else {}
        if any(f"{specifier}/".startswith(f"{name}/") for name in required):
            return Missing.LIBRARY
        steps = [
            posixpath.basename(path) for path in (specifier, _MAJOR_VERSION.sub("", specifier))
        ]
        namesakes = {folder for step in steps for folder in self._by_last_step.get(step, ())}
        return Missing.UNKNOWN if namesakes - {here} else Missing.LIBRARY

    def _nearest(self, folder: str, name: str) -> str:
        return next((p for up in upwards(folder) if (p := join(up, name)) in self._manifests), "")

    def _name_of(self, folder: str) -> str:
        """Tests and generators share a folder with the package that importers get."""
        files = self._files[folder]
        return max(files, key=lambda n: (not n.endswith("_test"), n != "main", len(files[n])))

    def _package(self, folder: str) -> str:
        return packages.package(folder, self._name_of(folder))


def _is_absolute(place: str) -> bool:
    return place.startswith("/") or place[1:3] == ":/"


def _inside(modules: list[tuple[str, str]], specifier: str) -> list[str]:
    """A package's folder in each module that may hold it, those with the longest names first."""
    fitting = [(name, home) for name, home in modules if f"{specifier}/".startswith(f"{name}/")]
    fitting.sort(key=lambda module: -len(module[0]))
    return [join(home, specifier[len(name) + 1 :]) for name, home in fitting]
