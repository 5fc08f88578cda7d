"""The declarations and the modules that a report names.

`models.Index` fits each chunk called `Index`, and best those under a folder `models`. After
`from numpy import array`, `array` fits none, unless the workspace has a `numpy`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lodemap_index.db.query import Query
from lodemap_index.search.chunks import Kind
from lodemap_index.search.corpus import Corpus, Numbers, Scores
from lodemap_index.search.report import Name
from lodemap_index.search.signals.places import chunk_of
from lodemap_index.search.terms import hash_of, words_of

_MOST_NAMES, _MOST_NAMESAKES, _MOST_SMALL = 200, 300, 30
_QUALIFYING = 0.6
"""What `Cart` counts in `Cart.total`."""
_BY_OWNER, _BY_PATH, _NO_PRODUCT = 30, 3, 0.1
"""How much likelier a namesake is for being in the type or the folder that is named with it."""


def signals(query: Query, corpus: Corpus, names: Sequence[Name]) -> dict[str, Scores]:
    ours = [name for name in names if not _is_foreign(corpus, name)][:_MOST_NAMES]
    words = list({hash_of(step) for name in ours for step in name.steps})
    declared = defaultdict[int, list[int]](list)
    for chunk, word in zip(*corpus.declaring(words), strict=True):
        declared[words[word]].append(chunk)
    for last in [name.steps[-1] for name in ours if name.strength >= 1][:_MOST_SMALL]:
        if words_of(last)[1:] and hash_of(last) not in declared:
            declared[hash_of(last)] = list(_holders(query, corpus, last))
    named, modules = np.zeros(len(corpus)), np.zeros(len(corpus.paths))
    for name in ours:
        for depth, step in enumerate(name.steps, 1):
            if chunks := declared.get(hash_of(step), [])[:_MOST_NAMESAKES]:
                strength = name.strength * (1 if depth == len(name.steps) else _QUALIFYING)
                shares = _shares(corpus, np.array(chunks), name.steps[: depth - 1])
                named[chunks] = np.maximum(named[chunks], strength * np.sqrt(shares))
            if depth > 1 and (files := _modules(corpus, name.steps[depth - 2], step)):
                modules[files] = np.maximum(modules[files], 1 / len(files))
    types = np.zeros(len(corpus))
    named_types = np.flatnonzero(named * (corpus.kinds == Kind.TYPE))
    np.maximum.at(types, corpus.groups[named_types], named[named_types])
    return {"named": named, "type named": types[corpus.groups], "file named": modules[corpus.files]}


def _holders(query: Query, corpus: Corpus, name: str) -> Iterator[int]:
    """A setting, a constant or a field is no chunk, but a part of one."""
    for path in query.snapshot.mentioning(name)[:_MOST_NAMESAKES]:
        if (file := corpus.numbers.get(path)) is not None:
            yield from (chunk_of(query, corpus, file, s) for s in query.outline(path).named(name))


def _is_foreign(corpus: Corpus, name: Name) -> bool:
    """A package's own name is often no folder's, so any step of the module will do."""
    module = name.steps[: name.module_steps]
    return bool(module) and not any(s in corpus.folders or s in corpus.by_stem for s in module[:3])


def _shares(corpus: Corpus, chunks: Numbers, qualifiers: Sequence[str]) -> Scores:
    """How likely each of some namesakes is the one that is meant."""
    odds = np.where(corpus.is_product[chunks], 1, _NO_PRODUCT)
    if qualifiers:
        wanted = set(qualifiers)
        steps = (corpus.paths[file].rpartition(".")[0].split("/") for file in corpus.files[chunks])
        odds *= [_BY_PATH ** len(wanted.intersection(each)) for each in steps]
        odds[np.isin(corpus.owners[chunks], list(map(hash_of, wanted)))] *= _BY_OWNER
    return np.asarray(odds / max(odds.sum(), 1))


def _modules(corpus: Corpus, folder: str, stem: str) -> list[int]:
    files = corpus.by_stem.get(stem, ())
    return [file for file in files if corpus.paths[file].split("/")[-2:-1] == [folder]]
