"""Read and replace a file of the workspace, keeping its mode, its owner and its links."""

import contextlib
import errno
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Iterable
from typing import NamedTuple

from lodemap_base import filesystem
from lodemap_base.errors import Refusal, quoted
from lodemap_index.api.files import read_bytes
from lodemap_server.storage.snapshot_paths import stem_of

STAGED = ".lodemap-staged-"
_FLAGS = os.O_WRONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_BINARY", 0)
_LARGEST = 1 << 30


class FileContent(NamedTuple):
    content: bytes | None
    """None if there is no such file."""
    mode: int = 0


def located(root: str, path: str) -> str:
    """A link that has since taken the place of a file or a folder could lead anywhere."""
    full = os.path.join(root, *path.split("/"))
    if os.path.normcase(os.path.realpath(full)) != os.path.normcase(full):
        raise Refusal(f"{quoted(path)} now leads through a link; put the file back, and ask again")
    return full


def found_at(full: str) -> FileContent:
    """Raises OSError."""
    try:
        status, content = read_bytes(full, _LARGEST)
    except FileNotFoundError:
        return FileContent(None)
    if content is None:
        raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
    return FileContent(content, stat.S_IMODE(status.st_mode))


def check_is_writable(root: str, path: str) -> None:
    """The mode counts even for root, and although a rename would get round it."""
    full = located(root, path)
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if not os.stat(full).st_mode & 0o222 or not os.access(full, os.W_OK):
            raise Refusal(f"{quoted(path)} is not writable; make it so, and ask again")


def staging_name(root: str, full: str, snapshot: int) -> str:
    """Recovery can work it out again, and no other root's or home's writer arrives at it."""
    name = hashlib.sha256(os.fsencode(f"{stem_of(root)}\0{snapshot}\0{full}")).hexdigest()[:16]
    return os.path.join(os.path.dirname(full), STAGED + name)


def stage(full: str, staged: str, content: bytes, mode: int) -> bool:
    """Write the file's successor beside it. False if only the file itself can be written."""
    status = os.stat(full) if os.path.exists(full) else None
    if status is None:
        os.makedirs(os.path.dirname(full), exist_ok=True)
    elif status.st_nlink > 1:
        return False
    discard(staged)
    try:
        _write(staged, os.O_CREAT | os.O_EXCL, content)
        if status is not None:
            made, owner = os.stat(staged), (status.st_uid, status.st_gid)
            if sys.platform != "win32" and (made.st_uid, made.st_gid) != owner:
                os.chown(staged, *owner)
            shutil.copystat(full, staged)  # For extended attributes and access lists.
            os.utime(staged)
        os.chmod(staged, mode)
    except PermissionError:
        discard(staged)
        if status is None:
            raise
        return False
    return True


def overwrite(full: str, content: bytes) -> None:
    _write(full, 0, content)


def discard(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        filesystem.unlink(path)


def remove_empty_folders(root: str, paths: Iterable[str]) -> None:
    """Those above some files that are gone. Like git, it spares the one that the user is in."""
    for path in paths:
        with contextlib.suppress(OSError, Refusal):
            while (path := path.rpartition("/")[0]) and (
                full := located(root, path)
            ) != os.getcwd():
                with contextlib.suppress(FileNotFoundError):
                    os.rmdir(full)


def sync_folder(folder: str) -> None:
    with contextlib.suppress(OSError):  # Not every system can.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _write(path: str, flags: int, content: bytes) -> None:
    """The old blocks are kept until the end, so that putting them back needs no free space."""
    handle = os.open(path, _FLAGS | flags, 0o600)
    try:
        left = memoryview(content)
        while left:
            left = left[os.write(handle, left) :]
        os.ftruncate(handle, len(content))
        os.fsync(handle)
    finally:
        os.close(handle)
