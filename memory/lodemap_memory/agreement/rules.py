"""The ways in which two clauses are known to clash.

They differ in one respect and are otherwise about the same: `Tokens expire after 15 minutes` and
`A token is good for an hour`. Those that differ in two are about two things: `Avatars are limited
to 2 MB` and `Attachments are limited to 25 MB`.
"""

from itertools import product

from lodemap_memory.agreement import lexicon
from lodemap_memory.agreement.claims import Claim
from lodemap_memory.agreement.denials import denies, excludes
from lodemap_memory.agreement.rivals import has_rival_values
from lodemap_memory.agreement.sides import Side
from lodemap_memory.agreement.slots import fills_slot_otherwise
from lodemap_memory.agreement.words import values_of

_LEEWAY, _SHORT = 5, 13
"""In terms: how many more two notes may have apart than in common, and the size of a short pair."""


def meetings(older: Claim, newer: Claim) -> list[tuple[Side, Side]]:
    """The pairs of clauses that are on the notes' common topic."""
    pairs = product(
        (Side(clause, older, newer) for clause in older.clauses),
        (Side(clause, newer, older) for clause in newer.clauses),
    )
    return [pair for pair in pairs if _is_central(*pair)]


def conflict(older: Side, newer: Side) -> bool:
    if excludes(older, newer) or excludes(newer, older):
        return True
    for dimension in lexicon.SETTINGS:
        ours, theirs = (values_of(side.clause.said, dimension) for side in (older, newer))
        if ours and theirs and ours.isdisjoint(theirs):
            return False
    if denies(older, newer) or denies(newer, older):
        return True
    if newer.note.tells_addition:
        return False
    return has_rival_values(older, newer) or fills_slot_otherwise(older, newer)


def _is_central(older: Side, newer: Side) -> bool:
    """Whether the notes share a topic. Among long ones, some two clauses always seem to clash."""
    ours, theirs = (side.clause.terms | side.note.clauses[0].terms for side in (older, newer))
    own = len(ours - newer.note.mentions) + len(theirs - older.note.mentions)
    if own > max(len(ours & theirs) + _LEEWAY, 3 * len(ours & theirs)):
        return False
    if len(older.note.terms) + len(newer.note.terms) <= _SHORT:
        return True
    shared = older.clause.terms & newer.clause.terms
    unshared = len(older.own()) + len(newer.own())
    names = {word.term for word in older.clause.said if word.shape not in ("plain", "number")}
    weight = len(shared - lexicon.VAGUE) + len(shared & names)
    return unshared <= 2 * len(shared) + 1 and own < 3 * weight


def is_reversed(older: Claim, newer: Claim) -> bool:
    """`Lint before the tests` and `Test first, then lint`."""
    ours, theirs = older.sequence, newer.sequence
    if ours is None or theirs is None:
        return False
    if ours == theirs[::-1] != theirs and older.terms == newer.terms:
        return True
    crossed = list(zip(ours, reversed(theirs), strict=True))
    if any(a - newer.mentions and b - older.mentions for a, b in crossed):
        return False
    kept = sum(len(a & b) for a, b in zip(ours, theirs, strict=True))
    return all(a & b for a, b in crossed) and sum(len(a & b) for a, b in crossed) > kept
