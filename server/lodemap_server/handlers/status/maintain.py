"""Handle `maintain` and `index`. Undo and restore write files, so they run in the client."""

import time
from collections.abc import Callable

from lodemap_base.errors import Refusal
from lodemap_index.api import paths
from lodemap_server.api.maintain import IndexRequest, MaintainAnswer, MaintainRequest
from lodemap_server.api.status import Embeddings
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import snapshots


def maintain(call: Call, request: MaintainRequest) -> MaintainAnswer:
    started, workspace = time.monotonic(), call.workspace
    if request.action in ("undo", "restore"):
        raise Refusal(f"the server writes no source, so it cannot {request.action}")
    if request.id:
        raise Refusal(f"`id` goes with undo and restore, not with {request.action}")
    if request.action in ("snapshot", "snapshots"):
        if request.paths:
            raise Refusal(f"`paths` goes with reindex and restore, not with {request.action}")
        answer = MaintainAnswer(action=request.action)
        (snapshots.take if request.action == "snapshot" else snapshots.list_all)(call, answer)
        return answer
    if request.action == "reset_usage":
        try:
            call.usage.reset(everything=request.force)
        except OSError as error:
            raise Refusal(f"usage cannot be reset: {error}") from None
        return MaintainAnswer(action=request.action)
    if request.paths:
        # A path may be new, or may have been missed.
        workspace.reindex(lambda path: False, force=False)
    tests = [paths.selector(call.query, path) for path in request.paths or [""]]

    def within(path: str) -> bool:
        return any(test(path) for test in tests)

    workspace.reindex(within, request.force)
    return _when_complete(call, within, started)


def index(call: Call, request: IndexRequest) -> MaintainAnswer:
    started = time.monotonic()
    if request.force:
        call.workspace.reindex(lambda path: True, force=True)
    answer = _when_complete(call, lambda path: True, started)
    if request.embeddings:
        answer.embeddings = Embeddings(
            *call.workspace.search_index.complete(call.report, call.cancelled)
        )
        answer.seconds = round(time.monotonic() - started, 2)
    return answer


def _when_complete(call: Call, within: Callable[[str], bool], started: float) -> MaintainAnswer:
    snapshot = call.workspace.complete(within, call.report, call.cancelled)
    code = [snapshot.entries[path] for path in snapshot.code if within(path)]
    return MaintainAnswer(
        action="reindex",
        files=sum(map(within, snapshot.entries)),
        code_files=len(code),
        parsed=sum(call.workspace.fact_store.parsed_since(entry, started) for entry in code),
        skipped=sum(map(within, snapshot.skipped)),
        seconds=round(time.monotonic() - started, 2),
    )
