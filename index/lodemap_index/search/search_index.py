"""Keep every code file's postings and vectors, working in the background once parsing is done."""

import contextlib
import logging
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from lodemap_base.errors import Cancelled, Outdated
from lodemap_base.optional_parts import ONNX_RUNTIME
from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.cache_versions import chunker_version
from lodemap_index.db.fact_store import key_of as facts_key
from lodemap_index.db.query import Query
from lodemap_index.files.reading import Entry
from lodemap_index.files.settings import Settings
from lodemap_index.navigation.centrality import files_by_mentions
from lodemap_index.search import chunks
from lodemap_index.search.chunks import KEY_BYTES, Chunk, Postings
from lodemap_index.search.embedding_model import ModelFiles
from lodemap_index.search.roles import ATTRIBUTES, Role, roles_of
from lodemap_index.search.vectors import Embedder, NoModel, Vectors

if TYPE_CHECKING:
    from lodemap_index.search.corpus import Corpus
    from lodemap_index.search.history import History

_log = logging.getLogger(__name__)
_POSTINGS = msgspec.msgpack.Decoder(Postings)
_BATCH = 24
_WRITTEN_TOGETHER = 200
_EMBEDDING_ORDER = Role.PRODUCT, Role.PROSE, Role.ASIDE, Role.TEST, Role.GENERATED
_SETTLE_SECONDS = 2.0
_LINGER_SECONDS = 60.0
_RETRY_SECONDS = 600.0


class EmbeddingProgress(NamedTuple):
    state: str
    """`off`, `waiting`, `fetching`, `embedding`, `ready` or `unavailable`."""
    done: int = 0
    total: int = 0
    problem: str = ""


