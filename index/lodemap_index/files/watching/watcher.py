"""Choose how to follow changes: exactly where the system allows it, else by sweeping."""

import os
import sys
from collections.abc import Callable
from typing import Protocol

from lodemap_index.files.watching.portable import PortableWatcher


class Watcher(Protocol):
    @property
    def mode(self) -> str: ...

    def watch(self, folder: str) -> None: ...

    def forget(self, folder: str) -> None: ...

    def changes(self) -> set[str] | None:
        """Every path changed since the last call, up to this instant; None if that is not known."""

    def close(self) -> None: ...


def open_watcher(root: str, prompt: Callable[[], None]) -> Watcher:
    """`prompt` is called, from another thread, a moment after something may have changed."""
    if sys.platform == "linux" and os.environ.get("LODEMAP_WATCHER") != "portable":
        from lodemap_index.files.watching.inotify import InotifyWatcher, is_local

        if not is_local(root):
            return PortableWatcher(root, prompt, "not a local file system")
        try:
            return InotifyWatcher(root, prompt)
        except OSError as error:
            return PortableWatcher(root, prompt, f"no inotify: {error.strerror}")
    return PortableWatcher(root, prompt)
