"""The vectors of a corpus's chunks, and of its files as the mean of their chunks."""

from typing import NamedTuple

import numpy as np

from lodemap_index.search.corpus import Corpus, Scores
from lodemap_index.search.embedding_model import SCALE

_BLOCK = 2048


class Closeness(NamedTuple):
    """Cosines with a question; NaN for what has no vector yet."""

    chunks: Scores
    files: Scores


class VectorSpace:
    def __init__(self, corpus: Corpus, vectors: bytes) -> None:
        self.corpus = corpus
        self._chunks = np.frombuffer(vectors, np.int8).reshape(len(corpus), -1)
        bounds = zip(corpus.first_chunks, [*corpus.first_chunks[1:], len(corpus)], strict=True)
        sums = np.array(
            [self._chunks[a:b].sum(axis=0, dtype=np.int32) for a, b in bounds], np.float32
        )
        self._files = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)

    def closeness(self, vector: bytes) -> Closeness:
        wanted = np.frombuffer(vector, np.int8).astype(np.float32) / SCALE
        # In blocks, since a whole copy in floats would be four times the size.
        blocks = (self._chunks[n : n + _BLOCK] for n in range(0, len(self._chunks), _BLOCK))
        chunks = np.concatenate([block.astype(np.float32) @ wanted for block in blocks]) / SCALE
        files = self._files @ wanted
        return Closeness(np.where(chunks == 0, np.nan, chunks), np.where(files == 0, np.nan, files))
