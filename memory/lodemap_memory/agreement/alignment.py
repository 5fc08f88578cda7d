"""Hold each word of a note against another note."""

from typing import Literal, NamedTuple

from lodemap_memory.agreement import lexicon
from lodemap_memory.agreement.claims import Claim, root_of
from lodemap_memory.agreement.quantities import can_both_hold
from lodemap_memory.agreement.words import Word

Standing = Literal["same", "opposed", "rival", "own"]
"""The other note has it too, has it with the opposite sign, has another value for it, or not."""


class Aligned(NamedTuple):
    word: Word
    standing: Standing
    is_denied: bool


class Rivals(NamedTuple):
    dimension: str
    ours: Word
    theirs: Word


def rivals_in(one: Claim, other: Claim) -> list[Rivals]:
    """Two values on one dimension, of which at least one is in just one of the notes."""
    ours, theirs = ([word for word in claim.words if word.values] for claim in (one, other))
    return [
        Rivals(dimension, a, b)
        for a in ours
        for b in theirs
        for dimension in sorted(a.values.keys() & b.values.keys() - lexicon.SETTINGS)
        if a.values[dimension] != b.values[dimension]
        and (a.term not in other.terms or b.term not in one.terms)
        and not (a.shape == b.shape == "number" and can_both_hold(a, b))
    ]


def aligned(claim: Claim, other: Claim, rivals: list[Rivals]) -> list[Aligned]:
    rivalled = {word for each in rivals for word in (each.ours, each.theirs)}
    affirmed = {root_of(word) for word, is_denied in other.signs.items() if not is_denied}
    denied = {root_of(word) for word, is_denied in other.signs.items() if is_denied}
    found = []
    for word, is_denied in claim.signs.items():
        root = root_of(word)
        standing: Standing
        if not other.echoes(word):
            standing = "rival" if word in rivalled else "own"
        elif root in (affirmed - denied if is_denied else denied):
            standing = "opposed"
        else:
            standing = "same"
        found.append(Aligned(word, standing, is_denied))
    return found
