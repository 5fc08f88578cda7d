"""Gradle, by an init script that chooses the tests and reports each result."""

import json
import os
import posixpath
import re
from pathlib import Path

from msgspec import Struct

from lodemap_verify import diagnostics, ids
from lodemap_verify.events import Outcome
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import jvm, variants, wrappers
from lodemap_verify.runners.runner import INJECTED, Case, Report, Runner, RunRequest, decoded

_OPTIONS = (
    # A daemon would outlive the run, and other builds might be using it when the run is killed.
    "--no-daemon",
    "-Pkotlin.compiler.execution.strategy=in-process",
    # A cached configuration has no listeners. Unlike flags, these suit every version.
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    # On demand, tasks are chosen before the init script has seen every project.
    "-Dorg.gradle.configureondemand=false",
    "--console=plain",
    "--continue",
)
_OUTCOMES: dict[str, Outcome] = {"SUCCESS": "passed", "SKIPPED": "skipped"}
_OF_CLASS = "initializationError", "executionError", "classMethod", "failed to execute tests"
_NOT_LOADED = re.compile(r"ClassNotFound|NoClassDefFound|ClassVersion|TestSuiteExecution")
_WENT_WRONG = re.compile(r"(?ms)^\* What went wrong:\n(.*?)^\* Try:")
_CRASHED = re.compile(r"Process 'Gradle Test Executor \d+' finished with non-zero")


class _Result(Struct):
    folder: str
    task: str
    owner: str
    name: str
    around: list[str]
    outcome: str
    seconds: float
    message: str
    details: str


def program(root: str, project: Project) -> list[str]:
    """The wrapper comes first, as it names the version that the build is written for."""
    for folder in (os.path.join(root, each) for each in above(project.folder)):
        has_jar = os.path.exists(os.path.join(folder, "gradle", "wrapper", "gradle-wrapper.jar"))
        if has_jar and (wrapper := wrappers.command(folder, "gradlew", "sh")):
            return wrapper
    return ["gradle"]


def command(directory: ProjectDir, task: str) -> list[str]:
    script = os.path.join(INJECTED, "lodemap.init.gradle")
    return [*program(directory.root, directory.project), task, *_OPTIONS, "--init-script", script]


def causes(output: str) -> list[str]:
    """Gradle ends with advice, and gives the reasons for a failure before it."""
    return [cause.strip() for cause in _WENT_WRONG.findall(output)]


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    orders, events = Path(directory.fresh("orders.json")), Path(directory.fresh("events"))
    tests = [
        _order(directory, test) for test in dict.fromkeys(map(variants.declared, request.tests))
    ]
    orders.write_text(json.dumps({"events": str(events), "tests": tests}), "utf-8")
    task = ":lodemapTest" if tests else "test"
    finished = directory.run(command(directory, task), {"LODEMAP_REPORTER": str(orders)})
    lines = events.read_text("utf-8", "replace").split("\n") if events.exists() else []
    results = [result for line in lines if (result := decoded(line, _Result))]
    sources = jvm.Sources(directory)
    results.sort(key=lambda result: (result.folder, result.task))
    report = Report(finished, [_case(directory, sources, result) for result in results])
    variants.number_twins(report.cases)
    if finished.code:
        report.diagnostics = diagnostics.found_in(directory, finished.output, diagnostics.GRADLE)
        report.is_complete = not _CRASHED.search(finished.output)
        others = [each for each in causes(finished.output) if "were failing tests" not in each]
        if others and not report.diagnostics:
            place = next(iter(directory.places(others[0])), "")
            why = " ".join(line.lstrip("> ") for line in others[0].split("\n")[:3])
            manifest = directory.project.manifest or directory.project.label
            report.cases.append(Case(manifest, "broken", why, "\n\n".join(others), place))
        report.is_complete &= bool(report.cases)
    report.stood_for = [
        test
        for test in request.tests
        if re.search(r"\b(abstract\s+class|interface)\b", directory.read(ids.file_of(test)))
        and not ids.names_of(test)
    ]
    return report.narrow(request.tests)


def _order(directory: ProjectDir, test: str) -> dict[str, object]:
    path, names = ids.file_of(test), ids.names_of(test)
    text = directory.read(path)
    package = jvm.package_of(text)
    stem = posixpath.basename(path).rpartition(".")[0]
    classes = dict.fromkeys([stem, *re.findall(r"\b(?:class|object)\s+(\w+)", text)])
    if (
        len(names) > 1
        and not any(name in classes for name in names[-1:])
        and _is_method(text, names[-1])
    ):
        # JUnit 4 adds a run's parameters to its method's name.
        method = f"{'$'.join(names[:-1])}.{names[-1]}"
        patterns = [method, f"{method}[*"]
    else:
        patterns = [name + inner for name in names[:1] or classes for inner in ("", "$*")]
    source_set = re.search(r"(?:^|/)src/(\w+)/", path)
    return {
        "file": directory.absolute(path),
        "sourceSet": source_set[1] if source_set else "",
        "patterns": [f"{package}.{pattern}".lstrip(".") for pattern in patterns],
    }


def _is_method(text: str, name: str) -> bool:
    """Otherwise it is inherited, or a title as in Kotest and Spock, and its class is run."""
    return (
        bool(re.search(rf"(?:void|fun|>)\s+`?{re.escape(name)}`?\s*\(", text)) and "." not in name
    )


def _case(directory: ProjectDir, sources: jvm.Sources, result: _Result) -> Case:
    folder = directory.relative(os.path.join(result.folder, "src"))
    near = f"{folder}/{result.task}/"
    # A run of a test with parameters may be named by them alone, inside a suite for its method.
    method = next((name for name in result.around[:3] if re.fullmatch(r"[^(]+\(.*\)", name)), "")
    if method and not result.name.startswith(method.partition("(")[0]):
        test = variants.of(sources.test(result.owner, method, near), result.name.strip("[]"))
    else:
        test = sources.test(result.owner, result.name, near)
    outcome = _OUTCOMES.get(result.outcome, "failed")
    if outcome == "failed" and result.name in _OF_CLASS:
        test = test.rpartition(ids.JOIN)[0]
        outcome = "broken" if _NOT_LOADED.search(result.message) else outcome
    stack = sources.places(result.details, near)
    message = re.sub(r"^(?:[a-z]\w*\.)+", "", result.message)
    return Case(
        test, outcome, message, result.details, next(iter(stack), ""), result.seconds, stack
    )


GRADLE = Runner("gradle", _run)
