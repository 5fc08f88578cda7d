"""What a module's path says of it."""

import posixpath
import re
from collections.abc import Iterator


def is_package_file(path: str) -> bool:
    return posixpath.basename(path) in ("__init__.py", "__init__.pyi")


def module_place(module: str) -> str:
    """A module's path with no ending, and a package's folder."""
    if is_package_file(module):
        return posixpath.dirname(module)
    return re.sub(r"\.py[iw]?$", "", module)


def module_word(module: str) -> str:
    return posixpath.basename(module_place(module))


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the workspace's last."""
    while path:
        yield (path := posixpath.dirname(path))
