"""One editor's state: its folders, its open documents and its settings."""

import asyncio
import contextlib
import contextvars
import json
import time
import uuid
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from lodemap_base.errors import Cancelled, Refusal
from lodemap_lsp import buffers
from lodemap_lsp.folders import Folder, Folders, OpenDocument
from lodemap_lsp.protocol import Protocol
from lodemap_lsp.published import Published
from lodemap_lsp.request_documents import AT_ARRIVAL, Documents, is_saved_over
from lodemap_lsp.switches import FEATURE_OF, Switches, language_of
from lodemap_server import __version__
from lodemap_server.api.editor import HOVER
from lodemap_server.api.maintain import INDEX, IndexRequest
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.client import uris
from lodemap_server.client.connection import Buffer, Buffers, Fault

F = TypeVar("F", bound=Callable[..., Any])
_LONGEST_TRANSIT = 5.0
"""Seconds from an editor's reading a file to our hearing that it is open."""


class Editor(LanguageServer):
    def __init__(self, root: str | None) -> None:
        sync = types.TextDocumentSyncKind.Full
        super().__init__(
            "lodemap", __version__, text_document_sync_kind=sync, protocol_cls=Protocol
        )
        self.fixed_root = root
        self.folders = Folders()
        self.texts: dict[str, bytes] = {}
        self.versions: dict[str, int] = {}
        self.initialized_at = 0.0
        self.languages: dict[str, str] = {}
        """The editor's name for the language of each open document."""
        self.with_crlf: set[str] = set()
        self.renamed_with_types: dict[OpenDocument, OpenDocument] = {}
        """Files that a rename has told the editor to move. It may ask about those in turn."""
        self.includes_possible = False
        self.switches = Switches()
        self.was_shut_down = False
        self.published = Published(self)
        self.listeners: list[Callable[[], None]] = []
        """Called after a document, a note or a setting has changed."""
        self._warned: set[str] = set()
        self._announced: set[Folder] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def configure(self, settings: object) -> None:
        own = settings.get("lodemap", settings) if isinstance(settings, dict) else None
        if not isinstance(own, dict):
            return
        if isinstance(value := own.get("includePossible"), bool):
            self.includes_possible = value
        elif value is not None:
            self.warn("the setting includePossible must be true or false")
        if (disabled := own.get("disable")) is not None:
            for problem in self.switches.configure(disabled):
                self.warn(problem)

    def on_change(self) -> None:
        for listener in self.listeners:
            listener()

    def is_off(self, feature: str, uri: str) -> bool:
        if uri and uri not in self.languages:  # The editor may escape other characters than we do.
            path = uris.to_path(uri)
            uri = next((each for each in self.languages if uris.to_path(each) == path), uri)
        return self.switches.is_off(feature, self.languages.get(uri) or language_of(uri))

    def feature(self, feature_name: str, options: Any | None = None) -> Callable[[F], F]:
        """Register a handler, which answers nothing where its feature is switched off."""
        register = super().feature(feature_name, options)
        if (switch := FEATURE_OF.get(feature_name)) is None:
            return register

        def switched(handler: F) -> F:
            async def answer(ls: Editor, params: Any) -> Any:
                uri = params.text_document.uri if hasattr(params, "text_document") else ""
                return None if ls.is_off(switch, uri) else await handler(ls, params)

            register(answer)
            return handler

        return switched

    def warn(self, message: str) -> None:
        """Each message is shown once."""
        if message not in self._warned:
            self._warned.add(message)
            shown = types.ShowMessageParams(
                type=types.MessageType.Warning, message=f"lodemap: {message}"
            )
            self.window_show_message(shown)

    def report_server_error(self, error: Exception, source: Any) -> None:
        # pygls could not send a message, and has logged that. One more would fail in its turn.
        if source is JsonRpcInternalError:
            return
        if isinstance(error, json.JSONDecodeError) and isinstance(self.protocol, Protocol):
            self.protocol.refuse_unparsed()
        self.window_log_message(
            types.LogMessageParams(type=types.MessageType.Error, message=repr(error))
        )

    def document(self, uri: str) -> OpenDocument | None:
        return next(iter(self.folders.holding(uri)), None)

    @property
    def documents(self) -> Documents:
        """As the request in hand found them; outside any request, as they are."""
        return AT_ARRIVAL.get() or Documents(
            dict(self.texts),
            dict(self.versions),
            {folder: folder.client.buffers for folder in self.folders.all},
        )

    def set_text(
        self, uri: str, text: bytes | None, saved: bool = False, is_opening: bool = False
    ) -> None:
        now = time.time()
        # A file's time may be a little later than the write, by the scan's reckoning.
        opened = (max(self.initialized_at, now - _LONGEST_TRANSIT), now + 1) if is_opening else None
        if text is None:
            self.texts.pop(uri, None)
        else:
            self.texts[uri] = text
        self.folders.note_text(uri, is_open=text is not None)
        for document in self.folders.holding(uri):
            # After a save the disk is right, even if a formatter has changed it since.
            unsaved = text is not None and not saved and buffers.is_unsaved(document, text)
            document.folder.client.set_buffer(Buffer(document.path, text, unsaved, opened))
            self.in_background(asyncio.to_thread(_synchronise, document.folder))
        self.index_new_folders()
        self.on_change()

    def index_new_folders(self) -> None:
        for folder in self.folders.all:
            if folder not in self._announced:
                self._announced.add(folder)
                self.in_background(self._index(folder))

    async def call(self, folder: Folder, operation: Operation[Q, A], request: Q) -> A:
        buffers = self.documents.buffers.get(folder)
        return await folder.client.call_async(operation, request, buffers=buffers)

    async def read(
        self, folder: Folder, operation: Operation[Q, A], request: Q, pinned: Buffers | None = None
    ) -> A:
        """For what changes nothing. A saved buffer is read from the disk, which may move on."""
        client = folder.client
        pinned = self.documents.buffers.get(folder, {}) if pinned is None else pinned
        try:
            answer = await client.call_async(operation, request, buffers=pinned)
            if not await is_saved_over(folder, pinned):
                return answer
        except Refusal:
            if not await is_saved_over(folder, pinned):
                raise
        # The client knows of the change by now, and so sends the old text itself.
        return await client.call_async(operation, request, buffers=pinned)

    async def ask(self, folder: Folder, operation: Operation[Q, A], request: Q) -> A | None:
        """As `ask_quietly`, but what the answer warns of is shown."""
        if (answer := await self.ask_quietly(folder, operation, request)) is None:
            return None
        for warning in answer.warnings:
            self.warn(warning)
        if answer.not_searched and operation is not HOVER:
            self.warn(f"that answer is partial: {answer.not_searched} files are not searched yet")
        return answer

    async def ask_quietly(self, folder: Folder, operation: Operation[Q, A], request: Q) -> A | None:
        """None for a refusal, which at a cursor only means that there is nothing to show."""
        try:
            return await self.read(folder, operation, request)
        except (Refusal, Cancelled) as refusal:
            self.window_log_message(
                types.LogMessageParams(type=types.MessageType.Log, message=str(refusal))
            )
            return None
        except Fault as fault:
            raise JsonRpcException(
                str(fault), code=types.LSPErrorCodes.RequestFailed.value
            ) from None

    def in_background(self, work: Coroutine[Any, Any, None]) -> None:
        """It outlives any request that starts it, and so sees the documents as they are."""
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _index(self, folder: Folder) -> None:
        token, progress, loop = (
            str(uuid.uuid4()),
            self.work_done_progress,
            asyncio.get_running_loop(),
        )
        shown = False

        def report(done: int, total: int) -> None:
            value = types.WorkDoneProgressReport(
                message=f"{done}/{total} files", percentage=100 * done // total
            )
            if shown and not self.was_shut_down:
                progress.report(token, value)

        def from_thread(done: int, total: int) -> None:
            loop.call_soon_threadsafe(report, done, total)

        work = asyncio.ensure_future(folder.client.call_async(INDEX, IndexRequest(), from_thread))
        window = self.client_capabilities.window
        if window is not None and window.work_done_progress:
            with contextlib.suppress(JsonRpcException):
                await progress.create_async(token)
                progress.begin(
                    token, types.WorkDoneProgressBegin(title="lodemap: indexing", percentage=0)
                )
                shown = True
        try:
            for warning in (await work).warnings:
                self.warn(warning)
        except (Refusal, Fault) as error:
            self.warn(str(error))
        except Cancelled:
            pass
        finally:
            # After `exit`, this task is cancelled and there is no one left to tell.
            was_shown, shown = shown, False
            if was_shown and not self.was_shut_down:
                progress.end(token, types.WorkDoneProgressEnd())


def _synchronise(folder: Folder) -> None:
    with contextlib.suppress(Refusal, Cancelled):
        folder.client.synchronise()
