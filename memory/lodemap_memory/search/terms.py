"""From prose to terms. Numbers and negations count, and identifiers are both whole and split."""

import re
from functools import lru_cache

from lodemap_base.stemming import stems

_WORD = re.compile(r"\w{1,80}")
_PART = re.compile(
    r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\u2e80-\ud7af]+|[^\W\d_A-Za-z]+"
)
_UNSPACED = re.compile(r"[\u2e80-\ud7af]{2,}")
_FILLER = frozenset(
    """a about am an and any are as at be been being but by can could did do does doing for from had
    has have he her hers him his how i if in into is it its me my of on or our s she should so some
    such t than that the their them then there these they this those to us was we were what when
    where which while who whom why will with would you your""".split()  # noqa: SIM905
)


def terms_in(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) for term in _terms_of(word)]


@lru_cache(maxsize=1 << 15)
def _terms_of(word: str) -> tuple[str, ...]:
    parts = [part.casefold() for part in _PART.findall(word)]
    kept = []
    for part in parts:
        if _UNSPACED.fullmatch(part):  # These scripts put no spaces between words.
            kept += [part[n : n + 2] for n in range(len(part) - 1)]
        elif part not in _FILLER:
            kept.append(part)
    return tuple(stems([*kept, "".join(parts)] if len(parts) > 1 else kept))
