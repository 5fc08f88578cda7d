"""Mend the imports of files and folders that the editor renames.

Nothing here is an error, since an editor may then give up the rename. It is told in a message.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.errors import Refusal
from lodemap_lsp import edits, left_to_check
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_lsp.left_to_check import Place
from lodemap_server.api.editor_edits import MEND, MendRequest
from lodemap_server.client import uris
from lodemap_server.client.connection import Fault

OPTIONS = {
    types.WORKSPACE_WILL_RENAME_FILES: types.FileOperationRegistrationOptions(
        filters=[
            types.FileOperationFilter(scheme="file", pattern=types.FileOperationPattern("**/*"))
        ]
    )
}
_NOT_MENDED = "imports are not mended"


async def will_rename(ls: Editor, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    changes: edits.Changes = {}
    try:
        for folder, moves in _moves(ls, params.files).items():
            answer = await ls.read(
                folder, MEND, MendRequest(moves=moves), edits.as_in_the_editor(ls, folder)
            )
            found = edits.by_uri(folder, answer.changes)
            wanted = {uri: found[uri] for uri in found if not ls.is_off("fileRename", uri)}
            changes |= wanted
            if wanted or not found:
                places = [Place(p.path, p.line, p.column, p.why) for p in answer.possible]
                left_to_check.tell(ls, folder, places)
                edits.warn(ls, [*answer.remarks, *answer.warnings])
        return edits.workspace_edit(ls, changes) if changes else None
    except (Refusal, Fault, JsonRpcException) as error:
        edits.warn(ls, [f"{_NOT_MENDED}: {error}"])
        return None


def _moves(ls: Editor, files: Sequence[types.FileRename]) -> dict[Folder, dict[str, str]]:
    found = defaultdict[Folder, dict[str, str]](dict)
    for file in files:
        old, new = ls.document(file.old_uri), ls.document(file.new_uri)
        # A link would be taken for the file that it leads to, which stays.
        is_link = any(os.path.islink(uris.to_path(u) or "") for u in (file.old_uri, file.new_uri))
        if old is None or is_link or ls.is_off("fileRename", file.old_uri):
            continue
        if new is None or new.folder is not old.folder:
            edits.warn(ls, [f"{_NOT_MENDED}: {old.path} leaves its workspace folder"])
        elif ls.renamed_with_types.pop(old, None) != new:
            found[old.folder][old.path] = new.path
    return found


HANDLERS: dict[str, Callable[..., object]] = {types.WORKSPACE_WILL_RENAME_FILES: will_rename}
