"""Choose among the worktrees of a repository. A host keeps its server when its agent enters one."""

import contextlib
import os
import re
from collections.abc import Iterator

from lodemap_base.errors import Refusal
from lodemap_base.filesystem import real_path
from lodemap_index.files import git, roots

_PLACES = frozenset(
    {"target", "targets", "to", "path", "paths", "tests", "project", "anchors", "active_files"}
    | {"move"}
)
"""The tools' arguments that may hold a path. A query or a body may only look like one."""
_CONTAINERS = frozenset({"edits", "calls", "arguments", "args"})
_WITHIN_A_PATH = re.compile(r"[#:][^/\\]*\Z")
_LONGEST_PATH = 4096


def named_worktree(root: str, folder: str) -> str:
    """The root for a folder that has to lie in `root` or in another worktree of its repository."""
    wanted = roots.checked(os.path.join(root, os.path.expanduser(folder)))
    if git.top_folder(wanted) == git.top_folder(root) and roots.is_inside(root, wanted):
        return root
    if (top := worktree_holding(root, wanted)) is None:
        raise Refusal(
            f"root {folder} is not a worktree of this server's repository;"
            f" give {root} as `root`, or start another server there"
        )
    return _root_in(top, root)


def selected_worktree(root: str, arguments: object, is_given: bool) -> str:
    """The root in the worktree that a call's absolute paths lie in, else `root`."""
    tops = sorted(
        {top for path in absolute_paths(arguments) if (top := worktree_holding(root, path))}
    )
    if not tops or tops == [git.top_folder(root)]:
        return root
    if tops[1:]:
        raise Refusal(f"the paths lie in several worktrees, {' and '.join(tops)}; ask each in turn")
    if is_given:
        raise Refusal(f"the root is {root}, but a path lies in the worktree {tops[0]}; choose one")
    return _root_in(tops[0], root)


def absolute_paths(value: object, is_place: bool = False, depth: int = 6) -> Iterator[str]:
    """In a request or its JSON, without the name or the line that a target may add."""
    if isinstance(value, str):
        if is_place and os.path.isabs(value) and "\0" not in value and len(value) < _LONGEST_PATH:
            yield value if os.path.exists(value) else _WITHIN_A_PATH.sub("", value)
    elif isinstance(value, list | tuple) and depth:
        for each in value:
            yield from absolute_paths(each, is_place, depth - 1)
    elif depth:
        for key in _PLACES | _CONTAINERS:
            inner = value.get(key) if isinstance(value, dict) else getattr(value, key, None)
            if inner:
                yield from absolute_paths(inner, key in _PLACES, depth - 1)


def worktree_holding(root: str, path: str) -> str | None:
    """The top of the worktree of `root`'s repository that a path lies in, even in a submodule."""
    own, top = git.top_folder(root), None
    with contextlib.suppress(UnicodeError):
        top = git.top_folder(real_path(path))
    while own is not None and top is not None:
        if top == own or ((shared := git.common_folder(top)) and shared == git.common_folder(own)):
            return top
        top = None if (above := os.path.dirname(top)) == top else git.top_folder(above)
    return None


def has_other_worktrees(root: str) -> bool:
    """Whether its repository has another worktree. It starts no git, as each call may ask."""
    if (top := git.top_folder(root)) is None:
        return False
    with contextlib.suppress(OSError):
        return git.is_linked_worktree(top) or bool(os.listdir(f"{_git_folder(top)}/worktrees"))
    return False


def _git_folder(top: str) -> str:
    """In a submodule, or with a separate git folder, `.git` is a file that names it."""
    if os.path.isdir(marker := os.path.join(top, ".git")) or not os.path.isfile(marker):
        return marker
    with open(marker, "rb") as file:
        given = os.fsdecode(file.read(_LONGEST_PATH).replace(b"\0", b""))
    return os.path.join(top, given.removeprefix("gitdir:").strip())


def _root_in(top: str, root: str) -> str:
    """A server for one folder of a repository sees that folder of each worktree, and no more."""
    return roots.checked(os.path.join(top, os.path.relpath(root, git.top_folder(root))))
