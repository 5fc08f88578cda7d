"""Tell from some sequences how they are sorted, and where one more item goes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

from lodemap_index.languages.import_syntax import Key

T = TypeVar("T")

_DISORDER = 0.25
"""The share of neighbours that may be out of order in what still counts as sorted."""


def order_of(
    sequences: Sequence[Sequence[T]], orders: Iterable[Callable[[T], Key]]
) -> Callable[[T], Key] | None:
    """The order that they keep best, and of those the first; None if they keep none."""

    def faults(order: Callable[[T], Key]) -> int:
        return sum(a > b for each in sequences for a, b in pairwise(map(order, each)))

    best = min(orders, key=faults, default=None)
    pairs = sum(len(each) - 1 for each in sequences if each)
    return best if best and faults(best) <= _DISORDER * pairs else None


def sorted_place(items: Sequence[T], new: T, order: Callable[[T], Key]) -> int:
    """The index with the fewest items on its wrong side, and of those the last."""
    key = order(new)
    best = fewest = faults = 0
    for index, item in enumerate(items, 1):
        faults += 1 if order(item) > key else -1
        if faults <= fewest:
            best, fewest = index, faults
    return best
