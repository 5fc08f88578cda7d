"""Choose among several applications in one repository."""

from collections.abc import Callable, Iterable
from posixpath import commonpath
from typing import TypeVar

T = TypeVar("T")


def shared_folders(path: str, other: str) -> int:
    return len(list(filter(None, commonpath([path, other]).split("/"))))


def all_nearest(options: Iterable[T], path_of: Callable[[T], str], near: str) -> list[T]:
    """Those that share the most folders with a file."""
    shared = [(shared_folders(path_of(each), near), each) for each in options]
    most = max((size for size, _ in shared), default=0)
    return [each for size, each in shared if size == most]


def nearest(paths: Iterable[str], near: str) -> str | None:
    """Of those that are as near, the least nested."""
    return min(all_nearest(paths, str, near), key=lambda path: path.count("/"), default=None)
