"""`maintain`: upkeep. And `index`, which waits until every file is parsed."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from lodemap_base.errors import Refusal
from lodemap_index.navigation import paths
from lodemap_server.api import snapshots
from lodemap_server.api.operation import Request, Tool
from lodemap_server.api.status import Embeddings, intent_state
from lodemap_server.api.style import Style

if TYPE_CHECKING:
    from lodemap_server.client.connection import Errand
    from lodemap_server.handlers.call import Call

Action = Literal["reindex", "snapshot", "snapshots", "undo", "restore", "reset_usage"]


class MaintainRequest(Request):
    action: Annotated[Action, Meta(description="`snapshots` lists them")] = "reindex"
    paths: Annotated[list[str], Meta(description="Files, folders or globs; default: all")] = []
    force: Annotated[bool, Meta(description="Even cached files; all-time usage")] = False
    id: Annotated[int | None, Meta(description="A snapshot; default: the last")] = None


class IndexRequest(Request):
    embeddings: Annotated[bool, Meta(description="Also wait for the model and the embeddings")] = (
        False
    )
    force: Annotated[bool, Meta(description="Parse again even what is cached")] = False


class Indexed(snapshots.Snapshots, kw_only=True):
    action: str
    files: int = 0
    code_files: int = 0
    parsed: int = 0
    """The files that were parsed during this call; the rest were cached."""
    skipped: int = 0
    seconds: float = 0
    embeddings: Embeddings | None = None


def lead(errand: "Errand", request: MaintainRequest) -> Indexed:
    action = request.action
    if action not in ("undo", "restore"):
        return errand.ask(MAINTAIN, request)
    answer = Indexed(action=action)
    snapshots.go_back(errand, action == "undo", request.id or None, request.paths, answer)
    return answer


def maintain(call: "Call", request: MaintainRequest) -> Indexed:
    started, workspace = time.monotonic(), call.workspace
    if request.action in ("undo", "restore"):
        raise Refusal(f"the server writes no source, so it cannot {request.action}")
    if request.id:
        raise Refusal(f"`id` goes with undo and restore, not with {request.action}")
    if request.action in ("snapshot", "snapshots"):
        if request.paths:
            raise Refusal(f"`paths` goes with reindex and restore, not with {request.action}")
        answer = Indexed(action=request.action)
        (snapshots.take if request.action == "snapshot" else snapshots.list_all)(call, answer)
        return answer
    if request.action == "reset_usage":
        try:
            call.usage.reset(everything=request.force)
        except OSError as error:
            raise Refusal(f"usage cannot be reset: {error}") from None
        return Indexed(action=request.action)
    if request.paths:
        workspace.reindex(
            lambda path: False, force=False
        )  # A path may be new, or may have been missed.
    tests = [paths.selector(call.query, path) for path in request.paths or [""]]

    def within(path: str) -> bool:
        return any(test(path) for test in tests)

    workspace.reindex(within, request.force)
    return _when_complete(call, within, started)


def index(call: "Call", request: IndexRequest) -> Indexed:
    started = time.monotonic()
    if request.force:
        call.workspace.reindex(lambda path: True, force=True)
    answer = _when_complete(call, lambda path: True, started)
    if request.embeddings:
        answer.embeddings = Embeddings(
            *call.workspace.library.complete(call.report, call.cancelled)
        )
        answer.seconds = round(time.monotonic() - started, 2)
    return answer


def _when_complete(call: "Call", within: Callable[[str], bool], started: float) -> Indexed:
    snapshot = call.workspace.complete(within, call.report, call.cancelled)
    code = [snapshot.entries[path] for path in snapshot.code if within(path)]
    return Indexed(
        action="reindex",
        files=sum(map(within, snapshot.entries)),
        code_files=len(code),
        parsed=sum(call.workspace.supply.parsed_since(entry, started) for entry in code),
        skipped=sum(map(within, snapshot.skipped)),
        seconds=round(time.monotonic() - started, 2),
    )


def render(answer: Indexed, style: Style) -> list[str]:
    if answer.action == "reset_usage":
        return ["usage counts from now"]
    if answer.action != "reindex":
        return snapshots.render(answer.action, answer, style)
    intent = [f"search by intent: {intent_state(answer.embeddings)}"] if answer.embeddings else []
    skipped = f"; {answer.skipped} skipped (`status` says why)" if answer.skipped else ""
    return [
        f"indexed {style.count(answer.files, 'file')} ({answer.code_files} of code,"
        f" {answer.parsed} parsed now) in {answer.seconds:.1f} s{skipped}",
        *intent,
    ]


MAINTAIN = Tool(
    "maintain",
    MaintainRequest,
    Indexed,
    maintain,
    patience=float("inf"),
    lead=lead,
    summary="Undo an edit, snapshot or restore uncommitted files, reindex, or reset usage.",
    render=render,
    examples=("undo", "snapshots", "restore --id 12 --paths src", "reindex --paths src --force"),
    read_only=False,
    destructive=True,
    names_worktree=True,
    core=False,
)
INDEX = Tool(
    "index",
    IndexRequest,
    Indexed,
    index,
    patience=float("inf"),
    summary="Index the workspace, and wait until navigation is complete.",
    render=render,
    examples=("", "--root ~/src/django"),
)
