"""From the events of a test run to what an editor shows: progress, and failures at their lines."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from lodemap_base.errors import Cancelled, Refusal
from lodemap_index.api.files import read_bytes
from lodemap_index.api.text import NotText, Source, decode
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_lsp.testing.discovery import lineage
from lodemap_server.api.check import Checked
from lodemap_server.api.discovery import DISCOVER, DeclaredTest, DiscoveredRequest
from lodemap_server.client import uris
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Fault
from lodemap_verify import ids
from lodemap_verify.events import Collected, Ended, Event, Frame, Planned, Printed, Started
from lodemap_verify.records import Failure

_LONGEST_CODE = 120


@dataclass(frozen=True)
class Place:
    path: str
    line: int
    source: Source
    """The file as the run saw it."""


@dataclass(frozen=True)
class PlacedFailure:
    failure: Failure
    """Its test is empty for a compiler's error."""
    place: Place | None
    stack: Sequence[Place] = ()


def saved_text(root: str, path: str) -> bytes | None:
    try:
        data = read_bytes(f"{root}/{path}")[1]
        return None if data is None else decode(data)
    except (OSError, ValueError, NotText):
        return None


class Reporter:
    def __init__(
        self,
        ls: Editor,
        folder: Folder,
        client: Client,
        token: str | None,
        show: Callable[[str, int | None], None],
    ) -> None:
        self._ls, self._folder, self._client = ls, folder, client
        self._token, self._show = token, show
        self._outcomes: dict[str, str] = {}
        self._failures: dict[str, PlacedFailure] = {}
        self._total: int | None = None
        self._declared: dict[str, dict[str, DeclaredTest]] = {}
        self._sources: dict[str, Source | None] = {}

    @property
    def settled(self) -> set[str]:
        """The tests that have a result."""
        return set(self._outcomes)

    async def report(self, events: Sequence[Event]) -> None:
        told = [await self._take(event) for event in events]
        if told and self._token is not None:
            self._ls.progress(types.ProgressParams(token=self._token, value=told))
        if any(isinstance(event, Ended) for event in events):
            counts = Counter(self._outcomes.values())
            message = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
            share = min(100, 100 * counts.total() // self._total) if self._total else None
            self._show(message, share)

    def failures(self, answer: Checked) -> list[PlacedFailure]:
        errors = [
            PlacedFailure(Failure("", each.message), self._place(Frame(each.path, each.line)))
            for part in answer.parts
            for each in part.diagnostics
        ]
        return [*errors, *self._failures.values()]

    def as_json(self, placed: PlacedFailure) -> dict[str, Any]:
        def located(place: Place) -> dict[str, Any]:
            code = place.source.line(place.line).strip()[:_LONGEST_CODE]
            return {"uri": self._folder.uri(place.path), "line": place.line - 1, "code": code}

        return {
            "test": placed.failure.test,
            "message": placed.failure.message,
            "details": placed.failure.details,
            **({"place": located(placed.place)} if placed.place else {}),
            "stack": [located(place) for place in placed.stack],
        }

    async def _take(self, event: Event) -> dict[str, Any]:
        match event:
            case Planned(project, runner, tests, is_collected):
                self._total = None
                return {
                    "kind": "planned",
                    "root": uris.from_path(self._folder.spelling),
                    "project": project,
                    "runner": runner,
                    "tests": list(map(lineage, tests)),
                    "isCollected": is_collected,
                }
            case Collected(tests):
                self._total = len(self._outcomes) + len(tests)
                return {"kind": "collected", "tests": list(map(lineage, tests))}
            case Started(test):
                return {"kind": "started", "ids": lineage(test)}
            case Printed(text):
                return {"kind": "printed", "text": text}
            case Ended():
                return await self._ended(event)

    async def _ended(self, event: Ended) -> dict[str, Any]:
        self._outcomes[event.test] = "failed" if event.failure else event.outcome
        self._failures.pop(event.test, None)
        told: dict[str, Any] = {"kind": event.outcome, "ids": lineage(event.test)}
        if event.seconds is not None:
            told["seconds"] = event.seconds
        if event.failure is not None:
            place = self._place(await self._line_of(event))
            stack = [*filter(None, map(self._place, event.stack))]
            placed = self._failures[event.test] = PlacedFailure(event.failure, place, stack)
            told["failure"] = self.as_json(placed)
        return told

    async def _line_of(self, event: Ended) -> Frame:
        """The test's own line, rather than that of a helper which many tests share."""
        path = ids.file_of(event.test)
        declared = await self._tests_in(path)
        test = next(filter(None, map(declared.get, ids.enclosing(event.test))), None)
        in_file = [frame for frame in event.stack if frame.path == path]
        if test is None:
            return next(iter(in_file or event.stack), Frame(path, 1))
        inside = (frame for frame in in_file if test.line <= frame.line <= test.end_line)
        return next(inside, Frame(path, test.line))

    async def _tests_in(self, path: str) -> dict[str, DeclaredTest]:
        if path not in self._declared:
            self._declared[path] = {}
            with contextlib.suppress(Refusal, Fault, Cancelled):  # The stack has to do.
                found = await self._client.call_async(DISCOVER, DiscoveredRequest(path=path))
                self._declared[path] = {t.id: t for file in found.files for t in file.tests}
        return self._declared[path]

    def _place(self, frame: Frame) -> Place | None:
        if frame.path not in self._sources:
            # A runner may call a test anything, and only the folder's own files are read out.
            is_inside = {"", ".."}.isdisjoint(frame.path.split("/"))
            text = saved_text(self._client.root, frame.path) if is_inside else None
            self._sources[frame.path] = None if text is None else Source(text)
        source = self._sources[frame.path]
        if source is None:
            return None
        return Place(frame.path, min(max(frame.line, 1), source.line_of(len(source.data))), source)
