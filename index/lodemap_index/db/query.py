"""One request's access to a snapshot: it waits for parsing, gives up in time, and cancels."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from itertools import filterfalse
from pathlib import Path
from typing import TypeVar

import msgspec

from lodemap_base.errors import Cancelled, Outdated
from lodemap_index.db.analysis import Analysis
from lodemap_index.db.fact_store import Content, FactStore, key_of
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.db.word_index import WordIndex
from lodemap_index.files.reading import Entry, describe, digest_of
from lodemap_index.files.text.source import Columns, Source
from lodemap_index.files.text.words import needle
from lodemap_index.languages.installed import Installed
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.spec import PRELUDE, Language, Modules, is_library
from lodemap_index.model.facts import COMPILED, IMPRINTS, Facts, blank
from lodemap_index.model.outline import Outline
from lodemap_index.model.syntax_errors import SyntaxFault
from lodemap_index.model.terms import TERMS, Terms
from lodemap_index.resolve.context import Extension
from lodemap_index.resolve.interop import Crossing
from lodemap_index.resolve.memo import Record, RuleCall
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.values import Unit
from lodemap_index.syntax.pool import ParseJob

T = TypeVar("T")

_NO_FACTS = Facts(blank().body)
_NO_OUTLINE = Outline(blank().surface)
_NO_CELLS = Outline(blank("not a Python notebook in valid JSON, so read as text").surface)
_POLL_SECONDS = 0.05
_FEW_FILES = 500


@cache
def prelude_of(language: Language) -> Content:
    text = Path(import_module(language.package).__path__[0], language.prelude).read_bytes()
    return Content(describe(text, next(iter(language.dialects))), lambda: text)


def content_of(snapshot: Snapshot, path: str) -> Content:
    entry = snapshot.entry(path)
    if (buffer := snapshot.buffers.get(path)) is not None:
        return Content(entry, lambda: buffer.saved, lasting=False)
    source = partial(snapshot.texts.source, path, entry)  # A queued job must not hold the snapshot.
    return Content(entry, lambda: source().saved)


class Query:
    """The `Program` that the resolver sees."""

    def __init__(
        self,
        snapshot: Snapshot,
        fact_store: FactStore,
        deadline: float,
        cancelled: threading.Event,
        columns: Columns = "utf-32",
        here: str = "",
    ) -> None:
        self.snapshot, self._fact_store = snapshot, fact_store
        self.columns = columns
        self.here = here or snapshot.root
        """The asker's current folder."""
        self.deadline, self._cancelled = deadline, cancelled
        self.unsearched: set[str] = set()
        self.cut_short: dict[RuleCall, Record] = {}
        """What rules worked out after time ran out, which no later query may rely on."""
        self.searched: set[str] = set()
        """The files that a search went through, whose syntax errors may have hidden something."""
        self.shown: set[str] = set()
        self.sought: set[str] = set()
        """The names that files were shortlisted by."""
        self._resolver: Resolver | None = None
        self.library_seconds = 0.0
        """How long it has waited for libraries' files, which are never parsed ahead."""

    @property
    def resolver(self) -> Resolver:
        unsound = None
        while self._resolver is None:
            resolver = self._resolver = self.snapshot.analysis.resolver(self, unsound)
            try:
                if not resolver.memo.is_checked:
                    from lodemap_index.wiring.detection import check_extensions

                    check_extensions(self)
            finally:
                if not resolver.memo.is_checked:
                    unsound = resolver.memo
                    self.close()
        return self._resolver

    def close(self) -> None:
        """Let go of the memo now: the resolver and the query refer to each other."""
        self.cut_short.clear()
        resolver, self._resolver = self._resolver, None
        if resolver is not None:
            resolver.extensions.clear()
            resolver.records_used.clear()
            self.snapshot.analysis.release(resolver)

    def within(self, paths: Iterable[str]) -> "Query":
        """A query of a snapshot that consists of some libraries' files, for searching them."""
        snapshot, wanted = self.snapshot, sorted(paths)
        entries = {path: entry for path in self.in_time(wanted) if (entry := snapshot.find(path))}
        view = replace(
            snapshot, entries=entries, buffers={}, word_index=WordIndex(), analysis=Analysis()
        )
        inner = Query(view, self._fact_store, self.deadline, self._cancelled, self.columns)
        inner.unsearched = self.unsearched
        return inner

    def unit(self, path: str) -> Unit:
        return self.resolver.unit(path, BY_DIALECT[self.snapshot.entry(path).dialect])

    def source(self, path: str) -> Source:
        self.shown.add(path)
        return self.snapshot.source(path)

    def digest(self, path: str) -> bytes:
        entry = self.snapshot.entries.get(path)
        return entry.digest + entry.dialect.encode() if entry else b""

    def kept_outline(self, entry: Entry) -> Outline | None:
        """Of any content, if it has been parsed and is still cached."""
        return self._fact_store.outline(entry)

    def facts(self, path: str, language: Language) -> Facts:
        if path == PRELUDE and language.prelude:
            return self._obtain(self._fact_store.facts, path, prelude_of(language))
        entry = self.snapshot.find(path)
        if entry is None or BY_DIALECT.get(entry.dialect) is not language:
            return _NO_FACTS
        start = time.monotonic()
        found = self._obtain(self._fact_store.facts, path, content_of(self.snapshot, path))
        self.library_seconds += time.monotonic() - start if is_library(path) else 0
        return found

    def outline(self, path: str) -> Outline:
        known, entry = self.snapshot.analysis.outlines, self.snapshot.find(path)
        if entry is None or not entry.dialect:
            return _NO_CELLS if entry and path.endswith(".ipynb") else _NO_OUTLINE
        if path not in known:
            load = self._fact_store.outline
            known[path] = load(entry) or self._obtain(load, path, content_of(self.snapshot, path))
        return known[path]

    def imprints(self, path: str) -> list[str]:
        """For a code file, one for each symbol and then the file's; none if parsing failed."""
        return self._obtain(self._fact_store.strings, path, self._asking_for(IMPRINTS, path))

    def compiler_error(self, path: str) -> tuple[int, str] | None:
        """As `EditRules.error_in`, but in a worker. It depends on our Python, so is not stored."""
        content = self._asking_for(COMPILED, path)._replace(lasting=False)
        found = self._obtain(self._fact_store.strings, path, content)
        return (int(found[0]), found[1]) if found else None

    def faults_in(self, path: str, text: bytes) -> list[SyntaxFault]:
        """The syntax errors of another text of a code file."""
        entry = Entry(digest_of(text), len(text), 0, self.snapshot.entry(path).dialect, b"")
        return self._obtain(self._fact_store.facts, path, Content(entry, lambda: text)).faults

    def terms(self, path: str) -> Terms:
        load = partial(self._fact_store.terms, path)
        return self._obtain(load, path, self._asking_for(TERMS, path))

    def terms_of(self, path: str, dialect: str, text: bytes) -> Terms:
        """Of code that was cut out of a file."""
        content = Content(Entry(digest_of(text), len(text), 0, dialect + TERMS, b""), lambda: text)
        return self._obtain(partial(self._fact_store.terms, path), path, content)

    def prepare_terms(self, paths: Sequence[str]) -> None:
        """Have some code files' facts and terms made side by side."""
        self._request(paths)
        self._fact_store.request([self._asking_for(TERMS, path) for path in paths], True)

    def _asking_for(self, product: str, path: str) -> Content:
        content = content_of(self.snapshot, path)
        entry = msgspec.structs.replace(content.entry, dialect=content.entry.dialect + product)
        return content._replace(entry=entry)

    def outlines(self, paths: Sequence[str]) -> dict[str, Outline]:
        """The outlines of code files; fewer if the query runs out of time."""
        known = self.snapshot.analysis.outlines
        missing = list(filterfalse(known.__contains__, paths))
        for path in self.each(missing):
            self.outline(path)
        paths = list(filter(known.__contains__, paths)) if missing else paths
        return dict(zip(paths, map(known.__getitem__, paths), strict=True))

    def outlines_within(self, paths: Sequence[str], seconds: float) -> dict[str, Outline]:
        """The outlines that can be had in a moment, for what an answer can do without."""
        deadline = min(self.deadline, time.monotonic() + seconds)
        return Query(self.snapshot, self._fact_store, deadline, self._cancelled).outlines(paths)

    def parsed(self, paths: Sequence[str]) -> list[str]:
        """Those of the code files that need no waiting for."""
        entries, fact_store = self.snapshot.entries, self._fact_store
        fact_store.look_on_disk([entries[path] for path in paths])
        return [path for path in paths if fact_store.is_ready(entries[path])]

    def modules(self, language: Language) -> Modules:
        return self.snapshot.modules(language)

    def installed(self, language: Language) -> Installed:
        return self.snapshot.libraries.installed(language)

    def extensions(self, language: Language) -> Sequence[Extension]:
        from lodemap_index.wiring.detection import extensions  # It is built on queries.

        crossing = [Crossing(self.resolver)] if self.peers(language) else []
        return [*crossing, *extensions(self, language)]

    def peers(self, language: Language) -> Sequence[Language]:
        return self.snapshot.peers(language)

    def language_of(self, path: str) -> Language | None:
        entry = self.snapshot.entries.get(path)
        return BY_DIALECT.get(entry.dialect) if entry else None

    def in_languages_of(self, paths: Iterable[str]) -> list[str]:
        """The code files that could import one of some files."""
        snapshot = self.snapshot
        languages = {snapshot.language(path) for path in paths if path in snapshot.entries}
        return [path for path in snapshot.code if snapshot.language(path) in languages]

    def broken_manifests(self, paths: Iterable[str]) -> dict[str, str]:
        """The manifests that bear on some files' imports and cannot be parsed, with the causes."""
        snapshot, found = self.snapshot, dict[str, str]()
        places = {
            (language, path.rpartition("/")[0])
            for path in paths
            if path in snapshot.entries and (language := snapshot.language(path))
        }
        for language, folder in places:
            if language.manifests:
                found.update(snapshot.broken_manifests(language, folder))
        return dict(sorted(found.items()))

    def word_of(self, name: str) -> bytes:
        return needle(name)

    def mentioning(self, name: str, language: Language) -> Sequence[str]:
        self.sought.add(name)
        entries, dialects = self.snapshot.entries, language.dialects
        return [
            path for path in self.snapshot.mentioning(name) if entries[path].dialect in dialects
        ]

    def declaring(self, name: str, among: Collection[str]) -> list[str]:
        if len(among) > _FEW_FILES and not is_library(next(iter(among))):
            paths = [path for path in self.snapshot.mentioning(name) if path in among]
        else:
            paths = self._having(name, among)
        line = f"\n{name.lower()}\n"
        return [path for path in self._all(paths) if line in self.outline(path).names]

    def extending(self, name: str, among: Sequence[str]) -> list[str]:
        paths = self._having(name, among) if among and is_library(among[0]) else among
        return [path for path in self._all(paths) if name in self.outline(path).extended]

    def _having(self, name: str, among: Collection[str]) -> list[str]:
        word, find = needle(name), self.snapshot.find
        return sorted(path for path in among if (entry := find(path)) and word in entry.vocabulary)

    def _all(self, paths: Sequence[str]) -> Sequence[str]:
        """Have files parsed side by side. What is memoized must not depend on a deadline."""
        known = self.snapshot.analysis.outlines
        self._request([path for path in paths if path not in known])
        return paths

    def _request(self, paths: Sequence[str]) -> dict[str, ParseJob | None]:
        find, fact_store = self.snapshot.find, self._fact_store
        missing = {
            path: entry
            for path in paths
            if (entry := find(path)) and entry.dialect and not fact_store.is_ready(entry)
        }
        jobs = (
            fact_store.request([content_of(self.snapshot, p) for p in missing], True)
            if missing
            else {}
        )
        return {path: jobs.get(key_of(entry)) for path, entry in missing.items()}

    def each(self, paths: Sequence[str]) -> Iterator[str]:
        waits = self._request(paths)
        for path in self.in_time(paths):
            job = waits.get(path)
            if job is None or self._wait(job, self.deadline):
                self.searched.add(path)
                yield path
            else:
                self.unsearched.add(path)

    def in_time(self, paths: Sequence[str]) -> Iterator[str]:
        """The paths, until the query runs out of time."""
        for position, path in enumerate(paths):
            if self._cancelled.is_set():
                raise Cancelled
            if time.monotonic() > self.deadline:
                self.unsearched.update(paths[position:])
                return
            yield path

    def _obtain(self, load: Callable[[Entry], T | None], path: str, content: Content) -> T:
        damaged = False
        while (found := load(content.entry)) is None:
            for job in self._fact_store.request([content], urgent=True, force=damaged).values():
                self._wait(job, float("inf"))
                if job.result is None:
                    raise Outdated(path)
            if damaged and load(content.entry) is None:
                raise Outdated(path)
            damaged = True
        return found

    def _wait(self, job: ParseJob, deadline: float) -> bool:
        while not job.done.wait(_POLL_SECONDS):
            if self._cancelled.is_set():
                raise Cancelled
            if time.monotonic() > deadline:
                return False
        return True
