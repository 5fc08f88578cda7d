"""Let urgent threads have the interpreter to themselves.

Beside a busy thread, one that reads a socket or a file waits for the GIL each time that it has done
so, which makes a short request ten times as long.
"""

import threading
import time


class RightOfWay:
    """Urgent work runs inside `with`, and other work calls `give_way` between its steps."""

    def __init__(self, longest_wait: float) -> None:
        self._longest_wait = longest_wait
        self._changed = threading.Condition()
        self._holders = 0
        self._waits_again_at = 0.0

    def __enter__(self) -> None:
        with self._changed:
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._holders -= 1
            if not self._holders:
                self._changed.notify_all()

    def give_way(self) -> None:
        """The urgent work may be long, or waiting for the caller, who so keeps half of the time."""
        if self._holders and time.monotonic() >= self._waits_again_at:
            with self._changed:
                if not self._changed.wait_for(lambda: not self._holders, self._longest_wait):
                    self._waits_again_at = time.monotonic() + self._longest_wait
