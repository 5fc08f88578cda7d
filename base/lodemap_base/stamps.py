"""Tell from metadata alone that a file has not changed."""

import os
import time

Stamp = tuple[int, int, int, int]

MISSING: Stamp = (0, 0, -1, 0)
_FINE_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_000_000_000


def stamp_of(status: os.stat_result) -> Stamp:
    """On Windows `stat` gives the creation time as ctime, and `fstat` may give the change time."""
    changed = status.st_ctime_ns if os.name == "posix" else status.st_mtime_ns
    return status.st_mtime_ns, changed, status.st_size, status.st_ino % 2**63


def stamp_at(path: str) -> Stamp:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return MISSING


def settled(stamp: Stamp) -> Stamp | None:
    """The stamp, unless it is so recent that a write in the same clock tick would not alter it."""
    written = stamp[1]
    tick = _FINE_TICK_NS if written % 10_000_000 else _COARSE_TICK_NS
    return stamp if time.time_ns() - written > tick else None
