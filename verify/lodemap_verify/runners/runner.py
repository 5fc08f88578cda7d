"""What every runner is given, and gives back."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec

from lodemap_verify import ids
from lodemap_verify.clusters import headline
from lodemap_verify.coverage_store import Trace
from lodemap_verify.events import Ended, Frame, Outcome
from lodemap_verify.process import ProcessResult, plain
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.records import Diagnostic, Failure, Grain

INJECTED = os.path.join(os.path.dirname(__file__), "injected")
"""The scripts that run inside the project's own interpreter."""

_LONGEST_DETAILS = 8000
_MOST_FRAMES = 30

T = TypeVar("T")


def decoded(text: str | bytes, form: type[T]) -> T | None:
    """None for JSON that is cut short or of another form. Unlike msgspec's, `json` takes a lone
    surrogate, as a test's message may hold."""
    try:
        return msgspec.convert(json.loads(text), form)
    except (ValueError, RecursionError):
        return None


@dataclass(frozen=True)
class RunRequest:
    tests: Sequence[str] = ()
    """Empty means all."""
    coverage: bool = False
    is_named: bool = False
    """Whether the user chose the tests, which then run even if the project leaves them out."""


@dataclass
class Case:
    id: str
    outcome: Outcome
    message: str = ""
    details: str = ""
    place: str = ""
    seconds: float | None = None
    stack: list[str] | None = None
    """As `path:line`, innermost first; None where the details give them in that order."""
    failed_attempts: int = 0
    """How often it failed before it passed, where the runner retries by itself."""

    @property
    def failure(self) -> Failure:
        details, half = plain(self.details or self.message).strip(), _LONGEST_DETAILS // 2
        if len(details) > _LONGEST_DETAILS:
            cut = f"\n… {len(details) - 2 * half} characters left out …\n"
            details = details[:half] + cut + details[-half:]
        return Failure(self.id, headline(plain(self.message or self.details)), details, self.place)

    def announce(self, directory: ProjectDir) -> None:
        """Tell the listener. It may have been told before; the last word counts."""
        if directory.listener is None:
            return
        ended = Ended(plain(self.id), self.outcome, self.seconds)
        if self.outcome in ("failed", "broken"):
            ended.failure = msgspec.structs.replace(self.failure, test=ended.test)
            stack = directory.places(plain(self.details)) if self.stack is None else self.stack
            places = dict.fromkeys(stack if self.place in stack else [self.place, *stack])
            parts = [place.rpartition(":") for place in places if place][:_MOST_FRAMES]
            ended.stack = [Frame(plain(path), int(line)) for path, _, line in parts]
        directory.listener(ended)


@dataclass
class Report:
    finished: ProcessResult
    """Of several commands, the first that failed."""
    cases: list[Case] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """The errors of a build that the run began with."""
    is_complete: bool = True
    """False if the runner stopped before its last test."""
    found_nothing: bool = False
    """Whether a failing exit code only means that there was no test."""
    traces: dict[str, Trace] = field(default_factory=dict)
    without_coverage: str = ""
    """Why no trace could be made."""
    tool: str = ""
    """What ran, where a project has more runners than the one that was chosen for it."""
    others_failed: bool = False
    """Whether a test that is not among the cases explains a failing exit code."""
    notes: list[str] = field(default_factory=list)
    """For the answer: how the run differs from the project's own, and the remedy."""
    stood_for: list[str] = field(default_factory=list)
    """The ids asked for that ran under other names, as a base class's tests do."""

    def narrow(self, tests: Sequence[str]) -> "Report":
        """Runners filter by pattern, and so may run more than was asked for."""
        wanted, every = set(tests), self.cases
        around = {wider for test in wanted for wider in ids.enclosing(test)}
        self.cases = [
            case
            for case in every
            if not wanted
            or ids.is_among(case.id, wanted)
            or case.outcome == "broken"
            or (case.outcome == "failed" and case.id in around)
        ]
        self.others_failed |= any(case.outcome == "failed" for case in every)
        return self

    def add(self, other: "Report") -> None:
        if other.finished.code and not other.found_nothing:
            self.found_nothing = False
            self.finished = self.finished if self.finished.code else other.finished
        self.cases += other.cases
        self.notes += other.notes
        self.stood_for += other.stood_for
        self.diagnostics += other.diagnostics
        self.is_complete &= other.is_complete
        self.others_failed |= other.others_failed
        self.traces |= other.traces
        self.without_coverage = self.without_coverage or other.without_coverage


def merged(reports: Sequence[Report]) -> Report:
    first, *rest = sorted(reports, key=lambda report: report.found_nothing)
    for report in rest:
        first.add(report)
    return first


@dataclass(frozen=True)
class Runner:
    name: str
    run: Callable[[ProjectDir, RunRequest], Report]
    coverage: Grain = "none"
    traces_in_passing: bool = False
    """Whether coverage costs no extra process."""
    collects: bool = False
    """Whether it names each test to a listener before it runs any."""
