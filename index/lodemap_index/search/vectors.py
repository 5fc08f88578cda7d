"""The vectors of chunks: made by the embedding process, cached on disk, compared in memory."""

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from lodemap_index.db.blobs import BlobStore
from lodemap_index.search.chunks import KEY_BYTES, key_of
from lodemap_index.search.embedding_model import EmbeddingModel, ModelFiles
from lodemap_index.search.side_process import SideProcess

if TYPE_CHECKING:
    from lodemap_index.search.corpus import Corpus
    from lodemap_index.search.vector_space import Closeness, VectorSpace

_MOST_AT_ONCE = 40
"""Texts that an answer embeds by itself, rather than leave to the background."""
_ON_DEMAND_SECONDS = 0.6


class NoModel(Exception):
    """The model cannot be had or run; the message says why."""


class Embedder(SideProcess):
    """The daemon's end of the embedding process."""

    def __init__(self, folder: str) -> None:
        try:
            super().__init__("embedding_process", folder)
        except OSError as error:
            raise NoModel(str(error)) from None

    def greeting(self) -> ModelFiles:
        found: ModelFiles | str = msgspec.msgpack.decode(self._exchange(), type=ModelFiles | str)
        if isinstance(found, str):
            raise NoModel(found)
        return found

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        return msgspec.msgpack.decode(self._exchange(texts), type=list[bytes])

    def _exchange(self, *messages: object) -> bytes:
        try:
            for message in messages:
                self.send(message)
            return self.receive()
        except (OSError, EOFError):
            raise NoModel("the embedding process ended") from None


class Vectors:
    """One model's vectors. They, and the model, take memory only from the first question on."""

    def __init__(self, files: ModelFiles, store: BlobStore) -> None:
        self.files, self._store = files, store
        self._lock = threading.Lock()
        self._model: EmbeddingModel | None = None
        self._unsaved: dict[bytes, bytes] = {}
        """For lack of a disk."""
        self._space: VectorSpace | None = None
        self._newer: dict[bytes, bytes] = {}
        """Than the space."""
        self._of_texts: dict[str, bytes] = {}

    def stored_key(self, key: bytes) -> bytes:
        return key + self.files.identity

    def missing(self, keys: Sequence[bytes]) -> set[bytes]:
        unknown = [key for key in keys if key not in self._unsaved]
        present = self._store.present([self.stored_key(key) for key in unknown])
        return {key for key in unknown if self.stored_key(key) not in present}

    def add(self, vectors: Mapping[bytes, bytes]) -> None:
        saved = self._store.put({self.stored_key(key): vector for key, vector in vectors.items()})
        with self._lock:
            if not saved:
                self._unsaved.update(vectors)
            if self._space is not None:
                self._newer.update(vectors)

    def of_query(self, text: str) -> bytes:
        with self._lock:
            self._model = self._model or EmbeddingModel(self.files)
            return self._model.embed(text)

    def of_texts(self, texts: Sequence[str]) -> list[bytes | None]:
        """For prose that is no part of the code. None for what has to wait."""
        known = self._of_texts
        keys = {self.stored_key(key_of(text)): text for text in texts if text not in known}
        for key, vector in self._store.get_many(list(keys)).items():
            known[keys.pop(key)] = vector
        fresh = {key: self.of_query(text) for key, text in list(keys.items())[-_MOST_AT_ONCE:]}
        if fresh:
            self._store.put(fresh)
            known.update({keys[key]: vector for key, vector in fresh.items()})
        return [known.get(text) for text in texts]

    def similarities(
        self,
        corpus: "Corpus",
        text: str,
        needed: Sequence[int] = (),
        summary_of: Callable[[int], str] = str,
        deadline: float = math.inf,
    ) -> "Closeness":
        """The chunks that are needed are embedded now, if the background has not come to them."""
        wanted = self.of_query(text)
        with self._lock:
            lacking = self._space_of(corpus, len(wanted)).lacking(needed)
        deadline, fresh = min(deadline, time.monotonic() + _ON_DEMAND_SECONDS), {}
        for chunk in lacking:
            if time.monotonic() < deadline:
                fresh[chunk] = self.of_query(summary_of(chunk))
        with self._lock:
            closeness = self._space_of(corpus, len(wanted)).closeness(wanted, fresh)
        if fresh:
            self.add({corpus.key(chunk): vector for chunk, vector in fresh.items()})
        return closeness

    def _space_of(self, corpus: "Corpus", width: int) -> "VectorSpace":
        from lodemap_index.search.vector_space import VectorSpace

        if self._space is None or self._space.corpus is not corpus:
            space = VectorSpace(corpus, width, self._space)
            keys = map(corpus.key, space.lacking(range(len(corpus))))
            stored = self._store.get_many([self.stored_key(key) for key in keys])
            self._newer |= self._unsaved | {key[:KEY_BYTES]: v for key, v in stored.items()}
            self._space = space
        self._space.add(self._newer)
        self._newer = {}
        return self._space
