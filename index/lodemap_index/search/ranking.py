"""Rank chunks for a question or a report, by a weighted sum of signals.

A score is the logarithm of the odds that a chunk is the one that is wanted: a lead of 1 makes a
chunk e times as likely. The weights were fitted so, on questions and on reports with known answers.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple

import numpy as np

from lodemap_index.db.query import Query
from lodemap_index.search.corpus import Corpus, Numbers, Scores, best_of, relative
from lodemap_index.search.history import History
from lodemap_index.search.report import Report
from lodemap_index.search.signals import meaning, names, phrases, places, priors, uses
from lodemap_index.search.signals.words import Words
from lodemap_index.search.terms import terms_in
from lodemap_index.search.vector_space import Closeness

WEIGHTS = {
    # signal: (in a question, in a task or a report)
    "words": (1.3, 3.4),
    "file words": (0.3, 1.0),
    "file name": (0.0, 0.5),
    "whole name": (1.1, 0.5),
    "folder": (1.1, 1.1),
    "phrases": (0.2, 1.1),
    "meaning": (2.4, 1.9),
    "file meaning": (2.5, 0.45),
    "file's head": (0.4, 1.0),
    "named": (1.3, 2.2),
    "type named": (0.9, 1.05),
    "file named": (2.0, 0.95),
    "pointed at": (1.4, 1.4),
    "message": (6.0, 6.0),
    "used by a match": (2.0, 1.2),
    "named in the docs": (0.9, 0.0),
    "uses what is named": (0.0, 0.65),
    "commits": (0.0, 2.1),
    "closest commits": (0.0, 1.7),
    "function": (0.1, 2.8),
    "rest of a file": (-2.5, 0.0),
    "size": (0.0, 1.3),
    "one of many members": (-1.05, -0.5),
    "test": (-1.8, -4.2),
    "prose": (-2.3, -1.6),
    "aside": (-1.8, -0.8),
    "generated": (-7.0, -9.0),
    "active file": (1.0, 1.0),
    "neighbours": (0.5, 0.5),
    "repeat": (-0.2, 0.0),
}
_OWN_EVIDENCE = "words", "meaning", "named", "pointed at", "file named"
"""A chunk with none of these is no match, however likely its neighbours are."""
_READ_FOR_PHRASES, _MOST = 80, 200
_FARTHEST = 10.0
"""How far behind the best a chunk may be, and still be listed."""
_FEW_WORDS = 5
_SURE_CHANCE, _SURE_WORDS, _SURE_COSINE = 0.4, 0.35, 0.35


class Ranked(NamedTuple):
    path: str
    symbol: int
    score: float
    parts: dict[str, float]
    """What each signal added to the score."""


@dataclass
class Ranking:
    chunks: list[Ranked] = field(default_factory=list)
    """The best first."""
    terms: Mapping[int, float] = field(default_factory=dict)
    """Those of the report, with their weights."""
    is_unsure: bool = False


def rank(
    query: Query,
    corpus: Corpus,
    report: Report,
    closeness_of: Callable[[Scores], Closeness | None],
    history: History | None,
    within: Callable[[str], bool],
    active: Collection[str] = (),
) -> Ranking:
    """`closeness_of` is given the scores so far, which say whose vectors are needed most."""
    words, is_task = Words(corpus, report), report.is_task
    is_allowed = np.array(list(map(within, corpus.paths)))[corpus.files]
    found = words.signals() | priors.signals(corpus, report, active)
    found |= names.signals(query, corpus, report.names)
    pointed = places.signals(query, corpus, report)
    # A fault is often far from where it shows. But a report that says little has no better lead.
    brevity = 1 / (1 + len(set(terms_in(report.prose))) / _FEW_WORDS)
    found["pointed at"] = (1 + 3 * brevity) * pointed["pointed at"]
    found["file named"] = np.maximum(found["file named"], pointed["file named"])
    if history is not None:
        found["commits"] = history.matching(corpus.paths, words.of_title)[corpus.files]
        closest = history.matching(corpus.paths, words.weights)[corpus.files]
        found["closest commits"] = relative(closest, corpus.is_product)

    def scores(anywhere: bool = False) -> Scores:
        total = sum(WEIGHTS[name][is_task] * each for name, each in found.items())
        is_match = sum(found[name] for name in _OWN_EVIDENCE) > 0
        return np.where(is_match & (is_allowed | anywhere), total, -np.inf)

    found |= meaning.signals(corpus, None, found)
    if closeness := closeness_of(scores()):
        found |= meaning.signals(corpus, closeness, found)
    found |= uses.signals(corpus, scores(anywhere=True), found["named"])
    found |= phrases.signals(query, corpus, report, words, best_of(scores(), _READ_FOR_PHRASES))
    found["message"] *= brevity
    unsorted = scores()
    if not len(best := best_of(unsorted, _MOST)):
        return Ranking()
    chances = np.exp(unsorted - unsorted.max())
    chances /= chances.sum()
    of_files = np.bincount(corpus.files, chances).astype(float)
    found |= _beside_the_others(corpus, best, chances, of_files)
    total = scores()
    best = best[np.argsort(-total[best], kind="stable")]
    best = best[total[best] >= total[best[0]] - _FARTHEST]
    parts = {name: (WEIGHTS[name][is_task] * each[best]).tolist() for name, each in found.items()}
    if closeness is None:  # The words have stood in for the meaning.
        for name, stand_in in ("meaning", "words"), ("file meaning", "file words"):
            parts[stand_in] = list(map(add, parts[stand_in], parts.pop(name)))
    chunks = [
        Ranked(
            corpus.paths[corpus.files[chunk]],
            int(corpus.symbols[chunk]),
            float(total[chunk]),
            {name: each[place] for name, each in parts.items() if each[place]},
        )
        for place, chunk in enumerate(best)
    ]
    # Something is always best, so it has to stand out, and also to have much of the question.
    first, file = best[0], corpus.files[best[0]]
    fits = (
        words.share_of_title(file) >= _SURE_WORDS
        or found["pointed at"][first] + found["file named"][first] + found["message"][first] > 0
        or (closeness is not None and closeness.chunks[first] >= _SURE_COSINE)
    )
    return Ranking(chunks, words.weights, not (fits and of_files[file] >= _SURE_CHANCE))


def _beside_the_others(
    corpus: Corpus, best: Numbers, chances: Scores, of_files: Scores
) -> dict[str, Scores]:
    """A file with several good chunks is likelier, but a list should not be all of one file."""
    neighbours, repeat = np.zeros(len(corpus)), np.zeros(len(corpus))
    listed = defaultdict[int, list[int]](list)
    for chunk in best:
        file = corpus.files[chunk]
        repeat[chunk] = len(listed[file])
        listed[file].append(chunk)
        neighbours[chunk] = np.log(of_files[file] / chances[listed[file][0]])
    return {"neighbours": neighbours, "repeat": repeat}
