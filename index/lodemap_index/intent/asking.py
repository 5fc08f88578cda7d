"""Put a question in words to a workspace."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from lodemap_index.intent.library import Library
from lodemap_index.intent.terms import spelled_out
from lodemap_index.query import Query

if TYPE_CHECKING:
    from lodemap_index.intent.ranking import Ranked


def ask(
    library: Library,
    query: Query,
    text: str,
    within: Callable[[str], bool] = lambda path: True,
    active: Collection[str] = (),
) -> "list[Ranked]":
    """The best chunks, the best first. With no model yet, by words alone."""
    from lodemap_index.intent.ranking import rank

    corpus, words = library.corpus(query), " ".join(spelled_out(text))
    if not len(corpus) or not words:
        return []
    vectors = library.vectors if query.snapshot.settings.uses_embeddings else None
    return rank(
        query,
        corpus,
        text,
        vectors.similarities(corpus, words) if vectors else None,
        within,
        active,
    )
