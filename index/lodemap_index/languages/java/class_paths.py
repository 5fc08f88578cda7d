"""Choose the version of each artifact that a project has, as its build tool would.

Maven takes the nearest version and Gradle the highest. Both go by the poms that were downloaded.
"""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from lodemap_index.languages.installed import Disk
from lodemap_index.languages.java import gradle
from lodemap_index.languages.java.poms import Dependency, Key, Model, Poms
from lodemap_index.languages.java.repositories import Coordinates, Repositories
from lodemap_index.languages.java.versions import allows, is_exact, order
from lodemap_index.languages.spec import FileTree
from lodemap_index.lowering.manifests import join

_MOST_ARTIFACTS = 5000
_MOST_ROUNDS = 8
_ABOVE_THE_ROOT = re.compile(r"(\.\./)+([\w-]+/)?pom\.xml")
_PASSED_ON = ("", "compile", "runtime")


class Artifact(NamedTuple):
    coordinates: Coordinates
    classifier: str = ""
    is_guess: bool = False
    """Whether the build does not tell its version, so that the newest one here was taken."""
    has_jar: bool = True


class _Step(NamedTuple):
    dependency: Dependency
    excluded: frozenset[tuple[str, str]] = frozenset()
    is_direct: bool = True
    is_guess: bool = False


