"""Find projects by reading their manifests. Nothing is run."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any
from xml.etree import ElementTree

from msgspec.structs import replace

from lodemap_base import msbuild
from lodemap_verify import other_manifests
from lodemap_verify.projects import Commands, Kind, Project, Projects, kind_of_source
from lodemap_verify.projects import Read as Read

_Facts = tuple[str, list[str]]
"""A project's name, and what it needs."""

_SAMPLES = re.compile(r"(^|/)(testdata|test_data|fixtures?|__fixtures__|node_modules)/")
_FOLDER = attrgetter("folder")
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*")
_MALFORMED = (ValueError, TypeError, AttributeError, RecursionError, ElementTree.ParseError)


def discover(paths: Collection[str], read: Read, configured: Mapping[str, Commands]) -> Projects:
    found: dict[tuple[str, str], Project] = {}
    for path in sorted(paths):
        folder, name = posixpath.split(path)
        known = _READERS.get(".csproj" if name.endswith(".csproj") else name)
        if known is None or _SAMPLES.search(path):
            continue
        kind, reader = known
        try:
            title, needs = reader(path, read(path))
        except _MALFORMED:
            title, needs = "", []  # Its own tools will say what is wrong with it.
        key = folder, name if kind == "dotnet" else kind
        if key not in found or not found[key].name:
            found[key] = Project(folder, kind, path, title, tuple(needs))
    others = other_manifests.found([path for path in paths if not _SAMPLES.search(path)], read)
    projects = [*found.values(), *_implied(paths, [*found.values(), *others])]
    projects += other_manifests.standing_alone(others, projects)
    for folder, commands in configured.items():
        projects = _configured(projects, others, folder, commands)
    by_folder = groupby(sorted(projects, key=_FOLDER), _FOLDER)
    groups = (list(group) for _, group in by_folder)
    return Projects([_labelled(project, group) for group in groups for project in group])


def _configured(
    projects: list[Project], others: list[Project], folder: str, commands: Commands
) -> list[Project]:
    """A `test` command takes the place of the runners that its folder's manifests would give."""
    kind = KIND_OF_RUNNER.get(commands.runner)
    if commands.test and not kind:
        place = Project(folder, "other")
        is_alone = all(p.folder != folder or p in others for p in projects)
        replaced = [p for p in others if p.folder == folder or (is_alone and place.holds(p.folder))]
        projects = [project for project in projects if project not in replaced]
    if kind == "gradle":
        projects = [p for p in projects if (p.folder, p.kind) != (folder, "maven")]
    known = [*projects, *(others if kind else [])]
    fitting = [p for p in known if p.folder == folder and kind in (None, p.kind)]
    project = fitting[0] if fitting else Project(folder, kind or "other")
    chosen = replace(project, commands=commands)
    if project not in projects:
        return [*projects, chosen]
    return [chosen if each == project else each for each in projects]


def _labelled(project: Project, beside: list[Project]) -> Project:
    """Runs are stored by label, so a Gemfile or the like beside a project leaves it its own."""
    sharing = list(beside)
    if project.kind not in other_manifests.KINDS:
        sharing = [other for other in sharing if other.kind not in other_manifests.KINDS]
    if len(sharing) == 1:
        return replace(project, label=project.folder or ".")
    return replace(project, label=project.manifest or posixpath.join(project.folder, project.kind))


KIND_OF_RUNNER: dict[str, Kind] = {
    "pytest": "python",
    "unittest": "python",
    "django": "python",
    "vitest": "node",
    "jest": "node",
    "node": "node",
    "mocha": "node",
    "playwright": "node",
    "go": "go",
    "cargo": "cargo",
    "maven": "maven",
    "gradle": "gradle",
    "dotnet": "dotnet",
    "rspec": "ruby",
    "phpunit": "php",
    "ctest": "cmake",
}


