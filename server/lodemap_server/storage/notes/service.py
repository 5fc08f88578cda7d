"""A daemon's access to the notes: it finds the root's project, and caches the notes that apply."""

import contextlib
import logging
import os
import sqlite3
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from lodemap_base.errors import Refusal
from lodemap_index.api.workspace import Snapshot
from lodemap_memory import call_log, projects, retrievals, tasks
from lodemap_memory.agreement.peers import Peers
from lodemap_memory.branches import current_branch, name_in_this_clone
from lodemap_memory.call_log import Visit
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Anchor, Note
from lodemap_memory.retrievals import Retrieval
from lodemap_memory.storage import notes
from lodemap_memory.storage.note_cache import NoteCache
from lodemap_server.storage.notes.checkout import Checkout
from lodemap_server.storage.notes.conversations import Conversations
from lodemap_server.storage.notes.store import store_in
from lodemap_server.storage.notes.team_notes import TeamNotes

if TYPE_CHECKING:
    from lodemap_memory.search.ranking import Ranker

T = TypeVar("T")
_log = logging.getLogger(__name__)
_FLUSH_SECONDS = 5.0
SHORT_TIMEOUT = 2.0
"""Seconds to wait for the store, where an answer can do without it."""


class VisibleNotes:
    """The notes that apply in this worktree, in any state, oldest first."""

    def __init__(
        self, every: Sequence[Note], branch: str | None, damage: list[str], team_faults: list[str]
    ) -> None:
        """With no branch, those of all branches apply."""
        self.notes = [note for note in every if branch is None or note.applies_on(branch)]
        self._every, self._team_faults = every, team_faults
        self.damage, self.warnings = damage, [*team_faults, *damage]
        self.strays: dict[str, tuple[bytes, list[tuple[Note, Anchor]]]] = {}
        """For a file and its content, the anchors that are no longer in it."""

    @cached_property
    def on_every_branch(self) -> "VisibleNotes":
        if len(self.notes) == len(self._every):
            return self
        return VisibleNotes(self._every, None, self.damage, self._team_faults)

    @cached_property
    def by_id(self) -> dict[str, Note]:
        return {note.id: note for note in self.notes}

    @cached_property
    def by_path(self) -> dict[str, list[tuple[Note, Anchor]]]:
        found = defaultdict(list)
        for note in self.notes:
            for anchor in note.anchors if note.status == "active" else ():
                found[anchor.path].append((note, anchor))
        return dict(found)


