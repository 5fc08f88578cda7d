"""The Python environment that a project's tests and checkers run in.

The client looks for it, since the daemon may have been started from another shell.
"""

import os
from collections.abc import Sequence

from lodemap_index.api.files import LibraryDisk, python_environments
from lodemap_verify.projects import Project, above
from lodemap_verify.python_environment import interpreter_in


def environment_of(root: str, project: Project, named: Sequence[str]) -> str:
    """Empty if there is none. `named` are those of the settings."""
    if project.kind != "python":
        return ""
    disk = LibraryDisk(root, "", named)
    folders = [f"{disk.root}/{folder}".rstrip("/") for folder in above(project.folder)]
    places = python_environments.places_to_run_in(disk, folders)
    return next((os.path.normpath(place) for place in places if interpreter_in(place)), "")
