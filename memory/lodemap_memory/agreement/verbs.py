"""Find a clause's verb with no grammar, by the vocabulary and the words beside it."""

from itertools import pairwise

from lodemap_memory.agreement.words import Word

_ORDERS = ("use", "prefer", "keep", "put", "run", "write", "add", "make", "store", "call", "set")
_BEING = ("is", "are", "was", "were", "be", "been")
_PARTICIPLE_ENDS = ("ed", "en", "t", "un", "ld", "de", "ne", "wn")


def predicate_at(words: list[Word]) -> int | None:
    """Where the predicate starts. Most verbs are nouns too, so their neighbours decide."""
    guess = None
    opening = True
    for at, word in enumerate(words):
        if word.tag in ("reason", "condition") and not opening and words[0].tag != "condition":
            break
        is_denying_verb = word.tag == "negation" and (" " in word.text or _has_s(word.text))
        if word.tag == "auxiliary" or (is_denying_verb and at):
            return at if guess is None or at - guess < 3 or not _is_sure(words, guess) else guess
        is_better = guess is None or (not _is_sure(words, guess) and _is_sure(words, at))
        if is_better and word.tag == "word" and _could_be_verb(words, at, opening):
            guess = at
        opening = opening and word.tag in ("negation", "filler", "pronoun")
        opening = opening or (word.tag == "comma" and guess is None)
    return _unlikely_verb_at(words) if guess is None else guess


def main_verb(predicate: list[Word]) -> tuple[Word | None, bool]:
    """And whether it is passive. `It is slow` and `Avoid globals` have none."""
    follows_be = False
    has_verb = predicate[0].tag == "negation" and predicate[0].text not in ("not", "never")
    for word in predicate:
        if word.tag == "auxiliary":
            follows_be = word.text.split()[-1] in _BEING
        elif word.tag == "word" and not word.text.endswith("ly"):
            first = word.text.partition(" ")[0]
            is_known = word.entry.is_verb or first.endswith(("ed", "built", "shown"))
            if follows_be:
                is_verb = is_known and first.endswith(_PARTICIPLE_ENDS)
            else:
                is_verb = is_known or not has_verb
            return (word, follows_be) if is_verb and word.shape == "plain" else (None, False)
        elif word.tag not in ("negation", "filler", "word"):
            break
    return None, False


def _unlikely_verb_at(words: list[Word]) -> int | None:
    """A verb that does not agree with the word before it, or that the vocabulary lacks."""
    for at, (word, following) in enumerate(pairwise(words)):
        if word.tag != "word" or word.shape != "plain" or word.values:
            continue
        follows_noun = at > 0 and words[at - 1].tag == "word"
        if follows_noun and word.entry.is_verb and (following.tag != "word" or not word.term):
            return at
        is_agreed = follows_noun and _has_s(word.text) and not _has_s(words[at - 1].text)
        if is_agreed and following.tag in ("preposition", "order") and following.text != "of":
            return at
        if following.tag == "determiner" or (follows_noun and following.shape == "number"):
            return at
    return None


def _could_be_verb(words: list[Word], at: int, is_opening: bool) -> bool:
    word = words[at]
    if word.shape != "plain" or not (word.entry.is_verb or word.text.endswith("ed")):
        return False
    if word.text.endswith(("ing", "ion", "ions", "ment", "ments", "er", "ers", "ly")):
        return word.text.removesuffix("s") in ("prefer", "answer", "render", "deliver", "trigger")
    has_s = _has_s(word.text.partition(" ")[0])
    if is_opening:
        if word.text.endswith("ed"):  # `Exported files` is no order to export them.
            return at > 0 or len(words) == 1 or words[1].tag != "word"
        return not has_s or (at > 0 and words[at - 1].tag == "pronoun")
    last = next((w for w in reversed(words[:at]) if w.tag not in ("negation", "filler")), words[0])
    if last.tag not in ("word", "filler"):
        return False
    is_agreed = has_s != _has_s(last.text) or (has_s and last.shape != "plain")
    return is_agreed or word.text.endswith("ed")


def _has_s(text: str) -> bool:
    return text.endswith("s") and not text.endswith("ss")


def _is_sure(words: list[Word], at: int) -> bool:
    """`Build the image` starts with a verb, and `Build numbers come from CI` does not."""
    following = words[at + 1] if at + 1 < len(words) else None
    if at and words[at - 1].tag in ("pronoun", "negation", "filler"):
        return True
    if not words[at].term and (at or words[at].text in _ORDERS):
        return True
    return following is not None and (following.tag != "word" or following.shape != "plain")
