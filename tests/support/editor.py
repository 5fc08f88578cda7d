"""pytest-lsp's client on a real `lodemap lsp`. Lines and columns start at 0, as in LSP."""

import os
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client


def uri(path):
    return path if isinstance(path, str) else path.as_uri()


def path_of(uri):
    return Path(url2pathname(urlparse(uri).path))


def folder(path):
    return types.WorkspaceFolder(uri=uri(path), name="folder")


def starts(locations):
    return [
        (path_of(each.uri), each.range.start.line, each.range.start.character)
        for each in locations or []
    ]


def edited(edit, root, texts=None):
    """The text of each file after a workspace edit. Those not in `texts` are read from the disk."""
    found = {}
    for change in edit.document_changes:
        file = path_of(change.text_document.uri)
        path = file.relative_to(root).as_posix()
        text = texts[path] if path in (texts or {}) else file.read_bytes().decode()
        starts = list(
            accumulate((len(line.encode("utf-16-le")) + 2 for line in text.split("\n")), initial=0)
        )
        units = text.encode("utf-16-le")
        for each in reversed(change.edits):
            start, end = (
                starts[at.line] + 2 * at.character for at in (each.range.start, each.range.end)
            )
            units = units[:start] + each.new_text.encode("utf-16-le") + units[end:]
        found[path] = units.decode("utf-16-le")
    return found


class Editor:
    def __init__(
        self, portal, *roots, capabilities=None, encoding="utf-16", options=None, flags=()
    ):
        self.portal, self._flags = portal, flags
        if capabilities is None:
            capabilities = client_capabilities("visual-studio-code")
            capabilities.general.position_encodings = [encoding]
        self._hello = types.InitializeParams(
            capabilities=capabilities,
            workspace_folders=[folder(root) for root in roots],
            initialization_options=options,
        )

    def __enter__(self):
        async def start():
            self.client = make_test_lsp_client()
            await self.client.start_io(
                "lodemap", "lsp", *self._flags, env=dict(os.environ), cwd="/"
            )
            self.server = await self.client.initialize_session(self._hello)

        self.portal.call(start)
        return self

    def __exit__(self, *details):
        self.portal.call(self.client.shutdown_session)
        self.portal.call(self.client.stop)

    def request(self, method, params):
        async def send():
            return await self.client.protocol.send_request_async(method, params)

        return self.portal.call(send)

    def notify(self, method, params):
        self.portal.call(self.client.protocol.notify, method, params)

    def open(self, path, text=None):
        text = path.read_bytes().decode() if text is None else text
        item = types.TextDocumentItem(uri=uri(path), language_id="", version=1, text=text)
        self.notify(
            types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(text_document=item)
        )

    def change(self, path, text, span=None, version=2):
        change = types.TextDocumentContentChangeWholeDocument(text=text)
        if span:
            ends = types.Range(start=types.Position(*span[:2]), end=types.Position(*span[2:]))
            change = types.TextDocumentContentChangePartial(range=ends, text=text)
        document = types.VersionedTextDocumentIdentifier(uri=uri(path), version=version)
        params = types.DidChangeTextDocumentParams(text_document=document, content_changes=[change])
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, params)

    def tell(self, event, path):
        self._send(self.notify, event, path)

    def at(self, feature, path, line, column, **more):
        return self._send(
            self.request, feature, path, position=types.Position(line, column), **more
        )

    def begin(self, feature, path, line, column, **more):
        """Send a request, and return the future of its answer."""

        def send(method, params):
            return self.portal.call(self.client.protocol.send_request, method, params)

        return self._send(send, feature, path, position=types.Position(line, column), **more)

    def definition(self, *place):
        return starts(self.at("definition", *place))

    def references(self, *place, declarations=False):
        context = types.ReferenceContext(include_declaration=declarations)
        return starts(self.at("references", *place, context=context))

    def outline(self, path):
        return self._send(self.request, "documentSymbol", path)

    def symbols(self, query):
        return self.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(query=query))

    def change_folders(self, added=(), removed=()):
        event = types.WorkspaceFoldersChangeEvent(
            added=list(map(folder, added)), removed=list(map(folder, removed))
        )
        self.notify(
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
            types.DidChangeWorkspaceFoldersParams(event=event),
        )

    def _send(self, send, feature, path, **fields):
        method = f"textDocument/{feature}"
        document = types.TextDocumentIdentifier(uri=uri(path))
        return send(method, types.METHOD_TO_TYPES[method][2](text_document=document, **fields))
