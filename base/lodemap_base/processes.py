"""Start lodemap's own processes."""

import subprocess
import sys

from lodemap_base.pythonpath import foreign_folders

NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def module_command(module: str) -> list[str]:
    """`-P` keeps the current folder, which may be a stranger's repository, off the import path."""
    isolation = ["-P", "-E"] if foreign_folders() else ["-P"]
    return [sys.executable, *isolation, "-X", "utf8", "-m", module]
