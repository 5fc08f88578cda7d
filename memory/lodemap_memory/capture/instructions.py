"""Find the standing instructions in a prompt: what its user means to hold beyond this task.

A wrong note is given to every later conversation, and a missed one can be said again. So each cue
counts only where it is addressed to the agent.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from lodemap_memory.capture import cues
from lodemap_memory.capture.own_words import Sentence, sentences_of
from lodemap_memory.model import WrittenKind
from lodemap_memory.secrets import may_hold_secret

LONGEST = 500
_MOST, _MOST_LEAD_UP = 5, 2


class Instruction(NamedTuple):
    text: str
    """The user's own words."""
    kind: WrittenKind
    is_global: bool


class Reading(NamedTuple):
    instructions: list[Instruction]
    rest: str
    """The prompt without them."""
    has_secret: bool = False
    """Whether one was left out for that."""


def read(prompt: str) -> Reading:
    sentences = [] if re.match(r"\s*/[\w:-]+(?:\s|$)", prompt) else sentences_of(prompt)
    groups: list[set[int]] = []
    for number in range(len(sentences)):
        if _is_standing(sentences, number):
            for group in _with_content(sentences, number):
                if groups and groups[-1] & group:
                    group |= groups.pop()
                groups.append(group)
    found, rest, has_secret = [], prompt, False
    for group in groups:
        said = [sentences[number] for number in sorted(group)]
        text, bare = " ".join(s.text for s in said), "; ".join(s.bare for s in said)
        if cues.FOR_NOW.search(bare) or len(text) > LONGEST:
            continue
        for sentence in said:
            rest = rest.replace(sentence.text, "", 1)
        # The sentence beside it may be what says that a word is a password.
        around = [s.text for s in sentences if s.paragraph in {each.paragraph for each in said}]
        if may_hold_secret(" ".join(around)):
            has_secret = True
        else:
            found.append(Instruction(text, _kind_of(bare), bool(cues.EVERYWHERE.search(bare))))
    return Reading(found[:_MOST], rest.strip(), has_secret)


def _is_standing(sentences: Sequence[Sentence], number: int) -> bool:
    bare = sentences[number].bare
    if _is_question(bare) or cues.DESCRIBES_WORK.match(bare):
        return False
    if any(cue.search(bare) for cue in (cues.ASKS_TO_KEEP, cues.TELLS_A_HABIT, cues.PREFERS)):
        return True
    if cues.SPECIFIES.search(bare) or (cues.REQUIRES.search(bare) and not cues.CRAFT.search(bare)):
        return False
    if cues.LASTS.search(bare) or (cues.HERE.search(bare) and cues.PRESCRIBES.search(bare)):
        return True
    return _is_bare_order(sentences, number)


def _is_question(bare: str) -> bool:
    is_asked = cues.ASKS.match(bare) or (bare.endswith("?") and not cues.ASKS_POLITELY.search(bare))
    return bool(is_asked) and not cues.RHETORICAL.match(bare)


def _is_bare_order(sentences: Sequence[Sentence], number: int) -> bool:
    """An "always", "never" or "remember" with nothing else to say that it lasts."""
    own = sentences[number]
    order = cues.ORDERS_ALWAYS.search(own.bare)
    if (cue := order or cues.REMINDS.search(own.bare)) is None:
        return False
    lead = own.bare[: cue.start()]
    if cues.DESCRIBES.search(lead) or re.match(r"(?:always|never) \w+ing\b", own.bare):
        return False
    # After "write a parser", "never raise" says what the parser is to do.
    is_in_task = any(cues.ASKS_FOR_WORK.match(each.bare) for each in sentences[: number + 1])
    if is_in_task or sentences[-1].paragraph > 1:
        return bool(order and re.match(rf"{cues.DEEDS}\b", order["verb"])) and not own.is_item
    return not (order and re.match(rf"{cues.BEHAVIOURS}\b", order["verb"]))


def _with_content(sentences: Sequence[Sentence], number: int) -> list[set[int]]:
    """A bare "Remember that." means the sentence before it, and "From now on:" what follows."""
    own = sentences[number]
    left = own.bare
    for cue in cues.LASTS, cues.HERE, cues.ASKS_TO_KEEP, cues.EMPTY_WORDS:
        left = cue.sub(" ", left)
    words, leads_on = len(re.findall(r"\w+", left)), own.bare.endswith(":")
    if words > 1 and not leads_on:
        leans_back = words < 4 or cues.POINTS_BACK.search(own.bare)
        return [{number, *_lead_up(sentences, number)} if leans_back else {number}]
    is_after = number and sentences[number - 1].paragraph == own.paragraph
    backwards = [{number - 1, number, *_lead_up(sentences, number)}] if is_after else []
    if number and not leads_on and not re.search(r"\bthis\b(?! is)|how many times", own.bare):
        return backwards
    items = [
        {n} for n in takewhile(lambda n: sentences[n].is_item, range(number + 1, len(sentences)))
    ]
    if items or (number + 1 < len(sentences) and not _is_question(sentences[number + 1].bare)):
        return items or [{number, number + 1}]
    return backwards


def _lead_up(sentences: Sequence[Sentence], number: int) -> list[int]:
    """The sentences just before one, back to a question or a request for work."""

    def belongs(earlier: int) -> bool:
        other = sentences[earlier]
        is_task = _is_question(other.bare) or cues.ASKS_FOR_WORK.match(other.bare)
        return other.paragraph == sentences[number].paragraph and not (is_task or other.is_item)

    return list(takewhile(belongs, reversed(range(max(0, number - _MOST_LEAD_UP), number))))


def _kind_of(bare: str) -> WrittenKind:
    if re.search(r"\b(?:prefer|preference|favou?r|i like)\b", bare):
        return "preference"
    is_told = cues.ASKS_TO_KEEP.search(bare) or re.search(r"\b(?:note|reference|know|mind)\b", bare)
    return "fact" if is_told and not cues.DIRECTS.search(bare) else "rule"
