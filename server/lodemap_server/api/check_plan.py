"""The plan of a `check`: the daemon makes it, and the client carries it out."""

from typing import Literal

from msgspec import Struct

from lodemap_server.api.operation import Answer
from lodemap_verify.projects import Project
from lodemap_verify.records import Action, Diagnostic, Run

Granularity = Literal["none", "line", "file", "symbol", "project", "full"]
"""From the finest to the coarsest."""


class ProjectTask(Struct, omit_defaults=True):
    project: Project
    files: list[str]
    watched: list[str]
    """The files whose change makes the result worthless."""
    code: str
    """Stands for all the code that the project's tests rest on."""
    runner: str = ""
    tests: list[str] = []
    is_named: bool = False
    test_files: list[str] = []
    coverage: bool = False
    syntax_errors: list[Diagnostic] = []
    unparsed: int = 0


class CheckPlan(Answer):
    tasks: list[ProjectTask] = []
    inputs: str = ""
    digests: dict[str, bytes] = {}
    """Of every file; empty for one that is not code, whose text is never kept."""
    resolution: Granularity | None = None
    stale: bool = False
    note: str = ""


class CheckJob(Struct):
    root: str
    action: Action
    plan: CheckPlan
    retries: int
    timeout: int
    run: Run
