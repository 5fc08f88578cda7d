"""The digests by which anchors know their code."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from lodemap_index.api.paths import is_folder
from lodemap_index.api.text import needle
from lodemap_index.api.types import Outline, Symbol
from lodemap_index.api.workspace import Query, Snapshot
from lodemap_memory.model import Anchor
from lodemap_server.handlers.notes.former_text import former_reading
from lodemap_server.handlers.notes.sketches import Features, features_of

Place = tuple[str, str]
"""A path, and the name of a symbol in it or else nothing."""

CLUE = re.compile(rb"[A-Za-z_]\w{3,40}")
ENOUGH_CLUES, _MOST_CLUES = 2, 3
_MOST_SEARCHED = 40


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def covered(snapshot: Snapshot, folder: str) -> dict[str, str]:
    """The content of each file under a folder, but for the team's notes."""
    start = f"{folder}/" if folder else ""
    return {
        path[len(start) :]: snapshot.entries[path].digest[:4].hex()
        for path in (snapshot.ordered if is_folder(snapshot, folder) else ())
        if path.startswith(start) and not path.startswith(".lodemap/")
    }


def digest_of(files: dict[str, str]) -> str:
    return _digest(repr(sorted(files.items())).encode())


class FileDigests:
    """A name stands for all the symbols that have it, such as overloads. No name is the file."""

    def __init__(self, query: Query, path: str) -> None:
        self._query, self.path = query, path
        self.entry = query.snapshot.entries[path]
        self._features: dict[str, Features] = {}

    @cached_property
    def _outline(self) -> Outline:
        return self._query.outline(self.path)

    @cached_property
    def _former(self) -> Callable[[bytes], bytes] | None:
        return former_reading(self._query.snapshot, self.path)

    @cached_property
    def symbols(self) -> dict[str, list[Symbol]]:
        named = defaultdict(list)
        for symbol in self._outline.symbols:
            named[self._outline.qualified(symbol)].append(symbol)
        return dict(named)

    @cached_property
    def data(self) -> bytes:
        return self._query.snapshot.source(self.path).data

    @cached_property
    def _imprints(self) -> list[str]:
        return self._query.imprints(self.path) if self.entry.dialect else []

    def text(self, name: str) -> bytes:
        return b"\n".join(self.data[s.start : s.end] for s in self.symbols[name])

    def features(self, name: str) -> Features:
        if name not in self._features:
            self._features[name] = features_of(self.text(name), short(name))
        return self._features[name]

    def clues(self, name: str) -> list[str]:
        """Its longest words, or none if it has too few."""
        text = self.text(name) if name else self.data[:20_000]
        words = {word.decode() for word in CLUE.findall(text)} - set(name.split("."))
        longest = sorted(words, key=lambda word: (-len(word), word))
        return longest[:_MOST_CLUES] if len(longest) >= _MOST_CLUES else []

    def mentioned(self, name: str, words: Sequence[str]) -> int:
        """How many of some words a symbol's text holds."""
        text = self.text(name)
        return sum(word.encode(errors="replace") in text for word in words)

    def exact(self, name: str) -> str:
        return _digest(self.text(name)) if name else self.entry.digest[:8].hex()

    def former_exact(self, name: str) -> str | None:
        """`exact`, as it was made before the file's encoding was detected."""
        if self._former is None:
            return None
        return _digest(self._former(self.text(name) if name else self.data))

    def imprint(self, name: str) -> str:
        if len(self._imprints) != len(self._outline.symbols) + 1:
            return _digest(b" ".join((self.text(name) if name else self.data).split()))
        numbers = map(self._outline.number_of, self.symbols[name]) if name else [-1]
        own = [self._imprints[number].split() for number in numbers]
        digests = (_digest(" ".join(each[side] for each in own).encode()) for side in (0, -1))
        return " ".join(dict.fromkeys(digests))

    def has_imprint(self, name: str, imprint: str) -> bool:
        return not set(imprint.split()).isdisjoint(self.imprint(name).split())

    def names_with(self, imprint: str) -> list[str]:
        return [name for name in self.symbols if name and self.has_imprint(name, imprint)]

    @cached_property
    def _dense_lines(self) -> list[bytes]:
        return [b"".join(line.split()) for line in self.data.split(b"\n")]

    def imprint_of_lines(self, first: int, last: int) -> tuple[str, int]:
        """Their digest and their size, both without white space."""
        dense = b"".join(self._dense_lines[first - 1 : last])
        return _digest(dense), len(dense)

    def lines_with(self, imprint: str, size: int) -> list[tuple[int, int]]:
        """The first and last line of each run of whole lines that has an imprint."""
        found = _runs_with(self._dense_lines, imprint, size)
        if not found and self._former:
            return _runs_with(list(map(self._former, self._dense_lines)), imprint, size)
        return found

    def lines(self, name: str) -> tuple[int, int]:
        if not name:
            return 1, max(1, self.entry.lines)
        return self.symbols[name][0].line, max(symbol.end_line for symbol in self.symbols[name])


