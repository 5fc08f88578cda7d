"""Locks that the system holds, so that a killed process leaves none behind.

filelock takes long to import, and a client that finds its daemon running needs no lock.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

_POLL_SECONDS = 0.01
_FOLDER_ATTEMPTS = 100


def acquire(
    path: str, timeout: float, is_cancelled: Callable[[], bool] | None = None
) -> contextlib.AbstractContextManager[object] | None:
    """The held lock, which a `with` releases; None if another keeps it. Raises OSError."""
    import filelock

    lock = filelock.FileLock(path, mode=0o600, thread_local=False, preserve_lock_file=True)
    try:
        return lock.acquire(timeout, _POLL_SECONDS, cancel_check=is_cancelled)
    except filelock.Timeout:
        return None


def is_held(path: str, timeout: float = 0) -> bool:
    if (lock := acquire(path, timeout)) is None:
        return True
    with lock:
        return False


@contextlib.contextmanager
def folder_locked(folder: str) -> Iterator[None]:
    """As far as the system can, and for a second at most. It leaves no file in the workspace."""
    import filelock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
            for _ in range(_FOLDER_ATTEMPTS):
                if filelock.lock_descriptor(handle, blocking=False):
                    break
                time.sleep(_POLL_SECONDS)
        yield
