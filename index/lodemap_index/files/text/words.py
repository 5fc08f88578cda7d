"""A file's vocabulary, which shortlists the files that may mention a name without parsing any."""

from collections.abc import Iterable

# Bytes outside ASCII separate words too: a no-break space must not glue two names together.
_BLANKED = bytes(c if c < 128 and (chr(c).isalnum() or c == ord("_")) else 32 for c in range(256))


def vocabulary(text: bytes, implied: Iterable[str] = ()) -> bytes:
    """The distinct words of a text and of the names it implies, each between two spaces."""
    words = set(b" ".join([text, *map(str.encode, implied)]).translate(_BLANKED).split())
    return b" %b " % b" ".join(words)


def needle(name: str) -> bytes:
    """What the vocabulary of every file that mentions `name` contains."""
    words = name.encode(errors="replace").translate(_BLANKED).split()
    return b" %b " % max(words, key=len) if words else b" "
