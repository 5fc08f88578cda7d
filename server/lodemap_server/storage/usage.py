"""What the tools have cost, by workspace. It is the user's data, so not in the cache."""

import contextlib
import logging
import math
import os
import sqlite3
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from lodemap_base import sqlite
from lodemap_index.api.files import Entry
from lodemap_server.api.usage import Period, ToolUsage
from lodemap_server.storage.working_files import STAGED

_log = logging.getLogger(__name__)
FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS calls (
    root TEXT, period TEXT, tool TEXT, bucket INTEGER, calls INTEGER, chars INTEGER,
    PRIMARY KEY (root, period, tool, bucket)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS checkpoints (root TEXT PRIMARY KEY, at REAL) WITHOUT ROWID;
"""
# Older versions leave these alone, so they need no format of their own.
_EDITING_SCHEMA = """
CREATE TABLE IF NOT EXISTS counts (
    root TEXT, period TEXT, name TEXT, count INTEGER, PRIMARY KEY (root, period, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS changed (
    root TEXT, period TEXT, path TEXT, PRIMARY KEY (root, period, path)
) WITHOUT ROWID;
"""
_COUNT = """
INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count
"""
_ADD = """
INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
SET calls = calls + excluded.calls, chars = chars + excluded.chars
"""
_CHANGED = "SELECT count(*) FROM changed WHERE root = ? AND period = ?"
MOST_CHANGED = 100_000
_ALL, _SINCE = "all", "since"
_OUTLINED, _NARROWED = "(file outlines)", "(narrow reads)"
_BUCKET_RATIO = 1.1
_FLUSH_SECONDS = 2.0
_FOLLOW_SECONDS = 600.0
_WRITE_SECONDS = 30.0
_CHECKS = ("references", "graph", "impact", "check")


class Usage:
    def __init__(self, root: str, home: str) -> None:
        self._root, self._path = root, os.path.join(home, "data", "usage.sqlite")
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._calls: Counter[tuple[str, int]] = Counter()
        self._chars: Counter[tuple[str, int]] = Counter()
        self._outlined: dict[str, float] = {}
        self._counts: Counter[str] = Counter()
        self._changed: set[str] = set()
        self._checks: deque[float] = deque(maxlen=1000)
        self._expected: dict[str, float] = {}
        self._timer: threading.Timer | None = None

    def record(self, tool: str, chars: int = 0, seconds: float = 0) -> None:
        bucket = round(math.log(max(seconds * 1000, 0.1), _BUCKET_RATIO))
        with self._lock:
            self._calls[tool, bucket] += 1
            self._chars[tool, bucket] += chars
            self._flush_soon()
        self.consulted(tool)

    def consulted(self, tool: str) -> None:
        if tool in _CHECKS:
            self.checked()

    def checked(self) -> None:
        """Someone has asked what a change would affect."""
        with self._lock:
            self._checks.append(time.monotonic())

    def edited(self, symbols: int) -> None:
        with self._lock:
            checks = sum(time.monotonic() - at < _FOLLOW_SECONDS for at in self._checks)
            self._checks.clear()
            self._counts.update(
                symbols_edited=symbols,
                edits=1,
                edits_after_a_check=min(checks, 1),
                checks_before_editing=checks,
            )
            self._flush_soon()

    def expect(self, paths: Iterable[str]) -> None:
        """The next change to each of these files is lodemap's own."""
        with self._lock:
            self._expected.update(dict.fromkeys(paths, time.monotonic()))

    def compare(self, before: Mapping[str, Entry], after: Mapping[str, Entry]) -> None:
        paths = [
            path for path, e in after.items() if (old := before.get(path)) is not e and old != e
        ]
        with self._lock:
            for path in *paths, *(before.keys() - after.keys()):
                since = time.monotonic() - self._expected.pop(path, -math.inf)
                if (
                    since > _WRITE_SECONDS
                    and STAGED not in path
                    and len(self._changed) < MOST_CHANGED
                ):
                    self._changed.add(path)
                    self._flush_soon()

    def _flush_soon(self) -> None:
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
        """Requests go on while it waits for the disk. What cannot be written waits for the next."""
        with self._flushing:
            with self._lock:
                if self._timer is not None:
                    self._timer.cancel()
                self._timer = None
                self._forget_old_paths()
                calls, counts, changed = self._calls.copy(), self._counts.copy(), set(self._changed)
                chars = self._chars.copy()
            try:
                if calls or counts or changed:
                    self._write(
                        [(*key, n, chars[key]) for key, n in calls.items()], counts, changed
                    )
            except OSError as error:
                _log.warning("%s", error)
                return
            with self._lock:
                self._calls -= calls
                self._chars -= chars
                self._counts -= counts
                self._changed -= changed

    def _forget_old_paths(self) -> None:
        oldest = time.monotonic() - _FOLLOW_SECONDS
        for times in self._outlined, self._expected:
            for path in [path for path, at in list(times.items()) if at < oldest]:
                times.pop(path, None)

    def _write(
        self, calls: list[tuple[str, int, int, int]], counts: Counter[str], changed: set[str]
    ) -> None:
        with self._open() as db:
            for key in (self._root, _ALL), (self._root, _SINCE):
                db.executemany(_ADD, [(*key, *row) for row in calls])
                db.executemany(_COUNT, [(*key, *count) for count in counts.items()])
                room = MOST_CHANGED - db.execute(_CHANGED, key).fetchone()[0] if changed else 0
                rows = [(*key, path) for path in islice(changed, max(0, room))]
                db.executemany("REPLACE INTO changed VALUES (?, ?, ?)", rows)

    def report(self) -> tuple[Period, Period | None, float]:
        """All time, the time since the checkpoint, and when that was. Raises OSError."""
        self.flush()
        with self._open() as db:
            whole, recent = (_period(db, self._root, period) for period in (_ALL, _SINCE))
            at = db.execute("SELECT at FROM checkpoints WHERE root = ?", (self._root,)).fetchone()
        return whole, recent if at else None, at[0] if at else 0

    def reset(self, everything: bool) -> None:
        self.flush()
        with self._open() as db:
            for table in "calls", "counts", "changed":
                db.execute(
                    f"DELETE FROM {table} WHERE root = ? AND (period = ? OR ?)",
                    (self._root, _SINCE, everything),
                )
            db.execute("REPLACE INTO checkpoints VALUES (?, ?)", (self._root, time.time()))

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with contextlib.closing(sqlite.connect(self._path, timeout=5)) as db, db:
                sqlite.ensure_schema(db, _SCHEMA, FORMAT)
                db.executescript(_EDITING_SCHEMA)
                yield db
        except sqlite.NewerFormat:
            raise OSError(f"{self._path} is from a newer lodemap; upgrade to use it") from None
        except sqlite3.Error as error:
            advice = "make room there or, if it is damaged, move it away to count afresh"
            raise OSError(f"{self._path}: {error}; {advice}") from None


def _period(db: sqlite3.Connection, root: str, period: str) -> Period:
    def rows(columns: str, table: str) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM {table} WHERE root = ? AND period = ?"
        return db.execute(query, (root, period))

    latencies: dict[str, Counter[int]] = defaultdict(Counter)
    chars: Counter[str] = Counter()
    for tool, bucket, calls, size in rows("tool, bucket, calls, chars", "calls"):
        latencies[tool][bucket] += calls
        chars[tool] += size
    outlines, narrowed = (latencies.pop(key, Counter()).total() for key in (_OUTLINED, _NARROWED))
    tools = [
        ToolUsage(
            tool, counts.total(), chars[tool], _percentile(counts, 0.5), _percentile(counts, 0.95)
        )
        for tool, counts in latencies.items()
    ]
    editing = {n: c for n, c in rows("name, count", "counts") if n in Period.__struct_fields__}
    (editing["files_changed_outside"],) = db.execute(_CHANGED, (root, period)).fetchone()
    tools.sort(key=lambda each: (-each.chars, each.tool))
    return Period(tools, outlines, narrowed, **editing)


def _percentile(counts: Counter[int], share: float) -> float:
    left = share * counts.total()
    bucket = next(b for b in sorted(counts) if (left := left - counts[b]) <= 0)
    return round(_BUCKET_RATIO**bucket, 1)
