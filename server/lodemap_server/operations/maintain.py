"""`maintain`: upkeep. And `index`, which waits until every file is parsed."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from lodemap_index.errors import Refusal
from lodemap_index.navigation import paths
from lodemap_server.operations.operation import Answer, Request, Tool
from lodemap_server.operations.status import Embeddings, intent_state
from lodemap_server.operations.style import Style

if TYPE_CHECKING:
    from lodemap_server.call import Call


class MaintainRequest(Request):
    action: Annotated[Literal["reindex", "reset_usage"], Meta(description="What to do")] = "reindex"
    paths: Annotated[list[str], Meta(description="Files, folders or globs; default: all")] = []
    force: Annotated[
        bool, Meta(description="Parse even what is cached; reset all-time usage too")
    ] = False


class IndexRequest(Request):
    embeddings: Annotated[bool, Meta(description="Also wait for the model and the embeddings")] = (
        False
    )
    force: Annotated[bool, Meta(description="Parse again even what is cached")] = False


class Indexed(Answer):
    action: str
    files: int = 0
    code_files: int = 0
    parsed: int = 0
    """The files that were parsed during this call; the rest were cached."""
    skipped: int = 0
    seconds: float = 0
    embeddings: Embeddings | None = None


def maintain(call: "Call", request: MaintainRequest) -> Indexed:
    started, workspace = time.monotonic(), call.workspace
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
    summary="Reindex paths, which is seldom needed, or start counting usage afresh.",
    render=render,
    examples=("reindex", "reindex --paths src --force"),
    read_only=False,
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
