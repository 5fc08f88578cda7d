"""Look words and phrases up in `vocabulary.py` and `alternatives.py`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

from lodemap_base.stemming import stems
from lodemap_memory.agreement import alternatives, vocabulary

Tag = Literal[
    "word", "determiner", "pronoun", "auxiliary", "preposition", "condition", "exception",
    "reason", "break", "rejection", "negation", "filler", "comma", "and", "order",
]  # fmt: skip
LONGEST_PHRASE = 4
_UNSTEMMED = ("production", "container", "developer", "staging", "processor", "operation")
"""Their stems are other words."""

_GRAMMAR: dict[Tag, str] = {
    "determiner": vocabulary.DETERMINERS,
    "pronoun": vocabulary.PRONOUNS,
    "auxiliary": vocabulary.AUXILIARIES,
    "preposition": vocabulary.PREPOSITIONS,
    "condition": vocabulary.CONDITIONS,
    "exception": vocabulary.EXCEPTIONS,
    "reason": vocabulary.REASONS,
    "break": vocabulary.BREAKS,
    "rejection": vocabulary.REJECTIONS,
    "filler": f"{vocabulary.FILLERS}, {vocabulary.ADDITIONS}, now, anymore, any more, instead,"
    " these days, nowadays, from now on, only, sole, exclusively",
    "and": "and, or, nor",
    "order": "before, after, prior to, ahead of",
}


@dataclass(slots=True)
class Entry:
    term: str | None = None
    """What it counts as, if not as itself. Empty for nothing."""
    is_verb: bool = False
    is_many_valued: bool = False
    is_keeping: bool = False
    negates: bool = False
    values: dict[str, str] = field(default_factory=dict)
    """By dimension."""
    named_values: dict[str, str] = field(default_factory=dict)
    """Those that it has only when it is written as a name."""


@lru_cache(maxsize=1 << 14)
def key_of(phrase: str) -> str:
    words = phrase.lower().split()
    return " ".join(
        word.removesuffix("s") if word.removesuffix("s") in _UNSTEMMED else stem
        for word, stem in zip(words, stems(words), strict=True)
    )


def listed(text: str) -> list[str]:
    return [" ".join(each.split()) for each in text.split(",")]


def keys_of(text: str) -> frozenset[str]:
    return frozenset(map(key_of, listed(text)))


def _dimensions(table: str) -> Iterator[tuple[str, list[str]]]:
    for line in re.split(r"\n(?! )", table.strip()):
        name, _, values = line.partition(":")
        yield name, listed(values)


TOOLS = frozenset(name for name, _ in _dimensions(alternatives.TOOLS))
SETTINGS = frozenset(name for name, _ in _dimensions(alternatives.SETTINGS))
VAGUE = keys_of(vocabulary.VAGUE)
TAGS: dict[str, Tag] = {each: tag for tag, text in _GRAMMAR.items() for each in listed(text)}
"""By their spelling, since `using` is not `use`."""


@cache
def followers() -> frozenset[tuple[str, str]]:
    """The first two stems of each phrase."""
    phrases = (key.split() for key in (*entries(), *map(key_of, TAGS)))
    return frozenset((words[0], words[1]) for words in phrases if len(words) > 1)


@cache
def entries() -> dict[str, Entry]:
    """By `key_of`."""
    found: dict[str, Entry] = defaultdict(Entry)
    for verb in listed(f"{vocabulary.VERBS}, {vocabulary.LIGHT_VERBS}"):
        found[key_of(verb)].is_verb = True
    for verb in listed(vocabulary.LIGHT_VERBS):
        found[key_of(verb)].term = ""
    for verb in listed(vocabulary.MANY_VALUED):
        found[key_of(verb)].is_many_valued = True
    for verb in listed(vocabulary.KEEPING):
        found[key_of(verb)].is_keeping = True
    for group in listed(vocabulary.SYNONYMS):
        first, *others = group.split("/")
        for spelling in (first, *others):
            found[key_of(spelling)].term = key_of(first)
    for negation in listed(vocabulary.NEGATIONS):
        found[key_of(negation)] = Entry("", negates=True)
    for pair in listed(vocabulary.NEGATIVES):
        word, denied = map(key_of, pair.split("="))
        term = found[denied].term
        found[word] = Entry(denied if term is None else term, negates=True)
    tables = (
        *(alternatives.TOOLS, alternatives.CONVENTIONS, alternatives.OPPOSITES),
        *(alternatives.PLACES, alternatives.SETTINGS),
    )
    for dimension, values in (line for table in tables for line in _dimensions(table)):
        for value in values:
            name = key_of(value.partition("/")[0])
            for spelling in value.split("/"):
                entry = found[key_of(spelling)]
                (entry.named_values if spelling[0].isupper() else entry.values)[dimension] = name
    return dict(found)
