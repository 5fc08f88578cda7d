"""Rank chunks for a question, by its words, its meaning, and what is known of each file."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import NONE
from lodemap_index.model.outline import Outline
from lodemap_index.search.corpus import Corpus, Scores
from lodemap_index.search.terms import IDENTIFIER, terms_in, words_of
from lodemap_index.search.vector_space import Closeness

_MOST_TERMS = 32
_MOST_FILES = 40
_MOST_CHUNKS = 30
_ASIDE = re.compile(
    r"(^|/)(examples?|samples?|docs?|bench\w*|vendor\w*|third_party|migrations|locales?|legacy|deprecated)/|\.(md|mdx|css|d\.ts|pyi)$"
)
_BARREL = re.compile(r"(^|/)(__init__|__main__|index|mod)\.\w+$")
_ABOUT_TESTS = re.compile(r"\b(tests|test cases?|specs|fixtures?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Weights:
    """Each is relative to the meaning's, whose best match scores 1."""

    words: float = 0.8
    file_meaning: float = 0.8
    head: float = 0.1
    whole_name: float = 0.1
    file_words: float = 0.25
    file_name: float = 0.75
    folder: float = 0.15
    neighbours: float = 0.6
    size: float = 0.04
    named: float = 0.7
    barrel: float = 0.1
    floor: float = 0.1
    """The cosine that unrelated texts have."""
    aside: float = 0.7
    superseded: float = 0.6
    test: float = 0.55
    active: float = 1.15
    repeat: float = 0.88
    """For each further chunk of one file."""


class Ranked(NamedTuple):
    path: str
    symbol: int
    score: float
    parts: dict[str, float]


def rank(
    query: Query,
    corpus: Corpus,
    text: str,
    closeness: Closeness | None,
    within: Callable[[str], bool],
    active: Collection[str] = (),
    weights: Weights = Weights(),
) -> list[Ranked]:
    terms = list(dict.fromkeys(terms_in(text)))[:_MOST_TERMS]
    by_chunk, by_file, rarities = corpus.bm25(terms)
    whole = sum(rarities) or 1.0
    # Against what the question could score, so that a match of one common word stays weak.
    words = by_chunk / whole
    meaning = _scaled(closeness and closeness.chunks, words, weights.floor)
    named = _named(query, corpus, text)
    chunks = meaning + weights.words * words + weights.named * named
    best = np.maximum.reduceat(chunks, corpus.first_chunks)
    close = np.bincount(
        corpus.files, np.clip(chunks / (chunks.max() or 1) - 0.5, 0, None), len(best)
    )
    parts = {
        "file meaning": weights.file_meaning
        * _scaled(closeness and closeness.files, by_file, weights.floor),
        "file's head": weights.head * meaning[corpus.first_chunks],
        "whole name": weights.whole_name * corpus.covered(terms),
        "file words": weights.file_words * by_file / whole,
        "file name": weights.file_name * _share(corpus.in_names, terms, rarities, len(best)),
        "folder": weights.folder * _share(corpus.in_folders, terms, rarities, len(best)),
        "neighbours": weights.neighbours * close / (close + 1),
        "size": weights.size * np.log1p(np.bincount(corpus.files)) * (best > 0),
    }
    factors = _factors(corpus, text, active, weights)
    totals = (best + sum(parts.values())) * factors
    chosen = (
        n for n in np.argsort(-totals, kind="stable") if best[n] > 0 and within(corpus.paths[n])
    )
    found = []
    for _, file in zip(range(_MOST_FILES), chosen, strict=False):
        first, bonus = corpus.first_chunks[file], totals[file] / factors[file] - best[file]
        own = chunks[first : np.searchsorted(corpus.files, file, side="right")]
        path = corpus.paths[file]
        good = [
            n for n in np.argsort(-own, kind="stable")[:_MOST_CHUNKS] if own[n] >= 0.6 * best[file]
        ]
        symbols = {int(corpus.symbols[first + n]): float(own[n]) for n in good}
        places = {int(corpus.symbols[first + n]): first + n for n in good}
        of_file = {name: scores[file] for name, scores in parts.items()}
        for position, (symbol, share) in enumerate(
            _within_file(query.outline(path), symbols, set(terms))
        ):
            score = (share * best[file] + bonus) * factors[file] * weights.repeat**position
            at = places[symbol]
            its = {"meaning": meaning[at], "words": weights.words * words[at]}
            its |= {"named": weights.named * named[at], **of_file}
            its["factor"] = factors[file] * weights.repeat**position
            found.append(Ranked(path, symbol, float(score), {k: float(v) for k, v in its.items()}))
    found.sort(key=lambda each: -each.score)
    return [each for each in found if each.score >= 0.3 * found[0].score]