class SearchIndex:
    def __init__(self, store: BlobStore, new_query: Callable[[threading.Event], Query]) -> None:
        self._store, self._new_query = store, new_query
        self._postings: dict[str, tuple[bytes, Postings]] = {}
        self._corpus: tuple[dict[str, Postings], Corpus, Callable[[], object]] | None = None
        """With the analysis whose every file it holds."""
        self._loading = threading.Lock()
        self._attributes: Entry | None = None
        self._history: History | None = None
        self._wanted, self._urgent, self._closed = (threading.Event() for _ in range(3))
        self._waiters: list[threading.Event] = []
        self._embedder: Embedder | None = None
        self._folder: str | None = None
        self._failed_at = float("-inf")
        self._embedded: set[bytes] = set()
        self._embedded_prose: set[bytes] = set()
        self._prose_wanted = False
        self.prose: Callable[[], list[str]] = list
        """Texts beside the code that are to be embedded, ahead of it."""
        self.vectors: Vectors | None = None
        self.progress = EmbeddingProgress("waiting")
        self._thread = threading.Thread(target=self._keep_up, name="library", daemon=True)
        self._thread.start()

    def prompt(self) -> None:
        self._wanted.set()

    def prompt_for_prose(self) -> None:
        self._prose_wanted = True
        self._wanted.set()

    def at_hand(self, settings: Settings) -> Vectors | None:
        """The model, if it needs no waiting for: a new daemon knows where the last one found it."""
        folder = settings.embedding_model
        if not settings.uses_embeddings or self._folder not in (None, folder):
            return None
        if self.vectors is None and ONNX_RUNTIME.is_missing:
            return None
        if self.vectors is None and (known := self._store.get(_model_key(folder))):
            files, stamps = msgspec.msgpack.decode(known, type=tuple[ModelFiles, list[int]])
            if stamps == _stamps(files):
                self._folder, self.vectors = folder, Vectors(files, self._store)
        return self.vectors

    def complete(
        self, report: Callable[[int, int], None], cancelled: threading.Event
    ) -> EmbeddingProgress:
        """Wait for a whole pass that starts after now, trying the model again if it failed."""
        self._failed_at = float("-inf")
        self._waiters.append(passed := threading.Event())
        self._urgent.set()
        self._wanted.set()
        while not passed.wait(0.1):
            if cancelled.is_set():
                raise Cancelled
            if self.progress.state == "embedding":
                report(self.progress.done, self.progress.total)
        return self.progress

    def corpus(self, query: Query) -> "Corpus":
        from lodemap_index.search.corpus import Corpus

        known, analysis = self._corpus, query.snapshot.analysis
        attributes = query.snapshot.entries.get(ATTRIBUTES)
        if known is not None and known[2]() is analysis and attributes == self._attributes:
            return known[1]
        postings = self._all_postings(query)
        roles = list(roles_of(query.snapshot, postings).values())
        if known is not None and known[0] == postings and known[1].file_roles.tolist() == roles:
            corpus = known[1]
        else:
            corpus = Corpus(postings, roles)
        self._attributes = attributes
        is_whole = len(postings) == len(query.snapshot.code)
        self._corpus = postings, corpus, weakref.ref(analysis) if is_whole else lambda: None
        return corpus

    def history(self, root: str) -> "History":
        from lodemap_index.search.history import History

        if (known := self._history) is None or not known.is_current():
            known = self._history = History(root)
        return known

    def keys_in_use(self) -> list[bytes]:
        stored = [key for key, _ in list(self._postings.values())]
        vectors = self.vectors
        embedded = [*self._embedded, *self._embedded_prose]
        return stored + ([vectors.stored_key(key) for key in embedded] if vectors else [])

    def close(self) -> None:
        for event in self._closed, self._wanted, self._urgent:
            event.set()
        if (embedder := self._embedder) is not None:
            embedder.kill()
        self._thread.join(5)

    def _all_postings(self, query: Query) -> dict[str, Postings]:
        code, known = query.snapshot.code, self._postings
        current = {path: found for path in code if (found := self._known(query, path))}
        fresh: dict[bytes, bytes] = {}
        for path in query.each([path for path in code if path not in current]):
            with self._loading:  # Another thread may be on the same files.
                current[path] = self._known(query, path) or self._load(query, path, fresh)
            if len(fresh) == _WRITTEN_TOGETHER:
                self._store.put(fresh)
                fresh.clear()
        if fresh:
            self._store.put(fresh)
        for path in known.keys() - query.snapshot.entries.keys():
            known.pop(path, None)
        return {path: current[path] for path in code if path in current}

    def _known(self, query: Query, path: str) -> Postings | None:
        key, postings = self._postings.get(path, (b"", None))
        return postings if key.startswith(facts_key(query.snapshot.entries[path])) else None

    def _load(self, query: Query, path: str, fresh: dict[bytes, bytes]) -> Postings:
        tail = chunks.key_of(chunks.tail_of(path))[:4]
        key = facts_key(query.snapshot.entries[path]) + chunker_version() + tail
        if packed := self._store.get(key):
            postings = _POSTINGS.decode(packed)
        else:
            postings = chunks.postings_of(chunks_in(query, path), query.snapshot.source(path).data)
        if not packed and path not in query.snapshot.buffers:
            fresh[key] = msgspec.msgpack.encode(postings)
        self._postings[path] = key, postings
        return postings

    def _keep_up(self) -> None:
        while not self._closed.is_set():
            if not self._wanted.wait(_LINGER_SECONDS if self._embedder else None):
                self._retire()
                continue
            self._urgent.wait(_SETTLE_SECONDS if self._postings else 0)
            self._urgent.clear()
            self._wanted.clear()
            waiters, self._waiters = self._waiters, []
            try:
                with contextlib.closing(self._new_query(self._closed)) as query:
                    self._catch_up(query)
            except (Outdated, Cancelled):
                self._waiters += waiters
                self._wanted.set()
                continue
            except NoModel as reason:
                self._failed_at, self.progress = (
                    time.monotonic(),
                    EmbeddingProgress("unavailable", problem=str(reason)),
                )
                self._retire()
            except Exception:  # noqa: BLE001  Search still works on words.
                _log.exception("embedding failed")
            for waiter in waiters:
                waiter.set()
        self._retire()

    def _catch_up(self, query: Query) -> None:
        settings = query.snapshot.settings
        folder = settings.embedding_model if settings.uses_embeddings else None
        if folder != self._folder or folder is None:
            self._retire()
            self._folder, self.vectors, self._failed_at = folder, None, float("-inf")
            self._embedded, self.progress = (
                set(),
                EmbeddingProgress("off" if folder is None else "waiting"),
            )
        can_embed = folder is not None and time.monotonic() > self._failed_at + _RETRY_SECONDS
        if can_embed and ONNX_RUNTIME.is_missing:  # The model would be fetched for nothing.
            can_embed = False
            self.progress = EmbeddingProgress("unavailable", problem=ONNX_RUNTIME.problem)
        if can_embed and self.at_hand(settings) is None and (query.snapshot.code or self.prose()):
            self.progress = EmbeddingProgress("fetching")
            self._connect()
        if can_embed:
            self._embed_prose()
        postings = self._all_postings(query)
        if can_embed:
            self._embed(query, postings)

    def _embed(self, query: Query, postings: dict[str, Postings]) -> None:
        keys = {
            p: [e.keys[n : n + KEY_BYTES] for n in range(0, len(e.keys), KEY_BYTES)]
            for p, e in postings.items()
        }
        every = {key for listed in keys.values() for key in listed}
        missing = self.vectors.missing(list(every - self._embedded)) if self.vectors else set()
        self._embedded = every - missing
        paths = [path for path, listed in keys.items() if not missing.isdisjoint(listed)]
        for batch in _batches(query, _in_order(query, postings, paths), missing):
            self.progress = EmbeddingProgress("embedding", len(self._embedded), len(every))
            if self._prose_wanted:
                self._embed_prose()
            self._embed_batch(batch)
            self._embedded.update(batch)
            if query.snapshot.settings.embedding_model != self._folder or self._closed.is_set():
                raise Cancelled
        self.progress = EmbeddingProgress("ready", len(self._embedded), len(every))

    def _embed_prose(self) -> None:
        self._prose_wanted = False
        texts = {chunks.key_of(text): text for text in self.prose()}
        self._embedded_prose = set(texts)
        missing = list(self.vectors.missing(list(texts))) if self.vectors else []
        for start in range(0, len(missing), _BATCH):
            self._embed_batch({key: texts[key] for key in missing[start : start + _BATCH]})
            if self._closed.is_set():
                raise Cancelled

    def _embed_batch(self, batch: dict[bytes, str]) -> None:
        embedder, vectors = self._connect()
        vectors.add(dict(zip(batch, embedder.embed(list(batch.values())), strict=True)))

    def _connect(self) -> tuple[Embedder, Vectors]:
        if self._embedder is None or self.vectors is None:
            self._embedder = Embedder(self._folder or "")
            files = self._embedder.greeting()
            if self.vectors is None or self.vectors.files != files:
                self.vectors = Vectors(files, self._store)
            found = msgspec.msgpack.encode((files, _stamps(files)))
            self._store.put({_model_key(self._folder or ""): found})
        return self._embedder, self.vectors

    def _retire(self) -> None:
        embedder, self._embedder = self._embedder, None
        if embedder is not None:
            embedder.close()


