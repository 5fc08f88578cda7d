"""jest, vitest and node:test."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NotRequired, TypedDict, TypeVar

from lodemap_verify import ids
from lodemap_verify.coverage_store import Trace
from lodemap_verify.events import Outcome
from lodemap_verify.process import ProcessResult, plain
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners.runner import (
    INJECTED,
    Case,
    Report,
    Runner,
    RunRequest,
    decoded,
    merged,
)

_Command = Callable[[ProjectDir, Sequence[str], str], list[str]]
"""From the files to run, and a folder for coverage if that is wanted."""

_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}
_NOTHING = re.compile(r"No tests? (files )?found")
_NO_PROVIDER = re.compile(r"@vitest/coverage-\w+")


T = TypeVar("T")


class _Assertion(TypedDict):
    ancestorTitles: list[str]
    title: str
    status: str
    failureMessages: list[str] | None
    duration: NotRequired[float | None]


class _Suite(TypedDict):
    name: str
    status: str
    message: NotRequired[str | None]
    assertionResults: list[_Assertion]


class _Table(TypedDict):
    testResults: list[_Suite]


class _NodeCase(TypedDict):
    file: str
    names: list[str]
    outcome: Outcome
    message: str
    details: str


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text)


def _config(directory: ProjectDir, program: str) -> list[str]:
    """The configuration that the `test` script names. The script itself is never run."""
    script = rf'"test"\s*:\s*"[^"]*\b{program}\b[^"&|;]* (?:-c|--config)[ =]([\w./-]+)'
    found = re.search(script, directory.read(directory.project.manifest))
    return [f"--config={found[1]}"] if found else []


def _jest(directory: ProjectDir, files: Sequence[str], coverage: str) -> list[str]:
    measure = [
        "--coverage",
        "--coverageReporters=json",
        f"--coverageDirectory={coverage}",
        "--coverageThreshold={}",
    ]
    paths = ["--runTestsByPath", *map(directory.local, files)] if files else []
    common = ["--ci", "--json", "--watchAll=false", *_config(directory, "jest")]
    return ["jest", *common, *(measure if coverage else ["--coverage=false"]), *paths]


def _vitest(directory: ProjectDir, files: Sequence[str], coverage: str) -> list[str]:
    measure = [
        "--coverage.enabled",
        "--coverage.reporter=json",
        "--coverage.reportOnFailure",
        f"--coverage.reportsDirectory={coverage}",
        *[
            f"--coverage.thresholds.{of}=0"
            for of in ("lines", "functions", "branches", "statements")
        ],
    ]
    readable = ["--reporter=default"] if directory.listener else []
    common = ["run", "--reporter=json", *readable, *_config(directory, "vitest")]
    chosen = measure if coverage else ["--coverage.enabled=false"]
    return ["vitest", *common, *chosen, *map(directory.absolute, files)]


def _with_json_report(command: _Command) -> Callable[[ProjectDir, RunRequest], Report]:
    """vitest writes jest's format."""

    def once(directory: ProjectDir, tests: Sequence[str], coverage: str = "") -> Report:
        output, names = directory.fresh("report.json"), [ids.names_of(test) for test in tests]
        titles = ["(?: | > |::)".join(map(_escaped, steps)) for steps in names]
        pattern = (
            [f"--testNamePattern=^ ?(?:{'|'.join(titles)})(?: |$)"] if all(names) and names else []
        )
        arguments = command(directory, list(ids.by_file(tests)), coverage)
        report = _read(
            directory, directory.run([*arguments, f"--outputFile={output}", *pattern]), output
        )
        return report.narrow(tests)

    def traced(directory: ProjectDir, file: str) -> Report:
        folder = directory.fresh("coverage")
        report = once(directory, [file], folder)
        if measured := _json(os.path.join(folder, "coverage-final.json"), dict[str, Any]):
            ran = [path for path, found in measured.items() if _has_run(found)]
            report.traces[file] = Trace({directory.relative(path): [1] for path in ran})
        elif provider := _NO_PROVIDER.search(report.finished.output):
            report = once(directory, [file])
            report.without_coverage = f"{provider[0]} is not installed"
        return report

    def run(directory: ProjectDir, request: RunRequest) -> Report:
        if request.coverage and not request.tests:
            # Only the runner knows which files are tests, and its report says so.
            everything = once(directory, [])
            for file in ids.by_file(case.id for case in everything.cases):
                each = traced(directory, file)
                everything.traces |= each.traces
                if each.without_coverage:
                    everything.without_coverage = each.without_coverage
                    break
            return everything
        reports = []
        for tests in _batches(request.tests):
            is_traced = request.coverage and not ids.names_of(tests[0])
            reports += (
                [traced(directory, file) for file in tests]
                if is_traced
                else [once(directory, tests)]
            )
        return merged(reports)

    return run


