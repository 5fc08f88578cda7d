"""Measure what speaks for and against a contradiction.

`weights.json` is fitted to these: after a change here, or to how a text is read, run
`python -m bench.memory.train_pairs`.
"""

from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
from typing import get_args

from lodemap_memory.agreement import lexicon, rules, vocabulary
from lodemap_memory.agreement.alignment import Aligned, Standing, aligned, rivals_in
from lodemap_memory.agreement.claims import Claim
from lodemap_memory.agreement.sides import are_told_apart

_CUES = {name: frozenset(lexicon.listed(words)) for name, words in vocabulary.CUES.items()}
_OPENINGS = frozenset(lexicon.listed(vocabulary.OPENINGS))
_SHORT, _LEAST_SHARED = 18, 0.25
"""Notes with so few terms may disagree though no clauses meet, if one has this share in common."""


def evidence(older: Claim, newer: Claim) -> dict[str, float] | None:
    """None for notes that have too little in common to disagree."""
    if older.mentions.isdisjoint(newer.mentions):
        return None
    met = rules.meetings(older, newer)
    if not met and not _are_near(older, newer):
        return None
    is_reversed = rules.is_reversed(older, newer)
    rivals = rivals_in(older, newer)
    found: dict[str, float] = {
        "rule": is_reversed or any(rules.conflict(*pair) for pair in met),
        "told apart": any(are_told_apart(*pair) for pair in met),
        "rival tools": any(each.dimension in lexicon.TOOLS for each in rivals),
        "likeness": _likeness(older, newer),
        "terms": len(older.terms) + len(newer.terms),
        "same verb": bool(_verbs(older) & _verbs(newer)),
    }
    ours, theirs = (
        _of_words(words) | _of_clause(claim, words) | _of_style(claim)
        for claim, other in ((older, newer), (newer, older))
        for words in [aligned(claim, other, rivals)]
    )
    for name in ours:  # To confirm a note makes it the newer, which must not change these.
        found[f"least {name}"], found[f"most {name}"] = sorted([ours[name], theirs[name]])
    is_clash = bool(rivals) or is_reversed or found["most share opposed"] > 0
    found["clash"] = is_clash * (1 - found["least share own"])
    found["clash in both"] = is_clash * (1 - found["most share own"])
    # To deny a thing's rival is to agree with it.
    found["rival or negative"] = bool(rivals) != (ours["negative"] != theirs["negative"])
    return found


def _are_near(one: Claim, other: Claim) -> bool:
    return len(one.terms) + len(other.terms) <= _SHORT and any(
        sum(map(b.echoes, a.signs)) >= _LEAST_SHARED * len(a.signs)
        for a, b in ((one, other), (other, one))
    )


def _share(words: list[Aligned], standing: Standing) -> float:
    return sum(each.standing == standing for each in words) / len(words) if words else -1


def _of_words(words: list[Aligned]) -> dict[str, float]:
    found: dict[str, float] = {}
    predicate = [each for each in words if each.word.role in ("verb", "object")]
    for standing in get_args(Standing):
        some = [each.word for each in words if each.standing == standing]
        found[f"share {standing}"] = _share(words, standing)
        found[f"predicate {standing}"] = _share(predicate, standing)
        found[f"names {standing}"] = sum(word.shape != "plain" for word in some)
        found[f"telling {standing}"] = sum(word.term not in lexicon.VAGUE for word in some)
    own = [each for each in words if each.standing == "own"]
    return found | {
        "own": len(own),
        "first own": _share(words[:1], "own"),
        "last same": _share(words[-1:], "same"),
        "denied own": sum(each.is_denied for each in own),
        "own code": sum(each.word.shape in ("code", "path", "command") for each in own),
        "own settings": sum(not lexicon.SETTINGS.isdisjoint(each.word.values) for each in own),
        "own heads": sum(  # `Image metadata` is not `images`.
            a.standing != "own" == b.standing and a.word.phrase == b.word.phrase
            for a, b in pairwise(words)
        ),
    }


def _of_clause(claim: Claim, words: list[Aligned]) -> dict[str, float]:
    """Of the one that has most to do with the other note."""
    clauses = [[each for each in words if each.word in clause.said] for clause in claim.clauses]
    clause = max(clauses, key=lambda some: sum(e.standing != "own" for e in some), default=words)
    found = {"clause own": _share(clause, "own")}
    for role in "subject", "verb", "object", "setting":
        part = [each for each in clause if each.word.role == role]
        found[f"{role} own"] = _share(part, "own")
        if role == "subject":
            found["head own"] = _share(part[-1:], "own")
            found["subject rival"] = _share(part, "rival")
    return found


def _of_style(claim: Claim) -> dict[str, float]:
    """A flat statement is contradicted more easily than one that is hedged, or tells of a case."""
    texts = [word.text for word in claim.words]
    tags = Counter(word.tag for word in claim.words)
    return {
        "words": len(texts),
        "clauses": len(claim.clauses),
        "joints": tags["comma"] + tags["and"],
        "conditions": tags["condition"] + tags["exception"] + texts[1:].count("that"),
        "negative": any(word.is_negation or word.entry.negates for word in claim.words),
        "many-valued": any(c.verb and c.verb.entry.is_many_valued for c in claim.clauses),
        "opens with a case": not _OPENINGS.isdisjoint(texts[:1]),
        **{f"says {name}": not cues.isdisjoint(texts) for name, cues in _CUES.items()},
    }


def _verbs(claim: Claim) -> set[str]:
    return {lexicon.key_of(clause.verb.text) for clause in claim.clauses if clause.verb}


def _likeness(one: Claim, other: Claim) -> float:
    """How far they are built alike."""
    ours, theirs = sorted(
        [word.term or word.text for word in claim.words if word.tag not in ("break", "determiner")]
        for claim in (one, other)
    )
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio()
