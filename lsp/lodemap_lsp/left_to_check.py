"""Tell the editor of the possible uses that a rename or a move has left as they were."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from lodemap_base.wording import counted, some
from lodemap_index.api.types import printable
from lodemap_lsp import edits
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_server.api.reasons import by_reason, count_reasons

NOTIFICATION = "lodemap/leftToCheck"
_MOST_NAMED = 5
_MOST_REASONS = 3


class Place(NamedTuple):
    """As it will be once the editor has made the edits. Lines and columns start at 1."""

    path: str
    line: int
    column: int
    why: str


def tell(ls: Editor, folder: Folder, places: Sequence[Place]) -> None:
    """A plug-in that asks for them gets them all, for a list. Other editors get a message."""
    if not places:
        return
    summary = f"{counted(len(places), 'possible use')} left to check by hand"
    if len(reasons := count_reasons(place.why for place in places)) <= _MOST_REASONS:
        summary += f" ({by_reason(reasons)})"
    wishes = ls.client_capabilities.experimental
    if not (isinstance(wishes, dict) and wishes.get("lodemapLeftToCheck")):
        named = [
            f"{printable(path)}:{line}" + (f" ({why})" if len(reasons) > 1 else "")
            for path, line, _, why in places
        ]
        edits.warn(ls, [f"{summary}: {some(list(dict.fromkeys(named)), _MOST_NAMED)}"])
        return
    listed = [
        {"uri": folder.uri(path), "line": line - 1, "character": column - 1, "reason": why}
        for path, line, column, why in places
    ]
    # It follows the answer, as the places are those of the edited files.
    request = asyncio.current_task()
    assert request is not None
    params = {"message": f"lodemap: {summary}", "places": listed}
    request.add_done_callback(lambda _: ls.protocol.notify(NOTIFICATION, params))
