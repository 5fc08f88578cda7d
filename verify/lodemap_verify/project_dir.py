"""A project on disk: its files, its environment, and a way to run its programs."""

import os
import posixpath
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lodemap_verify import process
from lodemap_verify.events import Event, Listener, Printed
from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above

_PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
_FRAME = re.compile(
    r'File "([^"\n]+)", line (\d+)'
    r"|(?:file://)?((?:[A-Z]:)?[^\s:()\"'<>]+\.\w+)(?::(?:line )?|\()(\d+)"
)


def environment_of(root: str, project: Project) -> str | None:
    """The project's own virtual environment, else the one that the caller has activated."""
    folders = [os.path.join(root, f, name) for f in above(project.folder) for name in _VENVS]
    folders += filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    return next((f for f in folders if os.path.exists(os.path.join(f, _PYTHON))), None)


_VENVS = ".venv", "venv", "env"


def search_path(root: str, project: Project) -> str:
    """PATH as the project's own tools would set it."""
    folders = []
    if project.kind == "node":
        folders = [os.path.join(root, f, "node_modules", ".bin") for f in above(project.folder)]
    elif project.kind == "python" and (environment := environment_of(root, project)):
        folders = [os.path.dirname(os.path.join(environment, _PYTHON))]
    return os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])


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

    @property
    def folder(self) -> str:
        return os.path.normpath(os.path.join(self.root, self.project.folder))

    @cached_property
    def python(self) -> str:
        path = search_path(self.root, self.project)
        return shutil.which("python3", path=path) or shutil.which("python", path=path) or "python3"

    def run(
        self,
        command: Sequence[str],
        env: Mapping[str, str] | None = None,
        folder: str = "",
        follow: Callable[[str], None] | None = None,
    ) -> process.ProcessResult:
        """If there is a listener, `follow` takes the output as it comes, in place of `show`."""
        env = {"PATH": search_path(self.root, self.project), **(env or {})}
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
        for form in os.path.normpath(whole), os.path.realpath(whole):
            if form.startswith(self.root + os.sep):
                return form[len(self.root) + 1 :].replace(os.sep, "/")
        return path

    def places(self, text: str, folder: str = "") -> list[str]:
        """Each `path:line` of the project that a stack names, in order."""
        found = []
        for frame in _FRAME.finditer(text[:50_000]):
            named, line = frame[1] or frame[3], frame[2] or frame[4]
            path = self.relative(named, folder)
            if path in self._known or (path := self._by_name.get(named, "")):
                found.append(f"{path}:{line}")
        return found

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
