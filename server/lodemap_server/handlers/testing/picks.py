"""The tests that have been chosen so far, each with its reason."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_server.api.check_plan import Granularity
from lodemap_verify.projects import Project


class Pick(NamedTuple):
    rank: tuple[int, ...]
    """The lowest is the nearest."""
    reason: str
    resolution: Granularity
    is_guess: bool = False
    """Whether some step on the way to the test was one."""


@dataclass
class Picks:
    tests: dict[str, Pick] = field(default_factory=dict)
    whole: dict[Project, Pick] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_cut: bool = False
    """Whether a walk ran out of time or steps."""
    changes_loading: bool = False
    """Whether the program may start up differently, which a map credits to one test at most."""
    runs_on_import: bool = False
    """Whether the map saw some of the change run while a module was loaded."""
    loaded_documents: set[str] = field(default_factory=set)
    """The changed files that look like prose, and that the program may load."""

    def add(self, test: str, pick: Pick) -> None:
        self.tests[test] = min(pick, self.tests.get(test, pick))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
