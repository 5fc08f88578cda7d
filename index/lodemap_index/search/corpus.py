"""The postings of a snapshot's files, side by side in arrays.

Nothing is inverted: one pass over all the terms takes a few milliseconds, however many are sought,
and a changed file costs only a concatenation.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lodemap_index.search.chunks import KEY_BYTES, Kind, Postings
from lodemap_index.search.roles import Role
from lodemap_index.search.terms import terms_in

Scores = NDArray[np.floating[Any]]
Numbers = NDArray[np.integer[Any]]

_SIEVE = (1 << 18) - 1


class Occurrences(NamedTuple):
    """Pairs of a chunk and a hash that it has, the latter by its number among those sought."""

    chunks: Numbers
    sought: Numbers


class _ByPath(NamedTuple):
    """The files of each term of a name, of each term of a folder, and of each name."""

    in_names: dict[int, list[int]]
    in_folders: dict[int, list[int]]
    by_stem: dict[str, list[int]]


class Corpus:
    def __init__(
        self, postings: Mapping[str, Postings], roles: Sequence[Role], earlier: "Corpus | None"
    ) -> None:
        def joined(field: str, dtype: type[np.integer[Any]]) -> Numbers:
            return np.frombuffer(b"".join(getattr(p, field) for p in postings.values()), dtype)

        self.paths = list(postings)
        self.keys = b"".join(each.keys for each in postings.values())
        self.symbols, self.kinds = joined("symbols", np.int32), joined("kinds", np.uint8)
        self.names, self.owners = joined("names", np.uint32), joined("owners", np.uint32)
        self.widths, self.use_widths = joined("widths", np.int32), joined("use_widths", np.int32)
        self._terms, self._counts = joined("terms", np.uint32), joined("counts", np.uint8)
        self._uses = joined("uses", np.uint32)
        self._ends, self._use_ends = np.cumsum(self.widths), np.cumsum(self.use_widths)
        sizes = [len(each.kinds) for each in postings.values()]
        self.files = np.repeat(np.arange(len(sizes)), sizes)
        """For each chunk, the number of its path."""
        self._starts = np.cumsum([0, *sizes])
        self.first_chunks = self._starts[:-1]
        self.file_roles = np.array(roles, np.uint8)
        self.roles = self.file_roles[self.files]
        self.is_product, self.is_prose = self.roles == Role.PRODUCT, self.roles == Role.PROSE
        if earlier is not None and earlier.paths == self.paths:
            self._by_path: _ByPath = earlier._by_path
        else:
            self._by_path = _by(self.paths)
        self.in_names, self.in_folders, self.by_stem = self._by_path

    def __len__(self) -> int:
        return len(self.symbols)

    @cached_property
    def groups(self) -> Numbers:
        """A number that a type's chunk shares with those of its members."""
        types = np.where(self.kinds == Kind.TYPE, self.names, self.owners)
        keys = np.where(types == 0, -1 - np.arange(len(self)), self.files << 32 | types)
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def folders(self) -> set[str]:
        """The name of every folder."""
        return {name for path in self.paths for name in path.split("/")[:-1]}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """That of each path."""
        return {path: number for number, path in enumerate(self.paths)}

    def key(self, chunk: int) -> bytes:
        return self.keys[chunk * KEY_BYTES : (chunk + 1) * KEY_BYTES]

    def chunks_in(self, file: int) -> range:
        return range(self._starts[file], self._starts[file + 1])

    def holding(self, terms: Sequence[int]) -> tuple[Occurrences, Numbers]:
        """With how often each chunk has its term."""
        places, sought = _places(self._terms, terms)
        chunks = np.searchsorted(self._ends, places, side="right")
        return Occurrences(chunks, sought), self._counts[places]

    def declaring(self, names: Sequence[int]) -> Occurrences:
        return Occurrences(*_places(self.names, names))

    def using(self, names: Sequence[int]) -> Occurrences:
        places, sought = _places(self._uses, names)
        return Occurrences(np.searchsorted(self._use_ends, places, side="right"), sought)

    def used_by(self, chunk: int) -> list[int]:
        end = self._use_ends[chunk]
        return list(map(int, self._uses[end - self.use_widths[chunk] : end]))


def _by(paths: Sequence[str]) -> _ByPath:
    found = _ByPath(defaultdict(list), defaultdict(list), defaultdict(list))
    for number, path in enumerate(paths):
        folder, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        found.by_stem[stem].append(number)
        for table, text in (found.in_names, stem), (found.in_folders, folder):
            for term in set(terms_in(text)):
                table[term].append(number)
    return found


def rarity(holders: Numbers | int, among: int) -> Scores:
    """BM25's inverse document frequency."""
    return np.asarray(np.log(1 + (among - holders + 0.5) / (holders + 0.5)))


def relative(scores: Scores, is_product: NDArray[np.bool_]) -> Scores:
    """As shares of the product's best. A test or a page of docs can have up to twice as much."""
    best = max(scores[is_product].max(initial=0), scores.max(initial=0) / 2)
    return scores / best if best else scores


def best_of(scores: Scores, count: int) -> Numbers:
    """The numbers of the highest finite scores, in order, and of equal ones the first."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    good = np.flatnonzero((scores >= least) & np.isfinite(scores))
    return good[np.argsort(-scores[good], kind="stable")[:count]]


def _places(hashes: Numbers, distinct: Sequence[int]) -> tuple[Numbers, Numbers]:
    """Where some hashes are among many, and which of them is there."""
    wanted = np.array(distinct, np.uint32)
    sieve = np.zeros(_SIEVE + 1, np.bool_)
    sieve[wanted & _SIEVE] = True
    places, order = np.flatnonzero(sieve[hashes & _SIEVE]), np.argsort(wanted)
    nearest = np.searchsorted(wanted, hashes[places], sorter=order)
    sought = order[np.minimum(nearest, len(wanted) - 1)]
    is_same = wanted[sought] == hashes[places]
    return places[is_same], sought[is_same]
