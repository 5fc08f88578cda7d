"""What the tools have cost, by workspace. It is the user's data, so not in the cache."""

import contextlib
import logging
import math
import os
import sqlite3
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

_log = logging.getLogger(__name__)
FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS calls (
    root TEXT, period TEXT, tool TEXT, bucket INTEGER, calls INTEGER, chars INTEGER,
    PRIMARY KEY (root, period, tool, bucket)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS checkpoints (root TEXT PRIMARY KEY, at REAL) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""
_ADD = """
INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET calls = calls + excluded.calls, chars = chars + excluded.chars
"""
_ALL, _SINCE = "all", "since"
_OUTLINED, _NARROWED = "(file outlines)", "(narrow reads)"
_BUCKET_RATIO = 1.1
_FLUSH_SECONDS = 2.0
_FOLLOW_SECONDS = 600.0


class ToolUsage(Struct):
    tool: str
    calls: int
    chars: int
    p50_ms: float
    p95_ms: float


class Period(Struct):
    tools: list[ToolUsage]
    file_outlines: int
    followed_by_narrow_read: int


class Usage:
    def __init__(self, root: str, home: str) -> None:
        self._root, self._path = root, os.path.join(home, "data", "usage.sqlite")
        self._lock = threading.Lock()
        self._pending: dict[tuple[str, int], list[int]] = defaultdict(lambda: [0, 0])
        self._outlined: dict[str, float] = {}
        self._timer: threading.Timer | None = None

    def record(self, tool: str, chars: int = 0, seconds: float = 0) -> None:
        bucket = round(math.log(max(seconds * 1000, 0.1), _BUCKET_RATIO))
        with self._lock:
            totals = self._pending[tool, bucket]
            totals[:] = totals[0] + 1, totals[1] + chars
            if self._timer is None:
                self._timer = threading.Timer(_FLUSH_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def outlined(self, path: str) -> None:
        self._outlined[path] = time.monotonic()
        self.record(_OUTLINED)

    def was_read(self, path: str, narrowly: bool) -> None:
        since = time.monotonic() - self._outlined.pop(path, -math.inf)
        if narrowly and since < _FOLLOW_SECONDS:
            self.record(_NARROWED)

    def flush(self) -> None:
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
            self._timer = None
            rows = [
                (self._root, p, *key, *totals)
                for key, totals in self._pending.items()
                for p in (_ALL, _SINCE)
            ]
            try:
                if rows:
                    with self._open() as db:
                        db.executemany(_ADD, rows)
                self._pending.clear()
            except OSError as error:
                _log.warning("%s", error)

    def report(self) -> tuple[Period, Period | None, float]:
        """All time, the time since the checkpoint, and when that was. Raises OSError."""
        self.flush()
        with self._open() as db:
            query = "SELECT period, tool, bucket, calls, chars FROM calls WHERE root = ?"
            rows = db.execute(query, (self._root,)).fetchall()
            at = db.execute("SELECT at FROM checkpoints WHERE root = ?", (self._root,)).fetchone()
        whole, recent = (_period([row[1:] for row in rows if row[0] == p]) for p in (_ALL, _SINCE))
        return whole, recent if at else None, at[0] if at else 0

    def reset(self, everything: bool) -> None:
        self.flush()
        with self._open() as db:
            db.execute(
                "DELETE FROM calls WHERE root = ? AND (period = ? OR ?)",
                (self._root, _SINCE, everything),
            )
            db.execute("REPLACE INTO checkpoints VALUES (?, ?)", (self._root, time.time()))

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
        try:
            with contextlib.closing(sqlite3.connect(self._path, timeout=5)) as db, db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise OSError(f"{self._path} is from a newer lodemap; upgrade to use it")
                if version < FORMAT:
                    db.executescript(_SCHEMA)
                yield db
        except sqlite3.Error as error:
            raise OSError(f"{self._path}: {error}; move it away to start counting afresh") from None


def _period(rows: list[tuple[str, int, int, int]]) -> Period:
    latencies: dict[str, Counter[int]] = defaultdict(Counter)
    chars: Counter[str] = Counter()
    for tool, bucket, calls, size in rows:
        latencies[tool][bucket] += calls
        chars[tool] += size
    outlines, narrowed = (latencies.pop(key, Counter()).total() for key in (_OUTLINED, _NARROWED))
    tools = [
        ToolUsage(
            tool, counts.total(), chars[tool], _percentile(counts, 0.5), _percentile(counts, 0.95)
        )
        for tool, counts in latencies.items()
    ]
    return Period(sorted(tools, key=lambda each: (-each.chars, each.tool)), outlines, narrowed)


def _percentile(counts: Counter[int], share: float) -> float:
    left = share * counts.total()
    bucket = next(b for b in sorted(counts) if (left := left - counts[b]) <= 0)
    return round(_BUCKET_RATIO**bucket, 1)
