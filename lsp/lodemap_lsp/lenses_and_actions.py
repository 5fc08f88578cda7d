"""Code lenses and code actions, gathered from the features that offer them."""

import asyncio
from collections.abc import Awaitable, Callable

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_lsp import comment_notes, import_fixes, notes, testing
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import OpenDocument

LensSource = Callable[[Editor, OpenDocument], Awaitable[list[types.CodeLens]]]
ActionSource = Callable[
    [Editor, OpenDocument, types.CodeActionParams], Awaitable[list[types.CodeAction]]
]

ACTION_SOURCES: list[ActionSource] = [import_fixes.actions, notes.actions, comment_notes.actions]
LENS_SOURCES: list[LensSource] = [notes.lenses, testing.lenses]


async def code_lenses(ls: Editor, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    found = await asyncio.gather(*[source(ls, document) for source in LENS_SOURCES])
    return [lens for lenses in found for lens in lenses]


async def code_actions(
    ls: Editor, params: types.CodeActionParams
) -> list[types.CodeAction] | list[types.Command] | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    found = await asyncio.gather(*[source(ls, document, params) for source in ACTION_SOURCES])
    only = tuple(f"{_name(kind)}." for kind in params.context.only or ())
    wanted = [
        action
        for actions in found
        for action in actions
        if not only or f"{_name(action.kind)}.".startswith(only)
    ]
    literals = "text_document.code_action.code_action_literal_support"
    if get_capability(ls.client_capabilities, literals):
        return wanted
    return [action.command for action in wanted if action.command and not action.edit]


def _name(kind: types.CodeActionKind | str | None) -> str:
    return kind.value if isinstance(kind, types.CodeActionKind) else kind or ""


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_CODE_LENS: code_lenses,
    types.TEXT_DOCUMENT_CODE_ACTION: code_actions,
}
