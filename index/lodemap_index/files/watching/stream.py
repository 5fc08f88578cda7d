"""One run of watchfiles over a fixed set of folders, with a barrier that waits for its events."""

import atexit
import contextlib
import os
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable, Sequence

from lodemap_index.files.watching.cookies import NoBarrier

Event = tuple[int, str]
"""One of the kinds below, and an absolute path."""
ADDED, MODIFIED, DELETED = 1, 2, 3

BARRIER_SECONDS = 1.0
_TICK = 0.05
_HURRIED_TICK = 0.0001
_STALL = 0.08
_AFTER_STALL = 0.25
_SUSPENSION = 1.0
_MOST_KEPT = 1000


def folded(path: str) -> str:
    """macOS spells a path as the disk does, which may differ from ours in case or in accents."""
    return unicodedata.normalize("NFD", path).casefold()


class Stream:
    def __init__(
        self,
        folders: Sequence[str],
        recursive: bool,
        cookies: str | None,
        on_tick: Callable[[set[Event]], None],
    ) -> None:
        """Every watch is in place on return. `on_tick` gets new events or none, on a thread."""
        from watchfiles._rust_notify import RustNotify

        # Its option to ignore denied permissions also hides that the watches are used up.
        self._notify = RustNotify(list(folders), False, False, 0, recursive, False)
        if repr(self._notify).startswith("RustNotify(Poll"):
            self._notify.close()
            raise OSError("the system has no file events")
        self._cookies, self._on_tick = cookies, on_tick
        self._awaited: str | None = None
        self._arrived, self._hurried = threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self._events: set[Event] = set()
        self._may_have_lost = self._closed = False
        self._ticked_at, self._stalled_at = time.time(), 0.0
        self.has_failed = False
        self._thread = threading.Thread(target=self._run, name="watchfiles", daemon=True)
        self._thread.start()
        # Python ends a leftover thread by unwinding it, which aborts the process inside Rust.
        atexit.register(self.close)

    def catch_up(self) -> None:
        """Write a cookie and wait for its event, by when those of all earlier writes have come."""
        assert self._cookies is not None
        cookie = os.path.join(self._cookies, secrets.token_hex(4))
        with self._lock:
            self._awaited = os.path.basename(cookie)
            self._arrived.clear()
        try:
            os.close(os.open(cookie, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileNotFoundError:
            self.has_failed = True
            return
        except OSError as error:
            raise NoBarrier(f"{self._cookies} cannot hold a barrier: {error.strerror}") from None
        self._hurried.set()
        try:
            if not self.has_failed and not self._arrived.wait(BARRIER_SECONDS):
                raise NoBarrier(f"a barrier's event did not come in {BARRIER_SECONDS:g} s")
        finally:
            self._hurried.clear()
            with contextlib.suppress(OSError):
                os.unlink(cookie)

    def take(self) -> set[Event] | None:
        """The events since the last call, or None if the system may have dropped some."""
        with self._lock:
            events, self._events = self._events, set()
            lost, self._may_have_lost = self._may_have_lost, False
        return None if lost or self.has_failed else events

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        self._hurried.set()
        self._thread.join()
        self._notify.close()

    def is_set(self) -> bool:
        """watchfiles asks this between its looks at the events, so the waiting is done here.

        Its own pause is fixed, and would either slow each barrier or keep an idle daemon busy.
        """
        if self._hurried.wait(_TICK):
            time.sleep(_HURRIED_TICK)
        # The wall clock, since the monotonic one stands still while a laptop sleeps.
        now = time.time()
        gap, self._ticked_at = abs(now - self._ticked_at), now
        if gap > _STALL:
            self._stalled_at = now
        if gap > _SUSPENSION:
            with self._lock:
                self._may_have_lost = True
        self._on_tick(set())
        return self._closed

    def _run(self) -> None:
        try:
            # No timeout: at one, watchfiles throws away an event that comes at that instant.
            while isinstance(batch := self._notify.watch(0, 0, 0, self), set):
                self._receive(batch)
        except RuntimeError:  # As for a name that is not Unicode. The batch is gone.
            pass
        finally:
            self.has_failed = True
            self._arrived.set()

    def _receive(self, batch: set[Event]) -> None:
        cookies = {event for event in batch if self._is_cookie(event)}
        events = batch - cookies
        with self._lock:
            self._events |= events
            # A queue overflows when its reader is held up, and watchfiles drops the notice.
            was_held_up = bool(events) and time.time() < self._stalled_at + _AFTER_STALL
            if was_held_up or len(self._events) > _MOST_KEPT:
                self._events, self._may_have_lost = set(), True
            if any(os.path.basename(path) == self._awaited for _, path in cookies):
                self._arrived.set()
        self._on_tick(events)

    def _is_cookie(self, event: Event) -> bool:
        """Other daemons' cookies count too, as does what a cookie does to the folders around it."""
        if self._cookies is None:
            return False
        (kind, path), folder = event, folded(self._cookies)
        if kind == MODIFIED and folded(path) in (folder, os.path.dirname(folder)):
            return True
        return folded(os.path.dirname(path)) == folder
