"""The projects of a workspace, which of them owns a file, and which need which."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "python", "node", "go", "cargo", "maven", "gradle", "dotnet", "ruby", "php", "cmake", "other"
]
Read = Callable[[str], str]
"""The text of a file of the workspace; empty if there is none."""

_KINDS: dict[Kind, str] = {
    "python": "py pyi",
    "node": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "cargo": "rs",
    "maven": "java kt scala",
    "dotnet": "cs",
    "ruby": "rb rake ru",
    "php": "php phtml",
    "cmake": "c h cc cpp cxx c++ hh hpp hxx inl ipp cu cuh m mm",
}
_SAME_LANGUAGE: dict[Kind | None, Kind] = {"gradle": "maven"}
_BY_EXTENSION = {ending: kind for kind, endings in _KINDS.items() for ending in endings.split()}
_BUILD_FILES: dict[Kind, re.Pattern[str]] = {
    "python": re.compile(
        r"pyproject\.toml|setup\.(py|cfg)|\.?(tox|pytest)\.(ini|toml)|(uv|poetry|pdm|pixi)\.lock"
        r"|Pipfile(\.lock)?|pylock.*\.toml|.*(requirements|constraints).*\.(txt|in)"
        r"|\.python-version"
    ),
    "node": re.compile(
        r"package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml"
        r"|bun\.lockb?|[tj]sconfig.*\.json|(jest|vite|vitest|babel)\.(config|workspace|setup)\..*"
        r"|\.babelrc|\.npmrc|\.nvmrc"
    ),
    "go": re.compile(r"go\.(mod|sum|work|work\.sum)"),
    "cargo": re.compile(r"Cargo\.(toml|lock)|build\.rs|rust-toolchain(\.toml)?"),
    "maven": re.compile(r"pom\.xml"),
    "dotnet": re.compile(
        r"(?i).*\.(csproj|slnx?|props|targets)|global\.json|nuget\.config|packages\.lock\.json"
    ),
    "gradle": re.compile(
        r".+\.gradle(\.kts)?|gradle(-wrapper)?\.properties|gradle\.lockfile|.+\.versions\.toml"
    ),
    "ruby": re.compile(r"Gemfile(\.lock)?|gems\.(rb|locked)|.+\.gemspec|\.rspec"),
    "php": re.compile(r"composer\.(json|lock)|phpunit(\.dist)?\.xml(\.dist)?"),
    "cmake": re.compile(r"CMakeLists\.txt|.+\.cmake|CMake(User)?Presets\.json"),
    "other": re.compile(r"(GNU)?[Mm]akefile"),
}


class Commands(Struct, frozen=True, omit_defaults=True):
    """What a repository's settings say of a project."""

    runner: str = ""
    test: tuple[str, ...] = ()
    report: str = ""
    build: tuple[str, ...] = ()


class Project(Struct, frozen=True, omit_defaults=True):
    folder: str
    """Empty for the root."""
    kind: Kind
    manifest: str = ""
    name: str = ""
    """What others need it by."""
    needs: tuple[str, ...] = ()
    """The names, or the manifests, of what it depends on."""
    label: str = ""
    """What answers call it: its folder or, if another project shares that, its manifest."""
    commands: Commands = Commands()
    has_tests: bool = False
    """Whether its manifest or its layout shows tests, which may be in no indexed language."""

    def is_written_in(self, kind: Kind | None) -> bool:
        """Whether files of some kind are its own. A configured project has any."""
        own, given = (_SAME_LANGUAGE.get(each, each) for each in (self.kind, kind))
        return own in (given, "other")

    def holds(self, path: str) -> bool:
        return not self.folder or path == self.folder or path.startswith(f"{self.folder}/")


def kind_of_source(path: str) -> Kind | None:
    return _BY_EXTENSION.get(path.rpartition(".")[2])


@lru_cache(maxsize=1 << 16)
def kind_of_build_file(path: str) -> Kind | None:
    folder, name = posixpath.split(path)
    if posixpath.basename(folder) == "requirements":
        name = f"requirements-{name}"
    return next((kind for kind, names in _BUILD_FILES.items() if names.fullmatch(name)), None)


def above(folder: str) -> list[str]:
    """A folder and those around it, up to the root."""
    steps = folder.split("/") if folder else []
    return ["/".join(steps[:depth]) for depth in range(len(steps), -1, -1)]


class Projects:
    def __init__(self, found: Sequence[Project]) -> None:
        self.all = found
        self._by_folder: dict[str, list[Project]] = {}
        self._needed: dict[Project, list[Project]] = {project: [] for project in found}
        self._users: dict[Project, list[Project]] = {project: [] for project in found}
        named: dict[tuple[Kind, str], list[Project]] = {}
        for project in found:
            self._by_folder.setdefault(project.folder, []).append(project)
            for name in filter(None, (project.name, project.manifest)):
                named.setdefault((project.kind, name), []).append(project)
        for project in found:
            for name in project.needs:
                for needed in named.get((project.kind, name), ()):
                    self._needed[project].append(needed)
                    self._users[needed].append(project)

    def owners(self, path: str) -> list[Project]:
        """The nearest project in a file's language; failing that, those of the nearest folder."""
        kind = kind_of_build_file(path) or kind_of_source(path)
        folders = [self._by_folder.get(folder, []) for folder in above(posixpath.dirname(path))]
        for projects in folders:
            if fitting := [project for project in projects if project.is_written_in(kind)]:
                if fitting[0].kind != "cmake":
                    return fitting
                # C may also be an extension of the project around it.
                around = ([p for p in each if p not in fitting] for each in folders)
                return [*fitting, *next(filter(None, around), [])]
        return next(filter(None, folders), [])

    def dependents(self, projects: Iterable[Project]) -> list[Project]:
        return _reached(projects, self._users)

    def dependencies(self, projects: Iterable[Project]) -> list[Project]:
        return _reached(projects, self._needed)


def _reached(starts: Iterable[Project], edges: dict[Project, list[Project]]) -> list[Project]:
    """Nearest first, and without the starts."""
    found = list(dict.fromkeys(starts))
    given = len(found)
    for project in found:
        found += [other for other in dict.fromkeys(edges[project]) if other not in found]
    return found[given:]
