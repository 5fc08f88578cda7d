"""The quick fix that adds the import for a name that is not defined."""

import re
from collections.abc import Sequence

from lsprotocol import types

from lodemap_base.errors import Refusal
from lodemap_lsp import edits
from lodemap_lsp.diagnostics import SOURCE, UNDEFINED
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
            diagnostics=_mended_by(fix.statement, params.context.diagnostics) or None,
            is_preferred=True,
            edit=edits.workspace_edit(ls, edits.by_uri(folder, fix.changes)),
        )
        for fix in answer.fixes
    ]


def _mended_by(statement: str, shown: Sequence[types.Diagnostic]) -> list[types.Diagnostic]:
    """Ours start with their name in backticks, and not every editor hands back `data`."""
    starts = tuple(f"`{word}` " for word in re.findall(r"[\w$]+", statement))
    return [
        each
        for each in shown
        if (each.source, each.code) == (SOURCE, UNDEFINED) and str(each.message).startswith(starts)
    ]
