"""Feedback moves notes for tasks like the rated one, and for no others."""

import numpy as np
import pytest

from lodemap_memory.model import DAY, Learning, Lesson, Note
from lodemap_memory.search.ranking import Ranker

NOW = 400 * DAY


class Angles:
    """Each text has a given cosine with `query`, and else a direction of its own."""

    def __init__(self, **cosines):
        self.cosines = {"query": 1, **cosines}

    def of_query(self, text):
        vector, cosine = np.zeros(len(self.cosines)), self.cosines[text]
        vector[list(self.cosines).index(text)], vector[0] = (1 - cosine**2) ** 0.5, cosine
        return np.round(127 * vector).astype(np.int8).tobytes()

    def of_texts(self, texts):
        return [self.of_query(text) for text in texts]


def first(served, **cosines):
    """Of two old notes, when `rated` has just had a verdict for the query `past`."""
    learning = Learning(lessons=[Lesson("past", served)], uses=5 * served, last_used=NOW * served)
    notes = [
        Note(id="rated", text="rated", created=0, learning=learning),
        Note(id="other", text="other", created=0),
    ]
    ranking = Ranker().rank(notes, "query", Angles(**cosines), lambda _: True, (), NOW)
    return ranking.matches[0].note.id


@pytest.mark.parametrize(
    ("rated", "other", "past", "leader"),
    [
        (0.20, 0.22, 0.0, "other"),  # Use elsewhere does not put a weak match ahead,
        (0.60, 0.60, 0.0, "rated"),  # but it decides between two good ones.
        (0.20, 0.40, 0.8, "rated"),
        (0.35, 0.42, 0.43, "other"),  # The past task is hardly closer than the other note.
    ],
)
def test_a_used_note_leads_for_like_tasks(rated, other, past, leader):
    assert first(True, rated=rated, other=other, past=past) == leader


@pytest.mark.parametrize(("past", "leader"), [(0.4, "rated"), (0.7, "other")])
def test_an_irrelevant_note_keeps_its_place_for_a_task_that_is_only_somewhat_alike(past, leader):
    assert first(False, rated=0.31, other=0.27, past=past) == leader
