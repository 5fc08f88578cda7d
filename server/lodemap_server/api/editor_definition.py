"""`definition` for an editor: only the places, and guesses only if it shows them."""

from lodemap_server.api.editor import Locations
from lodemap_server.api.operation import Operation, Request


class GoToRequest(Request):
    target: str
    possible: bool = False


GO_TO = Operation("editor.definition", GoToRequest, Locations)
