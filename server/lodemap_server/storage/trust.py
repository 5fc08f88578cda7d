"""The repositories that the user trusts, known by their place: a clone can claim any name."""

import contextlib
import hashlib
import os

from lodemap_base.filesystem import is_link
from lodemap_index.api import git
from lodemap_server.storage.home import home


def is_trusted(root: str) -> bool:
    return os.path.isfile(_marker(root))


def set_trusted(root: str, trusted: bool) -> None:
    """Raises OSError."""
    marker = _marker(root)
    if not trusted:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(marker)
        return
    for folder in home(), os.path.dirname(marker):
        os.makedirs(folder, 0o700, exist_ok=True)
    with open(marker, "wb") as file:
        file.write(os.fsencode(f"{root}\n"))


def _marker(root: str) -> str:
    name = hashlib.sha256(os.fsencode(_place(root))).hexdigest()[:32]
    return os.path.join(home(), "data", "trusted", name)


def _place(root: str) -> str:
    """The shared git folder, if that vouches for this root: a `.git` file can point anywhere."""
    top = git.top_folder(root)
    shared = git.common_folder(root) if top else None
    if top is None or shared is None:
        return root
    if shared == os.path.join(top, ".git") and not is_link(shared):
        return shared
    with contextlib.suppress(git.GitFailed):
        listed = git.run(root, "worktree", "list", "--porcelain")
        if f"worktree {top.replace(os.sep, '/')}\n" in listed:
            return shared
    return root
