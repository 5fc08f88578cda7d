"""Read a note's text as what it claims."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from lodemap_memory.agreement import lexicon, vocabulary
from lodemap_memory.agreement.clauses import Clause, clauses_in
from lodemap_memory.agreement.quantities import with_quantities
from lodemap_memory.agreement.words import Word, words_in

_MOST_CLAUSES = 8
_LIFETIME = lexicon.keys_of("expire, delete, retain")
_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]{2,}")
_LONG_PART = re.compile(r"[a-z]{5,}")
_FRAMING = re.compile(
    r"(?i)\b(?:going forward|for future reference|(?:please )?remember (?:that|this)"
    r"|in this (?:repo|repository|project|codebase))\b[,:]?"
)
"""How a user says that something is to last. It is in many captured notes, and is no topic."""
_CHANGE, _SOLE, _ADDITION = (
    re.compile(rf"\b(?:{'|'.join(lexicon.listed(phrases))})\b", re.IGNORECASE)
    for phrases in (vocabulary.CHANGES, vocabulary.SOLE, vocabulary.ADDITIONS)
)


@dataclass
class Claim:
    text: str
    words: list[Word]
    clauses: list[Clause]
    sequence: tuple[set[str], set[str]] | None
    """The terms of what comes first, and of what follows."""
    terms: frozenset[str]
    mentions: frozenset[str]
    """Its terms, and the parts of its names."""
    tells_change: bool
    tells_sole: bool
    tells_addition: bool

    @cached_property
    def signs(self) -> dict[Word, bool]:
        """Each word that has a term, and whether it is denied."""
        return _signs(self.words, self.clauses)

    @cached_property
    def sounds(self) -> frozenset[str]:
        """Its terms, the starts of its words with a dash, and runs of its initials with a dot."""
        return self.mentions | _sounds(self.words)

    def echoes(self, word: Word) -> bool:
        """Whether it has the word or a relative: `invite` for `invitation`, what `FK` spells."""
        if root_of(word) in self.sounds:
            return True
        if word.shape not in ("plain", "name"):
            return False
        return f"{word.text[:5]}-" in self.sounds or (
            word.shape == "name" and f"{word.text}." in self.sounds
        )


def root_of(word: Word) -> str:
    return word.term.removeprefix("not ")


@lru_cache(maxsize=512)
def claim_of(text: str) -> Claim:
    words = with_quantities(words_in(_FRAMING.sub(" ", text)))
    clauses = clauses_in(words)
    terms = frozenset(word.term for word in words if word.term)
    parts = {
        part.term
        for word in words
        if word.shape in ("code", "path", "command") or (word.values and " " in word.text)
        for piece in _PART.findall(word.text)
        for part in words_in(piece.lower())
        if part.term
    }
    if terms & _LIFETIME and any("duration" in word.values for word in words):
        parts |= _LIFETIME  # What is deleted after a month is retained for one, and then expires.
    return Claim(
        text,
        words,
        clauses[:_MOST_CLAUSES],
        _sequence(words, clauses),
        terms,
        terms | parts,
        bool(_CHANGE.search(text)),
        bool(_SOLE.search(text)),
        bool(_ADDITION.search(text)),
    )


def _signs(words: list[Word], clauses: list[Clause]) -> dict[Word, bool]:
    """Clauses are often misread, so a word that just follows a negation counts as denied too."""
    denied = {
        word
        for clause in clauses
        for word in clause.said
        if word.is_denied != clause.is_negative
        and (word.role != "subject" or word.is_denied or clause.having("subject") == clause.said)
    }
    signs, is_negated = {}, False
    for word in words:
        if word.tag in ("break", "comma", "reason", "condition"):
            is_negated = False
        elif word.is_negation:
            is_negated = not is_negated
        elif word.term:
            is_negative = word.entry.negates or word.term != root_of(word)
            signs[word] = word in denied or is_negated != is_negative
    return signs


def _sounds(words: list[Word]) -> set[str]:
    told = [word for word in words if word.term]
    initials = "".join(word.text[:1] for word in words if word.tag == "word")
    return {
        *map(root_of, told),
        *(f"{part[:5]}-" for word in told for part in _LONG_PART.findall(word.text.lower())),
        *(f"{initials[at : at + n]}." for n in (2, 3, 4) for at in range(len(initials) - 1)),
    }


def _sequence(words: list[Word], clauses: list[Clause]) -> tuple[set[str], set[str]] | None:
    def terms(some: list[Word]) -> set[str]:
        return {word.term for word in some if word.term and word.role != "aside"}

    for clause in clauses:
        for at, word in enumerate(clause.words):
            is_delay = any("duration" in each.values for each in clause.words[at + 1 : at + 2])
            if word.tag == "order" and not is_delay:
                main, other = clause.words[:at], clause.words[at + 1 :]
                if not at:  # `Before you commit, lint.`
                    comma = next((n for n, w in enumerate(other) if w.tag == "comma"), 0)
                    main, other = other[comma:], other[:comma]
                is_later = (word.text == "after") != clause.is_negative
                return (terms(other), terms(main)) if is_later else (terms(main), terms(other))
    for at, (word, following) in enumerate(pairwise(words)):
        if word.text == "then" or (word.text == "first" and following.tag != "word"):
            return terms(words[:at]), terms(words[at + 1 :])
    return None
