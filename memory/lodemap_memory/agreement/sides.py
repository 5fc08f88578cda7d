"""Hold a clause against another note, and tell whether two clauses are about the same."""

from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from lodemap_memory.agreement import lexicon, vocabulary
from lodemap_memory.agreement.claims import Claim
from lodemap_memory.agreement.clauses import Clause
from lodemap_memory.agreement.words import Role, Word, terms_of

_ITSELF = lexicon.keys_of(vocabulary.ITSELF)
_KEEPING_ALIKE = lexicon.keys_of(vocabulary.KEEPING_ALIKE)


class Side(NamedTuple):
    clause: Clause
    note: Claim
    other: Claim
    apart: Collection[Word] = ()
    """The words in which the two are known to differ."""

    @property
    def verb(self) -> str:
        """Its stem, whether or not it says anything."""
        return lexicon.key_of(self.clause.verb.text) if self.clause.verb else ""

    def setting_aside(self, words: Collection[Word]) -> "Side":
        return self._replace(apart=words)

    def unmatched(self, words: Iterable[Word]) -> list[Word]:
        """Those that the other note does not have. A name in code is matched only as a whole."""
        terms, mentions = self.other.terms, self.other.mentions
        return [
            word
            for word in words
            if word.term
            and word.term not in (terms if word.shape in ("code", "path") else mentions)
        ]

    def own(self, *roles: Role) -> list[Word]:
        words = self.clause.having(*roles) if roles else self.clause.said
        return self.unmatched(word for word in words if word not in self.apart)

    def telling(self, *roles: Role) -> list[Word]:
        """Its own words that could make it about something else."""
        return [w for w in self.own(*roles) if not w.is_denied and w.term not in lexicon.VAGUE]

    @property
    def has_own_subject(self) -> bool:
        subject = self.clause.having("subject")
        return bool(subject) and self.unmatched(subject) == subject


def is_same_matter(one: Side, other: Side) -> bool:
    """Whether the clauses differ in nothing much but what is set aside. `other` is the newer."""
    shared = (one.clause.terms & other.note.mentions) | (other.clause.terms & one.note.mentions)
    if are_told_apart(one, other) or _differ_in_a_role(one, other, len(shared)):
        return False
    rests = one.telling(), other.telling()
    is_astray = any(
        side.has_own_subject and any(not word.values for word in side.telling("subject"))
        for side in (one, other)
    )
    if shared <= lexicon.VAGUE and not (_subject(one) and _subject(one) == _subject(other)):
        return not any(rests) or (bool(shared) and not all(rests) and not is_astray)
    return len(shared) >= min(map(len, rests)) + is_astray


def are_told_apart(one: Side, other: Side) -> bool:
    """`The billing service` is not `the search service`, and `image metadata` is not `images`."""
    is_part = _is_part(one, other) or _is_part(other, one)
    return is_part or not _narrowed(one).isdisjoint(_narrowed(other))


def _subject(side: Side) -> set[str]:
    return terms_of(side.clause.having("subject"))


def _narrowed(side: Side) -> set[str]:
    """The terms that follow a word of its own."""
    own = side.own()
    return {
        head.term
        for word, head in pairwise(side.clause.having("subject", "setting"))
        if word in own and word.phrase == head.phrase
    }


def _is_part(side: Side, whole: Side) -> bool:
    subject, others = side.clause.having("subject"), whole.clause.having("subject")
    if len(subject) < 2 or not others or subject[-1] not in side.own():
        return False
    kind, head = subject[-2:]
    if len(others) > 1 and others[-2].term == kind.term and others[-1] in whole.own():
        # `Deleted posts` and `deleted accounts`.
        return side.verb == whole.verb != "" and (
            head in side.telling() or others[-1] in whole.telling()
        )
    if kind.term != others[-1].term or kind.shape == "code":  # The `id` column is `id`.
        return False
    verbs = [each.clause.verb.text if each.clause.verb else "" for each in (side, whole)]
    if head.term in _ITSELF:
        return verbs[0].removesuffix("s") == verbs[1].removesuffix("s") != ""
    if side.verb == whole.verb:
        return True
    told = [bool(each.telling("verb")) for each in (side, whole)]
    return any(told) if head in side.telling() else all(told)


def _differ_in_a_role(one: Side, other: Side, shared: int) -> bool:
    """Whether each has its own subject, its own setting, its own verb or its own object."""
    is_on_code = any(w.shape == "code" and w.term in other.clause.terms for w in one.clause.said)
    is_close = is_on_code or shared >= 3
    groups: list[tuple[Role, ...]]
    groups = [("subject",), ("setting",)] if is_close else [("subject", "setting")]
    if not other.note.tells_change:
        if _keeps(one, other) or _keeps(other, one):
            return True
        groups.append(("object",))
        # Sentences that are built alike differ on purpose; in others, a verb may be just reworded.
        is_same_voice = one.clause.is_passive == other.clause.is_passive
        if shared < 2 or (is_same_voice and _subject(one) == _subject(other)):
            groups.append(("verb",))
        if is_same_voice and _subject(one) == _subject(other) != set():
            groups.append(("verb", "object"))
    if any(one.telling(*roles) and other.telling(*roles) for roles in groups):
        return True
    # With one verb, even a vague word is meant: `prints results` and `prints errors`.
    roles: tuple[Role, ...] = ("subject", "object", "setting")
    return one.verb == other.verb and any(one.own(role) and other.own(role) for role in roles)


def _keeps(one: Side, other: Side) -> bool:
    """Whether one tells how a thing is kept, and the other what else is done with it."""
    if one.clause.verb is None or not one.clause.verb.entry.is_keeping:
        return False
    verbs = other.setting_aside(()).telling("verb")
    return any(word.term not in _KEEPING_ALIKE for word in verbs)
