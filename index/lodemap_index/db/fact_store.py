"""`FactStore`: the facts of a file's content, from memory, else from disk, else from a worker."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

import msgspec

from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.cache_versions import extractor_version
from lodemap_index.db.lru_cache import LruCache
from lodemap_index.files.reading import Entry
from lodemap_index.model.facts import Facts, Packed
from lodemap_index.model.outline import Outline
from lodemap_index.model.terms import Terms, unpack_terms
from lodemap_index.syntax.pool import ParseJob, Pool

_BODY_CAPACITY = 50_000_000
_TERMS_CAPACITY = 60_000_000
_MOST_BRIEF = 16
_SURFACE = b"s"


class Content(NamedTuple):
    """A text to be parsed, read only if it has to be."""

    entry: Entry
    text: Callable[[], bytes]
    lasting: bool = True


def key_of(entry: Entry) -> bytes:
    return entry.digest + extractor_version(entry.dialect)


class FactStore:
    def __init__(self, store: BlobStore) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._jobs: dict[bytes, ParseJob] = {}
        self._ready: dict[bytes, float] = {}
        """When each content was parsed; 0 for one that was found on disk."""
        self._unsaved: dict[bytes, Packed] = {}
        """Facts that are not on disk: of editors' buffers, of failures, or for lack of a disk."""
        self._brief: dict[bytes, None] = {}
        self._outlines: dict[bytes, Outline] = {}
        self._bodies: LruCache[Facts] = LruCache(_BODY_CAPACITY)
        self._terms: LruCache[Terms] = LruCache(_TERMS_CAPACITY)
        self._terms_in_use: WeakValueDictionary[bytes, Terms] = WeakValueDictionary()
        self.pool = Pool(self._finish)

    @property
    def pending(self) -> int:
        return len(self._jobs)

    def is_ready(self, entry: Entry) -> bool:
        return key_of(entry) in self._ready

    def parsed_since(self, entry: Entry, moment: float) -> bool:
        return self._ready.get(key_of(entry), 0) > moment

    def look_on_disk(self, entries: Iterable[Entry]) -> None:
        unknown = [k for k in map(key_of, entries) if k not in self._ready and k not in self._jobs]
        self._ready.update(dict.fromkeys(self._store.present(unknown), 0))

    def request(
        self, contents: Sequence[Content], urgent: bool, force: bool = False
    ) -> dict[bytes, ParseJob]:
        """Have contents parsed unless they are cached; returns the jobs, by key."""
        wanted = {key_of(content.entry): content for content in contents}
        if force:
            self._forget(wanted)
        else:
            self.look_on_disk([content.entry for content in contents])
        with self._lock:
            jobs = {
                key: self._jobs.get(key) or ParseJob(key, entry.dialect, text, entry.size, lasting)
                for key, (entry, text, lasting) in wanted.items()
                if key not in self._ready
            }
            self._jobs.update(jobs)
        if jobs:
            self.pool.submit(jobs.values(), urgent)
        return jobs

    def facts(self, entry: Entry) -> Facts | None:
        key = key_of(entry)
        if (known := self._bodies.get(key)) is not None:
            return known
        if (body := self._body(key)) is None:
            return None
        facts = Facts(body)
        return self._bodies.put(key, facts, facts.weight)

    def outline(self, entry: Entry) -> Outline | None:
        key = key_of(entry)
        if (known := self._outlines.get(key)) is not None:
            return known
        packed = self._unsaved.get(key)
        surface = packed.surface if packed else self._store.get(key + _SURFACE)
        if surface is None:
            self._ready.pop(key, None)
            return None
        return self._outlines.setdefault(key, Outline(surface))

    def strings(self, entry: Entry) -> list[str] | None:
        """Of an entry whose dialect asks for a list; none at all if it could not be parsed."""
        if (body := self._body(key_of(entry))) is None:
            return None
        try:
            return msgspec.msgpack.decode(body, type=list[str])
        except msgspec.DecodeError:
            return []

    def terms(self, path: str, entry: Entry) -> Terms | None:
        """Of an entry whose dialect asks for them."""
        key = key_of(entry)
        own_key = key + path.encode(errors="replace")
        if (terms := self._terms.get(own_key)) is not None:
            return terms
        if (terms := self._terms_in_use.get(own_key)) is None:
            if (body := self._body(key)) is None:
                return None
            terms = self._terms_in_use.setdefault(own_key, Terms(path, unpack_terms(body)))
        return self._terms.put(own_key, terms, terms.weight)

    def _body(self, key: bytes) -> bytes | None:
        packed = self._unsaved.get(key)
        if (body := packed.body if packed else self._store.get(key)) is None:
            self._ready.pop(key, None)
        return body

    def retain(self, entries: Iterable[Entry]) -> None:
        """Free what belongs to contents that are gone."""
        live = {key_of(entry) for entry in entries if entry.dialect}
        self._forget((set(self._ready) | set(self._outlines)) - live)

    def keep_briefly(self, entry: Entry) -> None:
        """For a text that no file or buffer has. One is made for each word that is typed."""
        with self._lock:
            self._brief[key_of(entry)] = self._brief.pop(key_of(entry), None)
            oldest = list(self._brief)[:-_MOST_BRIEF]
            for key in oldest:
                del self._brief[key]
        self._forget(oldest)

    def keys_in_use(self) -> list[bytes]:
        return [key + ending for key in list(self._ready) for ending in (b"", _SURFACE)]

    def _forget(self, keys: Collection[bytes]) -> None:
        with self._lock:
            for key in keys:
                self._ready.pop(key, None)
                self._unsaved.pop(key, None)
                self._outlines.pop(key, None)
                self._bodies.discard(key)

    def _finish(self, jobs: list[ParseJob]) -> None:
        blobs = {}
        for job in jobs:
            if job.result and job.lasting:
                blobs[job.key + _SURFACE], blobs[job.key] = job.result
        saved = False
        try:
            saved = bool(blobs) and self._store.put(blobs)
        finally:
            self._release(jobs, saved)

    def _release(self, jobs: list[ParseJob], saved: bool) -> None:
        with self._lock:
            for job in jobs:
                del self._jobs[job.key]
                if job.result:
                    self._ready[job.key] = time.monotonic()
                    if not (saved and job.lasting):
                        self._unsaved[job.key] = job.result
                job.done.set()
