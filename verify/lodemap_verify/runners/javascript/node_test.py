"""Node's own runner, `node --test`."""

import re
from pathlib import Path

from lodemap_verify import ids
from lodemap_verify.runners.javascript.scripts import NODE_SWITCHES
from lodemap_verify.runners.javascript.tool import Launch, Tool, escaped, matches_glob, reported
from lodemap_verify.runners.runner import INJECTED, Report, RunRequest

_ONLY_SUBTESTS = re.compile(r"\d+ subtests? failed")


def _run(launch: Launch, request: RunRequest) -> Report:
    output, tests = launch.directory.fresh("events"), request.tests
    reporter = Path(INJECTED, "reporter.mjs").as_uri()
    # Versions of Node differ on subtests, but all run the whole of an outermost test that matches.
    outermost = dict.fromkeys(names[0] for test in tests if (names := ids.names_of(test)))
    readable = ["--test-reporter=spec", "--test-reporter-destination=stdout"]
    finished = launch.run(
        [
            *launch.options,
            "--test",
            f"--test-reporter={reporter}",
            f"--test-reporter-destination={output}",
            *(readable if launch.directory.listener else []),
            *[f"--test-name-pattern=^{escaped(name)}$" for name in outermost],
            *(map(launch.local, ids.by_file(tests)) if tests else launch.paths),
        ]
    )
    report = reported(launch, finished, output)
    if tests:
        # What holds a chosen subtest also fails for those that were not chosen.
        report.others_failed = any(case.outcome == "failed" for case in report.cases)
        report.cases = [
            case
            for case in report.cases
            if ids.is_among(case.id, tests) or not _ONLY_SUBTESTS.search(case.message)
        ]
    return report


NODE = Tool(
    _run,
    matches_glob,
    switches=NODE_SWITCHES,
    replaced="testreporter.*|(experimental)?testcoverage.*|testupdatesnapshots|watch.*",
    patterns="test(name|skip)pattern",
)
