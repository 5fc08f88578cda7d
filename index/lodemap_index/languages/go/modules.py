"""Which folder an import path names. A package is a folder together with a package name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection

from lodemap_index.languages.go.builds import is_named_for_elsewhere
from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing, Modules

OWN = " "
"""Starts the specifier of a file's own package, whose name follows."""

VARIANT = "!"
"""Among a file's packages, says that a constraint leaves it out of the usual build."""

_MODULE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
_IN_PRELUDE = ("iter", "slices", "maps", "sync/atomic")


class GoModules(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._files: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._packages = tree.files(language)
        for path, names in self._packages.items():
            for name in sorted(set(names) - {VARIANT}):
                self._files[posixpath.dirname(path)][name].append(path)
        self._modules = [
            (found[1], posixpath.dirname(path))
            for path in sorted(tree.paths)
            if posixpath.basename(path) == "go.mod" and (found := _MODULE.search(tree.text(path)))
        ]
        self._misnamed: dict[str, list[str]] = defaultdict(list)
        for folder in self._files:
            if (name := self._name_of(folder)) not in ("main", posixpath.basename(folder)):
                self._misnamed[name].append(folder)
        self._found: dict[tuple[str, str], str | Missing] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        key = posixpath.dirname(importer), specifier
        if specifier.startswith(OWN):
            return f"{PACKAGE}{key[0]}{specifier}"
        if key not in self._found:
            folder = next((f for f in self._folders(*key) if f in self._files), None)
            standard = PRELUDE if specifier in _IN_PRELUDE else Missing.LIBRARY
            self._found[key] = standard if folder is None else self._package(folder)
        return self._found[key]

    def child(self, module: str, name: str) -> str | None:
        """An import is known by its path's last part, which misses a package with another name."""
        folders = self._misnamed.get(name, ())
        return self._package(folders[0]) if len(folders) == 1 and module != PRELUDE else None

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        folder, _, name = package.removeprefix(PACKAGE).rpartition(OWN)
        return name, self._files[folder].get(name, ()) if folder in self._files else ()

    def is_variant(self, path: str) -> bool:
        return VARIANT in self._packages.get(path, ()) or is_named_for_elsewhere(path)

    def may_extend(self, path: str, declared_in: str) -> bool:
        return posixpath.dirname(path) == posixpath.dirname(declared_in)

    def _folders(self, here: str, specifier: str) -> list[str]:
        """Where an import may be: in a module of ours, vendored, or in a tree with no go.mod."""
        if specifier.startswith("."):
            return [posixpath.normpath(posixpath.join(here, specifier)).removeprefix(".")]
        around = [
            home for _, home in self._modules if f"{here}/".startswith(f"{home}/") or not home
        ]
        fitting = [
            (-len(name), home not in around, posixpath.join(home, specifier[len(name) + 1 :]))
            for name, home in self._modules
            if f"{specifier}/".startswith(f"{name}/")
        ]
        folders = [folder.rstrip("/") for *_, folder in sorted(fitting)]
        folders += [posixpath.join(home, "vendor", specifier) for home in reversed(around)]
        folders += [
            posixpath.join(home, specifier) for name, home in self._modules if name == "std"
        ]
        if not self._modules:
            inside = f"/{specifier}/".partition(f"/{self.tree.name}/")
            folders += [inside[2].rstrip("/")] if inside[0] and inside[1] else []
            folders += [
                f for f in self._files if "." in specifier and f"/{f}".endswith(f"/{specifier}")
            ]
        return folders

    def _name_of(self, folder: str) -> str:
        """Tests and generators share a folder with the package that importers get."""
        files = self._files[folder]
        return max(files, key=lambda n: (not n.endswith("_test"), n != "main", len(files[n])))

    def _package(self, folder: str) -> str:
        return f"{PACKAGE}{folder}{OWN}{self._name_of(folder)}"
