"""The process that carries out one build or test run, in the caller's environment.

It outlives a caller that has been given the run's id. Until then, it ends when the caller does.
"""

import hashlib
import os
import signal
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import get_args

import msgspec

from lodemap_base.processes import take_input
from lodemap_base.stamps import MISSING, stamp_at
from lodemap_index.api.files import digest_of, read_bytes
from lodemap_index.api.text import NotText, decode
from lodemap_server.api.check_plan import CheckJob, ProjectTask
from lodemap_server.client.check.environment import environment_of
from lodemap_server.storage import run_store
from lodemap_verify import build, coverage_store
from lodemap_verify.events import Ended, Event, Listener, Printed
from lodemap_verify.history import RunHistory
from lodemap_verify.process import Stopped
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.records import Attempt, Part, Status
from lodemap_verify.run_tests import Tested, run_tests
from lodemap_verify.runners.registry import RUNNERS
from lodemap_verify.runners.runner import RunRequest

DETACH = b"detach\n"

_SHORTEST_PAUSE = 0.25
_JUST_NOW_NS = 120 * 10**9
_MOST_SHOWN = 4_000_000
_MOST_NOT_LOADED = 50


def text_on_disk(root: str, path: str) -> bytes | None:
    try:
        return decode(read_bytes(os.path.join(root, path))[1] or b"")
    except (OSError, NotText):
        return None


def _stamp(root: str, path: str) -> tuple[int, ...]:
    stamp = stamp_at(os.path.join(root, path))
    return () if stamp == MISSING else stamp


def directory_of(
    job: CheckJob,
    task: ProjectTask,
    scratch: str,
    watch: Callable[[], None],
    listener: Listener | None = None,
) -> ProjectDir:
    def read(path: str) -> str:
        return ((path in job.plan.digests and text_on_disk(job.root, path)) or b"").decode()

    is_trusted, cache = job.plan.is_trusted, run_store.builds_path(job.root)
    return ProjectDir(
        job.root,
        task.project,
        task.files,
        read,
        scratch,
        watch,
        listener,
        is_trusted,
        cache,
        environment=environment_of(job.root, task.project, job.plan.environments),
    )


def lacking_a_checker(job: CheckJob) -> list[ProjectTask]:
    directories = [(task, directory_of(job, task, "", lambda: None)) for task in job.plan.tasks]
    return [task for task, directory in directories if not build.usable_builder(directory)]


def request_of(job: CheckJob) -> str:
    """The same for two jobs that would do the same work."""
    asked: list[object] = [job.plan.inputs, job.action, job.retries, job.plan.is_trusted]
    for task in job.plan.tasks:
        asked += task.project, task.tests, task.coverage, task.unparsed, task.names
        if job.action == "build":
            asked.append(build.toolchain(directory_of(job, task, "", lambda: None)))
    return hashlib.sha256(msgspec.msgpack.encode(asked)).hexdigest()[:32]


class _Watch:
    def __init__(self, job: CheckJob, history: RunHistory) -> None:
        self._job, self._history = job, history
        self._deadline = time.monotonic() + job.timeout
        self._next_look = 0.0
        self.abandoned = threading.Event()
        stamps = {p: _stamp(job.root, p) for task in job.plan.tasks for p in task.watched}
        recently = time.time_ns() - _JUST_NOW_NS
        self._stamps = {p: s if s and s[1] < recently else None for p, s in stamps.items()}
        """None where the file may have changed since it was planned for."""

    def __call__(self) -> None:
        if self.abandoned.is_set():
            raise Stopped("cancelled")
        if (now := time.monotonic()) > self._deadline:
            raise Stopped("timed out", "raise `timeout` if it needs longer")
        if now > self._next_look:
            self.look()
            self._next_look = now + max(_SHORTEST_PAUSE, 20 * (time.monotonic() - now))

    def look(self) -> None:
        if self._history.is_cancelled(self._job.run.id):
            raise Stopped("cancelled")
        for path, known in self._stamps.items():
            if (stamp := _stamp(self._job.root, path)) != known:
                text = text_on_disk(self._job.root, path)
                if text is None or digest_of(text) != self._job.plan.digests[path]:
                    raise Stopped("superseded", f"{path} changed during the run; check again")
                self._stamps[path] = stamp


