"""The daemon: one process for a workspace, which leaves when it is no longer wanted."""

import contextlib
import faulthandler
import gc
import logging
import os
import shutil
import signal
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler

from lodemap_base import filesystem
from lodemap_server.daemon import cleanup
from lodemap_server.daemon.server import Server
from lodemap_server.transport import endpoint, locks, upgrades, wire
from lodemap_server.transport.address import LOG_BYTES, Address, address_of
from lodemap_server.transport.handover import Handover

_IDLE_SECONDS = 1800.0
_CHECK_SECONDS = 2.0
_QUIET_SECONDS = 120.0
_HANDOVER_SECONDS = 15.0
_LEAVING_SECONDS = 12.0
_LONGEST_LOGGED = 2000


class _Daemon:
    def __init__(self, root: str, address: Address, handover: Handover) -> None:
        self._root, self._address, self._handover = root, address, handover
        self._listener = endpoint.Listener(address)
        self._channels: weakref.WeakSet[wire.Channel[wire.ToServer]] = weakref.WeakSet()
        self._accepting = threading.Lock()
        self._server = Server(root, "daemon")
        self.stop_requested = self._server.stop_requested

    def accept(self) -> None:
        while not self.stop_requested.is_set():
            try:
                channel = self._listener.accept()
                channel.screen = self._screened
                with self._accepting:
                    self._channels.add(channel)
                    self._server.attend(channel)
            except (OSError, RuntimeError):  # The limit on open files, or that on threads.
                logging.exception("cannot accept a client")
                self.stop_requested.wait(1)

    def stay(self) -> None:
        server, idle, collected = self._server, _idle_seconds(), float("-inf")
        while not self.stop_requested.wait(min(_CHECK_SECONDS, idle)):
            if not self._can_serve() or not self._listener.can_be_found:
                return
            if not os.path.exists(self._address.lock):
                return
            if server.idle_seconds > min(idle, _QUIET_SECONDS):
                server.use_idle_time()
            if time.monotonic() > collected + cleanup.DAY:
                collected = time.monotonic()
                cleanup.collect()
            if server.idle_seconds > idle:
                return

    def leave(self) -> None:
        self.stop_requested.set()
        # A client that has stopped reading must not keep the next daemon from starting.
        faulthandler.dump_traceback_later(_LEAVING_SECONDS, exit=True)
        self._accepting.acquire()  # Whoever still connects asks again once this process is gone.
        if self._listener.can_be_found:
            with contextlib.suppress(OSError):
                filesystem.unlink(self._address.socket)
        is_replaced = upgrades.has_happened()
        self._handover.close(editors_return=is_replaced)
        for channel in list(self._channels) if is_replaced else ():
            channel.close()  # With no goodbye, editors take their buffers to the next daemon.
        self._server.close()

    def _screened(self, messages: Iterator[wire.ToServer]) -> Iterator[wire.ToServer]:
        """A request that is dropped is repeated by its client, once the connection has ended."""
        for message in self._handover.screened(messages):
            if isinstance(message, wire.Ask) and not self._can_serve():
                self.stop_requested.set()
            else:
                yield message

    def _can_serve(self) -> bool:
        is_leaving = self.stop_requested.is_set() or upgrades.has_happened()
        return not is_leaving and os.path.isdir(self._root)


class _TruncatingFormatter(logging.Formatter):
    """A request in a message may be larger than the whole log."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return super().formatMessage(record)[:_LONGEST_LOGGED]

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        half = 5 * _LONGEST_LOGGED
        return text if len(text) <= 2 * half else f"{text[:half]}\n…\n{text[-half:]}"


def _copy_and_empty(log: str, older: str) -> None:
    """Standard error holds the log open, so Windows would refuse to rename it."""
    shutil.copyfile(log, older)
    os.truncate(log, 0)


def log_to(path: str) -> None:
    """Whatever would go to standard error goes through the rotation too."""
    handler = RotatingFileHandler(path, "a", LOG_BYTES, 1, "utf-8", errors="backslashreplace")
    handler.rotator = _copy_and_empty
    handler.setFormatter(_TruncatingFormatter("%(asctime)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    threading.excepthook = lambda fault: logging.error("a thread failed", exc_info=fault.exc_value)


def serve(root: str) -> None:
    address = address_of(root)
    lock = locks.acquire(address.lock, _HANDOVER_SECONDS)  # The last daemon may still be leaving.
    if lock is None:
        sys.exit(f"another daemon holds {address.lock}")
    log_to(address.log)
    with lock:
        daemon = _Daemon(root, address, Handover(address.lock))
        stop = daemon.stop_requested.set
        for number in signal.SIGTERM, signal.SIGINT:
            # The handler may interrupt this thread while it holds the event's lock.
            signal.signal(number, lambda *_: threading.Thread(target=stop, daemon=True).start())
        threading.Thread(target=daemon.accept, daemon=True).start()
        try:
            daemon.stay()
        finally:
            daemon.leave()
        logging.shutdown()
        os._exit(0)  # Freeing a large index object by object would take seconds.


def _idle_seconds() -> float:
    try:
        return max(0.1, float(os.environ.get("LODEMAP_IDLE_SECONDS", "")))
    except ValueError:
        return _IDLE_SECONDS


def main() -> None:
    if sys.argv[2:] not in ([], [str(wire.VERSION)]):
        sys.exit(f"the client speaks wire version {sys.argv[2]}, and this install {wire.VERSION}")
    os.umask(0o077)
    # The index is many small objects that live long and seldom form cycles. So the older ones are
    # seldom looked at, and the young in small lots, as every request pauses meanwhile.
    gc.freeze()
    gc.set_threshold(2000, 500, 50)
    sys.setswitchinterval(0.001)
    serve(sys.argv[1])
