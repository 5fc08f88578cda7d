"""Choose the folder that a workspace covers."""

import os

from lodemap_index.discovery import git
from lodemap_index.errors import Refusal

_PROJECT_FILES = (".git", ".lodemap.toml", "pyproject.toml", "setup.py", "tsconfig.json")


def checked(folder: str) -> str:
    """A root in its one spelling, so that every client finds the same daemon."""
    try:
        root = os.path.realpath(os.path.expanduser(folder))
        root.encode()
    except ValueError:
        raise Refusal(f"root {folder!r} is not a valid UTF-8 path; rename the folder") from None
    if not os.path.isdir(root):
        raise Refusal(f"root {folder} is not a folder; give the project's folder as the root")
    if _is_too_wide(root):
        raise Refusal(
            f"{root} is a home or top folder, which lodemap does not index;"
            " give a project's folder as the root (`--root`, or a tool's `root`)"
        )
    return root


def around(folder: str) -> str:
    """The repository around a folder, else that folder. Dotfiles kept in git are no project."""
    real = os.path.realpath(folder)
    top = git.top_folder(real)
    return checked(real if top is None or _is_too_wide(top) else top)


def current() -> str:
    try:
        return around(os.getcwd())
    except FileNotFoundError:
        raise Refusal("the current folder is gone; give a project's folder as the root") from None


def worktree_of(root: str, folder: str) -> str:
    """The root for a folder that has to lie in `root` or in another worktree of its repository."""
    wanted = checked(os.path.join(root, os.path.expanduser(folder)))
    top = git.top_folder(wanted)
    if top == git.top_folder(root) and is_inside(root, wanted):
        return root
    shared = git.common_folder(root)
    if top is None or shared is None or git.common_folder(wanted) != shared:
        raise Refusal(
            f"root {folder} is not a worktree of this server's repository ({root});"
            " leave `root` out, or start another server there"
        )
    # A server for one folder of a repository sees that folder of each worktree, and no more.
    inner = os.path.relpath(root, git.top_folder(root))
    return checked(os.path.join(top, inner))


def is_project(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in _PROJECT_FILES)


def is_inside(root: str, path: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(root, "")))


def _is_too_wide(folder: str) -> bool:
    return os.path.dirname(folder) == folder or is_inside(
        folder, os.path.realpath(os.path.expanduser("~"))
    )