def _within_file(
    outline: Outline, scores: dict[int, float], terms: set[int]
) -> list[tuple[int, float]]:
    """Order a file's chunks, each with its share of the best one's score.

    A name that says what was asked comes first. The many overrides of one method say little more
    than the first does, and a file's remainder is less use than any symbol.
    """
    adjusted, seen = {}, set()
    for number, score in scores.items():
        name = outline.symbols[number].name if number != NONE else ""
        parts = {term for word in words_of(name) for term in terms_in(word)}
        asked = len(parts & terms)
        fit = asked * asked / (len(parts) * len(terms)) if asked else 0
        adjusted[number] = score * (1 + fit) * (0.7 if name in seen or not name else 1)
        seen.add(name)
    top = max(adjusted.values())
    return sorted(
        [(number, score / top) for number, score in adjusted.items()], key=lambda pair: -pair[1]
    )[:12]


def _scaled(cosines: Scores | None, words: Scores, floor: float) -> Scores:
    """A chunk with no vector is taken to mean what its words suggest."""
    guess: Scores = words / (words.max() or 1)
    if cosines is None or np.isnan(cosines).all():
        return guess
    scaled = np.clip(cosines - floor, 0, None) / max(float(np.nanmax(cosines)) - floor, 0.15)
    return np.where(np.isnan(scaled), 0.9 * guess, scaled)


def _named(query: Query, corpus: Corpus, text: str) -> Scores:
    """The chunks that declare an identifier which the question spells out."""
    found, spoken = np.zeros(len(corpus), np.float32), IDENTIFIER.findall(text)[:_MOST_TERMS]
    is_lookup = len(spoken) == 1
    names = [
        w for n, w in enumerate(spoken) if is_lookup or words_of(w)[1:] or (n and w[0].isupper())
    ]
    numbers = {path: number for number, path in enumerate(corpus.paths)} if names else {}
    for name in names:
        for path in filter(numbers.__contains__, query.snapshot.mentioning(name)):
            outline, first = query.outline(path), corpus.first_chunks[numbers[path]]
            own = corpus.symbols[first : np.searchsorted(corpus.files, numbers[path], side="right")]
            for symbol in outline.named(name):
                place = np.flatnonzero(own == outline.number_of(symbol))
                strength = 1 if symbol.parent == NONE or symbol.kind in CLASS_KINDS else 0.3
                chunk = first + (place[0] if len(place) else 0)
                found[chunk] = max(found[chunk], strength * (3 if is_lookup else 1))
    return found


def _share(
    table: dict[int, list[int]], terms: list[int], rarities: list[float], size: int
) -> Scores:
    """How much of a question a part of each path holds; a word in many paths counts for less."""
    found = np.zeros(size, np.float32)
    for term, rarity in zip(terms, rarities, strict=True):
        if holders := table.get(term):
            found[holders] += (1 + rarity / max(rarities)) / 2 / (1 + 0.3 * np.log(len(holders)))
    return found / np.float32(np.sqrt(max(1, len(terms))))


def _factors(corpus: Corpus, text: str, active: Collection[str], weights: Weights) -> Scores:
    test = 1.0 if _ABOUT_TESTS.search(text) else weights.test
    by_role = np.array([1.0, test, weights.aside, 1 - weights.barrel], np.float32)
    factors: Scores = by_role[[_role(path) for path in corpus.paths]]
    factors[[n for n, path in enumerate(corpus.paths) if path in active] if active else []] *= (
        weights.active
    )
    for version, files in corpus.superseded.items():
        factors[files] *= 1 if version in text.split() else weights.superseded
    return factors


@lru_cache(maxsize=1 << 16)
def _role(path: str) -> int:
    return (
        1 if is_test_file(path) else 2 if _ASIDE.search(path) else 3 if _BARREL.search(path) else 0
    )