class ClassPaths:
    def __init__(self, tree: FileTree, disk: Disk, repositories: Repositories, jdk: str) -> None:
        self._tree, self._disk, self._repositories, self._jdk = tree, disk, repositories, jdk

    @cached_property
    def poms(self) -> Poms:
        tree = self._tree
        ours = sorted(path for path in tree.paths if posixpath.basename(path) == "pom.xml")
        options = tree.text(path) if (path := ".mvn/maven.config") in tree.paths else ""
        overrides = dict(re.findall(r"-D\s*([\w.-]+)=(\S+)", options))
        return Poms(self._repositories, self._read_pom, ours, overrides, self._jdk)

    def _read_pom(self, path: str) -> str:
        if path in self._tree.paths and posixpath.basename(path) == "pom.xml":
            return self._tree.text(path)
        # One module may be opened by itself. A pom counts only if it is the parent that was named.
        is_near = path in self._tree.paths or _ABOVE_THE_ROOT.fullmatch(path)
        return (
            self._disk.manifest(posixpath.normpath(f"{self._disk.root}/{path}")) if is_near else ""
        )

    @cached_property
    def _builds(self) -> gradle.Builds:
        return gradle.Builds(self._tree)

    def of(self, folder: str) -> list[Artifact]:
        """The nearest first, and none that the workspace builds itself."""
        pom = join(folder, "pom.xml")
        return self._of_maven(pom) if pom in self._tree.paths else self._of_gradle(folder)

    def _of_maven(self, path: str) -> list[Artifact]:
        model = self.poms.model(path) or Model()

        def version(step: _Step) -> str:
            managed = None if step.is_direct else model.managed.get(step.dependency.key)
            return (managed and managed.version) or step.dependency.version

        return self._walk(model.dependencies, model.managed, version)

    def _of_gradle(self, folder: str) -> list[Artifact]:
        own = self._builds.project(folder)
        if own.locked:
            locked = {each.key: each for each in reversed(own.locked)}
            return [Artifact(Coordinates(*each[:3])) for each in reversed(locked.values())]
        folders = [folder]
        for each in folders:
            folders += [
                p for p in dict.fromkeys(self._builds.project(each).projects) if p not in folders
            ]
        projects = list(map(self._builds.project, folders))
        direct = [dependency for project in projects for dependency in project.dependencies]
        highest: dict[Key, str] = {}
        _raise(highest, (each for project in projects for each in project.constraints))
        for bom in (bom for project in projects for bom in project.platforms):
            _raise(highest, self._managed(bom, {}))
        fixed: dict[Key, str] = {}
        for bom in (bom for project in reversed(projects) for bom in project.enforced):
            fixed |= {each.key: each.version for each in self._managed(bom, own.variables)}
        # The scripts above a project may be meant for others, so its own versions come first.
        stated = {each.key: each for each in reversed(direct) if is_exact(each.version)}
        fixed |= {key: each.version for key, each in stated.items() if key in fixed}
        fixed |= {each.key: each.version for each in own.forced if each.version}
        _raise(highest, stated.values())

        def version(step: _Step) -> str:
            key = step.dependency.key
            plain = (*key[:2], "")
            _raise(highest, [] if step.is_direct else [step.dependency])
            known = fixed.get(plain) or highest.get(key) or highest.get(plain)
            return known or step.dependency.version

        found: list[Artifact] = []
        for _ in range(_MOST_ROUNDS):  # A higher version may ask for other things.
            before, found = dict(highest), self._walk(direct, {}, version, highest)
            if highest == before:
                break
        return found

    def _managed(self, bom: Dependency, variables: Mapping[str, str]) -> Iterable[Dependency]:
        chosen, is_guess = self._settled(bom, bom.version)
        model = None if is_guess else self.poms.overridden(chosen, variables)
        return model.managed.values() if model else ()

    def _walk(
        self,
        direct: Iterable[Dependency],
        managed: Mapping[Key, Dependency],
        version: Callable[[_Step], str],
        highest: dict[Key, str] | None = None,
    ) -> list[Artifact]:
        found: dict[Key, Artifact | None] = {}
        pending = deque(map(_Step, direct))
        while pending and len(found) < _MOST_ARTIFACTS:
            dependency = (step := pending.popleft()).dependency
            wanted = version(step)
            if dependency.key in found or dependency.scope == "system":
                continue
            is_guess = False
            if ours := self.poms.in_workspace(dependency.group, dependency.artifact):
                model, found[dependency.key] = self.poms.model(ours[0]), None
            else:
                chosen, is_guess = self._settled(dependency, wanted)
                is_guess = is_guess or (step.is_guess and wanted == dependency.version)
                model = self.poms.model(chosen)
                has_jar = dependency.type != "pom" and (model is None or model.has_jar)
                found[dependency.key] = Artifact(chosen, dependency.key[2], is_guess, has_jar)
            if model is None:
                continue
            if highest is not None:  # For Gradle, a library passes on the platforms that it uses.
                for bom in model.platforms:
                    _raise(highest, self._managed(bom, {}))
            excluded = step.excluded | dependency.exclusions
            if (rule := managed.get(dependency.key)) and not step.is_direct:
                excluded |= rule.exclusions
            pending += [
                _Step(each, excluded, False, is_guess)
                for each in model.dependencies
                if each.scope in _PASSED_ON and each.optional != "true"
                if not _is_excluded(each, excluded)
            ]
        return list(filter(None, found.values()))

    def _settled(self, dependency: Dependency, wanted: str) -> tuple[Coordinates, bool]:
        """The artifact to take, and whether that is a guess."""
        group, artifact = dependency.group, dependency.artifact
        if is_exact(wanted):
            return Coordinates(group, artifact, wanted), False
        here = [
            each for each in self._repositories.versions(group, artifact) if allows(wanted, each)
        ]
        is_pinned = bool(re.fullmatch(r"\[[^,]+\]", wanted))
        return Coordinates(group, artifact, max(here, key=order, default="")), not is_pinned


def _is_excluded(dependency: Dependency, excluded: frozenset[tuple[str, str]]) -> bool:
    groups, artifacts = (dependency.group, "*"), (dependency.artifact, "*")
    return any((group, artifact) in excluded for group in groups for artifact in artifacts)


def _raise(highest: dict[Key, str], asked: Iterable[Dependency]) -> None:
    for each in asked:
        known = highest.get(each.key, "")
        if known != each.version and is_exact(each.version):
            highest[each.key] = max(known, each.version, key=order) if known else each.version
