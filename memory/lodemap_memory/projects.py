"""Which project a folder belongs to, by its path, remote and commits: nothing is written in it."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from lodemap_memory.model import new_id
from lodemap_memory.storage.store import text

HasCommit = Callable[[str], bool]

_MOST_TRACES = 100
_OWN = ascii(".")
"""The name in the trace of the folder itself."""


class ProjectLocation(Struct, omit_defaults=True):
    path: str
    """The same for all the worktrees of a repository."""
    is_git: bool = False
    old_commit: str = ""
    remote: str = ""
    traces: list[str] = []
    """The names, inodes and times of some of what is in the folder, which a move keeps."""


def match(
    db: sqlite3.Connection, place: ProjectLocation, has_commit: HasCommit
) -> tuple[str, ProjectLocation] | None:
    """The record of the same place or, failing that, of the same project somewhere else."""
    here = list(_recorded(db, "path = ?", place.path))
    # Sure signs come first, as two folders may have traded places.
    for project, old in here:
        if _is_same_folder(old, place, has_commit):
            return project, old
    elsewhere = list(_recorded(db, "path != ?", place.path))
    for project, old in elsewhere:
        if _is_same_folder(old, place, has_commit):
            return project, old
    for project, old in here:
        if _is_still(old, place, has_commit):
            return project, old
    for project, old in elsewhere:
        if _is_same_project(old, place, has_commit):
            return project, old
    return None


def record(db: sqlite3.Connection, place: ProjectLocation, has_commit: HasCommit) -> str:
    found = match(db, place, has_commit)
    project, old = found or (new_id("p"), place)
    if not os.path.exists(old.path):
        db.execute("DELETE FROM places WHERE path = ? AND project = ?", (old.path, project))
    if old.old_commit and (not place.is_git or has_commit(old.old_commit)):
        place = msgspec.structs.replace(place, old_commit=old.old_commit)
    if not old.old_commit and not place.old_commit and old.path == place.path:
        # This may be another folder, and the first must still find its notes where it has gone.
        traces = list(dict.fromkeys(place.traces + old.traces))[:_MOST_TRACES]
        place = msgspec.structs.replace(place, traces=traces)
    if found is None or old != place:
        row = place.path, project, time.time(), text(place)
        db.execute("REPLACE INTO places VALUES (?, ?, ?, ?)", row)
    return project


def _recorded(
    db: sqlite3.Connection, condition: str, path: str
) -> Iterator[tuple[str, ProjectLocation]]:
    query = f"SELECT project, body FROM places WHERE {condition} ORDER BY seen DESC"
    for project, body in db.execute(query, (path,)).fetchall():
        yield project, msgspec.json.decode(body, type=ProjectLocation)


def _is_same_folder(old: ProjectLocation, place: ProjectLocation, has_commit: HasCommit) -> bool:
    """A file keeps its trace when it moves to another project, so one trace alone is no proof."""
    shared = set(old.traces) & set(place.traces)
    if not shared:
        return False
    has_inode = not _own_inodes(old).isdisjoint(_own_inodes(place))
    if has_inode and old.path == place.path:
        return True
    has_history = not old.old_commit or (place.is_git and has_commit(old.old_commit))
    before, now = _names(old), _names(place)
    kept = len({_name_in(trace) for trace in shared} & before)
    has_most = 2 * kept > len(before) and 2 * kept >= len(now)
    if has_inode:  # That of a deleted folder is soon given to another.
        return has_history or has_most
    # A folder's contents may have been moved without the folder.
    return has_history and has_most and _is_given_up(old, is_one_file=kept == 1)


def _is_given_up(old: ProjectLocation, is_one_file: bool) -> bool:
    """Whether the folder is gone or replaced, or was emptied of more than a single file."""
    try:
        if str(os.stat(old.path).st_ino) not in _own_inodes(old):
            return True
        return not is_one_file and all(name.startswith(".") for name in os.listdir(old.path))
    except OSError:
        return True


def _names(place: ProjectLocation) -> set[str]:
    return {_name_in(trace) for trace in place.traces} - {_OWN, ascii(".git")}


def _own_inodes(place: ProjectLocation) -> set[str]:
    return {trace.split(" ")[-2] for trace in place.traces if _name_in(trace) == _OWN}


def _name_in(trace: str) -> str:
    return trace.rsplit(" ", 2)[0]


def _is_still(old: ProjectLocation, place: ProjectLocation, has_commit: HasCommit) -> bool:
    if not old.old_commit:
        return True
    if not place.is_git:  # With `.git` there but unreadable, nothing can be told.
        return os.path.exists(os.path.join(place.path, ".git"))
    return (bool(old.remote) and old.remote == place.remote) or has_commit(old.old_commit)


def _is_same_project(old: ProjectLocation, place: ProjectLocation, has_commit: HasCommit) -> bool:
    if place.remote and place.remote in (old.remote, old.path):
        return True
    # History alone is no proof: two projects that started from one template share it.
    has_moved = old.remote == place.remote and not os.path.exists(old.path)
    return has_moved and bool(old.old_commit) and place.is_git and has_commit(old.old_commit)
