"""Rename. A refusal is an error, which editors show: the user has asked for this."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_index.errors import Refusal
from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_server.client import Fault
from lodemap_server.operations.editor import At
from lodemap_server.operations.operation import A, Operation, Q
from lodemap_server.operations.renames import PREPARE_RENAME, RENAME, RenameRequest
from lodemap_server.operations.style import Style


async def prepare_rename(
    ls: Editor, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    request = At(target=convert.target(document, params.position))
    word = (await _ask(document.folder, PREPARE_RENAME, request)).word
    return types.PrepareRenamePlaceholder(range=convert.span(word), placeholder=word.text)


async def rename(ls: Editor, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    # The editor applies the edits to its own text, even where the disk has moved on from that.
    for uri, text in list(ls.texts.items()):
        ls.set_text(uri, text)
    request = RenameRequest(target=convert.target(document, params.position), name=params.new_name)
    answer = await _ask(document.folder, RENAME, request)
    changes: dict[str, list[types.TextEdit]] = {}
    for each in answer.replacements:
        edit = types.TextEdit(range=convert.span(each), new_text=each.text)
        changes.setdefault(document.folder.uri(each.path), []).append(edit)
    notices = [*answer.remarks, *answer.warnings]
    if answer.possible:
        places = list(dict.fromkeys(f"{each.path}:{each.line}" for each in answer.possible))
        count = Style().count(len(answer.possible), "possible use")
        notices.insert(0, f"{count} left to check by hand: {Style().some(places)}")
    for notice in notices:
        ls.window_show_message(
            types.ShowMessageParams(type=types.MessageType.Warning, message=f"lodemap: {notice}")
        )
    return types.WorkspaceEdit(changes=changes)


async def _ask(folder: Folder, operation: Operation[Q, A], request: Q) -> A:
    try:
        return await folder.client.call_async(operation, request)
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_PREPARE_RENAME: prepare_rename,
    types.TEXT_DOCUMENT_RENAME: rename,
}
