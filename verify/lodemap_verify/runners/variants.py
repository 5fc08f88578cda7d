"""Ids for the runs of one declared test: `CartTest.java::CartTest::sums::[2]`."""

import re
from collections import Counter
from collections.abc import Sequence

from lodemap_verify import ids
from lodemap_verify.runners.runner import Case

_VARIANT = re.compile(r"(?s)::\[.*")


def of(test: str, variant: object) -> str:
    """It stays one name, whatever its data holds."""
    return ids.made_of(test, f"[{' '.join(str(variant).replace('::', ':').split())}]")


def declared(test: str) -> str:
    return _VARIANT.sub("", test)


def number_twins(cases: Sequence[Case]) -> None:
    """Tests that share an id would count as one."""
    total, seen = Counter(case.id for case in cases), Counter[str]()
    for case in cases:
        if total[case.id] > 1 and case.outcome != "broken":
            seen[case.id] += 1
            case.id = of(case.id, seen[case.id])
