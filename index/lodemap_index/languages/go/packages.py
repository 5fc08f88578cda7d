"""How a package is named as a module: by its folder, and the name in its `package` clause."""

import re
from typing import Final

from lodemap_index.languages.spec import PACKAGE

OWN: Final = " "
"""Starts the specifier of a file's own package, whose name follows."""

UNNAMED: Final = "?"
"""Starts the specifier of an import whose path does not tell the package's name.

It stands for a module with one member: that package, under its real name.
"""

_DECORATION = re.compile(r"^go-|[-.]go$|\.v\d+$")


def likely_name(path: str) -> str:
    """Of the package at an import path."""
    last = re.sub(r"/v\d+$", "", path).rpartition("/")[2]
    return _DECORATION.sub("", last).replace("-", "")


def package(folder: str, name: str) -> str:
    return f"{PACKAGE}{folder}{OWN}{name}"


def split(module: str) -> tuple[str, str]:
    folder, _, name = module.removeprefix(PACKAGE).rpartition(OWN)
    return folder, name


def held_by(module: str, name: str) -> str | None:
    """The one member of an `UNNAMED` import's module."""
    return module.removesuffix(UNNAMED) if module.endswith(f"{OWN}{name}{UNNAMED}") else None
