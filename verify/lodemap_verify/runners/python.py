"""pytest and unittest. Each reports through a script of ours, so the project needs no plugin."""

import glob
import json
import os
import posixpath
import shutil
from typing import Any

from lodemap_verify import ids
from lodemap_verify.coverage import Trace
from lodemap_verify.process import Stopped
from lodemap_verify.runners.runner import INJECTED, Case, Order, Report, Runner
from lodemap_verify.site import Site

_NOTHING_COLLECTED = 5


def _pytest(site: Site, order: Order) -> Report:
    files = list(ids.by_file(order.tests)) if order.is_named else []
    # pytest would read `[` in an argument as the start of a parameter.
    paths = [posixpath.dirname(file.partition("[")[0]) if "[" in file else file for file in files]
    places = dict.fromkeys(map(site.local, paths))
    return _run(site, order, ["-m", "pytest", "-p", "lodemap_pytest", "-q", *places])


def _unittest(site: Site, order: Order) -> Report:
    return _run(site, order, ["-m", "lodemap_unittest"])


def _run(site: Site, order: Order, arguments: list[str]) -> Report:
    folder = site.fresh("python")
    shutil.copytree(INJECTED, folder, ignore=shutil.ignore_patterns("__*"))
    modules = [
        path
        for path in site.files
        if site.project.holds(path) and _is_test_module(posixpath.basename(path))
    ]
    with open(os.path.join(folder, "order.json"), "w", encoding="utf-8") as file:
        wanted = {"tests": list(order.tests), "coverage": order.coverage, "modules": modules}
        json.dump({"root": site.root, **wanted}, file)
    env = {
        "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), folder])),
        # Bytecode is checked by size and whole seconds, so it would hide a quick small edit.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    try:
        report = Report(site.run([site.python, *arguments], env), is_complete=False)
    except Stopped as stopped:
        last = [event for event in _events(folder) if event["event"] in ("start", "case")][-1:]
        if stopped.status == "timed out" and last and last[0]["event"] == "start":
            stopped.note = f"{last[0]['id']} was running; {stopped.note}"
        raise
    report.found_nothing = report.finished.code == _NOTHING_COLLECTED
    under_way = None
    for event in _events(folder):
        match event.pop("event"):
            case "start":
                under_way = event["id"]
            case "case":
                case, under_way = Case(**event), None
                case.place = case.place or next(reversed(site.places(case.details)), "")
                report.cases.append(case)
            case "trace":
                report.traces[event["id"]] = Trace(event["lines"], event["opaque"])
            case "untraced":
                report.without_coverage = event["why"]
            case "end":
                report.is_complete = event["is_complete"]
    if under_way is not None and not report.is_complete:
        message = f"the process ended during this test, with code {report.finished.code}"
        report.cases.append(Case(under_way, "failed", message, report.finished.tail))
    return report


def _is_test_module(name: str) -> bool:
    return name.endswith("_test.py") or (name.startswith("test") and name.endswith(".py"))


def _events(folder: str) -> list[dict[str, Any]]:
    found = []
    for path in sorted(glob.glob(os.path.join(glob.escape(folder), "events-*"))):
        with open(path, encoding="utf-8") as file:
            found += [json.loads(line) for line in file if line.endswith("\n")]
    return found


PYTEST = Runner("pytest", _pytest, "line", traces_in_passing=True)
UNITTEST = Runner("unittest", _unittest, "line", traces_in_passing=True)
