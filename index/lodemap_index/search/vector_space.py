"""The vectors of a corpus's chunks, and of its files as the mean of their chunks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lodemap_index.search.chunks import KEY_BYTES
from lodemap_index.search.corpus import Corpus, Numbers, Scores
from lodemap_index.search.embedding_model import SCALE

_BLOCK = 2048
_KEY = f"S{KEY_BYTES}"


class Closeness(NamedTuple):
    """Cosines with a question; NaN for what has no vector yet."""

    chunks: Scores
    files: Scores


class VectorSpace:
    """For one thread at a time. Only the files that change, or get vectors, are summed again."""

    def __init__(self, corpus: Corpus, width: int, earlier: "VectorSpace | None") -> None:
        self.corpus, self._keys = corpus, np.frombuffer(corpus.keys, _KEY)
        self._chunks = np.zeros((len(corpus), width), np.int8)
        self._files = np.zeros((len(corpus.paths), width), np.float32)
        self._is_embedded = np.zeros(len(corpus), np.bool_)
        if earlier is not None:
            self._take_over(earlier)

    def lacking(self, chunks: Sequence[int]) -> list[int]:
        numbers = np.array(chunks, np.intp)
        found: list[int] = numbers[~self._is_embedded[numbers]].tolist()
        return found

    def add(self, vectors: Mapping[bytes, bytes]) -> None:
        if vectors:
            chunks, places = _among(self._keys, np.frombuffer(b"".join(vectors), _KEY))
            rows = np.frombuffer(b"".join(vectors.values()), np.int8).reshape(len(vectors), -1)
            self._copy(chunks, rows, places)
            self._sum(np.unique(self.corpus.files[chunks]).tolist())

    def _take_over(self, earlier: "VectorSpace") -> None:
        embedded = np.flatnonzero(earlier._is_embedded)
        chunks, places = _among(self._keys, earlier._keys[embedded])
        self._copy(chunks, earlier._chunks, embedded[places])
        changed = []
        for file, path in enumerate(self.corpus.paths):
            old = earlier.corpus.numbers.get(path)
            if old is not None and earlier._state_of(old) == self._state_of(file):
                self._files[file] = earlier._files[old]
            else:
                changed.append(file)
        self._sum(changed)

    def _state_of(self, file: int) -> tuple[bytes, bytes]:
        own = self._chunks_in(file)
        return self._keys[own].tobytes(), self._is_embedded[own].tobytes()

    def _chunks_in(self, file: int) -> slice:
        own = self.corpus.chunks_in(file)
        return slice(own.start, own.stop)

    def _copy(self, chunks: Numbers, rows: NDArray[np.int8], places: Numbers) -> None:
        for start in range(0, len(chunks), _BLOCK):
            self._chunks[chunks[start : start + _BLOCK]] = rows[places[start : start + _BLOCK]]
        self._is_embedded[chunks] = True

    def _sum(self, files: list[int]) -> None:
        corpus = self.corpus
        # The few that questions have had embedded would make a file seem to be all about those.
        has_enough = np.bincount(corpus.files, self._is_embedded) >= np.bincount(corpus.files) / 2
        files = [file for file in files if has_enough[file]]
        for file in files:
            self._files[file] = self._chunks[self._chunks_in(file)].sum(axis=0, dtype=np.int32)
        sums = self._files[files]
        self._files[files] = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1)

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


def _among(keys: NDArray[np.bytes_], others: NDArray[np.bytes_]) -> tuple[Numbers, Numbers]:
    """The numbers of the keys that are among others, and where they are there."""
    if not len(others):
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    order = np.argsort(others)
    places = order[np.minimum(np.searchsorted(others[order], keys), len(others) - 1)]
    found = np.flatnonzero(others[places] == keys)
    return found, places[found]
