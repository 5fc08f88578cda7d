"""`feedback`: say how notes served."""

from typing import Annotated

from msgspec import Meta, Struct

from lodemap_memory.verdicts import Quality, Rating
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.remember import TaskId
from lodemap_server.api.style import Style


class FeedbackRequest(Request):
    retrieval: Annotated[str, Meta(description="Default: the latest")] = ""
    items: list[Rating] = []
    missing: Annotated[str, Meta(description="What memory lacked")] = ""
    quality: Quality | None = None
    complete: Annotated[bool, Meta(description="Every note is rated")] = False
    task_id: TaskId = ""
    remark: Annotated[str, Meta(description="On the whole retrieval")] = ""


class Applied(Struct):
    id: str
    verdict: str


class Refused(Struct):
    id: str
    why: str


class FeedbackResult(Answer):
    applied: list[Applied]
    rejected: list[Refused]
    retrieval: str = ""
    overall: bool = False
    """Whether what was said of the retrieval as a whole was recorded."""
    unrated: list[str] = []


def render(answer: FeedbackResult, style: Style) -> list[str]:
    applied = [f"{each.id} {each.verdict}" for each in answer.applied]
    lines = [f"applied: {', '.join(applied)}"] if applied else []
    lines += [style.notice(f"rejected {each.id}: {each.why}") for each in answer.rejected]
    if answer.overall:
        lines.append(
            "recorded" + (f" for retrieval {answer.retrieval}" if answer.retrieval else "")
        )
    if answer.unrated:
        lines.append(f"unrated, and so unchanged: {', '.join(answer.unrated)}")
    return lines


FEEDBACK = Tool(
    "feedback",
    FeedbackRequest,
    FeedbackResult,
    summary="Rate notes. `stale` needs a reason; `confirm` renews.",
    render=render,
    examples=(
        """--items '{"id": "n4k2x9a", "verdict": "used"}'""",
        """--items '{"id": "n4k2x9a", "verdict": "stale", "reason": "outdated"}'""",
        """--items '{"id": "n4k2x9a", "verdict": "used", "remark": "saved an hour"}'""",
    ),
    read_only=False,
    core=False,
)
