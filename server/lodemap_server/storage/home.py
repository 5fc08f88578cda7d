"""Where lodemap keeps its files. Only `LODEMAP_HOME` and HOME decide, so clients agree."""

import contextlib
import os

from lodemap_base.filesystem import real_path
from lodemap_index.api.roots import is_inside


def home() -> str:
    return real_path(os.path.expanduser(os.environ.get("LODEMAP_HOME") or "~/.lodemap"))


def hide_from(root: str) -> None:
    """A home inside the root would be indexed, and each write to the cache would cause the next."""
    for name in ("cache", "data", "run") if is_inside(root, home()) else ():
        with contextlib.suppress(OSError):
            for folder in home(), os.path.join(home(), name):
                os.makedirs(folder, 0o700, exist_ok=True)
            with open(os.path.join(folder, ".gitignore"), "xb") as file:
                file.write(b"*\n")
