"""Keep a reading of every listed file, redoing only those that may have changed."""

import os
from collections.abc import Callable, Collection

import msgspec

from lodemap_index.discovery import reading, settings
from lodemap_index.discovery.listing import Listing, Observer
from lodemap_index.discovery.reading import Entry, Reading
from lodemap_index.discovery.reasons import Skip
from lodemap_index.discovery.stamps import Stamp, settled, stamp_at

_SAVED = msgspec.msgpack.Decoder(tuple[str, dict[str, Reading]])


class Scanner:
    def __init__(
        self, root: str, home: str, observer: Observer, on_text: Callable[[Entry, bytes], object]
    ) -> None:
        self._root, self._home, self._observer, self._on_text = root, home, observer, on_text
        self._controls: list[Stamp | int | None] = []
        self._readings: dict[str, Reading] = {}
        self._read_with = ""
        self.settings = settings.Settings()
        self.listing = Listing(root, self.settings, observer)
        self.entries: dict[str, Entry] = {}
        self.unread = 0

    @property
    def skipped(self) -> dict[str, Skip]:
        unindexed = self._readings.keys() - self.entries.keys()
        found = {path: skip for path in unindexed if (skip := self._readings[path].skip)}
        return found | self.listing.left_out

    def restore(self, saved: bytes) -> None:
        try:
            self._read_with, self._readings = _SAVED.decode(saved)
        except msgspec.DecodeError:
            return

    def saved(self) -> bytes:
        return msgspec.msgpack.encode((self._read_with, self._readings))

    def scan(self, changed: Collection[str] | None, suspect: Collection[str] = ()) -> bool:
        """Catch up with changed paths or, given None, with everything; says if anything differs.

        Files that are named are read again even if their stamps are the same.
        """
        reloaded = self._reload_settings()
        left_out = dict(self.listing.left_out)
        if changed is None or reloaded:
            self.listing.sweep()
            paths = self.listing.files | self._readings.keys()
        else:
            paths = self.listing.update(changed)
        differs = reloaded or left_out != self.listing.left_out
        named = {*(changed or ()), *suspect}
        self.unread = len(paths)
        for path in paths:
            differs |= self._refresh(path, path in named)
            self.unread -= 1
        return differs

    def _reload_settings(self) -> bool:
        files = f"{self._root}/{settings.FILE_NAME}", f"{self._home}/{settings.USER_FILE_NAME}"
        stamps, identity = [stamp_at(path) for path in files], stamp_at(self._root)[3]
        if self._controls == [identity, *stamps]:
            return False
        loaded = settings.load(self._root, self._home)
        same = self._controls[:1] == [identity] and loaded == self.settings
        self._controls = [identity, *map(settled, stamps)]
        if same:
            return False
        self.listing.close()
        self.settings, self.listing = loaded, Listing(self._root, loaded, self._observer)
        if self._read_with != loaded.reading:
            self._read_with = loaded.reading
            for known in self._readings.values():
                known.stamp = None
        return True

    def _refresh(self, path: str, forced: bool) -> bool:
        known = self._readings.get(path)
        if path not in self.listing.files:
            self.entries.pop(path, None)
            return self._readings.pop(path, None) is not None
        now = known
        if now is None or forced or now.stamp != stamp_at(os.path.join(self._root, path)):
            now, text = reading.read(self._root, path, self.settings)
            self._readings[path] = now
            if now.entry is not None:
                self._on_text(now.entry, text)
        before = self.entries.get(path)
        if now.entry is None:
            self.entries.pop(path, None)
        elif now.entry != before:
            self.entries[path] = now.entry
        return known is None or now.entry != before or now.skip != known.skip
