"""Look at the folders where libraries are installed, and notice when what was seen has changed.

Nothing is watched. Each look is kept with the stamp of its path, and every request compares those
stamps. Where one differs, the look is repeated, as a folder's stamp also changes for a log file.
"""

import os
import posixpath
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

from lodemap_base.processes import find_program
from lodemap_base.stamps import MISSING, Stamp, settled, stamp_at
from lodemap_index.files.archives import ZipArchive
from lodemap_index.files.reading import read_bytes
from lodemap_index.files.roots import repository_around
from lodemap_index.files.text.decoding import NotText, decode

T = TypeVar("T")
_Look = tuple[Callable[[str], Any], str]

_LARGEST_MANIFEST = 8_000_000


class LibraryDisk:
    def __init__(self, root: str, home: str, named: Sequence[str]) -> None:
        self.root, self.named = with_slashes(root), [with_slashes(place) for place in named]
        self.cache = with_slashes(os.path.join(os.path.realpath(home), "cache"))
        self.user_home = with_slashes(os.path.expanduser("~"))
        self.environ: Mapping[str, str] = os.environ
        self.problems: dict[str, str] = {}
        self._seen: dict[_Look, Any] = {}
        self._stamps: dict[str, tuple[Stamp | None, list[_Look]]] = {}
        """Each with the looks that rest on it."""
        self._is_current, self._lock = True, threading.Lock()
        self._fixed: tuple[str, ...] = ()
        self._unpacked = f"{self.cache}/sources"
        self._archives: dict[str, ZipArchive | None] = {}
        self._by_folder: dict[str, ZipArchive] = {}

    @cached_property
    def repository(self) -> str:
        """The outermost, as the root may be one folder of it, or a worktree inside it."""
        top = self.root
        while (above := repository_around(posixpath.dirname(top))) is not None:
            top = with_slashes(above)
        return top

    def look(self, read: Callable[[str], T], path: str) -> T:
        """What `read` makes of a path. It is asked again only to see whether that still holds."""
        key = read, path
        if key not in self._seen:
            self._stamped(key)
        result: T = self._seen[key]
        return result

    def is_current(self) -> bool:
        for place, (known, looks) in list(self._stamps.items()):
            if self._is_current and _stamp(place) != known:
                with self._lock:
                    del self._stamps[place]
                self._is_current = all(self._stamped(key) == self._seen[key] for key in looks)
        return self._is_current

    def _stamped(self, key: _Look) -> object:
        """Take a look. The stamp comes first, so that a change in between is noticed later."""
        read, path = key
        place = "" if path.startswith(self._fixed) else _telling(path)
        stamp = settled(_stamp(place))
        self._seen.setdefault(key, result := read(path))
        if place:
            with self._lock:
                self._stamps.setdefault(place, (stamp, []))[1].append(key)
        return result

    def is_file(self, path: str) -> bool:
        return self.look(os.path.isfile, path)

    def is_folder(self, path: str) -> bool:
        return self.look(os.path.isdir, path)

    def files(self, folder: str) -> Collection[str]:
        return self.look(_files, folder)

    def folders(self, folder: str) -> Collection[str]:
        return self.look(_folders, folder)

    def real(self, path: str) -> str:
        return self.look(real_path, path)

    def manifest(self, path: str) -> str:
        return self.look(_manifest, path)

    def published(self, path: str) -> str:
        return _manifest(path) or self.manifest(path)

    def archive(self, path: str) -> ZipArchive | None:
        if path not in self._archives:
            self._archives.setdefault(path, self._open(path))
        return self._archives[path]

    def _open(self, path: str) -> ZipArchive | None:
        if (stamp := self.look(_stamp, path)) == MISSING:
            return None
        # The links in the repository are a stranger's. Elsewhere they are an installer's.
        inside = f"{self.repository}/"
        if path.startswith(inside) and not self.real(path).startswith(inside):
            self.complain(path, "it is a link that leads out of the repository")
            return None
        made = ZipArchive(path, stamp, self._unpacked, self.complain)
        return self._by_folder.setdefault(made.unpacked, made)

    def unpacked_root(self, path: str) -> str:
        if not path.startswith(top := f"{self._unpacked}/"):
            return ""
        return top + path.removeprefix(top).partition("/")[0]

    def contents(self, path: str, cap: int) -> bytes | None:
        """A file's bytes, unless over the cap. An archive's member is unpacked for it."""
        if (archive := self._by_folder.get(self.unpacked_root(path))) is None:
            return read_bytes(real_path(path), cap)[1]
        if (data := archive.unpack(path.removeprefix(f"{archive.unpacked}/"))) is None:
            raise FileNotFoundError(path)
        self.look(self._restore, path)
        return data

    def summary(self, path: str, of_text: Callable[[str], T]) -> T:
        read: Callable[[str], T] = _summariser(of_text)
        return self.look(read, path)

    def _restore(self, path: str) -> None:
        """As a look, it is repeated when the file is deleted or changed."""
        archive = self._by_folder[self.unpacked_root(path)]
        archive.unpack(path.removeprefix(f"{archive.unpacked}/"))

    def program(self, name: str) -> str:
        return with_slashes(find_program(name) or "")

    def never_changes(self, folder: str) -> None:
        if not f"{folder}/".startswith(self._fixed) and self.is_folder(folder):
            self._fixed += (f"{folder}/",)

    def complain(self, path: str, cause: str) -> None:
        self.problems[path] = cause


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def real_path(path: str) -> str:
    return "" if "\0" in path else with_slashes(os.path.realpath(path))


def _stamp(path: str) -> Stamp:
    return stamp_at("" if "\0" in path else path)


def _telling(path: str) -> str:
    """A path, or if it is missing the nearest folder above: one stamp then serves many looks."""
    while "\0" not in path and not os.path.lexists(path) and posixpath.dirname(path) != path:
        path = posixpath.dirname(path)
    return path


def _files(folder: str) -> dict[str, None]:
    return _listing(folder, of_folders=False)


def _folders(folder: str) -> dict[str, None]:
    return _listing(folder, of_folders=True)


def _listing(folder: str, of_folders: bool) -> dict[str, None]:
    try:
        with os.scandir(folder) as found:
            names = [each.name for each in found if _is_folder(each) == of_folders]
    except (OSError, ValueError):
        return {}
    # Running a program adds these, and changes nothing.
    return dict.fromkeys(sorted(name for name in names if name != "__pycache__"))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


@cache
def _summariser(of_text: Callable[[str], T]) -> Callable[[str], T]:
    """Always the same for one function, since a look is known by it."""
    return lambda path: of_text(_manifest(path))


def _manifest(path: str) -> str:
    try:
        return decode(read_bytes(real_path(path), _LARGEST_MANIFEST)[1] or b"").decode()
    except (OSError, NotText):
        return ""
