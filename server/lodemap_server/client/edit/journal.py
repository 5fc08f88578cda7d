"""Proof of what a write has put on the disk, for whoever finds it interrupted.

Equal content proves nothing: a user who finishes a rename by hand writes the very same bytes. So
each written file is known by its inode and its time, which a rename keeps and a new write does not.
The journal is the root's marker file, with one JSON object on each line.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Mapping

from lodemap_index.api import git
from lodemap_server.storage.snapshot_paths import marker_of

Identity = list[int]
"""Empty where there is no file."""


def identity_of(path: str) -> Identity:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return []
    return [status.st_ino, status.st_mtime_ns]


class Journal:
    def __init__(self, root: str, snapshot: int) -> None:
        self.root, self.snapshot = root, snapshot
        self._heads: dict[str, str] = {}
        self._files: dict[str, Identity] = {}

    @classmethod
    def read(cls, root: str, snapshot: int) -> "Journal":
        """What cannot be read proves nothing, as with a last line that the crash cut short."""
        journal = cls(root, snapshot)
        with contextlib.suppress(OSError), open(marker_of(root), "rb") as file:
            for line in file:
                with contextlib.suppress(ValueError, LookupError, TypeError):
                    if (entry := json.loads(line))["snapshot"] == snapshot:
                        journal._heads |= entry["heads"]
                        journal._files |= entry["files"]
        return journal

    def begin(self, folders: Iterable[str], staged: Mapping[str, Identity]) -> None:
        """Before any file is replaced. A submodule has a HEAD of its own. Raises OSError."""
        tops = {top for folder in folders if (top := git.top_folder(folder))}
        self._append({top: _head(top) for top in tops}, staged)

    def record(self, path: str, identity: Identity) -> None:
        """After a file is written in place. Raises OSError."""
        self._append({}, {path: identity})

    def shows_written(self, path: str, full: str) -> bool:
        return self._files.get(path) == identity_of(full)

    def has_head_moved(self, folders: Iterable[str]) -> bool:
        """A repository that was made since counts too."""
        tops = {top for folder in folders if (top := git.top_folder(folder))}
        return any(self._heads.get(top, "") != _head(top) for top in tops)

    @property
    def is_empty(self) -> bool:
        return not self._files

    def _append(self, heads: Mapping[str, str], files: Mapping[str, Identity]) -> None:
        self._heads |= heads
        self._files |= files
        with open(marker_of(self.root), "a", encoding="ascii") as file:
            entry = {"snapshot": self.snapshot, "heads": heads, "files": files}
            file.write(f"\n{json.dumps(entry)}")
            file.flush()
            os.fsync(file.fileno())


def _head(top: str) -> str:
    """The commit and the branch; empty before the first commit."""
    try:
        return git.run(top, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
    except git.GitFailed:
        return ""
