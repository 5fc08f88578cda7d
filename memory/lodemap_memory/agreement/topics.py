"""What a text is about, found quickly enough to index every note by it."""

from functools import lru_cache
from itertools import chain

from lodemap_memory.agreement import lexicon
from lodemap_memory.search.terms import terms_in


def topics_in(text: str) -> list[str]:
    """Its terms, with one for all that mean alike, and the dimensions of its values."""
    return list(dict.fromkeys(chain.from_iterable(map(_topics_of, terms_in(text)))))


@lru_cache(maxsize=1 << 14)
def _topics_of(stem: str) -> tuple[str, ...]:
    if stem in lexicon.TAGS:
        return ()
    entry = lexicon.entries().get(stem) or lexicon.Entry()
    term = stem if entry.term is None else entry.term
    dimensions = (entry.values.keys() | entry.named_values.keys()) - lexicon.SETTINGS
    return tuple(filter(None, [term, *sorted(f"a {name}" for name in dimensions)[:1]]))
