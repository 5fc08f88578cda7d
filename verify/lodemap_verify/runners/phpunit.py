"""PHPUnit 9 and later, by its JUnit XML and, for what that leaves out, by what it prints."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from xml.etree import ElementTree

from lodemap_base.wording import some
from lodemap_verify import ids
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.runners import phpunit_calls, variants
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest, merged

_LONGEST_FILTER = 6000
_DATA_SET = re.compile(r'(?s)(.*?) with data set (?:#(\d+)|"(.*)")')
_CLASS = re.compile(
    r"(?m)(?:^|<\?php|[\];])[ \t]*((?:(?:final|abstract|readonly)\s+)*(?:class|trait))\s+(\w+)"
)
_DEPENDS = re.compile(r"""(?:@depends\s+(?:!?\w*[cC]lone\s+)?|\bDepends\w*\(\s*["'])(\w+)""")
_FAULTS = re.compile(r"(?ms)^There (?:was|were) \d+ (?:error|failure)s?:$(.*?)^(?:--|[A-Z]+!)$")
_OF_CLASS = re.compile(r"(?ms)^\d+\) ([\w\\]+)\n(.*?)(?=^\d+\) |\Z)")
_SKIPPED = re.compile(r"\b(?:Skipped|Incomplete): (\d{1,4})\b")
_FRAME = re.compile(r"(?m)^(\S.*):(\d+)$")
_UNEXPECTED = re.compile(r'Failed asserting that exception of type "(\w+)" matches expected')
_PROVIDER = re.compile(
    r"(?ms)^The data provider (?:\S+ )?specified for (?:\w+\\)*(\w+)::(\w+) is invalid\.?\n"
    r"(.*?)(?=^\d+\) |^--$|^(?:ERRORS|FAILURES|WARNINGS)!|^OK\b|^No tests executed|\Z)"
)
_FATAL = re.compile(
    r"(?m)^(?:PHP )?(?:Parse|Fatal) error: +(?P<message>.+?)"
    r" in (?P<path>.+?)(?: on line |:)(?P<line>\d+)$"
)
_INSIDE = re.compile(r"(?m)^Message: +(?P<message>(?s:.+?))\nLocation: (?P<path>.+):(?P<line>\d+)$")


def _patterns(directory: ProjectDir, test: str) -> tuple[list[str], bool]:
    """Regexes for `Class::method`, and whether the tests run under other classes' names."""
    text, names = directory.read(ids.file_of(test)), ids.names_of(variants.declared(test))
    classes = [
        (kind, name) for kind, name in _CLASS.findall(text) if name in names[:1] or not names
    ]
    methods = [re.escape(name) for name in names[1:2]]
    if classes and all(re.search("abstract|trait", kind) for kind, _ in classes):
        methods = methods or re.findall(r"\bfunction\s+(\w+)", text)
        return [rf"\w+::{method}" for method in methods], True
    methods += _DEPENDS.findall(text) if methods else []  # Without them, it would be skipped.
    owners = [re.escape(name) for name in names[:1]] or [name for _, name in classes]
    return [f"{owner}::{method}" for owner in owners for method in methods or [r"\w+"]], False


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    reports, missing = [], list(request.tests)
    for options in phpunit_calls.options(directory, keeps_choice=not request.is_named):
        reports.append(report := _call(directory, request.tests, options))
        missing = ids.unmatched(missing, [*(case.id for case in report.cases), *report.stood_for])
        if request.is_named and not missing:
            break
    report = merged(reports)
    ran = {ids.file_of(case.id) for case in report.cases}
    left_out = [file for file in ids.by_file(missing) if file not in ran]
    if left_out and report.is_complete and not request.is_named:
        what = f"not run, as the project's own run leaves them out: {some(left_out, 2)}"
        report.notes.append(f"{what}; name them to run them")
    return report


def _call(directory: ProjectDir, tests: Sequence[str], options: Sequence[str]) -> Report:
    output, chosen = directory.fresh("junit.xml"), {t: _patterns(directory, t) for t in tests}
    patterns = "|".join(dict.fromkeys(each for found, _ in chosen.values() for each in found))
    # An id that is no test's stands for an error that stopped the whole run.
    is_filtered = bool(chosen) and all(found for found, _ in chosen.values())
    command = [
        *phpunit_calls.program(directory.root, directory.project, directory.read),
        *("--log-junit", output, "--colors=never", "--no-coverage"),
        *(
            ["--filter", rf"/\b(?:{patterns})(?:\W|$)/"]
            if is_filtered and len(patterns) < _LONGEST_FILTER
            else []
        ),
        *options,
    ]
    report = Report(directory.run(command))
    try:
        root = ElementTree.parse(output).getroot()
        report.cases = list(_cases(directory, root, ""))
        report.cases += _of_classes(directory, root, report)
    except (ElementTree.ParseError, OSError, LookupError, ValueError):
        report.is_complete = False
    variants.number_twins(report.cases)
    printed = report.finished.output
    report.cases += _bad_providers(directory, printed)
    if not report.is_complete:
        report.cases += _fatal(directory, printed)
    report.found_nothing = not report.cases and "No tests executed!" in printed
    report.is_complete |= report.found_nothing  # Then the XML may be empty.
    report.stood_for = [test for test, (_, is_lent) in chosen.items() if is_lent]
    return report if report.stood_for or not is_filtered else report.narrow(tests)


def _places(directory: ProjectDir, frames: Sequence[tuple[str, str]]) -> list[str]:
    known = set(directory.files)
    places = ((directory.relative(path), line) for path, line in frames)
    return [f"{path}:{line}" for path, line in places if path in known]


def _cases(directory: ProjectDir, suite: ElementTree.Element, file: str) -> Iterator[Case]:
    """From version 10, an inherited test has its base's file, and only its suite has its own."""
    file = suite.get("file") or file
    for each in suite:
        if each.tag == "testsuite":
            yield from _cases(directory, each, file)
        elif each.tag == "testcase" and (
            each.get("class") or each.get("name") not in ("Error", "Warning")
        ):
            yield _case(directory, each, file or each.get("file", ""), suite.get("name", ""))


def _case(directory: ProjectDir, test: ElementTree.Element, file: str, suite: str) -> Case:
    owner = test.get("class", suite.partition("::")[0]).rpartition("\\")[2]
    title = test.get("name", "")
    data = _DATA_SET.fullmatch(title)
    name = ids.made_of(directory.relative(file), owner, data[1] if data else title)
    name = variants.of(name, data[2] or data[3]) if data else name
    seconds = float(test.get("time", 0))
    # Version 9 writes a risky test as an error, but does not fail the run for it.
    faults = [
        f
        for f in test
        if f.tag in ("failure", "error")
        and not re.search(r"\\(Risky\w*|OutputError|\w*Cover\w*)$", f.get("type", ""))
    ]
    if not faults:
        return Case(name, "passed" if test.find("skipped") is None else "skipped", seconds=seconds)
    details = "\n".join(fault.text or "" for fault in faults)
    message = _FRAME.sub("", details.partition("\n")[2]).strip()
    stack = _places(directory, _FRAME.findall(details[:50_000]))
    place = next(iter(stack), "")
    # In a test that expects another exception, the error is only named in the failure.
    kind = unexpected[1] if (unexpected := _UNEXPECTED.match(message)) else faults[0].get("type")
    if kind in ("ParseError", "CompileError") and place:
        return Case(place.rpartition(":")[0], "broken", message, details, place, stack=stack)
    return Case(name, "failed", message, details, place, seconds, stack)


def _of_classes(directory: ProjectDir, root: ElementTree.Element, report: Report) -> list[Case]:
    """From version 10, the XML lacks a class's tests if its `setUpBeforeClass` fails or skips."""
    classes = {
        name: ids.made_of(directory.relative(file), name.rpartition("\\")[2])
        for suite in root.iter("testsuite")
        if (file := suite.get("file")) and (name := suite.get("name"))
    }
    printed, found = report.finished.output, []
    for name, why in _OF_CLASS.findall("".join(_FAULTS.findall(printed))):
        if name in classes:
            stack = _places(directory, _FRAME.findall(why[:50_000]))
            message, place = _FRAME.sub("", why).strip(), next(iter(stack), "")
            found.append(Case(classes[name], "failed", message, why, place, stack=stack))
    skipped = sum(map(int, _SKIPPED.findall(printed.rpartition("\nTests: ")[2])))
    missing = skipped - sum(case.outcome == "skipped" for case in report.cases)
    idle = ids.unmatched(classes.values(), [case.id for case in (*report.cases, *found)])
    return found + [Case(test, "skipped") for test in islice(cycle(idle), max(missing, 0))]


def _bad_providers(directory: ProjectDir, output: str) -> Iterator[Case]:
    """Version 9 reports these under no name, and later ones leave them out of the XML."""
    for owner, method, why in _PROVIDER.findall(output):
        file = next(
            (path for path in directory.files if f"/{path}".endswith(f"/{owner}.php")), owner
        )
        stack = _places(directory, _FRAME.findall(why[:50_000]))
        message = f"its data provider is invalid: {_FRAME.sub('', why).strip()}"
        test = ids.made_of(file, owner, method)
        yield Case(test, "broken", message, why, next(iter(stack), ""), stack=stack)


def _fatal(directory: ProjectDir, output: str) -> Iterator[Case]:
    if error := _INSIDE.search(output) or _FATAL.search(output):
        path = directory.relative(error["path"])
        details = output[error.start() :]
        yield Case(path, "broken", error["message"], details, f"{path}:{error['line']}")


PHPUNIT = Runner("phpunit", _run)
