"""Copy the store, bring a copy back, and take erased notes out of the copies."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Collection
from pathlib import Path

from lodemap_base import sqlite
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import DAY
from lodemap_memory.storage import notes, schema
from lodemap_memory.storage.store import NoteStore, connect, copy, verify

_DAILY_KEPT = 7


def listed(store: NoteStore) -> list[Path]:
    """Newest first."""
    return sorted(store.backups.glob("memory-*.sqlite"), key=os.path.getmtime, reverse=True)


def back_up(store: NoteStore, path: Path | None = None, label: str = "manual") -> Path:
    if not store.exists:
        raise StoreProblem("memory is empty, so there is nothing to back up")
    path = path or _unused(store.backups, f"memory-{label}")
    if os.path.lexists(path):
        raise StoreProblem(f"{path} exists; name a new file")
    store.check()
    with store.explaining():
        db = store.open()
    try:
        with contextlib.closing(db):
            copy(db, path)
    except (OSError, sqlite3.Error) as error:
        raise StoreProblem(f"the backup {path} cannot be written: {error}") from None
    return path


def rotate(store: NoteStore, now: float) -> None:
    """Keep a copy for each of the last days on which notes changed. Damage makes no copy."""
    with store.reading() as db:
        (revision,) = db.execute("SELECT coalesce(max(revision), 0) FROM notes").fetchone()
        is_same = revision == schema.mark(db, "revision backed up")
        if is_same or now < schema.mark(db, "backed up") + DAY:
            return
    back_up(store, label="daily")
    with store.writing() as db:
        schema.set_mark(db, "backed up", now)
        schema.set_mark(db, "revision backed up", revision)
        for path in [path for path in listed(store) if "-daily-" in path.name][_DAILY_KEPT:]:
            path.unlink(missing_ok=True)


def restore(store: NoteStore, path: Path | None) -> tuple[Path, Path | None]:
    """Returns the backup that was used, and where the store that it replaced is kept."""
    path = path or next((p for p in listed(store) if "-replaced-" not in p.name), None)
    if path is None:
        raise StoreProblem(f"there is no backup in {store.backups}; name a file to restore from")
    with contextlib.closing(_loaded(store, path)) as source, store.explaining():
        kept = _set_aside(store)
        if store.path.exists():
            with contextlib.closing(store.open()) as target:
                source.backup(target)
        else:
            # SQLite would play a journal that the lost store left into the new one.
            Path(f"{store.path}-journal").unlink(missing_ok=True)
            copy(source, store.path)
    return path, kept


def erase(store: NoteStore, ids: Collection[str]) -> list[Path]:
    """Returns the copies that may still hold them."""
    missed = list(store.backups.glob("damaged-*"))
    for path in listed(store):
        try:
            before = path.stat()
            with contextlib.closing(connect(path)) as db, db:
                store.checked_format(db, path)
                notes.erase(db, ids)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        except (OSError, sqlite3.Error, StoreProblem):
            missed.append(path)
    return missed


def compact(store: NoteStore) -> tuple[int, int]:
    """Returns the size in bytes, before and after."""
    if not store.exists:
        return 0, 0
    with store.explaining(), contextlib.closing(store.open()) as db:
        before = store.path.stat().st_size
        db.execute("VACUUM")
        return before, store.path.stat().st_size


def _loaded(store: NoteStore, path: Path) -> sqlite3.Connection:
    loaded = sqlite.in_memory()
    try:
        with contextlib.closing(connect(path)) as db:
            store.checked_format(db, path)
            verify(db)
            db.backup(loaded)
        schema.migrate(loaded)
        schema.set_mark(loaded, notes.EPOCH, time.time())
    except sqlite3.Error as error:
        raise StoreProblem(f"{path} is no usable backup ({error}); name another") from None
    return loaded


def _set_aside(store: NoteStore) -> Path | None:
    if not store.path.exists():
        return None
    try:
        store.check()
    except StoreProblem as problem:
        is_damaged = type(problem.__cause__) is sqlite3.DatabaseError
        if not is_damaged:
            raise
        store.backups.mkdir(0o700, exist_ok=True)
        kept = store.path.rename(_unused(store.backups, "damaged"))
        with contextlib.suppress(FileNotFoundError):
            os.rename(f"{store.path}-journal", f"{kept}-journal")
        return kept
    return back_up(store, label="replaced")


def _unused(folder: Path, stem: str) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    paths = (folder / f"{stem}-{stamp}{f'-{n}' if n else ''}.sqlite" for n in range(10_000))
    return next(path for path in paths if not path.exists())
