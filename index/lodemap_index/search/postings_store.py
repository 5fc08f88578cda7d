"""`PostingsStore`: each code file's postings, from memory, else from disk, else made."""

import logging
from collections.abc import Callable, Iterator, Sequence

import msgspec

from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.cache_versions import chunker_version
from lodemap_index.db.fact_store import key_of as facts_key
from lodemap_index.db.query import Query
from lodemap_index.files.reading import Entry
from lodemap_index.search import chunks
from lodemap_index.search.chunking_process import Parsed
from lodemap_index.search.chunks import Postings
from lodemap_index.search.side_process import SideProcess

_log = logging.getLogger(__name__)
_POSTINGS = msgspec.msgpack.Decoder(Postings)
_BATCH_BYTES = 100_000
_WORTH_A_PROCESS = 300_000
_READ_TOGETHER = 200


class PostingsStore:
    def __init__(self, store: BlobStore) -> None:
        self._store = store
        self._known: dict[str, tuple[Entry, bytes, Postings]] = {}
        """With the entry that they are of, and their key on disk."""
        self._process: SideProcess | None = None

    def keys_in_use(self) -> list[bytes]:
        return [key for _, key, _ in list(self._known.values())]

    def ready(
        self, query: Query, give_way: Callable[[], None] = lambda: None
    ) -> dict[str, Postings]:
        """Those that need no making."""
        entries, known = query.snapshot.entries, self._known
        found = {p: each for p in query.snapshot.code if (each := self._in_memory(query, p))}
        lacking = [path for path in query.snapshot.code if path not in found]
        for start in range(0, len(lacking), _READ_TOGETHER):
            give_way()
            paths = lacking[start : start + _READ_TOGETHER]
            keys = [_key(path, entries[path]) for path in paths]
            stored = self._store.get_many(keys)
            for path, key in zip(paths, keys, strict=True):
                if key in stored:
                    found[path] = _POSTINGS.decode(stored[key])
                    known[path] = entries[path], key, found[path]
        for path in known.keys() - entries.keys():
            known.pop(path, None)
        return found

    def make(self, query: Query, paths: Sequence[str]) -> dict[str, Postings]:
        """In this thread, for a request. Fewer if the query runs out of time."""
        return self._made(query, paths, _in_this_thread, lambda: None)

    def make_aside(
        self, query: Query, paths: Sequence[str], give_way: Callable[[], None]
    ) -> dict[str, Postings]:
        """In a process, if they are many. For one thread at a time."""
        try:
            if size_of(query, paths) > _WORTH_A_PROCESS:
                self._process = SideProcess("chunking_process")
                return self._made(query, paths, self._in_the_process, give_way)
        except (OSError, EOFError) as error:
            _log.info("the chunking process failed: %r", error)
        finally:
            if (process := self._process) is not None:
                self._process = None
                process.close()
        return self._made(query, paths, _in_this_thread, give_way)

    def kill(self) -> None:
        if (process := self._process) is not None:
            process.kill()

    def _in_the_process(self, batch: list[Parsed]) -> list[bytes]:
        assert self._process is not None
        self._process.send(batch)
        return msgspec.msgpack.decode(self._process.receive(), type=list[bytes])

    def _made(
        self,
        query: Query,
        paths: Sequence[str],
        pack: Callable[[list[Parsed]], list[bytes]],
        give_way: Callable[[], None],
    ) -> dict[str, Postings]:
        snapshot, found = query.snapshot, dict[str, Postings]()

        def lacking() -> Iterator[str]:
            for path in query.each(paths):
                give_way()
                # Another thread may be on the same files.
                if (known := self._in_memory(query, path)) is None:
                    yield path
                else:
                    found[path] = known

        for batch in _batches(query, lacking()):
            packed, fresh = pack(list(batch.values())), {}
            give_way()
            for path, each in zip(batch, packed, strict=True):
                entry, found[path] = snapshot.entries[path], _POSTINGS.decode(each)
                self._known[path] = entry, (key := _key(path, entry)), found[path]
                if path not in snapshot.buffers:
                    fresh[key] = each
            if fresh:
                self._store.put(fresh)
        return found

    def _in_memory(self, query: Query, path: str) -> Postings | None:
        if (known := self._known.get(path)) is None:
            return None
        entry = query.snapshot.entries[path]
        return known[2] if known[0] is entry or known[1].startswith(facts_key(entry)) else None


def parsed(query: Query, path: str) -> Parsed:
    dialect, text = query.snapshot.entries[path].dialect, query.snapshot.source(path).data
    return Parsed(chunks.tail_of(path), dialect, text, query.outline(path).surface)


def size_of(query: Query, paths: Sequence[str]) -> int:
    return sum(query.snapshot.entries[path].size for path in paths)


def _key(path: str, entry: Entry) -> bytes:
    return facts_key(entry) + chunker_version() + chunks.key_of(chunks.tail_of(path))[:4]


def _in_this_thread(batch: list[Parsed]) -> list[bytes]:
    return [each.packed_postings() for each in batch]


def _batches(query: Query, paths: Iterator[str]) -> Iterator[dict[str, Parsed]]:
    batch, size = dict[str, Parsed](), 0
    for path in paths:
        batch[path] = parsed(query, path)
        if (size := size + len(batch[path].text)) >= _BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch
