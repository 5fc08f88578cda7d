"""A note's anchors after a change: others in their place, or one more or less."""

from msgspec.structs import replace

from lodemap_base.errors import Refusal, quoted
from lodemap_memory import procedures
from lodemap_memory.model import Anchor, Note
from lodemap_server.api.notes import ChangeRequest, label_of
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.remember import anchors_for


def changed_anchors(
    context: NoteContext, note: Note, request: ChangeRequest, is_rewritten: bool
) -> list[Anchor]:
    """`note` has its new text and its old anchors."""
    if (request.anchors or request.add_anchors) and note.scope == "global":
        raise Refusal(f"{note.id} is global, so it cannot be about this project's code")
    if request.anchors is not None and (request.add_anchors or request.remove_anchors):
        raise Refusal("replace the anchors, or add and remove some, but not both at once")
    if request.anchors is not None:
        return _replaced(context, note, request.anchors)
    removed = [each for target in request.remove_anchors for each in _meant(context, note, target)]
    anchors = [anchor for anchor in note.anchors if anchor not in removed]
    if is_rewritten:  # Whoever rewrites a note vouches for it against today's code.
        found = anchors_for(context, replace(note, text=procedures.wording(note)), [])
        anchors = context.corrected(replace(note, anchors=anchors), _but(context, found, removed))
    added = anchors_for(context, note, request.add_anchors) if request.add_anchors else []
    return _but(context, anchors, added) + added


def _replaced(context: NoteContext, note: Note, targets: list[str]) -> list[Anchor]:
    """A form sends back those that it showed, some of which cannot be looked up here."""
    absent = {
        label_of(placed): anchor
        for anchor, placed in zip(note.anchors, context.placed(note), strict=True)
        if placed.state in ("gone", "unchecked")
    }
    kept = [absent[target] for target in dict.fromkeys(targets) if target in absent]
    others = [target for target in targets if target not in absent]
    return kept + (anchors_for(context, note, others) if others or not kept else [])


def _meant(context: NoteContext, note: Note, target: str) -> list[Anchor]:
    """By the label that answers show, by a name, which need not exist now, or by any target."""
    pairs = list(zip(note.anchors, context.placed(note), strict=True))
    found = [anchor for anchor, placed in pairs if target == label_of(placed)]
    found = found or [a for a, placed in pairs if target and target in (placed.name, a.target)]
    try:
        wanted = [] if found else [context.anchoring.given(target, False)]
    except Refusal:
        wanted = []
    others = _but(context, note.anchors, wanted)
    if found := found or [anchor for anchor in note.anchors if anchor not in others]:
        return found
    labels = ", ".join(label_of(placed) for _, placed in pairs) or "none"
    raise Refusal(f"{note.id} has no anchor {quoted(target)}; it has {labels}")


def _but(context: NoteContext, anchors: list[Anchor], others: list[Anchor]) -> list[Anchor]:
    """Those that are not on the same code as one of the others."""
    taken = {label_of(context.checker.place(other)) for other in others}
    return [a for a in anchors if not taken or label_of(context.checker.place(a)) not in taken]
