"""Tell flaky tests by their records."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from lodemap_verify.records import Attempt

_FEWEST_RUNS, _FEWEST_FLIPS = 3, 2
# The chance that one flip is the test's own fault. Breaking and mending code makes flips too.
_ON_SAME_CODE, _AFTER_AN_EDIT = 0.7, 0.1


class Flaky(Struct):
    test: str
    record: str
    """P for a pass and F for a failure, oldest first; a space stands where the code changed."""
    runs: int
    flips: int
    flips_on_unchanged_code: int
    confidence: float


def flaky(records: Mapping[str, Sequence[Attempt]]) -> list[Flaky]:
    found = []
    for test, attempts in records.items():
        flips = [a.inputs == b.inputs for a, b in pairwise(attempts) if a.passed != b.passed]
        if len(attempts) >= _FEWEST_RUNS and len(flips) >= _FEWEST_FLIPS:
            same = sum(flips)
            # Edits alone, however many, never count for as much as one flip without an edit.
            edits = min(len(flips) - same, 6)
            doubt = (1 - _ON_SAME_CODE) ** same * (1 - _AFTER_AN_EDIT) ** edits
            record = "".join(
                (" " if before.inputs != each.inputs else "") + "FP"[each.passed]
                for before, each in pairwise([attempts[0], *attempts])
            )
            confidence = min(round(1 - doubt, 2), 0.99)
            found.append(Flaky(test, record, len(attempts), len(flips), same, confidence))
    return sorted(found, key=lambda each: (-each.confidence, each.test))
