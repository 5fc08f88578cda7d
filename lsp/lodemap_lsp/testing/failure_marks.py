"""Failed tests as diagnostics. Each follows its line, and goes when its test passes."""

import asyncio
import contextlib
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from weakref import WeakKeyDictionary

from lsprotocol import types

from lodemap_base.errors import Refusal
from lodemap_index.api.text import Columns, Source
from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_lsp.testing.reporting import Place, PlacedFailure, saved_text
from lodemap_verify import ids

_FEATURE = "testDiagnostics"
_TYPING_SECONDS = 0.1
_POLL_SECONDS = 2.0
"""Closed files change, and agents run tests, with no word from the editor."""
_MOST_PAIRS = 4_000_000

_Marks = dict[str, list[types.Diagnostic]]


class FailureMarks:
    def __init__(self, ls: Editor) -> None:
        self._ls = ls
        self._failures: dict[Folder, list[PlacedFailure]] = {}
        self._shown: _Marks = {}
        self._wanted = asyncio.Event()
        self._turn = asyncio.Lock()
        self._is_watching = False

    def prompt(self) -> None:
        self._wanted.set()

    async def update(
        self, folder: Folder, settled: Collection[str], failures: Sequence[PlacedFailure]
    ) -> None:
        """After a run. A compiler's errors stand until the next one."""
        async with self._turn:
            earlier = self._failures.get(folder, [])
            kept = [f for f in earlier if f.failure.test and f.failure.test not in settled]
            self._failures[folder] = [*kept, *failures]
        await self._publish()
        if self._failures and not self._is_watching:
            self._is_watching = True
            self._ls.in_background(self._keep_up())

    async def _keep_up(self) -> None:
        try:
            while self._failures and not self._ls.was_shut_down:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wanted.wait(), _POLL_SECONDS)
                await asyncio.sleep(_TYPING_SECONDS)
                await self._publish()
        finally:
            self._is_watching = False

    async def _publish(self) -> None:
        ls, marks = self._ls, _Marks()
        async with self._turn:
            self._wanted.clear()
            for folder, failures in list(self._failures.items()):
                standing = await asyncio.to_thread(_standing, folder, failures)
                if not standing or folder not in ls.folders.all:
                    del self._failures[folder]
                    continue
                self._failures[folder] = standing
                # The editor may escape other characters than we do.
                opened = {
                    each.path: (uri, text)
                    for uri, text in ls.texts.items()
                    for each in ls.folders.holding(uri)
                    if each.folder is folder
                }
                marks |= await asyncio.to_thread(
                    _marks, folder, standing, opened, ls.folders.columns
                )
            marks = {uri: own for uri, own in marks.items() if not ls.is_off(_FEATURE, uri)}
            # Those that go come first, as two spellings of a URI are one file to the editor.
            for uri in [*self._shown.keys() - marks.keys(), *marks]:
                if marks.get(uri) != self._shown.get(uri) and not ls.was_shut_down:
                    ls.published.set(_FEATURE, uri, marks.get(uri, []))
            self._shown = marks


def _standing(folder: Folder, failures: list[PlacedFailure]) -> list[PlacedFailure]:
    from lodemap_server.client.check.check import failing_tests  # It loads every runner.

    try:
        failing = failing_tests(folder.client.root)
    except Refusal:
        return failures
    return [each for each in failures if not each.failure.test or each.failure.test in failing]


def _marks(
    folder: Folder,
    failures: Sequence[PlacedFailure],
    opened: Mapping[str, tuple[str, bytes]],
    columns: Columns,
) -> _Marks:
    @cache
    def current(path: str) -> tuple[str, Source]:
        uri, text = opened.get(path) or (folder.uri(path), saved_text(folder.client.root, path))
        return uri, Source(text or b"")

    def located(place: Place) -> types.Location | None:
        uri, source = current(place.path)
        if (line := _moves(place.source.data, source.data)(place.line)) is None:
            return None
        start, end = source.bounds(line)
        start = end - len(source.data[start:end].lstrip())
        span = convert.between(source.position(start, columns), source.position(end, columns))
        return types.Location(uri=uri, range=span)

    marks = _Marks()
    for each in failures:
        if each.place is None or (at := located(each.place)) is None:
            continue
        stack = [
            types.DiagnosticRelatedInformation(found, frame.source.line(frame.line).strip()[:200])
            for frame in each.stack
            if frame != each.place and (found := located(frame))
        ]
        test, message = each.failure.test, each.failure.message
        name = ids.JOIN.join(ids.names_of(test)) or test
        marks.setdefault(at.uri, []).append(
            types.Diagnostic(
                range=at.range,
                message=f"{name} failed: {message}" if test else message,
                severity=types.DiagnosticSeverity.Error,
                source="lodemap tests",
                related_information=stack or None,
            )
        )
    return marks


@lru_cache(maxsize=32)
def _moves(old: bytes, new: bytes) -> Callable[[int], int | None]:
    """From a line of the old text to its number in the new; None if it has changed or gone."""
    if old == new:
        return lambda line: line
    before, now = ([line.strip() for line in text.split(b"\n")] for text in (old, new))
    matcher = SequenceMatcher(None, before, now, autojunk=len(before) * len(now) > _MOST_PAIRS)
    blocks = matcher.get_matching_blocks()
    return lambda line: next((line - a + b for a, b, size in blocks if a < line <= a + size), None)


_OF_EDITOR: WeakKeyDictionary[Editor, FailureMarks] = WeakKeyDictionary()


def follow(ls: Editor) -> None:
    _OF_EDITOR[ls] = FailureMarks(ls)
    ls.listeners.append(_OF_EDITOR[ls].prompt)


def of(ls: Editor) -> FailureMarks:
    return _OF_EDITOR[ls]
