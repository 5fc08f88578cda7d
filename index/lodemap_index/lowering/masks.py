"""Build masks: rewrites of valid code that a grammar lacks, which keep the text's length.

Lowering takes each node's text from the original, so a mask may respell a name, or the inside of a
string, and lose nothing. A name that it blanks has no site.
"""

import re
from collections.abc import Callable

Mask = Callable[[bytes], bytes]

_BLANKS = bytes(c if c == ord("\n") else ord(" ") for c in range(256))


def blanked(text: bytes) -> bytes:
    return text.translate(_BLANKS)


def overwriting(pattern: bytes, replacement: bytes = b"") -> Mask:
    """Writes over each match, or over its last group that matched, and blanks the rest of that."""

    def overwritten(found: re.Match[bytes]) -> bytes:
        start, end = (at - found.start() for at in found.span(found.lastindex or 0))
        rest = blanked(found[0][start + len(replacement) : end])
        return found[0][:start] + replacement[: end - start] + rest + found[0][end:]

    return lambda text: re.sub(pattern, overwritten, text)


def renaming(pattern: bytes) -> Mask:
    """Makes each match one plain name, such as a keyword that is not one where it stands."""
    return lambda text: re.sub(pattern, lambda found: b"_" * len(found[0]), text)
