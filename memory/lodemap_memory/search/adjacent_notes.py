"""Raise a note's score when the note saved just before or after it fits the query.

For example, "Yes, always in cents" says little alone, but it follows a note on how prices are kept.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lodemap_memory.model import Note
from lodemap_memory.search.collection import Scores

_PAUSE_SECONDS = 600
_SHORTEST = 6
_COHERENT = 0.08
_LOANS = ((1, 0.35, 0.2), (2, 0.15, 0.15))
"""A distance, and the shares that a note gets from the one that far before and after it."""


def cohesion(notes: Sequence[Note], vectors: Scores) -> Scores:
    """From 0 to 1, how far each note continues the one before it."""
    links = np.zeros(len(notes), np.float32)
    breaks = [
        number
        for number, (a, b) in enumerate(pairwise(notes), 1)
        if abs(b.created - a.created) > _PAUSE_SECONDS or a.provenance.task != b.provenance.task
    ]
    for start, end in pairwise([0, *breaks, len(notes)]):
        if end - start >= _SHORTEST:
            run, count = vectors[start:end], end - start
            total = run.sum(axis=0)
            usual = (total @ total - np.vdot(run, run)) / (count * (count - 1))
            adjacent = np.vdot(run[1:], run[:-1]) / (count - 1)
            links[start + 1 : end] = np.clip((adjacent - usual) / _COHERENT, 0, 1)
    return links


def lent(relevance: Scores, links: Scores) -> Scores:
    own, loans, joined = np.maximum(relevance, 0), np.zeros_like(relevance), links[1:]
    for distance, from_before, from_after in _LOANS:
        loans[distance:] += from_before * joined * own[:-distance]
        loans[:-distance] += from_after * joined * own[distance:]
        joined = np.minimum(joined[:-1], joined[1:])
    return loans
