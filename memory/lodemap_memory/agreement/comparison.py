"""Compare what two texts claim."""

import re
from typing import Literal

from lodemap_memory.search.terms import terms_in

Relation = Literal["contradicts", "paraphrase"]

_NEGATION = re.compile(r"\b(?:not|never|no|avoid)\b|n't\b", re.IGNORECASE)
_EMPHASIS = {"not", "never", "no", "avoid", "don", "alway", "all"}


def relation(older: str, newer: str) -> Relation | None:
    ours, theirs = (set(terms_in(text)) - _EMPHASIS for text in (older, newer))
    if not ours or ours != theirs:
        return None
    is_opposed = bool(_NEGATION.search(older)) != bool(_NEGATION.search(newer))
    return "contradicts" if is_opposed else "paraphrase"
