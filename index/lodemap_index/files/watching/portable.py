"""watchfiles, for every system, with a barrier that shows when its events have caught up.

For each request, `changes` writes a cookie (`cookies.py`), waits for its event (`stream.py`), and
returns the paths of the events before it. Where there can be no cookie, every request sweeps, and
events only start work early.

watchfiles drops the system's notice that events were lost, so the signs of a loss stand in for it.
After a burst, a write of git's index or a stall of this process, one request sweeps. Any other
event is followed by a sweep in the background, which finds a loss that showed no sign.
"""

import contextlib
import logging
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from lodemap_base.stamps import Stamp, stamp_at
from lodemap_index.files.watching.cookies import CookiePlace, NoBarrier, choose_place
from lodemap_index.files.watching.stream import MODIFIED, Event, Stream, folded
from lodemap_index.files.watching.volumes import MountChanges, leads_elsewhere

_log = logging.getLogger(__name__)
# inotify needs a watch for each folder, and node_modules alone can use up the user's share.
_EACH_FOLDER = sys.platform == "linux"
# Windows' queue, the shortest, holds about a hundred events.
BURST = 16
AUDIT_SECONDS = 5.0
# A sweep's cost grows with the tree, so a large one is audited less often.
_AUDIT_SECONDS_PER_FOLDER = 0.004
RETRY_SECONDS = 2.0
_LONGEST_RETRY_SECONDS = 600.0
_MOST_RECENT = 8


