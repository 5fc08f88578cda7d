"""How notes stand today. `status` and each view of the dashboard count by this alone."""

from collections import Counter
from collections.abc import Iterable

from lodemap_memory.model import Note
from lodemap_server.api.dashboard import Standing
from lodemap_server.handlers.notes.brief import pins_in_brief
from lodemap_server.handlers.notes.note_context import NoteContext


def standing(context: NoteContext, note: Note) -> Standing:
    state, _ = context.state(note)
    return "live" if state == "live" else "stale" if state == "stale" else "retired"


def by_state(context: NoteContext) -> dict[str, int]:
    """`stale` by the code or by feedback, and `active` for the other notes in use."""
    states = (context.state(note)[0] for note in context.visible.notes)
    return dict(Counter("active" if state == "live" else state for state in states))


def pins_left_out(context: NoteContext, notes: Iterable[Note]) -> dict[str, str]:
    """Those of them that are pinned, and that a default brief does not give; and why not."""
    pinned = [note for note in notes if note.pinned]
    given = pins_in_brief(context) if pinned else set()
    return {n.id: _why_left_out(context, n, given) for n in pinned if n.id not in given}


def _why_left_out(context: NoteContext, note: Note, given: set[str]) -> str:
    if not context.is_active(note):
        return "it is out of use"
    if note.id not in context.visible.by_id:
        return "it is of another branch"
    if not context.may_offer(note):
        return "the repository is not trusted"
    if any(other.id in given for other in context.links(note).paraphrases):
        return "another pin says the same"
    return "other notes fill a brief of the default size"
