"""The handlers of what an editor tells us: start, folders, documents, settings."""

import contextlib
import os
import time
from collections.abc import Callable
from typing import cast

from lsprotocol import types

from lodemap_base.errors import Refusal
from lodemap_index.api import roots
from lodemap_index.api.text import Columns, from_editor
from lodemap_lsp import buffers
from lodemap_lsp.editor import Editor
from lodemap_server.client import uris


def initialize(ls: Editor, params: types.InitializeParams) -> None:
    ls.initialized_at = time.time()
    encoding = ls.workspace.position_encoding
    ls.folders.columns = cast(Columns, getattr(encoding, "value", encoding))
    ls.configure(params.initialization_options)
    for method in ls.switches.unoffered():
        ls.protocol.fm.features.pop(method, None)
    ls.folders.caller = params.client_info.name if params.client_info else ""
    named = [folder.uri for folder in params.workspace_folders or []] or [params.root_uri or ""]
    paths = [path for uri in named if (path := uris.to_path(uri) or params.root_path)]
    for path in [ls.fixed_root] if ls.fixed_root else paths:
        _add(ls, os.path.expanduser(path))
    if not ls.fixed_root and not paths:
        # An editor that was started in the home folder has done nothing to be warned of.
        with contextlib.suppress(Refusal):
            ls.folders.add(roots.started_in())
    ls.folders.follows_files = not ls.fixed_root and not (paths and ls.folders.all)


def initialized(ls: Editor, params: types.InitializedParams) -> None:
    ls.index_new_folders()


def shutdown(ls: Editor, params: None) -> None:
    ls.was_shut_down = True


def folders_changed(ls: Editor, params: types.DidChangeWorkspaceFoldersParams) -> None:
    if ls.fixed_root:
        return
    for folder in params.event.removed:
        if path := uris.to_path(folder.uri):
            ls.folders.remove(path)
    for folder in params.event.added:
        if path := uris.to_path(folder.uri):
            _add(ls, path)
    for uri, text in list(ls.texts.items()):
        ls.set_text(uri, text)
    ls.index_new_folders()


def _add(ls: Editor, path: str) -> None:
    try:
        ls.folders.add(path)
    except Refusal as refusal:
        ls.warn(str(refusal))


def settings_changed(ls: Editor, params: types.DidChangeConfigurationParams) -> None:
    ls.configure(params.settings)
    ls.on_change()


def opened(ls: Editor, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    ls.languages[item.uri], ls.versions[item.uri] = item.language_id, item.version
    _note_line_endings(ls, item.uri, item.text)
    ls.set_text(item.uri, from_editor(item.text), is_opening=True)


def changed(ls: Editor, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if uri in ls.texts:
        ls.versions[uri] = params.text_document.version
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangeWholeDocument):
                _note_line_endings(ls, uri, change.text)
        ls.set_text(uri, buffers.changed(ls.texts[uri], params.content_changes, ls.folders.columns))


def _note_line_endings(ls: Editor, uri: str, text: str) -> None:
    if "\r\n" in text:
        ls.with_crlf.add(uri)
    elif "\n" in text:
        ls.with_crlf.discard(uri)


def saved(ls: Editor, params: types.DidSaveTextDocumentParams) -> None:
    uri = params.text_document.uri
    if uri in ls.texts:
        ls.set_text(uri, ls.texts[uri], saved=True)


def closed(ls: Editor, params: types.DidCloseTextDocumentParams) -> None:
    ls.languages.pop(params.text_document.uri, None)
    ls.versions.pop(params.text_document.uri, None)
    ls.with_crlf.discard(params.text_document.uri)
    ls.set_text(params.text_document.uri, None)


HANDLERS: dict[str, Callable[..., object]] = {
    types.INITIALIZE: initialize,
    types.INITIALIZED: initialized,
    types.SHUTDOWN: shutdown,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: folders_changed,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: settings_changed,
    types.TEXT_DOCUMENT_DID_OPEN: opened,
    types.TEXT_DOCUMENT_DID_CHANGE: changed,
    types.TEXT_DOCUMENT_DID_SAVE: saved,
    types.TEXT_DOCUMENT_DID_CLOSE: closed,
}
