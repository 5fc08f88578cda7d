"""pytest and unittest. Each reports through a script of ours, so the project needs no plugin."""

import glob
import json
import os
import posixpath
import shutil
from collections.abc import Mapping
from dataclasses import asdict

from msgspec import Struct

from lodemap_verify import ids
from lodemap_verify.coverage_store import Trace
from lodemap_verify.events import Collected, Outcome, Started
from lodemap_verify.process import Stopped, plain
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners.runner import INJECTED, Case, Report, Runner, RunRequest, decoded

_NOTHING_COLLECTED = 5


class _Event(Struct):
    event: str
    id: str = ""
    outcome: Outcome = "broken"
    message: str = ""
    details: str = ""
    lines: dict[str, list[int]] = {}
    opaque: bool = False
    why: str = ""
    is_complete: bool = False
    seconds: float | None = None
    stack: list[str] = []
    """Outermost first."""
    tests: list[str] = []


class _Log:
    """The events that a run's processes write, read as far as they have come."""

    def __init__(self, folder: str) -> None:
        self._pattern = os.path.join(glob.escape(folder), "events-*")
        self._read: dict[str, int] = {}

    def news(self) -> list[_Event | None]:
        """None for a line that cannot be read."""
        found = []
        for path in sorted(glob.glob(self._pattern)):
            with open(path, "rb") as file:
                start = file.seek(self._read.get(path, 0))
                lines = [line for line in file if line.endswith(b"\n")]
            self._read[path] = start + sum(map(len, lines))
            found += [decoded(line, _Event) for line in lines]
        return found


def _pytest(directory: ProjectDir, request: RunRequest) -> Report:
    files = list(ids.by_file(request.tests)) if request.is_named else []
    # pytest would read `[` in an argument as the start of a parameter.
    paths = [posixpath.dirname(file.partition("[")[0]) if "[" in file else file for file in files]
    places = dict.fromkeys(map(directory.local, paths))
    return run_script(directory, request, ["-m", "pytest", "-p", "lodemap_pytest", "-q", *places])


def _unittest(directory: ProjectDir, request: RunRequest) -> Report:
    return run_script(directory, request, ["-m", "lodemap_unittest"])


def test_modules(directory: ProjectDir) -> list[str]:
    return [
        path
        for path in directory.files
        if directory.project.holds(path) and _is_test_module(posixpath.basename(path))
    ]


def run_script(
    directory: ProjectDir,
    request: RunRequest,
    arguments: list[str],
    where: str = "",
    variables: Mapping[str, str] | None = None,
) -> Report:
    """Run Python with the injected scripts on its path, and read what they report."""
    folder = directory.fresh("python")
    shutil.copytree(INJECTED, folder, ignore=shutil.ignore_patterns("__*"))
    with open(os.path.join(folder, "order.json"), "w", encoding="utf-8") as file:
        order = {"root": directory.root, "modules": test_modules(directory), **asdict(request)}
        json.dump(order, file)
    env = {
        "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), folder])),
        # Bytecode is checked by size and whole seconds, so it would hide a quick small edit.
        "PYTHONDONTWRITEBYTECODE": "1",
        # Tests may look at a program's colours, which lodemap would otherwise turn off.
        "NO_COLOR": os.environ.get("NO_COLOR", ""),
        **(variables or {}),
    }
    log = _Log(folder)

    def follow(output: str) -> None:
        directory.show(output)
        for event in filter(None, log.news()):
            _announce(directory, event)

    try:
        finished = directory.run([directory.python, *arguments], env, where, follow)
    except Stopped as stopped:
        last = [e for e in _Log(folder).news() if e and e.event in ("start", "case")][-1:]
        if stopped.status == "timed out" and last and last[0].event == "start":
            stopped.note = f"{last[0].id} was running; {stopped.note}"
        raise
    report = Report(finished, is_complete=False, found_nothing=finished.code == _NOTHING_COLLECTED)
    under_way = None
    events = _Log(folder).news()
    for event in filter(None, events):
        match event.event:
            case "start":
                under_way = event.id
            case "case":
                report.cases.append(_case(directory, event))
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


def _case(directory: ProjectDir, event: _Event) -> Case:
    stack = (event.stack or directory.places(event.details))[::-1]
    place = next(iter(stack), "")
    return Case(event.id, event.outcome, event.message, event.details, place, event.seconds, stack)


def _announce(directory: ProjectDir, event: _Event) -> None:
    match event.event:
        case "collected":
            directory.tell(Collected(list(map(plain, event.tests))))
        case "start":
            directory.tell(Started(plain(event.id)))
        case "case":
            _case(directory, event).announce(directory)


PYTEST = Runner("pytest", _pytest, "line", traces_in_passing=True, collects=True)
UNITTEST = Runner("unittest", _unittest, "line", traces_in_passing=True)
