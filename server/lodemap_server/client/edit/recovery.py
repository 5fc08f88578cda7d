"""Put back the files of a write that failed or was interrupted.

Much may have happened between a crash and its discovery. So a write is rolled back whole, and only
if each of its files is either as it was or provably as that write left it.
"""

import contextlib
import os
import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lodemap_base import filesystem
from lodemap_base.errors import Refusal
from lodemap_base.wording import counted
from lodemap_index.api import git
from lodemap_server.api.style import Style
from lodemap_server.client.edit.journal import Journal
from lodemap_server.storage import snapshot_store, working_files
from lodemap_server.storage.snapshot_paths import marker_of
from lodemap_server.storage.snapshot_store import SavedFile, SavedSnapshot, SnapshotStore, digest_of


class _Written(NamedTuple):
    before: SavedFile
    content: bytes | None


def after_crash(root: str) -> list[str]:
    """Under the `write_lock`. Returns what the user has to be told of each interrupted write."""
    with snapshot_store.opened(root) as snapshots:
        notices = []
        for each in [each for each in snapshots.all() if each.state == "writing"]:
            kept = snapshots.files(each.id)
            notices.append(
                f"a write was interrupted ({each.about}){_settle(root, snapshots, each)}"
            )
            _tidy(root, kept)
        remove_marker(root, snapshots)
    return notices


def after_failure(
    snapshots: SnapshotStore,
    journal: Journal,
    begun: Collection[str],
    partly_written: Collection[str],
) -> list[str]:
    """For the writer itself, which knows how far it came. Returns the files that differ still."""
    root, number = journal.root, journal.snapshot
    left, failed = [], False
    for kept in snapshots.files(number):
        try:
            full = working_files.located(root, kept.path)
            working_files.discard(working_files.staging_name(root, full, number))
            if kept.path not in begun or (now := _digest_at(full)) == kept.digest:
                continue
            is_partly_written = kept.path in partly_written
            if is_partly_written or (
                now == kept.written and journal.shows_written(kept.path, full)
            ):
                _put_back(root, snapshots, number, kept, in_place=is_partly_written)
            else:
                left.append(kept.path)
        except (OSError, Refusal) as error:
            if kept.path in begun:
                left.append(kept.path)
            failed = failed or isinstance(error, OSError)
    _tidy(root, snapshots.files(number))
    if not failed:  # Otherwise it stays open, and the next start tries again.
        with contextlib.suppress(sqlite3.Error):
            if left:
                snapshots.mark({number: "interrupted"})
            else:
                snapshots.remove([number])
            remove_marker(root, snapshots)
    return left


def _settle(root: str, snapshots: SnapshotStore, write: SavedSnapshot) -> str:
    """Decide what becomes of one write, and return the rest of the sentence that says so."""
    number, journal = write.id, Journal.read(root, write.id)
    kept = snapshots.files(number)
    folders = {os.path.dirname(os.path.join(root, each.path)) for each in kept}
    has_moved = journal.has_head_moved(folders)
    _discard_staged(root, number, kept, spares_tracked=has_moved)
    ours, others = _changed_files(journal, kept)
    if not ours and not others:
        snapshots.mark({number: "rolled back"})
        return ", and its files are as they were before it"
    if len(ours) == len(kept):
        snapshots.mark({number: "done"})
        return f", but had written all its files; `maintain undo` with id {number} takes it back"
    if others or has_moved:
        snapshots.mark({number: "interrupted"})
        why = (
            "HEAD has moved since"
            if has_moved and not journal.is_empty
            else f"{Style().some(others)} may have been changed since"
        )
        return (
            f", and may be half done. Nothing is put back, as {why}; `maintain restore` with"
            f" id {number} brings back all its files as they were before it"
        )
    held = [
        (SavedFile(old.path, old.mode, old.written, old.digest), content) for old, content in ours
    ]
    saved = snapshots.add("undo", f"roll back {number}, {write.about}", held, "done")
    try:
        for each, _ in ours:
            if not journal.shows_written(each.path, working_files.located(root, each.path)):
                raise Refusal(f"{each.path} has just changed")
            _put_back(root, snapshots, number, each, in_place=False)
    except (OSError, Refusal) as error:  # It stays open, and the next start tries again.
        return f", and could not be rolled back ({error}); snapshot {number} has the old text"
    snapshots.mark({number: "rolled back"})
    count = counted(len(ours), "file")
    return f", and is rolled back; snapshot {saved} has the {count} that it had written"


def _changed_files(journal: Journal, kept: Sequence[SavedFile]) -> tuple[list[_Written], list[str]]:
    """Those that the write left as they are, and the paths of the others."""
    ours, others = [], []
    for each in kept:
        try:
            content = working_files.found_at(
                full := working_files.located(journal.root, each.path)
            ).content
        except (OSError, Refusal):
            others.append(each.path)
            continue
        if (now := digest_of(content)) == each.digest:
            continue
        if now == each.written and journal.shows_written(each.path, full):
            ours.append(_Written(each, content))
        else:
            others.append(each.path)
    return ours, others


def _discard_staged(
    root: str, number: int, kept: Sequence[SavedFile], spares_tracked: bool
) -> None:
    """One that `git add -A` has swept into a commit is the user's now."""
    tracked: set[str] = set()
    if spares_tracked:
        with contextlib.suppress(git.GitFailed):
            tracked = {os.path.basename(path) for path in git.tracked(root)[0]}
    for each in kept:
        with contextlib.suppress(OSError, Refusal):
            staged = working_files.staging_name(
                root, working_files.located(root, each.path), number
            )
            if os.path.basename(staged) not in tracked:
                working_files.discard(staged)


def _tidy(root: str, kept: Sequence[SavedFile]) -> None:
    """A write that makes or removes files may have left folders with nothing in them."""
    paths = [each.path for each in kept if each.digest is None or each.written is None]
    working_files.remove_empty_folders(root, paths)


def _digest_at(full: str) -> bytes | None:
    return digest_of(working_files.found_at(full).content)


def _put_back(
    root: str, snapshots: SnapshotStore, number: int, kept: SavedFile, in_place: bool
) -> None:
    full = working_files.located(root, kept.path)
    staged = working_files.staging_name(root, full, number)
    if (content := snapshots.content(kept)) is None:
        filesystem.unlink(full)
        return
    try:
        if not in_place and working_files.stage(full, staged, content, kept.mode):
            filesystem.replace(staged, full)
            return
    except OSError:
        # A full disk may still hold the old text in the file's own blocks.
        working_files.discard(staged)
    working_files.overwrite(full, content)


def remove_marker(root: str, snapshots: SnapshotStore) -> None:
    if all(each.state != "writing" for each in snapshots.all()):
        with contextlib.suppress(OSError):
            filesystem.unlink(marker_of(root))
