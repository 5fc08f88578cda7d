"""The vectors of chunks: made by the embedding process, cached on disk, compared in memory."""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from lodemap_base.framing import frame, read_frame
from lodemap_base.processes import NO_WINDOW, module_command
from lodemap_index.db.blobs import BlobStore
from lodemap_index.search.chunks import KEY_BYTES, key_of
from lodemap_index.search.embedding_model import EmbeddingModel, ModelFiles

if TYPE_CHECKING:
    from lodemap_index.search.corpus import Corpus
    from lodemap_index.search.vector_space import Closeness, VectorSpace

_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_MOST_AT_ONCE = 40
"""Texts that an answer embeds by itself, rather than leave to the background."""
_ON_DEMAND_SECONDS = 0.6


class NoModel(Exception):
    """The model cannot be had or run; the message says why."""


class Embedder:
    """The daemon's end of the embedding process."""

    def __init__(self, folder: str) -> None:
        try:
            self._process = subprocess.Popen(
                [*module_command("lodemap_index.search.embedding_process"), folder],
                cwd=os.path.abspath(os.sep),
                env={**os.environ, **_ONE_THREAD},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=NO_WINDOW,
            )
        except OSError as error:
            raise NoModel(str(error)) from None

    def greeting(self) -> ModelFiles:
        found: ModelFiles | str = msgspec.msgpack.decode(self._exchange(b""), type=ModelFiles | str)
        if isinstance(found, str):
            raise NoModel(found)
        return found

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        return msgspec.msgpack.decode(
            self._exchange(frame(msgspec.msgpack.encode(texts))), type=list[bytes]
        )

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(OSError), self._process:
            pass

    def _exchange(self, message: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            return read_frame(self._process.stdout)
        except (OSError, EOFError):
            raise NoModel("the embedding process ended") from None


class Vectors:
    """One model's vectors. They, and the model, take memory only from the first question on."""

    def __init__(self, files: ModelFiles, store: BlobStore) -> None:
        self.files, self._store = files, store
        self._lock = threading.Lock()
        self._model: EmbeddingModel | None = None
        self._in_memory: dict[bytes, bytes] = {}
        self._space: VectorSpace | None = None
        self._gathered_for: Corpus | None = None
        self._of_texts: dict[str, bytes] = {}

    def stored_key(self, key: bytes) -> bytes:
        return key + self.files.identity

    def missing(self, keys: Sequence[bytes]) -> set[bytes]:
        unknown = [key for key in keys if key not in self._in_memory]
        present = self._store.present([self.stored_key(key) for key in unknown])
        return {key for key in unknown if self.stored_key(key) not in present}

    def add(self, vectors: Mapping[bytes, bytes]) -> None:
        saved = self._store.put({self.stored_key(key): vector for key, vector in vectors.items()})
        with self._lock:
            if self._model is not None or not saved:
                self._in_memory.update(vectors)
                self._space = None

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
    ) -> "Closeness":
        """The chunks that are needed are embedded now, if the background has not come to them."""
        from lodemap_index.search.vector_space import VectorSpace

        wanted = self.of_query(text)
        with self._lock:
            if self._space is None or self._space.corpus is not corpus:
                self._space = VectorSpace(corpus, self._gather(corpus, len(wanted)))
            space = self._space
        deadline, fresh = time.monotonic() + _ON_DEMAND_SECONDS, {}
        for chunk in space.lacking(needed):
            if time.monotonic() < deadline:
                fresh[chunk] = self.of_query(summary_of(chunk))
        if fresh:
            self.add(
                {corpus.keys[n * KEY_BYTES : (n + 1) * KEY_BYTES]: v for n, v in fresh.items()}
            )
        return space.closeness(wanted, fresh)

    def _gather(self, corpus: "Corpus", width: int) -> bytes:
        keys = [corpus.keys[n : n + KEY_BYTES] for n in range(0, len(corpus.keys), KEY_BYTES)]
        known = self._in_memory
        if corpus is not self._gathered_for:
            stored = self._store.get_many(
                [self.stored_key(key) for key in keys if key not in known]
            )
            known = {key: known[key] for key in keys if key in known}
            known |= {key[:KEY_BYTES]: vector for key, vector in stored.items()}
            self._in_memory, self._gathered_for = known, corpus
        blank = bytes(width)
        return b"".join([known.get(key, blank) for key in keys])
