"""Linux's own queue of changes.

The kernel queues an event before the write returns, so draining the queue shows every finished
write. watchfiles reads that queue on a thread of its own, so it needs a barrier, and it does not
report an overflow.
"""

import contextlib
import errno
import os
import selectors
import sys
import threading
import time
from collections.abc import Callable

from inotify_simple import INotify, flags

from lodemap_index.files.watching.volumes import MountChanges, is_local

assert sys.platform == "linux"  # Type checks for other systems stop here.

_EVENTS = (
    (flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO)
    | (flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.DELETE_SELF)
    | (flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK)
)
_LOST = int(flags.Q_OVERFLOW | flags.UNMOUNT)
_PAUSE = 0.1
RETRY_SECONDS = 600.0


class InotifyWatcher:
    def __init__(self, root: str, prompt: Callable[[], None]) -> None:
        self._root, self._prompt = root, prompt
        self._queue = INotify(nonblocking=True)
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._unwatched: set[str] = set()
        self._refused_at = float("-inf")
        self._mounts = MountChanges()
        self._is_local = True
        self._closed = threading.Event()
        self._wake_reader, self._wake_writer = os.pipe()
        self._thread = threading.Thread(target=self._run, name="inotify", daemon=True)
        self._thread.start()

    @property
    def mode(self) -> str:
        if self._unwatched:
            return "polling at each request (fs.inotify.max_user_watches is used up)"
        return "inotify" if self._is_local else "polling at each request (a mount is not local)"

    def watch(self, folder: str) -> None:
        if time.monotonic() < self._refused_at + RETRY_SECONDS:
            self._unwatched.add(folder)
            return
        try:
            watch = self._queue.add_watch(f"{self._root}/{folder}".rstrip("/"), _EVENTS)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self._give_up({folder, *self._watches})
            return
        self._unwatched.discard(folder)
        self._folders[watch], self._watches[folder] = folder, watch

    def forget(self, folder: str) -> None:
        self._unwatched.discard(folder)
        watch = self._watches.pop(folder, -1)
        # A folder that moved keeps its watch, which may be filed under the new name by now.
        if self._folders.get(watch) == folder:
            del self._folders[watch]
            with contextlib.suppress(OSError):
                self._queue.rm_watch(watch)

    def changes(self) -> set[str] | None:
        changed, exact = set(), not self._unwatched and self._is_local
        if self._mounts.happened():
            self._is_local, exact = is_local(self._root), False
        for event in self._queue.read(timeout=0):
            folder = self._folders.get(event.wd)
            if event.mask & _LOST or (folder == "" and event.mask & flags.DELETE_SELF):
                exact = False
            elif folder is not None and event.name:
                changed.add(folder + event.name)
        return changed if exact and "" in self._watches else None

    def close(self) -> None:
        self._closed.set()
        os.close(self._wake_writer)
        self._thread.join()
        os.close(self._wake_reader)
        self._mounts.close()
        self._queue.close()

    def _give_up(self, folders: set[str]) -> None:
        """Some watches spare no sweep, and the user's editor draws on the same share."""
        for folder in folders:
            self.forget(folder)
        self._unwatched |= folders
        self._refused_at = time.monotonic()

    def _run(self) -> None:
        with selectors.DefaultSelector() as waiting:
            for handle in self._queue.fileno(), self._wake_reader:
                waiting.register(handle, selectors.EVENT_READ)
            while waiting.select() and not self._closed.wait(_PAUSE):
                self._prompt()
