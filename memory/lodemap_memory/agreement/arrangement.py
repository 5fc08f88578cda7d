"""Put a list of notes in an order that a reader cannot be misled by."""

from collections.abc import Callable, Sequence

from lodemap_memory.agreement.peers import Peers
from lodemap_memory.model import Note


def groups(
    notes: Sequence[Note], peers: Peers, may_add: Callable[[Note], bool]
) -> list[list[Note]]:
    """Those that contradict or repeat each other, the newest first, in the order of their first.

    The newest note that contradicts one comes in, if it is not listed and `may_add` allows it.
    """
    listed = {note.id: note for note in notes}
    found: list[list[Note]] = []
    placed: set[str] = set()
    for first in notes:
        if first.id in placed:
            continue
        group, waiting = {first.id: first}, [first]
        while waiting:
            note = waiting.pop()
            links = peers.of(note)
            near = [listed[n.id] for each in links for n in each if n.id in listed]
            newer = [n for n in links.contradictions if peers.age_key(n) > peers.age_key(note)]
            for other in [*near, *[n for n in newer if may_add(n)][:1]]:
                if other.id not in group and other.id not in placed:
                    group[other.id] = other
                    waiting.append(other)
        placed |= group.keys()
        found.append(sorted(group.values(), key=peers.age_key, reverse=True))
    return found


def without_paraphrases(notes: Sequence[Note], peers: Peers) -> list[Note]:
    kept: dict[str, Note] = {}
    for note in notes:
        if not any(other.id in kept for other in peers.of(note).paraphrases):
            kept[note.id] = note
    return list(kept.values())
