"""The code that a report points at: by a frame of a traceback, by a path, or by a URL.

A frame comes from another machine and often another version. So its path counts by its end, and
its function's name counts before its line.
"""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation import relations, route_targets
from lodemap_index.search.corpus import Corpus, Scores
from lodemap_index.search.report import Place, Report

_MOST_FRAMES, _MOST_PLACES, _MOST_URLS, _MOST_ROUTES = 60, 40, 3, 3
_MOST_ALIKE = 8
"""A path that fits more files than this points at none."""
_FADING = 0.5
"""The second frame from the inside counts 1 / 1.5, the third 1 / 2."""
_COMPILED = {"js": ("ts", "tsx", "jsx"), "mjs": ("mts", "ts"), "cjs": ("cts", "ts"), "pyc": ("py",)}


class _Spot(NamedTuple):
    file: int
    symbol: Symbol | None


def signals(query: Query, corpus: Corpus, report: Report) -> dict[str, Scores]:
    chunks, files = np.zeros(len(corpus)), np.zeros(len(corpus.paths))

    def point(spots: list[_Spot], strength: float) -> None:
        for spot in spots:
            chunk = chunk_of(query, corpus, *spot)
            chunks[chunk] = max(chunks[chunk], strength / len(spots))

    frames = (_spots(query, corpus, frame) for frame in report.frames[:_MOST_FRAMES])
    for depth, spots in enumerate(filter(None, frames)):
        point(spots, 1 / (1 + _FADING * depth))
    for place in report.places[:_MOST_PLACES]:
        spots = _spots(query, corpus, place)
        point(spots if place.line else [], 1)
        for spot in spots:
            files[spot.file] = max(files[spot.file], 1 / len(spots))
    for url in report.urls[:_MOST_URLS]:
        point(list(_handlers(query, corpus, url)), 1)
    return {"pointed at": chunks, "file named": files[corpus.files]}


def _spots(query: Query, corpus: Corpus, place: Place) -> list[_Spot]:
    """In those of our files that fit best, if any fits well enough."""
    stem, _, ending = place.path.rpartition(".")
    given, endings = stem.split("/")[::-1], (ending, *_COMPILED.get(ending, ()))
    fits = {}
    for file in corpus.by_stem.get(given[0], ()):
        stem, _, own_ending = corpus.paths[file].rpartition(".")
        if own_ending in endings:
            own = stem.split("/")[::-1]
            # A Java frame has the folders as a package, beside the file's name.
            fits[file] = _shared(given, own), len(set(own) & set(place.words)), len(own)
    best = max((fit[:2] for fit in fits.values()), default=None)
    files = [file for file, fit in fits.items() if fit[:2] == best]
    found = []
    for file in files if len(files) <= _MOST_ALIKE else ():
        shared, _, steps = fits[file]
        path = corpus.paths[file]
        named = [s for word in place.words for s in query.outline(path).named(word)]
        named = [symbol for symbol in named if symbol.kind not in DATA_KINDS]
        # A library's `core/utils.py` must not pass for ours.
        if shared < min(place.installed_steps, max(steps, 2)):
            continue
        source = query.snapshot.source(path)
        if named:
            symbol = min(named, key=lambda each: _distance(each, place, source.data))
            found.append(_Spot(file, symbol))
        elif shared > 1 or len(given) == 1 or steps == 1:
            end = source.offset(place.line or 1, 10**6) - 1
            found.append(_Spot(file, query.outline(path).around(max(end, 0))))
    return found


def _shared(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _distance(symbol: Symbol, frame: Place, text: bytes) -> tuple[bool, bool, int]:
    """A frame names a method with its class, and means the method."""
    is_function = symbol.kind in (*FUNCTION_KINDS, "constructor")
    is_quoted = text.find(frame.source.encode(errors="replace"), symbol.start, symbol.end) >= 0
    lines = max(symbol.line - frame.line, frame.line - symbol.end_line, 0)
    return not is_function, not is_quoted, lines


def _handlers(query: Query, corpus: Corpus, url: str) -> Iterator[_Spot]:
    for number in route_targets.routes_fitting(query, url)[:_MOST_ROUTES]:
        route = route_targets.route_at(query, number)
        node = relations.node_of(query, route.handler) if route.handler else None
        node = node or relations.holder_of(query, route.place.path, route.place.start)
        if node.path in corpus.numbers and not is_test_file(route.place.path):
            yield _Spot(corpus.numbers[node.path], node.symbol(query))


def chunk_of(query: Query, corpus: Corpus, file: int, symbol: Symbol | None) -> int:
    """A small symbol is a part of the chunk around it."""
    outline = query.outline(corpus.paths[file])
    own = {int(corpus.symbols[chunk]): chunk for chunk in corpus.chunks_in(file)}
    while symbol is not None and outline.number_of(symbol) not in own:
        symbol = outline.parent(symbol)
    return own[NONE if symbol is None else outline.number_of(symbol)]
