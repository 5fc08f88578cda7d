"""Syntax errors and undefined names in open documents.

They are worked out once typing pauses, one document at a time. Any change cancels that work, so it
never holds up a request, and nothing is published for a text that has been typed over.
"""

import asyncio
import contextlib

from lsprotocol import types

from lodemap_base.errors import Cancelled, Refusal
from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_server.api.diagnostics import DIAGNOSTICS, DiagnosticsRequest
from lodemap_server.client.connection import Fault

SOURCE = "lodemap"
UNDEFINED = "undefined-name"

_FEATURE = "diagnostics"
_TYPING_SECONDS = 0.4
_OTHERS_SECONDS = 0.6
"""The further pause before the documents that were not typed in."""
_AGAIN_SECONDS = 3.0


def follow(ls: Editor) -> None:
    ls.listeners.append(_Checker(ls).restart)


class _Checker:
    def __init__(self, ls: Editor) -> None:
        self._ls = ls
        self._checked: dict[str, bytes] = {}
        """The text that each document's diagnostics are of."""
        self._shown: dict[str, list[types.Diagnostic]] = {}
        self._round = 0
        self._running: asyncio.Task[object] | None = None

    def restart(self) -> None:
        self._round += 1
        if self._running is not None:
            self._running.cancel()
        wanted = self._wanted()
        for uri in self._checked.keys() - wanted:
            del self._checked[uri], self._shown[uri]
            self._ls.published.set(_FEATURE, uri, [])
        if wanted:
            self._ls.in_background(self._check_all(self._round))

    def _wanted(self) -> list[str]:
        return [uri for uri in self._ls.texts if not self._ls.is_off(_FEATURE, uri)]

    async def _check_all(self, own_round: int) -> None:
        if own_round != self._round:
            return
        self._running, ls = asyncio.current_task(), self._ls
        await asyncio.sleep(_TYPING_SECONDS)
        uris = self._wanted()
        typed_in = [uri for uri in uris if self._checked.get(uri) != ls.texts[uri]]
        unsettled = [uri for uri in typed_in if not await self._check(uri)]
        await asyncio.sleep(_OTHERS_SECONDS)
        unsettled += [uri for uri in uris if uri not in typed_in and not await self._check(uri)]
        while unsettled and not ls.was_shut_down:
            await asyncio.sleep(_AGAIN_SECONDS)
            unsettled = [uri for uri in unsettled if not await self._check(uri)]

    async def _check(self, uri: str) -> bool:
        """False if it has to be asked again: a file may define a name, unknown to the editor."""
        ls, findings, is_whole = self._ls, [], True
        if ls.was_shut_down:
            return True
        if (document := ls.document(uri)) is not None:
            with contextlib.suppress(Refusal, Cancelled, Fault):
                request = DiagnosticsRequest(path=document.path)
                answer = await ls.read(document.folder, DIAGNOSTICS, request)
                findings, is_whole = answer.findings, not answer.not_searched
        diagnostics = [
            types.Diagnostic(
                range=convert.between(each.start, each.end),
                message=each.message,
                severity=types.DiagnosticSeverity.Error,
                code=each.kind,
                source=SOURCE,
            )
            for each in findings
        ]
        # An editor moves its marks along with the text, so the same ones may need saying again.
        if (self._checked.get(uri), self._shown.get(uri)) != (ls.texts[uri], diagnostics):
            self._checked[uri], self._shown[uri] = ls.texts[uri], diagnostics
            ls.published.set(_FEATURE, uri, diagnostics)
        return is_whole and not any(each.kind == UNDEFINED for each in findings)
