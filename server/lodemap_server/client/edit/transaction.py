"""Write several files, all or none. Only a client does this.

For example, a rename changes a.py and b.py:

1. `write_lock` takes the root's lock, and first settles any write that crashed (`recovery.py`).
2. The daemon plans. For each file it gives the new bytes, and the digest that they replace.
3. `commit` checks those digests, makes the root's marker file, and saves both old contents in a
   snapshot whose state is `writing`.
4. Each new content is written and synced beside its file. The marker, which is also the journal
   (`journal.py`), records the inode and the time of each.
5. Each file is checked once more, and its successor is renamed over it. A file with a hard link, or
   whose owner cannot be kept, is written in place.
6. The snapshot becomes `done`, and the marker goes. `maintain undo` goes back to that snapshot.

If b.py has changed by step 5, a.py is put back and `Changed` is raised, so the edit is planned
again. If the process dies between the two renames, the next client finds the marker. It puts a.py
back only if the journal shows that the file is still the one that step 4 wrote.
"""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodemap_base import filesystem
from lodemap_base.errors import Cancelled, Refusal, quoted
from lodemap_server.client.edit import recovery
from lodemap_server.client.edit.journal import Journal, identity_of
from lodemap_server.storage import snapshot_store, working_files
from lodemap_server.storage.snapshot_paths import marker_of, stem_of
from lodemap_server.storage.snapshot_store import Kind, SavedFile, State, digest_of
from lodemap_server.transport import locks

_TIMEOUT = 45.0


class Write(NamedTuple):
    path: str
    expected: bytes | None
    """The digest of what has to be there; None for no file."""
    content: bytes | None
    """None removes the file."""
    mode: int = 0o644
    """For a file that is new."""


class Changed(Refusal):
    """A file is not as expected, and nothing is written."""


class _Busy(Refusal):
    pass


@contextlib.contextmanager
def write_lock(
    root: str, cancelled: threading.Event, timeout: float = _TIMEOUT
) -> Iterator[list[str]]:
    """Wait until nobody else writes in this root. Yields what became of any writer that crashed."""
    path = f"{stem_of(root)}.lock"
    try:
        snapshot_store.make_folder(root)
        lock = locks.acquire(path, timeout, cancelled.is_set)
    except OSError as error:
        raise Refusal(
            f"nothing is written without a snapshot, and {path} cannot be used ({error});"
            " set LODEMAP_HOME to a folder that can be written"
        ) from None
    if lock is None and cancelled.is_set():
        raise Cancelled
    if lock is None:
        raise _Busy(f"another edit in {root} is still running; ask again")
    with lock:
        yield recovery.after_crash(root) if os.path.exists(marker_of(root)) else []


def recover_unless_busy(root: str) -> list[str]:
    """Returns what the user has to be told."""
    try:
        with write_lock(root, threading.Event(), timeout=0) as notices:
            return notices
    except _Busy:
        return []
    except Refusal as refusal:
        return [str(refusal)]


def commit(
    root: str, kind: Kind, about: str, writes: Sequence[Write], undoes: int | None = None
) -> int:
    """Under the `write_lock`. Returns the snapshot of what was overwritten."""
    held = [_read_original(root, write) for write in writes]
    with snapshot_store.opened(root) as snapshots:
        try:
            with open(marker_of(root), "ab"):
                pass
        except OSError as error:
            raise Refusal(f"{marker_of(root)} cannot be written: {error.strerror}") from None
        number = snapshots.add(kind, about, held, "writing")
        journal, begun, partly_written = Journal(root, number), set[str](), set[str]()
        try:
            _write_all(journal, writes, [kept for kept, _ in held], begun, partly_written)
            states: dict[int, State] = {undoes: "undone"} if undoes else {}
            snapshots.mark({**states, number: "done"})
        except BaseException as error:
            left = recovery.after_failure(snapshots, journal, begun, partly_written)
            if isinstance(error, OSError | sqlite3.Error):
                raise Refusal(_failure(error, number, left)) from None
            raise
        # The files are written, whatever becomes of the tidying.
        with contextlib.suppress(OSError, sqlite3.Error):
            recovery.remove_marker(root, snapshots)
            snapshots.prune()
    return number


def _read_original(root: str, write: Write) -> tuple[SavedFile, bytes | None]:
    try:
        working_files.check_is_writable(root, write.path)
        content, mode = working_files.found_at(working_files.located(root, write.path))
    except OSError as error:
        raise Refusal(f"{quoted(write.path)} cannot be read: {error.strerror}") from None
    if digest_of(content) != write.expected:
        raise _changed(write.path)
    mode = write.mode if content is None else mode
    return SavedFile(write.path, mode, write.expected, digest_of(write.content)), content


def _changed(path: str) -> Changed:
    return Changed(f"{quoted(path)} keeps changing, so nothing is written; ask again")


def _write_all(
    journal: Journal,
    writes: Sequence[Write],
    held: Sequence[SavedFile],
    begun: set[str],
    partly_written: set[str],
) -> None:
    """All the new contents are on the disk before the first takes its place."""
    root = journal.root
    paths = [working_files.located(root, write.path) for write in writes]
    names = [working_files.staging_name(root, full, journal.snapshot) for full in paths]
    folders, staged = {os.path.dirname(full) for full in paths}, {}
    for write, kept, full, name in zip(writes, held, paths, names, strict=True):
        with _errors_naming(write.path):
            if write.content is not None and working_files.stage(
                full, name, write.content, kept.mode
            ):
                staged[write.path] = identity_of(name)
    with _errors_naming(marker_of(root)):
        # A crash may come between a removal and any later record of it.
        journal.begin(folders, {**staged, **{w.path: [] for w in writes if w.content is None}})
    # Removals come last, so that a text which moves is always somewhere on the disk.
    for write, full, name in sorted(
        zip(writes, paths, names, strict=True), key=lambda each: each[0].content is None
    ):
        # A root inside this one, or another home, takes turns of its own.
        with _errors_naming(write.path), locks.folder_locked(os.path.dirname(full)):
            if digest_of(working_files.found_at(full).content) != write.expected:
                raise _changed(write.path)
            begun.add(write.path)
            if write.path in staged:
                filesystem.replace(name, full)
                continue
            if write.content is None:
                filesystem.unlink(full)
                continue
            partly_written.add(write.path)
            working_files.overwrite(full, write.content)
            journal.record(write.path, identity_of(full))
            partly_written.clear()
    for folder in folders:
        working_files.sync_folder(folder)
    working_files.remove_empty_folders(root, [w.path for w in writes if w.content is None])


@contextlib.contextmanager
def _errors_naming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), path) from None


def _failure(error: OSError | sqlite3.Error, number: int, left: Sequence[str]) -> str:
    if isinstance(error, OSError):
        cause = f"{quoted(str(error.filename))} could not be written ({error.strerror})"
    else:
        cause = f"the snapshot could not be saved ({error})"
    if not left:
        return f"{cause}, so every file is as it was; mend that, and ask again"
    return (
        f"{cause}, and {', '.join(left)} could not be put back; snapshot {number} has the old text"
    )
