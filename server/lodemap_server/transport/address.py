"""Where a workspace's daemon has its socket, its locks and its log."""

import hashlib
import os
import stat
import sys
from dataclasses import dataclass

from lodemap_server.storage.home import home
from lodemap_server.transport import wire

LOG_BYTES = 500_000
_LONGEST_SOCKET_PATH = 100


@dataclass(frozen=True)
class Address:
    """The files of one workspace's daemon."""

    socket: str
    """On Windows, a file that holds the name of the pipe."""
    lock: str
    start_lock: str
    log: str


def address_of(root: str) -> Address:
    """Raises OSError if there is no private place for them."""
    identity = os.fsencode(f"{home()}\0{os.path.normcase(root)}")
    return address_named(f"{hashlib.sha256(identity).hexdigest()[:16]}-{wire.VERSION}")


def address_named(name: str) -> Address:
    os.makedirs(home(), 0o700, exist_ok=True)
    base = os.path.join(_private(os.path.join(home(), "run")), name)
    socket = f"{base}.sock"
    if len(os.fsencode(socket)) > _LONGEST_SOCKET_PATH and sys.platform != "win32":
        socket = f"{_private(f'/tmp/lodemap-{os.getuid()}')}/{name}.sock"
    return Address(socket, f"{base}.lock", f"{base}.start", f"{base}.log")


def _private(folder: str) -> str:
    os.makedirs(folder, 0o700, exist_ok=True)
    if sys.platform != "win32":
        status = os.lstat(folder)
        if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
            raise PermissionError(f"{folder} is not this user's own folder")
        if status.st_mode & 0o077:
            os.chmod(folder, 0o700)
            if os.lstat(folder).st_mode & 0o077:
                raise PermissionError(f"{folder} cannot be made private")
    return folder
