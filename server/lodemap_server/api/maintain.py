"""`maintain`: upkeep. And `index`, which waits until every file is parsed."""

from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_server.api import snapshots
from lodemap_server.api.operation import NO_TIMEOUT, Request, Tool
from lodemap_server.api.status import Embeddings, intent_state
from lodemap_server.api.style import Style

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


class MaintainAnswer(snapshots.Snapshots, kw_only=True):
    action: str
    files: int = 0
    code_files: int = 0
    parsed: int = 0
    """The files that were parsed during this call; the rest were cached."""
    skipped: int = 0
    seconds: float = 0
    embeddings: Embeddings | None = None


def render(answer: MaintainAnswer, style: Style) -> list[str]:
    if answer.action == "reset_usage":
        return ["usage counts from now"]
    if answer.action != "reindex":
        return snapshots.render(answer.action, answer, style)
    intent = [f"search by intent: {intent_state(answer.embeddings)}"] if answer.embeddings else []
    skipped = f"; {answer.skipped} skipped (`status` says why)" if answer.skipped else ""
    return [
        f"indexed {counted(answer.files, 'file')} ({answer.code_files} of code,"
        f" {answer.parsed} parsed now) in {answer.seconds:.1f} s{skipped}",
        *intent,
    ]


MAINTAIN = Tool(
    "maintain",
    MaintainRequest,
    MaintainAnswer,
    timeout=NO_TIMEOUT,
    runs_in_client=True,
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
    MaintainAnswer,
    timeout=NO_TIMEOUT,
    summary="Index the workspace, and wait until navigation is complete.",
    render=render,
    examples=("", "--root ~/src/django"),
)
INDEX_COMMAND = replace(INDEX, runs_in_client=True)
"""The command also refreshes the wiki, which an editor that waits for the index must not."""
