"""What each connection has read of each symbol. It is on disk, as a connection outlives daemons."""

import contextlib
import functools
import hashlib
import os
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api.types import Outline, Symbol, printable
from lodemap_index.api.workspace import Query
from lodemap_server.api.read_events import Event, FileRestored, Key, LinesRead, Rewrite
from lodemap_server.handlers.call import Call
from lodemap_server.storage.home import home

LARGEST_LOG = 8_000_000
_KEPT_SECONDS = 3 * 24 * 3600


_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


class Shown(NamedTuple):
    path: str
    first: int
    last: int
    cut_end: int
    """Where the whole ends, if it is cut short."""
    is_last_line_cut: bool = False
    lacks_start: bool = False
    """Whether what it is cut from starts above it."""


@dataclass
class _Knowledge:
    digest: str
    seen: set[int] = field(default_factory=set)
    lacks: str = ""


def note_shown(call: Call, query: Query, passages: Iterable[Shown]) -> None:
    if not call.ask.from_editor:
        # A symbol that is read whole and in part at once is read whole.
        events = [event for shown in passages for event in _lines_read(query, shown)]
        record(call, sorted(events, key=lambda event: not event.is_cut))


def record(call: Call, events: Sequence[Event]) -> None:
    """Without a cache to write to, edits go on unguarded."""
    if events and call.ask.connection:
        with contextlib.suppress(OSError):
            path = _log_of(call)
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            _tidy(os.path.dirname(path), int(time.time()) // 3600)
            with open(path, "ab", buffering=0) as log:
                log.write(msgspec.json.Encoder().encode_lines(events))
                is_full = log.tell() > LARGEST_LOG
            if is_full:
                lines = Path(path).read_bytes().splitlines(keepends=True)
                Path(path).write_bytes(b"".join(lines[len(lines) // 2 :]))


def keyed(query: Query, path: str) -> Sequence[tuple[Key, Symbol]]:
    return _keyed(query.outline(path), path)


@functools.lru_cache(16)
def _keyed(outline: Outline, path: str) -> Sequence[tuple[Key, Symbol]]:
    counts, found = Counter[str](), []
    for symbol in outline.symbols:
        counts[name := outline.qualified(symbol)] += 1
        found.append(((path, name, counts[name]), symbol))
    return found


def digest_of(query: Query, path: str, symbol: Symbol) -> str:
    text = query.snapshot.source(path).data[symbol.start : symbol.end]
    return hashlib.sha256(text).hexdigest()[:16]


class ReadLog:
    def __init__(self, call: Call) -> None:
        self._query, self._known = call.query, _reader(_log_of(call)).caught_up()

    def __contains__(self, key: Key) -> bool:
        return key in self._known

    def check(self, target: str, path: str, start: int, end: int) -> None:
        """Refuse to overwrite what the connection has not seen as it is now."""
        query = self._query
        inside = [(k, s) for k, s in keyed(query, path) if start <= s.start and s.end <= end]
        for key, symbol in inside if self._known else ():
            if (known := self._known.get(key)) is None:
                continue
            is_same = known.digest == digest_of(query, path, symbol)
            if lack := known.lacks if is_same else "changed":
                raise _refusal(query, target, key, symbol, lack)


class _Reader:
    """Follows a log as it grows, so that a long conversation's edits get no slower."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, threading.Lock()
        self._known: dict[Key, _Knowledge] = {}
        self._offset, self._last = 0, b""

    def caught_up(self) -> Mapping[Key, _Knowledge]:
        with self._lock:
            try:
                with open(self._path, "rb") as log:
                    self._follow(log)
            except OSError:
                return {}
            return self._known

    def _follow(self, log: BinaryIO) -> None:
        log.seek(self._offset - len(self._last))
        if log.read(len(self._last)) != self._last:  # The cache was deleted meanwhile.
            self._known, self._offset, self._last = {}, log.seek(0), b""
        for line in log:
            if line.endswith(b"\n"):
                self._offset, self._last = self._offset + len(line), line
                with contextlib.suppress(msgspec.DecodeError):
                    self._learn(_DECODER.decode(line))

    def _learn(self, event: Event) -> None:
        if isinstance(event, FileRestored):
            self._known = {key: k for key, k in self._known.items() if key[0] != event.path}
            return
        known = self._known.get(event.key)
        if isinstance(event, Rewrite):
            if known is not None and event.old in ("", known.digest):
                known.digest, known.lacks = event.new, known.lacks if event.old else ""
            return
        if known is None and event.is_incidental:
            return
        if known is None or known.digest != event.digest:
            known = self._known[event.key] = _Knowledge(
                event.digest, lacks="changed" if known else ""
            )
        if event.is_cut:
            known.seen, known.lacks = known.seen if event.first else set(), "cut"
        known.seen.update(range(event.first, event.last + 1))
        if len(known.seen) >= event.lines:
            known.lacks = ""


_reader = functools.lru_cache(16)(_Reader)


def _refusal(query: Query, target: str, key: Key, symbol: Symbol, lack: str) -> Refusal:
    path, name, _ = key
    place = f"{printable(path)}:{query.source(path).line_of(symbol.start)}-{symbol.end_line}"
    if lack == "changed":
        return Refusal(
            f"cannot edit {quoted(target)}: {name} changed since you read it; `read` {place} again"
        )
    size = symbol.end - symbol.start + 1000
    return Refusal(
        f"cannot edit {quoted(target)}: you last read {name} cut short;"
        f" `read` {place} with max_chars {size} first"
    )


def _lines_read(query: Query, shown: Shown) -> Iterator[LinesRead]:
    path, source = shown.path, query.snapshot.source(shown.path)
    touched = [
        (key, symbol, first)
        for key, symbol in keyed(query, path)
        if symbol.end_line >= shown.first and (first := source.line_of(symbol.start)) <= shown.last
    ]
    end = shown.cut_end or shown.last
    last = shown.last - shown.is_last_line_cut
    # What holds the passage but is not its subject, as a class holds a method.
    holders = [
        (s.start, key) for key, s, first in touched if first <= shown.first and end <= s.end_line
    ]
    subject = max(holders)[0] if holders else -1
    for key, symbol, first in touched:
        is_incidental = symbol.start < subject and (first, symbol.end_line) != (shown.first, end)
        is_partial = last < symbol.end_line or (shown.lacks_start and first < shown.first)
        yield LinesRead(
            key,
            digest_of(query, path, symbol),
            symbol.end_line - first + 1,
            max(first, shown.first) - first,
            min(symbol.end_line, last) - first,
            bool(shown.cut_end) and is_partial and not is_incidental,
            is_incidental,
        )


def _log_of(call: Call) -> str:
    name = hashlib.sha256(call.ask.connection.encode()).hexdigest()[:16]
    return os.path.join(home(), "cache", "reads", name)


@functools.lru_cache(1)
def _tidy(folder: str, hour: int) -> None:
    for entry in os.scandir(folder):
        with contextlib.suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry.path)
