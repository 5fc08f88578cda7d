"""Some texts, ready to be compared with a query by their words and by their meaning."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

Scores = NDArray[np.float32]


class Embedding(Protocol):
    def of_query(self, text: str) -> bytes:
        """A vector of signed bytes."""

    def of_texts(self, texts: Sequence[str]) -> list[bytes | None]:
        """None for those that are not there yet."""


class _Bm25(BM25Okapi):  # type: ignore[misc]
    def _calc_idf(self, holders: dict[str, int]) -> None:
        """Okapi's weight is zero or less for a word in half the notes, as in any store of two."""
        self.idf = {term: self.rarity(count) for term, count in holders.items()}

    def rarity(self, holders: int) -> float:
        return math.log(1 + (self.corpus_size - holders + 0.5) / (holders + 0.5))


class Words:
    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self._bm25 = _Bm25([terms or [""] for terms in documents], k1=1.2, b=0.3)
        self.lengths = np.array(self._bm25.doc_len, np.float32)

    def shares(self, terms: Sequence[str]) -> Scores:
        """BM25 against what the query could score, so that one common word stays a weak match."""
        bm25 = self._bm25
        whole = sum(bm25.idf.get(term) or bm25.rarity(1) for term in terms) or 1.0
        scores: Scores = bm25.get_scores([term for term in terms if term in bm25.idf]) / whole
        return np.minimum(scores, 1.2).astype(np.float32)


class Meanings:
    def __init__(self, texts: Sequence[str], embedding: Embedding) -> None:
        self.embedding = embedding
        vectors = embedding.of_texts(texts)
        self.is_known = np.array([vector is not None for vector in vectors], bool)
        blank = bytes(max((len(vector) for vector in vectors if vector), default=1))
        packed = np.frombuffer(b"".join([vector or blank for vector in vectors]), np.int8)
        self.vectors = _unit(packed.reshape(len(texts), len(blank)))

    def cosines(self, query: bytes) -> Scores:
        if not self.is_known.any():
            return np.zeros(len(self.is_known), np.float32)
        cosines: Scores = self.vectors @ _unit(np.frombuffer(query, np.int8))
        return cosines


def _unit(vectors: NDArray[np.int8]) -> Scores:
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1)
    return floats
