"""What the file systems of macOS and Windows do differently."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Callable

_JUNCTION = 0xA0000003
_RESERVED = r'(?i)[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)'
_IN_USE = 5, 32, 33  # Windows's "access denied", "sharing violation" and "lock violation".
_PAUSES = [0.005 * 1.5**step for step in range(13)]  # About two seconds in all.


def real_path(path: str | os.PathLike[str]) -> str:
    """A path without links, and spelled as the disk spells it."""
    real = os.path.realpath(path)
    return as_listed(real) if sys.platform == "darwin" else real


def as_listed(path: str) -> str:
    """macOS ignores case and Unicode's normal forms, and its `realpath` keeps the given ones."""
    parent, name = os.path.split(path)
    if not name:
        return path
    parent = as_listed(parent)
    path = os.path.join(parent, name)
    with contextlib.suppress(OSError):
        if name not in (names := os.listdir(parent)):
            status = os.lstat(path)
            for other in (os.path.join(parent, each) for each in names):
                if _folded(other) == _folded(path) and os.path.samestat(os.lstat(other), status):
                    return other
    return path


def _folded(path: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFD", path).casefold()


def is_plain_folder(entry: "os.DirEntry[str]") -> bool:
    """Python calls a junction a folder and no link, though it may lead anywhere."""
    if not entry.is_dir(follow_symlinks=False):
        return False
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag != _JUNCTION
    return True


def is_link(path: str) -> bool:
    """A symbolic link or a junction."""
    if sys.platform == "win32":
        with contextlib.suppress(OSError, ValueError):
            return os.lstat(path).st_reparse_tag == _JUNCTION or os.path.islink(path)
    return os.path.islink(path)


def is_reserved(name: str) -> bool:
    """Whether Windows would take a name for a device, for a stream of a file, or for another."""
    return sys.platform == "win32" and bool(re.search(_RESERVED, name))


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    _when_free(lambda: os.replace(source, target))


def unlink(path: str) -> None:
    _when_free(lambda: os.unlink(path))


def _when_free(change: Callable[[], None]) -> None:
    """Windows refuses while a program has the file open, as indexers and virus scanners do."""
    for pause in _PAUSES:
        try:
            return change()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    return change()
