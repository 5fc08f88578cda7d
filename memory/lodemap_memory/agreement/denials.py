"""Whether one clause denies what another affirms."""

from lodemap_memory.agreement import lexicon
from lodemap_memory.agreement.claims import Claim
from lodemap_memory.agreement.sides import Side, are_told_apart, is_same_matter
from lodemap_memory.agreement.words import Role, Word, terms_of

_BEING_THERE = lexicon.keys_of(
    "use, exist, support, allow, enable, need, require, work, run, accept"
)


def denies(one: Side, other: Side) -> bool:
    if not terms_of(other.clause.affirmed):
        return False
    if one.clause.is_negative:
        return _negates(one, other)
    return _rejects(one, other) or _has_opposite(one, other)


def _has_opposite(one: Side, other: Side) -> bool:
    """`It is one unpartitioned table` and `The table is partitioned`."""
    return any(
        is_same_matter(one.setting_aside([ours]), other.setting_aside([theirs]))
        for ours in one.clause.having("object")
        for theirs in other.clause.having("verb", "object")
        if other.clause.phrase_of(theirs)[-1] is theirs or not other.telling("object")
        if ours.term == f"not {theirs.term}"
        and terms_of(other.clause.having("subject")) & one.clause.terms
    )


def excludes(one: Side, other: Side) -> bool:
    """`Only admins can delete it` and `Any member can`; `only in production` and `in staging`."""
    words = one.clause.words
    at = next((n for n, word in enumerate(words) if word.text == "only"), None)
    if at is None or not one.clause.affirmed or not other.clause.affirmed:
        return False
    role: Role = "subject" if at == 0 and one.clause.having("subject") else "setting"
    if role == "setting" and one.verb == other.verb != "" and not one.own(role):
        role = "object"
    ours, theirs = one.own(role), other.own(role)
    if not ours or not theirs or len({word.link for word in (*ours, *theirs)}) > 1:
        return False
    if one.setting_aside(ours).telling() or other.setting_aside(theirs).telling():
        return False
    shared = len(one.clause.terms & other.clause.terms)
    if role == "subject":
        return shared > 1 or one.verb == other.verb != ""
    return shared > 0 and (at == len(words) - 1 or all(word in words[at:] for word in ours))


def _rejects(one: Side, other: Side) -> bool:
    """`Use tabs, not spaces` and `Use spaces`."""
    rejected = [word for word in one.clause.said if word.is_denied and word.term]
    terms = terms_of(rejected) - terms_of(one.clause.affirmed)
    if not terms or not terms <= terms_of(other.clause.affirmed):
        return False
    if one.telling("object", "setting") and other.telling("setting"):
        return False
    # `With no daemon, …` and `a node without a handler` name a case, and deny nothing.
    if any(word.role != "object" for word in rejected) and rejected[0].phrase < 2:
        return False
    is_on_one_matter = (one.clause.terms & other.clause.terms) - terms - lexicon.VAGUE
    if not is_on_one_matter and (len(other.own()) > 2 or terms <= lexicon.VAGUE):
        return False
    chosen = [w for w in one.clause.affirmed if w.role == "object" and not w.preposition]
    matched = [word for word in other.clause.affirmed if word.term in terms_of(rejected)]
    return is_same_matter(one.setting_aside([*rejected, *chosen]), other.setting_aside(matched))


def _negates(one: Side, other: Side) -> bool:
    """The other must affirm nearly all that is denied: `Never log tokens` lets errors be logged."""
    denied = _denied(one, other)
    if not denied or _is_other_case(one, other) or not _is_covered(denied, one, other):
        return False
    verb, predicate = one.clause.verb, terms_of(w for w in denied if w.role != "subject")
    if (
        not predicate and verb and one.verb not in (other.verb, *_BEING_THERE)
    ):  # What is not kept is still there at first.
        return False
    core = predicate or terms_of(denied)
    if not predicate and len(one.note.terms) > 2 * len(core) + 3:  # It was probably misread.
        return False
    is_common = denied[0].shape == "plain" and len(other.own()) > 3
    if len(denied) == 1 and (is_common or denied[0] not in one.clause.words):
        return False
    if 2 * len(core & terms_of(other.clause.affirmed)) < len(core) + (len(core) < 3):
        return False
    if any(clause.is_negative and core & clause.terms for clause in other.note.clauses):
        return False
    # Whatever is said of a thing that is gone contradicts that; else the predicates have to meet.
    is_gone = not predicate or any(word.text == "there" for word in one.clause.words)
    if one.verb in (other.verb, *_BEING_THERE):  # `We no longer run load tests`.
        is_gone = is_gone or not one.clause.having("subject", "verb", "setting")
    is_order = verb is not None and verb.term == other.clause.words[0].term != ""
    said = terms_of(other.clause.having("verb", "object", "setting"))
    return is_gone or is_order or not said or bool(said & one.clause.terms)


def _denied(one: Side, other: Side) -> list[Word]:
    """The words of a negative clause that the other has to have."""
    words = [word for word in one.clause.said if word.term and not word.is_denied]
    own = one.own()
    idle = [
        w
        for w in own
        if w.term in lexicon.VAGUE and not (w.role == "object" and other.own("object"))
    ]
    words = [word for word in words if word not in idle] or words
    if len(other.clause.terms) > 1 and not other.own():
        # `Sessions are sticky` is denied by `The balancer has no sticky sessions`.
        return [word for word in words if word.role != "subject" or word not in own] or words
    return words


def _is_other_case(one: Side, other: Side) -> bool:
    asides = terms_of(word for word in one.clause.words if word.role == "aside")
    is_narrowed = any(
        word.is_denied or (word.text == "that" and not (asides and asides <= other.note.mentions))
        for word in one.clause.words[1:]
    )
    # `Never edit generated files` says nothing of `the .proto files`.
    named = {w.phrase for w in other.clause.having("object") if w.term in one.clause.terms}
    has_two_subjects = one.has_own_subject and other.has_own_subject
    return (
        is_narrowed
        or any(word.is_denied and word.term in one.clause.terms for word in other.clause.said)
        or are_told_apart(one, other)
        or any(w.shape != "plain" and w.phrase == at for at in named for w in other.own("object"))
        or bool(one.own("setting") and other.own("setting"))
        or (has_two_subjects and bool(one.telling("subject") or other.telling("subject")))
        or {_moment(one.note), _moment(other.note)} == {"before", "after"}
    )


def _moment(claim: Claim) -> str:
    return next((word.text for word in claim.words if word.tag == "order"), "")


def _is_covered(denied: list[Word], one: Side, other: Side) -> bool:
    missing = one.unmatched(denied)
    if len(denied) > 3 and not terms_of(other.clause.having("verb")):
        missing = [word for word in missing if word.role != "verb"]
    return len(missing) <= len(denied) / 4 and not any(
        word.role == "verb" or word.shape != "plain" or word.values or other.telling(word.role)
        for word in missing
    )
