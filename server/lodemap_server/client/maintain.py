"""The client's half of `maintain` and `index`: it undoes, restores, and refreshes the wiki."""

from lodemap_server.api.maintain import (
    INDEX,
    MAINTAIN,
    IndexRequest,
    MaintainAnswer,
    MaintainRequest,
)
from lodemap_server.client import wiki
from lodemap_server.client.connection import ClientContext


def run_in_client(context: ClientContext, request: MaintainRequest) -> MaintainAnswer:
    if request.action in ("undo", "restore"):
        from lodemap_server.client.edit import undo  # A reindex needs none of what it loads.

        answer = MaintainAnswer(action=request.action)
        undo.go_back(context, request.action == "undo", request.id or None, request.paths, answer)
        return answer
    answer = context.ask(MAINTAIN, request)
    if request.action == "reindex":
        wiki.refresh(context, answer)
    return answer


def index(context: ClientContext, request: IndexRequest) -> MaintainAnswer:
    answer = context.ask(INDEX, request)
    wiki.refresh(context, answer)
    return answer
