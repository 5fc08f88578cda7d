"""Rank notes for a query. A score is a sum, so that `explain` can show each part."""

import math
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from lodemap_memory.model import Note
from lodemap_memory.salience import salience
from lodemap_memory.search import adjacent_notes
from lodemap_memory.search.collection import Embedding, Meanings, Scores, Words
from lodemap_memory.search.terms import terms_in

MOST_RANKED = 100
_WORDS, _WORDS_POWER = 0.5, 1.5
_SUBSTANCE, _FULL_LENGTH = 0.08, 25
_LITERAL, _LONGEST_LITERAL = 0.3, 60
_NEAR, _SALIENCE = 0.08, 0.05
_CLEARLY = 0.3
"""This far above a strong match, salience counts in full."""
_FEEDBACK = 1.5
_UNLIKE, _ALIKE = 0.45, 0.5
"""Below the first cosine a past query is of another kind, and above the second of the same."""
_DOUBT = 0.1
"""A refusal needs this much more likeness: it hides a note, where a wrong `used` only adds one."""
_REFUSED = -0.6
"""Below this, the note was called irrelevant to much the same query."""
_STRONG, _STRONG_PER_DECADE, _FAINT = 0.28, 0.02, 0.05
_MOST_TERMS = 48


class Match(NamedTuple):
    note: Note
    score: float
    weak: bool
    parts: dict[str, float]

    @property
    def explanation(self) -> str:
        parts = [f"{name} {value:+.2f}" for name, value in self.parts.items() if abs(value) > 0.005]
        return f"score {self.score:.2f}: {', '.join(parts)}"


class Ranking(NamedTuple):
    matches: list[Match]
    unembedded: int
    """How many notes were compared by their words alone."""


