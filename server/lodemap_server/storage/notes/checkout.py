"""The git facts that notes depend on: the root's repository, its branch, and renamed branches."""

import contextlib
import os
import re
import stat
import time
from functools import cache

from lodemap_base.stamps import Stamp, stamp_at
from lodemap_index.api import git, roots
from lodemap_memory.branches import Rename
from lodemap_memory.projects import ProjectLocation

_MOST_TRACES = 40
_OLD = 1000
_TRUSTED_SECONDS = 60
_LOGGED = re.compile(r"(?:refs/heads/)?(\S+)@\{(\d+)\} Branch: (renamed|copied) refs/heads/(\S+)")


class Checkout:
    """It holds for as long as `is_current`."""

    def __init__(self, root: str) -> None:
        self._root, self._made = root, time.monotonic()
        self.top = roots.around(root)
        self.prefix = f"{root[len(self.top) + 1 :]}/".replace(os.sep, "/").lstrip("/")
        """From the top, where anchors' paths start, to the root."""
        is_git = os.path.exists(os.path.join(self.top, ".git"))
        folders = self._git("rev-parse", "--git-common-dir", "--git-dir") if is_git else ""
        shared, _, own = folders.partition("\n")
        self._head = os.path.join(self.top, own, "HEAD") if own else ""
        shared = os.path.realpath(os.path.join(self.top, shared or ".git"))
        self._config = os.path.join(shared, "config")
        self._stamp = stamp_at(self._config)
        path = shared.removesuffix(f"{os.sep}.git")
        self.place = ProjectLocation(path, traces=_traces(path))
        if own:
            history = self._git("rev-list", "--first-parent", f"--max-count={_OLD}", "HEAD", "--")
            remote = _plain_url(self._git("config", "--get", "remote.origin.url"))
            self.place = ProjectLocation(
                path, True, history.rpartition("\n")[2], remote, self.place.traces
            )
        self.has_commit = cache(self._has_commit)

    @property
    def is_current(self) -> bool:
        timeout = _TRUSTED_SECONDS if self.place.old_commit else 1
        return stamp_at(self._config) == self._stamp and time.monotonic() < self._made + timeout

    @property
    def branch(self) -> str:
        """Empty without git, or on a detached head."""
        with contextlib.suppress(OSError), open(self._head, "rb") as file:
            head = file.read(1000).decode(errors="replace").strip()
            if head.endswith("/.invalid"):  # The refs are in a reftable.
                return self._git("symbolic-ref", "--short", "-q", "HEAD")
            return head.partition("ref: refs/heads/")[2]
        return ""

    @property
    def head_stamp(self) -> Stamp:
        """Changes when another branch is checked out, even under the same name."""
        return stamp_at(self._head)

    def branches(self) -> set[str]:
        return set(self._git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split())

    def renames(self) -> list[Rename]:
        """Those that the branches' logs still hold."""
        options = "--no-show-signature", "--date=unix", "--format=%gD %gs"
        log = self._git("log", "-g", "--branches", "--grep-reflog=^Branch: ", *options, "--")
        renames, copies = [], set()
        # The newest come first. A copy has its original's log too, which is not its own past.
        for branch, second, verb, old in _LOGGED.findall(log):
            if verb == "copied":
                copies.add(branch)
            elif branch not in copies:
                renames.append(Rename(int(second), old, branch))
        return renames

    def _has_commit(self, commit: str) -> bool:
        wanted = f"{commit}^{{commit}}"
        return commit == self.place.old_commit or bool(self._git("rev-parse", "--verify", wanted))

    def _git(self, *arguments: str) -> str:
        try:
            said = git.run(self.top, *arguments).removesuffix("\n")
        except git.GitFailed:
            return ""
        return said.encode(errors="replace").decode()


def _plain_url(url: str) -> str:
    """One spelling for a remote over any protocol, without the user or a password."""
    if (path := url.removeprefix("file://")).startswith("/"):
        return os.path.realpath(path).removesuffix("/.git")
    address = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", url)
    return re.sub(r":(?:\d+/)?", "/", address).rstrip("/").removesuffix(".git").rstrip("/")


def _traces(folder: str) -> list[str]:
    """Hard links are left out, since copies of the folder may share them."""
    traces = []
    with contextlib.suppress(OSError):
        for name in [".", *sorted(os.listdir(folder))[:_MOST_TRACES]]:
            found = os.lstat(os.path.join(folder, name))
            # An archive's times are whole seconds, and the same wherever it is unpacked.
            if found.st_mtime_ns % 10**9 and (stat.S_ISDIR(found.st_mode) or found.st_nlink == 1):
                traces.append(f"{name!a} {found.st_ino} {found.st_mtime_ns}")
    return traces
