"""Where a file's syntax errors are."""

from msgspec import Struct


class SyntaxFault(Struct, array_like=True, frozen=True, gc=False):
    """`start` to `end` is what to point at."""

    start: int
    end: int
    message: str
    reach: tuple[int, int]
    """The code around it that may have been misread, or left out."""
    is_unclosed: bool = False
    """Whether it is a bracket, string or comment left open, which no gap of a grammar explains."""
