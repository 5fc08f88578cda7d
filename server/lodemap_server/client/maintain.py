"""The client's half of `maintain` and `index`: it undoes, restores, and refreshes the wiki."""

from lodemap_server.api.maintain import INDEX, MAINTAIN, Indexed, IndexRequest, MaintainRequest
from lodemap_server.client import wiki
from lodemap_server.client.connection import Errand
from lodemap_server.client.edit import undo


def run_in_client(errand: Errand, request: MaintainRequest) -> Indexed:
    if request.action in ("undo", "restore"):
        answer = Indexed(action=request.action)
        undo.go_back(errand, request.action == "undo", request.id or None, request.paths, answer)
        return answer
    answer = errand.ask(MAINTAIN, request)
    if request.action == "reindex":
        wiki.refresh(errand, answer)
    return answer


def index(errand: Errand, request: IndexRequest) -> Indexed:
    answer = errand.ask(INDEX, request)
    wiki.refresh(errand, answer)
    return answer