def _has_run(measured: dict[str, Any]) -> bool:
    return not measured.get("s") or any(measured["s"].values())


def _json(path: str, form: type[T]) -> T | None:
    try:
        return decoded(Path(path).read_bytes(), form)
    except OSError:
        return None


def _read(directory: ProjectDir, finished: ProcessResult, output: str) -> Report:
    table = _json(output, _Table)
    report = Report(finished, is_complete=table is not None)
    report.found_nothing = bool(_NOTHING.search(finished.output)) and not (
        table and table["testResults"]
    )
    for suite in table["testResults"] if table else ():
        file, count = directory.relative(suite["name"]), len(report.cases)
        for test in suite["assertionResults"]:
            name = ids.made_of(file, *test["ancestorTitles"], test["title"])
            outcome = _OUTCOMES.get(test["status"], "skipped")
            case = _case(directory, name, outcome, "\n".join(test["failureMessages"] or ()))
            if (milliseconds := test.get("duration")) is not None:
                case.seconds = milliseconds / 1000
            report.cases.append(case)
        outcomes = {case.outcome for case in report.cases[count:]}
        if suite["status"] == "failed" and "failed" not in outcomes:
            why = plain(suite.get("message") or "").replace("● Test suite failed to run", "")
            report.cases.append(_case(directory, file, "failed" if outcomes else "broken", why))
    return report


def _case(directory: ProjectDir, test: str, outcome: Outcome, details: str) -> Case:
    message = re.split(r"\n\s+at ", plain(details))[0]
    return Case(test, outcome, message, details, next(iter(directory.places(plain(details))), ""))


def _node(directory: ProjectDir, request: RunRequest) -> Report:
    reports = [_node_on(directory, tests) for tests in _batches(request.tests)]
    report = merged(reports)
    return report.narrow(request.tests)


def _batches(tests: Sequence[str]) -> list[list[str]]:
    """Whole files, then single tests: a pattern for names applies to every file of a command."""
    whole = [test for test in tests if not ids.names_of(test)]
    some = [test for test in tests if ids.file_of(test) not in whole]
    return [batch for batch in (whole, some) if batch] or [[]]


def _node_on(directory: ProjectDir, tests: Sequence[str]) -> Report:
    output = directory.fresh("events")
    reporter = Path(INJECTED, "reporter.mjs").as_uri()
    # Versions of Node differ on subtests, but all run the whole of an outermost test that matches.
    outermost = dict.fromkeys(names[0] for test in tests if (names := ids.names_of(test)))
    readable = ["--test-reporter=spec", "--test-reporter-destination=stdout"]
    finished = directory.run(
        [
            "node",
            "--test",
            f"--test-reporter={reporter}",
            f"--test-reporter-destination={output}",
            *(readable if directory.listener else []),
            *[f"--test-name-pattern=^{_escaped(name)}$" for name in outermost],
            *map(directory.local, ids.by_file(tests)),
        ]
    )
    events = _json(output, list[_NodeCase])
    report = Report(finished, is_complete=events is not None)
    for event in events or ():
        test = ids.made_of(directory.relative(event["file"]), *event["names"])
        case = _case(directory, test, event["outcome"], event["details"])
        case.message = event["message"] or case.message
        report.cases.append(case)
    return report


JEST = Runner("jest", _with_json_report(_jest), "file")
VITEST = Runner("vitest", _with_json_report(_vitest), "file")
NODE = Runner("node", _node)
