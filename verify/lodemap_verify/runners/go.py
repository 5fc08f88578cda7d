"""go test."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypedDict

from lodemap_verify import diagnostics, ids
from lodemap_verify.coverage_store import Trace
from lodemap_verify.events import Outcome
from lodemap_verify.process import ProcessResult, plain
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest, decoded, merged

_Files = dict[tuple[str, str], str]
"""For a package's folder and a test's name, its file."""

_TEST = re.compile(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(")
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_FRAMING = re.compile(r"(?m)^\s*(=== [A-Z]+|--- [A-Z]+:|FAIL\b|exit status \d).*\n")
_LOGGED = re.compile(r"(?m)^\s*([^\s:/]+\.go):(\d+): ?")
_BLOCK = re.compile(r"(?m)^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ [1-9]\d*$")


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    files: _Files = {
        (posixpath.dirname(path), name): path
        for path in directory.files
        if path.endswith("_test.go")
        for name in _TEST.findall(directory.read(path))
    }
    wanted: dict[str, list[str]] = defaultdict(list)
    named = {ids.made_of(ids.file_of(test), *ids.names_of(test)[:1]) for test in request.tests}
    for (folder, name), path in files.items():
        if ids.is_among(ids.made_of(path, name), named):
            wanted[folder].append(name)
    # One pattern serves every package of a command, so only those that agree on it share one.
    packages: dict[str, list[str]] = defaultdict(list)
    for folder, names in wanted.items():
        is_whole = len(names) == sum(other == folder for other, _ in files)
        packages["" if is_whole else f"^({'|'.join(names)})$"].append(directory.local(folder))
    commands = [[f"-run={pattern}", *folders] for pattern, folders in packages.items()]
    report = merged(
        [
            _test(directory, arguments, files, request.tests)
            for arguments in commands or [["-run=^$", "./..."] if request.tests else ["./..."]]
        ]
    )
    report.narrow(request.tests)
    if request.coverage and not report.diagnostics:
        report.traces = dict(_traces(directory, report.cases))
    return report


def _test(
    directory: ProjectDir, arguments: list[str], files: _Files, tests: Sequence[str]
) -> Report:
    command, unfinished = ["go", "test", "-json", "-count=1", *arguments], ""
    lines_of: dict[str, list[str]] = defaultdict(list)

    def follow(output: str) -> None:
        """Which tests only hold others is known when their package has ended."""
        nonlocal unfinished
        *lines, unfinished = (unfinished + output).split("\n")
        events = list(map(_event, lines))
        directory.show("".join(event.get("Output", "") for event in events))
        for line, event in zip(lines, events, strict=True):
            lines_of[package := event.get("Package", "")].append(line)
            if event.get("Action") in _OUTCOMES and not event.get("Test"):
                so_far = ProcessResult(command, 0, "\n".join(lines_of.pop(package)))
                for case in _read(directory, so_far, files).narrow(tests).cases:
                    if case.outcome != "broken":  # The compiler's errors may yet explain it.
                        case.announce(directory)

    return _read(directory, directory.run(command, follow=follow), files)


def _folder(directory: ProjectDir, package: str) -> str:
    inner = package.removeprefix(directory.project.name).lstrip("/")
    return posixpath.join(directory.project.folder, inner).rstrip("/")


class _Event(TypedDict, total=False):
    Action: str
    Package: str
    Test: str
    Output: str
    Elapsed: float


def _event(line: str) -> _Event:
    return (decoded(line, _Event) if line.startswith('{"') else None) or {"Output": f"{line}\n"}


def _read(directory: ProjectDir, finished: ProcessResult, files: _Files) -> Report:
    printed: dict[tuple[str, str], list[str]] = defaultdict(list)
    outcomes: dict[tuple[str, str], Outcome] = {}
    seconds: dict[tuple[str, str], float] = {}
    for event in map(_event, finished.output.split("\n")):
        key = event.get("Package", ""), event.get("Test", "")
        printed[key].append(plain(event.get("Output", "")))
        if "Elapsed" in event:
            seconds[key] = event["Elapsed"]
        if event.get("Action") in ("run", *_OUTCOMES):
            # A test that never ends took the process with it.
            outcomes[key] = _OUTCOMES.get(event["Action"], "failed")
    text = "".join(piece for pieces in printed.values() for piece in pieces)
    report = Report(ProcessResult(finished.command, finished.code, text))
    report.diagnostics = diagnostics.found_in(directory, "".join(printed["", ""]), diagnostics.GO)
    report.is_complete = "\npanic: " not in text
    parents = {(package, name) for package, test in outcomes for name in _above(test)}
    explained = {
        (package, name)
        for (package, test), outcome in outcomes.items()
        for name in _above(test)
        if outcome == "failed"
    }
    for (package, test), outcome in outcomes.items():
        if (package, test) in (explained if outcome == "failed" else parents):
            continue
        folder, names = _folder(directory, package), test.split("/")
        details = _FRAMING.sub("", "".join(printed[package, test]))
        if test:
            name = ids.made_of(files.get((folder, names[0]), folder), *names)
            details = details or _FRAMING.sub("", "".join(printed[package, names[0]]))
            report.cases.append(_case(directory, name, outcome, details, folder))
            report.cases[-1].seconds = seconds.get((package, test))
        elif outcome == "failed" and not report.diagnostics:
            why = details or "".join(printed["", ""]).strip()
            report.cases.append(_case(directory, folder or ".", "broken", why, folder))
    return report


def _above(test: str) -> list[str]:
    """The tests around a subtest, and the empty name of their package."""
    names = test.split("/") if test else []
    return ["/".join(names[:depth]) for depth in range(len(names))]


def _case(directory: ProjectDir, test: str, outcome: Outcome, details: str, folder: str) -> Case:
    panic = re.search(r"(?m)^panic: .*", details)
    # What a test logged before it failed looks the same as the failure.
    logged = list(_LOGGED.finditer(details))[-1:]
    rest = details[logged[0].start() :] if logged and not panic else details
    message = re.sub(r"\s*Error Trace:(?s:.*?)Error:", "", _LOGGED.sub("", rest, 1))
    places = directory.places(rest, directory.absolute(folder))
    message = panic[0] if panic else message
    return Case(test, outcome, message, details, next(iter(places), ""), stack=places)


def _traces(directory: ProjectDir, cases: list[Case]) -> Iterator[tuple[str, Trace]]:
    """A profile covers a whole process, so each test runs once more by itself."""
    binaries: dict[str, str] = {}
    ran = [(ids.file_of(c.id), names[0]) for c in cases if (names := ids.names_of(c.id))]
    for file, name in dict.fromkeys(ran):
        folder, profile = posixpath.dirname(file), directory.fresh("profile")
        if folder not in binaries:
            binaries[folder] = binary = directory.fresh("test.exe")
            directory.run(
                ["go", "test", "-c", "-coverpkg=./...", f"-o={binary}", directory.local(folder)]
            )
        if Path(binaries[folder]).exists():
            command = [binaries[folder], f"-test.run=^{name}$", f"-test.coverprofile={profile}"]
            directory.run(command, folder=directory.absolute(folder))
        if Path(profile).exists():
            trace = Trace()
            for path, first, last in _BLOCK.findall(Path(profile).read_text("utf-8", "replace")):
                lines = trace.lines.setdefault(_folder(directory, path), [])
                lines += range(int(first), int(last) + 1)
            yield ids.made_of(file, name), trace


GO = Runner("go", _run, "line")
