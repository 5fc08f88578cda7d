"""ctest, after a build: it would run whatever programs an earlier build has left."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from msgspec import Struct

from lodemap_base.wording import some
from lodemap_verify import diagnostics, ids
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import kind_of_source
from lodemap_verify.runners import cmake, variants
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest, decoded

_LONGEST_PATTERN = 6000
_GOOGLE = re.compile(r"\b(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_TITLED = re.compile(r'\bTEST_CASE(?:_METHOD|_FIXTURE)?\s*\((?:\s*[\w:]+\s*,)?\s*"([^"\\\n]+)"')
_PLACE = re.compile(
    r"(?m)^(?:\S+: )?(\S.*?\.\w+)(?::(\d+):|\((\d+)\):) ?"
    r"(?:Failure|FAILED:|(?:FATAL )?ERROR:|error:)?"
)
_FRAMING = re.compile(
    r"(?m)^(\[[ =A-Z-]{10}\]|Running main\(\)|Note: Google Test| \d+ FAILED TEST).*\n?"
)


class _Listed(Struct):
    name: str
    command: list[str] = []


class _Listing(Struct):
    tests: list[_Listed]


@dataclass(frozen=True)
class _Test:
    name: str
    id: str
    is_single: bool
    """Whether it is one test of the source, and not a program that may run any."""


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    folder = cmake.build_folder(directory)
    report = _in_folder(directory, request, folder)
    report.notes += folder.notes
    if folder.is_own and not (report.cases or report.diagnostics or request.tests):
        report.notes.append("to choose CMake's options, configure a folder: cmake -B build -D…")
    return report


def _in_folder(directory: ProjectDir, request: RunRequest, folder: cmake.BuildFolder) -> Report:
    for command in folder.commands:
        if (finished := directory.run(command)).code:
            report = Report(finished, is_complete=False)
            report.diagnostics = diagnostics.of_cmake(directory, finished.output, folder.path)
            return report
    ctest = ["ctest", *folder.test_options()]
    finished = directory.run([*ctest, "--show-only=json-v1"])
    listing = decoded(finished.output[max(0, finished.output.find("{\n")) :], _Listing)
    if listing is None:
        return Report(finished, is_complete=False)
    tests = _identified(directory, listing.tests)
    chosen, stood_for = _chosen(directory, tests, request)
    if not chosen:
        # The end of the listing would explain nothing.
        return Report(replace(finished, output=""), found_nothing=True)
    pattern = "|".join(re.sub(r"[][^$.*+?|()\\]", r"\\\g<0>", test.name) for test in chosen)
    is_filtered = len(chosen) < len(tests) and len(pattern) < _LONGEST_PATTERN
    output = directory.fresh("junit.xml")
    options = ["--output-junit", output, *(["-R", f"^({pattern})$"] if is_filtered else [])]
    report = Report(directory.run([*ctest, "--output-on-failure", *options]), stood_for=stood_for)
    if stood_for and request.is_named:
        programs = some([test.name for test in chosen if not test.is_single], 3)
        report.notes.append(
            f"ctest does not list {some(stood_for, 1)}, so it ran what may hold it: {programs}"
        )
    known = {test.name: test.id for test in tests}
    try:
        for each in ElementTree.parse(output).iterfind("testcase"):
            name = each.get("name", "")
            report.cases.append(_case(directory, each, known.get(name, name), folder.path))
    except (ElementTree.ParseError, OSError, LookupError, ValueError):
        report.is_complete = False
    variants.number_twins(report.cases)
    return report.narrow([test.id for test in chosen] if request.tests else [])


def _identified(directory: ProjectDir, listed: Sequence[_Listed]) -> list[_Test]:
    """ctest knows no test's source, so that is found by the test's name or by its program's."""
    declared: dict[tuple[str, ...], str] = {}
    stems: dict[str, str] = {}
    for path in directory.files:
        if kind_of_source(path) == "cmake" and "test" in path.lower():
            text, stem = directory.read(path), posixpath.basename(path).rpartition(".")[0]
            declared |= dict.fromkeys(_GOOGLE.findall(text), path)
            declared |= {(title,): path for title in _TITLED.findall(text)}
            if not path.endswith((".h", ".hpp")):
                stems[stem] = "" if stem in stems else path
    found = []
    for test in listed:
        filters = (
            word.partition("=")[2] for word in test.command if word.startswith("--gtest_filter=")
        )
        # With parameters it is `Prefix/Suite.Name/0`, and with types `Suite/0.Name`.
        suites, _, names = next(filters, "").partition(".")
        name, *variant = names.split("/")
        suite = next((each for each in suites.split("/") if (each, name) in declared), "")
        if suite:
            variant = [*(each for each in suites.split("/") if each != suite), *variant]
            single = ids.made_of(declared[suite, name], suite, name)
            single = variants.of(single, "/".join(variant)) if variant else single
            found.append(_Test(test.name, single, is_single=True))
        elif (test.name,) in declared and len(test.command) > 1:
            found.append(_Test(test.name, ids.made_of(declared[test.name,], test.name), True))
        else:
            stem = os.path.basename(test.command[0]).removesuffix(".exe") if test.command else ""
            file = stems.get(stem) or directory.project.manifest or directory.project.label
            found.append(_Test(test.name, ids.made_of(file, test.name), is_single=False))
    return found


def _is_declared(directory: ProjectDir, test: str) -> bool:
    """Otherwise a mistyped name would pass with its program."""
    path, _, names = variants.declared(test).partition(ids.JOIN)
    return set(re.findall(r"\w+", names)) <= set(re.findall(r"\w+", directory.read(path)))


def _chosen(
    directory: ProjectDir, tests: list[_Test], request: RunRequest
) -> tuple[list[_Test], list[str]]:
    """The tests to run, and the ids that ctest does not know but that a program may hold."""
    wanted = set(request.tests)
    unknown = ids.unmatched(request.tests, [test.id for test in tests])
    unknown = [test for test in unknown if not request.is_named or _is_declared(directory, test)]
    programs = [test for test in tests if not test.is_single]
    holding = {
        holder
        for file in ids.by_file(unknown)
        for holder in [t for t in tests if ids.file_of(t.id) == file and not t.is_single]
        or programs
    }
    chosen = [t for t in tests if not wanted or t in holding or ids.is_among(t.id, wanted)]
    return chosen, unknown if holding else []


def _case(directory: ProjectDir, test: ElementTree.Element, name: str, folder: str) -> Case:
    status, seconds = test.get("status"), float(test.get("time", 0))
    why = next((each.get("message", "") for each in test if each.tag != "system-out"), "")
    printed = test.findtext("system-out", "")
    if status == "run":
        return Case(name, "passed", seconds=seconds)
    if status == "disabled" or why.startswith("SKIP_") or "dependency failed" in why:
        return Case(name, "skipped")
    if status == "notrun":
        return Case(name, "broken", why, printed)
    details, known = _FRAMING.sub("", printed).strip(), set(directory.files)
    marks = [(directory.relative(m[1], folder), m) for m in _PLACE.finditer(details[:300_000])]
    marks = [(path, mark) for path, mark in marks if path in known]
    stack = [f"{path}:{mark[2] or mark[3]}" for path, mark in marks]
    last = details.rpartition("\n")[2]
    end = marks[1][1].start() if marks[1:] else None
    message = details[marks[0][1].end() : end].partition("\n\n")[0] if marks else last
    message = " ".join(message.split()) or why or "it failed, and printed nothing"
    return Case(name, "failed", message, details, next(iter(stack), ""), seconds, stack)


CTEST = Runner("ctest", _run)
