"""What a Python project's files say of its imports: its dependencies, and pytest's `pythonpath`."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lodemap_index.languages.spec import FileTree
from lodemap_index.lowering.manifests import Manifests, Table, join, strings, table, upwards

_PYTEST_FILES = {
    "pytest.toml": ("pytest",),
    ".pytest.toml": ("pytest",),
    "pytest.ini": ("pytest",),
    ".pytest.ini": ("pytest",),
    "pyproject.toml": ("tool", "pytest"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}
"""In the order in which pytest tries them, each with its section."""
_LISTS = (
    r"requirements/[^/]+\.(txt|in)|[^/]*requirements[^/]*\.(txt|in)"
    r"|pyproject\.toml|setup\.(cfg|py)|tox\.ini|Pipfile|environment\.ya?ml|(uv|poetry|pdm)\.lock"
)
_LISTS_DEPENDENCIES = re.compile(rf"(?:^|/)({_LISTS})$")
MANIFESTS = "|".join([_LISTS, *map(re.escape, _PYTEST_FILES)])

_REQUIREMENT = re.compile(r"""(?m)^[ \t]*(?:- +)?["']?([A-Za-z0-9][\w.-]*)(?![\w.:/+-])""")
_NAME = re.compile(r"""\bname\s*=\s*["']([\w.-]+)""")
_SETUP_LIST = re.compile(r"(?i)require\w*\s*=\s*(?=[\[({])")
_TOX_FACTORS = re.compile(r"(?m)^[^:\n]*: +")
_LITERAL_PART = re.compile(r"""#.*|("[^"\n]*"|'[^'\n]*')(\s*:)?|([\[({])|([\])}])""")
_AFFIX = re.compile(r"^(python_|py_?|django_)|(_python|_?py|_binary|_sdk)$")


class PythonProjects:
    def __init__(self, tree: FileTree) -> None:
        self._tree, self._manifests = tree, Manifests(tree)
        self._declared: dict[str, set[str]] = {}
        self._pythonpaths: dict[str, list[str]] = {}

    def pythonpath(self, folder: str) -> list[str]:
        """The folders that pytest adds to `sys.path` when it is run on a folder."""
        if folder not in self._pythonpaths:
            self._pythonpaths[folder] = self._read_pythonpath(folder)
        return self._pythonpaths[folder]

    def _read_pythonpath(self, folder: str) -> list[str]:
        for home in upwards(folder):
            for name, keys in _PYTEST_FILES.items():
                section = table(self._manifests.read(path := join(home, name)), *keys)
                if section or ("pytest" in name and path in self._manifests):
                    return [join(home, each) for each in _pythonpath(section)]
        return []

    def depends_on(self, folder: str, module: str) -> bool:
        """Whether a project around a folder declares a library of a module's name."""
        name = _normal(module)
        return any(name in self._declared_in(home) for home in upwards(folder))

    def may_depend_on(self, folder: str, module: str) -> bool:
        """Also one that it could be named after, as `yaml` is after PyYAML."""
        name = _normal(module)
        return any(
            name in each and name in (each, _AFFIX.sub("", each))
            for home in upwards(folder)
            for each in self._declared_in(home)
        )

    @property
    def lists_dependencies(self) -> bool:
        return any(map(self._declared_in, list(self._lists)))

    def is_own(self, module: str) -> bool:
        """Whether one of our projects has a module's name."""
        return _normal(module) in self._own_names

    def problems(self, folder: str) -> dict[str, str]:
        paths = [
            join(home, name) for home in upwards(folder) for name in (*_PYTEST_FILES, "Pipfile")
        ]
        return self._manifests.problems(paths)

    def _declared_in(self, home: str) -> set[str]:
        if home not in self._declared:
            listed = "\n".join(
                line for path in self._lists.get(home, ()) for line in self._requirements(path)
            )
            self._declared[home] = set(map(_normal, _REQUIREMENT.findall(listed))) - self._own_names
        return self._declared[home]

    def _requirements(self, path: str) -> Iterator[str]:
        """Lines that start with the name of a distribution."""
        name = posixpath.basename(path)
        if name == "pyproject.toml":
            yield from _in_pyproject(self._manifests.read(path))
        elif name == "setup.cfg":
            config = self._manifests.read(path)
            yield table(config, "options").get("install_requires", "")
            yield from strings(table(config, "options.extras_require"))
        elif name == "tox.ini":
            for section in self._manifests.read(path).values():
                yield _TOX_FACTORS.sub("", section.get("deps", ""))
        elif name == "setup.py":
            yield from _in_setup_script(self._tree.text(path))
        elif name == "Pipfile":
            for kind in "packages", "dev-packages":
                yield from table(self._manifests.read(path), kind)
        elif name.endswith(".lock"):
            yield from _NAME.findall(self._tree.text(path))
        else:
            yield self._tree.text(path)

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        """For each folder, the files that list its dependencies."""
        found = defaultdict(list)
        for path in self._tree.paths:
            if listing := _LISTS_DEPENDENCIES.search(path):
                found[path[: listing.start()]].append(path)
        return found

    @cached_property
    def _own_names(self) -> set[str]:
        """One of our projects may depend on another, which is no library for that."""
        names: list[object] = []
        for home in self._lists:
            project, setup = self._manifests.read(join(home, "pyproject.toml")), join(home, "setup")
            holders = table(project, "project"), table(project, "tool", "poetry")
            names += [holder.get("name") for holder in holders]
            names.append(table(self._manifests.read(f"{setup}.cfg"), "metadata").get("name"))
            if f"{setup}.py" in self._manifests:
                names += _NAME.findall(self._tree.text(f"{setup}.py"))[:1]
        return set(map(_normal, strings(names)))


def _pythonpath(section: Table) -> list[str]:
    value = (table(section, "ini_options") or section).get("pythonpath")
    try:
        return shlex.split(value) if isinstance(value, str) else list(strings(value))
    except ValueError:
        return []


def _in_pyproject(manifest: Table) -> Iterator[str]:
    project, poetry = table(manifest, "project"), table(manifest, "tool", "poetry")
    yield from strings([project.get("dependencies"), project.get("optional-dependencies")])
    yield from strings(manifest.get("dependency-groups"))
    yield from strings(table(manifest, "build-system").get("requires"))
    for tool in "uv", "pdm":
        yield from strings(table(manifest, "tool", tool).get("dev-dependencies"))
    yield from table(poetry, "dev-dependencies")
    for group in poetry, *table(poetry, "group").values():
        yield from table(group, "dependencies")


def _in_setup_script(text: str) -> Iterator[str]:
    """The strings in the literals given to `install_requires` and the like, but for their keys."""
    at = 0
    while start := _SETUP_LIST.search(text, at):
        depth = 0
        for part in _LITERAL_PART.finditer(text, start.end()):
            string, colon, opening, closing = part.groups()
            depth, at = depth + bool(opening) - bool(closing), part.end()
            if not depth:
                break
            if string and not colon:
                yield string[1:-1]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
