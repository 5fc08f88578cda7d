"""The postings of a snapshot's files, side by side in arrays.

Nothing is sorted or inverted: one pass over all the terms takes a few milliseconds, and a changed
file costs only a concatenation.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lodemap_index.search.chunks import KEY_BYTES, Postings
from lodemap_index.search.terms import terms_in

Scores = NDArray[np.float32]

_VERSION = re.compile(r"(.*/|)v(\d{1,3})/")
_SATURATION, _LENGTH_SHARE = 1.2, 0.6


class Corpus:
    def __init__(self, postings: Mapping[str, Postings]) -> None:
        self.paths = list(postings)
        files = list(postings.values())
        self.symbols = np.frombuffer(b"".join(each.symbols for each in files), np.int32)
        self.keys = b"".join(each.keys for each in files)
        sizes = [len(each.keys) // KEY_BYTES for each in files]
        self.files = np.repeat(np.arange(len(files)), sizes)
        """For each chunk, the number of its path."""
        self.first_chunks = np.cumsum([0, *sizes])[:-1]
        widths = np.frombuffer(b"".join(each.widths for each in files), np.int32)
        self._ends = np.cumsum(widths)
        self._terms = np.frombuffer(b"".join(each.terms for each in files), np.uint32)
        self._counts = np.frombuffer(b"".join(each.counts for each in files), np.uint8)
        mean = max(1.0, len(self._terms) / max(1, len(widths)))
        self._norms = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * widths / mean)
        self.in_names: dict[int, list[int]] = defaultdict(list)
        self.in_folders: dict[int, list[int]] = defaultdict(list)
        for number, path in enumerate(self.paths):
            folder, _, name = path.rpartition("/")
            for table, text in (self.in_names, name.rpartition(".")[0]), (self.in_folders, folder):
                for term in set(terms_in(text)):
                    table[term].append(number)

        self._name_lengths = np.bincount(
            [n for held in self.in_names.values() for n in held], minlength=len(files)
        )
        self.superseded = _superseded(self.paths)
        """For `v1` beside a `v2`, its files."""

    def covered(self, terms: Sequence[int]) -> Scores:
        """The share of each file's name that some terms make up."""
        holders = [number for term in terms for number in self.in_names.get(term, ())]
        counts = np.bincount(np.array(holders, np.intp), minlength=len(self.paths))
        return (counts / np.maximum(self._name_lengths, 1)).astype(np.float32)

    def __len__(self) -> int:
        return len(self.symbols)

    def bm25(self, terms: Sequence[int]) -> tuple[Scores, Scores, list[float]]:
        """Scores of the chunks and of the files, and each term's weight."""
        chunks, files = np.zeros(len(self), np.float32), np.zeros(len(self.paths), np.float32)
        weights = []
        for term in terms:
            places = np.flatnonzero(self._terms == term)
            holders = np.searchsorted(self._ends, places, side="right")
            weights.append(float(np.log(1 + (len(self) - len(places) + 0.5) / (len(places) + 0.5))))
            counts = self._counts[places]
            chunks[holders] += weights[-1] * counts / (counts + self._norms[holders])
            per_file = np.bincount(self.files[holders], minlength=len(files))
            files += weights[-1] * per_file / (per_file + 2)
        return chunks, files, weights


def _superseded(paths: Sequence[str]) -> dict[str, list[int]]:
    versions = {
        n: (found[1], int(found[2])) for n, p in enumerate(paths) if (found := _VERSION.match(p))
    }
    newest, older = dict(sorted(versions.values())), defaultdict(list)
    for number, (folder, version) in versions.items():
        if version < newest[folder]:
            older[f"v{version}"].append(number)
    return older
