"""In what words the recent commits have described their changes to each file.

After "Fix the retry of uploads" has changed `queue.go`, a question on retrying uploads leads there,
though the file may have neither word. Every score is from 0 to 1, and 0 without a history.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from lodemap_base.stamps import Stamp, settled, stamp_at
from lodemap_index.files import git
from lodemap_index.search.corpus import Scores, rarity
from lodemap_index.search.terms import terms_in

_MOST_COMMITS = 3000
_SWEEPING = 30
"""A commit that changes more files than this says little about any of them."""
_SUBJECT_AGE = 500
"""A commit counts half when so many have followed it."""
_SHARPNESS = 4
"""Matches are added up in this power, so that one good one outweighs many of a common word."""


class History:
    """The commits that HEAD reached when it was made. Make another once it is not `is_current`."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._stamps, self._head = self._look()
        log = git.recent_commits(root, _MOST_COMMITS) if self._head else []
        kept = [
            (age, set(terms_in(subject)), files)
            for age, (subject, files) in enumerate(log)
            if 0 < len(files) <= _SWEEPING
        ]
        self._ages = np.array([age for age, _, _ in kept], np.intp)
        sizes = np.array([len(files) for _, _, files in kept], np.intp)
        lengths = np.array([len(terms) for _, terms, _ in kept], np.intp)
        self._shares = 1 / np.sqrt(sizes)
        self._norms = np.sqrt(0.5 + 0.5 * lengths * len(kept) / max(1, lengths.sum()))
        # Two tables of pairs: a commit and a term of its subject, a commit and a file of its.
        self._terms = np.array([term for _, terms, _ in kept for term in terms], np.uint32)
        self._term_commits = np.repeat(np.arange(len(kept)), lengths)
        numbers: dict[str, int] = {}
        changed = [numbers.setdefault(path, len(numbers)) for _, _, files in kept for path in files]
        self._numbers, self._files = numbers, np.array(changed, np.intp)
        self._file_commits = np.repeat(np.arange(len(kept)), sizes)

    def is_current(self) -> bool:
        """Whether HEAD is where it was. Git is asked only if one of a few files was written."""
        if all(stamp_at(path) == stamp for path, stamp in self._stamps.items()):
            return True
        stamps, head = self._look()
        if head == self._head:
            self._stamps = stamps
        return head == self._head

    def matching(self, paths: Sequence[str], terms: Mapping[int, float]) -> Scores:
        """How much of a question the subjects of each file's commits hold.

        A term's weight is multiplied by its rarity among the subjects.
        """
        count, whole = len(self._ages), 0.0
        held = np.zeros(count)
        for term, weight in terms.items():
            holders = self._term_commits[self._terms == term]
            weighted = weight * float(rarity(len(holders), count))
            held[holders] += weighted
            whole += weighted
        matches = (held / (whole or 1) / self._norms) ** _SHARPNESS
        by_commit = matches * self._shares / (1 + self._ages / _SUBJECT_AGE)
        # The last entry stays 0, for the files that no commit changed.
        sums = np.bincount(self._files, by_commit[self._file_commits], len(self._numbers) + 1)
        numbers = np.array([self._numbers.get(path, -1) for path in paths], np.intp)
        return np.asarray(np.minimum(sums[numbers] ** (1 / _SHARPNESS), 1), np.float32)

    def _look(self) -> tuple[dict[str, Stamp | None], str]:
        """The stamps come first, so that a commit made in between is noticed."""
        stamps = {path: settled(stamp_at(path)) for path in git.head_files(self._root)}
        return stamps, git.head(self._root)