class Ranker:
    """It keeps what it has worked out for as long as the notes' texts stay the same."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: Sequence[Note] = ()
        self._texts: list[str] = []
        self._terms: dict[str, list[str]] = {}
        self._words: Words | None = None
        self._meanings: Meanings | None = None
        self._links: Scores | None = None
        self._lessons: list[tuple[int, bool, str]] = []
        self._past_queries: Meanings | None = None

    def rank(
        self,
        notes: Sequence[Note],
        query: str,
        embedding: Embedding | None,
        wanted: Callable[[Note], bool],
        near: Collection[str],
        now: float,
    ) -> Ranking:
        """`notes` are in the order of saving, and `near` holds the ids of those on code in hand."""
        if not notes:
            return Ranking([], 0)
        with self._lock:
            self._follow(notes, embedding)
            parts = self._relevance(query, embedding)
            words, links, meanings = self._words, self._links, self._meanings
        assert words is not None
        said = parts["meaning"] + parts["words"] + parts["literal"]
        if links is not None:
            parts["thread"] = adjacent_notes.lent(said, links)
        parts["length"] = _SUBSTANCE * np.log(
            (np.minimum(words.lengths, _FULL_LENGTH) + 1) / (_FULL_LENGTH + 1)
        )
        # Among more notes, more come close by chance.
        strong = _STRONG + _STRONG_PER_DECADE * max(0, math.log10(len(notes) / 50))
        own = said + parts["feedback"]
        is_candidate = (np.maximum(said, own) + parts.get("thread", 0)) > _FAINT
        is_candidate |= parts["words"] > 0
        # Weak matches score much the same, so the notes that other tasks used would lead them all.
        fit = np.clip((own - strong) / _CLEARLY, 0, 1)
        matches: list[Match] = []
        for number in np.argsort(-sum(parts.values()), kind="stable"):
            note = notes[number]
            if is_candidate[number] and wanted(note):
                its = {name: float(scores[number]) for name, scores in parts.items()}
                its["near"] = _NEAR if note.id in near else 0
                its["salience"] = _SALIENCE * float(fit[number]) * math.log(salience(note, now))
                is_weak = bool(own[number] + its["near"] / 2 < strong) or its["feedback"] < _REFUSED
                matches.append(Match(note, sum(its.values()), is_weak, its))
                if len(matches) == 2 * MOST_RANKED:
                    break
        matches.sort(key=lambda match: -match.score)
        unembedded = int((~meanings.is_known).sum()) if meanings else len(notes)
        return Ranking(matches[:MOST_RANKED], unembedded)

    def _follow(self, notes: Sequence[Note], embedding: Embedding | None) -> None:
        if notes is not self._notes:
            self._notes, texts = notes, [_searchable(note) for note in notes]
            lessons = [
                (number, lesson.served, lesson.query)
                for number, note in enumerate(notes)
                for lesson in note.learning.lessons
            ]
            if lessons != self._lessons:
                self._lessons, self._past_queries = lessons, None
            if texts != self._texts:
                self._terms = {text: self._terms.get(text) or terms_in(text) for text in texts}
                self._texts, self._meanings = texts, None
                self._words = Words([self._terms[text] for text in texts])
        if embedding is None:
            self._meanings = self._past_queries = self._links = None
            return
        if not _is_complete(self._meanings, embedding):
            self._meanings = Meanings([note.prose for note in notes], embedding)
            self._links = adjacent_notes.cohesion(notes, self._meanings.vectors)
        if not _is_complete(self._past_queries, embedding):
            self._past_queries = Meanings([query for _, _, query in self._lessons], embedding)

    def _relevance(self, query: str, embedding: Embedding | None) -> dict[str, Scores]:
        assert self._words is not None
        terms = list(dict.fromkeys(terms_in(query)))[:_MOST_TERMS]
        shares = self._words.shares(terms)
        meaning, words, likeness = np.zeros_like(shares), shares, self._likeness_in_words(terms)
        if embedding and self._meanings and self._past_queries:
            vector = embedding.of_query(query)
            meaning = self._meanings.cosines(vector)
            words = np.where(self._meanings.is_known, _WORDS * shares**_WORDS_POWER, shares)
            past = self._past_queries
            likeness = np.where(past.is_known, past.cosines(vector), likeness)
        return {
            "meaning": meaning,
            "words": words,
            "literal": self._literal(query.strip()),
            "feedback": self._feedback(likeness, meaning),
        }

    def _literal(self, query: str) -> Scores:
        """`a.b`, `don't` and `NOT` mean themselves, whatever their terms are."""
        found = np.zeros(len(self._texts), np.float32)
        if 0 < len(query) <= _LONGEST_LITERAL:
            lowered = query.lower()
            whole = re.compile(rf"(?<![a-z0-9]){re.escape(lowered)}(?![a-z0-9])")
            for number, text in enumerate(self._texts):
                if lowered in text.lower() and whole.search(text.lower()):
                    found[number] = _LITERAL * (1 if query in text else 0.9)
        return found

    def _likeness_in_words(self, terms: list[str]) -> Scores:
        past = self._past_queries
        if past is not None and past.is_known.all():
            return np.zeros(len(self._lessons), np.float32)
        others = [set(terms_in(query)) for _, _, query in self._lessons]
        return np.array(
            [len(o.intersection(terms)) / (math.sqrt(len(o) * len(terms)) or 1) for o in others],
            np.float32,
        )

    def _feedback(self, likeness: Scores, meaning: Scores) -> Scores:
        """A verdict counts as far as this query is more like its query than like a note.

        For `irrelevant` that is the rated note. For `used` it is the closest of all, which a note
        that served another task should not overtake.
        """
        closest_note = meaning.max()
        rivals = [
            closest_note if served else meaning[number] + _DOUBT
            for number, served, _ in self._lessons
        ]
        kinship = np.maximum(likeness - np.clip(rivals, _UNLIKE, _ALIKE), 0)
        closest: dict[tuple[int, bool], float] = defaultdict(float)
        for position in np.flatnonzero(kinship):
            key = self._lessons[position][:2]
            closest[key] = max(closest[key], float(kinship[position]))
        found = np.zeros(len(self._texts), np.float32)
        for (number, served), weight in closest.items():
            if weight > closest.get((number, not served), 0):
                found[number] = _FEEDBACK * (weight if served else -weight)
        return found


def _is_complete(meanings: Meanings | None, embedding: Embedding) -> bool:
    return bool(meanings and meanings.embedding is embedding and meanings.is_known.all())


def _searchable(note: Note) -> str:
    places = [anchor.name or anchor.path for anchor in note.anchors if not anchor.found]
    return " ".join(filter(None, [note.title, note.text, *note.tags, *note.steps, *places]))
