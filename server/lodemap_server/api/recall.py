"""`recall`: find, list or open notes."""

from typing import Annotated, Literal

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_memory.kinds import GivenKind
from lodemap_memory.model import Scope
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.remember import TaskId
from lodemap_server.api.shown_notes import rendered
from lodemap_server.api.style import Style

State = Literal["live", "stale", "archived", "all"]


class RecallRequest(Request):
    query: Annotated[str, Meta(description="None lists the newest")] = ""
    ids: Annotated[list[str], Meta(description="Open these in full")] = []
    kind: GivenKind | None = None
    tag: str = ""
    scope: Scope | None = None
    state: State | None = None
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0
    path: Annotated[str, Meta(description="A file or folder")] = ""
    explain: bool = False
    limit: Annotated[int, Meta(ge=1)] = 8
    max_chars: Annotated[int, Meta(ge=300)] | None = None
    cursor: str = ""
    task_id: TaskId = ""


class Recalled(Answer):
    total: int
    left: int = 0
    cursor: str = ""
    retrieval: str = ""
    is_empty: bool = False
    """Whether memory holds nothing for this project."""
    weak_left: int = 0
    """In an answer for text, how many of those that are left are weak matches."""
    words_only: bool = False
    unknown: list[str] = []


def render(answer: Recalled, style: Style) -> list[str]:
    lines = [line for note in answer.notes for line in rendered(note, style)]
    if answer.unknown:
        lines.append(style.notice(f"no such note: {style.some(answer.unknown)}"))
    if not lines:
        lines = ["memory is empty; `remember` saves a note" if answer.is_empty else "no notes fit"]
    if any(note.cut for note in answer.notes):
        is_opened = any(note.record for note in answer.notes)
        lines.append(
            f"… is cut short; {'raise `max_chars`' if is_opened else '`ids` gives it all'}"
        )
    if answer.left:
        more = f"next page: cursor {answer.cursor}" if answer.cursor else "raise `max_chars`"
        if answer.weak_left == answer.left:
            rest = f"not shown: {counted(answer.left, 'weak match')}"
        else:
            rest = f"cut short: {answer.left} more of {answer.total}"
        lines.append(style.notice(f"{rest}; {more}"))
    if answer.words_only:
        lines.append(style.notice("matched by words alone where embeddings are not ready"))
    if answer.retrieval:
        lines.append(f"retrieval {answer.retrieval}")
    return lines


RECALL = Tool(
    "recall",
    RecallRequest,
    Recalled,
    summary="Find saved notes, each checked against the code.",
    render=render,
    examples=("'how do we round money'", "--state stale", "--ids n4k2x9a"),
    core=False,
    places_notes=True,
)
