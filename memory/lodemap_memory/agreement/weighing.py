"""Add up evidence with small decision trees."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

WEIGHTS = Path(__file__).with_name("weights.json")
_RULE_CREDIT = 0.3
"""The trees learn little of a rule that is seldom needed, and then doubt its plainest cases."""


class Tree(NamedTuple):
    questions: list[tuple[str, float]]
    """Each asks whether a measure is above a bound."""
    weights: list[float]
    """By the answers, read as a binary number."""


@cache
def fitted_trees() -> list[Tree]:
    return [Tree(*each) for each in json.loads(WEIGHTS.read_text(encoding="utf-8"))]


def weigh(evidence: Mapping[str, float], trees: Iterable[Tree]) -> float:
    """Roughly the log odds of a contradiction."""
    total = _RULE_CREDIT * evidence["rule"]
    for questions, weights in trees:
        leaf = 0
        for name, bound in questions:
            leaf += leaf + (evidence[name] > bound)
        total += weights[leaf]
    return total
