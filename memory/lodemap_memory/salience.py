"""How much a note stands out, whatever the query."""

import math

from lodemap_memory.model import DAY, Note

_HALF_LIVES = {"episode": 30 * DAY, "todo": 90 * DAY, "working": DAY}
_HALF_LIFE = 180 * DAY
_FLOOR = 0.05


def salience(note: Note, now: float) -> float:
    """1 for a new note. Use raises it, and time without use lowers it. Being shown does neither."""
    learning = note.learning
    strength = 1 + 0.4 * math.log1p(learning.uses + learning.repeats / 2)
    idle = max(0, now - max(note.created, note.updated, learning.last_used))
    # What has often served fades more slowly.
    half_life = _HALF_LIVES.get(note.kind, _HALF_LIFE) * strength
    freshness = 1.5 if note.pinned else math.pow(0.5, idle / half_life)
    helped, harmed = learning.effects.get("helped", 0), learning.effects.get("harmed", 0)
    effect = 2 * (helped + 1) / (helped + 2 * harmed + 2)
    return max(_FLOOR, strength * freshness * effect * (0.5 + note.confidence / 2))
