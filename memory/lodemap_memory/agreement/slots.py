"""Whether two clauses put two things where there is room for one, whatever those things are.

`Results are sorted by date` and `Results are sorted by relevance`: no list has these two.
"""

from itertools import product

from lodemap_memory.agreement import lexicon, vocabulary
from lodemap_memory.agreement.rivals import has_room_for_both
from lodemap_memory.agreement.sides import Side, is_same_matter
from lodemap_memory.agreement.words import Word, terms_of

_PLACING, _SINGULAR = lexicon.keys_of(vocabulary.PLACING), lexicon.keys_of(vocabulary.SINGULAR)
_KEYED_BY = ("by", "per", "as", "over")


def fills_slot_otherwise(one: Side, other: Side) -> bool:
    shared = len(one.clause.terms & other.clause.terms)
    if not shared or has_room_for_both(one, other):
        return False
    has_subjects = bool(one.clause.having("subject") and other.clause.having("subject"))
    ours, theirs = (
        [word for word in side.unmatched(side.clause.affirmed) if word.role != "verb"]
        for side in (one, other)
    )
    for a, b in product(ours, theirs):
        if not _are_of_a_kind(one, a, other, b):
            continue
        first = one.setting_aside(one.clause.phrase_of(a))
        second = other.setting_aside(other.clause.phrase_of(b))
        rest = [*first.telling(), *second.telling()]
        if not all(terms_of(side.clause.having("verb")) for side in (one, other)):
            rest = [word for word in rest if word.role != "verb" or a.shape == "plain"]
        is_close = len(rest) < shared + (a.shape in ("path", "command"))
        is_astray = shared == 1 and has_subjects and any(w.role == "subject" for w in rest)
        if is_close and not is_astray and is_same_matter(first, second):
            return True
    return False


def _are_of_a_kind(one: Side, ours: Word, other: Side, theirs: Word) -> bool:
    shapes = {ours.shape, theirs.shape}
    if "number" in shapes or (ours.values and theirs.values and shapes != {"command"}):
        return False
    if "subject" in (ours.role, theirs.role):
        return _is_agent(one, ours, other, theirs) or _is_agent(other, theirs, one, ours)
    if shapes == {"command"} and ours.text.split()[0] == theirs.text.split()[0]:
        # Two commands of one program are for two jobs, unless the notes say the same of them.
        return not one.setting_aside([ours]).own() and not other.setting_aside([theirs]).own()
    if shapes in ({"path"}, {"command"}):
        return True
    verbs = [terms_of(side.clause.having("verb")) for side in (one, other)]
    if len(verbs[0] | verbs[1]) > 1:
        return False
    if other.note.tells_change:
        return lexicon.VAGUE.isdisjoint([ours.term, theirs.term])
    links = {ours.link, theirs.link}
    if links == {"in"} and {one.verb, other.verb} <= _PLACING:
        return _are_places(ours, theirs)
    if links == {""} and ours.role == theirs.role and _names_the_one(one) and _names_the_one(other):
        is_elsewhere = one.telling("subject", "setting") or other.telling("subject", "setting")
        return not is_elsewhere and (len(shapes) == 1 or "plain" not in shapes)
    if "plain" not in shapes:
        is_alike = len(links - {""}) <= 1 or (one.verb == other.verb and shapes == {"name"})
        return is_alike and (len(shapes) == 1 or len(links) == 1)
    is_same_verb = verbs[0] <= other.clause.terms and verbs[1] <= one.clause.terms
    is_same_head = one.clause.phrase_of(ours)[-1].term == other.clause.phrase_of(theirs)[-1].term
    is_key = ours.preposition == theirs.preposition in _KEYED_BY
    return len(links) == len(shapes) == 1 and is_same_verb and (is_same_head or is_key)


def _are_places(one: Word, other: Word) -> bool:
    """A thing may be kept both `in S3` and `in JSON`."""
    dimensions = one.values.keys() | other.values.keys()
    is_alike = one.shape == other.shape or "place" in dimensions
    return is_alike and dimensions <= {"place", *lexicon.TOOLS}


def _names_the_one(side: Side) -> bool:
    """`The default branch is …`, or `Use … for the tests`."""
    if side.clause.verb is None:
        return not _SINGULAR.isdisjoint(terms_of(side.clause.having("subject")))
    has_purpose = any(word.preposition == "for" for word in side.clause.said)
    return side.clause.verb.text in ("use", "prefer") and has_purpose


def _is_agent(one: Side, subject: Word, other: Side, name: Word) -> bool:
    """`Acme hosts the docs` and `The docs are hosted by Initech`."""
    if one.clause.having("subject") != [subject] or name.role == "subject" or name.shape != "name":
        return False
    rest = one.clause.terms - {subject.term}
    return bool(rest) and rest <= other.clause.terms and not other.setting_aside([name]).telling()
