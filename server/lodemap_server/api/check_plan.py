"""The plan of a `check`: the daemon makes it, and the client carries it out."""

from typing import Literal

from msgspec import Struct, field

from lodemap_server.api.operation import Answer, Operation, Request
from lodemap_verify.projects import Project
from lodemap_verify.records import Action, Diagnostic, NameFindings, Run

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
    sources: list[str] = []
    """For a build, the code that it is about."""
    names: NameFindings = field(default_factory=NameFindings)
    """The client asks for these once it knows that the project has no checker."""


class NamesRequest(Request):
    projects: list[list[str]]
    """The files of each."""


class CheckedNames(Answer):
    projects: list[NameFindings] = []


class CheckPlan(Answer):
    tasks: list[ProjectTask] = []
    inputs: str = ""
    digests: dict[str, bytes] = {}
    """Of every file; empty for one that is not code, whose text is never kept."""
    resolution: Granularity | None = None
    stale: bool = False
    note: str = ""
    is_trusted: bool = False
    environments: tuple[str, ...] = ()
    """Those that the settings name."""


class CheckJob(Struct):
    root: str
    action: Action
    plan: CheckPlan
    retries: int
    timeout: int
    run: Run
    is_followed: bool = False
    """Whether the worker writes its events to standard output."""


NAMES = Operation("check names", NamesRequest, CheckedNames, largest_request=64_000_000)
