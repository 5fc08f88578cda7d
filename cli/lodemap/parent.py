"""Leave when the editor or the agent that started this server has died."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable

_CHECK_SECONDS = 2


def leave_with_parent() -> None:
    """A host's other children may hold our input open after the host has died."""
    parent = os.getppid()

    def watch() -> None:
        lives = _host_lives() if sys.platform == "win32" else lambda: os.getppid() == parent
        while lives():
            time.sleep(_CHECK_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, name="parent", daemon=True).start()


def _host_lives() -> Callable[[], bool]:
    """Windows has no `exec`: lodemap.exe and an environment's python.exe stay above this process.

    Such a launcher was given the same arguments. The host is the first process that was not.
    """
    import psutil

    arguments, above = sys.argv[1:], []
    with contextlib.suppress(psutil.Error, OSError):
        for process in psutil.Process().parents():
            above.append(process)
            if process.cmdline()[-len(arguments) :] != arguments:
                break
    return lambda: all(process.is_running() for process in above)
