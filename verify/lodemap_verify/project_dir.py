"""A project on disk: its files, its environment, and a way to run its programs."""

import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lodemap_verify import process, python_environment, stacks
from lodemap_verify.events import Event, Listener, Printed
from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above


def search_path(root: str, project: Project, environment: str = "") -> str:
    """PATH as the project's own tools would set it."""
    folders = python_environment.program_folders(environment) if environment else []
    if project.kind == "node":
        folders = [os.path.join(root, f, "node_modules", ".bin") for f in above(project.folder)]
    return os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])


def python_of(environment: str) -> str:
    if environment:
        return python_environment.interpreter_in(environment)
    return python_environment.interpreter_on(os.environ.get("PATH", os.defpath))


@dataclass(frozen=True)
class ProjectDir:
    root: str
    project: Project
    files: Sequence[str]
    """The project's own, and those of the projects that it needs."""
    read: Read
    scratch: str
    watch: Callable[[], None]
    listener: Listener | None = None
    is_trusted: bool = False
    """Whether the user lets the repository name commands, and paths outside itself."""
    cache: str = ""
    """A folder outside the workspace that lasts from run to run. It may not exist yet."""
    environment: str = ""
    """The folder of a Python project's environment, if it has one."""

    @property
    def folder(self) -> str:
        return os.path.normpath(os.path.join(self.root, self.project.folder))

    @cached_property
    def python(self) -> str:
        return python_of(self.environment)

    @property
    def path(self) -> str:
        return search_path(self.root, self.project, self.environment)

    def run(
        self,
        command: Sequence[str],
        env: Mapping[str, str] | None = None,
        folder: str = "",
        follow: Callable[[str], None] | None = None,
    ) -> process.ProcessResult:
        """If there is a listener, `follow` takes the output as it comes, in place of `show`."""
        activated = python_environment.variables(self.environment) if self.environment else {}
        env = {**activated, "PATH": self.path, **(env or {})}
        follow = (follow or self.show) if self.listener else None
        return process.execute(command, folder or self.folder, env, self.watch, follow)

    def tell(self, event: Event) -> None:
        if self.listener is not None:
            self.listener(event)

    def show(self, output: str) -> None:
        if output:
            self.tell(Printed(process.plain(output)))

    def fresh(self, name: str) -> str:
        """A path in the scratch folder that nothing has used."""
        return os.path.join(self.scratch, f"{os.urandom(4).hex()}-{name}")

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def local(self, path: str) -> str:
        """A path from the project's folder, which no program takes for an option."""
        return f"./{posixpath.relpath(path or '.', self.project.folder or '.')}"

    def relative(self, path: str, folder: str = "") -> str:
        """The workspace's name for a path that a program printed; as given, if it lies outside."""
        whole = process.plain(os.path.join(folder or self.folder, path)).replace("\0", "")
        top = os.path.join(self.root, "")
        for tidy in os.path.normpath, os.path.realpath:
            # Programs differ in the case of a drive's letter.
            if os.path.normcase((form := tidy(whole))[: len(top)]) == os.path.normcase(top):
                return form[len(top) :].replace(os.sep, "/")
        return path

    def places(self, text: str, folder: str = "") -> list[str]:
        """Each `path:line` of the project that a stack names, in order."""
        found = []
        for readings, line in stacks.frames(text[:50_000]):
            if path := next(filter(None, (self._file(each, folder) for each in readings)), ""):
                found.append(f"{path}:{line}")
        return found

    def _file(self, named: str, folder: str) -> str:
        if os.path.basename(named) not in self._by_name:
            return ""
        path = self.relative(named, folder)
        return path if path in self._known else self._by_name.get(named, "")

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.files)

    @cached_property
    def _by_name(self) -> dict[str, str]:
        """For stacks that give no folder. A name that several files have leads nowhere."""
        found: dict[str, str] = {}
        for path in self.files:
            name = posixpath.basename(path)
            found[name] = "" if name in found else path
        return found