def _implied(paths: Collection[str], declared: list[Project]) -> Iterator[Project]:
    """Python and JavaScript need no manifest. A stray script beside a project makes none."""
    signs: dict[Kind, str] = {
        "python": r"(^|/)(test[^/]*|[^/]*_test)\.py$",
        "node": r"[._-](test|spec)\.[cm]?[jt]sx?$|(^|/)(test|__tests__)/[^/]*\.[cm]?js$",
    }
    for kind, sign in signs.items():
        owners = [project for project in declared if project.kind == kind]
        if any(
            (not declared or re.search(sign, path))
            and not _SAMPLES.search(path)
            and not any(owner.holds(path) for owner in owners)
            for path in paths
            if kind_of_source(path) == kind
        ):
            yield Project("", kind)


def _distribution(requirement: str) -> str:
    found = _REQUIREMENT.match(requirement.strip())
    return re.sub(r"[-_.]+", "-", found[0]).lower() if found else ""


def _pyproject(path: str, text: str) -> _Facts:
    table = tomllib.loads(text)
    project, poetry = table.get("project", {}), table.get("tool", {}).get("poetry", {})
    lists = [
        project.get("dependencies", []),
        *project.get("optional-dependencies", {}).values(),
        *table.get("dependency-groups", {}).values(),
        poetry.get("dependencies", {}),
        *[group.get("dependencies", {}) for group in poetry.get("group", {}).values()],
    ]
    needs = [_distribution(item) for items in lists for item in items if isinstance(item, str)]
    return _distribution(project.get("name") or poetry.get("name", "")), needs


def _setup(path: str, text: str) -> _Facts:
    name = re.search(r"\bname\s*=\s*[\"']?([\w.-]+)", text)
    listed = re.search(r"install_requires\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+.*)*)", text)
    needs = re.split(r"[\n,\[\"']+", listed[1]) if listed else []
    return _distribution(name[1]) if name else "", list(map(_distribution, needs))


def _package(path: str, text: str) -> _Facts:
    table = json.loads(text)
    groups = "dependencies", "devDependencies", "peerDependencies", "optionalDependencies"
    return str(table.get("name", "")), [str(n) for key in groups for n in table.get(key, {})]


def _go_module(path: str, text: str) -> _Facts:
    name = re.search(r'(?m)^module\s+"?([^\s"]+)', text)
    return name[1] if name else "", re.findall(r'(?m)^\s*(?:require\s+)?"?([^\s"]+)"?\s+v\d', text)


def _crate(path: str, text: str) -> _Facts:
    table = tomllib.loads(text)
    groups: list[dict[str, Any]] = [
        holder.get(key, {})
        for holder in (table, *table.get("target", {}).values())
        for key in ("dependencies", "dev-dependencies", "build-dependencies")
    ]
    needs = [
        str(detail.get("package", name)) if isinstance(detail, dict) else name
        for group in groups
        for name, detail in group.items()
    ]
    return str(table.get("package", {}).get("name", "")), needs


def _pom(path: str, text: str) -> _Facts:
    pom = ElementTree.fromstring(text.lstrip())
    places = "{*}dependencies/{*}dependency/{*}artifactId", "{*}parent/{*}artifactId"
    needs = [(each.text or "").strip() for place in places for each in pom.findall(place)]
    return pom.findtext("{*}artifactId", "").strip(), needs


def _csproj(path: str, text: str) -> _Facts:
    folder, name = posixpath.split(path)
    others = [item.include for item in msbuild.items(text) if item.kind == "ProjectReference"]
    return name.removesuffix(".csproj"), [
        posixpath.normpath(posixpath.join(folder, other)) for other in others
    ]


_READERS: dict[str, tuple[Kind, Callable[[str, str], _Facts]]] = {
    "pyproject.toml": ("python", _pyproject),
    "setup.cfg": ("python", _setup),
    "setup.py": ("python", _setup),
    "pytest.ini": ("python", lambda path, text: ("", [])),
    "package.json": ("node", _package),
    "go.mod": ("go", _go_module),
    "Cargo.toml": ("cargo", _crate),
    "pom.xml": ("maven", _pom),
    ".csproj": ("dotnet", _csproj),
}
