"""The text of indexed files, exactly as a snapshot knew it."""

import os

from lodemap_base.errors import Outdated
from lodemap_index.db.lru_cache import LruCache
from lodemap_index.files.reading import Entry, digest_of, read_bytes
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.files.text.source import Source
from lodemap_index.files.text.words import vocabulary
from lodemap_index.languages.registry import source_of
from lodemap_index.languages.spec import is_library

_CAPACITY = 48_000_000
_VOCABULARY_CAPACITY = 24_000_000


class TextCache:
    def __init__(self, root: str) -> None:
        self._root = root
        self._recent: LruCache[Source] = LruCache(_CAPACITY)
        self._vocabularies: LruCache[bytes] = LruCache(_VOCABULARY_CAPACITY)

    def keep(self, entry: Entry, text: bytes) -> Source:
        return self._recent.put(entry.digest, source_of(text, entry.dialect), len(text) + 200)

    def source(self, path: str, entry: Entry) -> Source:
        if (known := self._recent.get(entry.digest)) is not None:
            return known
        place = os.path.realpath(path) if is_library(path) else f"{self._root}/{path}"
        try:
            text = decode(read_bytes(place)[1] or b"")
        except (OSError, NotText):
            raise Outdated(path) from None
        if digest_of(text) != entry.digest:
            raise Outdated(path)
        return self.keep(entry, text)

    def vocabulary(self, path: str, entry: Entry) -> bytes:
        """Only code has one in its entry: most other files are never searched for a name."""
        known = entry.vocabulary or self._vocabularies.get(entry.digest)
        if known is None:
            known = vocabulary(self.source(path, entry).data)
            self._vocabularies.put(entry.digest, known, len(known) + 200)
        return known