class _Feed:
    """Writes events for the caller, a line each: no result twice, and only so much output."""

    def __init__(self) -> None:
        self._results: dict[str, Ended] = {}
        self._room = _MOST_SHOWN

    def __call__(self, event: Event) -> None:
        if isinstance(event, Ended):
            if self._results.get(event.test) == event:
                return
            self._results[event.test] = event
        elif isinstance(event, Printed):
            if self._room < 0:
                return
            self._room -= len(event.text)
            if self._room < 0:
                event = Printed(f"{event.text}\nlodemap: the rest of the output is left out\n")
        try:
            sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
            sys.stdout.buffer.flush()
        except OSError:
            raise Stopped("cancelled") from None


def _build(task: ProjectTask, directory: ProjectDir) -> Part:
    if builder := build.usable_builder(directory):
        return build.build(directory, builder)
    return build.by_the_index(directory, task.syntax_errors, task.unparsed, task.names)


def _test(
    job: CheckJob, task: ProjectTask, directory: ProjectDir, watch: _Watch, history: RunHistory
) -> Part:
    runner = RUNNERS[task.runner]
    tested = run_tests(
        directory, runner, RunRequest(task.tests, task.coverage, task.is_named), job.retries
    )
    watch.look()
    settled = (task.tests or None) if tested.is_complete else []
    attempts = {
        test: [Attempt(passed, task.code) for passed in outcomes]
        for test, outcomes in tested.attempts.items()
    }
    history.record(task.project.label, attempts, tested.failures, settled)
    job.run.not_loaded += tested.not_loaded[:_MOST_NOT_LOADED]
    if tested.traces:
        _map(job, task, tested, settled)
    return tested.part


def _map(job: CheckJob, task: ProjectTask, tested: Tested, settled: list[str] | None) -> None:
    if settled is None:
        tested.traces[coverage_store.SUITE] = coverage_store.Trace(
            {path: [1] for path in task.test_files}
        )
    grain, path = RUNNERS[task.runner].coverage, run_store.map_path(job.root)
    # A test that was picked out of a file leaves the file's trace standing.
    over = settled and [test for test in settled if grain == "line"]
    try:
        coverage_store.store(
            path, task.project.label, grain, tested.traces, over, partial(_version, job)
        )
    except (OSError, sqlite3.Error) as error:
        tested.part.mapped = 0
        tested.part.notes.append(f"the coverage map {path} was not saved: {error}")


def _version(job: CheckJob, path: str) -> tuple[bytes, bytes] | None:
    """Only what is indexed gets into the map, so no secret does."""
    digest = job.plan.digests.get(path)
    if not digest:
        return None if digest is None else (b"", b"")
    text = text_on_disk(job.root, path)
    return (digest, text) if text is not None and digest_of(text) == digest else None


def _carry_out(job: CheckJob, watch: _Watch, history: RunHistory) -> None:
    with tempfile.TemporaryDirectory(prefix="lodemap-", ignore_cleanup_errors=True) as scratch:
        for task in job.plan.tasks:
            feed = _Feed() if job.is_followed else None
            directory = directory_of(job, task, os.path.realpath(scratch), watch, feed)
            if job.action == "build":
                part = _build(task, directory)
                watch.look()
            else:
                part = _test(job, task, directory, watch, history)
            job.run.parts.append(part)
    job.run.status = min((part.status for part in job.run.parts), key=get_args(Status).index)


def _read(caller: int, size: int) -> bytes:
    """Unbuffered, so that nothing is read ahead and a waiting thread holds no lock at exit."""
    data = b""
    while len(data) < size and (more := os.read(caller, size - len(data))):
        data += more
    return data


def main() -> None:
    caller = take_input()
    job = msgspec.msgpack.decode(_read(caller, int.from_bytes(_read(caller, 8))), type=CheckJob)
    history = RunHistory(run_store.history_path(job.root))
    watch, run = _Watch(job, history), job.run

    def follow_caller() -> None:
        if _read(caller, len(DETACH)) != DETACH:
            watch.abandoned.set()

    threading.Thread(target=follow_caller, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: watch.abandoned.set())
    try:
        _carry_out(job, watch, history)
    except Stopped as stopped:
        run.status, run.note = stopped.status, stopped.note
    except Exception as error:  # noqa: BLE001  The caller must hear of it, and it is never a pass.
        run.status, run.note = "tool error", f"lodemap failed: {error!r:.300}"
    run.seconds = round(time.time() - run.started, 1)
    history.save(run, request_of(job))


if __name__ == "__main__":
    main()
