"""Follow a note to its branch's new name."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from lodemap_memory.model import Note


class Rename(NamedTuple):
    second: int
    old: str
    current: str
    """What the branch is called today, after any further renames."""


def current_branch(note: Note, renames: Sequence[Rename], existing: Collection[str]) -> str:
    """A name that was given up may have gone to another branch since, with notes of its own."""
    named = note.branch_named or note.created
    for rename in sorted(renames):
        # Git counts whole seconds, so within that second the name's being free has to decide.
        is_before = named < rename.second + (0 if note.branch in existing else 1)
        if rename.old == note.branch and is_before:
            return rename.current
    return note.branch


def name_in_this_clone(note: Note, existing: Collection[str]) -> str:
    """Clones share their notes, but each renames its own branches."""
    names = [note.branch, *note.former_branches]
    return next((name for name in names if name in existing), note.branch)
