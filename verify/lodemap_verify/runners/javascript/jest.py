"""jest, and vitest, which writes jest's format."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NotRequired, TypedDict

from lodemap_verify import ids
from lodemap_verify.coverage_store import Trace
from lodemap_verify.events import Outcome
from lodemap_verify.process import ProcessResult, plain
from lodemap_verify.runners.javascript.tool import Launch, Tool, escaped, matches_regex, read_json
from lodemap_verify.runners.runner import Report, RunRequest, merged

_Arguments = Callable[[Launch, Sequence[str], Sequence[str], str], list[str]]
"""From more options, the files to run, and a folder for coverage if that is wanted."""

_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}
_NOTHING = re.compile(r"No tests? (files )?found")
_NO_PROVIDER = re.compile(r"@vitest/coverage-\w+")
_BY_NAME = re.compile(r"(?i)(-t|--test-?name-?pattern)(=.*)?")


class _Assertion(TypedDict):
    ancestorTitles: list[str]
    title: str
    status: str
    failureMessages: list[str] | None
    duration: NotRequired[float | None]
    invocations: NotRequired[int]


class _Suite(TypedDict):
    name: str
    status: str
    message: NotRequired[str | None]
    assertionResults: list[_Assertion]


class _Table(TypedDict):
    testResults: list[_Suite]


def _jest(launch: Launch, more: Sequence[str], files: Sequence[str], coverage: str) -> list[str]:
    measure = [
        "--coverage",
        "--coverageReporters=json",
        f"--coverageDirectory={coverage}",
        "--coverageThreshold={}",
    ]
    paths = ["--runTestsByPath", *map(launch.local, files)] if files else launch.paths
    chosen = measure if coverage else ["--coverage=false"]
    # An option that takes a list would take the paths too, so a switch comes last.
    return [*more, *chosen, "--ci", "--json", "--watchAll=false", *paths]


def _vitest(launch: Launch, more: Sequence[str], files: Sequence[str], coverage: str) -> list[str]:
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
    readable = ["--reporter=default"] if launch.directory.listener else []
    # Before version 1, `--coverage.enabled=false` turned it on.
    chosen = measure if coverage else ["--no-coverage.enabled"]
    paths = map(launch.directory.absolute, files) if files else launch.paths
    return ["run", *more, "--reporter=json", *readable, *chosen, *paths]


def _options(launch: Launch, tests: Sequence[str]) -> list[str]:
    """Only one pattern for names can be given, so that of the tests replaces the script's."""
    names = [ids.names_of(test) for test in tests]
    if not names or not all(names):
        return list(launch.options)
    kept = [
        option
        for before, option in zip(["", *launch.options], launch.options, strict=False)
        if not _BY_NAME.fullmatch(option) and ("=" in before or not _BY_NAME.fullmatch(before))
    ]
    titles = ["(?: | > |::)".join(map(escaped, steps)) for steps in names]
    return [*kept, f"--testNamePattern=^ ?(?:{'|'.join(titles)})(?: |$)"]


def _with_json_report(arguments: _Arguments) -> Callable[[Launch, RunRequest], Report]:
    def once(launch: Launch, tests: Sequence[str], coverage: str = "") -> Report:
        output = launch.directory.fresh("report.json")
        more = [*_options(launch, tests), f"--outputFile={output}"]
        finished = launch.run(arguments(launch, more, list(ids.by_file(tests)), coverage))
        return _read(launch, finished, output)

    def traced(launch: Launch, file: str) -> Report:
        folder = launch.directory.fresh("coverage")
        report = once(launch, [file], folder)
        if measured := read_json(os.path.join(folder, "coverage-final.json"), dict[str, Any]):
            ran = [path for path, found in measured.items() if _has_run(found)]
            report.traces[file] = Trace({launch.directory.relative(path): [1] for path in ran})
        elif provider := _NO_PROVIDER.search(report.finished.output):
            report = once(launch, [file])
            report.without_coverage = f"{provider[0]} is not installed"
        return report

    def run(launch: Launch, request: RunRequest) -> Report:
        if request.coverage and not request.tests:
            # Only the runner knows which files are tests, and its report says so.
            everything = once(launch, [])
            for file in ids.by_file(case.id for case in everything.cases):
                each = traced(launch, file)
                everything.traces |= each.traces
                if each.without_coverage:
                    everything.without_coverage = each.without_coverage
                    break
            return everything
        if request.coverage and not ids.names_of(request.tests[0]):
            return merged([traced(launch, file).narrow([file]) for file in request.tests])
        return once(launch, request.tests)

    return run


