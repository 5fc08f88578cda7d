"""Cut words into clauses: what each is about, what it says of that, and what it denies.

`Never use mocks in unit tests` is negative, and has the object `mocks` and the setting `unit
tests`. A clause is cut at its small words and at its verb.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lodemap_memory.agreement import lexicon
from lodemap_memory.agreement.verbs import main_verb, predicate_at
from lodemap_memory.agreement.words import Role, Word, terms_of

_SETTING_PREPOSITIONS = ("in", "on", "for", "during", "inside", "within", "outside", "at")
_EITHER_BOUND = ("threshold", "length")
_FILE = re.compile(r"\S+\.(?:toml|ya?ml|json|ini|cfg|conf|xml|properties)")
_OWN, _LIMIT = lexicon.key_of("own"), lexicon.key_of("limit")
_REPLACING = ("replace", "replaced", "replaces")
_LEAVING = re.compile(r"mov|switch|migrat|chang|upgrad|renam|raised|lower|bump|increas|reduc|went")


@dataclass(slots=True)
class Clause:
    words: list[Word]
    verb: Word | None = None
    is_negative: bool = False
    is_passive: bool = False
    exception: list[Word] = field(default_factory=list)
    """`Never merge without a review` is not negative, but affirms only the review."""
    said: list[Word] = field(default_factory=list)
    """The words that mean something, with the subject that it takes from the clause before."""
    terms: frozenset[str] = frozenset()

    @property
    def affirmed(self) -> list[Word]:
        words = [] if self.is_negative else self.exception or self.said
        return [word for word in words if not word.is_denied]

    def having(self, *roles: Role) -> list[Word]:
        return [word for word in self.said if word.role in roles]

    def phrase_of(self, value: Word) -> list[Word]:
        """A value with the words that only describe it: `an httpOnly cookie`."""
        if value.shape == "number" or value.role == "subject":
            return [value]
        return [word for word in self.said if word.phrase == value.phrase] or [value]


def clauses_in(words: list[Word]) -> list[Clause]:
    clauses: list[Clause] = []
    for run in _runs(words):
        clause = _clause(run)
        if not (clause.verb or clause.is_negative or any(w.shape != "number" for w in clause.said)):
            continue
        has_own_subject = any(word.text in ("there", "we") for word in run)
        if clauses and not clause.having("subject") and not has_own_subject:
            clause.said = [*clauses[-1].having("subject"), *clause.said]
        clause.terms = frozenset(terms_of(clause.said))
        clauses.append(clause)
    return clauses


def _runs(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for at, word in enumerate(words):
        is_joint = word.tag in ("and", "comma") and _starts_clause(words[start:at], words[at + 1 :])
        if word.tag == "break" or is_joint:
            yield words[start:at]
            start = at + 1
    yield words[start:]


def _starts_clause(before: list[Word], after: list[Word]) -> bool:
    """Whether an `and` or a comma stands between two clauses, and not within a list."""
    if not after or not before or before[0].tag in ("condition", "order"):
        return False
    if after[0].tag not in ("word", "determiner", "pronoun", "auxiliary", "negation"):
        return False
    end = next((n for n, w in enumerate(after) if w.tag in ("break", "comma", "reason")), None)
    if after[0].tag == "negation" and not any(word.entry.is_verb for word in after[1:2]):
        return False
    return predicate_at(before) is not None and predicate_at(after[:end]) is not None


def _clause(words: list[Word]) -> Clause:
    clause, start = Clause(words), predicate_at(words)
    if start is not None:
        clause.verb, clause.is_passive = main_verb(words[start:])
    _give_roles(clause, start or 0)
    _clear_false_negations(words)
    _deny(clause)
    _reread(words)
    _mark_owner(clause)
    _mark_bounds(words)
    clause.said = [word for word in words if (word.term or word.values) and word.role != "aside"]
    return clause


def _give_roles(clause: Clause, start: int) -> None:
    role: Role = "subject" if start else "object"
    phrase, preposition, last = 0, "", None
    for at, word in enumerate(clause.words):
        if at == start and role != "aside":
            role, phrase, preposition = "object", phrase + 1, ""
        is_relative = word.text == "that" and last is not None and last.tag == "word"
        if word.tag == "reason" or word.text == "(" or (is_relative and at > start + 1):
            role = "aside"
        elif role == "aside":
            role = "object" if word.text == ")" else role
        elif word.tag in ("preposition", "condition", "order", "exception", "rejection"):
            if word.text != "of":
                phrase, preposition = phrase + 1, word.text
            if word.tag in ("condition", "order") or word.text in _SETTING_PREPOSITIONS:
                role = "setting"
            elif at > start and word.text != "of":
                role = "object"
        elif word.tag == "and" and preposition == "without":
            phrase, preposition = phrase + 1, ""
        elif word.tag == "comma" or (word.tag == "determiner" and last and last.tag == "word"):
            phrase, preposition = phrase + 1, ""
            role = "subject" if at < start else "object"
        word.role = "verb" if word is clause.verb else role
        word.phrase, word.preposition, last = phrase, preposition, word
        phrase += word is clause.verb


def _clear_false_negations(words: list[Word]) -> None:
    """`It stops at an error` and `We keep deprecated routes` deny nothing."""
    for at, word in enumerate(words):
        if not word.entry.negates or word.role == "aside":
            continue
        following = words[at + 1] if at + 1 < len(words) else Word("")
        is_verb = at > 0 and words[at - 1].tag in ("auxiliary", "pronoun", "filler")
        is_participle = word.text.endswith("ed") and " " not in word.text and not is_verb
        if word.text.startswith("stop") and not following.text.endswith("ing"):
            word.tag, word.entry = "filler", lexicon.Entry()
        elif following.term and (is_participle or word.text.startswith(("non", "un"))):
            word.tag, word.entry = "word", lexicon.Entry()
            word.term = f"not {word.term or word.text}"


def _deny(clause: Clause) -> None:
    """A negation denies the clause or, as in `tabs, not spaces`, only what follows it."""
    rejected: int | None = None
    is_conditional = is_relative = has_object = is_leaving = False
    denials = 0
    verb = clause.verb.text if clause.verb else ""
    for at, word in enumerate(clause.words):
        if word.role == "aside":
            continue
        is_conditional = word.tag == "condition" or (is_conditional and word.tag != "comma")
        is_relative = is_relative or (word.text in ("that", "who") and at > 0)
        is_leaving = is_leaving or bool(_LEAVING.match(word.text))
        before = clause.words[at - 1].tag if at else ""
        is_contrast = before == "preposition" or (has_object and before in ("comma", "and"))
        if word.tag == "exception" and (denials % 2 or clause.words[0].text == "never"):
            denials += denials % 2
            clause.exception = clause.words[at:]
        elif (
            word.tag == "rejection"
            or word.text in ("without", "except")
            or (word.tag == "negation" and is_contrast)
            or (word.text in ("over", "to") and has_object and verb.startswith("prefer"))
            or (word.text == "from" and is_leaving)
        ):
            follower = next((w for w in clause.words[at:] if w.term), word)
            rejected = follower.phrase
        elif word.tag == "negation" or (word.tag == "word" and word.entry.negates):
            is_inner = is_conditional or is_relative
            denials += not is_inner and (word.tag == "negation" or word.role != "subject")
        word.is_denied = word.phrase == rejected
        if verb in _REPLACING and not word.preposition:
            word.is_denied = word.role == ("subject" if clause.is_passive else "object")
        has_object = has_object or (bool(word.term) and word.role in ("object", "setting"))
    clause.is_negative = denials % 2 == 1


def _reread(words: list[Word]) -> None:
    """Some words mean another thing once their role and their neighbours are known."""
    for word in words:
        if word.role == "subject" and word.tag == "word":
            if word.entry.negates:
                word.term = f"not {word.term}"
            elif not word.term and not word.text.endswith("ing"):
                word.term = lexicon.key_of(word.text)  # `Access logs`, `Writes to the ledger`.
        elif word.preposition == "per" and word.term and not word.values:
            word.values = {"reach": word.term}
        elif word.link == "in" and _FILE.fullmatch(word.text) and not word.values:
            word.values = {"place": word.term}


def _mark_owner(clause: Clause) -> None:
    """A thing has one owner, whatever that is called."""
    if clause.verb and clause.verb.text.startswith("belong") and clause.words[-1].text == "team":
        clause.verb.term, clause.is_passive = _OWN, True
    owning = next((word for word in clause.words if word.term == _OWN), None)
    if owning is None or (clause.verb and clause.verb.term not in ("", _OWN)):
        return
    if owning.role != "subject" and not clause.is_passive:
        owners = [word for word in clause.words if word.role == "subject"]
    else:
        owners = [word for word in clause.words if word.role == "object"]
    for word in owners:
        if word.term not in ("", "team", _OWN) and not word.is_denied:
            word.values = {"owner": word.term}


def _mark_bounds(words: list[Word]) -> None:
    terms = {word.term for word in words}
    for word in words:
        if word.shape == "number" and not word.bound:
            is_most = _LIMIT in terms and not any(w.text in _EITHER_BOUND for w in words)
            word.bound = "least" if "minimum" in terms else "most" if is_most else ""
