"""Search by intent: rank a workspace's functions and types for a question in words."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from lodemap_index.db.query import Query
from lodemap_index.search.search_index import SearchIndex
from lodemap_index.search.terms import as_prose

if TYPE_CHECKING:
    from lodemap_index.search.ranking import Ranked


def search_by_intent(
    search_index: SearchIndex,
    query: Query,
    text: str,
    within: Callable[[str], bool] = lambda path: True,
    active: Collection[str] = (),
    repeat: float = 0.88,
) -> "list[Ranked]":
    """The best chunks, the best first. With no model yet, by words alone.

    Each further chunk of one file has its score multiplied by `repeat`.
    """
    from lodemap_index.search.ranking import Weights, rank

    corpus, words = search_index.corpus(query), as_prose(text[:2000])
    if not len(corpus) or not any(map(str.isalpha, words)):
        return []
    vectors = search_index.at_hand(query.snapshot.settings)
    closeness = vectors.similarities(corpus, words) if vectors else None
    return rank(query, corpus, text, closeness, within, active, Weights(repeat=repeat))
