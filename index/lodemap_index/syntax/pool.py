"""Share parsing among workers, putting what a query waits for ahead of the rest."""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from lodemap_base.errors import Outdated
from lodemap_index.model.facts import Packed, blank
from lodemap_index.syntax.worker_process import KILLED, WorkerLost, WorkerProcess

_log = logging.getLogger(__name__)
TIMEOUT = 30.0
_BATCH_BYTES = 50_000
_COURTESY_SECONDS = 0.1
_SPARE_SECONDS = 5.0
_MOST_WORKERS = 16
_MOST_KILLS = 5


@dataclass(eq=False)
class ParseJob:
    key: bytes
    dialect: str
    text: Callable[[], bytes]
    size: int
    lasting: bool = True
    """Whether the result belongs in the cache on disk."""
    taken: bool = False
    failures: int = 0
    result: Packed | None = None
    """None once done means that the file changed before it could be read."""
    done: threading.Event = field(default_factory=threading.Event)


class Pool:
    def __init__(self, on_done: Callable[[list[ParseJob]], None], timeout: float = TIMEOUT) -> None:
        self._on_done, self._timeout = on_done, timeout
        self._urgent: deque[ParseJob] = deque()
        self._later: deque[ParseJob] = deque()
        self._last_urgent = float("-inf")
        self._changed = threading.Condition()
        self._threads: set[threading.Thread] = set()
        self._processes: set[WorkerProcess] = set()
        self._closed = False
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._size = min(cores or 1, _MOST_WORKERS)
        self.problem = ""
        """Why parsing runs in this process."""

    def submit(self, jobs: Iterable[ParseJob], urgent: bool) -> None:
        """Queue jobs. One that is queued twice runs at its earlier place."""
        waiting = [job for job in jobs if not job.taken]
        with self._changed:
            if urgent:
                self._urgent.extendleft(reversed(waiting))
                self._last_urgent = time.monotonic()
            else:
                self._later.extend(waiting)
            self._hire(1 + sum(job.size for job in waiting) // _BATCH_BYTES)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for process in self._processes:
                process.kill()
            threads = list(self._threads)
            self._changed.notify_all()
        for thread in threads:
            thread.join()

    def _hire(self, wanted: int) -> None:
        while not self._closed and len(self._threads) < min(wanted, self._size):
            thread = threading.Thread(target=self._drive, name="parser", daemon=True)
            thread.start()  # If it cannot, the next submission must not count on it.
            self._threads.add(thread)

    def _drive(self) -> None:
        """Queries wait for their jobs with no deadline, so every job that is taken must end."""
        process = self._start()
        while batch := self._take():
            try:
                self._run(process, batch)
            except Exception as error:  # noqa: BLE001
                if not isinstance(error, WorkerLost):
                    _log.exception("parsing failed")
                self._stop(process)
                self._retry(batch, error)
                process = self._start()
            try:
                self._on_done(batch)
            except Exception:  # noqa: BLE001
                _log.exception("what was parsed is not stored")
        self._stop(process)

    def _start(self) -> WorkerProcess | None:
        with self._changed:
            try:
                process = None if self._closed else WorkerProcess(self._timeout)
            except Exception as error:  # noqa: BLE001  Parsing can go on without workers.
                self.problem = f"workers cannot start: {getattr(error, 'strerror', error)}"
                return None
            self._processes.update([process] if process else [])
            return process

    def _stop(self, process: WorkerProcess | None) -> None:
        if process is not None:
            with self._changed:
                self._processes.discard(process)
            process.close()

    def _take(self) -> list[ParseJob]:
        """The next batch; none when this worker is spare. One stays, for the next edit."""
        with self._changed:
            idle_since = time.monotonic()
            while not self._closed:
                now = time.monotonic()
                if batch := _batch_from(self._urgent):
                    return batch
                # A query that has just needed one file soon needs the next, and the cores too.
                pause = self._last_urgent + _COURTESY_SECONDS - now
                if self._later and pause > 0:
                    self._changed.wait(pause)
                elif batch := _batch_from(self._later):
                    return batch
                elif len(self._threads) == 1:
                    self._changed.wait()
                elif now < idle_since + _SPARE_SECONDS:
                    self._changed.wait(_SPARE_SECONDS)
                else:
                    break
            self._threads.discard(threading.current_thread())
            return []

    def _run(self, process: WorkerProcess | None, batch: list[ParseJob]) -> None:
        texts = {}
        for job in batch:
            try:
                texts[job] = job.dialect, job.text()
            except Outdated:
                job.failures = -1
            except Exception as error:  # noqa: BLE001  The rest of the batch is not to blame.
                _log.exception("a file could not be read for parsing")
                job.result, job.lasting = blank(f"not parsed: {error!r:.200}"), False
        if process is None:
            from lodemap_index.syntax.parsing import extract

            results: Iterable[Packed] = (extract(*given) for given in texts.values())
        else:
            results = process.extract(list(texts.values()))
        for job, packed in zip(texts, results, strict=True):
            job.result = packed

    def _retry(self, batch: list[ParseJob], error: Exception) -> None:
        """Blame the first unanswered job, but only the second time, or later for a kill."""
        loss = str(error) if isinstance(error, WorkerLost) else f"failed with {error!r:.200}"
        unanswered = [job for job in batch if job.result is None and job.failures >= 0]
        for culprit in unanswered[:1]:
            culprit.failures += 1
            if culprit.failures > (_MOST_KILLS if loss == KILLED else 1):
                culprit.result, culprit.lasting = blank(f"not parsed: the parser {loss}"), False
        again = [job for job in unanswered if job.result is None]
        for job in again:
            job.taken = False
        batch[:] = [job for job in batch if job not in again]
        with self._changed:  # This thread goes on, so no other has to be started.
            self._urgent.extendleft(reversed(again))


def _batch_from(queue: deque[ParseJob]) -> list[ParseJob]:
    batch: list[ParseJob] = []
    room = _BATCH_BYTES
    while queue and (not batch or queue[0].size < room):
        if not (job := queue.popleft()).taken:
            job.taken = True
            batch.append(job)
            room = 0 if job.failures else room - job.size - 500
    return batch
