"""Locations and declarations as answers give them: in lines, and in the asker's columns."""

import re
from typing import NamedTuple

from msgspec import Struct


class Location(Struct, omit_defaults=True, gc=False):
    """The name's place. Lines and columns start at 1."""

    path: str
    line: int
    column: int
    end_column: int


class Declaration(Location):
    name: str
    kind: str
    end_line: int
    signature: str = ""


class Package(Struct, omit_defaults=True, gc=False):
    """The installed library that a declaration is in."""

    name: str
    version: str = ""

    @property
    def title(self) -> str:
        return printable(f"{self.name} {self.version}".rstrip())


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def printable(path: str) -> str:
    """A path on one line, in a form that is accepted back."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", path)


class PossibleUse(NamedTuple):
    """Its place is in bytes."""

    path: str
    start: int
    end: int
    why: str
