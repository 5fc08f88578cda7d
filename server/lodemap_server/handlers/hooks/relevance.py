"""Whether a prompt is about this code. Silence costs an agent one call; noise can mislead it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodemap_index.api import paths
from lodemap_index.api.files import is_test_file
from lodemap_index.api.search import (
    IDENTIFIER,
    LONGEST_REPORT,
    SearchIndex,
    as_prose,
    read_report,
    spelled_out,
    terms_in,
    words_of,
)
from lodemap_index.api.types import Symbol
from lodemap_index.api.workspace import Query

_TALK = frozenset(
    terms_in(
        """about above actually add after again ahead all already also am another answer any
        anything approach aren around ask back bad before below best better both bug but can change
        check code codebase continue couldn current did didn different doesn doing don done down
        each else even ever every everything everywhere explain feature file find fine first fix
        get give go going good got great had happen having he hello help her here hey hi him his
        hmm idea implement instead intended isn issue just keep know last let like little ll look
        lot make many may maybe me mean meant might more most much must my need never next no not
        nothing now off ok okay once one only other out over please problem project re ready really
        refactor repo repository rest right run said same say second see seem she short should show
        since some something sorry start step still stop sure take tell test thank thing think
        those though through today tomorrow too touch try understand undo up us use ve very wait
        walk want wasn way well whatever whether without won write wrong yeah yes yet"""
    )
)
"""What people say to an agent, whatever the code is."""
_CHORE = re.compile(
    r"""\b(?:(?:pull|merge)\ requests? | (?:new|this|that|the|a|main|feature)\ branch
    | commit(?:\ (?:this|that|it|these|them|and|messages?)\b|$) | push\ (?:it|this|to)
    | (?:merge|the)\ conflicts | install\ (?:the\ )?dependencies
    | (?:re)?start\ the\ (?:server|app) | git\ \w+)\b""",
    re.IGNORECASE | re.VERBOSE,
)
"""Work around the code, in words that code uses too."""
_CUES = re.compile(
    "add|change|make|refactor|implement|fix|bug|wrong|doesn't|not|tests", re.IGNORECASE
)
"""Talk that tells `context` what kind of question it has."""
_PLAIN_WORD = re.compile(
    r""" "[^"\n]*" | `[^`\n]*` | (?<!\w)'[^'\n]*'(?!\w) | (?:Error|Exception):[^\n]* | \bTraceback.*
    | (?<!\S)([A-Za-z][a-z']*)(?=[,.?!]?(?:\s|$))""",
    re.VERBOSE | re.DOTALL,
)
"""Its group is a word that is neither quoted nor part of a name, a path or an error."""
_PATH = re.compile(r"[\w.@~/\\-]{0,300}[\w-]\.[A-Za-z]\w*")
_QUOTED = re.compile(r"`([^`\n]{1,80})`")
_MOST_NAMES = 12
_MOST_TERMS = 24
_JUDGED_LINES = 80
_FAMILIAR = 0.75
_CLOSE = 0.4


class FoundCode(NamedTuple):
    """A symbol that would be shown."""

    path: str
    name: str
    line: int
    end_line: int


class Topic:
    """The terms that could say what a prompt is about, and the files that use each.

    The docs do not count: a large manual has most words, and is close to most talk.
    """

    def __init__(self, search_index: SearchIndex, query: Query, prompt: str) -> None:
        self._search_index, self._query, self._prompt = search_index, query, prompt
        terms = terms_in(" ".join(spelled_out(prompt)))
        self._terms = [term for term in dict.fromkeys(terms) if term not in _TALK][:_MOST_TERMS]

    @property
    def may_fit(self) -> bool:
        """Whether most of its words occur in the code at all."""
        if not self._terms:
            return False
        corpus = self._search_index.corpus(self._query)
        chunks, terms = corpus.holding(self._terms)[0]
        known = set(terms[~corpus.is_prose[chunks]].tolist())
        return len(known) >= _FAMILIAR * len(self._terms)

    def fits(self, best: Sequence[FoundCode]) -> bool:
        if len(self._terms) == 1:
            return any(map(self._is_named_by, best))
        return any(map(self._shares_words_with, best)) or self._is_close_in_meaning()

    def _is_named_by(self, found: FoundCode) -> bool:
        """One word is enough if it is all that is asked, and a file's or a symbol's name."""
        stem = found.path.rpartition("/")[2].partition(".")[0]
        is_asked = re.fullmatch(
            r"(?:(?:how does|where is|what does|what is|fix|refactor) )?(?:the )?"
            r"(\w{4,})(?: (?:work|do|defined))?\W*",
            " ".join(self._prompt.lower().split()),
        )
        names = stem.lower(), found.name.lower()
        return is_asked is not None and is_asked[1] in names and not is_test_file(found.path)

    def _shares_words_with(self, found: FoundCode) -> bool:
        """One word in common is chance. A longer prompt has more chances, so it needs more."""
        terms, source = set(self._terms), self._query.snapshot.source(found.path)
        last = min(found.end_line, found.line + _JUDGED_LINES)
        body = source.text(source.offset(found.line, 1), source.offset(last + 1, 1))
        in_name = terms.intersection(terms_in(f"{found.path.rpartition('.')[0]} {found.name}"))
        anywhere = in_name | terms.intersection(terms_in(body))
        needed = 3 if len(terms) < 5 else min(4 + (len(terms) - 5) // 2, 8)
        is_enough = len(anywhere) > 1 and len(in_name) + len(anywhere) >= needed
        return is_enough and bool(in_name) and not is_test_file(found.path)

    def _is_close_in_meaning(self) -> bool:
        query, vectors = self._query, self._search_index.vectors
        if vectors is None or not query.snapshot.settings.uses_embeddings:
            return False
        words = as_prose(self._prompt[:2000])
        corpus = self._search_index.corpus(query)
        cosines = vectors.similarities(corpus, words).chunks
        return bool((cosines[~corpus.is_prose] >= _CLOSE).any())


def says_enough(prompt: str) -> bool:
    """A lone "continue" is all there in any note that has the word, yet asks for none."""
    terms = set(terms_in(prompt))
    return len(terms) > 1 or not terms <= _TALK


def subjects_in(prompt: str) -> int:
    """How many of its words are more than talk."""
    return len(set(terms_in(prompt)) - _TALK)


def declarations_in(query: Query, prompt: str) -> list[list[tuple[str, Symbol]]]:
    """For each name that it spells out and the code declares, the places that do."""
    found = [
        [
            (path, symbol)
            for path, outline in query.outlines(query.snapshot.mentioning(name)).items()
            for symbol in outline.named(name)
        ]
        for name in list(dict.fromkeys(_names_in(prompt)))[:_MOST_NAMES]
    ]
    return list(filter(None, found))


def files_in(query: Query, prompt: str) -> Iterator[str]:
    """The code files that it spells out, from any folder above them or by their name alone."""
    for given in _PATH.findall(prompt)[:_MOST_NAMES]:
        steps = given.lstrip("@").replace("\\", "/").split("/")
        endings = (paths.existing(query, "/".join(steps[n:])) for n in range(len(steps)))
        found = [path for path in endings if path] or [
            path for path in query.snapshot.code if path.endswith(f"/{'/'.join(steps)}")
        ]
        if found and found[0] in query.snapshot.entries and query.snapshot.language(found[0]):
            yield found[0]


def _names_in(prompt: str) -> Iterator[str]:
    """Those that are written as code, since most plain words are some symbol's name."""
    yield from (word for word in IDENTIFIER.findall(prompt) if words_of(word)[1:])
    yield from (word for text in _QUOTED.findall(prompt) for word in IDENTIFIER.findall(text)[-1:])
    yield from re.findall(r"\b(\w{3,80})\(\)", prompt)


def question_in(prompt: str) -> str:
    """Without a slash command's name, and without talk, whose rare words would steer a search."""
    if read_report(prompt).code:  # A pasted report is matched by its phrases too.
        return prompt[:LONGEST_REPORT]

    def kept(found: re.Match[str]) -> str:
        word = found[1]
        terms = set(terms_in(word)) if word else set()
        return "" if terms and terms <= _TALK and not _CUES.fullmatch(word) else found[0]

    task = _CHORE.sub(" ", re.sub(r"^\s*/[\w:-]+(?:\s+|$)", "", prompt))
    return _PLAIN_WORD.sub(kept, task).strip(" ,\n")[:LONGEST_REPORT]
