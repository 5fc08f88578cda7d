"""The workspace at one instant. Nothing in a snapshot changes, but for its caches filling."""

import fnmatch
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os.path import basename

from lodemap_index.db.analysis import Analysis
from lodemap_index.db.invalidation import changes_between
from lodemap_index.db.libraries import Libraries
from lodemap_index.db.lru_cache import LruCache
from lodemap_index.db.text_cache import TextCache
from lodemap_index.db.word_index import WordIndex
from lodemap_index.files.reading import Entry, describe
from lodemap_index.files.settings import Settings
from lodemap_index.files.skip_reasons import Skip
from lodemap_index.files.text.source import Source
from lodemap_index.files.text.words import needle, vocabulary
from lodemap_index.languages.registry import BY_DIALECT, LANGUAGES, source_of
from lodemap_index.languages.spec import Language, Modules, is_library
from lodemap_index.model.locations import PossibleUse
from lodemap_index.resolve.uses import Uses

_XML_ENDINGS = ".xml"
_MOST_SHORTLISTS = 4096
_FEW_FILES = 100
_MENTIONS_CAPACITY = 4_000_000
_USES_CAPACITY = 8_000_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    root: str
    settings: Settings
    entries: Mapping[str, Entry]
    skipped: Mapping[str, Skip]
    """Files, and folders with a `/` at the end."""
    texts: TextCache
    word_index: WordIndex
    unread: int = 0
    """How many files the first scan had yet to read."""
    buffers: Mapping[str, Source] = field(default_factory=dict)
    analysis: Analysis = field(default_factory=Analysis)
    libraries: Libraries = field(default_factory=Libraries)
    """Their files are not among the entries."""

    @property
    def name(self) -> str:
        return basename(self.root)

    @property
    def paths(self) -> Collection[str]:
        return self.entries.keys()

    @property
    def ordered(self) -> list[str]:
        if (layout := self.analysis.layout).ordered is None:
            layout.ordered = sorted(self.entries)
        return layout.ordered

    @property
    def code(self) -> list[str]:
        if (layout := self.analysis.layout).code is None:
            layout.code = [path for path in self.ordered if self.entries[path].dialect]
        return layout.code

    @property
    def not_code(self) -> list[str]:
        if (layout := self.analysis.layout).not_code is None:
            layout.not_code = [
                path
                for path in self.ordered
                if not (language := self.language(path)) or not language.is_program
            ]
        return layout.not_code

    @cached_property
    def mentions(self) -> "LruCache[list[PossibleUse]]":
        """Whole answers, for the next page. What they are made of outlasts the snapshot."""
        return LruCache(_MENTIONS_CAPACITY)

    @cached_property
    def uses(self) -> "LruCache[tuple[Uses, set[str], set[str]]]":
        """With the files that were searched, and the names that were sought."""
        return LruCache(_USES_CAPACITY)

    @property
    def xml_files(self) -> list[str]:
        if (layout := self.analysis.layout).xml_files is None:
            layout.xml_files = [path for path in self.ordered if path.endswith(_XML_ENDINGS)]
        return layout.xml_files

    def has_file_like(self, pattern: str) -> bool:
        if pattern not in (known := self.analysis.layout.has_file_like):
            known[pattern] = bool(fnmatch.filter(self.ordered, pattern))
        return known[pattern]

    def broken_manifests(self, language: Language, folder: str) -> Mapping[str, str]:
        if (language, folder) not in (known := self.analysis.layout.broken_manifests):
            known[language, folder] = self.modules(language).broken_manifests(folder)
        return known[language, folder]

    def find(self, path: str) -> Entry | None:
        """A file of the workspace, or of a library."""
        return self.libraries.entry(path) if is_library(path) else self.entries.get(path)

    def entry(self, path: str) -> Entry:
        if (found := self.find(path)) is None:
            raise KeyError(path)
        return found

    def is_installed(self, path: str) -> bool:
        """Whether a path from the root is that of a library's file."""
        return self.libraries.entry(f"{self.libraries.root}/{path}") is not None

    def shown(self, path: str) -> str:
        """A library's path as answers give it: from the root, if it is installed there."""
        return path.removeprefix(f"{self.libraries.root}/") if is_library(path) else path

    def source(self, path: str) -> Source:
        return self.buffers.get(path) or self.texts.source(path, self.entry(path))

    def digest(self, path: str) -> bytes:
        return self.entries[path].digest

    def text(self, path: str) -> str:
        return self.source(path).data.decode()

    def vocabulary(self, path: str) -> bytes:
        """The words of a file of any kind."""
        entry, buffer = self.entries[path], self.buffers.get(path)
        if buffer is not None and not entry.vocabulary:
            return vocabulary(buffer.data)
        return self.texts.vocabulary(path, entry)

    @property
    def other_vocabularies(self) -> list[tuple[str, bytes]]:
        """Of the files that are no program."""
        if (analysis := self.analysis).other_vocabularies is None:
            analysis.other_vocabularies = [(p, self.vocabulary(p)) for p in self.not_code]
        return analysis.other_vocabularies

    def language(self, path: str) -> Language | None:
        return BY_DIALECT.get(self.entry(path).dialect)

    def files(self, language: Language) -> dict[str, tuple[str, ...]]:
        entries = self.entries
        return {
            p: entries[p].packages for p in self.code if entries[p].dialect in language.dialects
        }

    def peers(self, language: Language) -> Sequence[Language]:
        known, platform = self.analysis.layout.peers, language.interop.platform
        if platform and language not in known:
            alike = [each for each in LANGUAGES if each.interop.platform == platform]
            here = [
                e for e in alike if any(not p.endswith(e.interop.scripts) for p in self.files(e))
            ]
            known |= {one: [e for e in here if e is not one and one in here] for one in alike}
        return known.get(language, ())

    def module_name(self, path: str) -> str:
        entry = self.entry(path)
        language = BY_DIALECT[entry.dialect]
        if is_library(path):
            path = self.libraries.installed(language).inner_path(path)
        return language.module_name(path) or next(filter(None, entry.packages), "")

    def mentioning(self, name: str) -> Sequence[str]:
        """The code files that may mention a name."""
        word, shortlists = needle(name), self.analysis.shortlists
        found = shortlists.get(word)
        if found is None:
            if len(shortlists) > _MOST_SHORTLISTS:
                shortlists.clear()
            found = shortlists[word] = [
                path for path in self._suspects(word) if word in self.entries[path].vocabulary
            ]
        return found

    def modules(self, language: Language) -> Modules:
        known = self.analysis.layout.modules
        if language not in known:
            # On a copy, since a cycle would keep the analysis alive after its snapshots.
            known[language] = language.modules(replace(self, analysis=Analysis()), language)
        return known[language]

    def why_skipped(self, path: str) -> tuple[str, Skip] | None:
        """The skipped file or folder that a path is or lies in."""
        while path:
            for known in path, f"{path}/":
                if known in self.skipped:
                    return known, self.skipped[known]
            path = path.rpartition("/")[0]
        return None

    def is_prose(self, path: str) -> bool:
        """Whether a file is a document with an outline."""
        language = self.language(path)
        return language is not None and language.is_prose

    def with_buffers(
        self, buffers: Mapping[str, bytes], without: Collection[str] = ()
    ) -> "Snapshot":
        """This snapshot as an editor sees it, or as an edit would leave it."""
        if not buffers and not without:
            return self
        described = {
            path: describe(text, self.settings.dialect(path, text))
            for path, text in buffers.items()
        }
        sources = {path: source_of(text, described[path].dialect) for path, text in buffers.items()}
        entries = {**self.entries, **described}
        for path in set(without) - described.keys():
            del entries[path]
        view = replace(self, entries=entries, buffers=sources, analysis=Analysis())
        return view.after(self, supersedes=False)

    def after(self, earlier: "Snapshot", supersedes: bool = True) -> "Snapshot":
        """This snapshot, with what still holds of an earlier one's analysis."""
        if self.libraries is not earlier.libraries:
            return self
        changes = changes_between(earlier.entries, self.entries)
        kept = earlier.analysis
        return replace(
            self, analysis=kept.successor(earlier, changes, supersedes) if changes else kept
        )

    def _suspects(self, word: bytes) -> Sequence[str]:
        """In order, some files among which are all that have a word."""
        if len(self._lacking) > _FEW_FILES:  # The word index may have caught up since.
            self._lacking[:] = self.word_index.lacking(self.entries, self._lacking[:])
        lacking = self._lacking[:]
        if word.isspace() or len(lacking) > len(self.code) / 2:
            return self.code
        return sorted(self.entries.keys() & {*lacking, *self.word_index.suspects(word.strip())})

    @cached_property
    def _lacking(self) -> list[str]:
        return self.word_index.lacking(self.entries, self.code)
