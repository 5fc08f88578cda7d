"""Hand edits to the editor."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp._capabilities import get_capability

from lodemap_lsp.editor import Editor


def workspace_edit(ls: Editor, changes: dict[str, list[types.TextEdit]]) -> types.WorkspaceEdit:
    """Edits to the texts that the request found, which must never land on later ones."""
    found = ls.documents
    opened = {ls.document(uri): uri for uri in found.texts}
    theirs = {uri: opened.get(ls.document(uri), uri) for uri in changes}
    if get_capability(ls.client_capabilities, "workspace.workspace_edit.document_changes"):
        identifier = types.OptionalVersionedTextDocumentIdentifier
        versioned = [
            types.TextDocumentEdit(
                text_document=identifier(uri=own, version=found.versions.get(own)),
                edits=changes[uri],
            )
            for uri, own in theirs.items()
        ]
        # The specification has clients prefer the second; scripts may read the first.
        return types.WorkspaceEdit(changes=changes, document_changes=versioned)
    for own in found.texts.keys() & theirs.values():
        if ls.texts.get(own) != found.texts[own]:
            code = types.LSPErrorCodes.ContentModified.value
            raise JsonRpcException("the text has changed meanwhile; ask again", code=code)
    return types.WorkspaceEdit(changes=changes)
