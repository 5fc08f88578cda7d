"""Choose the folder that a workspace covers."""

import os

from lodemap_base.errors import Refusal
from lodemap_base.filesystem import real_path
from lodemap_index.files import git


def checked(folder: str) -> str:
    """A root in its one spelling, so that every client finds the same daemon."""
    try:
        root = real_path(os.path.expanduser(folder))
        root.encode()
    except ValueError:
        raise Refusal(f"root {folder!r} is not a valid UTF-8 path; rename the folder") from None
    if not os.path.isdir(root):
        raise Refusal(f"root {folder} is not a folder; give the project's folder as the root")
    if is_too_wide(root):
        raise Refusal(
            f"{root} is a home or top folder, which lodemap does not index;"
            " give a project's folder as the root (`--root`, or a tool's `root`)"
        )
    return root


def around(folder: str) -> str:
    """The repository around a folder, else that folder."""
    real = real_path(folder)
    return checked(repository_around(real) or real)


def repository_around(real: str) -> str | None:
    """Dotfiles kept in git are no project."""
    top = git.top_folder(real)
    return None if top is None or is_too_wide(top) else top


def current_folder() -> str:
    try:
        return around(os.getcwd())
    except FileNotFoundError:
        raise Refusal("the current folder is gone; give a project's folder as the root") from None


def is_inside(root: str, path: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(root, "")))


def is_too_wide(folder: str) -> bool:
    return os.path.dirname(folder) == folder or is_inside(
        folder, real_path(os.path.expanduser("~"))
    )
