"""Tell notes where an edit moves or renames their code.

Anchors find such code by its content, but that may have changed since the note was made, and the
edit also mends it: a package clause, an import, a qualifier, a name. So each is given the new
place, and how its code looks there. It keeps the old ones too, for an undo and other worktrees.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from lodemap_index.api.refactor import EditPlan
from lodemap_index.api.text import needle
from lodemap_memory.model import Anchor, Note
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.code_digests import DigestCache, mentions_clues, short
from lodemap_server.handlers.notes.likeness import LikenessSearch
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.handlers.notes.staleness import AnchorState
from lodemap_server.storage.notes.service import SHORT_TIMEOUT

_MOST_IMPRINTS = 10


def follow_moves(call: Call, plan: EditPlan) -> None:
    if not any(step.destination or step.moves or step.renaming for step in plan.steps):
        return
    context = NoteContext(call, SHORT_TIMEOUT)
    with context.recording("notes were not told of the move"):
        follower = _Follower(context, plan)
        pairs = [
            (a, follower.amended(a, note)) for note in context.visible.notes for a in note.anchors
        ]
        context.amend({id(old): new for old, new in pairs if new != old})


class _Follower:
    def __init__(self, context: NoteContext, plan: EditPlan) -> None:
        self._context, self._plan = context, plan
        self._prefix = context.service.checkout.prefix
        self._unmoved, self._after = DigestCache(plan.imported.after), DigestCache(plan.after)
        self._search = LikenessSearch(self._after, self._prefix)
        self._origins = {file.origin for file in plan.files.values()}
        self._folders = {s.path: s.destination for s in plan.steps if s.moves and s.destination}
        self._renamings = [step.renaming for step in plan.steps if step.renaming]

    def amended(self, anchor: Anchor, note: Note) -> Anchor:
        if anchor.form != "folder" and not self._may_be_touched(anchor):
            return anchor
        checker = self._context.checker
        placed = checker.place(anchor)
        if placed.state in ("gone", "unchecked"):
            return anchor
        path, name = self._folder(placed) if anchor.form == "folder" else self._place(placed)
        if not path:
            return anchor
        if is_moved := (path, name) != (placed.path, placed.name):
            likeness = None
            if name and anchor.imprint:
                likeness = self._search.of(anchor, path, name, checker.is_guess(anchor, placed))
                # An undo brings it back to a place that may not be recorded yet.
                anchor = anchor.seen_at(self._prefix + placed.path, placed.name)
            anchor = anchor.seen_at(self._prefix + path, name, likeness)
        if anchor.form not in ("symbol", "file") or not anchor.imprint:
            return anchor
        # Nothing would tell the reader of a note on a caller that the name in it is out of date.
        may_be_renamed = is_moved or not self._names_what_is_renamed(note)
        if self._is_unedited(anchor, placed) or (may_be_renamed and self._is_only_renamed(placed)):
            words = [*anchor.imprint.split(), *self._after[path].imprint(name).split()]
            first, second, *later = [*dict.fromkeys(words), ""]
            kept = [first, second, *later[2 - _MOST_IMPRINTS :]]
            return replace(anchor, imprint=" ".join(filter(None, kept)))
        return anchor

    def _may_be_touched(self, anchor: Anchor) -> bool:
        checker, entries = self._context.checker, self._plan.before.snapshot.entries
        known = [(checker.local(path), name) for path, name in anchor.places]
        if any(path in self._origins for path, _ in known):
            return True
        # Its code may have come to one of the files since the note was last read.
        vocabularies = (entries[path].vocabulary for path in self._origins if path in entries)
        word = needle(short(anchor.name))
        return (
            bool(anchor.name)
            and any(word in each or mentions_clues(each, anchor) for each in vocabularies)
            and not any(checker.is_in_place(*place) for place in known)
        )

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
        names = (name for name, symbols in there.items() if any(s.at == at for s in symbols))
        name = next(names, placed.name) if self._renamings else placed.name
        return (path, name) if name in there else ("", "")

    def _is_unedited(self, anchor: Anchor, placed: AnchorState) -> bool:
        """Whether the note would still hold if nothing moved."""
        file = self._unmoved[placed.path]
        is_there = not placed.name or placed.name in file.symbols
        return is_there and file.has_imprint(placed.name, anchor.imprint)

    def _is_only_renamed(self, placed: AnchorState) -> bool:
        """Whether the note holds now, and the edit changes nothing in its code but names."""
        splices = sorted(s for each in self._renamings for s in each.splices.get(placed.path, ()))
        if placed.is_stale or not splices:
            return False
        before, drafted = self._context.checker.files[placed.path], self._unmoved[placed.path]
        if not placed.name:
            return _spliced(before.data, 0, len(before.data), splices) == drafted.data
        parts = [
            _spliced(before.data, s.start, s.end, splices) for s in before.symbols[placed.name]
        ]
        return b"\n".join(parts) in map(drafted.text, drafted.symbols)

    def _names_what_is_renamed(self, note: Note) -> bool:
        words = re.findall(r"[\w$]+", note.prose)
        return any(renaming.subject.name in words for renaming in self._renamings)


def _spliced(text: bytes, start: int, end: int, splices: Sequence[tuple[int, int, bytes]]) -> bytes:
    parts = []
    for first, last, new in splices:
        if start <= first and last <= end:
            parts += [text[start:first], new]
            start = last
    return b"".join([*parts, text[start:end]])
