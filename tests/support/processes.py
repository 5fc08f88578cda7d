"""The processes that a test has started, known by the scratch home in their environment."""

import contextlib
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest


def started_under(folder, module=""):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            home = Path(process.environ().get("LODEMAP_HOME", "/"))
            ours = process.pid != os.getpid() and home.is_relative_to(folder)
            if ours and module in " ".join(process.cmdline()):
                found.append(process)
    return [process for process in found if not _is_launcher(process)]


def _is_launcher(process):
    """On Windows, an environment's python.exe runs the real one as its child."""
    with contextlib.suppress(psutil.Error):
        children = process.children() if sys.platform == "win32" else []
        return any(child.cmdline()[1:] == process.cmdline()[1:] for child in children)
    return False


def daemons(home):
    return started_under(home, "lodemap_server.daemon")


def workers(home):
    return started_under(home, "lodemap_index.syntax.worker")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, seconds=30):
    """For what gives no event to wait on, such as another process's child leaving."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def end_all(folder):
    """Stop the daemons; everything else has to leave by itself."""
    try:

        def all_gone():
            for daemon in daemons(folder):
                with contextlib.suppress(psutil.Error):
                    daemon.terminate()
            return not started_under(folder)

        wait_until(all_gone, 15)
    finally:
        for process in started_under(folder):
            process.kill()


def require(program):
    if shutil.which(program) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def freeze(process):
    """The signal takes a moment, in which the process could still see what a test does next."""
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
