"""The daemon: one process for a workspace, which leaves when it is no longer wanted."""

import contextlib
import gc
import logging
import os
import signal
import socket
import sys
import threading
from logging.handlers import RotatingFileHandler

from lodemap_index.discovery.stamps import stamp_at
from lodemap_server import locks, wire
from lodemap_server.home import address_of
from lodemap_server.server import Server

_IDLE_SECONDS = 1800.0
_CHECK_SECONDS = 2.0
_QUIET_SECONDS = 120.0
_HANDOVER_SECONDS = 15.0
_LOG_BYTES = 500_000


def serve(root: str) -> None:
    address = address_of(root)
    lock = locks.acquire(address.lock, _HANDOVER_SECONDS)  # The last daemon may still be leaving.
    if lock is None:
        sys.exit(f"another daemon holds {address.lock}")
    handler = RotatingFileHandler(address.log, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s", handlers=[handler])
    with lock, socket.socket(socket.AF_UNIX) as listener:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(address.socket)
        listener.bind(address.socket)
        listener.listen(128)
        bound = stamp_at(address.socket)[3]
        server = Server(root, "daemon")
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, lambda *_: server.stop_requested.set())
        threading.Thread(target=_accept, args=(listener, server), daemon=True).start()
        idle = _idle_seconds()
        while not server.stop_requested.wait(min(_CHECK_SECONDS, idle)):
            is_reachable = stamp_at(address.socket)[3] == bound and os.path.exists(address.lock)
            if not is_reachable or not os.path.isdir(root):
                break
            if server.idle_seconds > min(idle, _QUIET_SECONDS):
                server.use_idle_time()
            if server.idle_seconds > idle:
                break
        if stamp_at(address.socket)[3] == bound:
            os.unlink(address.socket)
        server.close()
        logging.shutdown()
        os._exit(0)  # Freeing a large index object by object would take seconds.


def _accept(listener: socket.socket, server: Server) -> None:
    while not server.stop_requested.is_set():
        try:
            server.attend(wire.over_socket(listener.accept()[0], wire.TO_SERVER))
        except OSError:
            logging.exception("cannot accept a client")
            server.stop_requested.wait(1)


def _idle_seconds() -> float:
    try:
        return max(0.1, float(os.environ.get("LODEMAP_IDLE_SECONDS", "")))
    except ValueError:
        return _IDLE_SECONDS


if __name__ == "__main__":
    os.umask(0o077)
    # The index is many small objects that live long and seldom form cycles.
    gc.freeze()
    gc.set_threshold(50_000, 20, 50)
    sys.setswitchinterval(0.001)
    serve(sys.argv[1])
