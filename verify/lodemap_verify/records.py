"""What builds and test runs leave behind. History stores these, so fields are only ever added."""

from typing import Literal

from msgspec import Struct

Action = Literal["build", "test"]
Grain = Literal["line", "file", "none"]
"""What a runner's coverage says of each test."""
Status = Literal[
    "running",
    "building",
    "superseded",
    "cancelled",
    "timed out",
    "tool error",
    "could not load",
    "build failed",
    "failed",
    "passed",
    "no tests",
]
"""A run has the first of these that any of its parts has."""

ACTIVE = ("running", "building")


class Diagnostic(Struct, omit_defaults=True, frozen=True):
    message: str
    path: str = ""
    line: int = 0
    column: int = 0
    count: int = 1
    """How many places have this message."""


class NameFindings(Struct, omit_defaults=True):
    """What the index says of a project's names, in place of a checker."""

    errors: list[Diagnostic] = []
    unused_imports: list[Diagnostic] = []
    checked: int = 0
    """How many files had their names checked."""
    unchecked: dict[str, int] = {}
    """How many did not, by the cause."""


class Failure(Struct, omit_defaults=True):
    test: str
    message: str
    details: str = ""
    """The whole message, and the stack."""
    place: str = ""
    """The innermost line of the workspace in the stack."""


class Cluster(Struct, omit_defaults=True):
    message: str
    count: int
    tests: list[str]
    """The first few."""
    place: str = ""


class Part(Struct, omit_defaults=True):
    """One project's share of a run."""

    project: str
    tool: str
    status: Status
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    flaky: list[str] = []
    """Those that passed on a retry. They count as passed."""
    clusters: list[Cluster] = []
    clusters_total: int = 0
    diagnostics: list[Diagnostic] = []
    diagnostics_total: int = 0
    coverage: Grain | None = None
    mapped: int = 0
    """The tests whose coverage this run recorded."""
    notes: list[str] = []
    command: str = ""
    exit_code: int | None = None
    output: str = ""
    """The end of what the command printed, where nothing else explains its failure."""
    unused_imports: list[Diagnostic] = []
    """The first few, where no checker ran. They do not fail the build."""
    unused_imports_total: int = 0


class Run(Struct, omit_defaults=True):
    action: Action
    status: Status
    started: float
    inputs: str
    """Stands for the files that the run rests on."""
    projects: list[str] = []
    id: int = 0
    seconds: float = 0
    parts: list[Part] = []
    note: str = ""
    not_loaded: list[Failure] = []
    """The files and packages that could not be loaded. Only their run remembers them."""


class Attempt(Struct, array_like=True, frozen=True):
    passed: bool
    inputs: str
