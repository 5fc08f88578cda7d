"""For a word, the few files whose vocabularies are worth looking in."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from lodemap_index.files.reading import Entry

_BUCKET = 0xFFFF
_SLACK = 100_000


class WordIndex:
    """It only grows, so it serves old snapshots too. One thread adds, and any may read."""

    def __init__(self) -> None:
        self._paths: list[str] = []
        self._added: dict[str, tuple[int, Entry]] = {}
        self._buckets: dict[int, array[int]] = defaultdict(partial(array, "I"))
        self._size = self._first_size = 0

    @property
    def is_worn(self) -> bool:
        """Whether most of it is about contents that have gone."""
        return self._size > 2 * self._first_size + _SLACK

    def lacking(self, entries: Mapping[str, Entry], paths: list[str]) -> list[str]:
        added = self._added
        return [p for p in paths if (known := added.get(p)) is None or known[1] is not entries[p]]

    def add(
        self,
        entries: Mapping[str, Entry],
        paths: list[str],
        give_way: Callable[[], None] = lambda: None,
    ) -> None:
        buckets = self._buckets
        for path in self.lacking(entries, paths):
            give_way()
            number, earlier = self._added.get(path, (len(self._paths), None))
            words = set(entries[path].vocabulary.split())
            if earlier is None:
                self._paths.append(path)
            else:
                words.difference_update(earlier.vocabulary.split())
            for word in words:
                buckets[hash(word) & _BUCKET].append(number)
            self._size += len(words)
            self._added[path] = number, entries[path]
        self._first_size = self._first_size or self._size

    def suspects(self, word: bytes) -> list[str]:
        """Every added file that has had the word, among some that have not."""
        paths = self._paths
        return [paths[number] for number in self._buckets.get(hash(word) & _BUCKET, ())]
