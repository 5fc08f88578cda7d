"""Where a workspace's run history and coverage map are kept."""

import contextlib
import hashlib
import os
from collections.abc import Iterator

from lodemap_base.errors import Refusal
from lodemap_server.storage.home import home
from lodemap_verify.history import RunHistory, UnusableHistory


def _name(root: str) -> str:
    return f"{hashlib.sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:32]}.db"


def map_path(root: str) -> str:
    return os.path.join(home(), "cache", "coverage", _name(root))


def builds_path(root: str) -> str:
    """Short, as a build's own paths are long and Windows limits the sum."""
    return os.path.join(home(), "cache", "builds", _name(root)[:12])


def history_path(root: str) -> str:
    return os.path.join(home(), "data", "runs", _name(root))


@contextlib.contextmanager
def history(root: str) -> Iterator[RunHistory]:
    with contextlib.suppress(OSError):  # Opening the history says what is wrong.
        os.makedirs(home(), 0o700, exist_ok=True)
    try:
        yield RunHistory(history_path(root))
    except UnusableHistory as error:
        raise Refusal(str(error)) from None
