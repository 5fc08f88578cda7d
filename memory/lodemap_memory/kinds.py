"""The kinds that a note may be given as. It is stored as one that every release can read."""

from typing import Literal

from lodemap_memory.model import Kind, WrittenKind

GivenKind = Literal[Kind, "instruction"]
GivenWrittenKind = Literal[WrittenKind, "instruction"]


def stored_kind(given: str) -> str:
    """`instruction` is Slowave's word for a rule."""
    return "rule" if given == "instruction" else given