class PortableWatcher:
    def __init__(self, root: str, home: str, prompt: Callable[[], None], reason: str = "") -> None:
        """With a `reason`, every request sweeps."""
        self._root = os.path.realpath(root)
        self._home, self._prompt, self._reason = home, prompt, reason
        self._stream: Stream | None = None
        self._place: CookiePlace | None = None
        self._mounts = MountChanges()
        self._root_inode = 0
        self._folders: set[str] = set()
        self._elsewhere: set[str] = set()
        self._must_restart = self._closed = False
        self._problem, self._failures = "", 0
        self._retry_at = self._audit_at = math.inf
        self._recent: dict[str, Stamp] = {}

    @property
    def mode(self) -> str:
        reason = self._reason or self._problem
        if not reason and (elsewhere := self._elsewhere.copy()):
            reason = f"{min(elsewhere)} is a mount or a junction"
        if reason or self._place is None:
            return f"polling at each request ({reason or 'the watcher is starting'})"
        return f"watchfiles, with a barrier in {self._place.folder}"

    def watch(self, folder: str) -> None:
        if folder in self._folders:
            return
        self._folders.add(folder)
        if _EACH_FOLDER:
            # watchfiles cannot add a folder to a running stream.
            self._must_restart = True
            self._prompt()
        elif folder and leads_elsewhere(os.path.join(self._root, folder[:-1]), self._root):
            self._elsewhere.add(folder)

    def forget(self, folder: str) -> None:
        self._folders.discard(folder)
        self._elsewhere.discard(folder)

    def changes(self) -> set[str] | None:
        if self._closed:
            return None
        is_audit = time.monotonic() >= self._audit_at
        if self._needs_new_stream():
            self._restart()
            changed = None
        else:
            changed = self._behind_barrier()
        if changed is None or is_audit:
            self._audit_at = math.inf
            return None
        return changed | self._written_while_open()

    def close(self) -> None:
        self._closed = True
        self._stop()
        self._mounts.close()

    def _needs_new_stream(self) -> bool:
        if self._mounts.happened() or time.monotonic() >= self._retry_at:
            return True
        if self._stream is None:
            return not self._problem
        is_replaced = stamp_at(self._root)[3] != self._root_inode
        return is_replaced or self._must_restart or self._stream.has_failed

    def _restart(self) -> None:
        """The caller sweeps afterwards, which finds what changed while nothing watched."""
        self._stop()
        self._must_restart, self._root_inode = False, stamp_at(self._root)[3]
        self._place, self._problem, self._retry_at = None, "", math.inf
        if not self._reason:
            try:
                self._place = choose_place(self._root, self._home, sys.platform)
            except NoBarrier as error:
                self._poll_for_a_while(str(error))
        folders = list(self._place.trees if self._place else [self._root])
        if _EACH_FOLDER:
            inner = (os.path.join(self._root, folder[:-1]) for folder in self._folders if folder)
            folders += [folder for folder in inner if os.access(folder, os.R_OK)]
        cookies = self._place.folder if self._place else None
        try:
            self._stream = Stream(folders, not _EACH_FOLDER, cookies, self._on_tick)
            if sys.platform == "win32" and cookies:
                _open_down_to(self._root, folders[0])
                _open_down_to(cookies, folders[0])
        except FileNotFoundError:  # A folder went just now, so the next request tries again.
            self._place = None
        except (OSError, RuntimeError, UnicodeError) as error:
            cause = str(error).partition(" about [")[0]
            self._poll_for_a_while(self._problem or f"watchfiles failed: {cause}")

    def _stop(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            stream.close()

    def _poll_for_a_while(self, problem: str) -> None:
        if not self._failures:
            _log.warning("polling at each request: %s", problem)
        wait = min(RETRY_SECONDS * 2 ** min(self._failures, 10), _LONGEST_RETRY_SECONDS)
        self._problem, self._retry_at = problem, time.monotonic() + wait
        self._failures += 1

    def _behind_barrier(self) -> set[str] | None:
        stream = self._stream
        if stream is None or self._reason or self._problem or self._elsewhere:
            return None
        try:
            stream.catch_up()
        except NoBarrier as error:
            self._poll_for_a_while(str(error))
            return None
        self._failures = 0
        events = stream.take()
        changed = None if events is None else self._paths_of(events)
        # With a watch for each folder, a lost event may be that of a folder which was replaced.
        if stream.has_failed or self._must_restart or (changed is None and _EACH_FOLDER):
            self._restart()
            return None
        return changed

    def _paths_of(self, events: set[Event]) -> set[str] | None:
        """The changed paths in listed folders, or None if events may not tell the whole story."""
        changed, is_sure = set(), len({path for _, path in events}) <= BURST
        for kind, absolute in events:
            path = self._relative(absolute)
            if absolute.replace(os.sep, "/").endswith(("/.git/index", "/.git/index.lock")):
                is_sure = False  # A checkout, of which this event may be all that is left.
            elif path is None or (os.name == "nt" and kind == MODIFIED and os.path.isdir(absolute)):
                continue  # Windows says that a folder is modified whenever one of its files is.
            else:
                # A watch may stay with a folder that has moved, and go on giving its old name.
                if kind != MODIFIED and (not path or f"{path}/" in self._folders):
                    self._must_restart = True
                is_sure = is_sure and bool(path) and not self._is_alias(path)
                if path and _folder_of(path) in self._folders:
                    changed.add(path)
        for path in changed:
            self.forget(f"{path}/")  # It will be listed again, and may be a mount by now.
        self._note_recent(sorted(changed)[:_MOST_RECENT])
        return changed if is_sure else None

    def _relative(self, absolute: str) -> str | None:
        root, parts = self._root.rstrip(os.sep).split(os.sep), absolute.rstrip(os.sep).split(os.sep)
        if folded(os.sep.join(parts[: len(root)])) != folded(os.sep.join(root)):
            return None
        return "/".join(parts[len(root) :])

    def _is_alias(self, path: str) -> bool:
        """Whether a path is spelled otherwise than its folder lists it, as `PROGRA~1` is."""
        while (folder := _folder_of(path)) and folder not in self._folders:
            path = folder[:-1]
        try:
            names = os.listdir(os.path.join(self._root, folder))
        except OSError:
            return False
        return path[len(folder) :] not in names and os.path.lexists(os.path.join(self._root, path))

    def _note_recent(self, paths: list[str]) -> None:
        for path in paths:
            self._recent.pop(path, None)
            if os.path.isfile(absolute := os.path.join(self._root, path)):
                self._recent[path] = stamp_at(absolute)
        self._recent = dict(list(self._recent.items())[-_MOST_RECENT:])

    def _written_while_open(self) -> set[str]:
        """macOS and Windows may report a write only when its file is closed."""
        before = self._recent
        self._recent = {path: stamp_at(os.path.join(self._root, path)) for path in before}
        return {path for path in before if self._recent[path] != before[path]}

    def _on_tick(self, events: set[Event]) -> None:
        now = time.monotonic()
        if events and self._audit_at == math.inf and not (self._reason or self._problem):
            wait = max(AUDIT_SECONDS, _AUDIT_SECONDS_PER_FOLDER * len(self._folders))
            self._audit_at = now + wait
        paths = (self._relative(path) for _, path in events)
        if now >= self._audit_at or any(p and _folder_of(p) in self._folders for p in paths):
            self._prompt()


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _open_down_to(folder: str, top: str) -> None:
    """Wine extends a recursive watch to a folder only when that is opened, as a sweep does."""
    for above in reversed([Path(folder), *Path(folder).parents]):
        if above.is_relative_to(top):
            with contextlib.suppress(OSError):
                os.scandir(above).close()