class DigestCache:
    """One snapshot's files, and where among them an anchor's code may also be."""

    def __init__(self, query: Query) -> None:
        self._query, self._entries = query, query.snapshot.entries
        self._known: dict[str, FileDigests] = {}

    def __getitem__(self, path: str) -> FileDigests:
        return self._known.get(path) or self._known.setdefault(path, FileDigests(self._query, path))

    def has(self, path: str) -> bool:
        return path in self._entries

    def with_content(self, exact: str) -> list[str]:
        return [path for path, entry in self._entries.items() if entry.digest[:8].hex() == exact]

    def with_clues(self, anchor: Anchor) -> list[str]:
        first = self._query.snapshot.mentioning(anchor.clues[0]) if anchor.clues else ()
        needles = list(map(needle, anchor.clues))
        paths = [p for p in first if all(each in self._entries[p].vocabulary for each in needles)]
        return paths[:_MOST_SEARCHED]

    def with_most_clues(self, anchor: Anchor) -> list[str]:
        """A change may cost code one of its clues. Of too many files, the nearest are given."""
        counts = Counter(p for clue in anchor.clues for p in self._query.snapshot.mentioning(clue))

        folders = set(anchor.path.split("/"))

        def rank(path: str) -> tuple[int, int, str]:
            return -counts[path], -len(folders.intersection(path.split("/"))), path

        paths = sorted((path for path in counts if counts[path] >= ENOUGH_CLUES), key=rank)
        return list(self._query.each(paths[:_MOST_SEARCHED]))

    def declaring(self, name: str, other_than: str, among: int | None = None) -> list[str]:
        """`among` bounds how many files that mention the name are looked into."""
        query, last = self._query, re.findall(r"[\w$]+|$", name)[0]
        paths = [path for path in query.snapshot.mentioning(last) if path != other_than][:among]
        return [p for p in query.each(paths) if query.outline(p).named(name)][:_MOST_SEARCHED]

    def same_code(self, anchor: Anchor, paths: list[str]) -> list[tuple[str, str]]:
        return [(path, name) for path in paths for name in self[path].names_with(anchor.imprint)]


def mentions_clues(vocabulary: bytes, anchor: Anchor) -> bool:
    return sum(needle(clue) in vocabulary for clue in anchor.clues) >= ENOUGH_CLUES


def short(name: str) -> str:
    return name.rpartition(".")[2]


def _runs_with(lines: list[bytes], imprint: str, size: int) -> list[tuple[int, int]]:
    dense, offsets = b"".join(lines), list(accumulate(map(len, lines), initial=0))
    ending_at = {offsets[n]: n for n, line in enumerate(lines, 1) if line}
    return [
        (number, ending_at[start + size])
        for number, (start, line) in enumerate(zip(offsets, lines, strict=False), 1)
        if line and start + size in ending_at
        if _digest(dense[start : start + size]) == imprint
    ]
