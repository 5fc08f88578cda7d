"""What activating a Python environment does, without running its scripts."""

import json
import os
import sys

from lodemap_base.processes import find_program

_IS_WINDOWS = sys.platform == "win32"
_CONDA_ON_WINDOWS = "", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"


def _is_conda(environment: str) -> bool:
    return os.path.isdir(os.path.join(environment, "conda-meta"))


def interpreter_in(environment: str) -> str:
    """Empty if it has none, as when it was made on another system."""
    names = ("Scripts/python.exe", "python.exe") if _IS_WINDOWS else ("bin/python3", "bin/python")
    places = (os.path.normpath(os.path.join(environment, name)) for name in names)
    return next(filter(os.path.isfile, places), "")


def interpreter_on(path: str) -> str:
    """Windows has a `python3` and a `python` that only open its Store, so those come last."""
    names = ("python", "python3", "py") if _IS_WINDOWS else ("python3", "python")
    real = [each for each in path.split(os.pathsep) if "windowsapps" not in each.lower()]
    found = (find_program(name, path=p) for p in (os.pathsep.join(real), path) for name in names)
    return next(filter(None, found), names[0])


def program_folders(environment: str) -> list[str]:
    """For PATH. Conda's packages also find their DLLs through it."""
    inner: tuple[str, ...] = ("bin",)
    if _IS_WINDOWS:
        inner = _CONDA_ON_WINDOWS if _is_conda(environment) else ("Scripts",)
    return [os.path.normpath(os.path.join(environment, name)) for name in inner]


def variables(environment: str) -> dict[str, str]:
    if not _is_conda(environment):
        return {"VIRTUAL_ENV": environment}
    # Conda keeps the `variables` of environment.yml, and of `conda env config vars`, here.
    try:
        with open(os.path.join(environment, "conda-meta", "state"), "rb") as file:
            own = {name: str(value) for name, value in json.load(file)["env_vars"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        own = {}
    kept = {name: value for name, value in own.items() if value != "***unset***"}
    return {**kept, "CONDA_PREFIX": environment}
