"""Search by intent: rank a workspace's functions and types for a question or a report."""

from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING

from lodemap_index.db.query import Query
from lodemap_index.search.likely_files import likeliest
from lodemap_index.search.postings_store import parsed
from lodemap_index.search.report import Report
from lodemap_index.search.search_index import SearchIndex
from lodemap_index.search.terms import as_prose

if TYPE_CHECKING:
    from lodemap_index.search.corpus import Scores
    from lodemap_index.search.ranking import Ranking
    from lodemap_index.search.vector_space import Closeness

_EMBEDDED_ON_DEMAND = 24


def search_by_intent(
    search_index: SearchIndex,
    query: Query,
    report: Report,
    within: Callable[[str], bool] = lambda path: True,
    active: Collection[str] = (),
) -> "Ranking":
    """With no model yet, by words alone."""
    from lodemap_index.search.corpus import best_of
    from lodemap_index.search.ranking import Ranking, rank

    corpus = search_index.corpus(
        query, lambda paths: likeliest(query.snapshot, report, paths, within)
    )
    if not len(corpus):
        return Ranking()
    vectors = search_index.at_hand(query.snapshot.settings)
    words = as_prose(f"{report.title}\n{report.prose}"[:2000]).strip()

    chunks_in = cache(lambda file: parsed(query, corpus.paths[file]).chunks())

    def summary_of(chunk: int) -> str:
        file = int(corpus.files[chunk])
        return chunks_in(file)[chunk - corpus.chunks_in(file).start].summary

    def closeness_of(scores: "Scores") -> "Closeness | None":
        if vectors is None or not any(map(str.isalpha, words)):
            return None
        best = best_of(scores, _EMBEDDED_ON_DEMAND).tolist()
        return vectors.similarities(corpus, words, best, summary_of, query.deadline)

    history = search_index.history(query.snapshot.root) if report.is_task else None
    return rank(query, corpus, report, closeness_of, history, within, active)
