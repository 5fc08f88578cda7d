"""Find the standing instructions in a prompt: what its user means to hold beyond this task.

A wrong note is given to every later conversation, and a missed one can be said again. So each cue
counts only where it is addressed to the agent.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lodemap_memory.capture.own_words import Sentence, sentences_of
from lodemap_memory.model import WrittenKind
from lodemap_memory.secrets import may_hold_secret

LONGEST = 500
_MOST = 5


def _pattern(text: str) -> re.Pattern[str]:
    """A line break and four spaces are layout, and any other space is meant."""
    return re.compile(text.replace("\n    ", ""))


_FILLERS = (
    r"(?:(?:and|also|but|so|oh|ok|okay|please|pls|plz|just|btw|fyi|now|then|hey|yes|no|do|actually"
    r"|(?:can|could|would|will) you|i(?: want|'d like| need) you to|you (?:should|must|need to)"
    r"|make sure (?:to|you)|be sure to|try to),? )*"
)
_CLAUSE = rf"(?:^|[,;:(—\u2013] ?| - | (?:so|and|but|please) ){_FILLERS}"
_WORK = r"(?:sessions?|conversations?|chats?|tasks?|work|changes|prs|commits|code|edits|answers)"
_PROJECT = r"(?:repo|repository|project|code ?base|monorepo|team|company|org|workspace|machine)"
_DEEDS = (
    r"(?:use|run|ask|commit|push|prefer|rebase|merge|squash|edit|touch|modify|import|install|deploy"
    r"|suggest|answer|reply|respond|explain|tell|mock|skip|lint|format|force|amend|write|pin)"
)
"""What the agent does, and a program seldom."""
_BEHAVIOURS = (
    r"(?:return|show(?! me)|display|render|redirect|throw|raise|retry|sort|send|hide|load|fetch"
    r"|cache|allow|block|round|select|scroll|expand|reset|refresh|fall|default|emit|exit|trim)"
)
"""What a program is asked to do."""
_NO_ORDER = (
    r"(?:mind|seen|heard|been|had|got|thought|knew|saw|did|done|said|again|the|a|an|on|in|at|when"
    r"|true|false|null|ever|\w+[^e]ed|\w+[^su]s|\w{3,}ing)\b"
)

_ASKS_TO_KEEP = _pattern(
    rf"""{_CLAUSE}(?:
    (?:remember|memori[sz]e)(?! (?:when|how|what|why|where|the time|me|to)\b)(?=[ ,:.!]|$)
    |(?:don't|do not|never) forget(?: that\b| this\b|[:,])
    |(?:make|take|save|keep) a (?:mental )?note(?: that| of th| for|:)
    |(?:note|jot|write) (?:this|that|it) down(?! in)
    |(?:add|save|commit|put|store|write|keep)(?: this| that| it)? (?:to|in|into) (?:your )?
    (?:long.term )?memory(?=[:,.!]| that| -|$)
    |(?:add|save|put|store)(?: this| that| it)? (?:to|in) your (?:notes|memory)
    |(?:save|store|keep|note|record|treat) (?:this|that|it) (?:for later|as a (?:\w+ )?
    (?:preference|rule|note|memory|convention)))
    |\b(?:something|things?|worth|important) (?:to remember|remembering)\b
    |\bfor your (?:memory|notes)\b|^(?:memory|note to self)\b[^.]*:"""
)
_LASTS = _pattern(
    rf"""\b(?:from (?:now|here|today|this point) ?(?:on(?:wards?)?(?: out)?|forwards?)\b
    (?! (?:the|a|an) \w+ (?:page|screen))|henceforth|hereafter|starting (?:now|today)
    |(?:going|moving) (?:forwards?|fwd)(?! (?:in|to|with|through|and|or|from|a|one|is|\w+[^s]s)\b)
    |(?:for|in) (?:the )?future(?=[,:.!]|$| reference| (?:that|please|use|don't|do|always|never
    |when|if|i|we|you|just)\b| -)
    |(?:future|later|subsequent) {_WORK}|(?:all|every|any|each|across) (?:our |my )?(?:new )?
    (?:sessions?|conversations?|chats?)(?=[,:.!]|$| (?:from|with me|here|in this))
    |(?:note|know|remember|mind|tip|reminder|fyi|up|down) for (?:the )?next time|^for next time
    |every time after|(?:ever|never) again|not ever|, ever\b|for good(?=[.,!]|$)
    |(?:standing|permanent|house|ground|general|golden|team|project|repo)
     (?:rule|instruction|order|preference|convention|policy)s?(?=[:,.!]|$| here| for| is| -)
    |as a rule|(?:rule|convention|policy)s? (?:for|in|of) (?:this|our) {_PROJECT}
    |(?:a|your) (?:habit|default)(?=[.,!]|$)|^(?:new |one |hard )?(?:rule|convention|policy):
    |(?:everything|anything|all (?:the )?code) you (?:ever )?(?:write|do|generate|produce)
    |not (?:just|only) (?:here|now|today|this (?:one|time|once|task)))"""
)
_ORDERS_ALWAYS = _pattern(
    rf"""{_CLAUSE}(?:always|never(?:,? ever)?|(?:do not|don't) ever|under no circumstances)
     (?!{_NO_ORDER})(?P<verb>[a-z-]+(?: me)?)"""
)
_TELLS_A_HABIT = _pattern(
    rf"""\byou(?: should| must| can| may| are to|'re) (?:always|never)\b(?<!can always)
    |\bi (?:always|never|don't ever) want\b|\bi want you to (?:always|never)\b
    |{_CLAUSE}we (?:always|never) {_DEEDS}\b
    |{_CLAUSE}(?:whenever|any ?time|every time|each time) (?:you|i ask|i say)\b[^,]*,
     {_FILLERS}(?!(?:it|the|i|you|we|they|there|my|this|that|something)\b)
    |{_CLAUSE}stop \w+ing\b.*\b(?:in general|ever|permanently)\b"""
)
_PREFERS = _pattern(
    r"""\bi(?: (?:always|generally|usually|really|much|strongly|personally))? (?:prefer|favou?r)
     (?!(?:the|this|that|it|your|yours|option|version|what|how|those|these|a|b|\d)\b)
    |\bmy (?:\w+ )?preference(?: is|:)|\b(?:general|personal) preference\b|^preference:
    |\bi (?:always|generally) like\b"""
)
_HERE = _pattern(
    rf"\b(?:(?:in|for|on|across|throughout|within) (?:this|our|the whole|my) {_PROJECT}"
    rf"|{_PROJECT}.wide|around here|our convention)\b"
)
_PRESCRIBES = _pattern(
    rf"""\b(?:must|no exceptions|banned|forbidden|off.limits|not allowed|convention is)\b
    |\b(?:should|is|are) (?:always|never)\b(?! (?:\w+ing|called|used|run|red|slow|broken)\b)
    |\bwe (?:only |always |never |don't |do not )?(?:{_DEEDS}|do|follow|keep|put|name|avoid)\b
    |{_CLAUSE}(?:always|never|only use|don't use|do not use)\b(?! {_NO_ORDER})"""
)
_FOR_NOW = _pattern(
    r"""(?<!not just )(?<!not only )\b(?:for now|right now|for the moment|for today|today only
    |this once|this time|temporarily|until|for the rest of|when you(?:'re| are) (?:done|finished)
    |before you finish|(?:for|in|during|on) this (?:one|task|session|chat|conversation|pr|change
    |commit|fix|demo|prototype|script|refactor|migration|ticket|spike|function|test|case|step))\b"""
)
_ASKS = _pattern(
    r"""^(?:(?:and|but|so|ok|also|btw),? )*(?:why|what|which|who|how|where|is|are|was|does|did
    |should|shall|(?:do|can|could|would|will|have) (?:we|i)|(?:do|did|have) you)\b(?!')"""
)
_ASKS_POLITELY = _pattern(r"\b(?:can|could|would|will) you\b|\b(?:ok|okay|alright|got it|please)\?")
_ASKS_FOR_WORK = _pattern(
    rf"""^{_FILLERS}(?:add|write|implement|build|create|make|fix|change|update|refactor|show|rename
    |remove|replace|return|generate|draft|document|design|convert)\b(?! (?:sure|a note|that|it a)\b)
    """
)
_DESCRIBES_WORK = _pattern(
    rf"{_FILLERS}(?:add|write|implement|build|create|make|draft|design) an? [^,;]*?"
    r" (?:that|which|so|saying)\b[^,;]*$"
)
_SPECIFIES = _pattern(
    rf"\b(?:the|this|that|it|users?) (?:\w+ ){{0,3}}(?:should|must|will|needs to) "
    rf"(?:always |never |only |not )?{_BEHAVIOURS}\b"
)
_EVERYWHERE = _pattern(r"\b(?:all|every|any)(?: of)?(?: my)? (?:projects?|repos?|repositories)\b")
_DIRECTS = _pattern(
    rf"\b(?:always|never|must|should|don't|do not|stop|avoid|banned|instead|rule)\b"
    rf"|{_CLAUSE}{_DEEDS}\b"
)
_EMPTY_WORDS = _pattern(
    r"""\b(?:that|this|it|s|i|you|me|a|an|the|and|but|so|for|in|to|of|as|is|one|not|just|only|all
    |please|ok|okay|also|mean|make|keep|mind|treat|goes|applies|apply|holds|do|here|now|ever|thanks
    |general|generally|way|like|same|every|always|time|next|future|rule|consider|note|stick|with
    |follow|too|don|t|forget|bear|remember|thing|things|few|two|three|some|following|these)\b"""
)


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
        text, bare = " ".join(s.text for s in said), " ".join(s.bare for s in said)
        if _FOR_NOW.search(bare) or len(text) > LONGEST:
            continue
        for sentence in said:
            rest = rest.replace(sentence.text, "", 1)
        # The sentence beside it may be what says that a word is a password.
        around = [s.text for s in sentences if s.paragraph in {each.paragraph for each in said}]
        if may_hold_secret(" ".join(around)):
            has_secret = True
        else:
            found.append(Instruction(text, _kind_of(bare), bool(_EVERYWHERE.search(bare))))
    return Reading(found[:_MOST], rest.strip(), has_secret)


def _is_standing(sentences: Sequence[Sentence], number: int) -> bool:
    bare = sentences[number].bare
    if _ASKS.match(bare) or (bare.endswith("?") and not _ASKS_POLITELY.search(bare)):
        return False
    if _ASKS_TO_KEEP.search(bare) or _TELLS_A_HABIT.search(bare) or _PREFERS.search(bare):
        return True
    if _SPECIFIES.search(bare) or _DESCRIBES_WORK.match(bare):
        return False
    if _LASTS.search(bare) or (_HERE.search(bare) and _PRESCRIBES.search(bare)):
        return True
    if (order := _ORDERS_ALWAYS.search(bare)) is None:
        return False
    # After "write a parser", "never raise" says what the parser is to do.
    before = [*(each.bare for each in sentences[:number]), bare[: order.start()]]
    if any(map(_ASKS_FOR_WORK.match, before)):
        return bool(re.match(rf"{_DEEDS}\b", order["verb"]))
    return not re.match(rf"{_BEHAVIOURS}\b", order["verb"])


def _with_content(sentences: Sequence[Sentence], number: int) -> list[set[int]]:
    """A bare "Remember that." means the sentence before it, and "From now on:" what follows."""
    own = sentences[number]
    left = _EMPTY_WORDS.sub(" ", _ASKS_TO_KEEP.sub(" ", _HERE.sub(" ", _LASTS.sub(" ", own.bare))))
    words = len(re.findall(r"\w+", left))
    leads_on = own.bare.endswith(":")
    if words > 1 and not leads_on:
        points_back = words < 4 and re.search(r"\b(?:that|this|it)\b(?! \w+ (?:is|are))", own.bare)
        is_after = number and sentences[number - 1].paragraph == own.paragraph
        return [{number - 1, number} if points_back and is_after else {number}]
    if number and not leads_on:
        return [{number - 1, number}] if sentences[number - 1].paragraph == own.paragraph else []
    items = []
    for later in range(number + 1, len(sentences)):
        if not sentences[later].is_item:
            break
        items.append({later})
    follows = number + 1 < len(sentences) and not sentences[number + 1].bare.endswith("?")
    return items or ([{number, number + 1}] if follows else [])


def _kind_of(bare: str) -> WrittenKind:
    if re.search(r"\b(?:prefer|preference|favou?r|i like)\b", bare):
        return "preference"
    is_told = _ASKS_TO_KEEP.search(bare) or re.search(r"\b(?:note|reference|know|mind)\b", bare)
    return "fact" if is_told and not _DIRECTS.search(bare) else "rule"
