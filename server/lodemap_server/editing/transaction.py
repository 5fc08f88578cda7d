"""Write several files, all or none. Only a front end does this."""

import contextlib
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodemap_index.errors import Cancelled, Refusal, quoted
from lodemap_server.editing import files, store
from lodemap_server.editing.folder import marker_of, stem_of
from lodemap_server.editing.store import Kept, Kind, State, Store, digest_of

_log = logging.getLogger(__name__)
_PATIENCE = 45.0
_GLANCE = 0.02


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
def turn(root: str, cancelled: threading.Event, patience: float = _PATIENCE) -> Iterator[None]:
    """Wait until nobody else writes in this root, and finish off any writer that crashed."""
    path, deadline = f"{stem_of(root)}.lock", time.monotonic() + patience
    with contextlib.ExitStack() as stack:
        try:
            store.make_folder(root)
            # SQLite's lock is the system's on every platform, and holds between threads too.
            lock = stack.enter_context(contextlib.closing(sqlite3.connect(path, timeout=0)))
            while not _is_taken(lock):
                if time.monotonic() >= deadline:
                    raise _Busy(f"another edit in {root} is still running; ask again")
                if cancelled.wait(_GLANCE):
                    raise Cancelled
        except (OSError, sqlite3.Error) as error:
            raise Refusal(
                f"nothing is written without a snapshot, and {path} cannot be used ({error});"
                " set LODEMAP_HOME to a folder that can be written"
            ) from None
        if os.path.exists(marker_of(root)):
            _recover(root)
        yield


def _is_taken(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def recover_unless_busy(root: str) -> None:
    try:
        with turn(root, threading.Event(), patience=0):
            pass
    except _Busy:
        pass
    except Refusal as refusal:
        _log.warning("lodemap: %s", refusal)


def commit(
    root: str, kind: Kind, about: str, writes: Sequence[Write], undoes: int | None = None
) -> int:
    """Within a `turn`. Returns the snapshot of what was overwritten."""
    held = [_held(root, write) for write in writes]
    with store.opened(root) as snapshots:
        try:
            with open(marker_of(root), "wb"):
                pass
        except OSError as error:
            raise Refusal(f"{marker_of(root)} cannot be written: {error.strerror}") from None
        number = snapshots.add(kind, about, held, "writing")
        torn: list[str] = []
        try:
            _write_all(root, number, writes, [kept for kept, _ in held], torn)
            states: dict[int, State] = {undoes: "undone"} if undoes else {}
            snapshots.mark({**states, number: "done"})
        except BaseException as error:
            left = _roll_back(root, snapshots, number, torn, is_known=True)
            if isinstance(error, OSError | sqlite3.Error):
                raise Refusal(_failure(error, number, left)) from None
            raise
        # The files are written, whatever becomes of the tidying.
        with contextlib.suppress(OSError, sqlite3.Error):
            os.unlink(marker_of(root))
            snapshots.prune()
    return number


def _held(root: str, write: Write) -> tuple[Kept, bytes | None]:
    try:
        files.check_is_writable(root, write.path)
        content, mode = files.found_at(files.located(root, write.path))
    except OSError as error:
        raise Refusal(f"{quoted(write.path)} cannot be read: {error.strerror}") from None
    if digest_of(content) != write.expected:
        raise _changed(write.path)
    mode = write.mode if content is None else mode
    return Kept(write.path, mode, write.expected, digest_of(write.content)), content


def _changed(path: str) -> Changed:
    return Changed(f"{quoted(path)} keeps changing, so nothing is written; ask again")


def _write_all(
    root: str, number: int, writes: Sequence[Write], held: Sequence[Kept], torn: list[str]
) -> None:
    """All the new contents are on the disk before the first takes its place."""
    paths = [files.located(root, write.path) for write in writes]
    names = [files.staging_name(root, full, number) for full in paths]
    staged = []
    for write, kept, full, name in zip(writes, held, paths, names, strict=True):
        with _blaming(write.path):
            staged.append(
                write.content is not None and files.stage(full, name, write.content, kept.mode)
            )
    for write, full, name, is_staged in zip(writes, paths, names, staged, strict=True):
        with _blaming(write.path), files.folder_locked(full):
            if digest_of(files.found_at(full).content) != write.expected:
                raise _changed(write.path)
            if write.content is None:
                os.unlink(full)
            elif is_staged:
                os.replace(name, full)
            else:
                torn.append(write.path)
                files.overwrite(full, write.content)
                torn.pop()
    for folder in {os.path.dirname(full) for full in paths}:
        files.sync_folder(folder)


@contextlib.contextmanager
def _blaming(path: str) -> Iterator[None]:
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


def _recover(root: str) -> None:
    with store.opened(root) as snapshots:
        for each in snapshots.all():
            if each.state == "writing":
                left = _roll_back(root, snapshots, each.id, torn=(), is_known=False)
                rest = f", but for {', '.join(left)}; snapshot {each.id} has the old text"
                _log.warning(
                    "lodemap: a write was interrupted (%s), and is rolled back%s",
                    each.about,
                    rest * bool(left),
                )
        if all(each.state != "writing" for each in snapshots.all()):
            with contextlib.suppress(OSError):
                os.unlink(marker_of(root))


def _roll_back(
    root: str, snapshots: Store, number: int, torn: Sequence[str], is_known: bool
) -> list[str]:
    """Put back the files that hold what was written, and return those that differ still."""
    left, failed = [], False
    for kept in snapshots.files(number):
        try:
            if not _put_back(root, snapshots, number, kept, kept.path in torn):
                left.append(kept.path)
        except (OSError, Refusal) as error:
            left.append(kept.path)
            failed = failed or isinstance(error, OSError)
    # After a failure it stays open, and the next start tries again.
    with contextlib.suppress(OSError, sqlite3.Error):
        if not failed:
            if is_known and not left:
                snapshots.remove([number])
            else:
                snapshots.mark({number: "rolled back"})
            if is_known and all(each.state != "writing" for each in snapshots.all()):
                os.unlink(marker_of(root))
    return left


def _put_back(root: str, snapshots: Store, number: int, kept: Kept, is_torn: bool) -> bool:
    full = files.located(root, kept.path)
    staged = files.staging_name(root, full, number)
    files.discard(staged)
    now = digest_of(files.found_at(full).content)
    if now == kept.digest or (now != kept.written and not is_torn):
        return now == kept.digest
    if (content := snapshots.content(kept)) is None:
        os.unlink(full)
        return True
    try:
        if not is_torn and files.stage(full, staged, content, kept.mode):
            os.replace(staged, full)
            return True
    except OSError:
        files.discard(staged)  # A full disk may still hold the old text in the file's own blocks.
    files.overwrite(full, content)
    return True
