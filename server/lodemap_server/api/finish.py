"""`finish`: close a task."""

from typing import Annotated

from msgspec import Meta

from lodemap_memory.model import Outcome
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.remember import TaskId
from lodemap_server.api.style import Style


class FinishRequest(Request):
    outcome: Outcome
    summary: str = ""
    verification: Annotated[str, Meta(description="How it was checked")] = ""
    evidence: list[str] = []
    steps: Annotated[list[str], Meta(description="Those taken")] = []
    procedure: Annotated[list[str], Meta(description="Steps worth reusing")] = []
    caveats: list[str] = []
    goal: str = ""
    task_id: TaskId = ""


class Finished(Answer):
    task_id: str
    outcome: str
    episode: str
    verified: bool = False
    procedure: str = ""
    unrated: list[str] = []
    """The task's retrievals that have had no feedback."""


def render(answer: Finished, style: Style) -> list[str]:
    doubt = "" if answer.verified else ", not verified"
    procedure = f", procedure {answer.procedure}" if answer.procedure else ""
    lines = [
        f"finished {answer.task_id} ({answer.outcome}{doubt}): episode {answer.episode}{procedure}"
    ]
    if answer.unrated:
        lines.append(f"no `feedback` yet on retrieval {', '.join(answer.unrated)}")
    return lines


FINISH = Tool(
    "finish",
    FinishRequest,
    Finished,
    summary="Close the task, saving how it went.",
    render=render,
    examples=("success --summary 'Rounded once, at the end' --verification 'pytest: 41 passed'",),
    read_only=False,
    core=False,
)
