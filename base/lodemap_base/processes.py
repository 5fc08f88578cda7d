"""Start lodemap's own processes, and take their input."""

import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, BinaryIO

from lodemap_base.pythonpath import foreign_folders

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def module_command(module: str) -> list[str]:
    """`-P` keeps the current folder, which may be a stranger's repository, off the import path."""
    isolation = ["-P", "-E"] if foreign_folders() else ["-P"]
    return [sys.executable, *isolation, "-X", "utf8", "-m", module]


def start_detached(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """A process that outlives this one, its terminal and, where Windows allows, its host's job."""
    options["cwd"] = os.path.abspath(os.sep)
    if sys.platform != "win32":
        return subprocess.Popen(command, start_new_session=True, **options)
    # With no console at all, each console program that it started would open a window.
    flags = NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        leaving = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
        return subprocess.Popen(command, creationflags=leaving, **options)
    except PermissionError:
        return subprocess.Popen(command, creationflags=flags, **options)


def take_input() -> int:
    """A descriptor for standard input, which itself is empty from then on.

    On Windows a waiting read blocks every other use of its pipe, and a library such as NumPy looks
    at standard input as it loads.
    """
    taken, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return taken


def input_stream() -> BinaryIO:
    return os.fdopen(take_input(), "rb", closefd=False)
