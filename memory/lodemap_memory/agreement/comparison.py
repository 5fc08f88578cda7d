"""Whether two notes contradict each other, or say the same."""

from functools import lru_cache
from typing import Literal

from lodemap_memory.agreement.alignment import rivals_in
from lodemap_memory.agreement.claims import Claim, claim_of
from lodemap_memory.agreement.evidence import evidence
from lodemap_memory.agreement.paraphrases import says_the_same
from lodemap_memory.agreement.weighing import fitted_trees, weigh

Relation = Literal["contradicts", "paraphrase"]

LEAST_WEIGHT = 1.1
"""In log odds. `bench/memory/train_pairs.py` prints what others would give."""


@lru_cache(maxsize=4096)
def relation(older: str, newer: str) -> Relation | None:
    one, other = claim_of(older), claim_of(newer)
    if _are_bare_rivals(one, other):
        return "contradicts"
    found = evidence(one, other)
    # A paraphrase is hidden, so a rule is enough against one, whatever the rest weighs.
    if not (found and found["rule"]) and says_the_same(one, other):
        return "paraphrase"
    return "contradicts" if found and weigh(found, fitted_trees()) >= LEAST_WEIGHT else None


def _are_bare_rivals(one: Claim, other: Claim) -> bool:
    """`Use tabs` and `Use spaces` share no word to weigh, and say nothing else."""
    return all(
        len(claim.terms) == 1 and not any(clause.is_negative for clause in claim.clauses)
        for claim in (one, other)
    ) and any(each.ours.shape != "number" for each in rivals_in(one, other))
