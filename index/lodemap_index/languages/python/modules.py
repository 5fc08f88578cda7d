"""Which file a Python import names, with no interpreter to ask for `sys.path`."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping

from lodemap_index.languages.python.manifests import PythonProjects
from lodemap_index.languages.python.notebooks import RUN
from lodemap_index.languages.spec import PRELUDE, FileTree, Language, Missing, Modules

_IN_PRELUDE = frozenset(
    {"abc", "asyncio", "builtins", "collections", "collections.abc", "contextlib", "copy"}
    | {"dataclasses", "enum", "functools", "importlib", "itertools", "pickle", "typing"}
    | {"typing_extensions", "weakref", "contextvars", "queue", "concurrent.futures"}
)
CONFTEST = "conftest "
"""Starts the specifier of a `conftest.py` above a file; how many nearer ones to skip follows."""

_ASIDE = re.compile(r"(?:^|/)(?:tests?|testing|testdata|fixtures|stubs|mocks|examples?|docs?)/")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing)/")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|conftest)\.py$")
_IN_NOTEBOOK = re.compile(r"(ipynb\.fs\.(?:full|defs)\.)?(.+)")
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
        self._projects = PythonProjects(tree)
        self._found: dict[tuple[str, str, bool], str | Missing | None] = {}
        self._mirrors: dict[str, bool] = {}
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
        folder = importer.rpartition("/")[0]
        if specifier.startswith(RUN):
            base = posixpath.normpath(posixpath.join(folder, specifier.removeprefix(RUN)))
            files = (base + ending for ending in ("", ".py", ".ipynb"))
            return next((path for path in files if path in self._paths), Missing.UNKNOWN)
        if specifier.startswith("."):
            return self._relative(folder, specifier)
        is_test = bool(_TEST_FILE.search(importer) or _TEST_FOLDER.search(importer))
        if (key := (folder, specifier, is_test)) not in self._found:
            self._found[key] = self._absolute(*key)
        found = self._found[key]
        if found is None and (named := _IN_NOTEBOOK.fullmatch(specifier)):
            path = posixpath.join(folder, named[2].replace(".", "/")) + ".ipynb"
            if path in self._paths and path != importer:
                # Only an import hook makes a module of it, and a tutorial may be `numpy.ipynb`.
                return path if named[1] else Missing.UNKNOWN
        return self._unexplained(importer, specifier) if found is None else found

    def broken_manifests(self, folder: str) -> Mapping[str, str]:
        return self._projects.problems(folder)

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

    def _absolute(self, folder: str, specifier: str, is_test: bool) -> str | Missing | None:
        names = specifier.split(".")
        standard = names[0] in sys.stdlib_module_names or specifier in _IN_PRELUDE
        namespace = None
        ours = False
        for root in self._search_path(folder, names[0], standard, is_test):
            if namespace and self._is_mirror(posixpath.join(root, names[0])):
                break
            found = self._module(root, names)
            if found is not None and found not in self._folders:
                return found
            namespace = namespace or found
            ours = ours or self._is_package(posixpath.join(root, names[0]))
        if standard:
            return PRELUDE if specifier in _IN_PRELUDE else Missing.LIBRARY
        if names[0] == self._root_name and self._is_package(""):
            return self._relative("", "." + ".".join(names[1:]))
        return namespace or (Missing.UNKNOWN if ours else None)

    def _unexplained(self, importer: str, specifier: str) -> Missing:
        """A program may put any folder on `sys.path`, so any module of that name could answer."""
        names = specifier.split(".")
        folder, top = importer.rpartition("/")[0], names[0]
        if self._projects.depends_on(folder, top):
            return Missing.LIBRARY
        # A build may give a package another name than its folder's, and so may a clone.
        is_in_root = bool(names[1:]) and self._is_package("") and self._module("", names[1:])
        if is_in_root or self._projects.is_own(top):
            return Missing.UNKNOWN
        homes = [
            home
            for home in self._homes.get(top, ())
            if self._module(home, names) not in (None, importer)
        ]
        if homes and self._projects.may_depend_on(folder, top):
            # The guess is enough only against a namesake that is unlikely to be on the path.
            homes = [home for home in homes if not self._within_package(home)]
        return Missing.UNKNOWN if homes else Missing.LIBRARY

    def _search_path(self, folder: str, top: str, standard: bool, is_test: bool) -> list[str]:
        """The likely roots with pytest's, which for other code than tests are a last resort."""
        roots = list(self._roots(folder, top, standard))
        if standard or top not in self._homes:
            return roots
        added = [root for root in self._projects.pythonpath(folder) if root in self._homes[top]]
        if is_test:
            # pytest puts a test's own folder before them.
            roots = [*(root for root in roots if root == folder), *added, *roots]
        elif added and not self._projects.may_depend_on(folder, top):
            roots += added
        if len(set(roots)) < 2:
            return roots
        return sorted(roots, key=lambda root: self._is_mirror(posixpath.join(root, top)))

    def _is_mirror(self, folder: str) -> bool:
        """Whether a folder holds the tests of a package of its name, and is not that package."""
        if _TEST_FOLDER.match(f"{posixpath.basename(folder)}/"):
            return False
        if folder not in self._mirrors:
            inside = [p for p in self._paths if p.startswith(f"{folder}/") and p.endswith(".py")]
            modules = [path for path in inside if not path.endswith("/__init__.py")]
            tests = sum(bool(_TEST_FILE.search(path)) for path in modules)
            is_mostly_tests = bool(_TEST_FOLDER.search(folder)) and tests * 2 >= len(modules)
            self._mirrors[folder] = tests > 0 and (tests == len(modules) or is_mostly_tests)
        return self._mirrors[folder]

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
