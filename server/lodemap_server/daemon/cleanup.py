"""Delete what workspaces that are no longer opened, and killed processes, left in the home."""

import contextlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from lodemap_server.storage.home import home
from lodemap_server.transport import locks
from lodemap_server.transport.address import address_named

DAY = 86_400
_RUN_SECONDS, _CACHE_SECONDS, _SCRATCH_SECONDS = 7 * DAY, 30 * DAY, DAY
_COMPANION = re.compile(r"-(wal|shm|journal)$")


def collect() -> None:
    top = Path(home())
    for lock in top.glob("run/*.start"):
        with contextlib.suppress(OSError):
            _collect_daemon(lock.stem)
    for files in _databases(top / "cache"):
        _delete_if_older(files, _CACHE_SECONDS)
    for scratch in top.glob("data/**/.memory-*.new*"):
        _delete_if_older([scratch], _SCRATCH_SECONDS)


def _collect_daemon(name: str) -> None:
    address = address_named(name)
    files = address.socket, address.log, f"{address.log}.1", address.lock, address.start_lock
    if _is_older(files, _RUN_SECONDS):
        with contextlib.ExitStack() as stack:
            for path in address.start_lock, address.lock:
                if (lock := locks.acquire(path, 0)) is None:
                    return
                stack.enter_context(lock)
            _delete(files)


def _databases(folder: Path) -> Iterator[list[str]]:
    """Each file, together with those that SQLite keeps beside it."""
    for parent, _, names in os.walk(folder):
        groups = defaultdict(list)
        for name in set(names) - {".gitignore"}:
            groups[_COMPANION.sub("", name)].append(os.path.join(parent, name))
        yield from groups.values()


def _delete_if_older(files: Iterable[str | Path], seconds: float) -> None:
    if _is_older(files, seconds):
        _delete(files)


def _is_older(files: Iterable[str | Path], seconds: float) -> bool:
    for path in files:
        with contextlib.suppress(OSError):
            if time.time() - os.lstat(path).st_mtime < seconds:
                return False
    return True


def _delete(files: Iterable[str | Path]) -> None:
    for path in files:
        with contextlib.suppress(OSError):
            os.unlink(path)
