"""`maintain`: upkeep. And `index`, which waits until every file is parsed."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from lodemap_index.navigation import paths
from lodemap_server.operations.operation import Answer, Request, Tool
from lodemap_server.operations.style import Style

if TYPE_CHECKING:
    from lodemap_server.call import Call


class MaintainRequest(Request):
    action: Annotated[Literal["reindex"], Meta(description="reindex: read files again")] = "reindex"
    paths: Annotated[list[str], Meta(description="Files, folders or globs; default: all")] = []
    force: Annotated[bool, Meta(description="Parse again even what is cached")] = False


class IndexRequest(Request):
    force: Annotated[bool, Meta(description="Parse again even what is cached")] = False


class Indexed(Answer):
    files: int
    code_files: int
    parsed: int
    """The files that were parsed during this call; the rest were cached."""
    skipped: int
    seconds: float


def maintain(call: "Call", request: MaintainRequest) -> Indexed:
    started, workspace = time.monotonic(), call.workspace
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
    if request.force:
        return maintain(call, MaintainRequest(force=True))
    return _when_complete(call, lambda path: True, time.monotonic())


def _when_complete(call: "Call", within: Callable[[str], bool], started: float) -> Indexed:
    snapshot = call.workspace.complete(within, call.report, call.cancelled)
    code = [snapshot.entries[path] for path in snapshot.code if within(path)]
    return Indexed(
        files=sum(map(within, snapshot.entries)),
        code_files=len(code),
        parsed=sum(call.workspace.supply.parsed_since(entry, started) for entry in code),
        skipped=sum(map(within, snapshot.skipped)),
        seconds=round(time.monotonic() - started, 2),
    )


def render(answer: Indexed, style: Style) -> list[str]:
    skipped = f"; {answer.skipped} skipped (`status` says why)" if answer.skipped else ""
    return [
        f"indexed {style.count(answer.files, 'file')} ({answer.code_files} of code,"
        f" {answer.parsed} parsed now) in {answer.seconds:.1f} s{skipped}"
    ]


MAINTAIN = Tool(
    "maintain",
    MaintainRequest,
    Indexed,
    maintain,
    patience=float("inf"),
    summary="Reindex all or some paths. Seldom needed: every answer already reflects the disk.",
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