class NoteService:
    def __init__(self, root: str, home: str) -> None:
        self.root, self.store = root, store_in(home)
        self._cache, self._team = NoteCache(), TeamNotes()
        self._checkout: Checkout | None = None
        self._view: tuple[Mapping[str, Note], object, object, VisibleNotes] | None = None
        self._lock = threading.Lock()
        self._unwritten: list[Visit | Retrieval] = []
        self._timer: threading.Timer | None = None
        self.visits: deque[Visit] = deque(maxlen=50)
        """The latest of this daemon's."""
        self.conversations = Conversations(root, home)
        self.peers = Peers()
        self.unembedded = 0
        self.is_unsettled = True
        """Whether anything has been written since consolidation."""

    @property
    def checkout(self) -> Checkout:
        if self._checkout is None or not self._checkout.is_current:
            self._checkout = Checkout(self.root)
        return self._checkout

    @cached_property
    def ranker(self) -> "Ranker":
        from lodemap_memory.search.ranking import Ranker

        return Ranker()

    @contextlib.contextmanager
    def reading(self, timeout: float = 30) -> Iterator[tuple[sqlite3.Connection, str]]:
        """The store, and this project's id, which is one that has nothing if it is new."""
        checkout = self.checkout
        with self.store.reading(timeout) as db:
            found = projects.match(db, checkout.place, checkout.has_commit)
            yield db, found[0] if found else "new"

    @contextlib.contextmanager
    def writing(self, timeout: float = 30) -> Iterator[tuple[sqlite3.Connection, str]]:
        checkout, self.is_unsettled = self.checkout, True
        with self.store.writing(timeout) as db:
            yield db, projects.record(db, checkout.place, checkout.has_commit)

    def write_once(
        self, key: str, result: type[T], write: Callable[[sqlite3.Connection, str], T]
    ) -> T:
        checkout, self.is_unsettled = self.checkout, True
        return self.store.write_once(
            key,
            result,
            lambda db: write(db, projects.record(db, checkout.place, checkout.has_commit)),
        )

    def stored(self, timeout: float = 30) -> Mapping[str, Note]:
        """This project's notes on every branch, and the global ones."""
        if not self.store.exists:
            return _NO_NOTES
        with self.reading(timeout) as (db, project):
            return self._cache.current(db, project)

    def visible(self, snapshot: Snapshot, timeout: float = 30) -> VisibleNotes:
        stored, team = self.stored(timeout), self._team.current(snapshot)
        head = (self.checkout.branch, self.checkout.head_stamp) if stored else ("", None)
        view = self._view
        if view is None or view[0] is not stored or view[1] is not team or view[2] != head:
            own = [n for n in self.with_branches_followed(stored) if n.scope != "team"]
            shared = team.notes(self.checkout.prefix, stored) if team.files else []
            damage = []
            if broken := sorted(self._cache.malformed):
                damage.append(
                    f"{len(broken)} stored notes cannot be read, such as {broken[0]};"
                    " `lodemap notes restore` brings back a backup"
                )
            visible = VisibleNotes([*shared, *own], head[0], damage, team.problems)
            view = self._view = stored, team, head, visible
        return view[3]

    def with_branches_followed(self, stored: Mapping[str, Note]) -> list[Note]:
        """Each on its branch's current name. That is saved too, as git's logs expire."""
        on_branches = [note for note in stored.values() if note.scope == "branch"]
        renames = self.checkout.renames() if on_branches else []
        if not renames and not any(note.former_branches for note in on_branches):
            return list(stored.values())
        existing, now = self.checkout.branches(), time.time()
        moved, shown = dict[str, Note](), dict[str, Note]()
        for note in on_branches:
            if (branch := current_branch(note, renames, existing)) != note.branch:
                former = [note.branch, *note.former_branches]
                moved[note.id] = replace(
                    note, branch=branch, branch_named=now, former_branches=former
                )
            elif (branch := name_in_this_clone(note, existing)) != note.branch:
                shown[note.id] = replace(note, branch=branch)
        if moved:
            with contextlib.suppress(StoreProblem), self.writing(SHORT_TIMEOUT) as (db, project):
                for key, note in moved.items():
                    if notes.find(db, project, key) == stored[key]:
                        notes.save(db, note)
        return list({**stored, **moved, **shown}.values())

    def prose(self) -> list[str]:
        """What is worth embedding."""
        try:
            stored = self.stored().values()
        except (StoreProblem, Refusal):
            return []
        lessons = [lesson.query for note in stored for lesson in note.learning.lessons]
        return [*(note.prose for note in stored), *lessons, *self._team.prose]

    def visited(self, tool: str, targets: list[str], connection: str) -> None:
        visit = Visit(time.time(), tool, targets, self.root, connection)
        self.visits.append(visit)
        self.write_soon(visit)

    def write_soon(self, record: Visit | Retrieval) -> None:
        """For what an answer must not wait on the disk for."""
        with self._lock:
            self._unwritten = [*self._unwritten[-call_log.MOST_KEPT :], record]
            if self._timer is None:
                self._timer = threading.Timer(_FLUSH_SECONDS, self.flush)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
            records, self._unwritten, self._timer = self._unwritten, [], None
        visits = [each for each in records if isinstance(each, Visit)]
        try:
            if records and os.path.isdir(self.store.path.parent.parent):
                with self.writing(SHORT_TIMEOUT) as (db, project):
                    call_log.append(db, project, visits)
                    for each in records:
                        if isinstance(each, Retrieval):
                            retrievals.record(db, project, each)
                    for connection in {visit.connection for visit in visits}:
                        tasks.touch(db, project, connection, "", time.time())
        except (StoreProblem, Refusal) as problem:
            _log.warning("the journal is not written: %s", problem)

    def settle(self, should_stop: Callable[[], bool]) -> None:
        from lodemap_memory.consolidation import consolidate

        self.is_unsettled = False
        try:
            consolidate(self.store, time.time(), should_stop)
        except StoreProblem as problem:
            _log.warning("memory is not consolidated: %s", problem)


_NO_NOTES: Mapping[str, Note] = {}
