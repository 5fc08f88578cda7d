"""Order tests that are equally near a change by where they lie, and by what they are called."""

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import cache

from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.changes import Change

_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_SAYING_NOTHING = {"test", "spec", "src", "main", "init", "index", "get", "set"}
_MOST_CHANGES = 50


def unlikeness(query: Query, changes: Sequence[Change]) -> Callable[[str], tuple[int, int]]:
    """Of a test file. `shop/tests/test_cart.py` is the likeliest to be about `shop/cart.py`."""
    folders = {posixpath.dirname(change.path) for change in changes[:_MOST_CHANGES]}
    words = set[str]()
    for change in changes[:_MOST_CHANGES]:
        symbols = filter(None, (node.symbol(query) for node in change.nodes))
        names = [query.outline(change.path).qualified(symbol) for symbol in symbols]
        words |= _words(" ".join([_stem(change.path), *names]))

    @cache
    def of(file: str) -> tuple[int, int]:
        shared = (posixpath.commonpath([folder, file]) for folder in folders)
        depth = max((path.count("/") + 1 for path in shared if path), default=0)
        return -depth, -len(words & _words(_stem(file)))

    return of


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)} - _SAYING_NOTHING
