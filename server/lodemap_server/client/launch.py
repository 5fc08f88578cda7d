"""Reach a workspace's daemon, starting it if need be."""

import contextlib
import os
import threading
import time

from lodemap_base.errors import Refusal
from lodemap_base.processes import module_command, start_detached
from lodemap_server.storage.home import hide_from, home
from lodemap_server.transport import endpoint, handover, locks, upgrades, wire
from lodemap_server.transport.address import LOG_BYTES, Address, address_of

_MODULE = "lodemap_server.daemon"
_START_SECONDS = 30.0
_REPLY_SECONDS = 10.0
_SPAWNS = 3
# glibc would keep a heap for each request's thread, and NumPy start a thread for each core.
_ALLOCATOR = {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"}


def running(root: str) -> wire.Channel[wire.ToClient] | None:
    """A channel to the daemon, if there is one. Raises OSError where sockets are refused."""
    return endpoint.connect(address_of(root), _REPLY_SECONDS, keeps_limit=False)


def _connected(root: str) -> wire.Channel[wire.ToClient] | None:
    """For a short exchange with a daemon that may be stuck."""
    return endpoint.connect(address_of(root), _REPLY_SECONDS, keeps_limit=True)


def started(root: str) -> wire.Channel[wire.ToClient]:
    """Raises OSError, with the reason, if no daemon can be had."""
    hide_from(root)
    try:
        if os.environ.get("LODEMAP_DAEMON") == "off":
            raise OSError("LODEMAP_DAEMON is off")
        return running(root) or _start(root)
    except OSError:
        if upgrades.has_happened():  # Indexing in this process would mix the two versions.
            raise Refusal(
                "lodemap was upgraded or removed while this server ran;"
                " restart it from your editor or agent"
            ) from None
        raise


def _start(root: str) -> wire.Channel[wire.ToClient]:
    address = address_of(root)
    turn = locks.acquire(address.start_lock, _START_SECONDS)
    if turn is None:
        raise TimeoutError("another client did not finish starting the daemon")
    with turn:
        for _ in range(_SPAWNS):
            if channel := running(root) or _spawn(root, address):
                return channel
    raise OSError(f"the daemon is killed as it starts; see {address.log}")


def _spawn(root: str, address: Address) -> wire.Channel[wire.ToClient] | None:
    """None if it was killed before it listened."""
    import subprocess  # A client that finds its daemon running needs none.

    with contextlib.suppress(OSError):
        if os.path.getsize(address.log) > LOG_BYTES:  # One that fails to start rotates nothing.
            os.replace(address.log, f"{address.log}.1")
    with open(os.open(address.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as log:
        process = start_detached(
            [*module_command(_MODULE), root, str(wire.VERSION)],
            env={**_ALLOCATOR, **os.environ, "LODEMAP_HOME": home()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    threading.Thread(target=process.wait, name="reaper", daemon=True).start()
    deadline = time.monotonic() + _START_SECONDS
    while (channel := endpoint.connect(address, _REPLY_SECONDS, keeps_limit=False)) is None:
        if process.returncode is not None and process.returncode < 0:
            return None
        if process.returncode is not None or time.monotonic() > deadline:
            process.kill()
            raise OSError(f"the daemon did not start; see {address.log}")
        time.sleep(0.005)
    return channel


def log_of(root: str) -> str:
    return address_of(root).log


def greeting(root: str) -> wire.Hello | None:
    """Who the running daemon is. Raises OSError if it is stuck."""
    if (channel := _connected(root)) is None:
        return None
    first = next(channel.receive(), None)
    if first is None and locks.is_held(address_of(root).lock, 1):
        raise TimeoutError("it does not answer; `lodemap daemon stop` ends it")
    return first if isinstance(first, wire.Hello) else None


def stop(root: str) -> wire.Hello | None:
    """Stop the daemon, by force if it is stuck, and wait until it is gone; returns who it was."""
    heard: list[wire.Hello] = []
    with contextlib.suppress(BlockingIOError, TimeoutError):  # Its queue of callers is full.
        if (channel := _connected(root)) is None:
            return None
        channel.send(wire.Stop())
        heard = [message for message in channel.receive() if isinstance(message, wire.Hello)]
    address = address_of(root)
    if not heard:
        return _kill(root, address)
    deadline = time.monotonic() + _START_SECONDS
    # A client that is still at work may start the next daemon before the lock is seen free.
    while handover.recorded(address.lock)[0] in (heard[0].pid, 0):
        if not locks.is_held(address.lock, 0.02):
            break
        if time.monotonic() > deadline:
            _kill(root, address)
            break
    return heard[0]


def _kill(root: str, address: Address) -> wire.Hello | None:
    import psutil

    pid = handover.recorded(address.lock)[0]
    with contextlib.suppress(psutil.Error):
        # The id may be stale, or that of a daemon in another container.
        if pid and (process := psutil.Process(pid)).cmdline()[-3:-1] == [_MODULE, root]:
            process.kill()
            locks.is_held(address.lock, _REPLY_SECONDS)
            return wire.Hello(pid, "")
    return None
