"""Where lodemap keeps its files. Only `LODEMAP_HOME` and HOME decide, so clients agree."""

import contextlib
import hashlib
import os
import stat
import sys
from dataclasses import dataclass

from lodemap_index.files.roots import is_inside
from lodemap_server.transport import wire

LOG_BYTES = 500_000
_LONGEST_SOCKET_PATH = 100


def home() -> str:
    return os.path.realpath(os.path.expanduser(os.environ.get("LODEMAP_HOME") or "~/.lodemap"))


@dataclass(frozen=True)
class Address:
    """The files of one workspace's daemon."""

    socket: str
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


def hide_from(root: str) -> None:
    """A home inside the root would be indexed, and each write to the cache would cause the next."""
    for name in ("cache", "data", "run") if is_inside(root, home()) else ():
        with contextlib.suppress(OSError):
            for folder in home(), os.path.join(home(), name):
                os.makedirs(folder, 0o700, exist_ok=True)
            with open(os.path.join(folder, ".gitignore"), "xb") as file:
                file.write(b"*\n")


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
