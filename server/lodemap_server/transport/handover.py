"""What a daemon leaves in its lock file: its id, and how many unsaved buffers it holds.

After a crash agents and editors reconnect in any order. The count lets the next daemon keep agents
waiting until it knows again which files they must not edit.
"""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator

from lodemap_server.transport import wire

_TIMEOUT = 3.0
_WIDTH = 32
# On Windows the lock is on the first byte, which no other handle can then read or write.
_START = 1 if sys.platform == "win32" else 0


def recorded(path: str) -> tuple[int, int]:
    """The last daemon's id and count; zeros if there is no record."""
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(_START)
            pid, unsaved = map(int, file.read(_WIDTH).split())
    except (OSError, ValueError):
        return 0, 0
    return pid, unsaved


class Handover:
    def __init__(self, path: str) -> None:
        self._file, self._changed = os.open(path, os.O_WRONLY), threading.Condition()
        self._held, self._awaited = 0, recorded(path)[1]
        self._deadline = time.monotonic() + _TIMEOUT
        self._is_closed = False
        self._add(0)

    def screened(self, messages: Iterator[wire.ToServer]) -> Iterator[wire.ToServer]:
        """One client's messages. A buffer counts once the server has taken it."""
        unsaved: set[str] = set()
        try:
            for message in messages:
                if isinstance(message, wire.Ask) and self._awaited and not message.from_editor:
                    self._wait()
                before = len(unsaved)
                if isinstance(message, wire.Buffer):
                    (unsaved.add if message.unsaved else unsaved.discard)(message.path)
                yield message
                if len(unsaved) != before:
                    self._add(len(unsaved) - before)
        finally:
            if unsaved:
                self._add(-len(unsaved))

    def close(self, editors_return: bool) -> None:
        with self._changed:
            if not editors_return:
                self._record(0)
            self._is_closed = True

    def _wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._awaited, self._deadline - time.monotonic())
            self._awaited = 0
            self._record(self._held)

    def _add(self, buffers: int) -> None:
        with self._changed:
            self._held += buffers
            if self._held >= self._awaited:
                self._awaited = 0
                self._changed.notify_all()
            self._record(max(self._held, self._awaited))

    def _record(self, unsaved: int) -> None:
        if not self._is_closed:
            with contextlib.suppress(OSError):
                os.lseek(self._file, _START, os.SEEK_SET)
                os.write(self._file, f"{os.getpid()} {unsaved}".ljust(_WIDTH).encode())
