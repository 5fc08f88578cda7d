"""A scratch copy of a project, which can be put back as it was."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def _is_installed(folder: Path) -> bool:
    return folder.name == "node_modules" or (folder / "pyvenv.cfg").is_file()


def copy_project(project: Path, root: Path) -> None:
    """Installed dependencies are hard-linked. A symbolic link to their folder would be quicker,
    but the links that it holds to a workspace's own packages would lead back to the original.
    """
    installed = list[Path]()

    def set_aside(folder: str, names: list[str]) -> list[str]:
        found = [name for name in names if _is_installed(Path(folder, name))]
        installed.extend(Path(folder, name) for name in found)
        return [*found, "__pycache__"]

    shutil.copytree(project, root, symlinks=True, ignore=set_aside, dirs_exist_ok=True)
    for folder in installed:
        shutil.copytree(
            folder, root / folder.relative_to(project), symlinks=True, copy_function=_link
        )


def _link(source: str, destination: str) -> None:
    try:
        os.link(source, destination)
    except OSError:  # Another file system.
        shutil.copy2(source, destination)


class WorkingCopy:
    def __init__(self, root: Path) -> None:
        self.root = root
        files, self._folders = self._listing()
        self.originals = {path: (root / path).read_bytes() for path in files}

    def restore(self) -> None:
        """What a check built goes too: it would be indexed, or taken for current by the next."""
        files, folders = self._listing()
        for path in files - self.originals.keys():
            (self.root / path).unlink()
        for path in folders - self._folders:
            shutil.rmtree(self.root / path, ignore_errors=True)
        for path in self._folders - folders:
            (self.root / path).mkdir(parents=True, exist_ok=True)
        for path, original in self.originals.items():
            if path not in files or (self.root / path).read_bytes() != original:
                (self.root / path).write_bytes(original)

    def differences(self) -> list[str]:
        files, folders = self._listing()
        kept = files & self.originals.keys()
        found = {
            "new file": files - kept,
            "lost file": self.originals.keys() - kept,
            "changed": {p for p in kept if (self.root / p).read_bytes() != self.originals[p]},
            "new folder": folders - self._folders,
            "lost folder": self._folders - folders,
        }
        return [f"{how} {path}" for how, paths in found.items() for path in sorted(paths)]

    def _listing(self) -> tuple[set[str], set[str]]:
        """The files, and the folders."""
        files, folders = set[str](), set[str]()
        for folder, inner, names in os.walk(self.root):
            inner[:] = [f for f in inner if f != ".git" and not _is_installed(Path(folder, f))]
            relative = Path(folder).relative_to(self.root)
            folders.add(relative.as_posix())
            for name in names:
                if (file := Path(folder, name)).is_file() and not file.is_symlink():
                    files.add((relative / name).as_posix())
        return files, folders
