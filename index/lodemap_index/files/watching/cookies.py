"""Choose the folder for cookies: empty files whose events show that the earlier ones have come.

A cookie proves that only if its event waits in the same queue as the workspace's.

- One inotify descriptor is one queue for all of its folders, so lodemap's home will do.
- One FSEvents stream is in order within a volume, so the home will do if it is on the root's.
- Windows has a queue for each watched tree. The cookie has to be inside the tree, and the only
  place there that is not the working tree is `.git`.
"""

import contextlib
import os
from typing import NamedTuple

from lodemap_index.files.watching.volumes import is_local, leads_elsewhere


class NoBarrier(Exception):
    """Why events cannot be shown to be complete."""


class CookiePlace(NamedTuple):
    folder: str
    trees: tuple[str, ...]
    """What to watch, so as to see both the root and the cookies."""


def choose_place(root: str, home: str, platform: str) -> CookiePlace:
    if platform not in ("linux", "darwin", "win32"):
        raise NoBarrier("this system's events are not known to come in order")
    if not is_local(root):
        raise NoBarrier("not a local file system")
    if platform == "darwin" and root.startswith("/System/Volumes/Data/"):
        raise NoBarrier("macOS reports this folder's events under another path")
    if platform != "win32":
        folder = os.path.join(os.path.realpath(home), "cookies")
        with contextlib.suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            if platform == "linux" or not leads_elsewhere(folder, root):
                return CookiePlace(folder, (root, folder))
    return _in_git_folder(root)


def _in_git_folder(root: str) -> CookiePlace:
    """The nearest `.git` folder serves a submodule too, and a worktree inside its repository."""
    top = root
    while not os.path.isdir(os.path.join(top, ".git")):
        if leads_elsewhere(top, os.path.dirname(top)) or top == (top := os.path.dirname(top)):
            raise NoBarrier("no .git folder at or above the root can hold a barrier")
    # A folder of our own, since editors run `git status` when a file appears in `.git` itself.
    folder = os.path.join(top, ".git", "lodemap")
    if os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder):
        raise NoBarrier(f"{folder} is behind a link, so it cannot hold a barrier")
    try:
        with contextlib.suppress(FileExistsError):
            os.mkdir(folder)
    except OSError as error:
        raise NoBarrier(f"{folder} cannot hold a barrier: {error.strerror}") from None
    return CookiePlace(folder, (top,))
