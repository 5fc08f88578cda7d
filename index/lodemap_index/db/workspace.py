"""One root's live index: it follows the disk, and hands out snapshots."""

import hashlib
import logging
import os
import threading
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from lodemap_base.errors import Cancelled
from lodemap_base.right_of_way import RightOfWay
from lodemap_index.db.analysis import Analysis, is_manifest
from lodemap_index.db.blobs import BlobStore
from lodemap_index.db.cache_versions import scanner_version
from lodemap_index.db.fact_store import FactStore
from lodemap_index.db.invalidation import changes_between
from lodemap_index.db.libraries import Libraries
from lodemap_index.db.query import Query, content_of, prelude_of
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.db.text_cache import TextCache
from lodemap_index.db.word_index import WordIndex
from lodemap_index.files.library_disk import LibraryDisk
from lodemap_index.files.reading import Entry
from lodemap_index.files.scanner import Scanner
from lodemap_index.files.watching.watcher import open_watcher
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.navigation.centrality import CentralSymbols
from lodemap_index.search.search_index import SearchIndex

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.05
_TIDY_SECONDS = 300
_WAIT_FOR_REQUESTS = 1.0


class Workspace:
    def __init__(self, root: str, home: str) -> None:
        self.root, self._home = root, home
        self.store = BlobStore(os.path.join(home, "cache"))
        self.fact_store = FactStore(self.store)
        self._texts = TextCache(root)
        self._word_index = WordIndex()
        self._prompted = threading.Event()
        self.watcher = open_watcher(root, home, self._prompted.set)
        self.scanner = Scanner(root, home, self.watcher, self._texts.keep)
        self._scan_key = hashlib.sha256(os.fsencode(root)).digest()[:16] + scanner_version()
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._saved: Snapshot | None = None
        self._in_doubt = True
        self._closed = False
        self._started = threading.Event()
        self.in_editors: Callable[[], list[Entry]] = list
        """The unsaved contents whose facts are still needed."""
        self.on_change: Callable[[Mapping[str, Entry], Mapping[str, Entry]], object] | None = None
        self.central_symbols = CentralSymbols()
        self.requests = RightOfWay(_WAIT_FOR_REQUESTS)
        """What is only done ahead of them gives way to whoever holds this."""
        self.search_index = SearchIndex(self.store, self._unhurried_query, self.requests.give_way)
        self._thread = threading.Thread(target=self._keep_up, name="indexer", daemon=True)
        self._thread.start()

    def current(self, deadline: float, suspect: Collection[str] = ()) -> Snapshot:
        """A snapshot with every finished write, or what the first scan has read by the deadline."""
        wait = deadline - time.monotonic()
        if not self._started.wait(None if wait == float("inf") else wait):
            scanner = self.scanner
            entries = dict(scanner.entries)
            unread = scanner.unread or 1
            return self._with_libraries(
                Snapshot(self.root, scanner.settings, entries, {}, self._texts, WordIndex(), unread)
            )
        with self._lock:
            return self._catch_up(suspect)

    def reindex(self, within: Callable[[str], bool], force: bool) -> None:
        """Read files again whatever their stamps say and, if forced, parse them again too."""
        self._started.wait()
        with self._lock:
            self._in_doubt = True
            snapshot = self._catch_up([path for path in self.scanner.listing.files if within(path)])
            if force:
                contents = [content_of(snapshot, path) for path in snapshot.code if within(path)]
                self.fact_store.request(contents, urgent=False, force=True)
                self._snapshot = replace(snapshot, analysis=Analysis())

    def complete(
        self,
        within: Callable[[str], bool],
        report: Callable[[int, int], None],
        cancelled: threading.Event,
    ) -> Snapshot:
        """Wait until some files are parsed, reporting how many are."""
        while not self._started.wait(_POLL_SECONDS):
            if cancelled.is_set():
                raise Cancelled
        snapshot = self.current(float("inf"))
        contents = [content_of(snapshot, path) for path in snapshot.code if within(path)]
        jobs = list(self.fact_store.request(contents, urgent=False).values())
        while jobs := [job for job in jobs if not job.done.is_set()]:
            report(len(contents) - len(jobs), len(contents))
            jobs[-1].done.wait(2 * _POLL_SECONDS)
            if cancelled.is_set():
                raise Cancelled
        return snapshot

    def close(self) -> None:
        self._closed = True
        self._prompted.set()
        self.search_index.close()
        self.fact_store.pool.close()
        if self._started.is_set():
            self._thread.join()
            self._save_scan()
            self.watcher.close()
        self.store.close()

    def _unhurried_query(self, cancelled: threading.Event) -> Query:
        return Query(self.current(float("inf")), self.fact_store, float("inf"), cancelled)

    def _catch_up(self, suspect: Collection[str] = ()) -> Snapshot:
        changed = self.watcher.changes()
        sweeps = self._in_doubt or bool(suspect)
        self._in_doubt = True  # Should the scan fail, the changes just taken must not be lost.
        differs = self.scanner.scan(None if sweeps else changed, [*suspect, *(changed or ())])
        self._in_doubt = False
        earlier, scanner = self._snapshot, self.scanner
        is_current = earlier is not None and earlier.libraries.is_current()
        if earlier is not None and is_current and not differs and not sweeps:
            return earlier
        snapshot = Snapshot(
            self.root,
            scanner.settings,
            dict(scanner.entries),
            scanner.skipped,
            self._texts,
            self._word_index,
        )
        if earlier and is_current and _have_the_same_libraries(earlier, snapshot):
            snapshot = replace(snapshot, libraries=earlier.libraries)
        else:
            snapshot = self._with_libraries(snapshot)
        self._snapshot = snapshot = snapshot.after(earlier) if earlier else snapshot
        if earlier and self.on_change:
            self.on_change(earlier.entries, snapshot.entries)
        self._prompted.set()
        return snapshot

    def _with_libraries(self, snapshot: Snapshot) -> Snapshot:
        if not snapshot.settings.reads_libraries:
            return snapshot
        disk = LibraryDisk(self.root, self._home, snapshot.settings.environments_of(self.root))
        tree = replace(snapshot, analysis=Analysis())
        return replace(snapshot, libraries=Libraries(tree, disk, self._texts))

    def _keep_up(self) -> None:
        """Scan and parse ahead of requests. They never depend on it, but for the first scan."""
        self.fact_store.pool.submit([], urgent=False)  # A worker starts while the files are read.
        self.scanner.restore(_inflate(self.store.get(self._scan_key)))
        queued: Snapshot | None = None
        catalogued: Snapshot | None = None
        tidied = float("-inf")
        while not self._closed:
            try:
                with self._lock:
                    snapshot = self._catch_up()
                self._started.set()
                if queued is not None and snapshot is not queued:
                    time.sleep(_POLL_SECONDS)  # A question about the change may be on its way.
                if snapshot is not queued:
                    self._parse_ahead(queued := snapshot)
                if not self.fact_store.pending and snapshot is not catalogued:
                    catalogued = snapshot
                    self.search_index.prompt()
                    self._add_words(snapshot)
                if not self.fact_store.pending and time.monotonic() > tidied + _TIDY_SECONDS:
                    tidied = time.monotonic()
                    self.requests.give_way()
                    self._save_scan()
                    self.requests.give_way()
                    self.store.tidy(self.fact_store.keys_in_use() + self.search_index.keys_in_use())
            except Exception:  # noqa: BLE001  The next request scans again, and reports it.
                _log.exception("indexing failed")
                self._started.set()
            self._prompted.wait(1 if self.fact_store.pending else None)
            self._prompted.clear()

    def _parse_ahead(self, snapshot: Snapshot) -> None:
        entries, fact_store = snapshot.entries, self.fact_store
        used = {BY_DIALECT[dialect] for dialect in {e.dialect for e in entries.values()} if dialect}
        preludes = [prelude_of(language) for language in used if language.prelude]
        others = *(each.entry for each in preludes), *self.in_editors(), *snapshot.libraries.read
        fact_store.retain([*entries.values(), *others])
        missing = [path for path in snapshot.code if not fact_store.is_ready(entries[path])]
        fact_store.request(
            preludes + [content_of(snapshot, path) for path in missing], urgent=False
        )

    def _add_words(self, snapshot: Snapshot) -> None:
        if self._word_index.is_worn:
            self._word_index = WordIndex()
        self._word_index.add(snapshot.entries, snapshot.code, self.requests.give_way)

    def _save_scan(self) -> None:
        with self._lock:
            if self._saved is self._snapshot or not os.path.isdir(self.root):
                return
            self._saved, saved = self._snapshot, self.scanner.saved()
        self.store.put({self._scan_key: zlib.compress(saved, 1)})


def _have_the_same_libraries(earlier: Snapshot, later: Snapshot) -> bool:
    """Which libraries a workspace has rests on its settings and its manifests."""
    changes = changes_between(earlier.entries, later.entries)
    if any(is_manifest(path) for path, entries in changes.items() if None in entries):
        return False
    before, after = (
        (each.settings.reads_libraries, each.settings.environments_of(each.root))
        for each in (earlier, later)
    )
    return before == after and earlier.libraries.outlasts(changes, later)


def _inflate(blob: bytes | None) -> bytes:
    return zlib.decompress(blob) if blob else b""
