"""Which file a Python import names, with no interpreter to ask for `sys.path`."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from lodemap_index.languages.spec import PRELUDE, FileTree, Language, Missing, Modules

_IN_PRELUDE = frozenset(
    {"abc", "asyncio", "builtins", "collections", "collections.abc", "contextlib", "copy"}
    | {"dataclasses", "enum", "functools", "importlib", "itertools", "pickle", "typing"}
    | {"typing_extensions", "weakref", "contextvars", "queue", "concurrent.futures"}
)
CONFTEST = "conftest "
"""Starts the specifier of a `conftest.py` above a file; how many nearer ones to skip follows."""

_ASIDE = re.compile(r"(?:^|/)(?:tests?|testing|testdata|fixtures|stubs|mocks|examples?|docs?)/")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib", "python")


class PythonModules(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._paths = tree.paths
        self._root_name = tree.name
        self._folders: set[str] = set()
        self._homes: dict[str, set[str]] = defaultdict(set)
        """For a name, the folders that hold a module or a folder so named."""
        self._found: dict[tuple[str, str], str | Missing] = {}
        for path in tree.paths:
            if path.endswith((".py", ".pyi")):
                folder, _, name = path.rpartition("/")
                self._homes[name.rpartition(".")[0]].add(folder)
                while folder and folder not in self._folders:
                    self._folders.add(folder)
                    folder, _, name = folder.rpartition("/")
                    self._homes[name].add(folder)

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier.startswith(CONFTEST):
            return self._conftest(importer, int(specifier.removeprefix(CONFTEST)))
        key = importer.rpartition("/")[0], specifier
        if key not in self._found:
            relative = specifier.startswith(".")
            self._found[key] = self._relative(*key) if relative else self._absolute(*key)
        return self._found[key]

    def child(self, module: str, name: str) -> str | None:
        if module == PRELUDE:
            return PRELUDE if name == "abc" else None
        folder, _, file = module.rpartition("/")
        if file in ("__init__.py", "__init__.pyi"):
            return self._module(folder, [name])
        return self._module(module, [name]) if module in self._folders or not module else None

    def _conftest(self, importer: str, skipped: int) -> str | Missing:
        steps = importer.split("/")[:-1]
        above = dict.fromkeys("/".join(steps[:n]) for n in range(len(steps), -1, -1))
        found = [p for f in above if (p := posixpath.join(f, "conftest.py")) in self._paths]
        found = [path for path in found if path != importer]
        return found[skipped] if skipped < len(found) else Missing.LIBRARY

    def _relative(self, folder: str, specifier: str) -> str | Missing:
        name = specifier.lstrip(".")
        for _ in range(len(specifier) - len(name) - 1):
            if not folder:
                return Missing.LIBRARY
            folder = folder.rpartition("/")[0]
        found = self._module(folder, name.split(".") if name else [])
        return Missing.UNKNOWN if found is None else found

    def _absolute(self, folder: str, specifier: str) -> str | Missing:
        names = specifier.split(".")
        standard = names[0] in sys.stdlib_module_names or specifier in _IN_PRELUDE
        namespace = None
        ours = False
        for root in self._roots(folder, names[0], standard):
            found = self._module(root, names)
            if found is not None and found not in self._folders:
                return found
            namespace = namespace or found
            ours = ours or self._is_package(posixpath.join(root, names[0]))
        if standard:
            return PRELUDE if specifier in _IN_PRELUDE else Missing.LIBRARY
        if names[0] == self._root_name and self._is_package(""):
            return self._relative("", "." + ".".join(names[1:]))
        return namespace or (Missing.UNKNOWN if ours else Missing.LIBRARY)

    def _roots(self, folder: str, top: str, standard: bool) -> Iterator[str]:
        """The folders that could be on `sys.path` and hold `top`, likeliest first."""

        def shared(home: str) -> int:
            return len(posixpath.commonpath([f"/{home}", f"/{folder}"]).rstrip("/"))

        for home in sorted(self._homes.get(top, ()), key=lambda h: (-shared(h), len(h), h)):
            above = not home or f"{folder}/".startswith(f"{home}/")
            aside = _ASIDE.search(f"{home}/")
            if aside and not f"{folder}/".startswith(f"{home}/"[: aside.end()]):
                continue  # A test's stand-in for a library is not on the path of other code.
            if standard:
                # A namesake deep inside a package does not shadow the standard library.
                if above and home in ("", folder) and not self._within_package(home):
                    yield home
            elif self._is_package(home):
                if not home or (above and self._is_project(home)):
                    yield home
            elif (
                above
                or self._is_project(home)
                or (self._is_package(f"{home}/{top}") and not self._within_package(home))
            ):
                yield home

    def _module(self, folder: str, names: list[str]) -> str | None:
        base = posixpath.join(folder, *names)
        inits = [posixpath.join(base, name) for name in ("__init__.py", "__init__.pyi")]
        for path in inits + ([f"{base}.py", f"{base}.pyi"] if names else []):
            if path in self._paths:
                return path
        return base if base in self._folders or not base else None

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self._paths

    def _within_package(self, folder: str) -> bool:
        while folder and not self._is_package(folder):
            folder = folder.rpartition("/")[0]
        return self._is_package(folder)

    def _is_project(self, folder: str) -> bool:
        if folder.rpartition("/")[2] in _SOURCE_FOLDERS and not self._within_package(folder):
            return True
        return any(posixpath.join(folder, name) in self._paths for name in _PROJECT_FILES)
