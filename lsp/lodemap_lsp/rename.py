"""Rename. A refusal is an error, which editors show: the user has asked for this."""

from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.errors import Refusal
from lodemap_index.api.types import Location
from lodemap_lsp import convert, edits, left_to_check
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder, OpenDocument
from lodemap_lsp.left_to_check import Place
from lodemap_server.api.editor import At
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.api.rename import PREPARE_RENAME, RENAME, Renamed, RenameRequest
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
    places = [
        Place(
            moves.get(each.path, each.path),
            each.line,
            each.column + _shift(ls, answer, each),
            each.why,
        )
        for each in answer.possible
    ]
    left_to_check.tell(ls, folder, places)
    edits.warn(ls, [*by_hand, *answer.remarks, *answer.warnings])
    return result


def _shift(ls: Editor, answer: Renamed, place: Location) -> int:
    """How far the replacements before a place on its line move it."""
    codec = ls.workspace.position_codec
    return sum(
        codec.client_num_units(each.text) - (each.end_column - each.column)
        for each in answer.replacements
        if each.line == place.line and each.path == place.path and each.column < place.column
    )


async def _ask(ls: Editor, folder: Folder, operation: Operation[Q, A], request: Q) -> A:
    try:
        return await ls.read(folder, operation, request, edits.as_in_the_editor(ls, folder))
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_PREPARE_RENAME: prepare_rename,
    types.TEXT_DOCUMENT_RENAME: rename,
}
