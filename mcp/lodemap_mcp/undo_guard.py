"""Keep an undo from acting on another root than the edit that it is meant for.

Each root numbers its own snapshots. An edit can choose its root by an absolute path, and the undo
that follows has no path to choose by. Whoever gave the edit a `root` can give it again.
"""

from typing import NamedTuple

from lodemap_base.errors import Refusal
from lodemap_index.api import roots
from lodemap_server.api.edit import Edited
from lodemap_server.api.maintain import MaintainAnswer, MaintainRequest


class _Edit(NamedTuple):
    root: str
    is_chosen_by_path: bool


class UndoGuard:
    def __init__(self) -> None:
        self._edits: list[_Edit] = []
        """Those of this connection that are not undone, the latest last."""
        self._refused_in = ""

    def check(self, root: str, request: object) -> None:
        """It refuses once, so that asking again means this root."""
        if not isinstance(request, MaintainRequest) or not self._edits:
            return
        last = self._edits[-1]
        goes_back = request.action == "undo" or (request.action == "restore" and request.id)
        if goes_back and last.is_chosen_by_path and root not in (last.root, self._refused_in):
            self._refused_in = root
            raise Refusal(
                f"the last edit was in {last.root}; give that as `root`, or ask again to"
                f" {request.action} in {root}"
            )

    def record(self, root: str, is_given: bool, request: object, answer: object) -> None:
        if isinstance(answer, Edited) and answer.snapshot:
            self._edits.append(_Edit(root, not is_given and any(roots.absolute_paths(request))))
            self._refused_in = ""
        elif isinstance(answer, MaintainAnswer) and answer.written:
            if answer.action == "undo" and self._edits and self._edits[-1].root == root:
                self._edits.pop()
            self._refused_in = ""
