"""Find a note's contradictions and paraphrases among the others, without comparing it with all.

Nothing of this is stored, so it holds alike for notes that are old, imported, edited or the team's.
"""

import heapq
import math
import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from lodemap_memory.model import Note

_RECORDS = ("episode", "procedure", "digest")
"""They tell what happened or what is there, and claim nothing."""
_LONGEST = 1000
"""A longer text is a document, of which one sentence says little."""
_MOST_PER_TOPIC = 200
_MOST_READ = 96
"""The size, in topics, of the notes that one is compared with."""
_LEAST_SHARE, _PER_TOPIC = 0.1, 0.02
"""What they must share with it. Longer notes share more by chance."""


class Links(NamedTuple):
    """Each list has the newest first."""

    contradictions: Sequence[Note] = ()
    paraphrases: Sequence[Note] = ()


def stated_at(note: Note) -> float:
    """To repeat or confirm a note is to say it anew."""
    return max(note.created, note.updated)


class Peers:
    """An index of notes by their topics, which follows them as they change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._followed: Sequence[Note] | None = None
        self._notes: dict[str, Note] = {}
        self._places: dict[str, int] = {}
        self._sizes: dict[str, int] = {}
        self._holders: dict[str, dict[str, None]] = defaultdict(dict)
        self._links: dict[str, Links] = {}

    def follow(self, notes: Sequence[Note]) -> None:
        with self._lock:
            if notes is self._followed:
                return
            known = self._notes.get
            for note in [note for note in notes if known(note.id) is not note]:
                self._put(note)
            if len(self._notes) > len(notes):
                for key in self._notes.keys() - {note.id for note in notes}:
                    self._take_out(self._notes.pop(key))
            self._followed = notes

    def add(self, note: Note) -> None:
        """One that is being saved, for the rest of its batch. `follow` drops it if that fails."""
        with self._lock:
            self._put(note)
            self._followed = None

    def age_key(self, note: Note) -> tuple[float, int]:
        """Greater for the newer. The notes of one batch are as new as their order says."""
        return stated_at(note), self._places.get(note.id, len(self._places))

    def of(self, note: Note) -> Links:
        with self._lock:
            if self._notes.get(note.id) is not note:
                return self._compare(note)
            if note.id not in self._links:
                self._links[note.id] = self._compare(note)
            return self._links[note.id]

    def _put(self, note: Note) -> None:
        if (former := self._notes.get(note.id)) is not None:
            self._take_out(former)
        self._notes[note.id] = note
        self._places.setdefault(note.id, len(self._places))
        self._links.clear()
        self._sizes[note.id] = len(topics := _topics(note))
        for topic in topics:
            self._holders[topic][note.id] = None

    def _take_out(self, note: Note) -> None:
        self._links.clear()
        for topic in _topics(note):
            self._holders[topic].pop(note.id, None)

    def _compare(self, note: Note) -> Links:
        from lodemap_memory.agreement.comparison import relation

        found: dict[str | None, list[Note]] = defaultdict(list)
        for other in sorted(self.closest(note), key=self.age_key, reverse=True):
            older, newer = sorted([note, other], key=self.age_key)
            how = relation(older.text, newer.text)
            is_retitled = note.title.lower() not in ("", other.title.lower()) and bool(other.title)
            found[None if is_retitled and how == "paraphrase" else how].append(other)
        return Links(found["contradicts"], found["paraphrase"])

    def closest(self, note: Note) -> list[Note]:
        """Those that share most of its rarer topics. Of a topic's holders, the latest count."""
        shared: dict[str, float] = defaultdict(float)
        topics, whole = _topics(note), 0.0
        for topic in topics:
            holders = self._holders.get(topic, {})
            whole += (rarity := math.log(2 + len(self._notes) / (len(holders) + 1)))
            for key in islice(reversed(holders), _MOST_PER_TOPIC):
                shared[key] += rarity
        shared.pop(note.id, None)
        found, room = [], _MOST_READ
        for key in heapq.nlargest(_MOST_READ // 3, shared, key=shared.__getitem__):
            # A short note may be about just one clause of a long one.
            size = min(self._sizes[key], len(topics))
            least = (_LEAST_SHARE + _PER_TOPIC * min(size, 16)) * whole * size / len(topics)
            if room > 0 and shared[key] >= least and _can_meet(note, self._notes[key]):
                found.append(self._notes[key])
                room -= self._sizes[key]
        return found


def _topics(note: Note) -> list[str]:
    from lodemap_memory.agreement.topics import topics_in  # A project with no notes does without.

    is_claim = note.status == "active" and note.kind not in _RECORDS and len(note.text) <= _LONGEST
    return topics_in(note.text) if is_claim else []


def _can_meet(one: Note, other: Note) -> bool:
    """Other code, another event or another branch is another matter, and a plan is no claim."""
    ours, theirs = ({a.target for a in note.anchors if not a.found} for note in (one, other))
    is_other_code = bool(ours and theirs) and ours.isdisjoint(theirs)
    is_other_event = None not in (one.occurred, other.occurred) and one.occurred != other.occurred
    is_other_branch = one.scope == other.scope == "branch" and one.branch != other.branch
    is_plan = (one.kind == "todo") != (other.kind == "todo")
    return not (is_other_code or is_other_event or is_other_branch or is_plan)
