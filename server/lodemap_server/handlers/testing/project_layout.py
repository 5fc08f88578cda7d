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
    r"|(^|/)(\.gradle/|\.kotlin/|\.phpunit\.cache/|\.phpunit\.result\.cache$|\.rspec_status$)"
    r"|\.(pyc|tsbuildinfo)$|(^|/)\.coverage[^/r]*$"
)
_OUTPUT_FOLDERS = {
    "cargo": ["target"],
    "maven": ["target"],
    "dotnet": ["bin", "obj"],
    "php": ["vendor"],
    "ruby": ["vendor/bundle"],
}
_OUTPUT_BESIDE = {"CMakeCache.txt": "", "build.gradle": "build", "build.gradle.kts": "build"}
_MINITEST = re.compile(r"(^|/)test/|_test\.rb$")
_STANDARD = re.compile(
    r"^\.(github|gitlab|vscode|idea|circleci|claude|cursor|lodemap|changeset)/"
    r"|(^|/)((?i:readme|licen[cs]e|changelog)|COPYING|NOTICE|AUTHORS|CHANGES|CODEOWNERS|HISTORY"
    r"|CONTRIBUTING|SECURITY|CODE_OF_CONDUCT|AGENTS|CLAUDE)(-\w+)?(?i:\.(md|rst|adoc|txt))?$"
    r"|(^|/)\.(gitignore|gitattributes|editorconfig|mailmap|pre-commit-config\.yaml|mcp\.json"
    r"|lodemap\.toml|DS_Store)$"
)
_MARKUP = re.compile(r"(?i)\.(md|markdown|rst|adoc)$")
_IN_DOCUMENTS = re.compile(r"(?i)\.(md|markdown|rst|adoc|txt|png|jpe?g|gif|svg|ico|css|html)$")
_DOCUMENTS = re.compile(r"(?i)docs?|documentation|wiki|rfcs|adrs?")
_LAUNCHER = re.compile(r"(^|/)(manage|runtests|conftest)\.py$")
_COMMENTED = re.compile(rb"[ \t]*(#(?![\[!])|//|/?\*[ *])")


def is_standard_document(path: str) -> bool:
    """Whether a file has a name that every repository uses, for people or for their editors."""
    return bool(_STANDARD.search(path))


def is_commented(text: bytes, offset: int) -> bool:
    """Whether a place is on a line that is only a comment."""
    return bool(_COMMENTED.match(text, text.rfind(b"\n", 0, offset) + 1))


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
        marks = (posixpath.split(path) for path in paths if path.endswith(tuple(_OUTPUT_BESIDE)))
        sources = {posixpath.dirname(path) for path in paths if path.endswith("CMakeLists.txt")}
        self._outputs += tuple(
            posixpath.join(folder, inner, "")
            for folder, name in marks
            if (inner := _OUTPUT_BESIDE.get(name))
            or (inner == "" and folder and folder not in sources)
        )
        self._paths = [path for path in paths if not path.startswith(self._outputs)]
        self._settings: dict[str, set[str]] = {}
        self._test_files: dict[Project, list[str]] = {}

    def read(self, path: str) -> str:
        return self.snapshot.text(path) if path in self.snapshot.entries else ""

    def is_output(self, path: str) -> bool:
        """Whether tools wrote a file, in a repository that does not ignore what they write."""
        return path.startswith(self._outputs) or bool(_LEFT_BY_TOOLS.search(path))

    def is_code(self, path: str) -> bool:
        language = self.snapshot.language(path) if path in self.snapshot.entries else None
        return language is not None and language.is_program

    def is_prose(self, path: str) -> bool:
        """Whether its name and place say that a file is for people. Text among sources is data."""
        if is_test_file(path):
            return False
        if is_standard_document(path):
            return True
        if self.folder_of_documents(path):
            return bool(_IN_DOCUMENTS.search(path))
        return bool(_MARKUP.search(path)) and posixpath.dirname(path) in self._tops

    def folder_of_documents(self, path: str) -> str:
        """The name of the folder, such as `docs` at the top of a project, that a file is in."""
        for folder in above(posixpath.dirname(path))[:-1]:
            parent, name = posixpath.split(folder)
            if _DOCUMENTS.fullmatch(name) and parent in self._tops:
                return name
        return ""

    def is_part_of(self, path: str, project: Project) -> bool:
        """Whether a project is more to a file than the nearest, as a stray script's is to Ruby."""
        if project in self.tested or project.is_written_in(kind_of_source(path)):
            return True
        is_declared = bool(project.manifest) and not self.is_code(path)
        return is_declared or bool(self.projects.dependents([project]))

    def own(self, project: Project) -> list[str]:
        return self._owned[project]

    def sources(self, project: Project) -> list[str]:
        return [
            path
            for path in self.own(project)
            if self.is_code(path) and project.is_written_in(kind_of_source(path))
        ]

    def test_files(self, project: Project) -> list[str]:
        """Those that may hold tests, with their helpers."""
        if project not in self._test_files:
            files = list(filter(self.may_hold_tests, self.sources(project)))
            if project.kind == "ruby" and not project.commands.test:
                files = [f for f in files if f.endswith("_spec.rb") or not _MINITEST.search(f)]
            elif project.kind == "cmake" and not (project.has_tests or project.commands.runner):
                files = []
            self._test_files[project] = files
        return self._test_files[project]

    def may_hold_tests(self, path: str) -> bool:
        is_inline = test_rules_of(path).has_inline_tests and not is_test_file(path)
        if is_inline and path in self.snapshot.entries:
            has_word = needle("test") in self.snapshot.entries[path].vocabulary
            return has_word or "```" in self.read(path)
        return is_test_file(path) and "testdata/" not in path and not path.endswith(".ipynb")

    def runner(self, project: Project) -> Runner | None:
        return runner_of(project, self.test_files(project), self.read)

    @cached_property
    def tested(self) -> list[Project]:
        """The projects that have tests."""
        return [
            p for p in self.projects.all if p.commands.test or p.has_tests or self.test_files(p)
        ]

    @cached_property
    def loose_test_files(self) -> set[str]:
        """Those in no project that is known to have tests, as under Minitest, Pest or Bazel."""
        held = {path for project in self.tested for path in self.test_files(project)}
        files = {path for path in self._paths if is_test_file(path) and self.is_code(path)}
        return set(filter(self.may_hold_tests, files - held))

    def has_only_tests(self, project: Project) -> bool:
        """Whether a project is there to test others, so that the rest of it are helpers."""
        is_named = re.search(r"(?i)test|e2e|acceptance|integration", project.folder)
        return bool(is_named) or all(map(is_test_file, self.sources(project)))

    def settings_named(self, before: str) -> set[str]:
        """The modules that a build file or a launcher names, after some regex."""
        if before not in self._settings:
            files = [*self._build_files, *filter(_LAUNCHER.search, self._paths)]
            named = re.compile(rf"{before}(?P<name>[\w.]+)")
            found = (each for file in files for each in named.finditer(self.read(file)))
            self._settings[before] = {each["name"] for each in found}
        return self._settings[before]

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
        inputs = self.inputs(project)
        return [p for p in inputs if not self.is_prose(p) and not p.endswith("Cargo.lock")]

    def fingerprint(self, paths: Iterable[str]) -> str:
        digest, entries = hashlib.sha256(), self.snapshot.entries
        for path in sorted(set(paths)):
            digest.update(f"{path}\0".encode() + entries[path].digest)
        return digest.hexdigest()[:12]

    @cached_property
    def _tops(self) -> set[str]:
        return {"", *[project.folder for project in self.projects.all]}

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
