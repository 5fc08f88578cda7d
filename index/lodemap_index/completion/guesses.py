"""What is offered of a receiver whose type is not known. It is marked as a guess."""

import re
from collections.abc import Iterator

from lodemap_index.completion.candidates import Candidate, Rank
from lodemap_index.completion.probe import Probe
from lodemap_index.navigation.import_candidates import nearest_first
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.values import Function, Instance, Meta, ModuleValue, Origin, Values

_RECEIVER = re.compile(rb"([\w$]+(?:\(\))?)[?!]?\s*(\.|->|::)\s*\Z")
_MOST_NEIGHBOURS = 20


def is_known(probe: Probe, receivers: Values) -> bool:
    """Whether the members of at least one of some values can be listed."""
    for value in concrete(probe.r, receivers):
        value = value.instance if isinstance(value, Meta) else value
        if isinstance(value, ModuleValue) and value.unit.origin is not Origin.PRELUDE:
            return True
        if isinstance(value, Function):
            return True
        if isinstance(value, Instance) and value.decl.unit.origin is not Origin.PRELUDE:
            above = ancestry(probe.r, value.decl)
            if not above.unknown and not above.unread:
                return True
    return False


def guesses(probe: Probe) -> Iterator[Candidate]:
    """The members that this file and its neighbours take of a receiver which is spelled alike."""
    if (found := _RECEIVER.search(probe.before[-200:])) is None:
        return
    query, receiver = probe.query, found[1]
    pattern = re.compile(rb"%b[?!]?\s*%b([\w$]+)" % (re.escape(receiver), re.escape(found[2])))
    others = nearest_first(probe.path, query.mentioning(receiver.decode(), probe.language))
    names = set[bytes]()
    for path in query.in_time([probe.path, *others[:_MOST_NEIGHBOURS]]):
        text = query.snapshot.source(path).data
        starts = (m for m in pattern.finditer(text) if not _is_in_a_word(text, m.start()))
        names.update(each[1] for each in starts)
    yield from (Candidate(name.decode(), Rank.GUESS, kind="text") for name in names)


def _is_in_a_word(text: bytes, at: int) -> bool:
    return text[at - 1 : at].isalnum() or text[at - 1 : at] == b"_"
