"""Reach a workspace's daemon, starting it if need be."""

import os
import socket
import subprocess
import sys
import threading
import time

from lodemap_index.extraction.process import module_command
from lodemap_server import locks, wire
from lodemap_server.home import Address, address_of, home

_START_SECONDS = 30.0
# glibc would keep a heap for each request's thread, and NumPy start a thread for each core.
_ALLOCATOR = {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}


def running(root: str) -> wire.Channel[wire.ToClient] | None:
    """A channel to the daemon, if there is one. Raises OSError where sockets are refused."""
    if sys.platform == "win32":
        raise OSError("Windows has no daemon")
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(address_of(root).socket)
    except OSError as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        raise
    return wire.over_socket(connection, wire.TO_CLIENT)


def started(root: str) -> wire.Channel[wire.ToClient]:
    """Raises OSError, with the reason, if no daemon can be had."""
    if os.environ.get("LODEMAP_DAEMON") == "off":
        raise OSError("LODEMAP_DAEMON is off")
    if channel := running(root):
        return channel
    address = address_of(root)
    turn = locks.acquire(address.start_lock, _START_SECONDS)
    if turn is None:
        raise TimeoutError("another client did not finish starting the daemon")
    with turn:
        return running(root) or _spawn(root, address)


def _spawn(root: str, address: Address) -> wire.Channel[wire.ToClient]:
    with open(os.open(address.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as log:
        process = subprocess.Popen(
            [*module_command("lodemap_server.daemon"), root],
            cwd="/",
            env={**_ALLOCATOR, **os.environ, "LODEMAP_HOME": home()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, name="reaper", daemon=True).start()
    deadline = time.monotonic() + _START_SECONDS
    while (channel := running(root)) is None:
        if process.returncode is not None or time.monotonic() > deadline:
            process.kill()
            raise OSError(f"the daemon did not start; see {address.log}")
        time.sleep(0.005)
    return channel


def greeting(root: str) -> wire.Hello | None:
    """Who the running daemon is."""
    channel = running(root)
    first = next(channel.receive(), None) if channel else None
    return first if isinstance(first, wire.Hello) else None


def stop(root: str) -> wire.Hello | None:
    """Stop the daemon and wait until it is gone; returns who it was."""
    channel = running(root)
    if channel is None:
        return None
    channel.send(wire.Stop())
    heard = [message for message in channel.receive() if isinstance(message, wire.Hello)]
    deadline, address = time.monotonic() + _START_SECONDS, address_of(root)
    # A client that is still at work may start the next daemon before the lock is seen free.
    while not os.path.exists(address.socket) and time.monotonic() < deadline:
        if (lock := locks.acquire(address.lock, 0.02)) is not None:
            lock.close()
            break
    return heard[0] if heard else None
