"""Tell notes where an edit moves their code.

Anchors find moved code by its content, but a move also mends that content: a package clause, an
import, a qualifier. So each is given the new place, and what its code looks like there. It keeps
the old ones too, for an undo and for other worktrees.
"""

from msgspec.structs import replace

from lodemap_index.api.refactor import EditPlan
from lodemap_memory.model import Anchor
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.code_digests import DigestCache
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.staleness import AnchorState
from lodemap_server.storage.notes.service import SHORT_TIMEOUT

_MOST_IMPRINTS = 10


def follow_moves(call: Call, plan: EditPlan) -> None:
    if not any(step.destination or step.moves for step in plan.steps):
        return
    context = NoteContext(call, SHORT_TIMEOUT)
    with context.recording("notes were not told of the move"):
        follower = _Follower(context, plan)
        anchors = [anchor for note in context.visible.notes for anchor in note.anchors]
        context.amend({id(old): new for old in anchors if (new := follower.amended(old)) != old})


class _Follower:
    def __init__(self, context: NoteContext, plan: EditPlan) -> None:
        self._context, self._plan = context, plan
        self._prefix = context.service.checkout.prefix
        self._unmoved, self._after = DigestCache(plan.imported.after), DigestCache(plan.after)
        self._origins = {file.origin for file in plan.files.values()}
        self._folders = {s.path: s.destination for s in plan.steps if s.moves and s.destination}

    def amended(self, anchor: Anchor) -> Anchor:
        known = [self._context.checker.local(p) for p, _ in [(anchor.path, ""), *anchor.followed]]
        if anchor.form != "folder" and self._origins.isdisjoint(known):
            return anchor
        placed = self._context.checker.place(anchor)
        if placed.state in ("gone", "unchecked"):
            return anchor
        path, name = self._folder(placed) if anchor.form == "folder" else self._place(placed)
        if not path:
            return anchor
        if (path, name) != (placed.path, placed.name):
            anchor = anchor.seen_at(self._prefix + path, name)
        if anchor.form in ("symbol", "file") and self._is_unedited(anchor, placed):
            words = [*anchor.imprint.split(), *self._after[path].imprint(name).split()]
            first, second, *later = [*dict.fromkeys(words), ""]
            kept = [first, second, *later[2 - _MOST_IMPRINTS :]]
            return replace(anchor, imprint=" ".join(filter(None, kept)))
        return anchor

    def _folder(self, placed: AnchorState) -> tuple[str, str]:
        for old, new in self._folders.items():
            if placed.path.startswith(f"{old}/"):
                return (new + placed.path.removeprefix(old)).rstrip("/"), ""
        return "", ""

    def _place(self, placed: AnchorState) -> tuple[str, str]:
        """The path is empty for code that goes."""
        if not placed.name:
            return self._plan.revision.follow(placed.path, -1)[0], ""
        symbol = self._context.checker.files[placed.path].symbols[placed.name][0]
        path, at = self._plan.revision.follow(placed.path, symbol.at)
        there = self._after[path].symbols if path else {}
        if placed.name in there:
            return path, placed.name
        names = (name for name, symbols in there.items() if any(s.at == at for s in symbols))
        is_renamed = any(step.renaming for step in self._plan.steps)
        return next(((path, name) for name in names if is_renamed), ("", ""))

    def _is_unedited(self, anchor: Anchor, placed: AnchorState) -> bool:
        """Whether the note would still hold if nothing moved."""
        file = self._unmoved[placed.path]
        is_there = not placed.name or placed.name in file.symbols
        return bool(anchor.imprint) and is_there and file.has_imprint(placed.name, anchor.imprint)
