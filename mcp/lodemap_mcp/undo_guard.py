"""Keep an undo from acting on another root than the edit that it is meant for.

Each root numbers its own snapshots. An edit can choose its root by an absolute path, and the undo
that follows has no path to choose by.
"""

from lodemap_index.errors import Refusal
from lodemap_server.operations.edit import Edited
from lodemap_server.operations.maintain import Indexed, MaintainRequest


class UndoGuard:
    def __init__(self) -> None:
        self._edited: list[str] = []
        """The root of each edit of this connection that is not undone, the latest last."""
        self._refused_in = ""

    def check(self, root: str, request: object) -> None:
        """It refuses once, so that asking again means this root."""
        if not isinstance(request, MaintainRequest) or not self._edited:
            return
        goes_back = request.action == "undo" or (request.action == "restore" and request.id)
        if goes_back and root not in (self._edited[-1], self._refused_in):
            self._refused_in = root
            raise Refusal(
                f"the last edit was in {self._edited[-1]}; give that as `root`, or ask again to"
                f" {request.action} in {root}"
            )

    def record(self, root: str, answer: object) -> None:
        if isinstance(answer, Edited) and answer.snapshot:
            self._edited.append(root)
            self._refused_in = ""
        elif isinstance(answer, Indexed) and answer.written:
            if answer.action == "undo" and self._edited[-1:] == [root]:
                self._edited.pop()
            self._refused_in = ""
