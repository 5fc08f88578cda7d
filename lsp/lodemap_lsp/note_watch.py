"""Keep the hints and lenses of the open documents current, whoever changes the notes."""

import asyncio
import contextlib
import os

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_base.stamps import stamp_at
from lodemap_lsp import notes
from lodemap_lsp.editor import Editor
from lodemap_server.api.shown_notes import ShownNote
from lodemap_server.client.home import home

_TYPING_SECONDS = 0.4
_POLL_SECONDS = 2.0


class NoteWatch:
    """Between edits it only looks at the store's stamp, so an idle daemon stays idle."""

    def __init__(self, ls: Editor) -> None:
        self._ls, self._store = ls, os.path.join(home(), "data", "memory.sqlite")
        self._wanted = asyncio.Event()
        self._is_started = False
        self._hints: dict[str, list[types.Diagnostic]] = {}
        self._lenses: dict[str, list[tuple[str, str, str, str]]] = {}

    def prompt(self) -> None:
        self._wanted.set()
        if not self._is_started:
            self._is_started = True
            self._ls.in_background(self._keep_up())

    async def _keep_up(self) -> None:
        seen = None
        while not self._ls.was_shut_down:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), _POLL_SECONDS)
            while self._wanted.is_set():
                self._wanted.clear()
                seen = None
                await asyncio.sleep(_TYPING_SECONDS)
            if seen != (seen := stamp_at(self._store)) and not self._ls.was_shut_down:
                await self._publish()

    async def _publish(self) -> None:
        ls, lenses = self._ls, {}
        for uri in {*ls.texts, *self._hints}:
            document = ls.document(uri) if uri in ls.texts else None
            pinned = await notes.pinned(ls, document) if document else []
            hints = [notes.hint(note, span) for note, span in pinned if note.state == "stale"]
            if hints != self._hints.pop(uri, []):
                ls.published.set("notes", uri, hints)
            if hints:
                self._hints[uri] = hints
            if pinned:
                lenses[uri] = [(n.id, n.state, n.text, _subject(n)) for n, _ in pinned]
        can_refresh = get_capability(ls.client_capabilities, "workspace.code_lens.refresh_support")
        if can_refresh and lenses != self._lenses:
            ls.workspace_code_lens_refresh(None)
        self._lenses = lenses


def _subject(note: ShownNote) -> str:
    """Typing moves a symbol's lines, which the editor follows by itself."""
    return " ".join(f"{each.path}#{each.name or each.line}" for each in note.anchors)
