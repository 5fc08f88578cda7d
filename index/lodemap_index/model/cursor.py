"""What completion puts into a copy of a buffer, so that parsing finds the place of the cursor."""

from typing import Final

MARK: Final = "lodemapCursor"
"""Stands for the word that is being typed. Where case matters, it may start with a capital."""


def is_mark(name: str) -> bool:
    """Also of what is made from it, as a sigil or a framework's suffix makes."""
    return MARK[1:].lower() in name.lower()
