"""Maven, and any command that writes JUnit XML."""

import glob
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from lodemap_base.processes import find_program
from lodemap_verify import diagnostics, ids
from lodemap_verify.process import CannotStart
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import above
from lodemap_verify.runners import jvm, variants, wrappers
from lodemap_verify.runners.runner import Case, Report, Runner, RunRequest

_Namer = Callable[[ElementTree.Element], str]

_SUREFIRE_CLASS = re.compile(
    r"(^|/)src/test/(.*/)?(Test\w*|\w*(Tests?|TestCase))\.(java|kt|scala)$"
)


def _stamps(pattern: str) -> dict[str, int]:
    return {path: os.stat(path).st_mtime_ns for path in glob.glob(pattern, recursive=True)}


def _reported(
    directory: ProjectDir, command: list[str], folder: str, pattern: str, name: _Namer
) -> Report:
    """Only the reports that this run wrote count: an old one would pass for a result."""
    before = _stamps(pattern)
    report = Report(directory.run(command, folder=folder))
    written = [
        path for path, stamp in sorted(_stamps(pattern).items()) if before.get(path) != stamp
    ]
    report.is_complete = bool(written)
    for path in written:
        try:
            report.cases += _cases(directory, ElementTree.parse(path).getroot(), name)
        except (ElementTree.ParseError, OSError, LookupError, ValueError) as error:
            why = f"the report is not JUnit XML: {error}"
            report.cases.append(Case(os.path.basename(path), "broken", why))
    return report


def _cases(directory: ProjectDir, root: ElementTree.Element, name: _Namer) -> Iterator[Case]:
    for test in root.iterfind(".//{*}testcase"):
        faults = [*test.findall("{*}failure"), *test.findall("{*}error")]
        if not faults:
            yield Case(name(test), "passed" if test.find("{*}skipped") is None else "skipped")
            continue
        kind, message = faults[0].get("type", "").rpartition(".")[2], faults[0].get("message", "")
        message = message if kind in message else ": ".join(filter(None, [kind, message]))
        details = "\n".join((fault.text or "").strip() or message for fault in faults)
        place = next(iter(directory.places(details)), "")
        is_file = message == "collection failure"  # pytest's words for one that it cannot import.
        yield Case(name(test), "broken" if is_file else "failed", message, details, place)


def maven_program(root: str, folder: str) -> list[str]:
    found = (wrappers.command(os.path.join(root, each), "mvnw", "sh") for each in above(folder))
    return ["mvn"] if find_program("mvn") else next(filter(None, found), ["mvn"])


def maven_command(directory: ProjectDir) -> tuple[list[str], str]:
    """The start of a command, and its folder. A module builds with those that it needs."""
    top = inner = directory.project.folder
    for folder in above(inner)[1:]:
        module = re.escape(posixpath.relpath(top, folder or "."))
        pom = directory.read(posixpath.join(folder, "pom.xml"))
        top = folder if re.search(rf"<module>\s*(\./)?{module}/?\s*<", pom) else top
    modules = ["-pl", f"./{posixpath.relpath(inner, top or '.')}", "-am"] if top != inner else []
    return [*maven_program(directory.root, top), "-B", "-q", *modules], directory.absolute(top)


def _maven(directory: ProjectDir, request: RunRequest) -> Report:
    command, folder = maven_command(directory)
    own = [path for path in directory.files if directory.project.holds(path)]
    tests = request.tests or [
        path for path in own if "-am" in command and _SUREFIRE_CLASS.search(path)
    ]
    patterns = dict.fromkeys(map(_surefire_pattern, tests))
    command += [f"-Dtest={','.join(patterns)}"] if patterns else []
    lenient = "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"
    # Surefire 2 otherwise drops every frame outside the test's own class.
    command.append("-DtrimStackTrace=false")

    sources, near = jvm.Sources(directory), posixpath.join(directory.project.folder, "src/test/")

    def name(test: ElementTree.Element) -> str:
        return sources.test(test.get("classname", ""), test.get("name", ""), near)

    reports = os.path.join(
        glob.escape(directory.folder), "target", "surefire-reports", "TEST-*.xml"
    )
    report = _reported(directory, [*command, *lenient, "test"], folder, reports, name)
    if not report.is_complete:
        report.diagnostics = diagnostics.found_in(
            directory, report.finished.output, diagnostics.JAVAC
        )
        report.found_nothing = not report.finished.code
    elif "terminated without properly saying goodbye" in report.finished.output:
        report.is_complete = False
    report.narrow(request.tests)
    return report


def _surefire_pattern(test: str) -> str:
    stem = posixpath.basename(ids.file_of(test)).rpartition(".")[0]
    names = [
        re.sub(r"[^\w]", "?", name) for name in ids.names_of(variants.declared(test)) or [stem]
    ]
    if len(names) > 1 and not names[-1][:1].isupper():
        owner = "$".join(names[:-1])
        return f"{owner}#{names[-1]}+{names[-1]}[*]"
    return f"{names[0]},{names[0]}$*"


def _command(directory: ProjectDir, request: RunRequest) -> Report:
    commands, output = directory.project.commands, directory.fresh("junit.xml")
    if risky := [
        test for test in request.tests if test.startswith("-") and "{tests}" in commands.test
    ]:
        raise CannotStart(f"the command would take the test {risky[0]!r} for an option")
    command = [
        word
        for each in commands.test
        for word in (request.tests if each == "{tests}" else [each.replace("{report}", output)])
    ]

    def name(test: ElementTree.Element) -> str:
        return ids.JOIN.join(filter(None, map(test.get, ("classname", "name")))) or "(unnamed)"

    pattern = os.path.join(glob.escape(directory.folder), commands.report or glob.escape(output))
    report = _reported(directory, command, directory.folder, pattern, name)
    if "{tests}" not in commands.test:
        report.narrow(request.tests)
    return report


MAVEN = Runner("maven", _maven)
COMMAND = Runner("command", _command)
