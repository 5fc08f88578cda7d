"""Count possible uses by the reason to doubt them."""

from collections import Counter
from collections.abc import Iterable, Mapping


def count_reasons(reasons: Iterable[str]) -> dict[str, int]:
    return dict(Counter(reasons).most_common())


def by_reason(counts: Mapping[str, int]) -> str:
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{count} {reason}" for reason, count in counts.items())
