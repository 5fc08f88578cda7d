"""The words that follow one another in a chunk as they do in a report.

Pasted code is found so, and a message where it is raised, whatever was formatted into it. The index
does not keep the order of words, so only the likeliest chunks are read for it.
"""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import NONE
from lodemap_index.search.corpus import Corpus, Numbers, Scores, best_of
from lodemap_index.search.report import Report
from lodemap_index.search.signals.words import Words

_MOST_MESSAGES, _READ_FOR_A_MESSAGE = 6, 4
_LONGEST_TEXT = 12_000
_LEAST_PAIRS, _LEAST_SHARE = 2, 0.4
"""What a chunk must have of a message's pairs, to count as raising it."""
_WORD = re.compile(r"\w+")

_Pairs = set[tuple[str, str]]


def signals(
    query: Query, corpus: Corpus, report: Report, words: Words, likeliest: Numbers
) -> dict[str, Scores]:
    said = _pairs(f"{report.title}\n{report.prose}\n{report.code}")
    messages = report.messages[:_MOST_MESSAGES]
    chunks = set(likeliest)
    for message in messages:
        sharing = words.sharing(message) * corpus.is_product
        chunks.update(best_of(np.where(sharing > 0, sharing, -np.inf), _READ_FOR_A_MESSAGE))
    shared = {chunk: said & _pairs(_text(query, corpus, chunk)) for chunk in chunks if said}
    holders = Counter(pair for pairs in shared.values() for pair in pairs)
    phrases, raising = np.zeros(len(corpus)), np.zeros(len(corpus))
    for chunk, pairs in shared.items():
        phrases[chunk] = np.log1p(sum(1 / holders[pair] for pair in sorted(pairs))) / 2
    for wanted in map(_pairs, messages):
        held = {chunk: len(wanted & shared[chunk]) for chunk in shared if corpus.is_product[chunk]}
        most = max(held.values(), default=0)
        if most >= max(1, min(_LEAST_PAIRS, len(wanted)), _LEAST_SHARE * len(wanted)):
            best = [chunk for chunk, count in held.items() if count == most]
            raising[best] = np.maximum(raising[best], 1 / len(best))
    return {"phrases": phrases, "message": raising}


def _pairs(text: str) -> _Pairs:
    return set(pairwise(_WORD.findall(text.lower())))


def _text(query: Query, corpus: Corpus, chunk: int) -> str:
    """Up to the next chunk, if that lies inside it, as a class's first method does."""
    file = corpus.files[chunk]
    path, own = corpus.paths[file], corpus.chunks_in(file)
    symbols, data = query.outline(path).symbols, query.snapshot.source(path).data
    number = corpus.symbols[chunk]
    start, end = (0, len(data)) if number == NONE else (symbols[number].start, symbols[number].end)
    if chunk + 1 in own and start <= (inner := symbols[corpus.symbols[chunk + 1]].start) < end:
        end = inner
    return data[start : min(end, start + _LONGEST_TEXT)].decode(errors="ignore")
