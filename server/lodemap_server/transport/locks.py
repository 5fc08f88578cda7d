"""Locks that the system holds, so that a killed process leaves none behind."""

import contextlib
import os
import sys
import time
from typing import IO


def acquire(path: str, timeout: float) -> IO[bytes] | None:
    """The locked file, to be closed when done; None if another process keeps it."""
    if sys.platform == "win32":
        raise OSError("Windows has no daemon")
    import fcntl

    deadline = time.monotonic() + timeout
    while True:
        with contextlib.ExitStack() as stack:
            file = stack.enter_context(open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b"))
            with contextlib.suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Its last holder may have deleted the file, whose lock then keeps nobody out.
                if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                    stack.pop_all()
                    return file
        if time.monotonic() >= deadline:
            return None
        time.sleep(0.01)


def is_held(path: str, timeout: float = 0) -> bool:
    lock = acquire(path, timeout)
    if lock is not None:
        lock.close()
    return lock is None
