"""Rename. A refusal is an error, which editors show: the user has asked for this."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.errors import Refusal
from lodemap_base.wording import counted
from lodemap_lsp import buffers, convert
from lodemap_lsp.editor import Editor
from lodemap_lsp.edits import workspace_edit
from lodemap_lsp.folders import Folder
from lodemap_server.api.editor import At
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.api.rename import PREPARE_RENAME, RENAME, RenameRequest
from lodemap_server.api.style import Style
from lodemap_server.client.connection import Buffer, Buffers, Fault


async def prepare_rename(
    ls: Editor, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    request = At(target=convert.target(document, params.position))
    word = (await _ask(ls, document.folder, PREPARE_RENAME, request)).word
    return types.PrepareRenamePlaceholder(range=convert.span(word), placeholder=word.text)


async def rename(ls: Editor, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    request = RenameRequest(target=convert.target(document, params.position), name=params.new_name)
    answer = await _ask(ls, document.folder, RENAME, request)
    changes: dict[str, list[types.TextEdit]] = {}
    for each in answer.replacements:
        edit = types.TextEdit(range=convert.span(each), new_text=each.text)
        changes.setdefault(document.folder.uri(each.path), []).append(edit)
    result = workspace_edit(ls, changes)
    notices = [*answer.remarks, *answer.warnings]
    if answer.possible:
        places = list(dict.fromkeys(f"{each.path}:{each.line}" for each in answer.possible))
        count = counted(len(answer.possible), "possible use")
        notices.insert(0, f"{count} left to check by hand: {Style().some(places)}")
    for notice in notices:
        ls.window_show_message(
            types.ShowMessageParams(type=types.MessageType.Warning, message=f"lodemap: {notice}")
        )
    return result


def _as_in_the_editor(ls: Editor, folder: Folder) -> Buffers:
    """The editor applies the edits to its own text, even where the disk has moved on from that."""
    found = ls.documents
    pinned = dict(found.buffers.get(folder, {}))
    for uri, text in found.texts.items():
        for document in ls.folders.holding(uri):
            if document.folder is folder and buffers.is_unsaved(document, text):
                pinned[document.path] = Buffer(document.path, text, unsaved=True)
    return pinned


async def _ask(ls: Editor, folder: Folder, operation: Operation[Q, A], request: Q) -> A:
    try:
        return await ls.read(folder, operation, request, _as_in_the_editor(ls, folder))
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_PREPARE_RENAME: prepare_rename,
    types.TEXT_DOCUMENT_RENAME: rename,
}
