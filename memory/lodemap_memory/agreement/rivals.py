"""Whether two clauses give two values on one dimension: two sizes, two weekdays, two linters."""

from itertools import product

from lodemap_memory.agreement import lexicon
from lodemap_memory.agreement.quantities import can_both_hold
from lodemap_memory.agreement.sides import Side, is_same_matter
from lodemap_memory.agreement.words import Word, terms_of, values_of

_ANYTHING = lexicon.keys_of("item, result, row, record, entry, hit")
_ALL_PURPOSE = ("language", "database", "cloud", "cache")


def has_rival_values(one: Side, other: Side) -> bool:
    ours, theirs = ([w for w in side.clause.affirmed if w.values] for side in (one, other))
    return any(
        _are_rivals(dimension, one, a, other, b)
        and is_same_matter(_without(one, a, dimension), _without(other, b, dimension))
        for a, b in product(ours, theirs)
        for dimension in (a.values.keys() & b.values.keys()) - lexicon.SETTINGS
    )


def has_room_for_both(one: Side, other: Side) -> bool:
    """What accepts CSV may accept JSON too, unless it is said to accept only that."""
    if any(side.note.tells_change or side.note.tells_sole for side in (one, other)):
        return False
    return any(side.clause.verb and side.clause.verb.entry.is_many_valued for side in (one, other))


def _are_rivals(dimension: str, one: Side, ours: Word, other: Side, theirs: Word) -> bool:
    for side, rival in (one, theirs), (other, ours):
        affirmed = [word for clause in side.note.clauses for word in clause.affirmed]
        if rival.values[dimension] in values_of(affirmed, dimension):
            return False
    if ours.role == theirs.role == "subject" and dimension not in (*lexicon.TOOLS, "owner"):
        return False
    if dimension == "place":
        verbs = [side.clause.verb for side in (one, other)]
        is_kept, is_sent = (
            any(verb and verb.entry.is_keeping for verb in verbs),
            any(verb and verb.term == "send" for verb in verbs),
        )
        return {ours.link, theirs.link} - {"", "as"} == {"in"} and not (is_kept and is_sent)
    if ours.shape == theirs.shape == "number":
        if _time_other_events(dimension, one, other):
            return False
        return _count_the_same(one, ours, other, theirs) and not can_both_hold(ours, theirs)
    return not has_room_for_both(one, other)


def _time_other_events(dimension: str, one: Side, other: Side) -> bool:
    """One thing has many times: when it starts, how long it lasts, how often it is checked."""
    if dimension not in ("duration", "period", "clock"):
        return False
    verbs = [terms_of(side.clause.having("verb")) for side in (one, other)]
    subjects = [terms_of(side.clause.having("subject")) for side in (one, other)]
    is_reworded = verbs[0] <= other.note.mentions and verbs[1] <= one.note.mentions
    return any(verbs) and subjects[0] == subjects[1] and not is_reworded


def _count_the_same(one: Side, ours: Word, other: Side, theirs: Word) -> bool:
    is_ours_own = bool(ours.label) and ours.label not in other.note.mentions
    is_theirs_own = bool(theirs.label) and theirs.label not in one.note.mentions
    if ours.label and theirs.label and (is_ours_own or is_theirs_own):
        return {ours.label, theirs.label} <= _ANYTHING
    return not (
        (is_ours_own and other.telling("subject")) or (is_theirs_own and one.telling("subject"))
    )


def _without(side: Side, value: Word, dimension: str) -> Side:
    """A tool's name says what is done with it, whichever verb a note has for that."""
    is_telling = dimension in lexicon.TOOLS and dimension not in _ALL_PURPOSE
    verbs = side.clause.having("verb") if is_telling else []
    return side.setting_aside([*side.clause.phrase_of(value), *verbs])
