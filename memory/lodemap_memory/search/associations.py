"""Notes that the query did not ask for, but that go with those that it found."""

from collections.abc import Callable, Sequence

from lodemap_memory.model import Note
from lodemap_memory.retrievals import RetrievedNote
from lodemap_memory.search.ranking import Match

_SEEDS = 3
_MOST_ASSOCIATED = 2


def with_associates(
    matches: Sequence[Match], notes: Sequence[Note], wanted: Callable[[Note], bool]
) -> list[RetrievedNote]:
    """The matches in order, with the associates of the best after the leading strong ones."""
    strong = [match.note for match in matches if not match.weak]
    reasons: dict[str, str] = {}
    places: dict[str, str] = {}
    served = {match.note.id for match in matches if match.parts["feedback"] > 0}
    for seed in reversed(strong[:_SEEDS]):
        reasons |= {
            key: f"{why}: {seed.id}"
            for key, why in seed.learning.related.items()
            # Like all feedback, having been used together counts only for like tasks.
            if why != "used together" or seed.id in served
        }
        places |= {a.target: seed.id for a in seed.anchors if a.form != "folder"}
    taken, associates = {note.id for note in strong}, []
    for note in reversed(notes) if reasons or places else ():
        shared = [places[a.target] for a in note.anchors if a.target in places]
        why = reasons.get(note.id) or (shared and f"same code: {shared[0]}")
        if why and note.id not in taken and wanted(note):
            associates.append(RetrievedNote(note.id, associated=why, explanation=why))
            if len(associates) == _MOST_ASSOCIATED:
                break
    added = {entry.id for entry in associates}
    entries = [
        RetrievedNote(match.note.id, match.weak, explanation=match.explanation)
        for match in matches
        if match.note.id not in added
    ]
    lead = next((n for n, entry in enumerate(entries) if entry.weak and n >= _SEEDS), len(entries))
    return [*entries[:lead], *associates, *entries[lead:]]
