"""Which projects a file is compiled in, and what those reference."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from lodemap_base import msbuild
from lodemap_index.languages.spec import FileTree
from lodemap_index.lowering.manifests import upwards

_INHERITED = ("Directory.Build.props", "Directory.Build.targets")
_THIS_FOLDER = re.compile(r"\$\(MSBuild(?:ThisFile|Project)Directory\)/?")


@dataclass
class CSharpProject:
    """The project files of one folder, which compile the same sources."""

    references: set[str] = field(default_factory=set)
    linked: list[str] = field(default_factory=list)
    """Patterns of the sources that it takes from other folders."""
    usings: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """Its manifests that cannot be parsed, with the causes."""


class CSharpProjects:
    """A project is known by its folder. Conditions are taken to hold."""

    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self._named: dict[str, list[str]] = defaultdict(list)
        self.by_folder: dict[str, CSharpProject] = defaultdict(CSharpProject)
        self._vendors = {"system", "microsoft"}
        """How the names of the libraries start: the framework's, and the packages referred to."""
        files = [path for path in tree.paths if path.endswith(".csproj")]
        for path in files:
            self._named[posixpath.basename(path).lower()].append(path)
        for path in files:
            folder = posixpath.dirname(path)
            inherited = [posixpath.join(up, name) for up in upwards(folder) for name in _INHERITED]
            for manifest in path, *[each for each in inherited if each in tree.paths]:
                self._read(manifest, folder)
        for project in self.by_folder.values():
            if project.problems:  # Its references are not all known, so it may have any.
                project.references.update(self.by_folder)
        self._linkers = {folder: p.linked for folder, p in self.by_folder.items() if p.linked}
        self._owners: dict[str, frozenset[str]] = {}

    def _read(self, manifest: str, folder: str) -> None:
        project = self.by_folder[folder]
        items, problem = msbuild.parse(self._tree.text(manifest))
        if problem:
            project.problems[manifest] = problem
        for kind, value, attributes in items:
            base = posixpath.dirname(manifest) if _THIS_FOLDER.match(value) else folder
            path = posixpath.normpath(posixpath.join(base, _THIS_FOLDER.sub("", value)))
            # Any folder may be behind a property.
            pattern = re.sub(r".*\$\([^)]*\)(?:/?\.\./)*/?", "*", path).replace("**/", "*")
            if kind == "ProjectReference":
                project.references.update(map(posixpath.dirname, self._matching(pattern)))
            elif kind == "PackageReference" and f"{value.lower()}.csproj" not in self._named:
                self._vendors.add(value.partition(".")[0].lower())
            elif kind == "Using" and not attributes.keys() & {"Alias", "Static"}:
                project.usings.append(value)
            elif kind == "Compile" and folder and not pattern.startswith(f"{folder}/"):
                project.linked.append(pattern)

    def _matching(self, pattern: str) -> list[str]:
        name = posixpath.basename(pattern).lower()
        named = self._named.get(name) or [path for each in self._named.values() for path in each]
        return [p for p in named if fnmatchcase(p, pattern)] or self._named.get(name, [])

    def is_from_library(self, namespace: str) -> bool:
        return namespace.partition(".")[0].lower() in self._vendors

    def problems(self, folder: str) -> dict[str, str]:
        nearest = next((up for up in upwards(folder) if up in self.by_folder), None)
        return {} if nearest is None else self.by_folder[nearest].problems

    def owners(self, path: str) -> frozenset[str]:
        """The projects that compile a file; none if it is outside them all."""
        if path not in self._owners:
            nearest = [up for up in upwards(posixpath.dirname(path)) if up in self.by_folder][:1]
            linking = [
                folder
                for folder, patterns in self._linkers.items()
                if any(fnmatchcase(path, pattern) for pattern in patterns)
            ]
            self._owners[path] = frozenset(nearest + linking)
        return self._owners[path]

    def reach(self, folders: frozenset[str]) -> frozenset[str]:
        """Some projects and all that they reference, directly or not."""
        found, pending = set(folders), list(folders)
        while pending:
            fresh = self.by_folder[pending.pop()].references - found
            found |= fresh
            pending += fresh
        return frozenset(found)
