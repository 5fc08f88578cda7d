"""Choose how to follow changes: exactly where the system allows it, else by sweeping."""

import os
import sys
from collections.abc import Callable
from typing import Protocol

from lodemap_index.files.watching.portable import PortableWatcher
from lodemap_index.files.watching.volumes import is_local


class Watcher(Protocol):
    @property
    def mode(self) -> str: ...

    def watch(self, folder: str) -> None: ...

    def forget(self, folder: str) -> None: ...

    def changes(self) -> set[str] | None:
        """Every path changed since the last call, up to this instant; None if that is not known."""

    def close(self) -> None: ...


def open_watcher(root: str, home: str, prompt: Callable[[], None]) -> Watcher:
    """`prompt` is called, from another thread, a moment after something may have changed."""
    chosen = os.environ.get("LODEMAP_WATCHER")
    if chosen == "poll":
        return PortableWatcher(root, home, prompt, "LODEMAP_WATCHER is poll")
    if sys.platform == "linux" and chosen != "portable" and is_local(root):
        from lodemap_index.files.watching.inotify import InotifyWatcher

        try:
            return InotifyWatcher(root, prompt)
        except OSError as error:
            return PortableWatcher(root, home, prompt, f"no inotify: {error.strerror}")
    return PortableWatcher(root, home, prompt)
