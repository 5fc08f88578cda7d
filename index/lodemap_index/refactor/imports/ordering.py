"""Tell from some sequences how they are sorted, and where one more item goes."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeVar

from lodemap_index.languages.import_syntax.orders import Key

T = TypeVar("T")
Sequences = Sequence[Sequence[T]]

_DISORDER = 0.25
"""The share of neighbours that may be out of order in what still counts as sorted."""
_PROOF = 3
"""The fewest pairs that are not in order by chance."""


def order_of(
    own: Sequences[T],
    nearby: Callable[[], Sequences[T]],
    orders: Sequence[Callable[[T], Key]],
    outcome: Callable[[Callable[[T], Key]], object],
) -> Callable[[T], Key] | None:
    """The order that some sequences keep best; None if they keep none.

    Those nearby are asked if there are too few, or if equally good orders differ in `outcome`.
    """
    fewest = min((faults(own, order) for order in orders), default=0)
    best = [order for order in orders if faults(own, order) == fewest]
    if not best or fewest > _DISORDER * _pairs(own):
        return None
    if _pairs(own) >= _PROOF and len({outcome(order) for order in best}) == 1:
        return best[0]
    others = nearby()
    order = min(best, key=lambda order: faults(others, order))
    is_kept = _pairs(own) >= _PROOF or faults(others, order) <= _DISORDER * _pairs(others)
    return order if is_kept else None


def faults(sequences: Sequences[T], order: Callable[[T], Key]) -> int:
    return sum(a > b for each in sequences for a, b in pairwise(map(order, each)))


def _pairs(sequences: Sequences[T]) -> int:
    return sum(len(each) - 1 for each in sequences if each)


def sorted_place(items: Sequence[T], new: T, order: Callable[[T], Key]) -> int:
    """The index with the fewest items on its wrong side, and of those the last."""
    key = order(new)
    best = fewest = wrong = 0
    for index, item in enumerate(items, 1):
        wrong += 1 if order(item) > key else -1
        if wrong <= fewest:
            best, fewest = index, wrong
    return best
