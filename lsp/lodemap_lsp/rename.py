"""Rename. A refusal is an error, which editors show: the user has asked for this."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.errors import Refusal
from lodemap_lsp import convert, edits
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder, OpenDocument
from lodemap_server.api.editor import At
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.api.rename import PREPARE_RENAME, RENAME, RenameRequest
from lodemap_server.client.connection import Fault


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
    folder, changes = document.folder, edits.Changes()
    for each in answer.replacements:
        edit = types.TextEdit(range=convert.span(each), new_text=each.text)
        changes.setdefault(folder.uri(each.path), []).append(edit)
    moves = answer.moves if edits.can_rename_files(ls) else {}
    renames = {folder.uri(old): folder.uri(new) for old, new in moves.items()}
    result = edits.workspace_edit(ls, changes, renames)
    ls.renamed_with_types = {
        OpenDocument(folder, old): OpenDocument(folder, new) for old, new in moves.items()
    }
    by_hand = [
        f"rename {old} to {new} by hand, as this editor lets no server rename a file"
        for old, new in answer.moves.items()
        if old not in moves
    ]
    edits.tell(ls, answer.possible, [*by_hand, *answer.remarks, *answer.warnings])
    return result


async def _ask(ls: Editor, folder: Folder, operation: Operation[Q, A], request: Q) -> A:
    try:
        return await ls.read(folder, operation, request, edits.as_in_the_editor(ls, folder))
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_PREPARE_RENAME: prepare_rename,
    types.TEXT_DOCUMENT_RENAME: rename,
}
