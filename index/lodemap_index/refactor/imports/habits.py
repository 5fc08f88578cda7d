"""The files near one, whose habits count where it shows none of its own."""

import bisect
import posixpath
from collections.abc import Callable
from functools import cache

from lodemap_base.errors import Refusal
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.refactor.imports.reading import ImportFile, import_file
from lodemap_index.refactor.overlay import Overlay

Nearby = Callable[[], list[ImportFile]]
"""Most imports are placed without them, so they are read only when asked for."""

_FILES = 8
_TRIED = 20
_REACH = 300
_LARGEST = 60_000


def paths_near(snapshot: Snapshot, path: str) -> list[str]:
    """Those of its kind with the most folders in common. A folder's files get the same."""
    paths, folder = snapshot.code, posixpath.dirname(path) + "/"
    at, ending = bisect.bisect(paths, folder), posixpath.splitext(path)[1]
    alike = [p for p in paths[max(0, at - _REACH) : at + _REACH] if p.endswith(ending)]
    alike.sort(key=lambda p: (-posixpath.commonprefix([p, folder]).count("/"), p.count("/")))
    return [p for p in alike[:_TRIED] if p != path and len(snapshot.source(p).data) <= _LARGEST]


class Neighbourhood:
    def __init__(self, overlay: Overlay) -> None:
        self._overlay, self._snapshot = overlay, overlay.query.snapshot
        self._read: dict[str, ImportFile | None] = {}

    def of(self, path: str) -> Nearby:
        return cache(lambda: self._nearest(path))

    def _nearest(self, path: str) -> list[ImportFile]:
        found: list[ImportFile] = []
        for other in paths_near(self._snapshot, path):
            if len(found) < _FILES and (file := self._file(other)):
                found.append(file)
        return found

    def _file(self, path: str) -> ImportFile | None:
        if path not in self._read:
            try:
                file = import_file(self._overlay, path)
            except Refusal:  # It could not be parsed.
                file = None
            self._read[path] = file if file and file.imports else None
        return self._read[path]
