"""A scratch copy of a project, which can be put back as it was."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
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
        self.originals = {path: (root / path).read_bytes() for path in self._files()}

    def restore(self) -> None:
        """What a check built goes too: it would be indexed, or taken for current by the next."""
        for path in self._files():
            if path not in self.originals:
                (self.root / path).unlink()
        for path, original in self.originals.items():
            file = self.root / path
            if not file.exists() or file.read_bytes() != original:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(original)

    def _files(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self.root):
            folders[:] = [f for f in folders if f != ".git" and not _is_installed(Path(folder, f))]
            for file in (Path(folder, name) for name in names):
                if file.is_file() and not file.is_symlink():
                    yield file.relative_to(self.root).as_posix()