def _has_run(measured: dict[str, Any]) -> bool:
    return not measured.get("s") or any(measured["s"].values())


def _read(launch: Launch, finished: ProcessResult, output: str) -> Report:
    table = read_json(output, _Table)
    report = Report(finished, is_complete=table is not None)
    report.found_nothing = bool(_NOTHING.search(finished.output)) and not (
        table and table["testResults"]
    )
    for suite in table["testResults"] if table else ():
        file, count = launch.directory.relative(suite["name"]), len(report.cases)
        for test in suite["assertionResults"]:
            name = ids.made_of(file, *test["ancestorTitles"], test["title"])
            outcome, errors = _OUTCOMES.get(test["status"], "skipped"), test["failureMessages"]
            case = launch.case(name, outcome, "\n".join(errors or ()))
            if outcome == "passed":
                # jest counts the attempts; vitest keeps the errors of those that failed.
                case.failed_attempts = test.get("invocations", 1 + bool(errors)) - 1
            if (milliseconds := test.get("duration")) is not None:
                case.seconds = milliseconds / 1000
            report.cases.append(case)
        outcomes = {case.outcome for case in report.cases[count:]}
        if suite["status"] == "failed" and "failed" not in outcomes:
            why = plain(suite.get("message") or "").replace("● Test suite failed to run", "")
            report.cases.append(launch.case(file, "failed" if outcomes else "broken", why))
    return report


JEST = Tool(
    _with_json_report(_jest),
    matches_regex,
    switches="[beiou]|all|automock|bail|cache|ci|clearmocks|(collect)?coverage|colors?|debug|expand"
    "|detect(leaks|openhandles)|errorondeprecated|forceexit|injectglobals|json|lastcommit"
    "|logheapusage|nostacktrace|notify|only(changed|failures)|passwithnotests|randomize"
    "|reset(mocks|modules)|restoremocks|runinband|runtestsbypath|showseed|silent|updatesnapshot"
    "|usestderr|verbose|watch(all|man)?|workerthreads|testlocationinresults",
    # With `--bail`, jest exits before it has written its report.
    replaced=r"[bou]|bail|ci|json|outputfile|reporters|testresultsprocessor|notify|watch(all)?"
    "|(collect)?coverage(directory|reporters|threshold)?|updatesnapshot|onlychanged|lastcommit"
    "|changedsince",
    lists="reporters|coveragereporters|(select|ignore)?projects|roots|setupfiles(afterenv)?"
    "|test(match|regex|pathpatterns?)|.*ignorepatterns|module(directories|fileextensions|paths)",
    filters="testpathpatterns?",
    patterns="t|test(name|path)patterns?|.*ignorepatterns|testregex",
)
VITEST = Tool(
    _with_json_report(_vitest),
    lambda path, file: path.lower().removeprefix("./") in file.lower(),
    switches=r"[uw]|run|watch|ui|open|update|coverage(\.(enabled|all|clean))?|globals|dom|silent"
    r"|isolate|threads|allowonly|passwithnotests|logheapusage|fileparallelism|color|clearscreen"
    r"|typecheck(\.(enabled|only))?|browser\.(enabled|headless)|hideskippedtests|sequence\.shuffle"
    "|disableconsoleintercept|dangerouslyignoreunhandlederrors|inspect.*",
    replaced=r"[uw]|run|watch|ui|open|api.*|update|changed|reporters?|outputfile.*"
    r"|coverage(\.(enabled|reporter|reportsdirectory|thresholds.*))?",
    patterns="t|testnamepattern",
)
