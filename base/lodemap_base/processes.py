"""Find programs, start lodemap's own processes, and take their input."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

from lodemap_base.pythonpath import foreign_folders

if TYPE_CHECKING:
    import subprocess

NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
"""`subprocess.CREATE_NO_WINDOW`. Every command loads this module, and few start a process."""


def find_program(name: str, path: str | None = None) -> str | None:
    """As `shutil.which`, which on Windows would look first in the current folder: the repository.

    Before Python 3.12 that also tries no ending on a path, such as `.bat` for `./gradlew`.
    """
    if sys.platform != "win32":
        import shutil

        return shutil.which(name, path=path)
    known = (os.environ.get("PATHEXT") or ".com;.exe;.bat;.cmd").lower().strip(";").split(";")
    endings = [""] if name.lower().endswith(tuple(known)) else known
    listed = os.get_exec_path(None if path is None else {"PATH": path})
    folders = [""] if os.path.dirname(name) else filter(None, listed)
    tried = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next(filter(os.path.isfile, tried), None)


def module_command(module: str) -> list[str]:
    """`-P` keeps the current folder, which may be a stranger's repository, off the import path."""
    isolation = ["-P", "-E"] if foreign_folders() else ["-P"]
    return [sys.executable, *isolation, "-X", "utf8", "-m", module]


def start_detached(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """A process that outlives this one, its terminal and, where Windows allows, its host's job."""
    import subprocess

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
