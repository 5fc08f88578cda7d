"""The vectors of a corpus's chunks, and of its files as the mean of their chunks."""

from collections.abc import Mapping, Sequence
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
        # The few that questions have had embedded would make a file seem to be all about those.
        embedded = np.bincount(corpus.files, self._chunks.any(axis=1))
        self._files[embedded < np.bincount(corpus.files) / 2] = 0

    def lacking(self, chunks: Sequence[int]) -> list[int]:
        return [chunk for chunk in chunks if not self._chunks[chunk].any()]

    def closeness(self, vector: bytes, fresh: Mapping[int, bytes]) -> Closeness:
        """`fresh` has the vectors of chunks that were lacking."""
        wanted = np.frombuffer(vector, np.int8).astype(np.float32) / SCALE
        # In blocks, since a whole copy in floats would be four times the size.
        blocks = (self._chunks[n : n + _BLOCK] for n in range(0, len(self._chunks), _BLOCK))
        chunks = np.concatenate([block.astype(np.float32) @ wanted for block in blocks]) / SCALE
        for chunk, its in fresh.items():
            chunks[chunk] = np.frombuffer(its, np.int8) @ wanted / SCALE
        files = self._files @ wanted
        return Closeness(np.where(chunks == 0, np.nan, chunks), np.where(files == 0, np.nan, files))
