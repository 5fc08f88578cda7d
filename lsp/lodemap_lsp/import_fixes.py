"""The quick fix that adds the import for a name that is not defined."""

from lsprotocol import types

from lodemap_base.errors import Refusal
from lodemap_lsp import edits
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import OpenDocument
from lodemap_server.api.editor_edits import IMPORT_FIXES, FixRequest


async def actions(
    ls: Editor, document: OpenDocument, params: types.CodeActionParams
) -> list[types.CodeAction]:
    if ls.is_off("importFixes", params.text_document.uri):
        return []
    start, end = ((at.line + 1, at.character + 1) for at in (params.range.start, params.range.end))
    folder, request = document.folder, FixRequest(path=document.path, start=start, end=end)
    # Editors ask at every move of the cursor, so neither a refusal nor a warning is shown.
    try:
        answer = await ls.read(folder, IMPORT_FIXES, request, edits.as_in_the_editor(ls, folder))
    except Refusal:
        return []
    return [
        types.CodeAction(
            title=f"lodemap: Add `{fix.statement}`",
            kind=types.CodeActionKind.QuickFix,
            edit=edits.workspace_edit(ls, edits.by_uri(folder, fix.changes)),
        )
        for fix in answer.fixes
    ]
