"""How close a chunk and its file are to a report in meaning, by the embedding model."""

from collections.abc import Mapping

import numpy as np

from lodemap_index.search.corpus import Corpus, Scores
from lodemap_index.search.vector_space import Closeness

_UNRELATED = 0.1
"""The cosine that unrelated texts have."""
_LEAST_BEST = 0.15
"""So that where nothing is close, the least far does not pass for a match."""
_GUESSED = 0.9


def signals(
    corpus: Corpus, closeness: Closeness | None, words: Mapping[str, Scores]
) -> dict[str, Scores]:
    """What has no vector is taken to mean what its words suggest."""
    if closeness is None or np.isnan(closeness.chunks).all():
        found = {"meaning": words["words"], "file meaning": words["file words"]}
    else:
        found = {
            "meaning": _scaled(corpus, closeness.chunks, words["words"]),
            "file meaning": _scaled(corpus, closeness.files[corpus.files], words["file words"]),
        }
    return found | {"file's head": found["meaning"][corpus.first_chunks][corpus.files]}


def _scaled(corpus: Corpus, cosines: Scores, guess: Scores) -> Scores:
    above = np.clip(np.nan_to_num(cosines) - _UNRELATED, 0, None)
    best = max(above[corpus.is_product].max(initial=0), above.max() / 1.5, _LEAST_BEST)
    return np.where(np.isnan(cosines), _GUESSED * guess, above / best)
