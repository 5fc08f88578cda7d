"""Locks that the system holds, so that a killed process leaves none behind."""

import os
import sys
import time
from typing import IO


def acquire(path: str, patience: float) -> IO[bytes] | None:
    """The locked file, to be closed when done; None if another process keeps it."""
    if sys.platform == "win32":
        raise OSError("Windows has no daemon")
    import fcntl

    deadline = time.monotonic() + patience
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b")
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return file
        except OSError as error:
            if not isinstance(error, BlockingIOError):
                file.close()
                raise
        if time.monotonic() >= deadline:
            file.close()
            return None
        time.sleep(0.01)