def _model_key(folder: str) -> bytes:
    return b"model" + chunks.key_of(folder)


def _stamps(files: ModelFiles) -> list[int]:
    try:
        return [os.stat(path).st_mtime_ns for path in (files.network, files.tokenizer)]
    except OSError:
        return []


def chunks_in(query: Query, path: str) -> list[Chunk]:
    language = query.snapshot.language(path)
    assert language is not None
    text = query.snapshot.source(path).data
    return chunks.chunks_of(
        chunks.tail_of(path), text, query.outline(path).passing(), language.clean_doc
    )


def _in_order(query: Query, postings: dict[str, Postings], paths: list[str]) -> list[str]:
    """The product first, and of that the most central files. It is a third of many a project."""
    roles = roles_of(query.snapshot, {path: postings[path] for path in paths})
    return sorted(files_by_mentions(query, paths), key=lambda p: _EMBEDDING_ORDER.index(roles[p]))


def _batches(query: Query, paths: list[str], missing: set[bytes]) -> Iterator[dict[bytes, str]]:
    """The summaries to embed."""
    batch: dict[bytes, str] = {}
    for path in paths:
        for chunk in chunks_in(query, path):
            if (key := chunks.key_of(summary := chunk.summary)) in missing:
                missing.remove(key)
                batch[key] = summary
            if len(batch) == _BATCH:
                yield batch
                batch = {}
    if batch:
        yield batch
