"""From code or a question to terms: identifiers are split, and words stemmed."""

import re
import zlib
from functools import lru_cache

from lodemap_base.stemming import stems

IDENTIFIER = re.compile(r"[^\W\d]\w{0,79}")
_PART = re.compile(
    r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\u2e80-\ud7af]|[^\W\d_A-Za-z]+"
)
FILLER = frozenset(
    """a an and are as at be been by can could do does for from has have how i if in into is it its
    of on or our so such than that the their them then there these they this to via was we were what
    when where which while who why will with would you your work works
    self cls def return none true false null undefined const let var func fn pub import export
    class function new public private static void else elif""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1 << 15)
def words_of(identifier: str) -> tuple[str, ...]:
    return tuple([part.lower() for part in _PART.findall(identifier)])


@lru_cache(maxsize=1 << 15)
def terms_of(identifier: str) -> tuple[int, ...]:
    """The stems of its parts and, if there are several, the whole. Each is a 32-bit hash."""
    words = words_of(identifier)
    kept = [word for word in words if word not in FILLER and (len(word) > 1 or not word.isascii())]
    found = stems([*kept, "".join(words)] if len(words) > 1 else kept)
    return tuple(map(hash_of, found))


def hash_of(text: str) -> int:
    """0 for no text."""
    return zlib.crc32(text.encode(errors="replace"))


def terms_in(text: str) -> list[int]:
    return [term for identifier in IDENTIFIER.findall(text) for term in terms_of(identifier)]


def spelled_out(text: str) -> list[str]:
    return [word for identifier in IDENTIFIER.findall(text) for word in words_of(identifier)]


def as_prose(text: str) -> str:
    """A question with its identifiers taken apart, as those of the code are."""
    return IDENTIFIER.sub(lambda found: " ".join(words_of(found[0])), text)
