"""The threads that run requests: a few lanes, each with a bound, so that no kind holds up another.

A request never waits for one that has yet to start, and the thread that reads a client's messages
only queues them. So a full lane delays its own kind, and cancellations always get through.
"""

import logging
import threading
from collections import deque
from collections.abc import Callable

from lodemap_server.api.operation import NO_TIMEOUT
from lodemap_server.transport import wire

_log = logging.getLogger(__name__)
WIDTH = 8
_SPARE_SECONDS = 10.0
_BRIEF_SECONDS = 5.0


class Lane:
    """Runs work in the order of its arrival. Its threads do not keep a process from ending."""

    def __init__(self, width: int = WIDTH) -> None:
        self._width = width
        self._changed = threading.Condition()
        self._queue: deque[Callable[[], None]] = deque()
        self._threads = self._spare = 0

    def submit(self, work: Callable[[], None]) -> None:
        with self._changed:
            self._queue.append(work)
            if len(self._queue) > self._spare and self._threads < self._width:
                threading.Thread(target=self._run, name="request", daemon=True).start()
                self._threads += 1
            self._changed.notify()

    def _run(self) -> None:
        while (work := self._take()) is not None:
            try:
                work()
            except Exception:  # noqa: BLE001  The lane would be a thread short for good.
                _log.exception("a request failed")
            del work  # It holds its client's buffers and snapshots.

    def _take(self) -> Callable[[], None] | None:
        with self._changed:
            self._spare += 1
            has_work = self._changed.wait_for(lambda: self._queue, _SPARE_SECONDS)
            self._spare -= 1
            if has_work:
                return self._queue.popleft()
            self._threads -= 1
            return None


class Lanes:
    def __init__(self) -> None:
        self._waits, self._brief, self._editors, self._others = (Lane() for _ in range(4))

    def of(self, ask: wire.Ask, timeout: float) -> Lane:
        if timeout == NO_TIMEOUT:
            return self._waits
        if timeout <= _BRIEF_SECONDS:
            return self._brief
        return self._editors if ask.from_editor else self._others
