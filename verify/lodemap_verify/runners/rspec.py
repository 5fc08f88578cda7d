"""RSpec, with a formatter that also chooses the examples."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from lodemap_verify import ids
from lodemap_verify.events import Outcome
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import variants
from lodemap_verify.runners.runner import INJECTED, Case, Report, Runner, RunRequest, decoded

_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "pending": "skipped"}
_LONGEST_FILES = 6000
_OUTSIDE = re.compile(
    r"(?ms)^(?:An error occurred (?:while loading (\S[^\n]*?)\.(?: - Did you mean\?)?$"
    r"|in an? `[^\n]*)"
    r"|While loading (\S[^\n]*?) an? `[^\n]*)"
    r"(.*?)(?=^An error occurred|^While loading|^Finished in|^No examples found|^Failures:|\Z)"
)
_EXCEPTION = re.compile(r"(?m)^([A-Z][\w:]*):\n((?:  .*\n?)+)")
_CRASH = re.compile(r"(?m)^\S.*?:\d+:in [`'].*?': (.+)")
_FRAME = re.compile(r"(?m)^(?:# |  )?(\S.*?):(\d+)(?::|$)")


class _Result(Struct):
    file: str
    titles: list[str]
    position: list[int]
    untitled: int
    outcome: str
    seconds: float
    kind: str
    message: str
    details: str
    stack: list[str]


class _End(Struct):
    left: int
    """Whether RSpec gave up early, as with `--fail-fast`."""


def program(root: str, project: Project) -> list[str]:
    gemfiles = (
        os.path.join(root, f, n) for f in above(project.folder) for n in ("Gemfile", "gems.rb")
    )
    return ["bundle", "exec", "rspec"] if any(map(os.path.isfile, gemfiles)) else ["rspec"]


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    tests = [test for test in request.tests if ids.file_of(test).endswith(".rb")]
    shared = [path for path in ids.by_file(tests) if not path.endswith("_spec.rb")]
    # A shared context leaves no mark on the examples that use it.
    is_any = any("shared_context" in directory.read(path) for path in shared)
    if is_any or len(tests) < len(request.tests):
        report = _examples(directory, [])
        report.stood_for = shared
        return report
    report = _examples(directory, tests)
    # A title may be another at run time, as that of `describe Cart` is inside `module Shop`.
    missed = ids.by_file(ids.unmatched(tests, [*(c.id for c in report.cases), *report.stood_for]))
    if missed and report.is_complete and not request.is_named:
        report.cases = [case for case in report.cases if ids.file_of(case.id) not in missed]
        report.add(_examples(directory, list(missed)))
    return report


def _examples(directory: ProjectDir, tests: Sequence[str]) -> Report:
    orders = directory.fresh("tests")
    events = Path(f"{orders}.events")
    chosen = (variants.declared(test).partition(ids.JOIN) for test in tests)
    listed = "".join(f"{directory.absolute(path)}\t{names}\n" for path, _, names in chosen)
    Path(orders).write_text(listed, "utf-8", newline="\n")
    shared = [test for test in tests if not ids.file_of(test).endswith("_spec.rb")]
    files = [] if shared else list(map(directory.local, ids.by_file(tests)))
    command = [
        *program(directory.root, directory.project),
        # RSpec loads a formatter by its name even after a helper has failed, but no `--require`.
        *("-I", INJECTED, "--no-color"),
        *("--format", "progress", "--format", "LodemapFormatter"),
        *("--out", directory.fresh("unused")),
        *(files if len(" ".join(files)) < _LONGEST_FILES else []),
    ]
    finished = directory.run(command, {"LODEMAP_REPORTER": orders})
    lines = events.read_text("utf-8", "replace").split("\n") if events.exists() else []
    results = [result for line in lines if (result := decoded(line, _Result))]
    results.sort(key=lambda result: (result.file, result.position))
    report = Report(finished, [_case(directory, result) for result in results])
    variants.number_twins(report.cases)
    report.is_complete = any((end := decoded(line, _End)) and not end.left for line in lines)
    if finished.code:
        report.cases += _outside(directory, finished.output)
    if not report.cases and (crash := _CRASH.search(finished.output)):  # As of Bundler.
        report.cases.append(Case(_whole(directory), "broken", crash[1], finished.output))
    report.stood_for = shared if results else []
    return report if shared else report.narrow(tests)


def _places(directory: ProjectDir, stack: str) -> list[str]:
    known = set(directory.files)
    frames = ((directory.relative(path), line) for path, line in _FRAME.findall(stack[:50_000]))
    return [f"{path}:{line}" for path, line in frames if path in known]


def _case(directory: ProjectDir, result: _Result) -> Case:
    test = ids.made_of(directory.relative(result.file), *result.titles)
    if result.untitled and result.position:
        test = variants.of(test, result.position[-1])
    outcome = _OUTCOMES.get(result.outcome, "failed")
    if outcome != "failed":
        return Case(test, outcome, seconds=result.seconds)
    is_expectation = result.kind.startswith("RSpec::")
    message = (
        " ".join(result.message.split()) if is_expectation else f"{result.kind}: {result.message}"
    )
    stack = _places(directory, "\n".join(result.stack))
    if result.kind == "SyntaxError":  # Of a file that the example was the first to load.
        stack = [*_places(directory, result.message), *stack]
        test, outcome = stack[0].rpartition(":")[0] if stack else test, "broken"
    details = "\n".join([result.details, *stack])
    return Case(test, outcome, message, details, next(iter(stack), ""), result.seconds, stack)


def _whole(directory: ProjectDir) -> str:
    return directory.project.manifest or directory.project.label


def _outside(directory: ProjectDir, output: str) -> Iterator[Case]:
    """Errors outside examples. A helper that `.rspec` names fails before a formatter can hear."""
    for error in _OUTSIDE.finditer(output):
        stack, exception = _places(directory, error[3]), _EXCEPTION.search(error[3])
        message = f"{exception[1]}: {exception[2].strip()}" if exception else error[0]
        file = directory.relative(error[1] or error[2] or "")
        file = file if file in directory.files else _whole(directory)
        message = message.replace(directory.root + os.sep, "")
        yield Case(file, "broken", message, error[0], next(iter(stack), ""), stack=stack)


RSPEC = Runner("rspec", _run)
