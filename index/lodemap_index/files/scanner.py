"""Keep a reading of every listed file, redoing only those that may have changed."""

import os
import time
from collections import deque
from collections.abc import Callable, Collection

import msgspec

from lodemap_base.stamps import Stamp, settled, stamp_at
from lodemap_index.files import reading, settings
from lodemap_index.files.listing import Listing, Observer
from lodemap_index.files.reading import Entry, FileReading
from lodemap_index.files.skip_reasons import Skip

_SAVED = msgspec.msgpack.Decoder(tuple[str, dict[str, FileReading]])
_MOST_OVERWRITES = 2000
_RECENT_SECONDS = 60


class Scanner:
    def __init__(
        self, root: str, home: str, observer: Observer, on_text: Callable[[Entry, bytes], object]
    ) -> None:
        self._root, self._home, self._observer, self._on_text = root, home, observer, on_text
        self._controls: list[Stamp | int | None] = []
        self._readings: dict[str, FileReading] = {}
        self._read_with = ""
        self.settings = settings.Settings()
        self.listing = Listing(root, self.settings, observer)
        self.entries: dict[str, Entry] = {}
        self.unread = 0
        self._is_first_scan = True
        self._overwrites: deque[tuple[str, bytes | None, float]] = deque(maxlen=_MOST_OVERWRITES)
        """The latest writes: the path, the digest that it had if that was seen, and the time."""

    def held(self, path: str, digest: bytes, since: float, until: float) -> bool:
        """Whether a file had that content until a write after `since`.

        Of a write before the first scan only the time is known, which has to be before `until`.
        """
        return any(
            name == path and since <= at and (was == digest or (was is None and at <= until))
            for name, was, at in list(self._overwrites)
        )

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
        self._is_first_scan = False
        return differs

    def _reload_settings(self) -> bool:
        files = (
            f"{self._root}/{settings.SETTINGS_FILE}",
            f"{self._home}/{settings.USER_SETTINGS_FILE}",
        )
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
                self._note_overwrite(path, known.entry if known else None, now.entry, now.stamp)
        before = self.entries.get(path)
        if now.entry is None:
            self.entries.pop(path, None)
        elif now.entry != before:
            self.entries[path] = now.entry
        return known is None or now.entry != before or now.skip != known.skip

    def _note_overwrite(
        self, path: str, old: Entry | None, new: Entry, stamp: Stamp | None
    ) -> None:
        at = stamp[0] / 1e9 if stamp else time.time()  # A stamp is None while it is very recent.
        if old is not None and old.digest != new.digest:
            self._overwrites.append((path, old.digest, at))
        elif (
            old is None and self._is_first_scan and new.size and at > time.time() - _RECENT_SECONDS
        ):
            self._overwrites.append((path, None, at))
