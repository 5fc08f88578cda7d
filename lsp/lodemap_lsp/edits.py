"""Hand edits to the editor."""

from collections.abc import Iterable, Mapping

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp._capabilities import get_capability

from lodemap_lsp import buffers, convert
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_server.api.editor_edits import TextChange
from lodemap_server.client.connection import Buffer, Buffers

Changes = dict[str, list[types.TextEdit]]
"""By URI."""


def as_in_the_editor(ls: Editor, folder: Folder) -> Buffers:
    """The editor applies the edits to its own text, even where the disk has moved on from that."""
    found = ls.documents
    pinned = dict(found.buffers.get(folder, {}))
    for uri, text in found.texts.items():
        for document in ls.folders.holding(uri):
            if document.folder is folder and buffers.is_unsaved(document, text):
                pinned[document.path] = Buffer(document.path, text, unsaved=True)
    return pinned


def by_uri(folder: Folder, changes: Iterable[TextChange]) -> Changes:
    found: Changes = {}
    for each in changes:
        edit = types.TextEdit(range=convert.between(each.start, each.end), new_text=each.text)
        found.setdefault(folder.uri(each.path), []).append(edit)
    return found


def warn(ls: Editor, notices: Iterable[str]) -> None:
    """Of what the edits leave undone, each time that it is so."""
    for notice in notices:
        ls.window_show_message(
            types.ShowMessageParams(type=types.MessageType.Warning, message=f"lodemap: {notice}")
        )


def can_rename_files(ls: Editor) -> bool:
    """Neovim says so without `documentChanges`, which the specification allows."""
    able = get_capability(ls.client_capabilities, "workspace.workspace_edit.resource_operations")
    return types.ResourceOperationKind.Rename in (able or ())


def workspace_edit(
    ls: Editor, changes: Changes, renames: Mapping[str, str] = {}
) -> types.WorkspaceEdit:
    """Edits to the texts that the request found, which must never land on later ones.

    Files are renamed after them, and only an editor that `can_rename_files` may be given any.
    """
    found = ls.documents
    opened = {ls.document(uri): uri for uri in found.texts}
    theirs = {uri: opened.get(ls.document(uri), uri) for uri in changes}
    changes = {uri: in_line_endings_of(ls, own, changes[uri]) for uri, own in theirs.items()}
    if not get_capability(ls.client_capabilities, "workspace.workspace_edit.document_changes"):
        _check_unchanged(ls, theirs.values())
        if not renames:
            return types.WorkspaceEdit(changes=changes)
    identifier = types.OptionalVersionedTextDocumentIdentifier
    versioned = [
        types.TextDocumentEdit(
            text_document=identifier(uri=own, version=found.versions.get(own)), edits=changes[uri]
        )
        for uri, own in theirs.items()
    ]
    if moved := [types.RenameFile(opened.get(ls.document(u), u), renames[u]) for u in renames]:
        return types.WorkspaceEdit(document_changes=[*versioned, *moved])
    # The specification has clients prefer the second; scripts may read the first.
    return types.WorkspaceEdit(changes=changes, document_changes=versioned)


def in_line_endings_of(ls: Editor, uri: str, edits: list[types.TextEdit]) -> list[types.TextEdit]:
    has_breaks = any("\n" in edit.new_text for edit in edits)
    return list(map(_with_crlf, edits)) if has_breaks and _has_crlf(ls, uri) else edits


def _check_unchanged(ls: Editor, uris: Iterable[str]) -> None:
    found = ls.documents.texts
    for uri in found.keys() & uris:
        if ls.texts.get(uri) != found[uri]:
            code = types.LSPErrorCodes.ContentModified.value
            raise JsonRpcException("the text has changed meanwhile; ask again", code=code)


def _has_crlf(ls: Editor, uri: str) -> bool:
    """Some editors insert a line break just as it is sent."""
    if uri in ls.texts:
        return uri in ls.with_crlf
    document = ls.document(uri)
    return document is not None and buffers.is_saved_with_crlf(document)


def _with_crlf(edit: types.TextEdit) -> types.TextEdit:
    return types.TextEdit(range=edit.range, new_text=edit.new_text.replace("\n", "\r\n"))
