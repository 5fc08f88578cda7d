"""Whether two notes say the same. One of them is then not shown, so any doubt says no."""

import re

from lodemap_memory.agreement import lexicon, vocabulary
from lodemap_memory.agreement.claims import Claim
from lodemap_memory.agreement.words import Word

_NEUTRAL = lexicon.keys_of(vocabulary.NEUTRAL_VERBS)
_ALLOWING = lexicon.keys_of("allow, permit, enable, accept")
_NEEDING = lexicon.keys_of("need, require, mandatory")
_BOUNDS = lexicon.keys_of("limit, minimum")
_SYMBOL = re.compile(r"""[^\w\s.,;:!'"`()\u2014\u2019-]|(?<!\w)-\d|(?<=['"])\W+(?=['"])""")
_TELLING = frozenset(["only", "or", "some", "other", "same", "up", "out", "off", "back", "was"])
"""Small words that change a claim."""
_LEAVE = frozenset(["may", "can", "might", "could", "fine", "ok", "okay"])
_DIRECTIONS = ("from", "to", "into")


def says_the_same(older: Claim, newer: Claim) -> bool:
    return (
        _has_same_terms(older, newer)
        and _details(older) == _details(newer)
        and _denies_the_same(older, newer)
        and _has_same_verbs(older, newer)
        and not _is_turned_round(older, newer)
    )


def _has_same_terms(older: Claim, newer: Claim) -> bool:
    """One may be a little fuller, if that does not narrow it. Only the newer may tell more."""
    lost, gained = older.terms - newer.terms, newer.terms - older.terms
    shared = older.terms & newer.terms
    if any(word.bound for word in older.words):  # `Up to 5` says that there is a limit.
        lost, gained = lost - _BOUNDS, gained - _BOUNDS
    if not shared or (lost and gained) or lost - lexicon.VAGUE:
        return False
    told = [word for word in newer.words if word.term in gained - lexicon.VAGUE]
    is_narrowed = any(w.role in ("subject", "setting") or w.shape != "plain" for w in told)
    return not is_narrowed and len(lost | gained) + len(told) < len(shared)


def _details(claim: Claim) -> tuple[object, ...]:
    words = claim.words
    is_negative = any(clause.is_negative for clause in claim.clauses)
    return (
        set(_SYMBOL.findall(claim.text)),
        {word.text for word in words if word.shape == "code" or word.text in _TELLING},
        [word.term for word in words if word.shape == "number"],
        any(word.bound == "least" for word in words),
        not is_negative and any(word.text in _LEAVE for word in words),
    )


def _denied(claim: Claim) -> set[str]:
    return {
        word.term
        for clause in claim.clauses
        for word in clause.said
        if word.is_denied != clause.is_negative
    }


def _denies_the_same(older: Claim, newer: Claim) -> bool:
    ours, theirs = _denied(older), _denied(newer)
    if any(w.term in ours for clause in older.clauses for w in clause.affirmed if w.values):
        return False  # `Mocks, not stubs` tells apart what the vocabulary takes for one.
    counts = [sum(w.tag == "negation" or w.entry.negates for w in c.words) for c in (older, newer)]
    if not ours and not theirs:  # A negation may still be in a condition, or in a reason.
        excepts = any(clause.exception for claim in (older, newer) for clause in claim.clauses)
        return counts[0] == counts[1] or excepts
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours) and max(counts) <= 1


def _has_same_verbs(older: Claim, newer: Claim) -> bool:
    """Light verbs have no terms, but to increase a limit is not to reduce it."""
    ours, theirs = (
        {lexicon.key_of(w.text) for w in claim.words if w.tag == "word" and not w.term} - _NEUTRAL
        for claim in (older, newer)
    )
    if _denied(older):
        return ours ^ theirs <= _ALLOWING
    return ours ^ theirs <= _NEEDING


def _is_turned_round(older: Claim, newer: Claim) -> bool:
    """`A calls B` and `B calls A`; `from A to B` and `from B to A`; `before` and `after`."""
    if older.sequence and newer.sequence:
        ends = zip(older.sequence, newer.sequence, reversed(newer.sequence), strict=True)
        return any(not ours & same or ours & opposite for ours, same, opposite in ends)
    if older.sequence or newer.sequence:
        return True
    ours: dict[str, Word] = {word.term: word for word in older.words if word.term}
    pairs = [(ours[word.term], word) for word in newer.words if word.term in ours]
    if any(
        a.preposition != b.preposition and a.preposition in _DIRECTIONS and b.preposition
        for pair in pairs
        for a, b in (pair, pair[::-1])
    ):
        return True
    moves = {(a.role, b.role) for a, b in pairs}
    voices = [any(clause.is_passive for clause in claim.clauses) for claim in (older, newer)]
    has_verb = any(clause.verb for claim in (older, newer) for clause in claim.clauses)
    if has_verb and any((b, a) in moves for a, b in moves if a != b and "verb" not in (a, b)):
        return voices[0] == voices[1]
    # `Tabs in Go and spaces in YAML`: the same words, paired otherwise.
    is_compound = len(older.clauses) > 1 or any(word.tag == "and" for word in older.words)
    return is_compound and [a.term for a, _ in pairs] != [
        word.term for word in older.words if word.term in newer.terms
    ]
