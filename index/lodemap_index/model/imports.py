"""Import statements as they are written. Positions are byte offsets."""

from typing import Final, NamedTuple

EVERYTHING: Final = "*"
"""The name of a star import, and of a module that is taken whole under an alias."""


class ImportedName(NamedTuple):
    """One thing that a statement brings in."""

    name: str
    """What its module calls it; empty for the module itself."""
    local: str
    """What the importer calls it; empty if it binds no one name."""
    start: int
    end: int
    """Past any alias."""
    is_type: bool = False
    """Whether it is imported for the type checker alone."""


class ImportStatement(NamedTuple):
    """`import a, b` in Python, and a group in Go, are one of these for each module."""

    module: str
    """As it is written, without quotes. For Java's `import a.b.C` it is `a.b`."""
    module_span: tuple[int, int]
    names: tuple[ImportedName, ...]
    start: int
    end: int
    is_top_level: bool = True
    """False in a function, a class or a branch."""
    is_static: bool = False
    is_export: bool = False
    """Whether it passes its names on, and binds none."""
