"""Find a note's contradictions and paraphrases among the others, without comparing it with all.

Nothing of this is stored, so it holds alike for notes that are old, imported, edited or the team's.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from lodemap_memory.agreement.comparison import relation
from lodemap_memory.model import Note
from lodemap_memory.search.terms import terms_in

_RECORDS = ("episode", "procedure", "digest")
"""They tell what happened or what is there, and claim nothing."""
_LONGEST = 1000
"""A longer text is a document, of which one sentence says little."""
_MOST_PER_TERM = 200
_MOST_COMPARED = 12


class Links(NamedTuple):
    """Each list has the newest first."""

    contradictions: Sequence[Note] = ()
    paraphrases: Sequence[Note] = ()


def stated_at(note: Note) -> float:
    """To repeat or confirm a note is to say it anew."""
    return max(note.created, note.updated)


class Peers:
    """An index of notes by their terms, which follows them as they change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._followed: Sequence[Note] | None = None
        self._notes: dict[str, Note] = {}
        self._places: dict[str, int] = {}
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
        for term in _terms(note):
            self._holders[term][note.id] = None

    def _take_out(self, note: Note) -> None:
        self._links.clear()
        for term in _terms(note):
            self._holders[term].pop(note.id, None)

    def _compare(self, note: Note) -> Links:
        found: dict[str | None, list[Note]] = defaultdict(list)
        for other in sorted(self._closest(note), key=self.age_key, reverse=True):
            older, newer = sorted([note, other], key=self.age_key)
            found[relation(older.text, newer.text)].append(other)
        return Links(found["contradicts"], found["paraphrase"])

    def _closest(self, note: Note) -> list[Note]:
        """Those that share most terms with it. Of a common term's holders, the latest count."""
        shared: Counter[str] = Counter()
        for term in _terms(note):
            shared.update(islice(reversed(self._holders.get(term, {})), _MOST_PER_TERM))
        others = (self._notes[key] for key, _ in shared.most_common() if key != note.id)
        return list(islice((n for n in others if _can_meet(note, n)), _MOST_COMPARED))


def _terms(note: Note) -> list[str]:
    is_claim = note.status == "active" and note.kind not in _RECORDS and len(note.text) <= _LONGEST
    return list(dict.fromkeys(terms_in(note.text))) if is_claim else []


def _can_meet(one: Note, other: Note) -> bool:
    """What is said of other code, of another event or on another branch is another matter."""
    ours, theirs = ({a.target for a in note.anchors if not a.found} for note in (one, other))
    is_other_code = bool(ours and theirs) and ours.isdisjoint(theirs)
    is_other_event = None not in (one.occurred, other.occurred) and one.occurred != other.occurred
    is_other_branch = one.scope == other.scope == "branch" and one.branch != other.branch
    return not (is_other_code or is_other_event or is_other_branch)
