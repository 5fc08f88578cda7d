"""Builds, runs and each test's record. This is the user's data: it is never thrown away."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import psutil

from lodemap_base import sqlite
from lodemap_verify import ids
from lodemap_verify.records import ACTIVE, Action, Attempt, Failure, Run

FORMAT = 1
KEPT_ATTEMPTS = 30
_KEPT_RUNS = 200
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs(
    id INTEGER PRIMARY KEY AUTOINCREMENT, action TEXT, request TEXT, run TEXT,
    pid INTEGER, born REAL, cancelled INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS tests(
    project TEXT, id TEXT, attempts TEXT, failure TEXT, PRIMARY KEY(project, id)) WITHOUT ROWID;
"""
_RUN = msgspec.json.Decoder(Run)
_ATTEMPTS = msgspec.json.Decoder(list[Attempt])
_FAILURE = msgspec.json.Decoder(Failure)


class UnusableHistory(Exception):
    """The message names the file, the cause and the next step."""


def _text(value: Any) -> str:
    return msgspec.json.encode(value).decode()


class RunHistory:
    """Each method is a transaction of its own, so any number of processes may share the file."""

    def __init__(self, path: str) -> None:
        self.path = path

    def begin(self, run: Run, request: str) -> tuple[Run, bool]:
        """The run, in this process's care, and True; or the same request's run if one is active."""
        with self._writing() as db:
            for (number,) in db.execute("SELECT id FROM runs WHERE request = ?", [request]):
                if (other := _run(db, number)) and other.status in ACTIVE:
                    return other, False
            values = run.action, request, os.getpid(), psutil.Process().create_time()
            insert = "INSERT INTO runs(action, request, pid, born) VALUES (?, ?, ?, ?)"
            run.id = db.execute(insert, values).lastrowid or 0
            db.execute("UPDATE runs SET run = ? WHERE id = ?", [_text(run), run.id])
            db.execute(
                "DELETE FROM runs WHERE action = ?1 AND id NOT IN"
                " (SELECT id FROM runs WHERE action = ?1 ORDER BY id DESC LIMIT ?2)",
                [run.action, _KEPT_RUNS],
            )
        return run, True

    def hand_over(self, number: int, pid: int) -> None:
        with self._writing() as db, contextlib.suppress(psutil.Error):
            born = psutil.Process(pid).create_time()
            db.execute("UPDATE runs SET pid = ?, born = ? WHERE id = ?", [pid, born, number])

    def save(self, run: Run, request: str) -> None:
        with self._writing() as db:
            values = _text(run), request, run.id
            db.execute("UPDATE runs SET run = ?, request = ? WHERE id = ?", values)

    def cancel(self, number: int) -> None:
        with self._writing() as db:
            db.execute("UPDATE runs SET cancelled = 1 WHERE id = ?", [number])

    def is_cancelled(self, number: int) -> bool:
        return bool(self._rows("SELECT 1 FROM runs WHERE id = ? AND cancelled", number))

    def run(self, number: int) -> Run | None:
        with self._reading() as db:
            return _run(db, number)

    def latest(self, action: Action, request: str | None = None) -> Run | None:
        select = "SELECT max(id) FROM runs WHERE action = ? AND request = coalesce(?, request)"
        return self.run(self._rows(select, action, request)[0][0] or 0)

    def record(
        self,
        project: str,
        attempts: Mapping[str, Sequence[Attempt]],
        failures: Sequence[Failure],
        settled: Sequence[str] | None,
    ) -> None:
        """`settled` are the ids whose earlier failures no longer stand; None means all."""
        failing = {failure.test: _text(failure) for failure in failures}
        over = {*(settled or ()), *attempts}
        around = {wider for test in attempts for wider in ids.enclosing(test)}
        with self._writing() as db:
            rows = db.execute("SELECT id, attempts, failure FROM tests WHERE project=?", [project])
            known = {}
            for test, earlier, failure in rows.fetchall():
                known[test] = earlier
                # A class or a file whose set-up failed is a failure until a test in it runs.
                if failure and (settled is None or ids.is_among(test, over) or test in around):
                    clear = "UPDATE tests SET failure = NULL WHERE project = ? AND id = ?"
                    db.execute(clear, [project, test])
            for test in attempts.keys() | failing.keys():
                record = [*_ATTEMPTS.decode(known.get(test, "[]")), *attempts.get(test, ())]
                row = project, test, _text(record[-KEPT_ATTEMPTS:]), failing.get(test)
                db.execute("REPLACE INTO tests VALUES (?, ?, ?, ?)", row)

    def failures(self) -> list[Failure]:
        """Those of the tests that failed when they last ran."""
        with self._reading() as db:
            rows = db.execute("SELECT failure FROM tests WHERE failure NOT NULL ORDER BY id")
            return [_FAILURE.decode(failure) for (failure,) in rows]

    def failing(self) -> set[str]:
        """The ids of those failures."""
        return {test for (test,) in self._rows("SELECT id FROM tests WHERE failure NOT NULL")}

    def troubled(self) -> dict[str, list[Attempt]]:
        """The records, oldest attempt first, that hold a failure."""
        with self._reading() as db:
            rows = db.execute("SELECT id, attempts FROM tests WHERE attempts LIKE '%[false,%'")
            return {test: _ATTEMPTS.decode(attempts) for test, attempts in rows}

    def _rows(self, select: str, *values: Any) -> list[Any]:
        with self._reading() as db:
            return db.execute(select, values).fetchall()

    def _reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        return self._opened(creates=False)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._opened(creates=True) as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    @contextlib.contextmanager
    def _opened(self, *, creates: bool) -> Iterator[sqlite3.Connection]:
        """Until there is a file, an empty database stands in for it."""
        try:
            if creates or os.path.exists(self.path):
                db = sqlite.connect(self.path, 30, autocommit=True)
            else:
                db = sqlite.in_memory()
            with contextlib.closing(db):
                sqlite.ensure_schema(db, _SCHEMA, FORMAT)
                yield db
        except sqlite.NewerFormat as newer:
            raise UnusableHistory(
                f"the run history {self.path} has format {newer.found}, and this lodemap reads"
                f" up to {FORMAT}; upgrade lodemap"
            ) from None
        except (OSError, sqlite3.Error, msgspec.DecodeError) as error:
            raise UnusableHistory(
                f"the run history {self.path} cannot be used: {error};"
                " make it writable or, to start a new one, move it away"
            ) from None


def _run(db: sqlite3.Connection, number: int) -> Run | None:
    select = "SELECT run, pid, born FROM runs WHERE id = ?"
    row = db.execute(select, [number]).fetchone()
    if row is None:
        return None
    run = _RUN.decode(row[0])
    if run.status in ACTIVE and not _is_alive(*row[1:]):
        # It may have finished in the meantime.
        run = _RUN.decode(db.execute(select, [number]).fetchone()[0])
        if run.status in ACTIVE:
            run.status, run.note = "tool error", "the process that ran it was killed; run it again"
    return run


def _is_alive(pid: int, born: float) -> bool:
    try:
        process = psutil.Process(pid)
        is_same = abs(process.create_time() - born) < 5
        return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
