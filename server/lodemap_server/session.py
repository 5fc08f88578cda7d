"""One client's share of the server: the buffers that it has open."""

import os
import threading

from lodemap_index.discovery.reading import Entry, digest_of
from lodemap_index.snapshot import Snapshot
from lodemap_server.wire import Buffer


class Session:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._buffers: dict[str, tuple[Buffer, bytes]] = {}
        self._base: Snapshot | None = None
        self._view: Snapshot | None = None
        self.oversized: list[str] = []
        """The buffers that the view does without."""

    @property
    def has_unsaved(self) -> bool:
        return any(buffer.unsaved for buffer, _ in list(self._buffers.values()))

    @property
    def open_files(self) -> list[str]:
        return list(self._buffers)

    @property
    def entries(self) -> list[Entry]:
        view = self._view
        return [view.entries[path] for path in view.buffers] if view else []

    def update(self, buffer: Buffer) -> None:
        with self._lock:
            if buffer.text is None:
                self._buffers.pop(buffer.path, None)
            else:
                self._buffers[buffer.path] = buffer, digest_of(buffer.text)
            self._base = None

    def unsaved(self, disk: Snapshot) -> dict[str, bytes]:
        """The texts that the disk does not have. One that it has caught up with counts as saved."""
        with self._lock:
            for path, (buffer, digest) in self._buffers.items():
                if buffer.unsaved and path in disk.entries and disk.entries[path].digest == digest:
                    buffer.unsaved = False
            return {path: b.text or b"" for path, (b, _) in self._buffers.items() if b.unsaved}

    def view(self, disk: Snapshot) -> Snapshot:
        """The workspace as this client sees it."""
        if not self._buffers:
            self._view, self.oversized = None, []
            return disk
        with self._lock:
            if self._base is disk and self._view is not None:
                return self._view
            buffers = dict(self._buffers)
        texts = self.unsaved(disk)
        # A file that is open can be navigated from, even if the index leaves it out.
        for path, (buffer, _) in buffers.items():
            if path not in disk.entries and os.path.exists(os.path.join(disk.root, path)):
                texts.setdefault(path, buffer.text or b"")
        cap = disk.settings.max_file_bytes
        self.oversized = sorted(path for path, text in texts.items() if len(text) > cap)
        view = disk.with_buffers({path: text for path, text in texts.items() if len(text) <= cap})
        with self._lock:
            if view.buffers and self._view and self._view.buffers:
                view = view.after(self._view)
            if buffers == self._buffers:
                self._base, self._view = disk, view
        return view
