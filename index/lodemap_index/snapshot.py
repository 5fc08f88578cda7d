"""The workspace at one instant. Nothing in a snapshot changes, but for its caches filling."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os.path import basename

from lodemap_index.discovery.reading import Entry, describe
from lodemap_index.discovery.reasons import Skip
from lodemap_index.discovery.settings import Settings
from lodemap_index.languages.registry import BY_DIALECT, LANGUAGES
from lodemap_index.languages.spec import Language, Modules
from lodemap_index.model.outline import Outline
from lodemap_index.resolve.context import Memo
from lodemap_index.storage.texts import Texts
from lodemap_index.text.source import Source
from lodemap_index.text.words import needle

_WIRING = ".xml"
_MANIFESTS = (_WIRING, *(ending for language in LANGUAGES for ending in language.manifests))
_HEAVIEST_MEMO = 60_000_000
_MOST_SHORTLISTS = 4096


@dataclass
class Analysis:
    """What has been worked out about the code. Snapshots with the same code share it."""

    memo: Memo = field(default_factory=Memo)
    modules: dict[Language, Modules] = field(default_factory=dict)
    outlines: dict[str, Outline] = field(default_factory=dict)
    shortlists: dict[bytes, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Snapshot:
    root: str
    settings: Settings
    entries: Mapping[str, Entry]
    skipped: Mapping[str, Skip]
    """Files, and folders with a `/` at the end."""
    texts: Texts
    unread: int = 0
    """How many files the first scan had yet to read."""
    buffers: Mapping[str, Source] = field(default_factory=dict)
    analysis: Analysis = field(default_factory=Analysis)

    @property
    def name(self) -> str:
        return basename(self.root)

    @property
    def paths(self) -> Collection[str]:
        return self.entries.keys()

    @cached_property
    def ordered(self) -> list[str]:
        return sorted(self.entries)

    @cached_property
    def code(self) -> list[str]:
        return [path for path in self.ordered if self.entries[path].dialect]

    @cached_property
    def wiring(self) -> list[str]:
        return [path for path in self.ordered if path.endswith(_WIRING)]

    def source(self, path: str) -> Source:
        return self.buffers.get(path) or self.texts.source(path, self.entries[path])

    def text(self, path: str) -> str:
        return self.source(path).data.decode()

    def language(self, path: str) -> Language | None:
        return BY_DIALECT.get(self.entries[path].dialect)

    def files(self, language: Language) -> dict[str, tuple[str, ...]]:
        entries = self.entries
        return {
            p: entries[p].packages for p in self.code if entries[p].dialect in language.dialects
        }

    def module_name(self, path: str) -> str:
        entry = self.entries[path]
        return BY_DIALECT[entry.dialect].module_name(path) or next(filter(None, entry.packages), "")

    def mentioning(self, name: str) -> Sequence[str]:
        """The code files that may mention a name."""
        word, shortlists = needle(name), self.analysis.shortlists
        found = shortlists.get(word)
        if found is None:
            if len(shortlists) > _MOST_SHORTLISTS:
                shortlists.clear()
            found = shortlists[word] = [path for path, words in self._vocabularies if word in words]
        return found

    def modules(self, language: Language) -> Modules:
        known = self.analysis.modules
        if language not in known:
            # On a copy, since a cycle would keep the analysis alive after its snapshots.
            known[language] = language.modules(replace(self, analysis=Analysis()), language)
        return known[language]

    def memo(self) -> Memo:
        """The memo for a new query. Queries that are running keep a heavy one until they end."""
        if self.analysis.memo.weight > _HEAVIEST_MEMO:
            self.analysis.memo = Memo()
        return self.analysis.memo

    def why_skipped(self, path: str) -> tuple[str, Skip] | None:
        """The skipped file or folder that a path is or lies in."""
        while path:
            for known in path, f"{path}/":
                if known in self.skipped:
                    return known, self.skipped[known]
            path = path.rpartition("/")[0]
        return None

    def with_buffers(self, buffers: Mapping[str, bytes]) -> "Snapshot":
        """This snapshot as an editor sees it."""
        if not buffers:
            return self
        described = {
            path: describe(text, self.settings.dialect(basename(path), text))
            for path, text in buffers.items()
        }
        sources = {path: Source(text) for path, text in buffers.items()}
        entries = {**self.entries, **described}
        return replace(self, entries=entries, buffers=sources, analysis=Analysis()).after(self)

    def after(self, earlier: "Snapshot") -> "Snapshot":
        """This snapshot, with an earlier one's analysis if nothing that it rests on differs."""
        before = earlier.entries
        if before.keys() != self.entries.keys():
            return self
        for path, entry in self.entries.items():
            old = before[path]
            if (
                old is not entry
                and old != entry
                and (old.dialect or entry.dialect or path.endswith(_MANIFESTS))
            ):
                return self
        return replace(self, analysis=earlier.analysis)

    @cached_property
    def _vocabularies(self) -> list[tuple[str, bytes]]:
        return [(path, self.entries[path].vocabulary) for path in self.code]
