"""watchfiles, for every system. Its events come late, so they only start work early."""

import logging
import sys
import threading
from collections.abc import Callable

_log = logging.getLogger(__name__)
# inotify needs a watch for each folder, and node_modules alone can use up the user's share.
_EACH_FOLDER = sys.platform == "linux"


class PortableWatcher:
    def __init__(self, root: str, prompt: Callable[[], None], reason: str = "") -> None:
        self._root, self._prompt, self._reason = root, prompt, reason
        self._folders: set[str] = set()
        self._restart = threading.Event()
        self._closed = threading.Event()
        self._working = True
        self._thread = threading.Thread(target=self._run, name="watchfiles", daemon=True)
        self._thread.start()

    @property
    def mode(self) -> str:
        mode = (
            "watchfiles, and polling at each request"
            if self._working
            else "polling at each request"
        )
        return f"{mode} ({self._reason})" if self._reason else mode

    def watch(self, folder: str) -> None:
        if folder not in self._folders and (_EACH_FOLDER or not folder):
            self._folders.add(folder)
            self._restart.set()

    def forget(self, folder: str) -> None:
        self._folders.discard(folder)

    def changes(self) -> None:
        return None

    def close(self) -> None:
        self._closed.set()
        self._restart.set()
        self._thread.join()

    def _run(self) -> None:
        while self._restart.wait() and not self._closed.wait(0.2):
            self._restart.clear()
            if self._closed.is_set():
                return
            try:
                self._follow([f"{self._root}/{folder}" for folder in list(self._folders)])
            except (OSError, RuntimeError) as error:
                _log.warning("watchfiles stopped: %s", error)
                self._working = False

    def _follow(self, folders: list[str]) -> None:
        import watchfiles

        self._working = True
        # The timeout also yields, which makes up for what changed while the watches were placed.
        first = True
        for events in watchfiles.watch(
            *folders,
            watch_filter=None,
            stop_event=self._restart,
            recursive=not _EACH_FOLDER,
            force_polling=False,
            ignore_permission_denied=True,
            rust_timeout=1000,
            yield_on_timeout=True,
        ):
            if events or first:
                self._prompt()
            first = False
