"""Keep every code file's postings and vectors, working in the background once parsing is done."""

import contextlib
import logging
import math
import os
import threading
import time
import weakref
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from lodemap_base.errors import Cancelled, Outdated
from lodemap_base.optional_parts import ONNX_RUNTIME
from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.query import Query
from lodemap_index.files.settings import Settings
from lodemap_index.navigation.centrality import files_by_mentions
from lodemap_index.search import chunks
from lodemap_index.search.chunks import KEY_BYTES, Postings
from lodemap_index.search.embedding_model import ModelFiles
from lodemap_index.search.postings_store import PostingsStore, parsed, size_of
from lodemap_index.search.roles import Role, roles_by_path, roles_of
from lodemap_index.search.vectors import Embedder, NoModel, Vectors

if TYPE_CHECKING:
    from lodemap_index.search.corpus import Corpus
    from lodemap_index.search.history import History

_log = logging.getLogger(__name__)
_BATCH = 24
_LOOKED_UP_TOGETHER = 500
_AWAITED_BYTES, _LIKELIEST_BYTES = 4_000_000, 800_000
"""If more code than the first has no postings yet, a question makes do with the second."""
_BYTES_FOR_A_FILE = 500
_BY_ROLE = Role.PRODUCT, Role.PROSE, Role.ASIDE, Role.TEST, Role.GENERATED
_SETTLE_SECONDS = 2.0
_LINGER_SECONDS = 60.0
_RETRY_SECONDS = 600.0
_Order = Callable[[list[str]], list[str]]


class EmbeddingProgress(NamedTuple):
    state: str
    """`off`, `waiting`, `fetching`, `embedding`, `ready` or `unavailable`."""
    done: int = 0
    total: int = 0
    problem: str = ""


