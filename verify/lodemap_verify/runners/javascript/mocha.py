"""mocha. `injected/mocha.cjs` picks the tests and reports them."""

import json
import os
import re
from pathlib import Path

from lodemap_verify import ids
from lodemap_verify.runners.javascript.tool import Launch, Tool, matches_glob, reported
from lodemap_verify.runners.runner import INJECTED, Report, RunRequest

_HELPER = os.path.join(INJECTED, "mocha.cjs")


def _run(launch: Launch, request: RunRequest) -> Report:
    directory = launch.directory
    orders, output = directory.fresh("orders.json"), directory.fresh("results.json")
    wanted = {
        os.path.realpath(directory.absolute(file)): [
            ids.JOIN.join(ids.names_of(test)) for test in tests
        ]
        for file, tests in ids.by_file(request.tests).items()
    }
    Path(orders).write_text(json.dumps({"output": output, "wanted": wanted or None}))
    # Arguments only add to the files that its configuration names, so the helper does the choosing.
    paths = [*launch.paths, *(wanted if request.is_named else ())]
    ours = [f"--require={_HELPER}", f"--reporter={_HELPER}", "--no-watch"]
    finished = launch.run([*ours, *paths, *launch.options], {"LODEMAP_REPORTER": orders})
    report = reported(launch, finished, output)
    is_empty = re.search(r"(?m)^Error: No test files found", finished.output)
    report.found_nothing = (report.is_complete or bool(is_empty)) and not report.cases
    return report


MOCHA = Tool(
    _run,
    matches_glob,
    switches="[AbcCipSw]|allowuncaught|asynconly|bail|checkleaks|colors?|delay|diff|dryrun|exit"
    "|failzero|forbid(only|pending)|fulltrace|inlinediffs|invert|parallel|recursive|sort|watch"
    "|inspect.*|paths",
    replaced="[ROw]|reporter(options?)?|watch.*",
    filters="spec",
    patterns="[fg]|f?grep",
    has_own_paths=True,
)
