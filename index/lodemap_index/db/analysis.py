"""What has been worked out about a snapshot's code, and how much of it outlasts a change."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from weakref import WeakSet

from lodemap_index.db.lru_cache import LruCache
from lodemap_index.files.reading import Entry
from lodemap_index.files.text.words import needle
from lodemap_index.languages.registry import LANGUAGES
from lodemap_index.languages.spec import Language, Modules
from lodemap_index.model.outline import Outline
from lodemap_index.resolve.context import Program
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.uses import Uses

Changes = Mapping[str, tuple[Entry, Entry]]

_HEAVIEST_MEMO = 80_000_000
_USES_CAPACITY = 8_000_000
_MANIFESTS = "|".join(language.manifests for language in LANGUAGES if language.manifests)


def is_manifest(path: str) -> bool:
    """Whether module lookup may read a file, so that nothing outlasts a change to it."""
    return bool(re.search(rf"(?:^|/)(?:{_MANIFESTS})$", path))


@dataclass
class FileLayout:
    """What rests on the set of files, their packages and the manifests alone."""

    ordered: list[str] | None = None
    code: list[str] | None = None
    not_code: list[str] | None = None
    xml_files: list[str] | None = None
    peers: dict[Language, list[Language]] = field(default_factory=dict)
    modules: dict[Language, Modules] = field(default_factory=dict)
    has_file_like: dict[str, bool] = field(default_factory=dict)
    broken_manifests: dict[tuple[Language, str], Mapping[str, str]] = field(default_factory=dict)


class Analysis:
    """Snapshots with the same code share it."""

    def __init__(self, layout: FileLayout | None = None) -> None:
        self.layout = layout or FileLayout()
        self.outlines: dict[str, Outline] = {}
        self.shortlists: dict[bytes, list[str]] = {}
        self.uses: LruCache[tuple[Uses, set[str], set[str]]] = LruCache(_USES_CAPACITY)
        """With the files that were searched, and the names that were sought."""
        self.frameworks: dict[tuple[Language, bool], tuple[list[str], set[str]]] = {}
        """The modules of those that the code mentions, and the files that were read to tell."""
        self._memo = Memo()
        self._resolvers: WeakSet[Resolver] = WeakSet()
        self._lock = threading.Lock()

    def resolver(self, program: Program, of_libraries: Memo) -> Resolver:
        """For a new query. Queries that are running keep a heavy memo until they end."""
        with self._lock:
            if self._memo.weight > _HEAVIEST_MEMO or self._memo.lasting is not of_libraries:
                heavy, self._memo = self._memo, Memo(of_libraries)
                heavy.drop_decoded_pages()  # Its facts stay cached, with their pages uncounted.
            self._resolvers.add(resolver := Resolver(program, self._memo))
            return resolver

    def successor(self, changes: Changes, takes_memo: bool) -> "Analysis":
        """For the same layout, with other contents in some code files."""
        later = Analysis(self.layout)
        later.outlines = self.outlines.copy()
        for path in changes:
            later.outlines.pop(path, None)
        with self._lock:
            # A query that is still running would go on filling the memo from the old contents.
            if takes_memo and not self._resolvers and not _rests_on(self._memo, changes):
                later._memo, self._memo = self._memo, Memo()
                later._memo.forget(changes)
        return later


def _rests_on(memo: Memo, changes: Changes) -> bool:
    if not memo.files_read.isdisjoint(changes):
        return True
    listed, outlined = (
        {needle(name) for name in names} for names in (memo.names_listed, memo.names_outlined)
    )
    for old, new in changes.values():
        before, after = (
            {b" %b " % w for w in each.vocabulary.split()} | {b" "} for each in (old, new)
        )
        if not listed.isdisjoint(before ^ after) or not outlined.isdisjoint(before | after):
            return True
    return False