class SearchIndex:
    def __init__(
        self,
        store: BlobStore,
        new_query: Callable[[threading.Event], Query],
        give_way: Callable[[], None],
    ) -> None:
        self._store, self._new_query, self._give_way = store, new_query, give_way
        self._postings = PostingsStore(store)
        self.chunked = threading.Event()
        """Set once the background has been through every file, or has failed to."""
        self._corpus: tuple[dict[str, Postings], Corpus, Callable[[], object]] | None = None
        """With the snapshot whose every file it holds."""
        self._chunking = threading.Lock()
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

    def corpus(self, query: Query, likeliest: _Order = lambda paths: []) -> "Corpus":
        """If there is time for only some files, `likeliest` says which. The rest are unsearched."""
        from lodemap_index.search.corpus import Corpus

        known = self._corpus
        if known is not None and known[2]() is query.snapshot:
            return known[1]
        postings = self._postings_in_time(query, likeliest)
        roles = list(roles_of(query.snapshot, postings).values())
        if known is not None and known[0] == postings and known[1].file_roles.tolist() == roles:
            corpus = known[1]
        else:
            corpus = Corpus(postings, roles, known[1] if known else None)
        is_whole = len(postings) == len(query.snapshot.code)
        self._corpus = postings, corpus, weakref.ref(query.snapshot) if is_whole else lambda: None
        return corpus

    def history(self, root: str) -> "History":
        from lodemap_index.search.history import History

        if (known := self._history) is None or not known.is_current():
            known = self._history = History(root)
        return known

    def keys_in_use(self) -> list[bytes]:
        stored = self._postings.keys_in_use()
        vectors = self.vectors
        embedded = [*self._embedded, *self._embedded_prose]
        return stored + ([vectors.stored_key(key) for key in embedded] if vectors else [])

    def close(self) -> None:
        for event in self._closed, self._wanted, self._urgent, self.chunked:
            event.set()
        self._postings.kill()
        if (embedder := self._embedder) is not None:
            embedder.kill()
        self._thread.join(5)

    def _postings_in_time(self, query: Query, likeliest: _Order) -> dict[str, Postings]:
        code, found = query.snapshot.code, self._postings.ready(query)
        lacking = [path for path in code if path not in found]
        if query.deadline < math.inf and size_of(query, lacking) > _AWAITED_BYTES:
            chosen = _first_bytes(query, likeliest(lacking), _LIKELIEST_BYTES)
            query.unsearched.update(set(lacking).difference(chosen))
            found |= self._postings.make(query, chosen)
        else:  # From the other end than the background, which may be on the same files.
            found |= self._postings.make(query, _product_first(query, lacking)[::-1])
        return {path: found[path] for path in code if path in found}

    def _chunk(self) -> None:
        """Words do not wait for a download, which may hang or fail."""
        with contextlib.suppress(Outdated, Cancelled):
            self._all_postings(self._new_query(self._closed))

    def _all_postings(self, query: Query) -> dict[str, Postings]:
        with self._chunking:
            code, found = query.snapshot.code, self._postings.ready(query, self._give_way)
            lacking = _product_first(query, [path for path in code if path not in found])
            found |= self._postings.make_aside(query, lacking, self._give_way)
        self.chunked.set()
        return {path: found[path] for path in code}

    def _keep_up(self) -> None:
        while not self._closed.is_set():
            if not self._wanted.wait(_LINGER_SECONDS if self._embedder else None):
                self._retire()
                continue
            self._urgent.wait(_SETTLE_SECONDS if self.chunked.is_set() else 0)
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
                self.chunked.set()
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
            threading.Thread(target=self._chunk, name="chunker", daemon=True).start()
            self._connect()
        if can_embed:
            self._embed_prose()
        postings = self._all_postings(query)
        if can_embed:
            self._embed(query, postings)

    def _embed(self, query: Query, postings: dict[str, Postings]) -> None:
        keys, every, missing = dict[str, list[bytes]](), set[bytes](), set[bytes]()
        for path, each in postings.items():
            self._give_way()
            keys[path] = [each.keys[n : n + KEY_BYTES] for n in range(0, len(each.keys), KEY_BYTES)]
            every.update(keys[path])
        unknown = list(every - self._embedded)
        for start in range(0, len(unknown), _LOOKED_UP_TOGETHER):
            self._give_way()
            some = unknown[start : start + _LOOKED_UP_TOGETHER]
            missing |= self.vectors.missing(some) if self.vectors else set()
        self._embedded = every - missing
        paths = [path for path, listed in keys.items() if not missing.isdisjoint(listed)]
        for batch in _batches(query, _in_order(query, postings, paths), missing, self._give_way):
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
        embedded = embedder.embed(list(batch.values()))
        self._give_way()
        vectors.add(dict(zip(batch, embedded, strict=True)))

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


def _first_bytes(query: Query, paths: list[str], room: int) -> list[str]:
    """Without any file so large that it would take most of the room."""
    entries = query.snapshot.entries
    paths = [path for path in paths if entries[path].size <= room / 2]
    sums = accumulate(entries[path].size + _BYTES_FOR_A_FILE for path in paths)
    return paths[: bisect(list(sums), room)]


def _product_first(query: Query, paths: list[str]) -> list[str]:
    roles = roles_by_path(query.snapshot, paths)
    return sorted(paths, key=lambda path: _BY_ROLE.index(roles[path]))


def _in_order(query: Query, postings: dict[str, Postings], paths: list[str]) -> list[str]:
    """The product first, and of that the most central files. It is a third of many a project."""
    roles = roles_of(query.snapshot, {path: postings[path] for path in paths})
    return sorted(files_by_mentions(query, paths), key=lambda p: _BY_ROLE.index(roles[p]))


def _batches(
    query: Query, paths: list[str], missing: set[bytes], give_way: Callable[[], None]
) -> Iterator[dict[bytes, str]]:
    """The summaries to embed."""
    batch: dict[bytes, str] = {}
    for path in paths:
        for chunk in parsed(query, path).chunks():
            give_way()
            if (key := chunks.key_of(summary := chunk.summary)) in missing:
                missing.remove(key)
                batch[key] = summary
            if len(batch) == _BATCH:
                yield batch
                batch = {}
    if batch:
        yield batch
