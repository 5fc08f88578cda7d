"""What a test run tells of itself while it goes on, for an editor to show."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from lodemap_verify.records import Failure

Outcome = Literal["passed", "failed", "skipped", "broken"]
"""`broken` is a file or package that could not be loaded."""


class Planned(Struct, tag=True):
    """A project's turn has come. The events that follow are about its tests."""

    project: str
    runner: str
    tests: list[str]
    """Empty means all."""
    is_collected: bool
    """Whether the runner will name each test before it runs any."""


class Collected(Struct, tag=True):
    tests: list[str]


class Started(Struct, tag=True):
    test: str


class Frame(Struct):
    path: str
    line: int


class Ended(Struct, tag=True):
    test: str
    outcome: Outcome
    seconds: float | None = None
    failure: Failure | None = None
    stack: list[Frame] = []
    """Those of the project, innermost first."""


class Printed(Struct, tag=True):
    text: str


Event = Planned | Collected | Started | Ended | Printed
Listener = Callable[[Event], None]
