"""One client's share of the server: the buffers that it has open, at one moment.

A new buffer makes a new session, so a request goes on seeing the texts that it arrived after.
"""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass

from lodemap_index.api.files import Entry, digest_of
from lodemap_index.api.workspace import Snapshot
from lodemap_server.transport.wire import Buffer

WasOnDisk = Callable[[str, bytes, float, float], bool]


@dataclass
class _Open:
    buffer: Buffer
    digest: bytes
    is_typed_over: bool = False
    """If so, the disk may hold what was typed after it, and cannot stand in for it."""


@dataclass
class _LastView:
    """Shared by all of a client's sessions, so that each view starts from the one before."""

    snapshot: Snapshot | None = None


class Session:
    def __init__(self, was_on_disk: WasOnDisk, last: _LastView | None = None) -> None:
        self._was_on_disk, self._last = was_on_disk, last or _LastView()
        self._open: dict[str, _Open] = {}
        self._lock = threading.Lock()
        self._base: Snapshot | None = None
        self._view: Snapshot | None = None
        self.oversized: list[str] = []
        """The buffers that the view does without."""

    @property
    def has_unsaved(self) -> bool:
        return any(each.buffer.unsaved for each in self._open.values())

    @property
    def open_files(self) -> list[str]:
        return list(self._open)

    @property
    def entries(self) -> list[Entry]:
        view = self._last.snapshot
        return [view.entries[path] for path in view.buffers] if view else []

    def with_buffer(self, buffer: Buffer) -> "Session":
        later = Session(self._was_on_disk, self._last)
        later._open = dict(self._open)
        old = later._open.pop(buffer.path, None)
        if buffer.text is not None:
            new = later._open[buffer.path] = _Open(buffer, digest_of(buffer.text))
            if old is not None and old.digest != new.digest:
                old.is_typed_over = True
        return later

    def unsaved(self, disk: Snapshot) -> dict[str, bytes]:
        """The texts that the disk does not have. One that it has had counts as saved."""
        for path, each in self._open.items():
            buffer = each.buffer
            if buffer.unsaved and path in disk.entries:
                is_saved = disk.entries[path].digest == each.digest
                # The file may have been written while the news of its opening was on its way.
                is_behind = buffer.opened and self._was_on_disk(path, each.digest, *buffer.opened)
                if is_saved or is_behind:
                    buffer.unsaved = False
        return {p: each.buffer.text or b"" for p, each in self._open.items() if each.buffer.unsaved}

    def view(self, disk: Snapshot) -> Snapshot:
        """The workspace as this client sees it."""
        if not self._open:
            self._last.snapshot = None
            return disk
        with self._lock:
            if self._base is not disk or self._view is None:
                self._base, self._view = disk, self._laid_over(disk)
            return self._view

    def _laid_over(self, disk: Snapshot) -> Snapshot:
        texts = self.unsaved(disk)
        for path, each in self._open.items():
            if path in disk.entries:
                is_needed = each.is_typed_over and disk.entries[path].digest != each.digest
            else:  # A file that is open can be navigated from, even if the index leaves it out.
                is_needed = os.path.exists(os.path.join(disk.root, path))
            if is_needed:
                texts[path] = each.buffer.text or b""
        # A library's file is read from the disk, and must not pass for one of ours.
        theirs = [p for p in texts if p not in disk.entries and disk.is_installed(p)]
        texts = {path: text for path, text in texts.items() if path not in theirs}
        self.oversized = sorted(p for p in texts if len(texts[p]) > disk.settings.cap_for(p))
        view = disk.with_buffers({p: text for p, text in texts.items() if p not in self.oversized})
        if view.buffers and (last := self._last.snapshot) and last.buffers:
            view = view.after(last)
        self._last.snapshot = view
        return view
