"""`Call`: the workspace, the notes, the buffers and the deadline of one request."""

import contextlib
import os
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol
from weakref import WeakSet

from lodemap_base.optional_parts import ONNX_RUNTIME
from lodemap_base.wording import some
from lodemap_index.api.text import Columns
from lodemap_index.api.types import printable
from lodemap_index.api.workspace import Query, Snapshot, Workspace
from lodemap_server.api.operation import A, Answer, Operation, Q
from lodemap_server.storage.notes.service import NoteService
from lodemap_server.storage.usage import Usage
from lodemap_server.transport.wire import Ask

_MOST_NAMED = 3


class OpenBuffers(Protocol):
    """The texts that one client has open, as `daemon/session.py` keeps them."""

    oversized: list[str]

    @property
    def open_files(self) -> list[str]: ...

    def view(self, disk: Snapshot) -> Snapshot: ...

    def unsaved(self, disk: Snapshot) -> dict[str, bytes]: ...


@dataclass
class Call:
    workspace: Workspace
    usage: Usage
    memory: NoteService
    server_mode: str
    session: OpenBuffers
    others: Sequence[OpenBuffers]
    ask: Ask
    deadline: float
    cancelled: threading.Event
    report: Callable[[int, int], None]
    suspect: Collection[str]
    """Files that changed under an earlier attempt."""
    dispatch: "Callable[[Call, Operation[Any, Any], Any], Any]"
    """Runs an operation. It is handed in, as the table of handlers imports them all."""
    warnings: list[str] = field(default_factory=list)
    _query: Query | None = None
    # Before Python 3.12, a `cached_property` has one lock for all calls, and these two may wait.
    _side_query: Query | None = field(default=None, init=False)
    _snapshot: Snapshot | None = field(default=None, init=False)
    _made: WeakSet[Query] = field(default_factory=WeakSet, init=False)

    @property
    def query(self) -> Query:
        return self._query or self._ask_of(self.session.view(self._disk))

    @property
    def side_query(self) -> Query:
        """For what is looked up beside the question, which the answer's notices are not about."""
        if self._side_query is None:
            self._side_query = self.query_of(self.query.snapshot, here=self.ask.here)
        return self._side_query

    def query_of(self, snapshot: Snapshot, columns: Columns = "utf-32", here: str = "") -> Query:
        """It is closed with the call, or it would hold a memo until garbage is collected."""
        fact_store = self.workspace.fact_store
        self._made.add(
            query := Query(snapshot, fact_store, self.deadline, self.cancelled, columns, here)
        )
        return query

    @property
    def open_files(self) -> set[str]:
        return {path for session in (self.session, *self.others) for path in session.open_files}

    def is_left_out(self, path: str) -> bool:
        """Whether a file is on the disk and yet not indexed, as an ignored one is."""
        return path not in self._disk.entries and os.path.exists(f"{self._disk.root}/{path}")

    def nested(self, operation: Operation[Q, A], request: Q) -> A:
        """Run another operation, with warnings of its own."""
        with contextlib.closing(replace(self, warnings=[], _query=None)) as call:
            answer: A = self.dispatch(call, operation, request)
            answer.warnings = call.warnings
            return answer

    def query_with_unsaved(self) -> Query:
        """A query that sees every editor's unsaved text for indexed files."""
        disk = self._disk
        return self._ask_of(disk.with_buffers(self._unsaved_elsewhere()))

    def mention_broken_files(self) -> None:
        query = self.query
        broken = [path for path in sorted(query.searched) if query.outline(path).problem]
        if broken:
            named = [f"{printable(p)} ({query.outline(p).problem})" for p in broken]
            self.warnings.append(f"uses may be missed in {some(named, _MOST_NAMED)}")
        self.mention_broken_manifests(query.searched)

    def mention_broken_manifests(self, paths: Iterable[str]) -> None:
        """Warn of those that the imports of some files rest on."""
        broken = list(self.query.broken_manifests(paths).items())
        if broken:
            named = [f"{printable(p)} ({printable(cause)})" for p, cause in broken]
            self.warnings.append(
                f"cannot parse {some(named, _MOST_NAMED)}, so some imports may not be followed"
            )

    def mention_missing_runtime(self) -> None:
        """For an answer that is ranked by meaning where the model can run."""
        warning = f"ranked by words alone, as {ONNX_RUNTIME.problem}"
        is_wanted = self._disk.settings.uses_embeddings and warning not in self.warnings
        if is_wanted and ONNX_RUNTIME.is_missing:
            self.warnings.append(warning)

    def mention_skipped_libraries(self) -> None:
        skipped = sorted(self.query.snapshot.libraries.problems.items())
        if skipped:
            named = [f"{printable(p)} ({printable(cause)})" for p, cause in skipped]
            self.warnings.append(f"of the libraries, {some(named, _MOST_NAMED)} cannot be read")

    @property
    def not_searched(self) -> int:
        return len(self._query.unsearched) + self._query.snapshot.unread if self._query else 0

    def annotate(self, answer: Answer) -> None:
        """Add what the answer does not know."""
        answer.warnings = [*self.workspace.scanner.settings.warnings, *self.warnings]
        answer.warnings += [
            f"the editor's text of {printable(path)} is over max_file_bytes, and is not used"
            for path in self.session.oversized
        ]
        answer.not_searched = self.not_searched
        if (query := self._query) is not None:
            answer.unsaved = sorted(
                path
                for path, text in self._unsaved_elsewhere().items()
                if path not in query.snapshot.buffers
                and (path in query.shown or any(name.encode() in text for name in query.sought))
            )

    def close(self) -> None:
        for query in list(self._made):
            query.close()

    @property
    def _disk(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = self.workspace.current(self.deadline, self.suspect)
        return self._snapshot

    def _unsaved_elsewhere(self) -> dict[str, bytes]:
        disk = self._disk
        return {
            path: text
            for other in self.others
            for path, text in other.unsaved(disk).items()
            if path in disk.entries and len(text) <= disk.settings.cap_for(path)
        }

    def _ask_of(self, snapshot: Snapshot) -> Query:
        self._query = self.query_of(snapshot, self.ask.columns, self.ask.here)
        return self._query
