"""A snapshot's projects, and the files that each rests on."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property

from lodemap_index.api.files import is_test_file, test_rules_of
from lodemap_index.api.text import needle
from lodemap_index.api.workspace import Snapshot
from lodemap_verify import ids, manifests
from lodemap_verify.projects import Commands, Project, above, kind_of_build_file, kind_of_source
from lodemap_verify.runners.registry import runner_of
from lodemap_verify.runners.runner import Runner

_LEFT_BY_TOOLS = re.compile(
    r"(^|/)(__pycache__|node_modules|\.venv|\.tox|\.\w+_cache|\.hypothesis|[^/]*\.egg-info)/"
    r"|\.(pyc|tsbuildinfo)$|(^|/)\.coverage[^/r]*$"
)
_OUTPUT_FOLDERS = {"cargo": ["target"], "maven": ["target"], "dotnet": ["bin", "obj"]}
_PROSE = re.compile(
    r"(?i)\.(md|markdown|rst|adoc)$|^\.(github|gitlab|vscode|idea|circleci|claude|cursor|lodemap)/"
    r"|(^|/)docs?/.*\.(txt|png|jpe?g|gif|svg|ico|css|html)$"
    r"|(^|/)(licen[cs]e|copying|notice|authors|changes|changelog|readme|codeowners)(-\w+|\.txt)?$"
    r"|(^|/)\.(gitignore|gitattributes|editorconfig|mailmap|pre-commit-config\.yaml|mcp\.json"
    r"|lodemap\.toml|DS_Store)$"
)


def is_prose(path: str) -> bool:
    """Whether a file is there for people or their editors, rather than for the program."""
    return bool(_PROSE.search(path)) and not is_test_file(path)


class ProjectLayout:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        paths = [path for path in snapshot.ordered if not _LEFT_BY_TOOLS.search(path)]
        configured = snapshot.settings.projects.items()
        commands = {folder: Commands(**asdict(each)) for folder, each in configured}
        self.projects = manifests.discover(paths, self.read, commands)
        self._outputs = tuple(
            posixpath.join(project.folder, name, "")
            for project in self.projects.all
            for name in _OUTPUT_FOLDERS.get(project.kind, ())
        )
        self._paths = [path for path in paths if not path.startswith(self._outputs)]

    def read(self, path: str) -> str:
        return self.snapshot.text(path) if path in self.snapshot.entries else ""

    def is_output(self, path: str) -> bool:
        """Whether tools wrote a file, in a repository that does not ignore what they write."""
        return path.startswith(self._outputs) or bool(_LEFT_BY_TOOLS.search(path))

    def is_code(self, path: str) -> bool:
        language = self.snapshot.language(path) if path in self.snapshot.entries else None
        return language is not None and language.is_program

    def own(self, project: Project) -> list[str]:
        return self._owned[project]

    def sources(self, project: Project) -> list[str]:
        return [
            path
            for path in self.own(project)
            if self.is_code(path) and project.kind in ("other", kind_of_source(path))
        ]

    def test_files(self, project: Project) -> list[str]:
        """Those that may hold tests, with their helpers."""
        return [path for path in self.sources(project) if self.may_hold_tests(path)]

    def may_hold_tests(self, path: str) -> bool:
        is_inline = test_rules_of(path).has_inline_tests and not is_test_file(path)
        if is_inline and path in self.snapshot.entries:
            has_word = needle("test") in self.snapshot.entries[path].vocabulary
            return has_word or "```" in self.read(path)
        return is_test_file(path) and "testdata/" not in path

    def runner(self, project: Project) -> Runner | None:
        return runner_of(project, self.test_files(project), self.read)

    @cached_property
    def tested(self) -> list[Project]:
        """The projects that have tests."""
        return [p for p in self.projects.all if p.commands.test or self.test_files(p)]

    def project_of(self, test: str) -> Project | None:
        path = ids.file_of(test)
        owners = self.projects.owners(path if path in self.snapshot.entries else f"{path}/-")
        return next((project for project in owners if project in self.tested), None)

    def inputs(self, project: Project) -> list[str]:
        """A project's files, those of what it needs, and the build files above it."""
        needed = [project, *self.projects.dependencies([project])]
        folders = set(above(project.folder))
        shared = [path for path in self._build_files if posixpath.dirname(path) in folders]
        if not self.sources(project):  # It only gathers the projects below it.
            needed += [other for other in self.projects.all if project.holds(other.folder)]
        return sorted({*shared, *[path for each in needed for path in self.own(each)]})

    def code_of(self, project: Project) -> list[str]:
        """The inputs that no build or test writes to."""
        return [
            path
            for path in self.inputs(project)
            if self.is_code(path) or (kind_of_build_file(path) and not _is_lock(path))
        ]

    def built_from(self, project: Project) -> list[str]:
        """Cargo writes its lock file as it builds, so that counts as part of the toolchain."""
        return [p for p in self.inputs(project) if not is_prose(p) and not p.endswith("Cargo.lock")]

    def fingerprint(self, paths: Iterable[str]) -> str:
        digest, entries = hashlib.sha256(), self.snapshot.entries
        for path in sorted(set(paths)):
            digest.update(f"{path}\0".encode() + entries[path].digest)
        return digest.hexdigest()[:12]

    @cached_property
    def _owned(self) -> dict[Project, list[str]]:
        owned = defaultdict(list)
        for path in self._paths:
            for project in self.projects.owners(path):
                owned[project].append(path)
        return owned

    @cached_property
    def _build_files(self) -> list[str]:
        return [path for path in self._paths if kind_of_build_file(path)]


def _is_lock(path: str) -> bool:
    return "lock" in posixpath.basename(path) or path.endswith(".sum")
