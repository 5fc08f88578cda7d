"""Start lodemap's own processes.

A user's PYTHONPATH is for their project, whose packages must not stand in for lodemap's.
"""

import os
import subprocess
import sys

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def foreign_folders() -> list[str]:
    """Those of PYTHONPATH, unless lodemap is itself found through it."""
    given = os.environ.get("PYTHONPATH")
    folders = [os.path.abspath(folder) for folder in given.split(os.pathsep)] if given else []
    return [] if os.path.dirname(os.path.dirname(__file__)) in folders else folders


def put_pythonpath_last() -> None:
    foreign = foreign_folders()
    sys.path.sort(key=lambda folder: folder in foreign)


def module_command(module: str) -> list[str]:
    """`-P` keeps the current folder, which may be a stranger's repository, off the import path."""
    isolation = ["-P", "-E"] if foreign_folders() else ["-P"]
    return [sys.executable, *isolation, "-X", "utf8", "-m", module]
