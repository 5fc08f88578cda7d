"""Relevance that spreads from one chunk to another, because one uses the other's name.

It goes by names and not by the resolver, so it is as quick for a first question as for a later one,
and starts from a page of docs as it does from code.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from lodemap_index.search.corpus import Corpus, Scores, best_of, relative

_SEEDS = 20
_POPULARITY = 0.3
"""A name counts for less by this power of the number of its users."""


def signals(corpus: Corpus, scores: Scores, named: Scores) -> dict[str, Scores]:
    """`scores` are those that the other signals have given."""
    found = {
        "used by a match": _used_by_the_best(corpus, scores, corpus.is_product),
        "named in the docs": _used_by_the_best(corpus, scores, corpus.is_prose),
        "uses what is named": _users(corpus, named * corpus.is_product),
    }
    return {name: relative(each, corpus.is_product) for name, each in found.items()}


def _used_by_the_best(corpus: Corpus, scores: Scores, among: NDArray[np.bool_]) -> Scores:
    seeds, passed = (
        best_of(np.where(among, scores, -np.inf), _SEEDS),
        defaultdict[int, float](float),
    )
    for seed in seeds:
        used = corpus.used_by(seed)
        for name in used:
            passed[name] += np.exp(scores[seed] - scores[seeds[0]]) / len(used) ** 0.5
    names, found = list(passed), np.zeros(len(corpus))
    chunks, which = corpus.declaring(names)
    namesakes = np.maximum(np.bincount(which, corpus.is_product[chunks], len(names)), 1)
    users = np.bincount(corpus.using(names).sought, minlength=len(names))
    found[chunks] = (np.array(list(passed.values())) / namesakes**0.5 / users**_POPULARITY)[which]
    return found


def _users(corpus: Corpus, named: Scores) -> Scores:
    passed = defaultdict[int, float](float)
    for chunk in np.flatnonzero(named):
        passed[int(corpus.names[chunk])] = max(passed[int(corpus.names[chunk])], named[chunk] ** 2)
    chunks, which = corpus.using(list(passed))
    users = np.bincount(which, corpus.is_product[chunks], len(passed))
    shares = np.array(list(passed.values())) / (1 + users) ** 0.5
    return np.bincount(chunks, shares[which], len(corpus)).astype(float)
