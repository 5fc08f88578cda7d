"""Run one project's tests, retry the failures, and sum up."""

from collections import Counter
from dataclasses import dataclass, field, replace

from lodemap_verify import clusters, diagnostics, ids
from lodemap_verify.coverage_store import IMPORT, Trace
from lodemap_verify.events import Planned
from lodemap_verify.process import CannotStart
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.records import Failure, Part, Status
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest

_KEPT_CLUSTERS, _KEPT_TESTS = 3, 2
_SEVERITY = {"skipped": 0, "passed": 1, "failed": 2, "broken": 3}


@dataclass
class Tested:
    part: Part
    attempts: dict[str, list[bool]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    traces: dict[str, Trace] = field(default_factory=dict)
    is_complete: bool = False
    """Whether every test that was asked for, and exists, has had its turn."""
    not_loaded: list[Failure] = field(default_factory=list)


def run_tests(directory: ProjectDir, runner: Runner, request: RunRequest, retries: int) -> Tested:
    part = Part(directory.project.label, runner.name, "tool error", coverage=runner.coverage)
    request = replace(request, coverage=request.coverage and runner.coverage != "none")
    directory.tell(Planned(part.project, runner.name, list(request.tests), runner.collects))
    try:
        report = runner.run(directory, request)
    except CannotStart as error:
        part.notes = [str(error)]
        return Tested(part)
    cases = _distinct(report.cases)
    attempts = {
        case.id: [*[False] * case.failed_attempts, case.outcome == "passed"]
        for case in cases.values()
        if case.outcome in ("passed", "failed")
    }
    part.tool = report.tool or part.tool
    part.flaky = [c.id for c in cases.values() if c.failed_attempts and c.outcome == "passed"]
    had_failures = report.others_failed or any(c.outcome == "failed" for c in cases.values())
    for _ in range(retries):
        failed = [case.id for case in cases.values() if case.outcome == "failed"]
        again = (
            runner.run(directory, RunRequest(failed, is_named=request.is_named)).cases
            if failed
            else []
        )
        for case in _distinct(again).values():
            if case.id in failed and case.outcome in ("passed", "failed"):
                attempts[case.id].append(case.outcome == "passed")
                if case.outcome == "passed":
                    cases[case.id] = case
                    part.flaky.append(case.id)
                    report.traces.pop(case.id, None)  # It ends where the test failed.
    for case in cases.values():
        case.announce(directory)
    failures = [case.failure for case in cases.values() if case.outcome == "failed"]
    not_loaded = [case.failure for case in cases.values() if case.outcome == "broken"]
    counts = Counter[str](case.outcome for case in cases.values())
    part.passed, part.skipped = counts["passed"], counts["skipped"]
    part.failed = len(failures) + len(not_loaded)
    groups = clusters.grouped([*not_loaded, *failures])
    part.clusters = [clusters.summary(group, _KEPT_TESTS) for group in groups[:_KEPT_CLUSTERS]]
    part.clusters_total = len(groups)
    part.diagnostics, part.diagnostics_total = diagnostics.top(report.diagnostics)
    missing = ids.unmatched(request.tests, [*cases, *report.stood_for]) if request.is_named else []
    part.status = _status(report, counts, had_failures, bool(missing))
    _explain(part, report, missing)
    if request.coverage:
        part.mapped = sum(not test.startswith(IMPORT) for test in report.traces)
        if report.without_coverage and not part.mapped:
            part.coverage = "none"
            part.notes.append(f"no coverage: {report.without_coverage}")
    is_complete = report.is_complete and part.status in ("passed", "failed", "no tests")
    return Tested(part, attempts, failures, report.traces, is_complete, not_loaded)


def _distinct(cases: list[Case]) -> dict[str, Case]:
    """Of tests that share an id, the worst."""
    found: dict[str, Case] = {}
    for case in cases:
        case.id = case.id.encode(errors="replace").decode()
        if case.id not in found or _SEVERITY[case.outcome] > _SEVERITY[found[case.id].outcome]:
            found[case.id] = case
    return found


def _status(report: Report, counts: Counter[str], had_failures: bool, lacks_some: bool) -> Status:
    """Only a clean end, with a test that ran and none missing, is a pass."""
    if report.diagnostics:
        return "build failed"
    if counts["broken"]:
        return "could not load"
    if counts["failed"]:
        return "failed"
    is_unexplained = report.finished.code and not had_failures and not report.found_nothing
    if is_unexplained or (not report.is_complete and not report.found_nothing):
        return "tool error" if counts else "could not load"
    if lacks_some and counts["passed"]:
        return "could not load"
    return "passed" if counts["passed"] else "no tests"


def _explain(part: Part, report: Report, missing: list[str]) -> None:
    part.notes += dict.fromkeys(report.notes)
    is_plain = (part.skipped or part.clusters) and not report.finished.code
    if part.status not in ("passed", "failed") and not is_plain:
        part.command, part.exit_code = report.finished.shown[:200], report.finished.code
        part.output = "" if part.clusters or part.diagnostics else report.finished.tail
    if not report.is_complete and report.cases:
        part.notes.append("the runner stopped early, so some tests did not run")
    elif missing and not part.diagnostics and (report.is_complete or report.found_nothing):
        rest = f" and {len(missing) - 3} more" if missing[3:] else ""
        part.notes.append(f"no test ran for {', '.join(missing[:3])}{rest}")
