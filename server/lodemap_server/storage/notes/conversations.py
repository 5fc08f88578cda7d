"""What hooks know of a host's conversation: its task, and what it has been told.

It is in the cache, so that it outlasts the daemon, and goes with an agent into another worktree,
which has another daemon. Losing it only repeats some notes, and starts a new episode.
"""

import contextlib
import hashlib
import os
import threading
import time
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from lodemap_index.api import git
from lodemap_memory.model import DAY

_MOST_OPEN = 64
_MOST_TOLD = 2000
_KEPT_SECONDS = 30 * DAY


class _Saved(Struct):
    task: str = ""
    told: list[str] = []
    request: str = ""
    has_changes: bool = False


class Conversation:
    def __init__(self, file: Path | None) -> None:
        """With no file, it lasts for one event."""
        self._file, self._told = file, dict[str, None]()
        self.task, self.has_changes = "", False
        self.request = ""
        """What the user last asked for, until it leads to a change."""
        self.unsent = ""
        """Word of a capture, until a hook has taken it to the agent."""
        self.edited = 0.0
        """The time of the last of lodemap's own edits that is accounted for."""
        self.lock = threading.RLock()
        """Hosts run tools, and so their hooks, side by side."""

    def load(self) -> None:
        with self.lock, contextlib.suppress(OSError, msgspec.DecodeError):
            if self._file is not None:
                saved = msgspec.json.decode(self._file.read_bytes(), type=_Saved)
                self.task, self._told = saved.task, dict.fromkeys(saved.told)
                self.request, self.has_changes = saved.request, saved.has_changes

    def knows(self, agent: str, key: str) -> bool:
        """Each subagent has a context of its own."""
        return f"{agent} {key}" in self._told

    def tell(self, agent: str, keys: Iterable[str]) -> list[str]:
        """Returns those that are new to it."""
        with self.lock:
            if new := [key for key in keys if not self.knows(agent, key)]:
                told = [*self._told, *(f"{agent} {key}" for key in new)]
                self._told = dict.fromkeys(told[-_MOST_TOLD:])
                self._save()
        return new

    def forget(self, agent: str, keys: Collection[str] | None = None) -> None:
        """By default, all that it was told."""
        with self.lock:
            for whole in list(self._told):
                owner, _, key = whole.partition(" ")
                if owner == agent and (keys is None or key in keys):
                    del self._told[whole]
            self._save()

    def turn_to(self, task: str) -> None:
        with self.lock:
            self.task = task
            self._save()

    def set_request(self, request: str) -> None:
        with self.lock:
            self.request = request
            self._save()

    def _save(self) -> None:
        if self._file is not None:
            with self.lock, contextlib.suppress(OSError):
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                saved = _Saved(self.task, list(self._told), self.request, self.has_changes)
                self._file.write_bytes(msgspec.json.encode(saved))


class Conversations:
    def __init__(self, root: str, home: str) -> None:
        self._root, self._folder = root, Path(home, "cache", "conversations")
        self._open: dict[str, Conversation] = {}
        self._lock = threading.Lock()

    def named(self, name: str) -> Conversation:
        if not name:
            return Conversation(None)
        with self._lock:
            if (found := self._open.pop(name, None)) is None:
                self._remove_old()
                digest = hashlib.sha256(self._repository + b"\0" + name.encode())
                found = Conversation(self._folder / f"{digest.hexdigest()[:24]}.json")
            self._open = dict([*self._open.items(), (name, found)][-_MOST_OPEN:])
        found.load()
        return found

    @cached_property
    def _repository(self) -> bytes:
        return os.fsencode(git.common_folder(self._root) or self._root)

    def _remove_old(self) -> None:
        for file in self._folder.glob("*.json"):
            with contextlib.suppress(OSError):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()
