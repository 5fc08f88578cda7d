"""pytest and unittest. Each reports through a script of ours, so the project needs no plugin."""

import glob
import json
import os
import posixpath
import shutil

from msgspec import Struct

from lodemap_verify import ids
from lodemap_verify.coverage_store import Trace
from lodemap_verify.process import Stopped
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners.runner import (
    INJECTED,
    Case,
    Outcome,
    Report,
    Runner,
    RunRequest,
    decoded,
)

_NOTHING_COLLECTED = 5


class _Event(Struct):
    event: str
    id: str = ""
    outcome: Outcome = "broken"
    message: str = ""
    details: str = ""
    place: str = ""
    lines: dict[str, list[int]] = {}
    opaque: bool = False
    why: str = ""
    is_complete: bool = False


def _pytest(directory: ProjectDir, request: RunRequest) -> Report:
    files = list(ids.by_file(request.tests)) if request.is_named else []
    # pytest would read `[` in an argument as the start of a parameter.
    paths = [posixpath.dirname(file.partition("[")[0]) if "[" in file else file for file in files]
    places = dict.fromkeys(map(directory.local, paths))
    return _run(directory, request, ["-m", "pytest", "-p", "lodemap_pytest", "-q", *places])


def _unittest(directory: ProjectDir, request: RunRequest) -> Report:
    return _run(directory, request, ["-m", "lodemap_unittest"])


def _run(directory: ProjectDir, request: RunRequest, arguments: list[str]) -> Report:
    folder = directory.fresh("python")
    shutil.copytree(INJECTED, folder, ignore=shutil.ignore_patterns("__*"))
    modules = [
        path
        for path in directory.files
        if directory.project.holds(path) and _is_test_module(posixpath.basename(path))
    ]
    with open(os.path.join(folder, "order.json"), "w", encoding="utf-8") as file:
        wanted = {"tests": list(request.tests), "coverage": request.coverage, "modules": modules}
        json.dump({"root": directory.root, **wanted}, file)
    env = {
        "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), folder])),
        # Bytecode is checked by size and whole seconds, so it would hide a quick small edit.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    try:
        report = Report(directory.run([directory.python, *arguments], env), is_complete=False)
    except Stopped as stopped:
        last = [e for e in _events(folder) if e and e.event in ("start", "case")][-1:]
        if stopped.status == "timed out" and last and last[0].event == "start":
            stopped.note = f"{last[0].id} was running; {stopped.note}"
        raise
    report.found_nothing = report.finished.code == _NOTHING_COLLECTED
    under_way = None
    events = _events(folder)
    for event in filter(None, events):
        match event.event:
            case "start":
                under_way = event.id
            case "case":
                place = event.place or next(reversed(directory.places(event.details)), "")
                case = Case(event.id, event.outcome, event.message, event.details, place)
                report.cases.append(case)
                under_way = None
            case "trace":
                report.traces[event.id] = Trace(event.lines, event.opaque)
            case "untraced":
                report.without_coverage = event.why
            case "end":
                report.is_complete = event.is_complete and all(events)
    if under_way is not None and not report.is_complete:
        message = f"the process ended during this test, with code {report.finished.code}"
        report.cases.append(Case(under_way, "failed", message, report.finished.tail))
    return report


def _is_test_module(name: str) -> bool:
    return name.endswith("_test.py") or (name.startswith("test") and name.endswith(".py"))


def _events(folder: str) -> list[_Event | None]:
    """None for a line that cannot be read."""
    found = []
    for path in sorted(glob.glob(os.path.join(glob.escape(folder), "events-*"))):
        with open(path, encoding="utf-8") as file:
            found += [decoded(line, _Event) for line in file if line.endswith("\n")]
    return found


PYTEST = Runner("pytest", _pytest, "line", traces_in_passing=True)
UNITTEST = Runner("unittest", _unittest, "line", traces_in_passing=True)
