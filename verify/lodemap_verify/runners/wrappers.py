"""The scripts by which a project brings its own version of a tool."""

import os
import sys

_ON_WINDOWS = {"mvnw": ".cmd"}


def command(folder: str, name: str, interpreter: str) -> list[str]:
    """What starts a script of a folder; nothing if it has none for this system."""
    path = os.path.normpath(os.path.join(folder, name))
    if sys.platform == "win32" and os.path.isfile(batch := path + _ON_WINDOWS.get(name, ".bat")):
        return [batch]
    if not os.path.isfile(path) or (sys.platform == "win32" and interpreter == "sh"):
        return []
    # One that was committed on Windows has no permission to run.
    return [path] if sys.platform != "win32" and os.access(path, os.X_OK) else [interpreter, path]
