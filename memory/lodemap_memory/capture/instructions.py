"""Find the standing instructions in a prompt: what its user means to hold beyond this task.

A wrong note is given to every later conversation, and a missed one can be said again. So each cue
counts only where it is addressed to the agent.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lodemap_memory.capture import cues
from lodemap_memory.capture.own_words import Sentence, sentences_of
from lodemap_memory.model import WrittenKind
from lodemap_memory.secrets import may_hold_secret

LONGEST = 500
_MOST = 5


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
    is_question = cues.ASKS.match(bare) or (
        bare.endswith("?") and not cues.ASKS_POLITELY.search(bare)
    )
    if is_question and not re.match(
        "how many times do i have to|can we agree|can (?:that|this) be the", bare
    ):
        return False
    if cues.DESCRIBES_WORK.match(bare):
        return False
    if (
        cues.ASKS_TO_KEEP.search(bare)
        or cues.TELLS_A_HABIT.search(bare)
        or cues.PREFERS.search(bare)
    ):
        return True
    if cues.SPECIFIES.search(bare):
        return False
    if cues.LASTS.search(bare) or (cues.HERE.search(bare) and cues.PRESCRIBES.search(bare)):
        return True
    order = cues.ORDERS_ALWAYS.search(bare)
    if (cue := order or cues.REMINDS.search(bare)) is None:
        return False
    if cues.DESCRIBES.search(bare[: cue.start()]):
        return False
    # After "write a parser", "never raise" says what the parser is to do.
    before = [*(each.bare for each in sentences[:number]), bare[: cue.start()]]
    if any(map(cues.ASKS_FOR_WORK.match, before)):
        is_deed = order and re.match(rf"{cues.DEEDS}\b", order["verb"])
        return bool(is_deed) and not sentences[number].is_item
    return not (order and re.match(rf"{cues.BEHAVIOURS}\b", order["verb"]))


def _with_content(sentences: Sequence[Sentence], number: int) -> list[set[int]]:
    """A bare "Remember that." means the sentence before it, and "From now on:" what follows."""
    own = sentences[number]
    left = cues.EMPTY_WORDS.sub(
        " ", cues.ASKS_TO_KEEP.sub(" ", cues.HERE.sub(" ", cues.LASTS.sub(" ", own.bare)))
    )
    words = len(re.findall(r"\w+", left))
    leads_on = own.bare.endswith(":")
    if words > 1 and not leads_on:
        points_back = words < 6 and cues.POINTS_BACK.search(own.bare)
        is_after = number and sentences[number - 1].paragraph == own.paragraph
        return [{number - 1, number} if points_back and is_after else {number}]
    if number and not leads_on and not re.search(r"\bthis\b|how many times", own.bare):
        return [{number - 1, number}] if sentences[number - 1].paragraph == own.paragraph else []
    items = []
    for later in range(number + 1, len(sentences)):
        if not sentences[later].is_item:
            break
        items.append({later})
    follows = number + 1 < len(sentences) and not sentences[number + 1].bare.endswith("?")
    if items or follows:
        return items or [{number, number + 1}]
    return [{number - 1, number}] if number else []


def _kind_of(bare: str) -> WrittenKind:
    if re.search(r"\b(?:prefer|preference|favou?r|i like)\b", bare):
        return "preference"
    is_told = cues.ASKS_TO_KEEP.search(bare) or re.search(r"\b(?:note|reference|know|mind)\b", bare)
    return "fact" if is_told and not cues.DIRECTS.search(bare) else "rule"
